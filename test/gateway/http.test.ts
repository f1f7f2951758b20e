import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { auditServer } from 'graphql-http';
import { until } from '../support/until.ts';
import { serve, type Served } from './support/serve.ts';

let bumps = 0;
const fixture = {
  sdl: 'type Query { hello: String @public } type Mutation { bump: Int @public }',
  resolvers: { Query: { hello: () => 'world' }, Mutation: { bump: () => ++bumps } },
};
const APP = 'https://app.example.com';

let gateway: Served;
beforeAll(async () => {
  const options = { examples: ['{ hello } # </script><b>'] };
  gateway = await serve({
    ...fixture,
    options,
    env: { CORS_ORIGINS: 'HTTPS://App.example.com/, http://localhost:3000' },
    demoToken: 'demo-token',
  });
});
afterAll(() => gateway.drain());

test("it passes graphql-http's audits, but for three that need CSRF prevention off", async () => {
  const results = await auditServer({ url: gateway.url });
  const failed = results.filter(({ status }) => status !== 'ok').map(({ name }) => name);
  expect(failed).toEqual(Array(3).fill(expect.stringMatching(/^MAY .*GET/)));
  expect(results.length - failed.length).toBeGreaterThanOrEqual(58);
});

test('nothing that a form or an image could send is run', async () => {
  const body = JSON.stringify({ query: 'mutation { bump }' });
  const statuses = await Promise.all([
    fetch(gateway.url, { method: 'POST', body, headers: { 'content-type': 'text/plain; application/json' } }),
    fetch(`${gateway.url}?query={hello}`),
    fetch(`${gateway.url}?query=mutation{bump}`, { headers: { 'apollo-require-preflight': 'true' } }),
    fetch(gateway.url, { method: 'PUT', body, headers: { 'content-type': 'application/json' } }),
    gateway.post(body, { accept: 'image/png' }),
  ]);
  expect([statuses.map(({ status }) => status), bumps]).toEqual([[415, 400, 405, 405, 406], 0]);
});

test.each([
  '{"query": ',
  '',
  'null',
  '[{"query":"{hello}"}]',
  '{"extensions":{"persistedQuery":{"version":1,"sha256Hash":{"toString":1}}}}',
  '{"query":"{hello}","extensions":{"persistedQuery":{"version":1,"sha256Hash":"of another text"}}}',
  '{"extensions":{"persistedQuery":{"version":2}}}',
  Buffer.from('{"query":"{hello} #\xff"}', 'latin1'),
])('the body %s is a 400', async (body) => {
  const { status, error } = await gateway.post(body);
  expect([status, error.code]).toEqual([400, 'BAD_REQUEST']);
});

test.each(['subscription { hello }', 'query A { hello } query B { hello }', 'fragment F on Query { hello }'])(
  '%s is refused without a 500',
  async (query) => {
    const { status, error } = await gateway.ask(query, {}, { accept: 'application/graphql-response+json' });
    expect([status, error.code]).toEqual([400, expect.not.stringMatching(/INTERNAL/)]);
  },
);

test('a compressed body is refused as such', async () => {
  const { status, errors } = await gateway.post(gzipSync('{"query":"{hello}"}'), {
    'content-encoding': 'gzip',
  });
  expect([status, errors[0].message]).toEqual([415, expect.stringMatching(/Content-Encoding/)]);
});

test('a refused introspection names our setting', async () => {
  await using closed = await serve({
    sdl: 'type Query { one: Int }',
    resolvers: { Query: { one: () => 1 } },
    env: { INTROSPECTION: 'false' },
  });
  expect((await closed.ask('{ __schema { __typename } }')).errors[0].message).toMatch(/INTROSPECTION=true/);
});

test('a body with a BOM, and a content type in other letter case, are read', async () => {
  const answer = await gateway.post('\uFEFF{"query":"{hello}"}', {
    'content-type': 'Application/JSON;charset=UTF-8',
  });
  expect(answer.data).toEqual({ hello: 'world' });
});

test('CORS is for the listed origins only', async () => {
  const preflight = async (url: string, origin: string) => {
    const headers = {
      origin,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'idempotency-key',
    };
    return (await fetch(url, { method: 'OPTIONS', headers })).headers;
  };
  const allowed = await preflight(gateway.url, APP);
  expect(allowed.get('access-control-allow-origin')).toBe(APP);
  expect(allowed.get('access-control-allow-headers')).toBe('idempotency-key');
  expect((await preflight(gateway.url, `${APP}.evil.example`)).has('access-control-allow-origin')).toBe(
    false,
  );

  const { headers } = await gateway.post('broken', { origin: APP });
  expect(headers.get('access-control-expose-headers')).toMatch(/Idempotent-Replayed, Retry-After/);
  expect(headers.get('vary')).toBe('Origin');

  await using byDefault = await serve(fixture);
  expect((await preflight(byDefault.url, APP)).has('access-control-allow-origin')).toBe(false);
});

test("GraphiQL comes from the package, with the token for this machine's browser only", async () => {
  const pageFor = async (url: string, headers = {}) =>
    text((await once(get(url, { headers: { accept: 'text/html,*/*;q=0.8', ...headers } }), 'response'))[0]);
  const page = await pageFor(gateway.url);
  expect(page).toContain('Bearer demo-token');
  expect(page).not.toContain('<b>');
  const files = [...page.matchAll(/(?:src|href)="(?!data:)(.+?)"/g)].map(
    ([, path]) => new URL(path!, gateway.url),
  );
  expect(files.map(({ port }) => Number(port))).toEqual(Array(4).fill(gateway.port));
  for (const file of files) expect((await (await fetch(file)).text()).length).toBeGreaterThan(10_000);
  expect(await pageFor(gateway.url, { host: 'rebound.example' })).not.toContain('demo-token');

  await using production = await serve({ ...fixture, env: { NODE_ENV: 'production' } });
  expect(await pageFor(production.url)).not.toContain('GraphiQL');
});

test('a slow sender is timed out', async () => {
  await using impatient = await serve({ ...fixture, options: { limits: { receiveMs: 100 } } });
  const head =
    'POST /graphql HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\ncontent-length: 99\r\n';
  for (const sent of [head, `${head}\r\n{"query"`]) {
    const socket = connect(impatient.port, '127.0.0.1');
    socket.write(sent);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
  }
  await until(() => impatient.status().inFlight === 0);
});

test("each request emits one event, free of the client's own text", async () => {
  const events = gateway.heard('request.finished');
  await gateway.ask('query Mine { mine: hello }');
  await gateway.ask('{ invented }');
  expect(events).toEqual([
    {
      operation: 'query',
      field: 'hello',
      status: 200,
      code: undefined,
      requestId: expect.any(String),
      durationMs: expect.any(Number),
    },
    expect.objectContaining({ operation: 'none', field: 'none', code: 'GRAPHQL_VALIDATION_FAILED' }),
  ]);
});

test('a port in use stops the start', async () => {
  await expect(serve({ ...fixture, env: { PORT: String(gateway.port) } })).rejects.toThrow(
    /another program is using it/,
  );
});
