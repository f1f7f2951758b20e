import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { Cancellation } from '../../src/core/cancellation.ts';
import type { WriteJournal } from '../../src/core/write-journal.ts';
import { idempotentWrite, upstream, write } from '../../src/upstream/public.ts';
import { freePort } from '../support/free-port.ts';
import { until } from '../support/until.ts';
import { propertyOptions } from '../support/property.ts';
import { atOnce, type Handler, hang, json, reset, serve, settled, start } from './stage.ts';

const broken = () => {
  throw new Error('a bug');
};
const api = upstream('api', {
  ...atOnce,
  nothingDone: [503],
  operations: {
    plain: write('POST /plain', { returns: z.number() }),
    keyed: idempotentWrite('POST /keyed', {
      idempotencyHeader: 'X-Key',
      refusals: { declined: 402 },
      inProgress: [409],
    }),
    badClassifier: write('POST /a', { classify: broken }),
    badValidator: write('POST /b', { returns: z.unknown().transform(broken) }),
    badErrorClassifier: write(async () => broken(), { classifyError: broken }),
    unclassed: write(async () => broken()),
  },
});
const status =
  (code: number): Handler =>
  (response) =>
    json(response, 1, code, { location: '/elsewhere' });

test('a plain write is never sent again, to any provider, once it may have done the work', async () => {
  let clock: ReturnType<typeof start>['clock'];
  const doubtful: Record<string, Handler> = {
    reset,
    500: status(500),
    303: status(303),
    307: status(307),
    silence: () => clock.advance(5_000),
    misfit: (response) => json(response, 'no number'),
    cutOff: (response) => response.write('1', () => response.destroy()),
  };
  const faults: Record<string, Handler> = {
    ...doubtful,
    429: status(429),
    503: status(503),
    400: status(400),
    200: status(200),
  };
  let script: string[] = [];
  let met: string[] = [];
  const handler: Handler = (...request) => {
    met.push(script[met.length] ?? '200');
    return faults[met.at(-1)!]!(...request);
  };
  const urls = [
    (await serve(handler)).url,
    (await serve(handler)).url,
    `http://127.0.0.1:${await freePort()}`,
  ];
  const fault = fc.oneof(fc.constantFrom('429', '503'), fc.constantFrom(...Object.keys(faults)));

  await fc.assert(
    fc.asyncProperty(
      fc.array(fault, { maxLength: 7 }),
      fc.shuffledSubarray(urls, { minLength: 2 }),
      async (faultsInTurn, providers) => {
        [script, met] = [faultsInTurn, []];
        const stage = start(api, providers.join());
        clock = stage.clock;
        const outcome = (await settled(stage.run(() => api.plain()))) as { kind?: string };
        expect(met.slice(0, -1).filter((name) => name !== '429' && name !== '503')).toEqual([]);
        const last = met.at(-1)!;
        expect(outcome.kind).toBe(last in doubtful ? 'unknown' : { 200: 'done', 400: 'refused' }[last]);
      },
    ),
    propertyOptions({ seed: 3, numRuns: 120 }),
  );
});

test('a refused connection fails over, and a pinned call does not', async () => {
  const { run } = start(
    api,
    `main=http://127.0.0.1:${await freePort()},backup=${(await serve(status(201))).url}`,
  );
  expect(await run(() => api.plain())).toEqual({
    kind: 'done',
    value: 1,
    upstream: 'api',
    provider: 'backup',
  });
  await expect(run(() => api.plain({}, { provider: 'main' }))).rejects.toMatchObject({ reason: 'failed' });
});

test('a call that is pinned to a provider which has left the list says so, and goes nowhere else', async () => {
  const moved = await serve(status(201));
  const pinned = start(api, moved.url).run(() => api.plain({}, { provider: 'old.example' }));
  await expect(pinned).rejects.toMatchObject({
    code: 'UPSTREAM_UNAVAILABLE',
    message: expect.stringMatching(/^api no longer lists the provider that this call must go to/),
  });
  expect(moved.seen).toEqual([]);
});

test.each(['', '/v1'])(
  'a provider at a port and the path "%s" keeps its name at a new address',
  async (path) => {
    const [old, moved] = [await serve(status(201)), await serve(status(201))];
    const { provider } = await start(api, old.url + path).run(() => api.plain());
    const pinned = start(api, `${provider}=${moved.url}`).run(() => api.plain({}, { provider }));
    expect(await pinned).toMatchObject({ kind: 'done', provider });
    expect(moved.seen).toHaveLength(1);
  },
);

test('a reset before the work cannot be told from one after it', async () => {
  const { url, server } = await serve(hang);
  server.on('connection', (socket) => socket.once('data', () => socket.resetAndDestroy()));
  expect(await start(api, url).run(() => api.plain())).toMatchObject({ kind: 'unknown' });
});

test.each([
  [201, 'done'],
  [402, 'refused'],
  [401, 'unknown'],
  [503, 'unknown'],
])('an idempotent write in doubt keeps its key and provider; %i makes it %s', async (last, kind) => {
  const main = await serve((...request) => [reset, status(409), status(last)][request[2] - 1]!(...request));
  const backup = await serve(status(201));
  const { run } = start(api, `main=${main.url},${backup.url}`);
  expect(await run(() => api.keyed({}, { idempotencyKey: 'k' }))).toMatchObject({ kind, provider: 'main' });
  expect([main.seen.map(({ headers }) => headers['x-key']), backup.seen]).toEqual([['k', 'k', 'k'], []]);
});

test.each(['badClassifier', 'badValidator', 'badErrorClassifier', 'unclassed'] as const)(
  '%s leaves a write unknown',
  async (name) => {
    const { run } = start(api, (await serve(status(200))).url);
    expect(await run(() => api[name]({}))).toMatchObject({ kind: 'unknown' });
  },
);

test('a write that was sent outlives its client, its deadline and a shutdown', async () => {
  const { url, seen } = await serve(hang);
  const { run, clock, upstreams } = start(api, url);
  const cancellation = new Cancellation();
  const call = run(() => api.plain(), { cancellation, deadline: clock.now() + 10 });
  const { response } = await until(() => seen[0]);
  cancellation.cancel(new Error('left'));
  const closing = upstreams.close();
  await clock.advance(4_000);
  json(response, 1);
  expect(await call).toMatchObject({ kind: 'done' });
  await closing;
});

test.each([
  { provider: 'main' },
  { provider: 'gone' },
  { provider: 'main', idempotencyKey: 'line\nbreak' },
  { provider: 'main', beforeSend: broken },
])('a write that was unknown before never throws: %j', async (terms) => {
  const { url, seen } = await serve(status(503));
  const { run } = start(api, `main=${url}`);
  const journal: WriteJournal = { write: (pending) => pending.send({ ...terms, unknownBefore: true }) };
  expect(await run(() => api.plain(), { journal })).toMatchObject({ kind: 'unknown' });
  expect(seen).toEqual([]);
  expect(await run(() => api.keyed(), { journal })).toMatchObject({ kind: 'unknown' });
});

test('a function is told of its timeout, and keeps its slot until it really ends', async () => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const signals: AbortSignal[] = [];
  const sdk = upstream('api', {
    operations: { put: write(async (_: undefined, { signal }) => signals.push(signal) && promise) },
  });
  const { run, clock, provider } = start(sdk);
  const call = run(() => sdk.put(undefined));
  await clock.advance(5_000);
  expect([(await call).kind, signals[0]!.aborted, provider().bulkhead.inUse]).toEqual(['unknown', true, 1]);
  resolve();
  await until(() => provider().bulkhead.inUse === 0);
});
