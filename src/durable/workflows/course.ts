import { BreakwaterError } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import { describeFailure, reasonOf } from '../failure.ts';
import { inOrder } from '../runs/journal/entry.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { decode, encodeLoosely } from '../storage/stored-value.ts';
import type { Body } from './body.ts';
import type { Stage, Step } from './step.ts';
import { FAILURE_ENTRY } from './step-entry.ts';
import type { Failure } from './steps.ts';

/** Where a run is going. It follows from the journal, the body's ending, a cancel and the deadline. */
export type Course =
  | { readonly kind: 'onwards' }
  | { readonly kind: 'returned'; readonly result: string }
  /** These two first settle what is in flight or in doubt. This one then parks the run. */
  | { readonly kind: 'returnedEarly'; readonly error: Error }
  | { readonly kind: 'turning'; readonly failure: Failure }
  | { readonly kind: 'undoing'; readonly failure: Failure }
  | { readonly kind: 'stuck'; readonly error: unknown; readonly entry?: string | undefined };

export interface Situation {
  readonly now: number;
  readonly isIrreversible: boolean;
  /** The step that a cancel or the deadline would interrupt. */
  readonly waitingAt: string;
}

export function courseOf(
  journal: Journal,
  body: Body,
  { now, isIrreversible, waitingAt }: Situation,
): Course {
  if (journal.run.status === 'done') return { kind: 'returned', result: journal.run.result! };
  const recorded = journal.entries.get(FAILURE_ENTRY);
  if (recorded) return { kind: 'undoing', failure: decode(recorded.value!) };
  const { ending, misuse } = body;
  const hasReturned = ending !== undefined && 'result' in ending;

  const decision = ending && !hasReturned && !misuse ? decisionIn(ending.error) : undefined;
  if (decision) return afterDecision(body, decision, isIrreversible);
  const isLate = !hasReturned && now >= (journal.run.deadlineAt ?? Infinity);
  if ((journal.cancelled || isLate) && !isIrreversible) {
    const reason = journal.cancelled ? 'cancelled' : 'deadline';
    return { kind: 'turning', failure: { step: waitingAt, reason } };
  }
  if (misuse) return { kind: 'stuck', error: misuse };
  if (!ending) return { kind: 'onwards' };
  if (!hasReturned) return { kind: 'stuck', error: ending.error };
  const { unfinished, unhandledErrors } = body;
  if (unfinished) return { kind: 'returnedEarly', error: notAwaited(unfinished) };
  if (unhandledErrors.length > 0)
    return { kind: 'returnedEarly', error: notHandled(body, unhandledErrors[0]) };
  return { kind: 'returned', result: ending.result };
}

function notHandled(body: Body, error: unknown): UsageError {
  const step = body.sourceOf(error)?.step;
  return new UsageError(
    `The workflow returned without having awaited ${step ? `its step '${step.name}'` : 'some of its code'}, which failed, so ` +
      'work may be missing. Await every step: use Promise.all and not forEach, and catch a failure that may be ignored. ' +
      `The failure was: ${describeFailure(error)}`,
  );
}

function notAwaited({ name }: Step): UsageError {
  return new UsageError(
    `The workflow returned before its step '${name}' had finished, so its work may be missing or may stand beside what ` +
      'replaced it. Await every step: use Promise.all and not forEach, and give a call a `deadline` instead of racing it.',
  );
}

/** Undefined for a fault. `Promise.any` throws all its refusals as one error. */
function decisionIn(error: unknown): BreakwaterError | undefined {
  if (error instanceof BreakwaterError) return error;
  const { name, errors } = Object(error) as Partial<AggregateError>;
  const decisions = name === 'AggregateError' && Array.isArray(errors) ? errors.map(decisionIn) : [];
  return decisions.includes(undefined) ? undefined : decisions.at(-1);
}

function afterDecision(body: Body, decision: BreakwaterError, isIrreversible: boolean): Course {
  const { step = body.latest } = body.sourceOf(decision) ?? {};
  const reason = reasonOf(decision);
  if (!isIrreversible) return { kind: 'turning', failure: { step: step?.name ?? '', reason } };
  // An operator can have it tried anew only if nothing has been built on its failure.
  const entry = step === body.latest && step?.entry?.status === 'failed' ? step.entryName : undefined;
  return { kind: 'stuck', entry, error: new Error(`It failed past its point of no return, with ${reason}.`) };
}

export function recordFailure({ journal, engine }: Stage, failure: Failure): void {
  const now = engine.time.now();
  journal.put({
    name: FAILURE_ENTRY,
    status: 'done',
    value: encodeLoosely(failure),
    startedAt: now,
    updatedAt: now,
  });
}

/** The last to finish is the first to be undone, and children that are still running go before all. Last in the list is next. */
export function undosOf(body: Body, failure: Failure): Step[] {
  const finished = inOrder(body.entries.values()).flatMap(
    ({ name, status }) => (status === 'done' && body.stepOf(name)) || [],
  );
  const running = body.steps.filter(({ kind, isSettled }) => kind === 'child' && !isSettled);
  return [...finished, ...running]
    .flatMap((step) => step.undoing(failure) ?? [])
    .filter(({ isSettled }) => !isSettled);
}
