// After a failover or a restore (a loss), the database may have forgotten some of a run's steps. This file has the
// rules by which a workflow finds out what it may have done. See ../../failover/README.md.
import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { UpstreamRefusal } from '../../../upstream/upstream-refusal.ts';
import type { Loss } from '../../failover/identity-table.ts';
import { isTransient, reasonOf } from '../../failure.ts';
import type { Failure } from '../definitions/step-options.ts';

/** Names the entry which records that the run has confirmed its finished calls again since this loss. */
export function reconfirmedEntry({ count }: Pick<Loss, 'count'>): string {
  return `${RECONFIRMED}${count}`;
}

export const RECONFIRMED = 'reconfirmed ';

export interface ReconfirmableCall {
  readonly name: string;
  readonly giveUpAfterMs: number;
  /** Returns null if the write is not found. Throws a `BreakwaterError` of its own if the write is void. */
  confirmAgain(): Promise<unknown>;
}

export type Reconfirmation =
  | { readonly kind: 'standing' }
  | { readonly kind: 'undone'; readonly failure: Failure }
  | { readonly kind: 'unclear'; readonly problem: string }
  | { readonly kind: 'tooSoon'; readonly delayMs: number };

/**
 * Looks up a run's finished calls again, last first, because the database may have forgotten that the run was being
 * undone. Undoing goes in the same order, so it had begun if and only if the last call is void.
 */
export async function reconfirm(
  calls: readonly ReconfirmableCall[],
  loss: Loss,
  now: number,
): Promise<Reconfirmation> {
  const delayMs = Math.max(0, ...calls.map(({ giveUpAfterMs }) => loss.noticedAt + giveUpAfterMs - now));
  for (const [index, call] of calls.toReversed().entries()) {
    const after = `After the database's ${loss.kind}, the write of the finished step '${call.name}'`;
    const remedy = 'Resume the run if that is right, or cancel it.';
    try {
      if ((await call.confirmAgain()) === null)
        return delayMs > 0
          ? { kind: 'tooSoon', delayMs }
          : { kind: 'unclear', problem: `${after} is not found. ${remedy}` };
    } catch (error) {
      if (!meansWriteIsVoid(error)) throw error;
      if (index === 0) return { kind: 'undone', failure: { step: call.name, reason: reasonOf(error) } };
      return {
        kind: 'unclear',
        problem: `${after} counts for nothing, while a later one stands. ${remedy}`,
      };
    }
  }
  // An undo that was in flight at the loss may still arrive, so an early answer proves nothing.
  return delayMs > 0 ? { kind: 'tooSoon', delayMs } : { kind: 'standing' };
}

/**
 * By throwing a `BreakwaterError` of its own, a `confirm` says that the write exists but is void, as after a refund.
 */
export function meansWriteIsVoid(error: unknown): boolean {
  return error instanceof BreakwaterError && !(error instanceof UpstreamRefusal) && !isTransient(error);
}
