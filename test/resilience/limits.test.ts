import { AsyncLocalStorage } from 'node:async_hooks';
import { expect, test } from '@jest/globals';
import { Cancellation } from '../../src/core/cancellation.ts';
import { backoff } from '../../src/core/backoff.ts';
import { Bulkhead } from '../../src/resilience/bulkhead.ts';
import type { Release } from '../../src/resilience/limiter.ts';
import { RateLimiter } from '../../src/resilience/rate-limiter.ts';
import { RetryBudget } from '../../src/resilience/retry-budget.ts';
import { ManualClock } from './manual-clock.ts';

function setUp(limit: number, queue: number) {
  const clock = new ManualClock();
  const bulkhead = new Bulkhead(limit, queue, clock);
  const enter = async (cancellation = new Cancellation(), background = false) =>
    bulkhead.enter({ callerId: 'one', waitMs: 1_000, cancellation }, background);
  return { clock, bulkhead, enter };
}

test('a queue of 0 refuses the excess at once, but not the next call after a release', async () => {
  const { enter } = setUp(1, 0);
  const release = (await enter()) as Release;
  expect(await enter()).toBe('full');
  release();
  expect(typeof (await enter())).toBe('function');
});

test('a waiter times out, and gets no slot later', async () => {
  const { clock, bulkhead, enter } = setUp(1, 1);
  const release = (await enter()) as Release;
  const waiter = enter();
  expect(await enter()).toBe('full');
  await clock.advance(1_000);
  expect(await waiter).toBe('gaveUp');
  release();
  await clock.advance(0);
  expect(bulkhead.status()).toEqual({ limit: 1, inUse: 0, waiting: 0 });
});

test('waiters that left do not pile up in the queue', async () => {
  const { bulkhead, enter } = setUp(1, 1);
  const release = (await enter()) as Release;
  for (let left = 0; left < 1_000; left++) {
    const cancellation = new Cancellation();
    const waiter = enter(cancellation);
    cancellation.cancel(new Error('left'));
    expect(await waiter).toBe('gaveUp');
  }
  release();
  // Each entry left in p-limit's queue would take a microtask to pass, and only an empty queue admits at once.
  for (let tick = 0; tick < 50; tick++) await Promise.resolve();
  expect(bulkhead.enter({ callerId: 'one', waitMs: 1_000 }, false)).not.toBeInstanceOf(Promise);
});

test('a raised limit admits waiters, each in its own context', async () => {
  const { bulkhead, enter } = setUp(1, 5);
  const storage = new AsyncLocalStorage<number>();
  await enter();
  const waiters = [1, 2].map((id) => storage.run(id, () => enter().then(() => storage.getStore())));
  bulkhead.resize(3);
  expect(await Promise.all(waiters)).toEqual([1, 2]);
});

test('background work leaves a quarter of the slots to requests', async () => {
  const { enter } = setUp(4, 0);
  for (let call = 0; call < 3; call++) await enter(undefined, true);
  expect(await enter(undefined, true)).toBe('full');
  expect(typeof (await enter())).toBe('function');
});

test('no second holds more starts than the rate limit', () => {
  const rate = new RateLimiter(2);
  expect([0, 400, 400, 400, 400].map((now) => rate.book(now, 1_000))).toEqual([0, 0, 600, 1_000, undefined]);
});

test('the retry budget is a tenth of recent calls, above a floor', () => {
  const budget = new RetryBudget({ ratio: 0.1, floor: 10 });
  const spendAll = (now: number) =>
    Array.from({ length: 100 }, () => budget.spend(now)).filter(Boolean).length;
  for (let call = 0; call < 300; call++) budget.countCall(0);
  expect([spendAll(0), spendAll(5_000), spendAll(11_000)]).toEqual([30, 0, 10]);
});

test('back-off doubles, and varies both ways', () => {
  const policy = { retries: 2, delayMs: 100, multiplier: 2, jitter: 0.5 };
  expect([backoff(policy, 1, 0), backoff(policy, 1, 1), backoff(policy, 2, 0.5)]).toEqual([50, 150, 200]);
});
