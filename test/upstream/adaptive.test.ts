import { expect, test } from '@jest/globals';
import { sleep } from '../../src/core/clock.ts';
import { Slots } from '../../src/resilience/slots.ts';
import { seededRandom } from '../../src/sandbox/seeded-random.ts';
import { read, upstream } from '../../src/upstream/public.ts';
import { propertyOptions } from '../support/property.ts';
import { start, times } from './stage.ts';

/** Thirty clients on a manual clock, and a service that works on some calls at once and queues the rest. */
function setUp(adaptive = true) {
  const service = { workMs: () => 100, done: [] as number[], most: 0 };
  const api = upstream('api', {
    bulkhead: { limit: 30, adaptive },
    operations: {
      get: read(async () => {
        const release = (await workers.take({ callerId: 'all' })) as () => void;
        service.most = Math.max(service.most, workers.inUse + workers.waiting);
        await sleep(clock, service.workMs());
        release();
      }),
    },
  });
  const { clock, run, provider } = start(api);
  const workers = new Slots(clock, 30);
  let running = true;
  void times(30, async () => {
    for (let askedAt = clock.now(); running; askedAt = clock.now())
      await run(() => api.get(undefined)).then(
        () => service.done.push(clock.now() - askedAt),
        () => sleep(clock, 25),
      );
  });
  const during = async (ms: number) => {
    service.done.length = 0;
    await clock.advance(ms);
    return {
      served: service.done.length,
      slowestMs: Math.max(...service.done),
      limit: provider().bulkhead.limit,
    };
  };
  return { service, workers, during, stop: () => (running = false) };
}

test.each([true, false])('capacity falls from 30 to 5 and comes back (adaptive: %s)', async (adaptive) => {
  const { service, workers, during, stop } = setUp(adaptive);
  await during(1_000);
  workers.limit = 5;
  await during(4_000);
  const short = await during(4_000);
  expect(short.served).toBeGreaterThanOrEqual(0.9 * 200);
  expect(short.slowestMs <= 300).toBe(adaptive);
  workers.limit = 100;
  expect((await during(3_000)).limit).toBe(30);
  expect(service.most).toBe(30);
  stop();
});

test('a service that has simply become slower gets its whole limit back', async () => {
  const { service, during, stop } = setUp();
  await during(1_000);
  service.workMs = () => 300;
  await during(6_000);
  expect(await during(3_000)).toMatchObject({ served: 300, limit: 30 });
  stop();
});

test('times that vary widely lower nothing', async () => {
  const { service, during, stop } = setUp();
  const { seed, numRuns } = propertyOptions({ seed: 3, numRuns: 20 });
  const random = seededRandom(seed, 'times');
  service.workMs = () => Math.ceil(-Math.log(1 - random()) * 100);
  const limits = [];
  for (let step = 0; step < numRuns; step++) limits.push((await during(250)).limit);
  expect(new Set(limits)).toEqual(new Set([30]));
  stop();
});

test.each([
  [5, 'closed'],
  [0, 'open'],
])('a service that refuses all calls above %i leaves its breaker %s', async (capacity, state) => {
  let working = 0;
  const api = upstream('api', {
    bulkhead: { limit: 30, adaptive: true },
    operations: {
      get: read(
        async () => {
          if (working === capacity) throw new Error('Too many requests');
          working += 1;
          await sleep(clock, 300);
          working -= 1;
        },
        { classifyError: () => 'nothingDone' },
      ),
    },
  });
  const { clock, run, provider } = start(api);
  for (let call = 0; call < 150; call++) {
    run(() => api.get(undefined)).catch(() => {});
    await clock.advance(16);
  }
  expect(provider().breaker.state).toBe(state);
});
