import type { Runtime } from '../../../core/runtime.ts';
import { asBusy, isShared, sqlState } from '../../connections/failures.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Enlistment } from '../commit-participant.ts';
import type { LockManager } from '../locks/lock-manager.ts';
import { type Acquisition, DEDICATED, type LockOwner } from '../locks/lock-owner.ts';
import { UNIQUE_VIOLATION } from '../refusals.ts';
import { RunAgain } from '../retry-policy.ts';
import type { BufferedWrite } from './buffered-write.ts';
import { learnFromFailure } from './insert-prediction.ts';

/**
 * A unit whose function has ended. It gets no answer until the batch ends, because it may have read other units'
 * writes.
 */
export interface FinishedUnit {
  readonly owner: LockOwner;
  readonly writes: readonly BufferedWrite[];
  readonly enlistments: readonly Enlistment[];
  /** Called with false if the batch failed for a reason that may be another unit's. */
  readonly resolve: (committed: boolean) => void;
  readonly reject: (error: unknown) => void;
}

/** The state of a batch at the moment when one of its pipelines failed. */
export interface FailedBatch {
  /** The acquisitions whose fetch failed. Empty if it was the commit that failed. */
  readonly fetching: readonly Acquisition[];
  readonly finished: readonly FinishedUnit[];
  /** The batch has done nothing yet but wait for a row that another process has locked. */
  readonly onlyWaited: boolean;
}

let bisectGroups = 0;

/** Decides which units of a failed batch get its error. All the others try again in later batches. */
export function assignFailure(
  { locks, runtime, timeouts }: { locks: LockManager; runtime: Runtime; timeouts: Timeouts },
  { fetching, finished, onlyWaited }: FailedBatch,
  error: unknown,
): void {
  const isLockTimeout = asBusy(error)?.reason === 'lock';
  if (isShared(error) && !isLockTimeout) {
    // No single unit causes an outage or a lost connection, so every unit gets the error.
    for (const acquisition of fetching) locks.refuse(acquisition, error);
    for (const { reject } of finished) reject(error);
  } else if (isLockTimeout && onlyWaited && fetching.length > 0) {
    // Units that joined the wait later still have some of their lock timeout left.
    const longAgo = runtime.clock.now() - timeouts.lock + 1;
    for (const acquisition of fetching)
      if (acquisition.stuckSince <= longAgo) locks.refuse(acquisition, error);
  } else if (sqlState(error) !== UNIQUE_VIOLATION || !restartPredicted(finished)) {
    bisect((fetching.length > 0 ? fetching : finished).map(({ owner }) => owner));
  }
}

/** A wrong prediction is the likely cause of a taken key, so those units run again with checks. Tells if there were any. */
function restartPredicted(finished: readonly FinishedUnit[]): boolean {
  const predicted = finished.filter(({ writes }) => learnFromFailure(writes));
  for (const { owner, reject } of predicted) {
    owner.hasMispredicted = true;
    reject(new RunAgain('A key that was predicted to be free may be taken.'));
  }
  return predicted.length > 0;
}

/**
 * Puts the units into two groups that never share a batch. Repeated failures narrow the group down to the one unit at
 * fault, which then gets PostgreSQL's own error in a dedicated transaction.
 */
function bisect(owners: readonly LockOwner[]): void {
  const middle = Math.ceil(owners.length / 2);
  for (const half of [owners.slice(0, middle), owners.slice(middle)]) {
    bisectGroups += 1;
    const bisectGroup = half.length === 1 ? DEDICATED : ` ${bisectGroups}`;
    for (const owner of half) owner.bisectGroup = bisectGroup;
  }
}
