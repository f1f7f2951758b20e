import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ApolloClient, gql, HttpLink, InMemoryCache } from '@apollo/client';
import { PersistedQueryLink } from '@apollo/client/link/persisted-queries';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { badInput } from '../../src/core/breakwater-error.ts';
import { serve, type Served } from './support/serve.ts';

const fixture = {
  sdl: `type Query { "Says hello." greet(name: String!): String @public } type Mutation { rename(to: String!): String }`,
  resolvers: {
    Query: { greet: (_: unknown, { name }: any) => `Hello, ${name}` },
    Mutation: { rename: (_: unknown, { to }: any) => to || badInput('to', 'must not be empty') },
  },
};

let gateway: Served;
let folder: string;
beforeAll(async () => {
  gateway = await serve(fixture);
  folder = await mkdtemp(join(tmpdir(), 'breakwater-clients-'));
});
afterAll(() => Promise.all([gateway.drain(), rm(folder, { recursive: true })]));

test('Apollo Client registers a query once, then sends its hash by GET', async () => {
  const sent: string[] = [];
  const http = new HttpLink({
    uri: gateway.url,
    headers: { 'apollo-require-preflight': 'true' },
    fetch: (url, init) => (
      sent.push(
        `${init!.method} ${`${url as string}${init!.body as string}`.includes('greet') ? 'text' : 'hash'}`,
      ),
      fetch(url, init)
    ),
  });
  const persisted = new PersistedQueryLink({
    sha256: (query) => hash('sha256', query),
    useGETForHashedQueries: true,
  });
  const client = new ApolloClient({ link: persisted.concat(http), cache: new InMemoryCache() });
  const query = gql('query Hello($name: String!) { greet(name: $name) }');

  for (const name of ['방파제 🌊', 'a&b=c']) {
    expect((await client.query({ query, variables: { name } })).data).toEqual({ greet: `Hello, ${name}` });
  }
  expect(sent).toEqual(['GET hash', 'POST text', 'GET hash']);
});

test("Apollo Client mutates, and sees our errors' codes", async () => {
  const client = new ApolloClient({ link: new HttpLink({ uri: gateway.url }), cache: new InMemoryCache() });
  const mutation = gql('mutation ($to: String!) { rename(to: $to) }');
  const rename = (to: string, headers: object) =>
    client.mutate({ mutation, variables: { to }, context: { headers } });
  const failing = (extensions: object) => ({ errors: [{ extensions }] });
  const member = await gateway.as('1');

  expect((await rename('new', member)).data).toEqual({ rename: 'new' });
  await expect(rename('', member)).rejects.toMatchObject(failing({ code: 'BAD_USER_INPUT', field: 'to' }));
  await expect(rename('new', { authorization: 'Bearer x' })).rejects.toMatchObject(
    failing({ code: 'UNAUTHENTICATED' }),
  );
});

const listed = '{ greet(name: "list") }';

test.each([
  [
    'Apollo',
    { format: 'apollo-persisted-query-manifest', version: 1, operations: [{ id: 'one', body: listed }] },
  ],
  ['Relay', { one: listed }],
])("with %s's manifest, only listed operations run", async (_, manifest) => {
  await writeFile(join(folder, 'manifest.json'), `\uFEFF${JSON.stringify(manifest)}`);
  await using closed = await serve({ ...fixture, root: folder, options: { allowList: 'manifest.json' } });
  const byHash = (sha256Hash: string) => ({ extensions: { persistedQuery: { version: 1, sha256Hash } } });
  const other = '{ __typename }';

  for (const body of [byHash('one'), { doc_id: 'one' }, { documentId: 'one' }, { query: listed }]) {
    expect((await closed.post(body)).data).toEqual({ greet: 'Hello, list' });
  }
  for (const body of [
    { query: other },
    { query: other, ...byHash(hash('sha256', other)) },
    { query: other, ...byHash('one') },
    byHash('two'),
  ]) {
    expect((await closed.post(body)).error.code).toBe('PERSISTED_QUERY_NOT_IN_LIST');
  }
});

test('a file that is no manifest stops the start', async () => {
  await expect(serve({ ...fixture, options: { allowList: 'package.json' } })).rejects.toThrow(
    /neither Apollo's/,
  );
});

test('graphql-codegen reads the running server', async () => {
  const [config, output] = [join(folder, 'codegen.json'), join(folder, 'types.ts')];
  await writeFile(
    config,
    JSON.stringify({ schema: gateway.url, generates: { [output]: { plugins: ['typescript'] } } }),
  );
  await promisify(execFile)(process.execPath, [
    'node_modules/@graphql-codegen/cli/esm/bin.js',
    '--config',
    config,
  ]);
  expect(await readFile(output, 'utf8')).toMatch(/BreakwaterErrorCode.*Says hello\. \*\/\s+greet\?/s);
});
