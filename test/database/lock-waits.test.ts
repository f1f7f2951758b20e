import { expect, test } from '@jest/globals';
import { sharedRequester } from '../../src/core/requester.ts';
import { LockWaits } from '../../src/database/connections/pool/lock-waits.ts';
import { resolveTimeouts } from '../../src/database/timeouts.ts';
import { Limiter } from '../../src/resilience/limiter.ts';
import { ManualClock } from '../resilience/manual-clock.ts';

test.each([true, false])(
  'a queue is waited in past the lock timeout only if it moves (%s)',
  async (moves) => {
    const clock = new ManualClock();
    const waits = new LockWaits(clock, resolveTimeouts({ lock: '3s' }), new Limiter({}));
    const begin = () =>
      waits.begin({ pipeline: [{ sql: 'update book' }], requester: sharedRequester('test') });
    const [ahead, behind] = [begin(), begin()];
    const release = await ahead.takeSlot();
    const slot = behind.takeSlot();
    await clock.advance(2_000);
    if (moves) ahead.succeeded();
    await clock.advance(2_000);
    release!();
    expect((await slot) !== undefined).toBe(moves);
    expect(behind.remainingMs() > 0).toBe(moves);
  },
);

test('stuck work queues as its own caller again once some has committed, not at its first lock', async () => {
  const clock = new ManualClock();
  const waits = new LockWaits(clock, resolveTimeouts(), new Limiter({}));
  const work = { pipeline: [{ sql: 'select from book for update' }], requester: sharedRequester('caller') };
  waits.metLock(work);
  await clock.advance(200);
  waits.metLock(work);
  await waits.retry({ ...work, beginsTransaction: true }, async () => {});
  expect(waits.requesterFor(work).callerId).not.toBe('caller');
  await waits.retry(work, async () => {});
  expect(waits.requesterFor(work).callerId).toBe('caller');
});

test.each([
  ['one table', { sql: 'select', table: 'book' }, { sql: 'update', table: 'book' }, true],
  ['two tables', { sql: 'select', table: 'book' }, { sql: 'select', table: 'shelf' }, false],
  ['one text with other values', { sql: "call f(1, 'a')" }, { sql: "call f(22, 'b')" }, true],
  ['two texts', { sql: 'call f(1)' }, { sql: 'call g(1)' }, false],
])('a lock wait is charged to its table, or else to its text: %s', async (_, stuck, other, isSame) => {
  const clock = new ManualClock();
  const waits = new LockWaits(clock, resolveTimeouts(), new Limiter({}));
  const requester = sharedRequester('caller');
  waits.metLock({ pipeline: [stuck], requester });
  await clock.advance(200);
  waits.metLock({ pipeline: [stuck], requester });
  expect(waits.requesterFor({ pipeline: [other], requester }) !== requester).toBe(isSame);
});
