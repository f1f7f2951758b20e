import { hash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { serve, type Served } from './support/serve.ts';

const fixture = {
  sdl: `type Query { hello: String @public } type Mutation { pay: Boolean @public } type Subscription { news: String @public }`,
  resolvers: {
    Query: { hello: () => 'hi' },
    Mutation: { pay: () => true },
    Subscription: {
      news: {
        async *subscribe() {
          yield { news: 'first' };
        },
      },
    },
  },
};
const JSON_FIRST = 'application/json, text/event-stream';
const STREAMED = 'event: next\ndata: {"data":{"news":"first"}}';
const query = 'subscription { news }';

let gateway: Served;
beforeAll(async () => {
  gateway = await serve(fixture);
});
afterAll(() => gateway.drain());

async function post(accept: string, body: object | string, to = gateway) {
  const response = await fetch(to.url, {
    method: 'POST',
    headers: { accept, 'content-type': 'application/json' },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  return { status: response.status, type: response.headers.get('content-type'), text: await response.text() };
}

test.each([
  [JSON_FIRST, 'json'],
  ['application/graphql-response+json, application/json, text/event-stream, multipart/mixed', 'json'],
  ['text/event-stream;q=0.1, application/json', 'json'],
  ['*/*, Text/Event-Stream;q=0.5', 'json'],
  ['text/event-stream, application/json', 'event-stream'],
  ['text/event-stream, */*', 'event-stream'],
])(
  'with "Accept: %s", a subscription is streamed, a mutation gets JSON, and a query %s',
  async (accept, type) => {
    expect((await post(accept, { query })).text).toContain(STREAMED);
    expect((await post(accept, { query: 'mutation { pay }' })).text).toBe('{"data":{"pay":true}}');
    expect(await post(accept, { query: '{ hello }' })).toMatchObject({
      status: 200,
      type: expect.stringContaining(type),
    });
  },
);

test.each(['*/*', 'application/json, text/event-stream;q=0'])(
  '"Accept: %s" asks for no stream',
  async (accept) => {
    expect(await post(accept, { query })).toMatchObject({
      status: 400,
      text: expect.stringContaining('text/event-stream'),
    });
  },
);

test('the operation is found by its name, and by the hash of a persisted query', async () => {
  const both = 'query Hello { hello } subscription News { news }';
  const extensions = { persistedQuery: { version: 1, sha256Hash: hash('sha256', both) } };
  expect((await post(JSON_FIRST, { extensions, operationName: 'News' })).text).toContain(
    'PERSISTED_QUERY_NOT_FOUND',
  );
  expect((await post(JSON_FIRST, { query: both, extensions, operationName: 'News' })).text).toContain(
    STREAMED,
  );
  expect((await post(JSON_FIRST, { extensions, operationName: 'News' })).text).toContain(STREAMED);
  expect((await post(JSON_FIRST, { extensions, operationName: 'Hello' })).text).toBe(
    '{"data":{"hello":"hi"}}',
  );
});

test('each form keeps its own bound on the body, and its own errors', async () => {
  const variables = { padding: 'x'.repeat(100_000) };
  expect((await post(JSON_FIRST, { query: '{ hello }', variables })).status).toBe(200);
  expect(await post(JSON_FIRST, { query, variables })).toMatchObject({
    status: 413,
    text: expect.stringContaining('subscriptionBytes'),
  });
  expect((await post(JSON_FIRST, 'x'.repeat(3 * 2 ** 20))).status).toBe(413);
  expect(await post(JSON_FIRST, '{')).toMatchObject({
    status: 400,
    text: expect.stringContaining('valid JSON'),
  });
  expect((await post(JSON_FIRST, { query: '{' })).text).toContain('GRAPHQL_PARSE_FAILED');
});

test('each form keeps its own guard against a GET from another site', async () => {
  const get = (text: string, headers = {}) =>
    fetch(`${gateway.url}?query=${text}`, { headers: { accept: JSON_FIRST, ...headers } });
  expect(await (await get(query)).text()).toContain(STREAMED);
  expect((await get(query, { origin: 'https://other.example' })).status).toBe(403);
  expect(await (await get('{hello}')).text()).toContain('CSRF');
  expect((await get('mutation{pay}', { 'apollo-require-preflight': 'true' })).status).toBe(405);
});
