import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Shutdown } from '../../src/app/shutdown.ts';
import { serve } from '../gateway/support/serve.ts';
import { freePort } from '../support/free-port.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { startDaemon } from './daemon.ts';

const SERVER_SENT = { accept: 'application/json, text/event-stream;q=0.9' };
const WEB_SOCKET = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
  'sec-websocket-protocol': 'graphql-transport-ws',
};

describeWithProgram('haproxy', 'haproxy', "the compose file's proxy", (haproxy) => {
  async function start(limits: object) {
    const cleanUp = new Shutdown();
    const gateway = await serve({
      sdl: 'type Query { hello: String @public } type Subscription { news: String @public }',
      resolvers: {
        Query: { hello: () => 'hi' },
        Subscription: {
          news: {
            subscribe: () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }),
          },
        },
      },
    });
    cleanUp.defer(() => gateway.drain(2000));
    const [LISTEN, replica] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${gateway.port}`];
    const env = { LISTEN, REPLICA_1: replica, REPLICA_2: replica, ...limits };
    const args = ['-db', '-f', join(ROOT, 'deploy/haproxy.cfg')];
    cleanUp.defer(await startDaemon(haproxy, args, { env }, () => fetch(`http://${LISTEN}/readyz`)));

    return {
      subscribe: (headers: object) =>
        new Promise<IncomingMessage>((resolve, reject) => {
          const options = {
            agent: false,
            headers: { connection: 'keep-alive', ...headers },
            signal: AbortSignal.timeout(30_000),
          };
          request(`http://${LISTEN}/graphql?query=subscription{news}`, options)
            .on('response', resolve)
            .on('upgrade', (response) => resolve((response.socket.on('error', () => {}), response)))
            .on('error', reject)
            .end();
        }),
      async ask() {
        const response = await fetch(`http://${LISTEN}/graphql`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...SERVER_SENT },
          body: '{"query":"{ hello }"}',
          signal: AbortSignal.timeout(3000),
        });
        return response.json();
      },
      [Symbol.asyncDispose]: () => cleanUp.run(),
    };
  }

  test('answers a request while more than 4,096 subscriptions are open', async () => {
    await using proxy = await start({});
    for (let open = 0; open < 4200; open += 100) {
      const batch = Array.from({ length: 100 }, () => proxy.subscribe({ accept: 'text/event-stream' }));
      expect(new Set((await Promise.all(batch)).map(({ statusCode }) => statusCode))).toEqual(new Set([200]));
    }
    expect(await proxy.ask()).toEqual({ data: { hello: 'hi' } });
  });

  test('refuses streams of either transport beyond their share, and takes them again when one ends', async () => {
    await using proxy = await start({ MAX_CONNECTIONS: '8', MAX_STREAMS: '2' });
    const open = [await proxy.subscribe(WEB_SOCKET), await proxy.subscribe(SERVER_SENT)];
    expect(open.map(({ statusCode }) => statusCode)).toEqual([101, 200]);
    // These clients would keep their connections, and there are more of them than the proxy has room for.
    for (const headers of Array(5).fill([WEB_SOCKET, SERVER_SENT]).flat()) {
      const refused = await proxy.subscribe(headers);
      expect([refused.statusCode, refused.headers['retry-after']]).toEqual([503, '5']);
      expect(await json(refused)).toMatchObject({ errors: [{ extensions: { code: 'OVERLOADED' } }] });
    }
    expect(await proxy.ask()).toEqual({ data: { hello: 'hi' } });

    for (const { socket } of open) {
      socket.destroy();
      await until(async () => (await proxy.subscribe(SERVER_SENT)).statusCode === 200);
    }
  });
});
