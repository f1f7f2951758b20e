import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { UsageError } from '../../../core/usage-error.ts';
import { describeFailure, reasonInWords, reasonOf } from '../../failure.ts';
import { inOrder } from '../../runs/journal/entry.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import { decode, encodeLoosely } from '../../storage/stored-value.ts';
import type { Failure } from '../definitions/step-options.ts';
import type { ExecutionContext, Step } from '../steps/step.ts';
import { FAILURE_ENTRY } from '../storage/step-entry.ts';
import type { BodyRunner } from './body-runner.ts';

/**
 * What a run is doing. It is derived from the journal, the body's ending, a cancel and the deadline. README.md has a
 * table of the phases.
 */
export type ExecutionPhase =
  | { readonly kind: 'forward' }
  | { readonly kind: 'returned'; readonly result: string }
  /** In the next two phases, steps that are in flight or in doubt are settled before anything else happens. */
  | { readonly kind: 'returnedEarly'; readonly error: Error }
  | { readonly kind: 'aborting'; readonly failure: Failure }
  | { readonly kind: 'undoing'; readonly failure: Failure }
  | { readonly kind: 'faulted'; readonly error: unknown; readonly entry?: string | undefined };

export interface PhaseInputs {
  readonly now: number;
  readonly isIrreversible: boolean;
  /** The step that a cancel or the deadline would name as the one that failed. */
  readonly waitingAt: () => string;
}

export function phaseOf(
  journal: Journal,
  body: BodyRunner,
  { now, isIrreversible, waitingAt }: PhaseInputs,
): ExecutionPhase {
  if (journal.run.status === 'done') return { kind: 'returned', result: journal.run.result! };
  const recorded = journal.entries.get(FAILURE_ENTRY);
  if (recorded) return { kind: 'undoing', failure: decode(recorded.value!) };
  const { ending, misuse } = body;
  const hasReturned = ending !== undefined && 'result' in ending;

  const businessError = ending && !hasReturned && !misuse ? businessErrorIn(ending.error) : undefined;
  if (businessError) return phaseAfterBusinessError(body, businessError, isIrreversible);
  const isLate = !hasReturned && now >= (journal.run.deadlineAt ?? Infinity);
  if ((journal.cancelled || isLate) && !isIrreversible) {
    const cause: Omit<Failure, 'step'> = journal.cancelled
      ? { reason: 'cancelled', by: journal.cancelledBy ?? { kind: 'unknown' } }
      : { reason: 'deadline' };
    return { kind: 'aborting', failure: { step: waitingAt(), ...cause } };
  }
  if (misuse) return { kind: 'faulted', error: misuse };
  if (!ending) return { kind: 'forward' };
  if (!hasReturned) return { kind: 'faulted', error: ending.error };
  const { unfinished, unhandledErrors } = body;
  if (unfinished) return { kind: 'returnedEarly', error: notAwaitedError(unfinished) };
  if (unhandledErrors.length > 0)
    return { kind: 'returnedEarly', error: notHandled(body, unhandledErrors[0]) };
  return { kind: 'returned', result: ending.result };
}

function notHandled(body: BodyRunner, error: unknown): UsageError {
  const step = body.sourceOf(error)?.step;
  return new UsageError(
    `The workflow returned without having awaited ${step ? `its step '${step.name}'` : 'some of its code'}, which failed, so ` +
      'work may be missing. Await every step: use Promise.all and not forEach, and catch a failure that may be ignored. ' +
      `The failure was: ${describeFailure(error)}`,
  );
}

function notAwaitedError({ name }: Step): UsageError {
  return new UsageError(
    `The workflow returned before its step '${name}' had finished, so its work may be missing or may stand beside what ` +
      'replaced it. Await every step: use Promise.all and not forEach, and give a call a `deadline` instead of racing it.',
  );
}

/**
 * A `BreakwaterError` is the application's decision to fail. Anything else is a bug, for which this returns
 * undefined. `Promise.any` throws an `AggregateError`, which counts only if all its errors do.
 */
export function businessErrorIn(error: unknown): BreakwaterError | undefined {
  if (error instanceof BreakwaterError) return error;
  const { name, errors } = Object(error) as Partial<AggregateError>;
  const businessErrors =
    name === 'AggregateError' && Array.isArray(errors) ? errors.map(businessErrorIn) : [];
  return businessErrors.includes(undefined) ? undefined : businessErrors.at(-1);
}

function phaseAfterBusinessError(
  body: BodyRunner,
  businessError: BreakwaterError,
  isIrreversible: boolean,
): ExecutionPhase {
  const { step = body.latest } = body.sourceOf(businessError) ?? {};
  const reason = reasonOf(businessError);
  // A child's cancel reaches its parent as that step's error.
  const by = body.sourceOf(businessError)?.step.entry?.actor;
  if (!isIrreversible)
    return { kind: 'aborting', failure: { step: step?.name ?? '', reason, ...(by && { by }) } };
  // An operator may retry the failed step only if the body has received no other result since.
  const entry = step === body.latest && step?.entry?.status === 'failed' ? step.entryName : undefined;
  return {
    kind: 'faulted',
    entry,
    error: new Error(`It failed past its point of no return: ${reasonInWords(reason)}.`),
  };
}

/** Puts the reason for undoing into the journal. From then on, the run's phase is 'undoing'. */
export function recordFailure({ journal, engine }: ExecutionContext, failure: Failure): void {
  const now = engine.time.now();
  journal.put({
    name: FAILURE_ENTRY,
    status: 'done',
    value: encodeLoosely(failure),
    startedAt: now,
    updatedAt: now,
  });
}

/**
 * Lists the undos that are still to do, as a stack of groups: the last group is next. Children that are still running
 * are undone first, and then the finished steps one at a time, from the last to finish to the first.
 *
 * The running children form one group, because one of them may hold an ordering key that the undo of another waits for.
 */
export function undoStepsOf(body: BodyRunner, failure: Failure): Step[][] {
  const finished = inOrder(body.entries.values()).flatMap(
    ({ name, status }) => (status === 'done' && body.stepOf(name)) || [],
  );
  const running = body.steps.filter(({ kind, isSettled }) => kind === 'child' && !isSettled);
  return [...finished.map((step) => [step]), running].map((group) =>
    group.flatMap((step) => step.undoStep(failure) ?? []),
  );
}
