import http from 'node:http';
import https from 'node:https';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { request as undiciRequest } from 'undici';
import { apiKey, basic, bearer, oauth2, read, upstream, write } from '../../src/upstream/public.ts';
import { guardStrayCalls } from '../../src/upstream/stray-call-guard.ts';
import { type Handler, json, serve, settled, start, times } from './stage.ts';

const retry = { retries: 0 };
const operations = {
  get: read('GET /things/{id}'),
  put: write('POST /things'),
  form: write('POST /things', { encoding: 'form' }),
  ask: read('POST /graphql', { graphql: '{ a }' }),
  tell: write('POST /graphql', { graphql: 'mutation { a }', refusals: { sold: { code: 'SOLD' } } }),
};
const api = upstream('api', { retry, maxAnswerBytes: 10_000, operations });
const ok: Handler = (response) => json(response, 'ok');
const get = async (handler: Handler) =>
  settled(start(api, (await serve(handler)).url).run(() => api.get({ id: 1 })));

test('a path parameter stays one segment, and no client header is forwarded', async () => {
  const { url, seen } = await serve(ok);
  const { run } = start(api, `${url}/v1/`);
  for (const id of ['a/b', '50%', 'urn:x:1']) await run(() => api.get({ id }), { headers: { cookie: 'c' } });
  for (const id of ['', '.', '..'])
    await expect(run(() => api.get({ id }))).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(seen.map((request) => request.url)).toEqual([
    '/v1/things/a%2Fb',
    '/v1/things/50%25',
    '/v1/things/urn%3Ax%3A1',
  ]);
  expect(seen[0]!.headers.cookie).toBeUndefined();
});

test('forms nest, queries repeat, and 64-bit integers stay exact', async () => {
  const { url, seen } = await serve((response, { body }) => response.end(body));
  const { run } = start(api, url);
  await run(() => api.form({ body: { a: { b: ['x&y'] }, c: null }, query: { q: [1, 2] } }));
  expect(seen[0]).toMatchObject({ url: '/things?q=1&q=2', body: 'a%5Bb%5D%5B0%5D=x%26y' });
  const body = { id: 2n ** 63n - 1n, small: 1 };
  expect(await run(() => api.put({ body }))).toMatchObject({ value: body });
});

test.each([
  ['text/plain', '1.10', '1.10'],
  ['text/plain', 'null', 'null'],
  ['text/plain', '{"a":1}', { a: 1 }],
  ['application/json', '\uFEFF1.10', 1.1],
  ['application/json', '', undefined],
])('reads %s %j', async (type, text, value) => {
  expect(await get((response) => response.setHeader('content-type', type).end(text))).toEqual(value);
});

test('answers are unpacked, and capped by their unpacked size', async () => {
  const zipped = (text: string) =>
    get((response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(text)));
  expect(await zipped('small')).toBe('small');
  expect(await zipped('x'.repeat(10_001))).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE' });
  expect(await get((response) => response.end('x'.repeat(10_001)))).toMatchObject({
    code: 'UPSTREAM_UNAVAILABLE',
  });
});

test('a read follows a redirect only within its origin', async () => {
  const other = await serve(ok);
  const redirected = (location: string) =>
    get((response, _, count) => json(response, 'moved', count === 1 ? 307 : 200, { location }));
  expect(await redirected('/new')).toBe('moved');
  expect(await redirected(other.url)).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE' });
  expect(other.seen).toEqual([]);
});

test("a GraphQL upstream's errors are understood", async () => {
  const { run } = start(
    api,
    (await serve((response, { body }) => json(response, JSON.parse(body).variables))).url,
  );
  const failing = (code: string) => ({
    body: { data: null, errors: [{ path: ['a'], extensions: { code } }] },
  });
  expect(await run(() => api.ask({ body: { data: { a: 1 } } }))).toEqual({ a: 1 });
  await expect(run(() => api.ask(failing('INTERNAL')))).rejects.toMatchObject({ reason: 'failed' });
  expect(await run(() => api.tell(failing('SOLD')))).toMatchObject({ kind: 'refused', reason: 'sold' });
  expect(await run(() => api.tell(failing('INTERNAL')))).toMatchObject({ kind: 'unknown' });
});

test.each([
  [bearer('t'), { authorization: 'Bearer t' }],
  [basic('u', 'p'), { authorization: 'Basic dTpw' }],
  [apiKey('X-Key', 'k'), { 'x-key': 'k' }],
])("sends credentials, which a call's input cannot replace (%#)", async (auth, headers) => {
  const secured = upstream('api', { auth, operations });
  const { url, seen } = await serve(ok);
  await start(secured, url).run(() => secured.put({ headers: { Authorization: 'x', 'x-key': 'x' } }));
  expect(seen[0]!.headers).toMatchObject(headers);
});

test('an OAuth2 token is kept, and renewed once for all after a 401 and before it expires', async () => {
  const issuer = await serve((response, _, count) =>
    json(response, { access_token: `t${count}`, expires_in: 60 }),
  );
  let valid = 'Bearer t1';
  const { url } = await serve((response, { headers }) =>
    json(response, 1, headers.authorization === valid ? 200 : 401),
  );
  const secured = upstream('api', {
    auth: oauth2({ tokenUrl: issuer.url, clientId: 'id', clientSecret: 's' }),
    retry: { retries: 0 },
    operations,
  });
  const { run, clock } = start(secured, url);
  const round = async () => {
    const outcomes = await Promise.all(times(5, () => run(() => secured.put())));
    return [...new Set(outcomes.map(({ kind }) => kind)), issuer.seen.length];
  };
  expect([await round(), await round()]).toEqual(times(2, () => ['done', 1]));
  valid = 'Bearer t2';
  expect(await round()).toEqual(['done', 2]);
  await clock.advance(55_000);
  await expect(run(() => secured.put())).rejects.toMatchObject({ reason: 'failed' });
  expect(issuer.seen).toHaveLength(4);
});

test("an adapter serves its provider, and gets none of the other's credentials", async () => {
  const adapted = upstream('api', {
    retry,
    auth: bearer('secret'),
    headers: { 'x-key': 'secret' },
    query: { key: 'secret' },
    operations,
    providers: {
      main: {},
      backup: { adapters: { get: { via: read('GET /v2'), input: ({ id }) => ({ query: { id } }) } } },
    },
  });
  const [main, backup] = [await serve((response) => json(response, 1, 500)), await serve(ok)];
  const { run } = start(adapted, `main=${main.url},backup=${backup.url}`);
  expect(await run(() => adapted.get.outcome({ id: 7 }))).toMatchObject({ value: 'ok', provider: 'backup' });
  expect([main.seen[0]!.url, backup.seen[0]!.url]).toEqual(['/things/7?key=secret', '/v2?id=7']);
  expect(JSON.stringify(backup.seen[0]!.headers)).not.toContain('secret');
});

test("one provider's broken auth function or adapter fails no call that another serves", async () => {
  const broken = () => {
    throw new Error('broken');
  };
  const mixed = upstream('api', {
    operations,
    providers: {
      a: { auth: broken },
      b: {},
      c: { adapters: { put: { via: operations.put, input: broken } } },
    },
  });
  const { url } = await serve(ok);
  expect(await start(mixed, `a=${url},b=${url},c=${url}`).run(() => mixed.put())).toMatchObject({
    kind: 'done',
    provider: 'b',
  });
});

test("a backup's slow auth function holds up only the calls that fail over, which are not shared", async () => {
  const signing = Promise.withResolvers<void>();
  const mixed = upstream('api', {
    retry,
    operations,
    providers: {
      main: {},
      backup: {
        auth: ({ clientHeaders }) => signing.promise.then(() => ({ user: String(clientHeaders.user) })),
      },
    },
  });
  const main = await serve((response, { url }) => json(response, 'main', url.endsWith('1') ? 200 : 500));
  const backup = await serve((response, { headers }) => json(response, headers.user));
  const { run, clock } = start(mixed, `main=${main.url},backup=${backup.url}`);
  const ask = (id: number, user: string) => run(() => mixed.get({ id }), { headers: { user } });
  const [served, ...failingOver] = [ask(1, 'a'), ask(2, 'a'), ask(2, 'b')];
  await clock.advance(20);
  expect(await served).toBe('main');
  signing.resolve();
  expect(await Promise.all(failingOver)).toEqual(['a', 'b']);
});

test('no call leaves an open transaction, however it is made', async () => {
  const { url, seen } = await serve(ok);
  const { run } = start(api, url);
  const calls: (() => Promise<unknown>)[] = [
    () => api.put(),
    () => fetch(url),
    () => undiciRequest(url),
    async () => http.get(url),
    async () => https.get(url.replace('http', 'https')),
  ];
  const uninstall = guardStrayCalls();
  try {
    for (const call of calls)
      await expect(run(call, { transaction: { open: true } })).rejects.toThrow(
        'inside a database transaction',
      );
    expect(seen).toEqual([]);
    expect(await run(async () => (await fetch(url)).json())).toBe('ok');
  } finally {
    uninstall();
  }
});
