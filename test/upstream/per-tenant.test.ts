import { once } from 'node:events';
import { inspect } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { asTenant, bearer, idempotentWrite, read, standardWebhooks, upstream, write } from 'breakwater';
import { ProviderRecord } from '../../src/admin/status/provider-record.ts';
import { healthOf } from '../../src/admin/status/upstream-health.ts';
import { absentDb } from '../../src/app/absent-db.ts';
import { DatabaseBusy } from '../../src/database/connections/failures.ts';
import { Limiter } from '../../src/resilience/limiter.ts';
import { HMAC_SCHEMES } from '../../src/signatures/hmac-schemes.ts';
import { keyOf, makeSecret } from '../../src/signatures/webhook-secrets.ts';
import { checkSignature } from '../../src/signatures/webhook-signatures.ts';
import { isPublicAddress } from '../../src/upstream/tenants/endpoint-policy.ts';
import { until } from '../support/until.ts';
import { atOnce, type Handler, json, serve, settled, start, times } from './stage.ts';

const of = (tenant: string): any => ({ db: absentDb.with({ tenant }) });
const operations = { list: read('GET /entries', { coalesce: false }), post: write('POST /entries') };
const books = (options: object = {}) =>
  upstream('api', {
    perTenant: true,
    auth: ({ tenant }) => ({ authorization: tenant }),
    retry: { retries: 0 },
    breaker: { minimumCalls: 3 },
    operations,
    ...options,
  });
const answering =
  (statuses: Record<string, number | 'hang'> = {}): Handler =>
  (response, { headers: { authorization = '' } }) => {
    const status = statuses[authorization] ?? 200;
    if (status !== 'hang') json(response, { authorization }, status);
  };
const inTurn = async (count: number, call: () => Promise<unknown>) => {
  const endings: any[] = [];
  while (endings.length < count) endings.push(await settled(call()));
  return endings;
};
const healthIn = ({ upstreams, clock }: ReturnType<typeof start>) =>
  healthOf(upstreams.status()[0]!, () => new ProviderRecord({ at: -Infinity }), clock.now());

describe('a tenant in trouble', () => {
  test.each([429, 401, 500])('opens only its own breaker with %i, and is named', async (status) => {
    const { url } = await serve(answering({ a: status }));
    const api = books();
    const stage = start(api, url);
    const changes = stage.events('upstream.tenantBreaker');
    const endings = await inTurn(4, () => stage.run(() => api.list(), of('a')));
    expect(endings.map(({ reason }) => reason)).toEqual(['failed', 'failed', 'failed', 'breaker-open']);
    expect(await stage.run(() => api.list(), of('b'))).toEqual({ authorization: 'b' });
    expect(changes).toMatchObject([{ tenant: 'a', state: 'open' }]);
    expect(stage.provider().breaker.state).toBe('closed');
    expect(healthIn(stage)).toMatchObject({
      label: 'troubled for some tenants',
      providers: [{ tenants: [{ tenant: 'a', breaker: 'open' }] }],
    });
  });

  test('is told from a provider that is down', async () => {
    const statuses: Record<string, number> = { a: 500, b: 500 };
    const api = books();
    const stage = start(api, (await serve(answering(statuses))).url);
    const call = async (tenants: string) => {
      for (const tenant of tenants) await inTurn(3, () => stage.run(() => api.list(), of(tenant)));
      await stage.clock.advance(1);
      return healthIn(stage).label;
    };
    await call('ab');
    expect(await call('cde')).toBe('troubled for some tenants');
    await stage.clock.advance(70_000);
    expect([stage.provider().tenants!.active, await call('')]).toEqual([2, 'troubled for some tenants']);
    Object.assign(statuses, { c: 503, d: 503 });
    expect(await call('cd')).toBe('down for all tenants');
    expect(stage.provider().breaker.state).toBe('open');
  });

  test('spends only its own retry budget, and fails over alone', async () => {
    const [main, backup] = [await serve(answering({ a: 429, b: 429 })), await serve(answering())];
    const api = books({ ...atOnce, breaker: {}, retryBudget: { floor: 1, ratio: 0 } });
    const { run } = start(api, `${main.url},${backup.url}`);
    for (const tenant of 'aabc') await run(() => api.post(), of(tenant));
    const keys = ({ seen }: typeof main) => seen.map(({ headers }) => headers.authorization).join('');
    expect([keys(main), keys(backup)]).toEqual(['aaabbc', 'aab']);
  });

  test('holds at most half of the slots once its calls have timed out', async () => {
    const { url, seen } = await serve(answering({ a: 'hang' }));
    const api = books({ bulkhead: { limit: 4 }, breaker: {} });
    const { run, clock, provider } = start(api, url);
    const flood = () => times(4, () => settled(run(() => api.list(), of('a'))));
    const first = flood();
    await until(() => seen.length === 4);
    await clock.advance(5_000);
    await Promise.all(first);
    void flood();
    await until(() => seen.length === 6);
    expect(provider().bulkhead).toMatchObject({ inUse: 2, waiting: 2 });
    expect(await run(() => api.list(), of('b'))).toEqual({ authorization: 'b' });
  });
});

test("a tenant's backlog waits at its own rate limit, shared by the fleet, and holds no slot", async () => {
  const { url, seen } = await serve(answering());
  const api = books({ bulkhead: { limit: 4, perSecond: 4 } });
  const { run, clock, upstreams, provider } = start(api, url);
  upstreams.setShare({ index: 0, replicas: 2 });
  const calls = times(5, () => settled(run(() => api.list(), of('a'))));
  await Promise.all(calls.slice(0, 2));
  expect(await calls[4]).toMatchObject({ reason: 'busy' });
  await Promise.all(times(2, () => run(() => api.list(), of('b'))));
  expect([seen.length, provider().bulkhead.waiting]).toEqual([4, 0]);
  await clock.advance(1_000);
  expect(await Promise.all(calls.slice(2, 4))).toEqual(times(2, () => ({ authorization: 'a' })));
});

test.each([true, false])(
  'with perTenant %s, a free slot goes to the next tenant, however many callers another has',
  async (perTenant) => {
    const { url, seen } = await serve(answering());
    const api = books({ perTenant, auth: undefined, bulkhead: { limit: 1 } });
    const { run } = start(api, url);
    await Promise.all(
      'a a a a a b'
        .split(' ')
        .map((tenant) => run(() => api.list({ headers: { authorization: tenant } }), of(tenant))),
    );
    expect(seen.map(({ headers }) => headers.authorization).join('')).toBe('aabaaa');
  },
);

test("a tenant's background runs may fill a waiter limit that one user may not", () => {
  const admitted = (background: boolean) => {
    const limiter = new Limiter({ max: 10 });
    const holder = { callerId: 'a', background };
    while (limiter.hasRoomFor(holder)) limiter.enter(holder);
    return limiter.size;
  };
  expect([admitted(true), admitted(false)]).toEqual([10, 8]);
});

test('a forced breaker holds for tenants that have not called yet', async () => {
  const api = books();
  const { run, upstreams, provider } = start(api, (await serve(answering())).url);
  await run(() => api.list(), of('a'));
  upstreams.forceBreaker('api', undefined, 'open');
  for (const tenant of 'ab')
    await expect(run(() => api.list(), of(tenant))).rejects.toMatchObject({ reason: 'breaker-open' });
  expect(provider()).toMatchObject({ breaker: { mode: 'open' }, tenants: { inTrouble: 0 } });
  upstreams.forceBreaker('api', undefined, 'automatic');
  expect(await run(() => api.list(), of('b'))).toEqual({ authorization: 'b' });
});

test('reads are shared and cached within a tenant only, and nobody evicts another by number', async () => {
  const { url, seen } = await serve(answering());
  const api: any = books({ operations: { get: read('GET /{id}', { cache: { ttl: '1h', maxEntries: 2 } }) } });
  const { run } = start(api, url);
  const get = (tenant: string, id: number) => run<any>(() => api.get({ id }), of(tenant));
  const answers = await Promise.all([get('a', 1), get('b', 1), get('a', 1)]);
  expect([answers.map(({ authorization }) => authorization).join(''), seen.length]).toEqual(['aba', 2]);
  for (const id of [2, 3, 1]) await get('a', id);
  expect([await get('b', 1), seen.length]).toEqual([{ authorization: 'b' }, 5]);
});

describe('auth', () => {
  test('is asked at each attempt, so a changed key counts at once', async () => {
    const keys = ['old', 'new'];
    const api = books({ ...atOnce, auth: () => ({ authorization: keys.shift() }) });
    const { run } = start(api, (await serve(answering({ old: 401 }))).url);
    expect(await run(() => api.post(), of('a'))).toMatchObject({ value: { authorization: 'new' } });
  });

  test("sends nothing if it fails, hides the error's text, and doesn't blame a tenant for a busy database", async () => {
    const { url, seen } = await serve(answering());
    const auth = ({ tenant }: any) =>
      Promise.reject(tenant === 'a' ? new Error('sk_1') : new DatabaseBusy('pool'));
    const api = books({ auth });
    const { run } = start(api, url);
    const [failed] = await inTurn(1, () => run(() => api.post(), of('a')));
    expect([failed.reason, inspect(failed).includes('sk_1')]).toEqual(['failed', false]);
    const busy = await inTurn(5, () => run(() => api.post(), of('b')));
    expect([busy.at(-1).code, seen]).toEqual(['DATABASE_BUSY', []]);
  });

  test("gives an SDK the tenant's key", async () => {
    const send = write(async (_: {}, { tenant, headers }) => [tenant, headers.authorization]);
    const api: any = books({ operations: { send } });
    expect(await start(api).run(() => api.send({}), of('a'))).toMatchObject({ value: ['a', 'a'] });
  });

  test.each([
    [true, 'clientHeaders', /forwardHeaders/],
    [false, 'tenant', /needs perTenant/],
  ])('with perTenant %s is refused %s', async (perTenant, name, message) => {
    const api = books({ perTenant, auth: (request: any) => ({ authorization: request[name] }) });
    const { run } = start(api, (await serve(answering())).url);
    await expect(run(() => api.list(), of('a'))).rejects.toThrow(message);
  });
});

test('a call without a named tenant is refused with the way out', async () => {
  const api = books();
  const { run } = start(api, (await serve(answering())).url);
  for (const scope of [{}, of('')]) await expect(run(() => api.post(), scope)).rejects.toThrow(/asTenant/);
  expect(await run(() => asTenant(of('b').db, () => api.list()), of('a'))).toEqual({ authorization: 'b' });
});

describe('{account}', () => {
  const TEMPLATE = 'http://{account}.books.test';

  test("names each tenant's host, and an idle tenant leaves no state or connection", async () => {
    // The server is also the proxy, so that no name needs to be resolved.
    const { server, url, seen } = await serve(answering());
    server.keepAliveTimeout = 300_000;
    const closed: Promise<unknown>[] = [];
    server.on('connect', (_request, socket) => {
      closed.push(once(socket, 'close'));
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      server.emit('connection', socket);
    });
    const api = books({ account: ({ tenant }: any) => `${tenant}-eu` });
    const { run, clock, provider } = start(api, TEMPLATE, { NODE_USE_ENV_PROXY: '1', HTTP_PROXY: url });
    for (const tenant of 'ab') await run(() => api.list(), of(tenant));
    expect(seen.map(({ headers }) => headers.host)).toEqual(['a-eu.books.test', 'b-eu.books.test']);
    expect([closed.length, provider().tenants!.active]).toEqual([2, 2]);
    await clock.advance(70_000);
    await Promise.all(closed);
    expect(provider().tenants!.active).toBe(0);
  });

  test.each(['a.b', 'a/', 'a#', 'a@b', 'a:1', '', '-a', 'a\n', 'ä', '$&', 'a'.repeat(64), undefined])(
    'refuses %j',
    async (account) => {
      const { url, seen } = await serve(answering());
      const api = books({ account: () => account });
      await expect(start(api, url).run(() => api.post(), of('a'))).rejects.toThrow(/single DNS label/);
      expect(seen).toEqual([]);
    },
  );

  test.each([
    'https://{account}',
    'https://{account}.test',
    'https://a.{account}.test',
    'https://a.test/{account}',
  ])('may not stand as in %s', (url) =>
    expect(() => start(books({ account: () => 'a' }), url)).toThrow(/first label/),
  );

  test('needs its function', () => expect(() => start(books(), TEMPLATE)).toThrow(/account function/));
});

describe("a tenant's own endpoint", () => {
  const secret = makeSecret();
  const events = (url: string, options: object = {}) =>
    upstream('api', {
      perTenant: true,
      endpoint: () => url,
      auth: standardWebhooks(() => secret),
      ...atOnce,
      operations: { send: idempotentWrite('POST') },
      ...options,
    });

  test('gets each attempt signed, under one id', async () => {
    const { url, seen } = await serve((response, _, count) => json(response, {}, count === 1 ? 503 : 200));
    const api = events(`${url}/in?token=1`);
    const { run } = start(api, '', { API_ALLOWED_NETWORKS: '127.0.0.1' });
    const sent = await run(() => api.send({ body: { paid: 'é' } }, { idempotencyKey: 'e1' }), of('a'));
    const scheme = HMAC_SCHEMES['standard-webhooks'];
    const window = { nowMs: Date.now(), ms: 60_000 };
    const checked = seen.map(({ url, headers, body }) => [
      url,
      headers['webhook-id'],
      checkSignature(
        scheme,
        [keyOf(scheme, secret)!],
        { headers: headers as any, body: Buffer.from(body) },
        window,
      ),
    ]);
    expect([sent.kind, checked]).toEqual(['done', times(2, () => ['/in?token=1', 'e1', 'valid'])]);
  });

  test.each([
    ['http://127.0.0.1', /https/],
    ['https://127.0.0.1', /not a public address/],
    ['https://2130706433', /not a public address/],
    ['https://[::ffff:127.0.0.1]', /not a public address/],
    ['https://localhost', /ADDRESS_NOT_ALLOWED/],
    ['ftp://localhost', /https/],
  ])('is not connected to at %s', async (origin, why) => {
    const { server, url } = await serve(answering());
    let connections = 0;
    server.on('connection', () => connections++);
    const api = events(`${origin}:${new URL(url).port}/sk_1`);
    const error = inspect(await settled(start(api).run(() => api.send(), of('a'))));
    expect(error).toMatch(why);
    expect([connections, error.includes('sk_1')]).toEqual([0, false]);
  });

  test('is reached by a name whose address is allowed, and its redirect is not followed', async () => {
    const inner = await serve(answering());
    const { url, seen } = await serve((response) => json(response, {}, 307, { location: inner.url }));
    const api = events(url.replace('127.0.0.1', 'localhost'), { retry: { retries: 0 } });
    await start(api, '', { API_ALLOWED_NETWORKS: '127.0.0.1/32' }).run(() => api.send(), of('a'));
    expect([seen.length, inner.seen.length]).toEqual([1, 0]);
  });

  test('has a public address only outside the reserved blocks', () => {
    const reserved =
      '10.1.1.1 100.64.0.1 169.254.1.1 172.31.0.1 192.168.0.1 0.0.0.0 255.255.255.255 :: ::1 fd00::1';
    const embedded = 'fe80::1 ::ffff:a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1';
    expect(`${reserved} ${embedded}`.split(' ').filter(isPublicAddress)).toEqual([]);
    expect(['172.32.0.1', '2a00::1'].every(isPublicAddress)).toBe(true);
  });

  test('gets no shared secret, and no proxy that nobody vouched for', async () => {
    expect(() => events('', { auth: bearer('ours') })).toThrow(/one secret/);
    expect(() => events('', { forwardHeaders: ['authorization'] })).toThrow(/forwardHeaders/);
    const proxied = { NODE_USE_ENV_PROXY: '1', HTTPS_PROXY: (await serve(answering())).url };
    expect(() => start(events(''), '', proxied)).toThrow(/API_USE_PROXY/);
  });
});
