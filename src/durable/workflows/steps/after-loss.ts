// What a workflow does after a failover or a restore, in which the database may have forgotten some of its steps.
import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { UpstreamRefusal } from '../../../upstream/upstream-refusal.ts';
import { type Exposure, REPEAT_WINDOW_MS } from '../../failover/exposure.ts';
import type { Loss } from '../../failover/identity-table.ts';
import { isTransient, reasonOf } from '../../failure.ts';
import type { Entry } from '../../runs/journal/entry.ts';
import type { Failure } from '../definitions/step-options.ts';

/**
 * Whether a stored run may have come to a further step in the time that is missing. It can't have if it slept through
 * the loss. If it waited for a signal, that may have been lost with the steps that followed it, and then be sent again.
 */
export function mayHaveAdvanced(
  { loss, wasStored }: Exposure,
  entries: Iterable<Entry>,
  now: number,
): boolean {
  if (!wasStored) return false;
  const { noticedAt, missingSince } = loss;
  const all = [...entries];
  const open = all.filter(
    ({ status, startedAt, updatedAt }) =>
      startedAt < noticedAt && (status === 'started' || updatedAt >= noticedAt),
  );
  const outlastedLoss = ({ kind, dueAt = Infinity }: Entry): boolean =>
    dueAt > noticedAt && (kind === 'sleep' || (kind === 'signal' && now > noticedAt + REPEAT_WINDOW_MS));
  const sleptThrough = open.every(outlastedLoss) && open.some(({ status }) => status === 'done');
  // A sleep that began after the loss, and was longer than the missing time, can't have ended in that time either.
  const sleptSince = all.some(
    ({ kind, status, startedAt, dueAt = 0 }) =>
      kind === 'sleep' &&
      status === 'done' &&
      startedAt >= noticedAt &&
      dueAt - startedAt > noticedAt - missingSince,
  );
  return !sleptThrough && !sleptSince;
}

/** The entry with this name says that the run has confirmed its finished calls since that loss. */
export function reconfirmedEntry({ count }: Pick<Loss, 'count'>): string {
  return `${RECONFIRMED}${count}`;
}

export const RECONFIRMED = 'reconfirmed ';

export interface ReconfirmableCall {
  readonly name: string;
  readonly giveUpAfterMs: number;
  /** Null where the write is not found. Throws a `BreakwaterError` of its own where the write counts for nothing. */
  confirmAgain(): Promise<unknown>;
}

export type Reconfirmation =
  | { readonly kind: 'standing' }
  | { readonly kind: 'undone'; readonly failure: Failure }
  | { readonly kind: 'unclear'; readonly problem: string }
  | { readonly kind: 'tooSoon'; readonly delayMs: number };

/**
 * Looks a run's finished calls up again, last first, as the database may have forgotten that the run was being undone.
 * Undoing goes in the same order, so it has begun if and only if the last call is void.
 */
export async function reconfirm(
  calls: readonly ReconfirmableCall[],
  loss: Loss,
  now: number,
): Promise<Reconfirmation> {
  const delayMs = Math.max(0, ...calls.map(({ giveUpAfterMs }) => loss.noticedAt + giveUpAfterMs - now));
  for (const [index, call] of calls.toReversed().entries()) {
    const after = `After the database's ${loss.kind}, the write of the finished step '${call.name}'`;
    const waysOut = 'Resume the run if that is right, or cancel it.';
    try {
      if ((await call.confirmAgain()) === null)
        return delayMs > 0
          ? { kind: 'tooSoon', delayMs }
          : { kind: 'unclear', problem: `${after} is not found. ${waysOut}` };
    } catch (error) {
      if (!meansWriteIsVoid(error)) throw error;
      if (index === 0) return { kind: 'undone', failure: { step: call.name, reason: reasonOf(error) } };
      return {
        kind: 'unclear',
        problem: `${after} counts for nothing, while a later one stands. ${waysOut}`,
      };
    }
  }
  // An undo that was on its way at the loss may still arrive.
  return delayMs > 0 ? { kind: 'tooSoon', delayMs } : { kind: 'standing' };
}

/** A `confirm` that throws an error of its own says that the write is there, and counts for nothing. */
export function meansWriteIsVoid(error: unknown): boolean {
  return error instanceof BreakwaterError && !(error instanceof UpstreamRefusal) && !isTransient(error);
}
