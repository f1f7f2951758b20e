import { expect, test } from '@jest/globals';
import { Cancellation } from '../../src/core/cancellation.ts';
import type { Notice } from '../../src/core/scope.ts';
import { batched, read, typed, upstream, write } from '../../src/upstream/public.ts';
import { until } from '../support/until.ts';
import { hang, json, serve, settled, start, times } from './stage.ts';

const api = upstream('api', {
  retry: { retries: 0 },
  operations: {
    list: read('GET /list', { returns: typed<number[]>() }),
    put: write('POST /list'),
    cached: read('GET /cached', { cache: { ttl: '1s', staleOnError: '1s' }, fallback: () => 'fallback' }),
    item: batched(read('GET /items', { returns: typed<Record<string, object>>() }), {
      input: (ids: string[]) => ({ query: { ids } }),
      pick: (answer, id) => answer[id],
      maxSize: 2,
    }),
  },
});

test.each([
  { forwardHeaders: ['Authorization'] },
  {
    auth: ({ clientHeaders }: { clientHeaders: Record<string, unknown> }) => ({
      authorization: String(clientHeaders.authorization),
    }),
  },
])(
  '50 callers through a bulkhead of 2, coalesced and cached, each get their own answer (%#)',
  async (access) => {
    const personal = upstream('api', {
      ...access,
      bulkhead: { limit: 2 },
      operations: { me: read('GET /me', { cache: { ttl: '1m' } }) },
    });
    const { url, seen } = await serve((response, { headers }) => json(response, headers.authorization));
    const { run } = start(personal, url);
    const tokens = times(100, (index) => `token-${index % 50}`);
    const askAll = () =>
      Promise.all(tokens.map((authorization) => run(() => personal.me(), { headers: { authorization } })));
    expect([await askAll(), await askAll(), seen.length]).toEqual([tokens, tokens, 50]);
  },
);

test('callers share one read, survive the first leaving, and get their own copies', async () => {
  const { url, seen } = await serve(hang);
  const { run } = start(api, url);
  const cancellation = new Cancellation();
  const leaver = settled(run(() => api.list(), { cancellation }));
  const stayers = times(2, () => run(async () => (await api.list()).push(2)));
  const { response } = await until(() => seen[0]);
  cancellation.cancel(new Error('left'));
  json(response, [1]);
  expect([await leaver, await Promise.all(stayers), seen.length]).toEqual([cancellation.reason, [2, 2], 1]);
});

test('a read after a write does not join one from before it', async () => {
  const { url, seen } = await serve((response, _, count) => count > 1 && json(response, [2]));
  const { run } = start(api, url);
  const before = run(() => api.list());
  const { response } = await until(() => seen[0]);
  await run(() => api.put());
  expect(await run(() => api.list())).toEqual([2]);
  json(response, [1]);
  expect(await before).toEqual([1]);
});

test('a cached answer is fresh, then stale, then gives way to the fallback, and the client is told', async () => {
  const { url, seen } = await serve((response, _, count) => json(response, [1], count === 1 ? 200 : 500));
  const { run, clock } = start(api, url);
  const notices: Notice[] = [];
  const ask = (fresh = false) => run(() => api.cached({}, { fresh }), { notices });
  for (let call = 0; call < 2; call++) ((await ask()) as number[]).push(2);
  expect([await ask(), seen.length]).toEqual([[1], 1]);
  await expect(ask(true)).rejects.toMatchObject({ code: 'UPSTREAM_UNAVAILABLE' });
  await clock.advance(1_500);
  expect(await ask()).toEqual([1]);
  await clock.advance(500);
  expect(await ask()).toBe('fallback');
  expect(notices).toMatchObject([{ kind: 'stale', ageMs: 1_500 }, { kind: 'fallback' }]);
});

test("a function's reads are not coalesced, and its cached results count toward the byte cap", async () => {
  let calls = 0;
  const sdk = upstream('api', {
    operations: {
      plain: read(async () => ++calls),
      large: read(async (_id: number) => ({ call: ++calls, text: 'x'.repeat(20 * 2 ** 20) }), {
        cache: { ttl: '1m' },
      }),
    },
  });
  const { run } = start(sdk);
  expect(await Promise.all(times(2, () => run(() => sdk.plain(undefined))))).toEqual([1, 2]);
  const served = [];
  for (const id of [1, 1, 2, 1]) served.push((await run(() => sdk.large(id))).call);
  expect(served).toEqual([3, 3, 4, 5]);
});

test("one request's ids are batched", async () => {
  const { url, seen } = await serve((response) => json(response, { a: { n: 1 }, b: { n: 2 } }));
  const items = await start(api, url).run(() => Promise.all(['a', 'b', 'a', 'c'].map((id) => api.item(id))));
  expect(items).toEqual([{ n: 1 }, { n: 2 }, { n: 1 }, null]);
  expect(items[0]).not.toBe(items[2]);
  expect(seen.map((request) => request.url).toSorted()).toEqual(['/items?ids=a&ids=b', '/items?ids=c']);
});
