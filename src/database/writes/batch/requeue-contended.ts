import type { LockManager } from '../locks/lock-manager.ts';
import { type Acquisition, type BatchHandle, DEDICATED, type WaitQueue } from '../locks/lock-owner.ts';
import type { LockRequest } from '../locks/lock-request.ts';

/**
 * Sends an acquisition back to its queues if the fetch skipped one of its rows, because that row is locked elsewhere.
 * The row then gets a batch of its own, which may wait for it without holding up other rows.
 */
export function requeueContended(
  locks: LockManager,
  batch: BatchHandle,
  acquisition: Acquisition,
  missed: ReadonlySet<LockRequest>,
  waitedFor: WaitQueue | undefined,
): void {
  const { owner } = acquisition;
  const skipped = acquisition.needs.requests.filter((request) => missed.has(request));
  if (skipped.length === 0) return;
  const contended = [...acquisition.queues.keys()].filter(({ name }) =>
    skipped.some((request) => request.name === name),
  );
  // If the lock was not granted even after waiting for it, a row-level security policy forbids it.
  if (waitedFor && contended.includes(waitedFor)) owner.bisectGroup = DEDICATED;
  for (const queue of contended) queue.contended = true;
  for (const request of skipped) {
    // A row that is only to be read may be locked by another batch of ours, so the request joins the row's queue as a
    // writer.
    request.contended = request.lock === 'write';
    request.lock = 'write';
  }
  owner.leftBatchId = batch.id;
  if (owner.batch === batch) batch.drop(owner);
  else locks.answer(acquisition, 'again');
  locks.vacate(batch, contended);
}
