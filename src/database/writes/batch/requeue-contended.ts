import type { LockManager } from '../locks/lock-manager.ts';
import { type Acquisition, type BatchHandle, DEDICATED, type WaitQueue } from '../locks/lock-owner.ts';
import type { LockRequest } from '../locks/lock-request.ts';

/** A row that is locked elsewhere gets a batch of its own, which may wait for it. */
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
  // A lock that wasn't given even after a wait is one that a policy forbids.
  if (waitedFor && contended.includes(waitedFor)) owner.bisectGroup = DEDICATED;
  for (const queue of contended) queue.contended = true;
  for (const request of skipped) {
    // One that is only to be read may be locked by another batch of ours, and then waits in the row's line.
    request.contended = request.lock === 'write';
    request.lock = 'write';
  }
  owner.leftBatch = batch;
  if (owner.batch === batch) batch.drop(owner);
  else locks.answer(acquisition, 'again');
  locks.vacate(batch, contended);
}
