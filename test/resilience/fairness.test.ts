import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Cancellation } from '../../src/core/cancellation.ts';
import type { Release } from '../../src/resilience/limiter.ts';
import { type Grant, Slots } from '../../src/resilience/slots.ts';
import { propertyOptions } from '../support/property.ts';
import { ManualClock } from './manual-clock.ts';

function setUp(limit: number, maxWaiting?: number) {
  const clock = new ManualClock();
  const slots = new Slots(clock, limit, { maxWaiting });
  const held: Record<string, Release[]> = {};
  const refused: string[] = [];
  const ask = (callerId: string, count = 1) => {
    for (let n = 0; n < count; n++)
      void Promise.resolve(slots.take({ callerId })).then((grant) =>
        typeof grant === 'string' ? refused.push(callerId) : (held[callerId] ??= []).push(grant),
      );
    return clock.advance(0);
  };
  const release = (callerId: string) => (held[callerId]!.pop()!(), clock.advance(0));
  return { clock, slots, held, refused, ask, release };
}

test('a lone caller gets every slot, and another gets the next that is free', async () => {
  const { held, ask, release } = setUp(4);
  await ask('greedy', 500);
  expect(held.greedy).toHaveLength(4);
  await ask('modest');
  await release('greedy');
  expect([held.greedy!.length, held.modest!.length]).toEqual([3, 1]);
});

test('what others have needed stays free for them, until they have been away for a second', async () => {
  const { clock, slots, held, ask, release } = setUp(4);
  await ask('greedy', 500);
  await ask('modest');
  await release('greedy');
  await release('modest');
  expect(slots.inUse).toBe(3);
  await ask('another');
  await release('another');
  await clock.advance(1_000);
  expect(held.greedy).toHaveLength(4);
});

test('in a full queue, the caller who has most waiters loses one', async () => {
  const { refused, ask } = setUp(1, 4);
  await ask('greedy', 5);
  await ask('modest', 3);
  expect(refused.toSorted()).toEqual(['greedy', 'greedy', 'modest']);
});

test('whatever callers do, the limits hold, and every waiter gets one answer', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(6), fc.nat(5)), { size: 'large' }), async (steps) => {
      const clock = new ManualClock();
      const slots = new Slots(clock, 3, { maxWaiting: 4 });
      const [grants, releases, leaves] = [[] as Grant[], [] as Release[], [] as Cancellation[]];
      for (const [action, n] of steps) {
        if (action < 3) {
          const cancellation = new Cancellation();
          leaves.push(cancellation);
          void Promise.resolve(slots.take({ callerId: n % 3, cancellation })).then((grant) => {
            grants.push(grant);
            if (typeof grant !== 'string') releases.push(grant);
          });
        }
        if (action === 3) releases.shift()?.();
        if (action === 4) leaves.at(-n)?.cancel(new Error('left'));
        if (action === 5) slots.limit = 1 + (n % 3);
        if (action === 6) await clock.advance(n * 300);
        expect(slots.inUse).toBeLessThanOrEqual(3);
        expect(slots.inUse + slots.waiting).toBeLessThanOrEqual(7);
      }
      await clock.advance(0);
      for (let release; (release = releases.shift()); await clock.advance(0)) release();
      expect([grants.length, slots.inUse, slots.waiting]).toEqual([leaves.length, 0, 0]);
    }),
    propertyOptions({ seed: 7, numRuns: 100 }),
  ));

test('a tenant with many users gets no more than another, and makes room in a full queue', async () => {
  const clock = new ManualClock();
  const slots = new Slots(clock, 4, { maxWaiting: 10 });
  const granted: [string, Release][] = [];
  const refused: string[] = [];
  const ask = (tenantId: string, users: number) => {
    for (let user = 0; user < users; user++)
      void Promise.resolve(slots.take({ tenantId, callerId: `${tenantId} ${user}` })).then((grant) =>
        typeof grant === 'string' ? refused.push(tenantId) : granted.push([tenantId, grant]),
      );
    return clock.advance(0);
  };
  await ask('large', 14);
  await ask('small', 3);
  expect(refused).toEqual(['large', 'large', 'large']);
  for (let freed = 0; freed < 3; freed++) {
    granted.shift()![1]();
    await clock.advance(0);
  }
  expect(granted.map(([tenant]) => tenant)).toEqual(['large', 'small', 'small', 'large']);
});
