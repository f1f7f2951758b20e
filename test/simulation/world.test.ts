// These programs have no database, so each simulation starts at once.
import nodeCrypto from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Agent, createServer } from 'node:http';
import { Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { idempotentWrite, read, standIn, upstream, write } from '../../src/index.ts';
import { serveOnLoopback } from '../../src/sandbox/serve-on-loopback.ts';
import { simulate, type SimulationOptions } from '../../src/testing.ts';

const counterStandIn = standIn('counter', {
  state: () => ({ count: 0 }),
  routes: {
    'GET /count': ({ state }) => ({ body: state.count }),
    'POST /count': async ({ state }) => sleep(20_000).then(() => ({ body: (state.count += 1) })),
  },
});
const counter = upstream('counter', {
  timeout: { read: '30s' },
  operations: { get: read('GET /count'), add: write('POST /count') },
});
const definitions = [counter, counterStandIn];

/* oxlint-disable typescript/unbound-method -- they are only compared */
const globals = () => [
  Date,
  Date.now,
  Date.prototype.constructor,
  Math.random,
  performance.now,
  crypto.randomUUID,
  crypto.getRandomValues,
  crypto.subtle.sign,
  nodeCrypto.randomBytes,
  AbortSignal.timeout,
  fetch,
  Socket.prototype.connect,
  Server.prototype.listen,
  (Agent.prototype as { addRequest?: unknown }).addRequest,
];

async function traceOf(seed: number) {
  const trace: unknown[] = [];
  await simulate({
    definitions,
    seed,
    histories: 12,
    actions: {
      async add(app, n) {
        await Promise.all([
          readFile(import.meta.filename),
          promisify(nodeCrypto.pbkdf2)('a', 'b', 500, 8, 'sha1'),
        ]);
        const outcome = await app.run(() => counter.add()).catch(String);
        trace.push(n, outcome, new Date(), performance.now(), Math.random(), crypto.randomUUID());
      },
    },
    check: (app) => trace.push(app.sandbox.state(counterStandIn).count),
  });
  return trace;
}

test('a seed gives the same times, numbers and order, even beside other simulations, and the globals come back', async () => {
  const before = globals();
  const [first, other, again] = await Promise.all([traceOf(1), traceOf(2), traceOf(1)]);
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  expect(await traceOf(1)).toEqual(first);
  await expect(
    simulate({ definitions, actions: { a() {} }, check: () => expect(1).toBe(2) }),
  ).rejects.toMatchObject({
    history: [],
  });
  globals().forEach((value, index) => expect(value).toBe(before[index]));
});

test('timers of every kind follow virtual time, and code outside the simulation keeps the real one', async () => {
  const waited: number[] = [];
  const timed = async (wait: () => Promise<unknown> | void) => {
    const began = Date.now();
    await wait();
    waited.push(Math.round((Date.now() - began) / 3_600_000));
  };
  const inside = Promise.withResolvers<void>();
  const outside = inside.promise.then(() => Date.now() - (performance.timeOrigin + performance.now()));
  await simulate({
    definitions,
    histories: 1,
    actions: { nothing() {} },
    async check(app) {
      inside.resolve();
      await timed(() => sleep(3_600_000));
      await timed(() => new Promise((resolve) => setTimeout(resolve, 7_200_000)));
      await timed(
        () => new Promise((resolve) => AbortSignal.timeout(10_800_000).addEventListener('abort', resolve)),
      );
      await timed(() => app.skipTime('4h'));
      for (const until = Date.now() + 50; Date.now() < until;);
    },
  });
  expect(waited).toEqual([1, 2, 3, 4]);
  expect(Math.abs(await outside)).toBeLessThan(3_600_000);
});

test("a crash fails the action's call, and the work that it has killed sends nothing more", async () => {
  const seen: string[] = [];
  const crash = { fault: 'crash', when: 'after', at: 'counter.add', of: 1, occurrence: 1 } as const;
  await simulate({
    definitions,
    replay: { seed: 1, history: [{ action: 'add', n: 1 }, crash] },
    actions: {
      add: (app) =>
        app
          .run(() =>
            Promise.all([
              counter.add().finally(() => seen.push('went on')),
              sleep(60_000).then(() => app.run(() => counter.add())),
            ]),
          )
          .catch((error: { code: string }) => seen.push(error.code)),
    },
    check: (app) => expect(app.sandbox.state(counterStandIn).count).toBe(1),
  });
  expect(seen).toEqual(['OUTCOME_UNKNOWN']);
});

test('faults strike around a function that has no stand-in', async () => {
  let charges = 0;
  const sdk = upstream('sdk', { operations: { charge: idempotentWrite(async () => (charges += 1)) } });
  const simulation = simulate({
    definitions: [sdk],
    setup: () => (charges = 0),
    actions: {
      buy: (app) => app.run(() => sdk.charge()).then(({ kind }) => kind === 'done' && (charges -= 1)),
    },
    check: () => expect(charges).toBeLessThanOrEqual(0),
  });
  await expect(simulation).rejects.toThrow(/sdk\.charge runs, but the answer is lost/);
});

test('no request leaves a simulation, not even to this machine', async () => {
  let requests = 0;
  const real = await serveOnLoopback((_, response) => response.end(String((requests += 1))));
  const sdk = upstream('sdk', { operations: { get: read(() => fetch(real.url)) } });
  const actions = {
    get: (app: Parameters<SimulationOptions['actions'][string]>[0]) => app.run(() => sdk.get()),
  };
  await expect(simulate({ definitions: [sdk], actions })).rejects.toThrow(
    /sdk\.get tried to reach 127\.0\.0\.1/,
  );
  await expect(simulate({ definitions, actions: { get: () => fetch(real.url) } })).rejects.toThrow(
    /can reach only/,
  );
  await expect(simulate({ definitions, actions, setup: () => fetch(real.url) })).rejects.toThrow(
    /can reach only/,
  );
  real.close();
  expect(requests).toBe(0);
});

test('a server that setup starts is simulated too', async () => {
  const { actions } = await simulate({
    definitions,
    histories: 2,
    setup: () => void createServer((_, response) => response.end('ok')).listen(8123),
    actions: { get: async () => expect(await (await fetch('http://localhost:8123')).text()).toBe('ok') },
  });
  expect(actions.get!.succeeded).toBe(actions.get!.started);
});

test('a failure that its history does not repeat says so', async () => {
  let checks = 0;
  const check = () => expect((checks += 1)).not.toBe(3);
  await expect(simulate({ definitions, actions: { a() {} }, check })).rejects.toThrow(
    /History 3 .* but not when it is run again/,
  );
});

test.each<[Partial<SimulationOptions>, RegExp]>([
  [{ actions: {} }, /needs at least one/],
  [{ histories: 0 }, /histories/],
  [{ seed: 0.5 }, /seed/],
  [{ allow: ['nobody'] }, /allow\[0\] is not a workflow/],
  [{ replay: { seed: 1, history: [{ action: 'gone', n: 1 }] } }, /the action 'gone'/],
  [{ environment: { COUNTER_URL: 'http://127.0.0.1:1' } }, /counter needs a stand-in/],
  [{ environment: { DATABASE_URL: 'postgres://127.0.0.1:1/none' } }, /DATABASE_URL is set/],
  [{ setup: () => Promise.reject(new Error('No rows.')) }, /^No rows\.$/],
])('%j is refused', async (options, problem) => {
  await expect(simulate({ definitions, actions: { a() {} }, ...options })).rejects.toThrow(problem);
});
