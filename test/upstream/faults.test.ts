import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { inspect } from 'node:util';
import { expect, test } from '@jest/globals';
import { Cancellation } from '../../src/core/cancellation.ts';
import { read, upstream, write } from '../../src/upstream/public.ts';
import { freePort } from '../support/free-port.ts';
import { until } from '../support/until.ts';
import { atOnce, type Handler, hang, json, serve, settled, start, times } from './stage.ts';

const operations = { get: read('GET /things/{id}'), put: write('POST /things') };
const api = upstream('api', { operations });
const unretried = upstream('api', { retry: { retries: 0 }, operations });
const ok: Handler = (response) => json(response, 'ok');

test('a dripping body cannot outlast the read timeout, which is exact', async () => {
  const { url, seen } = await serve((response) => response.write('['));
  const { run, clock, provider } = start(unretried, url, { API_READ_TIMEOUT_MS: '200' });
  const calls = [settled(run(() => unretried.get({ id: 1 }))), run(() => unretried.put())];
  await until(() => seen.length === 2);
  await clock.advance(199);
  for (const { response } of seen) response.write('1,');
  expect(provider().bulkhead.inUse).toBe(2);
  await clock.advance(1);
  expect(await Promise.all(calls)).toMatchObject([{ extensions: { timeout: 'read' } }, { kind: 'unknown' }]);
});

test("one call's timeout aborts no other, and a slow answer inside its time arrives", async () => {
  const { url, seen } = await serve(hang);
  const { run, clock } = start(unretried, url);
  const first = settled(run(() => unretried.get({ id: 1 })));
  await until(() => seen[0]);
  await clock.advance(100);
  const second = run(() => unretried.get({ id: 2 }));
  await until(() => seen[1]);
  await clock.advance(4_999);
  expect(await first).toMatchObject({ reason: 'timeout' });
  json(seen[1]!.response, 'slow');
  expect(await second).toBe('slow');
});

test('busy means a second without a slot, also with a short read timeout, and is never sent later', async () => {
  const narrow = upstream('api', { bulkhead: { limit: 1 }, operations });
  const { url, seen } = await serve(hang);
  const { run, clock, provider } = start(narrow, url, { API_READ_TIMEOUT_MS: '200' });
  const calls = times(7, () => settled(run(() => narrow.put())));
  for (const [index, ms] of [200, 200, 200, 200, 199].entries()) {
    await until(() => seen[index]);
    await clock.advance(ms);
  }
  expect(provider().bulkhead.waiting).toBe(2);
  await clock.advance(1);
  expect(await calls[6]).toMatchObject({ code: 'UPSTREAM_BUSY', extensions: { timeout: 'queue' } });
  expect([provider().bulkhead.inUse, seen.length]).toEqual([0, 5]);
});

test('a burst of 500 calls to a healthy upstream is served', async () => {
  const { run } = start(api, (await serve(ok)).url);
  expect(await Promise.all(times(500, (id) => run(() => api.get({ id }))))).toEqual(times(500, () => 'ok'));
});

test('a six-second outage is ridden out with pauses of 1 s and 2 s', async () => {
  const patient = upstream('api', { retry: { delay: '1s' }, operations });
  let down = true;
  const { url, seen } = await serve((response) => down || json(response, 'back'));
  const { run, clock, events } = start(patient, url, { API_READ_TIMEOUT_MS: '3000' });
  const retries = events('upstream.retry');
  const call = run(() => patient.get({ id: 1 }));
  await until(() => seen[0]);
  await clock.advance(4_000);
  (await until(() => seen[1])).response.destroy();
  await until(() => retries[1]);
  down = false;
  await clock.advance(2_000);
  expect([await call, retries.map(({ delayMs }) => delayMs)]).toEqual(['back', [1_000, 2_000]]);
});

test('an upstream that fails 40% of calls gets at most 1.2 times the load', async () => {
  const eager = upstream('api', { ...atOnce, operations });
  const { url, seen } = await serve((response, _, count) => json(response, 1, count % 5 > 2 ? 500 : 200));
  const { run } = start(eager, url);
  for (let id = 0; id < 300; id++) await settled(run(() => eager.get({ id })));
  expect(seen.length).toBeGreaterThan(300);
  expect(seen.length).toBeLessThanOrEqual(360);
});

test.each([
  { 'retry-after': '2' },
  { 'retry-after': 'Fri, 01 Jan 2021 00:00:02 GMT', date: 'Fri, 01 Jan 2021 00:00:00 GMT' },
])('obeys %j, unless that is past the deadline', async (headers) => {
  const { url } = await serve((response, _, count) => json(response, 1, count < 3 ? 429 : 200, headers));
  const { run, clock, events } = start(api, url);
  const retries = events('upstream.retry');
  await expect(run(() => api.put(), { deadline: clock.now() + 1_500 })).rejects.toMatchObject({
    retryAfterMs: 2_000,
  });
  const call = run(() => api.put());
  expect(await until(() => retries[0])).toMatchObject({ delayMs: 2_000 });
  await clock.advance(2_000);
  expect(await call).toMatchObject({ kind: 'done' });
});

test('a Retry-After holds up neither failover nor background work', async () => {
  const main = await serve((response) => json(response, 1, 429, { 'retry-after': '6' }));
  const { run } = start(api, `main=${main.url},backup=${(await serve(ok)).url}`);
  expect(await run(() => api.put())).toMatchObject({ kind: 'done', provider: 'backup' });
  await expect(run(() => api.put({}, { provider: 'main' }), { background: true })).rejects.toMatchObject({
    retryAfterMs: 6_000,
  });
});

test('reads get past a hanging provider, whose breaker opens', async () => {
  const [main, backup] = [await serve(hang), await serve(ok)];
  const { run, clock, provider } = start(api, `${main.url},${backup.url}`);
  const calls = times(20, (id) => run(() => api.get({ id })));
  await until(() => main.seen.length === 20);
  await clock.advance(5_000);
  expect(await Promise.all(calls)).toEqual(times(20, () => 'ok'));
  expect(provider().breaker.state).toBe('open');
});

test('writes get past a provider that never completes a connection, whose breaker opens', async () => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket)).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const { port } = silent.address() as AddressInfo;
  const { run, clock, provider } = start(api, `https://127.0.0.1:${port},backup=${(await serve(ok)).url}`);
  const calls = times(20, () => run(() => api.put()));
  await until(() => sockets.length === 20);
  await clock.advance(3_100);
  expect(await Promise.all(calls)).toMatchObject(times(20, () => ({ kind: 'done', provider: 'backup' })));
  expect(provider().breaker.state).toBe('open');
  for (const socket of sockets) socket.destroy();
  silent.close();
});

test('a request given up while connecting is not sent once the connection is there', async () => {
  const { url, seen, server } = await serve(ok);
  const { run, provider } = start(api, url);
  const cancellation = new Cancellation();
  const connected = once(server, 'connection');
  const call = settled(run(() => api.put(), { cancellation }));
  for (let turn = 0; turn < 50; turn++) await Promise.resolve();
  expect(provider().bulkhead.inUse).toBe(1);
  cancellation.cancel(new Error('left'));
  expect(await call).toBe(cancellation.reason);
  await connected;
  await run(() => api.get({ id: 1 }));
  expect(seen.map(({ method }) => method)).toEqual(['GET']);
});

test('after 20 rounds of clients leaving, running and queued, every slot is free and nobody is blamed', async () => {
  const narrow = upstream('api', { bulkhead: { limit: 2 }, breaker: { minimumCalls: 1 }, operations });
  const { url, seen } = await serve(hang);
  const { run, provider } = start(narrow, url);
  for (let round = 1; round <= 20; round++) {
    const cancellation = new Cancellation();
    const calls = times(6, (id) => settled(run(() => narrow.get({ id }), { cancellation })));
    await until(() => seen.length === 2 * round);
    cancellation.cancel(new Error('left'));
    expect(await Promise.all(calls)).toEqual(times(6, () => cancellation.reason));
  }
  await until(() => provider().bulkhead.inUse === 0);
  expect(provider()).toMatchObject({
    bulkhead: { waiting: 0 },
    breaker: { state: 'closed', failureRate: 0 },
  });
});

test("an attempt cut short by a deadline or the call's total is not held against the provider", async () => {
  const touchy = upstream('api', {
    ...atOnce,
    timeout: { total: '9s' },
    breaker: { minimumCalls: 2 },
    operations,
  });
  const { url, seen } = await serve(hang);
  const { run, clock, provider } = start(touchy, url);
  const hurried = settled(run(() => touchy.get({ id: 1 }), { deadline: clock.now() + 4_000 }));
  const patient = settled(run(() => touchy.get({ id: 2 })));
  await until(() => seen[1]);
  await clock.advance(5_000);
  await until(() => seen[2]);
  await clock.advance(4_000);
  expect([await hurried, await patient]).toMatchObject([
    { extensions: { timeout: 'deadline' } },
    { extensions: { timeout: 'total' } },
  ]);
  expect(provider().breaker.state).toBe('closed');
});

test('an error status whose body hangs is judged by its status', async () => {
  const { url } = await serve((response) => response.writeHead(422).write('{'));
  const { run, clock } = start(api, url);
  const statusArrived = Promise.withResolvers<unknown>();
  subscribe('undici:request:headers', statusArrived.resolve);
  const call = run(() => api.put());
  await statusArrived.promise;
  unsubscribe('undici:request:headers', statusArrived.resolve);
  await clock.advance(5_000);
  expect(await call).toMatchObject({ kind: 'refused', status: 422 });
});

test('1 MB error bodies are drained, and no error shows a body or an address', async () => {
  const { url, server } = await serve((response, request) =>
    request.url.endsWith('garbled')
      ? response.socket!.end('secret-body')
      : json(response, 'secret-body'.repeat(100_000), Number(request.url.slice(-3))),
  );
  let connections = 0;
  server.on('connection', () => connections++);
  const { run } = start(unretried, url, { API_MAX_CONCURRENT: '1' });
  const errors = [];
  for (const id of [500, 400, 500, 'garbled']) errors.push(await settled(run(() => unretried.get({ id }))));
  expect(connections).toBe(1);
  errors.push(
    await settled(
      start(unretried, `http://127.0.0.1:${await freePort()}`).run(() => unretried.get({ id: 1 })),
    ),
  );
  expect(errors).toMatchObject(times(5, () => ({ upstream: 'api' })));
  expect(inspect(errors, { depth: 9 }) + JSON.stringify(errors)).not.toMatch(/secret-body|127\.0\.0\.1/);
});

test('an idle socket closed just as a call starts costs a read nothing, and never repeats a write', async () => {
  const eager = upstream('api', { ...atOnce, bulkhead: { limit: 1 }, operations });
  const { url, server, seen } = await serve(ok);
  const { run } = start(eager, url);
  for (let id = 0; id < 3; id++) {
    server.closeIdleConnections();
    expect(await run(() => eager.get({ id }))).toBe('ok');
  }
  server.closeIdleConnections();
  const { kind } = await run(() => eager.put());
  expect(seen.filter(({ method }) => method === 'POST')).toHaveLength(kind === 'done' ? 1 : 0);
});

test('replicas share the limits, and an operator can force a breaker', async () => {
  const limited = upstream('api', {
    bulkhead: { limit: 10, perSecond: 3 },
    operations: { get: read(async () => 1) },
  });
  const { run, upstreams, provider, clock } = start(limited);
  upstreams.setShare({ index: 0, replicas: 3 });
  expect(provider()).toMatchObject({ bulkhead: { limit: 4, fleetLimit: 10 }, perSecond: 1 });
  const calls = times(3, () => settled(run(() => limited.get(undefined))));
  await clock.advance(1_000);
  expect(await Promise.all(calls)).toMatchObject([1, 1, { code: 'UPSTREAM_BUSY' }]);
  upstreams.forceBreaker('api', undefined, 'open');
  await expect(run(() => limited.get(undefined))).rejects.toMatchObject({ reason: 'breaker-open' });
});
