import { once } from 'node:events';
import { connect, Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { systemClock } from '../../src/core/clock.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { createScope, requireScope } from '../../src/core/scope.ts';
import { Admission } from '../../src/gateway/admission/admission.ts';
import { ResponseBuffer } from '../../src/gateway/http/response-buffer.ts';
import { until } from '../support/until.ts';
import { serve } from './support/serve.ts';
import { clients } from './support/subscribers.ts';

const MB = 2 ** 20;
const BLOB = 'x'.repeat(16 * MB);
const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

const large = {
  sdl: 'type Query { blob: String @public } type Subscription { blob: String @public }',
  resolvers: {
    Query: { blob: () => BLOB },
    Subscription: {
      blob: {
        subscribe: async function* () {
          yield { blob: BLOB };
        },
      },
    },
  },
};

test.each([
  ['answers', '{blob}', 'apollo-require-preflight: 1'],
  ['events', 'subscription{blob}', 'accept: text/event-stream'],
])('unread %s are bounded, and give way to a client that reads', async (_what, query, header) => {
  // Sockets don't run on the runtime's clock.
  const setTimeout = Reflect.get(Socket.prototype, 'setTimeout');
  using _quicker = jest.spyOn(Socket.prototype, 'setTimeout').mockImplementation(function (
    this: Socket,
    ms,
    done,
  ) {
    return setTimeout.call(this, ms / 4, done);
  });
  await using gateway = await serve(large);
  const cutOff = gateway.heard('gateway.readerCutOff');
  const sockets = times(6, () =>
    connect(gateway.port, '127.0.0.1')
      .on('error', () => {})
      .pause(),
  );
  for (const socket of sockets)
    socket.write(`GET /graphql?query=${query} HTTP/1.1\r\nhost: x\r\n${header}\r\n\r\n`);
  await until(() => gateway.status().unsentBytes >= 64 * MB);
  expect((await gateway.ask('{ __typename }')).status).toBe(200);
  expect(gateway.status().unsentBytes).toBeLessThan(65 * MB);

  expect((await gateway.ask('{ blob }')).data.blob).toHaveLength(BLOB.length);
  expect(cutOff.length).toBeGreaterThan(0);
  for (const socket of sockets) socket.destroy();
  await until(() => gateway.status().unsentBytes === 0);
});

test('a slow reader has less time only while others wait, and enough to empty its buffer', async () => {
  const runtime = createRuntime();
  const [responseBuffer, slow] = [new ResponseBuffer(runtime), new Socket()];
  responseBuffer.hold(slow, MB);
  const sent = responseBuffer.hold(new Socket(), 64 * MB);
  expect(slow.timeout).toBe(15_000);
  const room = responseBuffer.roomFor(BLOB, createScope(runtime));
  expect(slow.timeout).toBe(4_000);
  sent();
  expect(await room).toBe(true);
  await until(() => slow.timeout === 15_000).finally(() => slow.destroy());
});

test("a token's flood waits in its own queue, and is shed alone", async () => {
  let now = 0;
  const admission = new Admission(createRuntime({ clock: { ...systemClock, now: () => now } }));
  const [waits, refused] = [[] as number[], new Set<string | undefined>()];
  const arrive = (authorization?: string) => {
    const since = now;
    const start = async () => {
      now += 1;
      if (!authorization) waits.push(now - since);
    };
    admission.enter({ authorization, start, discard() {}, refuse: () => refused.add(authorization) });
  };
  times(2_500, () => arrive('greedy'));
  for (; admission.waiting > 0 && now < 2_000; await setImmediate()) {
    times(20, () => arrive('greedy'));
    arrive();
  }
  await until(() => admission.waiting === 0);
  expect([...refused]).toEqual(['greedy']);
  expect(Math.max(...waits)).toBeLessThan(100);
});

test("a request's waits are its caller's, or else its own", async () => {
  const whose = () => requireScope('test').callerId;
  await using gateway = await serve({
    sdl: 'type Query { whose: String @public }',
    resolvers: { Query: { whose } },
  });
  const ask = async (headers = {}) => (await gateway.ask('{ whose }', {}, headers)).data.whose;
  expect(await ask(await gateway.as('member-1'))).toBe('member-1');
  expect(await ask()).not.toBe(await ask());
});

test('resolvers that hang on something unseen take half of the gateway, and no more', async () => {
  const stuck = Promise.withResolvers<string>();
  let calls = 0;
  const resolvers = { Query: { stuck: () => ((calls += 1), stuck.promise) } };
  await using gateway = await serve({ sdl: 'type Query { stuck: String @public }', resolvers });
  const socket = connect(gateway.port, '127.0.0.1').resume();
  for (let sent = 0; sent < 5_000; await until(() => calls === sent)) {
    socket.write(
      'GET /graphql?query={stuck} HTTP/1.1\r\nhost: x\r\napollo-require-preflight: 1\r\n\r\n'.repeat(500),
    );
    sent += 500;
  }
  expect((await gateway.ask('{ again: stuck }')).error.code).toBe('OVERLOADED');
  expect((await gateway.ask('{ __typename }')).data).toEqual({ __typename: 'Query' });
  stuck.resolve('done');
  await until(() => gateway.status().inFlight === 0);
  await once(socket.destroy(), 'close');
});

test('one change with many subscribers runs a few hundred events at a time', async () => {
  const [change, outside] = [Promise.withResolvers<void>(), Promise.withResolvers<number>()];
  let [subscribed, running, answered, received] = [0, 0, 0, 0];
  await using gateway = await serve({
    sdl: 'type Query { unused: Int @public } type Subscription { price: Int @public }',
    resolvers: {
      Query: { unused: () => 0 },
      Subscription: {
        price: {
          async *subscribe() {
            subscribed += 1;
            yield await change.promise;
          },
          resolve() {
            running += 1;
            // What it holds of large shared answers is freed by this.
            requireScope('test').answered!.onCancel(() => (answered += 1));
            return outside.promise;
          },
        },
      },
    },
  });
  const client = clients.websocket(gateway.url);
  const sink = { next: () => void (received += 1), error() {}, complete() {} };
  times(600, () => client.subscribe({ query: 'subscription { price }' }, sink));
  await until(() => subscribed === 600);
  change.resolve();
  await until(() => running >= 500);
  expect(running).toBeLessThan(600);
  outside.resolve(1);
  await until(() => received === 600);
  expect(answered).toBe(600);
  await client.dispose();
});
