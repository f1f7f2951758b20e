import { announce } from '../orm/listeners.ts';
import type { Attempt } from './attempt.ts';
import { endsAttempt } from './fate.ts';
import { blame } from './refusals.ts';
import { neededRides, ridersPipeline } from './rider.ts';
import type { Write } from './shared/write.ts';
import { Want } from './want.ts';
import { isSameRow, staleness } from './workspace.ts';

/** Once the unit's function has returned. With `only`, it has changed no other entity. */
export async function commit(attempt: Attempt, only?: object): Promise<void> {
  const { survey, footing, fate } = attempt;
  const { shared, heldBack } = footing;
  const { manager } = attempt.workspace;
  if (shared.idle) await shared.idle;
  fate.assertNotDoomed();
  if (survey.hasReadonly) manager.refuseReadonlyChanges();
  if (!footing.mayShare || attempt.beforeCommit.length > 0) return commitAlone(attempt, []);

  const writes = heldBack.finish(only);
  if (writes) {
    fate.ended = true;
    const rides = neededRides(attempt.rides, writes.length > 0);
    if (writes.length + rides.length === 0 && !shared.isInBatch) return confirmReads(attempt);
    if (await shared.commit(survey, writes, rides))
      return only ? undefined : manager.markCommitted(heldBack.last);
    if (heldBack.hasInserted) footing.runAgainAlone('A batch failed after it had inserted rows.');
    fate.ended = false;
  }
  manager.discardChangeSets();
  return commitAlone(attempt, writes ?? []);
}

/** `planned` are the writes that no batch would take, where they are known. */
async function commitAlone(attempt: Attempt, planned: readonly Write[]): Promise<void> {
  const { resources, survey, footing, fate, beforeCommit } = attempt;
  const own = await footing.alone(
    planned.flatMap(({ selection, key, shape }) =>
      shape.kind === 'insert' ? [] : new Want(selection, key!, 'write'),
    ),
  );
  const { em } = attempt.workspace;
  const hasListeners = resources.listeners.onWrite;
  own.ending = beforeCommit.length === 0 && !hasListeners;
  await em.flush();
  while (!fate.doomedBy && beforeCommit.length > 0) {
    for (const hook of beforeCommit.splice(0)) await hook();
    await em.flush();
  }
  if (hasListeners) await announce(em, 'beforeTransactionCommit');
  fate.assertNotDoomed();
  const rides = neededRides(attempt.rides, footing.mustTellIfItWrote && (await own.session.hasWritten()));
  await own.confirm(rides.length > 0);
  const riders = await ridersPipeline(rides, survey.security);
  fate.ended = true;
  const failedBefore = own.session.failure;
  await own.session
    .commit(riders)
    .catch((error: Error) => Promise.reject(failedBefore ? error : blame(error)));
}

/** Rolls back, and gives the error that ends the attempt. A refusal stands only if the rows that it rests on do. */
export async function abort(attempt: Attempt, thrown: unknown): Promise<unknown> {
  const { footing, fate } = attempt;
  const wasCommitting = fate.ended;
  fate.ended = true;
  await footing.settle();
  const failure = footing.own?.session.failure;
  let error = [fate.doomedBy?.error, failure].find(endsAttempt) ?? thrown;
  if (!wasCommitting && !failure && !endsAttempt(error))
    await confirmRefusal(attempt).catch((stale: unknown) => (error = endsAttempt(stale) ? stale : error));
  await footing.own?.session.rollBack();
  return error;
}

async function confirmRefusal(attempt: Attempt): Promise<void> {
  const { survey, footing } = attempt;
  // Had the database refused a write that was held back, the unit would not have come this far.
  if (!footing.own && footing.heldBack.promised.every(({ certain }) => certain)) {
    if (!footing.shared.isInBatch) return confirmReads(attempt);
    if (await footing.shared.commit(survey, [], [])) return;
  }
  await (await footing.alone()).confirmReads();
}

/** Rows that were read at different times belong together only if none has changed in between. */
async function confirmReads({ resources, workspace: { all } }: Attempt): Promise<void> {
  if (all.length < 2) return;
  const rows = await Promise.all(all.map(({ want }) => resources.reader.byKey(want.selection, want.key)));
  const stale = all.find(({ want, row }, i) => !isSameRow(want.selection.table, row, rows[i]));
  if (stale) throw staleness(stale);
}
