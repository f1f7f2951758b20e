import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter, on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request as httpRequest, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { type Breakwater, createBreakwater, webhook } from 'breakwater';
import express from 'express';
import Fastify from 'fastify';
import { Webhook as Signer } from 'standardwebhooks';
import WebSocket, { WebSocketServer } from 'ws';
import { assemble } from '../../src/app/assemble.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { ResponseBuffer } from '../../src/gateway/http/response-buffer.ts';
import { schemaOf } from '../gateway/support/serve.ts';
import { socketUrl, subscribe, TRANSPORTS } from '../gateway/support/subscribers.ts';
import { graphqlClient, JWT_SECRET, tokenFor } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';

const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const environment = { NODE_ENV: 'test', LOG_LEVEL: 'silent', JWT_SECRET, PAID_WEBHOOK_SECRET: SECRET };
const hostContext = new AsyncLocalStorage<string>();
const signals = new EventEmitter();

const paid = webhook('paid', {
  verify: 'standard-webhooks',
  bodyBytes: 1000,
  run: async ({ id }: { id: string }) => void signals.emit(`handled ${id}`),
});

const schema = schemaOf(
  `type Query { me: ID, tenant: String @public }
   type Mutation { slow: String @public }
   type Subscription { news: String @public }`,
  {
    Query: {
      me: (_: unknown, __: unknown, { caller }: any) => caller.id,
      tenant: () => hostContext.getStore(),
    },
    Mutation: { slow: () => new Promise((resolve) => signals.emit('slow', resolve)) },
    Subscription: {
      news: {
        async *subscribe() {
          yield { news: 'first' };
          await new Promise(() => {});
        },
      },
    },
  },
);

let deliveries = 0;
async function deliver(url: string, id = `event-${++deliveries}`, padding = '') {
  // The spaces would not survive parsing, and the signature covers them.
  const [body, now] = [`{ "id" :  "${id}" }${padding}`, new Date()];
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Signer(SECRET).sign(id, now, body),
  };
  const response = await fetch(url, { method: 'POST', headers, body });
  return { status: response.status, text: await response.text() };
}

async function hosting(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = async () => server.close().closeAllConnections();
  return { server, port, url: `http://127.0.0.1:${port}`, [Symbol.asyncDispose]: close };
}
const host = (listener: RequestListener) => hosting(createServer(listener));

/** The recipes of the guide, under the prefix /api. Each host has a JSON route of its own. */
const recipes = {
  Express({ webhooks, graphql }: Breakwater) {
    const app = express();
    app.use('/api', webhooks);
    app.use('/api/graphql', graphql);
    app.use(express.json());
    app.post('/own', (request, response) => void response.json(request.body));
    return createServer(app);
  },
  async Fastify({ webhooks, graphql }: Breakwater) {
    const app = Fastify();
    app.post('/own', async ({ body }) => body);
    await app.register(
      async (scope) => {
        scope.removeAllContentTypeParsers();
        scope.addContentTypeParser('*', (_request, _body, done) => done(null));
        scope.all('/webhooks/:name', (request, reply) => webhooks(request.raw, reply.hijack().raw));
        scope.all('/graphql', (request, reply) => graphql(request.raw, reply.hijack().raw));
      },
      { prefix: '/api' },
    );
    await app.ready();
    return app.server;
  },
  'node:http': ({ webhooks, graphql }: Breakwater) =>
    createServer((request, response) => {
      if (request.url!.startsWith('/api/graphql')) graphql(request, response);
      else if (request.url!.startsWith('/api/webhooks/')) webhooks(request, response);
      else request.pipe(response);
    }),
};

describeOnPostgres('mounted handlers', () => {
  let database: TestDatabase, breakwater: Breakwater;
  const options = () => ({
    definitions: [paid],
    environment: { ...environment, DATABASE_URL: database.url },
    schema,
    gateway: { limits: { receiveMs: 1000, bodyBytes: 1000 } },
  });

  beforeAll(async () => {
    database = await createTestDatabase();
    breakwater = await createBreakwater(options());
  });
  afterAll(async () => {
    await breakwater.stop();
    await database.drop();
  });

  describe.each(Object.entries(recipes))('in %s', (_, recipe) => {
    let site: Awaited<ReturnType<typeof hosting>>;
    beforeAll(async () => {
      site = await hosting(await recipe(breakwater));
      breakwater.graphql.acceptWebSockets(site.server, '/api/graphql');
    });
    afterAll(() => site[Symbol.asyncDispose]());

    test("a webhook is verified and handled, and the host's own route still gets its body", async () => {
      const id = `event-${++deliveries}`;
      const handled = once(signals, `handled ${id}`);
      expect((await deliver(`${site.url}/api/webhooks/paid?from=here`, id)).status).toBe(200);
      await handled;
      expect((await fetch(`${site.url}/api/webhooks/paid`, { method: 'POST', body: '{}' })).status).toBe(401);
      expect((await deliver(`${site.url}/api/webhooks/other`)).status).toBe(404);
      expect(JSON.parse((await deliver(`${site.url}/own`, 'mine')).text)).toEqual({ id: 'mine' });
    });

    test('GraphQL is served, closed by default, with GraphiQL at the same path', async () => {
      const url = `${site.url}/api/graphql`;
      expect((await graphqlClient(url)('{ me }')).code).toBe('UNAUTHENTICATED');
      expect((await graphqlClient(url, await tokenFor('ada'))('{ me }')).data).toEqual({ me: 'ada' });
      const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
      const script = await fetch(new URL(/src="(.*?)"/.exec(page)![1]!, url));
      expect([script.status, await script.text()]).toEqual([200, expect.stringContaining('React')]);
    });

    test.each(TRANSPORTS)('a subscription streams over %s', async (transport) => {
      await using news = subscribe(transport, `${site.url}/api/graphql`, 'subscription { news }');
      expect(await news.next()).toEqual({ data: { news: 'first' } });
    });

    test('a large body is refused, and a slow sender is timed out even after its refusal', async () => {
      expect((await deliver(`${site.url}/api/webhooks/paid`, 'large', ' '.repeat(2000))).status).toBe(413);
      const slowly = async (path: string, length: number) => {
        const socket = connect(site.port, '127.0.0.1');
        const head = `POST /api${path} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json`;
        socket.write(`${head}\r\ncontent-length: ${length}\r\n\r\n{`);
        // A connection that is never idle escapes the host's keep-alive timeout.
        const dripping = setInterval(() => socket.writable && socket.write(' '), 200);
        let answer = '';
        socket.on('data', (data) => (answer += String(data))).on('error', () => {});
        await new Promise((resolve) => socket.on('close', resolve));
        clearInterval(dripping);
        return Number(answer.split(' ')[1]);
      };
      const sent = [slowly('/graphql', 999), slowly('/webhooks/paid', 999), slowly('/graphql', 99_999)];
      expect(await Promise.all(sent)).toEqual([408, 408, 413]);
    });
  });

  test('as middleware, the webhooks take only their own paths, wherever they are mounted', async () => {
    const app = express().use(breakwater.webhooks).use('/in/webhooks', breakwater.webhooks);
    await using site = await host(app.use((_, response) => void response.status(418).end()));
    const paths = [
      '/webhooks/paid/',
      '/in/webhooks/paid',
      '/settings/webhooks/paid',
      '/webhooks/own',
      '/paid',
    ];
    const answers = await Promise.all(paths.map((path) => deliver(site.url + path)));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 418, 418, 418]);
  });

  test('a body that a parser has consumed gets 500 and the remedy, which is logged too', async () => {
    const lines: string[] = [];
    const app = await assemble({
      ...options(),
      environment: { ...options().environment, LOG_LEVEL: 'error' },
      workers: false,
      logTo: { write: (line) => void lines.push(line) },
    });
    const { webhooks, graphql } = app.handlers!;
    const fastify = Fastify();
    fastify.all('/webhooks/:name', (request, reply) => webhooks(request.raw, reply.hijack().raw));
    fastify.all('/graphql', (request, reply) => graphql!(request.raw, reply.hijack().raw));
    await fastify.ready();
    const parsers = [express.json(), express.raw({ type: '*/*' })];
    const servers = parsers.map((parser) => createServer(express().use(parser, webhooks, graphql!)));
    for (const server of [...servers, fastify.server]) {
      await using site = await hosting(server);
      const remedy = expect.stringMatching(/before express\.json\(\).*Fastify/);
      expect(await deliver(`${site.url}/webhooks/paid`)).toEqual({ status: 500, text: remedy });
      for (const accept of ['application/json', 'text/event-stream', 'text/event-stream, application/json']) {
        const { status, errors } = await graphqlClient(`${site.url}/graphql`)('{ tenant }', {}, { accept });
        expect([status, errors![0].message]).toEqual([500, remedy]);
      }
    }
    await app.stop();
    expect(lines[0]).toContain('before express.json()');
  });

  test("requests that start together each keep the host's async context", async () => {
    await using site = await host((request, response) =>
      hostContext.run(String(request.headers.tenant), breakwater.graphql, request, response),
    );
    const ask = (tenant: string, more = '') =>
      `GET /?query={tenant} HTTP/1.1\r\nhost: x\r\napollo-require-preflight: 1\r\ntenant: ${tenant}\r\n${more}\r\n`;
    const socket = connect(site.port, '127.0.0.1');
    socket.write(ask('a') + ask('b') + ask('c', 'connection: close\r\n'));
    expect((await text(socket)).match(/(?<="tenant":")\w/g)).toEqual(['a', 'b', 'c']);
  });

  test('the host may answer first, as a timeout of its own does', async () => {
    const finished = new Promise((resolve) => breakwater.events.on('request.finished', resolve));
    await using site = await host((request, response) => {
      breakwater.graphql(request, response);
      signals.once('slow', (resolve) => response.writeHead(504).end('{}', () => resolve('late')));
    });
    expect((await graphqlClient(site.url)('mutation { slow }')).status).toBe(504);
    expect(await finished).toMatchObject({ status: 200, code: undefined });
  });

  test("the host's other upgrades are served as they were", async () => {
    await using site = await host((_, response) => void response.end('ordinary'));
    const { requestTimeout, headersTimeout, keepAliveTimeout } = site.server;
    breakwater.graphql.acceptWebSockets(site.server);
    breakwater.graphql.acceptWebSockets(site.server, '/second');
    const offer = httpRequest(`${site.url}/graphql`, { headers: { connection: 'upgrade', upgrade: 'h2c' } });
    expect(await text((await once(offer.end(), 'response'))[0])).toBe('ordinary');

    const chat = new WebSocketServer({ noServer: true });
    site.server.on('upgrade', (request, socket, head) => {
      if (request.url === '/chat') chat.handleUpgrade(request, socket, head, (peer) => peer.send('hello'));
    });
    const peer = new WebSocket(socketUrl(`${site.url}/chat`));
    expect(String((await once(peer, 'message'))[0])).toBe('hello');
    peer.close();
    await using news = subscribe('websocket', `${site.url}/graphql`, 'subscription { news }');
    expect(await news.next()).toEqual({ data: { news: 'first' } });
    expect(site.server).toMatchObject({ requestTimeout, headersTimeout, keepAliveTimeout });
    expect(() => breakwater.graphql.acceptWebSockets(express() as never)).toThrow('app.listen()');
  });

  test("endStreams() lets the host's server close before the stop", async () => {
    await using own = await createBreakwater({ ...options(), workers: false });
    const { server, url } = await host(own.graphql);
    own.graphql.acceptWebSockets(server);
    const peer = new WebSocket(socketUrl(`${url}/graphql`), 'graphql-transport-ws');
    await once(peer, 'open');
    own.graphql.endStreams();
    const [[code]] = await Promise.all([once(peer, 'close'), once(server.close(), 'close')]);
    expect(code).toBe(1012);
  });

  test("stop() answers what was accepted, ends streams, and leaves the host's server serving", async () => {
    const own = await createBreakwater({ ...options(), workers: false });
    await using site = await hosting(recipes.Express(own));
    own.graphql.acceptWebSockets(site.server, '/api/graphql');
    const url = `${site.url}/api/graphql`;
    const begun = on(signals, 'slow');
    const accepted = graphqlClient(url)('mutation { slow }');
    const [finish] = (await begun.next()).value;
    const stream = await fetch(`${url}?query=subscription{news}`, {
      headers: { accept: 'text/event-stream' },
    });
    const peer = new WebSocket(socketUrl(url), 'graphql-transport-ws');
    await once(peer, 'open');

    let stopped = false;
    const stopping = own.stop().then(() => (stopped = true));
    expect((await once(peer, 'close'))[0]).toBe(1012);
    expect(await stream.text()).toContain('event: interrupted');
    expect([(await graphqlClient(url)('{ tenant }')).status, stopped]).toEqual([503, false]);
    finish('done');
    expect((await accepted).data).toEqual({ slow: 'done' });
    await until(() => stopping);

    expect((await graphqlClient(url)('{ tenant }')).status).toBe(503);
    expect((await deliver(`${site.url}/api/webhooks/paid`)).status).toBe(503);
    expect((await once(new WebSocket(socketUrl(url)), 'error'))[0].message).toContain('503');
    expect((await deliver(`${site.url}/own`)).status).toBe(200);
    await begun.return!();
  });
});

test('without a schema, mounting the GraphQL handler names what is missing', async () => {
  await using breakwater = await createBreakwater({ definitions: [], environment });
  expect(() => breakwater.graphql).toThrow('`schema`');
});

test("a client that doesn't read is cut off on a socket that can't be reset, such as a Unix one", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-socket-'));
  const server = createServer().listen(join(folder, 'http'));
  connect(join(folder, 'http')).on('error', () => {});
  const [socket] = await once(server, 'connection');
  const buffer = new ResponseBuffer(createRuntime());
  socket.setTimeout(1234);
  buffer.hold(socket, 1)();
  expect(socket.timeout).toBe(1234);

  buffer.hold(socket, 1);
  socket.emit('timeout');
  await once(socket, 'close');
  expect(buffer.bytes).toBe(0);
  await once(server.close(), 'close');
  rmSync(folder, { recursive: true });
});
