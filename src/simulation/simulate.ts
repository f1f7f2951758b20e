import { z } from 'zod';
import type { TestAppOptions } from '../app/testing/test-options.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Definition } from '../durable/definition.ts';
import { seededRandom } from '../sandbox/seeded-random.ts';
import { drawActions } from './draw-actions.ts';
import { FaultExplorer, listedFaults } from './faults/fault-source.ts';
import { type Failure, isAction, isFault, type Replay } from './history.ts';
import { withSimulation } from './open-simulation.ts';
import { type Outcome, runHistory } from './run-history.ts';
import { shrink } from './shrink.ts';
import { SimulationFailure } from './simulation-failure.ts';
import type { Scenario, Simulation } from './simulation.ts';

export interface SimulationOptions extends Scenario, TestAppOptions {
  /** Decides every history. Default 1. */
  readonly seed?: number;
  /** Default 200. */
  readonly histories?: number;
  /** The definitions whose runs may be left waiting, or to an operator. */
  readonly allow?: readonly (Definition | string)[];
  /** Runs only this history, as a failure has printed it. */
  readonly replay?: Replay;
}

export interface SimulationReport {
  readonly histories: number;
  /** How often each action was started, and how often it ended without an error. */
  readonly actions: Record<string, { started: number; succeeded: number }>;
  /** How often each kind of fault has struck. */
  readonly faults: Record<string, number>;
}

/** A failure that rests on the order of unordered rows may need another seed to come again. */
const OTHER_ORDERS = 10;

const userFunction = z.custom((value) => typeof value === 'function', 'must be a function');
const step = z.union([
  z.strictObject({ action: z.string(), n: z.int().min(1), together: z.literal(true).optional() }),
  z.strictObject({ wait: z.number().min(0) }),
  z.looseObject({ fault: z.string(), at: z.string(), of: z.int(), occurrence: z.int() }),
]);
const optionsSchema = z.looseObject({
  seed: z.int().optional(),
  histories: z.int().min(1).optional(),
  setup: userFunction.optional(),
  actions: z
    .record(z.string(), userFunction)
    .refine((all) => Object.keys(all).length > 0, 'needs at least one'),
  check: userFunction.optional(),
  allow: z.array(z.unknown()).optional(),
  replay: z.strictObject({ seed: z.int(), history: z.array(step) }).optional(),
});

/**
 * Runs the application through many histories of actions and faults, in virtual time. If one fails, it rejects with a
 * `SimulationFailure` that tells the shortest history which still does.
 */
export async function simulate(options: SimulationOptions): Promise<SimulationReport> {
  const { error } = optionsSchema.safeParse(options);
  if (error) throw new UsageError(`The options of simulate() are not right:\n${z.prettifyError(error)}`);
  const { seed = 1, histories = 200, setup, actions, check, allow = [], replay, ...application } = options;
  const unknown = replay?.history.filter(isAction).find(({ action }) => !Object.hasOwn(actions, action));
  if (unknown)
    throw new UsageError(`The replay has the action '${unknown.action}', which \`actions\` lacks.`);
  return withSimulation(application, { setup, actions, check }, allow, (simulation) =>
    replay ? replayOne(simulation, seed, replay) : explore(simulation, seed, histories),
  );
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
  const stillFails = async (replay: Replay): Promise<(Outcome & { failure: Failure }) | undefined> => {
    const outcome = await runListed(simulation, replay);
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
  const shortest = await shrink(repeated, stillFails);
  return new SimulationFailure(seed, shortest, shortest.failure, `${heading}. Its shortest form is:`);
}

function runListed(simulation: Simulation, { seed, history }: Replay): Promise<Outcome> {
  const steps = history.flatMap((each) => (isFault(each) ? [] : each));
  return runHistory(simulation, {
    seed,
    steps,
    faults: listedFaults(history.filter(isFault)),
    isPristine: true,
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
