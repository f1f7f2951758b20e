import { expect, test } from '@jest/globals';
import { Crowd, sharedRequester } from '../../src/core/crowd.ts';
import { LockWaits } from '../../src/database/connections/pool/lock-waits.ts';
import { resolveTimeouts } from '../../src/database/timeouts.ts';
import { ManualClock } from '../resilience/manual-clock.ts';

test.each([true, false])('a line is waited in past the lock timeout only if it moves (%s)', async (moves) => {
  const clock = new ManualClock();
  const waits = new LockWaits(clock, resolveTimeouts({ lock: '3s' }), new Crowd());
  const begin = () => waits.begin({ pipeline: [{ sql: 'update book' }], requester: sharedRequester('test') });
  const [ahead, behind] = [begin(), begin()];
  const release = await ahead.place();
  const place = behind.place();
  await clock.advance(2_000);
  if (moves) ahead.succeeded();
  await clock.advance(2_000);
  release!();
  expect((await place) !== undefined).toBe(moves);
  expect(behind.remainingMs() > 0).toBe(moves);
});

test('work takes its own turn again once some has got through, and its first lock is not that', async () => {
  const clock = new ManualClock();
  const waits = new LockWaits(clock, resolveTimeouts(), new Crowd());
  const work = { pipeline: [{ sql: 'select from book for update' }], requester: sharedRequester('caller') };
  waits.metLock(work);
  await clock.advance(200);
  waits.metLock(work);
  await waits.persist({ ...work, goesOn: true }, async () => {});
  expect(waits.turnOf(work).callerId).not.toBe('caller');
  await waits.persist(work, async () => {});
  expect(waits.turnOf(work).callerId).toBe('caller');
});
