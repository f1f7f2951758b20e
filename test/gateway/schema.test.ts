import { expect, test } from '@jest/globals';
import { buildSchema as parseSchema, graphql, isObjectType } from 'graphql';
import { errorCodes } from '../../src/core/error-codes.ts';
import { buildSchema } from '../../src/gateway/schema/build-schema.ts';
import { buildSubgraph } from '../../src/gateway/schema/build-subgraph.ts';
import { printApiSchema } from '../../src/gateway/schema/print-schema.ts';
import { schemaOf } from './support/serve.ts';

const files = (...texts: string[]) => texts.map((text, i) => ({ name: `${i}.graphql`, text }));

function problemsOf(build: () => unknown) {
  try {
    build();
  } catch (error: any) {
    expect(error.name).toBe('StartupError');
    return error.problems;
  }
  throw new Error('It was built.');
}

test('each file may define Query, and a directive on the block covers only that block', async () => {
  const schema = buildSchema(
    files(
      '\uFEFFtype Query @public {\r\n a: Int\r\n}',
      'type Query { b: Int }',
      '# nothing yet\n',
      'extend type Query @scope(name: "c") { c: Int }',
    ),
    [
      { name: 'a.ts', resolvers: { Query: { a: () => 1 } } },
      { name: 'b.ts', resolvers: { Query: { b: () => 2, c: () => 3 } } },
    ],
  );
  const dataFor = async (caller: unknown) =>
    (await graphql({ schema, source: '{ a b c }', contextValue: { caller } })).data;
  expect(await dataFor(null)).toEqual({ a: 1, b: null, c: null });
  expect(await dataFor({ id: '1', scopes: [] })).toEqual({ a: 1, b: 2, c: null });
  expect(await dataFor({ id: '1', scopes: ['c'] })).toEqual({ a: 1, b: 2, c: 3 });
});

test('every disagreement between resolvers and schema is reported at once', () => {
  const sdl = files(
    'type Query { a: Int, b: Post } type Mutation { c: Int } type Post @key(fields: "id") { id: ID! }',
  );
  const resolvers = [
    { name: 'one.ts', resolvers: { Query: { a: () => 1, typo: () => 1 }, Ghost: {}, Post: { id: 5 } } },
    { name: 'two.ts', resolvers: { Query: { a: () => 2 } } },
  ];
  expect(problemsOf(() => buildSchema(sdl, resolvers))).toEqual([
    'one.ts: Query.typo has a resolver, but is not in the schema',
    'one.ts: Ghost has resolvers, but is not a type in the schema',
    'one.ts: Post.id must be a function',
    'two.ts: Query.a already has a resolver in one.ts',
    'Query.b has no resolver',
    'Mutation.c has no resolver',
    'Post.__resolveReference has no resolver',
  ]);
});

test.each([
  [['type Query {\n a: }'], [/^0\.graphql:2: Syntax Error/]],
  [
    ['type Query { a: Int }', 'type Query {\n a: Int\n b: Nope @pubic }'],
    [
      /^0\.graphql:1 and 1\.graphql:2: .*"Query\.a"/,
      /^1\.graphql:3: Unknown type "Nope"/,
      /^1\.graphql:3: Unknown directive "@pubic"/,
    ],
  ],
  [
    ['interface I { x: Int }\ntype Query implements I { a: Int }'],
    [/^0\.graphql:1 and 0\.graphql:2.*I\.x expected/],
  ],
])('mistakes in the SDL name their files and lines: %j', (texts, expected) => {
  expect(problemsOf(() => buildSubgraph(files(...texts)))).toEqual(
    expected.map((text) => expect.stringMatching(text)),
  );
});

test("a project's own link is kept, with its names for the directives", async () => {
  const schema = schemaOf(
    `extend schema @link(url: "https://specs.apollo.dev/federation/v2.9", import: [{ name: "@key", as: "@id" }])
     type Query { secret: Secret @public } type Secret @id(fields: "n") { n: Int! }`,
    { Query: { secret: () => ({ n: 1 }) }, Secret: { __resolveReference: (reference: object) => reference } },
  );
  const { errors } = await graphql({ schema, source: '{ secret { n } }', contextValue: { caller: null } });
  expect(errors?.[0]?.extensions.code).toBe('UNAUTHENTICATED');
});

test('the API schema has no machinery and nothing inaccessible, and describes each error code', () => {
  const api = printApiSchema(
    buildSubgraph(
      files(`type Query { post(id: ID!, debug: Int @inaccessible): Post @public }
             type Post @key(fields: "id") { id: ID!, audit: Audit @inaccessible } type Audit @inaccessible { by: ID }`),
    ),
  );
  expect(api).not.toMatch(/_service|_entities|_Any|link|federation|@|audit|debug/i);
  const schema = parseSchema(api);
  expect(isObjectType(schema.getType('Post'))).toBe(true);
  const codes = (schema.getType('BreakwaterErrorCode') as any).getValues();
  expect(Object.fromEntries(codes.map((code: any) => [code.name, code.description]))).toEqual(errorCodes);
});
