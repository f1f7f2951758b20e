import { sleep } from '../../core/clock.ts';
import { parseJson } from '../../core/values/exact-json.ts';
import { isDeeperThan } from '../../core/values/plain-data.ts';
import type { RunFilter, RunOverview } from '../../durable/inspection/run-reports.ts';
import type { Operator } from '../../durable/operator/operator.ts';
import { AdminRefusal } from '../admin-refusal.ts';
import { explained, type Explanation } from './explain-run.ts';
import {
  recoveryActionsFor,
  type RecoveryAction,
  type RecoveryActionName,
  whyNot,
} from './recovery-actions.ts';
import { bulkFilter, durableOf, noSuchRun, oneRun, type RunDependencies } from './run-lookup.ts';
import { BULK_WORDS, type BulkAction, counted, sentences, type Tone } from '../wording.ts';

/** After an action, the run is polled for this long, so that the response can say what came of it. */
const WATCH_MS = 1_500;
const LOOK_EVERY_MS = 50;
/** One request for a bulk action works for this long. */
const BULK_MS = 5_000;
const BULK_SIZE = 100;
const DEEPEST_VALUE = 100;

/** These actions could do harm if the run has changed since the operator looked at it. */
const NEEDS_STATE = new Set<RecoveryActionName>(['done', 'not-done', 'resend', 'discard']);

export interface ActionOutcome {
  readonly tone: Tone;
  readonly message: string;
}

export interface BulkOutcome extends ActionOutcome {
  readonly count: number;
  /** Set if time ran out. To continue, repeat the request with this value as `after`. */
  readonly next: string | null;
}

interface Decision {
  readonly id: string;
  readonly state?: string | undefined;
  /** JSON text: the value of a signal, or the result of a step that the operator declares done. */
  readonly value?: string | undefined;
}

type ExplainedRun = RunOverview & Explanation;
type Apply = (operator: Operator, id: string, state: string, value?: unknown) => Promise<boolean>;

const APPLY: Record<Exclude<RecoveryActionName, 'signal'>, Apply> = {
  resume: (operator, id, state) => operator.resumeWorkflow(id, state),
  done: (operator, id, state, value) => operator.resolveWorkflow(id, 'done', state, value),
  'not-done': (operator, id, state) => operator.resolveWorkflow(id, 'not-done', state),
  cancel: (operator, id, state) => operator.cancelRun(id, state),
  retry: (operator, id, state) => operator.retryDeadLetter(id, { state }),
  resend: (operator, id, state) => operator.retryDeadLetter(id, { state, resend: true }),
  discard: (operator, id, state) => operator.discardDeadLetter(id, state),
};

export async function applyRecoveryAction(
  dependencies: RunDependencies,
  name: keyof typeof APPLY,
  decision: Decision,
): Promise<ActionOutcome> {
  const value = valueOf(decision.value);
  const run = await decidedOn(dependencies, decision);
  // If the run is not parked at a step, 'done' can only resume it, and 'not-done' can only cancel it.
  const atNoStep = run.status === 'parked' && run.parkedAt === null;
  const instead = { done: 'resume', 'not-done': 'cancel', resend: 'retry' }[name as string];
  const offered = recoveryActionsFor(run);
  const action =
    offered.find((each) => each.name === name) ?? offered.find((each) => atNoStep && each.name === instead);
  if (!action) throw new AdminRefusal(409, `Nothing was done. ${whyNot(name, run)}`);
  // A run that was parked only once needs no `state`, because the operator can't have seen an earlier one.
  if (decision.state === undefined && NEEDS_STATE.has(name) && run.revision > 1)
    throw needsState(run, 'has changed since it was first parked');
  if (decision.state === undefined && name === 'discard' && run.kind === 'workflow')
    throw needsState(run, 'would be ended without being undone');
  const { operator } = durableOf(dependencies);
  if (name === 'discard' && run.stranded)
    return report(dependencies, run, action, await operator.discardStranded(run.id, run.state));
  const applied =
    name === 'cancel'
      ? operator.cancelRun(run.id, decision.state)
      : APPLY[name](operator, run.id, run.state, value);
  return report(dependencies, run, action, await applied);
}

interface Signalling extends Decision {
  /** The name of the signal, or of the step that waits for it. */
  readonly signal: string;
  readonly key?: string | undefined;
}

export async function sendSignal(dependencies: RunDependencies, given: Signalling): Promise<ActionOutcome> {
  const value = valueOf(given.value);
  const { operator, inspector } = durableOf(dependencies);
  const run = await decidedOn(dependencies, given);
  const open = recoveryActionsFor(run).filter(({ signal }) => signal);
  const ofStep = run.openSteps.find(({ name, signal }) => signal && name === given.signal)?.signal;
  const isNamed = open.some(({ signal }) => signal!.name === given.signal);
  const wanted = isNamed || !ofStep ? { name: given.signal, key: given.key } : ofStep;
  const [action, another] = open.filter(
    ({ signal }) => signal!.name === wanted.name && signal!.key === (wanted.key ?? signal!.key),
  );
  if (!action || another) {
    const waits = open
      .map(({ signal }) => `${signal!.name} with the key "${signal!.key}"`)
      .join(', and for ');
    throw new AdminRefusal(
      409,
      `Nothing was sent. ${waits ? `It waits for ${waits}.` : whyNot('signal', run)}`,
    );
  }
  const { name, key } = action.signal!;
  const wait = run.openSteps.find(({ signal }) => signal?.name === name && signal.key === key)!;
  const earlier = (await inspector.signals(run)).filter((each) => each.name === name);
  if (earlier.some((each) => each.key === key && !each.received))
    throw new AdminRefusal(409, `Nothing was sent: a signal ${name} is waiting for this run already.`);
  // If the same command would have ended an earlier wait, it may be an accidental repeat. A step's name can't be,
  // because it identifies exactly one wait.
  const mayBeRepeat =
    wanted !== ofStep && earlier.some((each) => each.received && each.key === (given.key ?? each.key));
  if (given.state === undefined && mayBeRepeat) throw needsState(run, `has had a signal ${name} already`);
  const address = wait.signal!.address!;
  return report(
    dependencies,
    run,
    action,
    await operator.signalRun(run.id, { name, address, value }, run.state),
  );
}

function valueOf(json: string | undefined): unknown {
  let value: unknown;
  try {
    value = json?.trim() ? parseJson(json) : undefined;
  } catch {
    throw new AdminRefusal(400, 'A value must be JSON, so text needs its double quotes.');
  }
  if (!isDeeperThan(value, DEEPEST_VALUE)) return value;
  throw new AdminRefusal(400, `A value may be nested ${DEEPEST_VALUE} deep at most.`);
}

async function findExplainedRun(
  dependencies: RunDependencies,
  id: string,
): Promise<ExplainedRun | undefined> {
  const run = await durableOf(dependencies).inspector.overview(id);
  return run && explained(run, dependencies.fleet);
}

async function decidedOn(dependencies: RunDependencies, { id, state }: Decision): Promise<ExplainedRun> {
  const run = await findExplainedRun(dependencies, (await oneRun(dependencies, id)).id);
  if (!run || (state ?? run.state) !== run.state) throw changed(run);
  return run;
}

function needsState({ id, says }: ExplainedRun, why: string): AdminRefusal {
  return new AdminRefusal(
    409,
    `Nothing was done: the run ${why}, so this must name the state that it was decided on. ` +
      `${says} Read it with \`breakwater admin show ${id}\`, and give its state with --state.`,
  );
}

function changed(run: ExplainedRun | undefined): AdminRefusal {
  if (!run) return noSuchRun();
  return new AdminRefusal(
    409,
    `Nothing was done: the run has changed since this was decided. Now: ${run.says}`,
  );
}

/** Describes what the action does, and what has come of it so far. */
async function report(
  dependencies: RunDependencies,
  before: ExplainedRun,
  action: RecoveryAction,
  applied: boolean,
): Promise<ActionOutcome> {
  if (!applied) throw changed(await findExplainedRun(dependencies, before.id));
  if (action.name === 'discard') return { tone: 'good', message: `The ${before.kind} is discarded.` };
  // The action is already stored, so a failure to watch the run must not be reported as a failure of the action.
  const after = await watch(dependencies, before, action).catch(() => null);
  const said = sentences(action.consequence, action.warning);
  if (after === null) return { tone: action.warning ? 'warn' : 'plain', message: said };
  if (!after || after.status === 'done')
    return { tone: 'good', message: sentences(action.name === 'done' && said, 'It has now finished.') };
  if (after.status !== 'parked') return { tone: after.tone, message: `${said} Now: ${after.says}` };
  const again = after.kind === 'task' ? 'It is a dead letter again:' : 'It needs an operator again:';
  return { tone: 'warn', message: `${said} ${again} ${after.says}` };
}

/**
 * Polls until a replica has worked on the run and released it. Returns the run, undefined if it has been deleted, or
 * null if no replica got that far in time.
 */
async function watch(
  dependencies: RunDependencies,
  before: ExplainedRun,
  { name }: RecoveryAction,
): Promise<ExplainedRun | null | undefined> {
  const { clock } = dependencies.runtime;
  if (before.stranded || (name === 'signal' && before.status === 'parked')) return null;
  // Unparking takes the run's lease once itself, which must not count as a replica's work.
  const takes = before.takes + (name === 'cancel' || name === 'signal' ? 0 : 1) - Number(before.running);
  for (const until = clock.now() + WATCH_MS; clock.now() < until;) {
    await sleep(clock, LOOK_EVERY_MS);
    const run = await findExplainedRun(dependencies, before.id);
    if (!run || (run.takes > takes && !run.running)) return run;
  }
  return null;
}

interface Bulk extends Omit<RunFilter, 'status'> {
  /** The time at which the operator counted the runs. Those that changed later are left alone. */
  readonly asOf: string;
  readonly after?: string | undefined;
}

/**
 * Retries or discards the matching dead letters, or resumes the matching parked workflows, with the same check of state as
 * for a single one. Unknown writes are never resent in bulk, because each needs a person's look. Runs go oldest first, one
 * at a time, so that a webhook's events with one key keep their order.
 */
export async function forAll(
  dependencies: RunDependencies,
  name: BulkAction,
  { asOf, after, ...filter }: Bulk,
): Promise<BulkOutcome> {
  const { operator, inspector } = durableOf(dependencies);
  const { clock } = dependencies.runtime;
  let count = 0;
  let next = after ?? null;
  const until = clock.now() + BULK_MS;
  do {
    const paging = { after: next ?? undefined, limit: BULK_SIZE, oldestFirst: true };
    const page = await inspector.find(
      bulkFilter(filter, name === 'resume' ? 'parked' : 'dead'),
      paging,
      asOf,
    );
    const seen = page.runs.filter(({ updatedAt }) => new Date(updatedAt) <= new Date(asOf));
    for (const { id, state } of seen) count += Number(await APPLY[name](operator, id, state));
    next = page.next;
  } while (next !== null && clock.now() < until);
  const { noun, done } = BULK_WORDS[name];
  const message = `${counted(count, noun)} ${done}.`;
  return { tone: count > 0 ? 'good' : 'plain', message, count, next };
}
