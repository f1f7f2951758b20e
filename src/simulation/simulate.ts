import { seededRandom } from '../sandbox/seeded-random.ts';
import { FaultExplorer, listedFaults } from './faults/fault-source.ts';
import { type Failure, isAction, isFault, type Replay } from './history.ts';
import { type FirstChanges, isMereCounting } from './judges/idempotency-judge.ts';
import { ScenarioJudge } from './judges/scenario-judge.ts';
import { withSimulation } from './open-simulation.ts';
import { type Outcome, type Plan, runHistory } from './run-history.ts';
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
/** Once a hang is known, its shorter forms need not prove it at such length. */
const SHORT_REAL_WAIT_MS = 100;

type Failed = Outcome & { readonly failure: Failure };
type Limits = Pick<Plan, 'takesShortCuts' | 'realWaitMs'>;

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
  const failure = failureOf(outcome, replay.blames);
  if (failure) throw new SimulationFailure(seed, outcome, failure, 'This history fails:');
  return addTo(emptyReport(simulation), outcome);
}

async function explore(simulation: Simulation, seed: number, histories: number): Promise<SimulationReport> {
  const explorer = new FaultExplorer(Object.keys(simulation.scenario.actions));
  const firstChanges: FirstChanges[number][] = [];
  const suspects = new Map<number, Outcome>();
  const shortened = (found: Failed, takesShortCuts = false): Promise<Failed | undefined> => {
    const realWaitMs = found.failure.kind.startsWith('hanging') ? SHORT_REAL_WAIT_MS : undefined;
    return shortestForm(found, async (replay) =>
      failed(await runListed(simulation, replay, { takesShortCuts, realWaitMs }), firstChanges),
    );
  };
  // Following a run until it counts as endless takes seconds. So we take short cuts, until one has caused a false alarm.
  let takesShortCuts = true;
  let report = emptyReport(simulation);

  for (let number = 1; number <= histories; number += 1) {
    const plan = explorer.drawHistory(seededRandom(seed, `history ${number}`));
    let outcome = await runHistory(simulation, { ...plan, takesShortCuts });
    const alarm = outcome.hasTakenShortCut && failureOf(outcome);
    if (alarm) {
      const short = await shortened({ ...outcome, failure: alarm }, true);
      const proved = short && failed(await runListed(simulation, short), firstChanges);
      if (proved) throw simulationFailure(seed, number, proved, proved);
      takesShortCuts = false;
      outcome = await runListed(simulation, outcome);
    }
    firstChanges.push(...outcome.firstChanges);
    const failure = failureOf(outcome);
    if (failure) {
      const found = { ...outcome, failure };
      throw simulationFailure(seed, number, found, await shortened(found));
    }
    if (outcome.doubleWork.length > 0) suspects.set(number, outcome);
    report = addTo(report, outcome);
  }
  // Only all the histories together show what an operation's work is, and so what is mere counting.
  for (const [number, outcome] of suspects) {
    const found = failed(outcome, firstChanges);
    if (found) throw simulationFailure(seed, number, found, await shortened(found));
  }
  return report;
}

/** The failure that this history shows by itself, or given that other histories have blamed an operation. */
function failureOf({ failure, doubleWork }: Outcome, blamed?: string): Failure | undefined {
  return failure ?? doubleWork.find(({ blames }) => !blames || blames === blamed);
}

function failed(outcome: Outcome, known: FirstChanges): Failed | undefined {
  const firstChanges = [...known, ...outcome.firstChanges];
  const failure = outcome.failure ?? outcome.doubleWork.find((each) => !isMereCounting(each, firstChanges));
  return failure && { ...outcome, failure };
}

/** Undefined if the history doesn't fail again. */
async function shortestForm(
  found: Failed,
  run: (replay: Replay) => Promise<Failed | undefined>,
): Promise<Failed | undefined> {
  // A short history alone can't show that a repeat is merely counted, so no other failure may shrink to that one.
  const isDoubleWork = ({ failure }: Failed): boolean => failure.kind.startsWith('idempotency');
  const stillFails = async (replay: Replay): Promise<Failed | undefined> => {
    const again = await run(replay);
    return again && (isDoubleWork(found) || !isDoubleWork(again)) ? again : undefined;
  };
  for (let other = 0; other <= OTHER_ORDERS; other += 1) {
    const repeated = await stillFails({ ...found, seed: found.seed + other });
    if (repeated) return shrink(repeated, stillFails);
  }
  return undefined;
}

function simulationFailure(
  seed: number,
  number: number,
  found: Failed,
  shortest: Failed | undefined,
): SimulationFailure {
  const heading = `History ${number} of seed ${seed} fails`;
  if (shortest)
    return new SimulationFailure(seed, shortest, shortest.failure, `${heading}. Its shortest form is:`);
  const why =
    "but not when it is run again. Something outlives a history, such as a module's variable that `setup` doesn't reset";
  return new SimulationFailure(seed, found, found.failure, `${heading}, ${why}:`);
}

function runListed(simulation: Simulation, { seed, history }: Replay, limits?: Limits): Promise<Outcome> {
  const steps = history.flatMap((each) => (isFault(each) ? [] : each));
  const faults = listedFaults(history.filter(isFault));
  return runHistory(simulation, { seed, steps, faults, isPristine: true, ...limits });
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
