import { expect, test } from '@jest/globals';
import { Cancellation } from '../../src/core/cancellation.ts';
import type { Notice } from '../../src/core/scope.ts';
import { read, typed, upstream } from '../../src/upstream/public.ts';
import { until } from '../support/until.ts';
import { hang, json, serve, settled, start, times } from './stage.ts';

const busy = { code: 'UPSTREAM_BUSY' };

const rates = upstream('api', {
  bulkhead: { limit: 30, queue: 20 },
  operations: {
    usd: read('GET /usd'),
    kept: read('GET /kept', { cache: { ttl: '1s', staleOnError: '1h' } }),
    of: read('GET /{currency}'),
    large: read('GET /large', { returns: typed<string[]>() }),
  },
});

test('a shared read that hangs gathers no more than a queue, and opens the breaker', async () => {
  const { url, seen } = await serve(hang);
  const { run, clock, provider } = start(rates, url);
  const ask = () => settled(run(() => rates.usd()));
  const early = times(60, ask);
  await until(() => seen.length === 1);
  await clock.advance(1_001);
  const [leader, ...late] = times(5, ask);
  expect(await Promise.all(late)).toMatchObject(times(4, () => busy));
  await until(() => seen.length === 2);

  await clock.advance(4_000);
  expect(await Promise.all(early)).toMatchObject(times(60, () => ({ code: 'UPSTREAM_UNAVAILABLE' })));
  expect(provider().breaker.state).toBe('open');
  await clock.advance(1_000);
  expect(await leader).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE' });
});

test('one lost request holds up only those who asked in its first second, and opens no breaker', async () => {
  const { url, seen } = await serve((response, _, count) => count > 1 && json(response, 1));
  const { run, clock, provider } = start(rates, url);
  const ask = () => run(() => rates.usd());
  const early = times(40, ask);
  await until(() => seen.length === 1);
  await clock.advance(1_001);
  expect(await Promise.all(times(5, ask))).toEqual(times(5, () => 1));
  await clock.advance(4_200);
  expect(await Promise.all(early)).toEqual(times(40, () => 1));
  expect(provider().breaker.state).toBe('closed');
});

test('a stale answer stands in once the call is overdue, then at once, and the call still renews it', async () => {
  const { url, seen } = await serve((response, _, count) => count === 1 && json(response, 'old'));
  const { run, clock } = start(rates, url);
  const notices: Notice[] = [];
  const ask = () => run(() => rates.kept(), { notices });
  await ask();
  await clock.advance(2_000);
  const first = ask();
  await until(() => seen.length === 2);
  await clock.advance(1_001);
  expect(await first).toBe('old');
  const second = ask();
  await until(() => seen.length === 3);
  expect(await ask()).toBe('old');
  json(seen[2]!.response, 'new');
  expect(await second).toBe('new');
  json(seen[1]!.response, 'older than that');
  await until(async () => (await run(() => rates.kept())) === 'new');
  expect(notices.map(({ kind }) => kind)).toEqual(['stale', 'stale']);
});

test('an upstream holds no more than half of all who may wait, whatever they wait for there', async () => {
  const signing = upstream('api', { auth: () => new Promise(() => {}), operations: { get: read('GET /') } });
  const { run, events } = start(signing, (await serve(hang)).url, {}, 20);
  const waiterRejections = events('upstream.crowded');
  const calls = times(12, () => settled(run(() => signing.get())));
  expect([await calls[10], await calls[11], waiterRejections.length]).toMatchObject([busy, busy, 2]);
});

test("one caller's 50 calls leave another its turn", async () => {
  const { url, seen } = await serve(hang);
  const { run } = start(rates, url);
  const greedy = times(50, (n) =>
    settled(run(() => rates.of({ currency: `c${n}` }), { callerId: 'greedy' })),
  );
  await until(() => seen.length === 30);
  const modest = run(() => rates.of({ currency: 'modest' }));
  expect(await greedy[49]).toMatchObject(busy);
  json(seen[0]!.response, 0);
  const next = await until(() => seen[30]);
  json(next.response, next.url);
  expect(await modest).toBe('/modest');
});

test('a request that is never answered gives up its room for a copy at its deadline', async () => {
  const { url } = await serve((response) => json(response, ['x'.repeat(7.9 * 2 ** 20)]));
  const { run, clock } = start(rates, url);
  let copies = 0;
  const ask = (ms: number) =>
    run(() => rates.large().then(() => (copies += 1)), {
      answered: new Cancellation(),
      deadline: clock.now() + ms,
    });
  const asking = [...times(9, () => ask(10_000)), ask(20_000)];
  await until(() => copies === 9);
  await clock.advance(10_000);
  expect(Math.max(...(await Promise.all(asking)))).toBe(10);
});

test('only a few requests at a time hold a copy of a large answer', async () => {
  const { url, seen } = await serve((response) => json(response, ['x'.repeat(7.9 * 2 ** 20)]));
  const { run, clock } = start(rates, url);
  const copies: string[][] = [];
  const requests = times(20, () => new Cancellation());
  const readTwice = async () => copies.push(...(await Promise.all([rates.large(), rates.large()])));
  const asking = requests.map((answered) => settled(run(readTwice, { answered })));
  await until(() => copies.length >= 18);
  await clock.advance(100);
  expect(copies).toHaveLength(18);
  for (const answered of requests) answered.cancel(new Error('answered'));
  await Promise.all(asking);
  expect([new Set(copies).size, seen.length]).toEqual([40, 1]);
});
