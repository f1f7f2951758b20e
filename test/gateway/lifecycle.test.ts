import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { Pool } from 'undici';
import { systemClock } from '../../src/core/clock.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { requireScope, type Scope } from '../../src/core/scope.ts';
import { Admission } from '../../src/gateway/admission/admission.ts';
import { until } from '../support/until.ts';
import { type Fixture, serve } from './support/serve.ts';

/** A gateway whose `slow` fields wait until they are released. */
async function serveSlow(parts: Partial<Fixture> = {}) {
  const { promise, resolve } = Promise.withResolvers<string>();
  const scopes: Scope[] = [];
  const slow = () => (scopes.push(requireScope('test')), promise);
  const sdl = 'type Query { slow: String @public } type Mutation { slow: String @public }';
  const gateway = await serve({ sdl, resolvers: { Query: { slow }, Mutation: { slow } }, ...parts });
  const statusOf = async (path: string) => (await fetch(new URL(path, gateway.url))).status;
  return { ...gateway, scopes, statusOf, release: (value = 'done') => resolve(value) };
}

test.each([
  ['query', true],
  ['mutation', false],
])('when the client of a %s leaves, cancelled is %s', async (kind, cancelled) => {
  await using gateway = await serveSlow();
  const left = gateway.heard('request.abandoned');
  const client = new AbortController();
  const asking = gateway.post({ query: `${kind} { slow }` }, {}, client.signal).catch(() => {});
  const scope = await until(() => gateway.scopes[0]);
  client.abort();
  await Promise.all([asking, until(() => left.length)]);
  expect([left, scope.cancellation.reason !== undefined]).toEqual([[{ requestId: scope.id }], cancelled]);
  gateway.release();
});

test.each([
  ['query', 'INTERNAL_SERVER_ERROR'],
  ['mutation', 'OUTCOME_UNKNOWN'],
])('at its deadline a %s answers %s, once', async (kind, code) => {
  await using gateway = await serveSlow({ options: { limits: { deadlineMs: 1000 } } });
  const finished = gateway.heard('request.finished');
  expect((await gateway.ask(`${kind} { slow }`)).error.code).toBe(code);
  gateway.release();
  await until(() => gateway.status().inFlight === 0);
  expect(finished).toHaveLength(1);
});

test('readiness follows the application, and liveness does not', async () => {
  let ready = (): boolean | Promise<boolean> => false;
  await using gateway = await serveSlow({ ready: () => ready() });
  expect([await gateway.statusOf('/healthz'), await gateway.statusOf('/readyz')]).toEqual([200, 503]);
  ready = () => Promise.reject(new Error('no database'));
  expect(await gateway.statusOf('/readyz')).toBe(503);
  ready = () => true;
  expect([await gateway.statusOf('/readyz'), await gateway.statusOf('/other')]).toEqual([200, 404]);
});

describe('draining', () => {
  test('fails readiness first, and serves on until the delay is over', async () => {
    const gateway = await serveSlow({ env: { SHUTDOWN_DELAY_MS: '2000' } });
    const drained = gateway.drain();
    const [ready, answer] = await Promise.all([gateway.statusOf('/readyz'), gateway.ask('{ __typename }')]);
    expect([ready, answer.status, answer.headers.get('connection')]).toEqual([503, 200, 'close']);
    await drained;
  });

  test('closes idle connections, and answers what was accepted', async () => {
    const gateway = await serveSlow();
    const idle = connect(gateway.port, '127.0.0.1');
    idle.write('GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n');
    await once(idle, 'data');
    const silent = connect(gateway.port, '127.0.0.1').resume();
    const asking = gateway.ask('mutation { slow }');
    await until(() => gateway.scopes.length);

    const closed = [once(idle, 'close'), once(silent, 'close')];
    const drained = gateway.drain();
    await closed[0];
    gateway.release('x'.repeat(8e6));
    expect((await asking).data.slow).toHaveLength(8e6);
    await Promise.all([drained, closed[1]]);
    await expect(gateway.statusOf('/healthz')).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
  });

  test('waits for a mutation whose client has left', async () => {
    const gateway = await serveSlow();
    const client = new AbortController();
    const asking = gateway.post({ query: 'mutation { slow }' }, {}, client.signal).catch(() => {});
    await until(() => gateway.scopes.length);
    client.abort();
    await asking;
    const drained = gateway.drain().then(() => gateway.status().inFlight);
    await until(() =>
      gateway.statusOf('/healthz').then(
        () => false,
        () => true,
      ),
    );
    gateway.release();
    expect(await drained).toBe(0);
  });

  test('starts the grace period only after the delay, however long that is', async () => {
    const gateway = await serveSlow({ env: { SHUTDOWN_DELAY_MS: '300' } });
    const began = performance.now();
    await gateway.drain(1);
    expect(performance.now() - began).toBeGreaterThan(250);
  });

  test('allows for a raised deadline', async () => {
    await using gateway = await serveSlow({ options: { limits: { deadlineMs: 120_000 } } });
    expect(gateway.longestDrainMs).toBeGreaterThan(120_000);
  });

  test('gives up at the end of the grace period', async () => {
    const gateway = await serveSlow();
    const asking = gateway.ask('{ slow }').catch(() => 'cut off');
    await until(() => gateway.scopes.length);
    await gateway.drain(20);
    expect(await asking).toBe('cut off');
    gateway.release();
  });
});

describe('overload', () => {
  /** Each request that starts takes 5 ms of a clock that nothing else moves. */
  function busyServer() {
    let now = 0;
    const runtime = createRuntime({ clock: { ...systemClock, now: () => now } });
    const admission = new Admission(runtime);
    const tally = { waits: [] as number[], refused: 0, overloaded: [] as boolean[] };
    runtime.events.on('gateway.overloaded', ({ overloaded }) => tally.overloaded.push(overloaded));
    function arrive(count: number) {
      for (let i = 0; i < count; i++) {
        const since = now;
        const start = async () => void tally.waits.push((now += 5) - since);
        admission.enter({ start, discard() {}, refuse: () => (tally.refused += 1) });
      }
    }
    return { admission, tally, arrive, now: () => now };
  }

  test('a burst is served in full, however long its tail waits', async () => {
    const { admission, tally, arrive } = busyServer();
    // Steady traffic before it must not use up its allowance.
    for (let tick = 0; tick < 2100; tick++, await setImmediate()) arrive(1);
    tally.waits.length = 0;
    for (let tick = 0; tick < 20; tick++, await setImmediate()) arrive(90);
    await until(() => admission.waiting === 0);
    expect([tally.waits.length, tally.refused]).toEqual([1800, 0]);
    expect(Math.max(...tally.waits)).toBeGreaterThan(5000);
  });

  test('three times the capacity is shed, waits stay short, and it ends by itself', async () => {
    const { admission, tally, arrive, now } = busyServer();
    arrive(100);
    for (let offered = 0; now() < 30_000; await setImmediate()) {
      const due = Math.floor((now() / 5) * 3) - offered;
      offered += Math.max(due, 1);
      arrive(Math.max(due, 1));
    }
    expect(tally.refused).toBeGreaterThan(tally.waits.length * 1.8);
    expect(Math.max(...tally.waits.slice(-1000))).toBeLessThan(1000);

    await until(() => admission.waiting === 0);
    for (let i = 0; i < 1100; i++, await setImmediate()) arrive(1);
    expect(tally.overloaded).toEqual([true, false]);
  });

  test('a long queue is cut short once it has stood for a second, however fast it moves', async () => {
    let [now, refused] = [0, 0];
    const admission = new Admission(createRuntime({ clock: { ...systemClock, now: () => now } }));
    const arrive = () =>
      admission.enter({ start: async () => void (now += 0.03), discard() {}, refuse: () => (refused += 1) });
    const keepFull = async (untilMs: number) => {
      for (; now < untilMs; await setImmediate())
        for (let n = Math.min(300, 3_000 - admission.waiting); n > 0; n--) arrive();
    };
    for (let n = 0; n < 3_000; n++) arrive();
    await keepFull(900);
    expect(refused).toBe(0);
    await keepFull(1_300);
    expect([refused > 0, admission.waiting <= 256]).toEqual([true, true]);
    now += 1_000;
  });

  test('a shed request gets 503 and Retry-After, and a health check behind it gets 200', async () => {
    // Each look at this clock finds the queue's head older than any burst may wait.
    let now = 0;
    const runtime = createRuntime({ clock: { ...systemClock, now: () => (now += 20_000) } });
    await using gateway = await serveSlow({ runtime });
    const query =
      'GET /graphql?query={__typename} HTTP/1.1\r\nhost: x\r\napollo-require-preflight: 1\r\n\r\n';
    const socket = connect(gateway.port, '127.0.0.1');
    socket.write(`${query}${query}GET /healthz HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n`);
    expect(await text(socket)).toMatch(
      / 200 .*"Query".* 503 .*retry-after: 1\r.*"OVERLOADED".* 200 .*alive/s,
    );
  });

  test('a thousand requests that only wait are all served, and others pass them', async () => {
    await using gateway = await serveSlow();
    const pool = new Pool(new URL(gateway.url).origin);
    const request = {
      path: '/graphql',
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{"query":"{slow}"}',
    };
    const answers = Array.from({ length: 1000 }, () => pool.request(request).then(({ body }) => body.text()));
    await until(() => gateway.scopes.length === 1000);
    expect((await gateway.ask('{ __typename }')).status).toBe(200);
    gateway.release();
    expect(new Set(await Promise.all(answers))).toEqual(new Set(['{"data":{"slow":"done"}}']));
    await pool.close();
  });
});
