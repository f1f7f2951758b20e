import { announce } from '../../orm/listeners.ts';
import type { BufferedWrite } from '../batch/buffered-write.ts';
import { neededEnlistments, participantsPipeline } from '../commit-participant.ts';
import { mayNeedChecks, withChecks } from '../filter-checks/buffered-checks.ts';
import { LockRequest } from '../locks/lock-request.ts';
import { blame } from '../refusals.ts';
import { isSameRow, staleRowError } from '../workspace.ts';
import { endsAttempt } from './attempt-status.ts';
import type { Attempt } from './attempt.ts';

/**
 * Commits after the unit's function has returned: in a batch if possible, and otherwise in a dedicated transaction. If
 * `only` is given, no other entity has changed.
 */
export async function commit(attempt: Attempt, only?: object): Promise<void> {
  const { catalogSnapshot, mode, status } = attempt;
  const { batchClient, writeBuffer } = mode;
  const { manager } = attempt.workspace;
  if (batchClient.idle) await batchClient.idle;
  status.assertCanCommit();
  if (catalogSnapshot.hasReadonly) manager.refuseReadonlyChanges();
  if (!mode.mayBatch || attempt.beforeCommit.length > 0) return commitDedicated(attempt, []);

  const writes = writeBuffer.finish(only);
  if (writes) {
    status.ended = true;
    const enlistments = neededEnlistments(attempt.enlistments, writes.length > 0);
    if (writes.length + enlistments.length === 0 && !batchClient.isInBatch) return validateReads(attempt);
    const checked = needsChecks(attempt, writes)
      ? await withChecks(writes, attempt.lens, attempt.workspace)
      : writes;
    if (await batchClient.commit(catalogSnapshot, checked, enlistments))
      return only ? undefined : manager.markCommitted(writeBuffer.last);
    if (writeBuffer.hasInserted) mode.runAgainDedicated('A batch failed after it had inserted rows.');
    status.ended = false;
  }
  manager.discardChangeSets();
  return commitDedicated(attempt, writes ?? []);
}

function needsChecks({ lens, workspace }: Attempt, writes: readonly BufferedWrite[]): boolean {
  return lens.checksWrites && writes.some((write) => mayNeedChecks(write, lens, workspace));
}

/** `planned` are the writes that no batch would take, if they are known. Their rows are queued for first. */
async function commitDedicated(attempt: Attempt, planned: readonly BufferedWrite[]): Promise<void> {
  const { dependencies, catalogSnapshot, mode, status, beforeCommit } = attempt;
  const dedicated = await mode.toDedicated(
    planned.flatMap(({ selection, key, shape }) =>
      shape.kind === 'insert' ? [] : new LockRequest(selection, key!, 'write'),
    ),
  );
  const { em } = attempt.workspace;
  const hasListeners = dependencies.listeners.onWrite;
  dedicated.isLastFlush = beforeCommit.length === 0 && !hasListeners;
  await em.flush();
  while (!status.rollbackCause && beforeCommit.length > 0) {
    for (const hook of beforeCommit.splice(0)) await hook();
    await em.flush();
  }
  if (hasListeners) await announce(em, 'beforeTransactionCommit');
  status.assertCanCommit();
  const enlistments = neededEnlistments(
    attempt.enlistments,
    mode.detectsWrites && (await dedicated.session.hasWritten()),
  );
  await dedicated.validateForCommit(enlistments.length > 0);
  const participants = await participantsPipeline(enlistments, catalogSnapshot.security);
  status.ended = true;
  const failedBefore = dedicated.session.failure;
  await dedicated.session
    .commit([...dedicated.checks.take(), ...participants])
    .catch((error: Error) => Promise.reject(failedBefore ? error : blame(error)));
}

/**
 * Rolls back, and gives the error that ends the attempt. If the function threw after reading rows that have since
 * changed, the result is a conflict instead, so that the unit runs again on current data.
 */
export async function abort(attempt: Attempt, thrown: unknown): Promise<unknown> {
  const { mode, status } = attempt;
  const wasCommitting = status.ended;
  status.ended = true;
  await mode.settle();
  const failure = mode.dedicated?.session.failure;
  let error = [status.rollbackCause?.error, failure].find(endsAttempt) ?? thrown;
  if (!wasCommitting && !failure && !endsAttempt(error))
    await validateRefusal(attempt).catch((stale: unknown) => (error = endsAttempt(stale) ? stale : error));
  await mode.dedicated?.session.rollBack();
  return error;
}

async function validateRefusal(attempt: Attempt): Promise<void> {
  const { catalogSnapshot, mode } = attempt;
  // If PostgreSQL might refuse a buffered write, that write must be sent, because its error would have come first.
  const { acknowledged } = mode.writeBuffer;
  if (
    !mode.dedicated &&
    acknowledged.every(({ cannotFail }) => cannotFail) &&
    !needsChecks(attempt, acknowledged)
  ) {
    if (!mode.batchClient.isInBatch) return validateReads(attempt);
    if (await mode.batchClient.commit(catalogSnapshot, [], [])) return;
  }
  await (await mode.toDedicated()).readSet.validateReads();
}

/** Rows that were read at different times are consistent with each other only if none of them has changed since. */
async function validateReads({ dependencies, workspace: { trackedRows } }: Attempt): Promise<void> {
  if (trackedRows.length < 2) return;
  const rows = await Promise.all(
    trackedRows.map(({ request }) => dependencies.reader.byKey(request.selection, request.key)),
  );
  const stale = trackedRows.find(({ request, row }, i) => !isSameRow(request.selection.table, row, rows[i]));
  if (stale) throw staleRowError(stale);
}
