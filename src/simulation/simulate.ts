import { seededRandom } from '../sandbox/seeded-random.ts';
import { drawActions } from './draw-actions.ts';
import { FaultExplorer, listedFaults } from './faults/fault-source.ts';
import { type Failure, isAction, isFault, type Replay } from './history.ts';
import { ScenarioJudge } from './judges/scenario-judge.ts';
import { withSimulation } from './open-simulation.ts';
import { type Outcome, runHistory } from './run-history.ts';
import { shrink } from './shrink.ts';
import { SimulationFailure } from './simulation-failure.ts';
import { checkSimulationOptions, type SimulationOptions } from './simulation-options.ts';
import type { Simulation } from './simulation.ts';

export type { SimulationOptions };

export interface SimulationReport {
  readonly histories: number;
  /** How often each action was started, and how often it ended without an error. */
  readonly actions: Record<string, { started: number; succeeded: number }>;
  /** How often each kind of fault has struck. */
  readonly faults: Record<string, number>;
}

/** A failure that rests on the order of unordered rows may need another seed to come again. */
const OTHER_ORDERS = 10;

/**
 * Runs the application through many histories of actions and faults, in virtual time. If one fails, it rejects with a
 * `SimulationFailure` that tells the shortest history which still does.
 */
export async function simulate(options: SimulationOptions): Promise<SimulationReport> {
  checkSimulationOptions(options);
  const { seed = 1, histories = 200, setup, actions, check, allow = [], replay, ...application } = options;
  const judge = new ScenarioJudge({ setup, actions, check });
  const report = await withSimulation(application, judge.scenario, allow, (simulation) =>
    replay ? replayOne(simulation, seed, replay) : explore(simulation, seed, histories),
  );
  judge.assertTested(report.actions, Object.keys(report.faults).length > 0);
  return report;
}

async function replayOne(simulation: Simulation, seed: number, replay: Replay): Promise<SimulationReport> {
  const outcome = await runListed(simulation, replay);
  const failure = outcome.failure ?? outcome.idempotency.suspicions[0];
  if (failure) throw new SimulationFailure(seed, outcome, failure, 'This history fails:');
  return addTo(emptyReport(simulation), outcome);
}

async function explore(simulation: Simulation, seed: number, histories: number): Promise<SimulationReport> {
  const names = Object.keys(simulation.scenario.actions);
  const explorer = new FaultExplorer();
  const work = new Map<string, Set<string>>();
  const suspects: {
    outcome: Outcome;
    number: number;
    suspicion: Outcome['idempotency']['suspicions'][number];
  }[] = [];
  let report = emptyReport(simulation);
  for (let number = 1; number <= histories; number += 1) {
    const random = seededRandom(seed, `history ${number}`);
    const steps = drawActions(random, names);
    const faults = explorer.forHistory(random, steps.filter(isAction));
    const outcome = await runHistory(simulation, { seed: Math.floor(random() * 1e6), steps, faults });
    const failure = outcome.failure ?? outcome.idempotency.suspicions.find(({ changed }) => !changed);
    if (failure) throw await shrunk(simulation, seed, number, outcome, failure);
    report = addTo(report, outcome);
    for (const [operation, parts] of outcome.idempotency.work)
      work.set(operation, new Set([...parts, ...(work.get(operation) ?? [])]));
    for (const suspicion of outcome.idempotency.suspicions) suspects.push({ outcome, number, suspicion });
  }
  // Only all the histories together show what an operation's work is, and so what is mere counting.
  const guilty = suspects.find(({ suspicion: { operation, changed } }) =>
    work
      .get(operation)!
      .values()
      .every((part) => changed!.includes(part)),
  );
  if (guilty) throw await shrunk(simulation, seed, guilty.number, guilty.outcome, guilty.suspicion);
  return report;
}

async function shrunk(
  simulation: Simulation,
  seed: number,
  number: number,
  found: Outcome,
  failure: Failure,
): Promise<SimulationFailure> {
  // Following a run until it counts as endless takes seconds, so only the shortest history is given that time.
  const isEndless = failure.kind.startsWith('endless');
  const stillFails = async (
    replay: Replay,
    isHasty = isEndless,
  ): Promise<(Outcome & { failure: Failure }) | undefined> => {
    const outcome = await runListed(simulation, replay, isHasty);
    const again = outcome.failure ?? outcome.idempotency.suspicions.find(({ kind }) => kind === failure.kind);
    return again && { ...outcome, failure: again };
  };
  const heading = `History ${number} of seed ${seed} fails`;
  let repeated = await stillFails(found);
  for (let other = 1; !repeated && other <= OTHER_ORDERS; other += 1)
    repeated = await stillFails({ ...found, seed: found.seed + other });
  if (!repeated) {
    const why =
      "but not when it is run again. Something outlives a history, such as a module's variable that `setup` doesn't reset";
    return new SimulationFailure(seed, found, failure, `${heading}, ${why}:`);
  }
  const short = await shrink(repeated, (replay) => stillFails(replay));
  const shortest = isEndless ? ((await stillFails(short, false)) ?? { ...found, failure }) : short;
  return new SimulationFailure(seed, shortest, shortest.failure, `${heading}. Its shortest form is:`);
}

function runListed(simulation: Simulation, { seed, history }: Replay, isHasty = false): Promise<Outcome> {
  const steps = history.flatMap((each) => (isFault(each) ? [] : each));
  return runHistory(simulation, {
    seed,
    steps,
    faults: listedFaults(history.filter(isFault)),
    isPristine: true,
    isHasty,
  });
}

function emptyReport({ scenario }: Simulation): SimulationReport {
  const counts = Object.keys(scenario.actions).map((name) => [name, { started: 0, succeeded: 0 }] as const);
  return { histories: 0, actions: Object.fromEntries(counts), faults: {} };
}

function addTo(report: SimulationReport, { history, succeeded }: Outcome): SimulationReport {
  for (const { action } of history.filter(isAction)) report.actions[action]!.started += 1;
  for (const action of succeeded) report.actions[action]!.succeeded += 1;
  for (const { fault } of history.filter(isFault)) report.faults[fault] = (report.faults[fault] ?? 0) + 1;
  return { ...report, histories: report.histories + 1 };
}
