import { makeExecutableSchema } from '@graphql-tools/schema';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import SchemaBuilder from '@pothos/core';
import { access, type Context } from 'breakwater';
import {
  __InputValue,
  buildSchema,
  GraphQLObjectType,
  GraphQLSchema,
  GraphQLString,
  parse,
  specifiedDirectives,
  specifiedScalarTypes,
} from 'graphql';
import { systemClock } from '../../src/core/clock.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { prepareSchema } from '../../src/gateway/schema/prepare-schema.ts';
import { serve, type Served } from '../gateway/support/serve.ts';
import { codeOf, subscribe, TRANSPORTS } from '../gateway/support/subscribers.ts';

const { createYoga } = await import('graphql-yoga');
const { buildSubgraphSchema } = await import('@apollo/subgraph');

const BIG = 9007199254740993n;
const open = access({ public: true });

const builder = new SchemaBuilder<{
  Context: Context;
  Scalars: { JSON: { Input: unknown; Output: unknown } };
}>({});
builder.scalarType('JSON', { serialize: (value) => value, parseValue: (value) => value });
const Size = builder.enumType('Size', { values: { SMALL: { value: 1 }, LARGE: { value: 2 } } });
const Named = builder.interfaceRef<{ name: string }>('Named').implement({
  resolveType: () => 'Member',
  fields: (t) => ({ name: t.exposeString('name') }),
});
const Member = builder.objectRef<{ name: string }>('Member').implement({
  interfaces: [Named],
  fields: (t) => ({ email: t.string({ extensions: access({ scopes: ['a', 'b'] }), resolve: () => 'e' }) }),
});
const Ledger = builder.objectRef<object>('Ledger').implement({
  extensions: access({ scopes: ['books'] }),
  fields: (t) => ({ total: t.int({ resolve: () => 1 }) }),
});
builder.queryType({
  fields: (t) => ({
    me: t.id({ resolve: (_, __, { caller }) => caller?.id ?? 'nobody' }),
    member: t.field({ type: Member, extensions: open, resolve: () => ({ name: 'Ada' }) }),
    named: t.field({ type: Named, extensions: open, resolve: () => ({ name: 'Ada' }) }),
    ledger: t.field({ type: Ledger, extensions: open, resolve: () => ({}) }),
    big: t.id({ extensions: open, resolve: () => BIG }),
    texts: t.stringList({
      extensions: open,
      resolve: async () => new Set([BIG, Promise.resolve(BIG)]) as never,
    }),
    echo: t.field({
      type: 'JSON',
      extensions: open,
      args: {
        text: t.arg.string(),
        size: t.arg({ type: Size, defaultValue: 2 }),
        json: t.arg({ type: 'JSON', defaultValue: { list: [BIG] } }),
      },
      resolve: (_, args: any) => (args.json.list?.push(0), args),
    }),
  }),
});
builder.mutationType({ fields: (t) => ({ save: t.boolean({ resolve: () => true }) }) });
builder.subscriptionType({
  fields: (t) => ({
    news: t.string({
      async *subscribe() {
        yield 'first';
      },
      resolve: (text) => text,
    }),
  }),
});
const schema = builder.toSchema();

/** Every own property of everything that can be reached, by identity. */
function everythingIn(roots: object[]) {
  const seen = new Map<object, PropertyDescriptorMap>();
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || seen.has(value)) return;
    const properties = Object.getOwnPropertyDescriptors(value);
    seen.set(value, properties);
    for (const property of Object.values(properties)) visit(property.value);
  };
  roots.forEach(visit);
  return [...seen].flatMap(([owner, all]) =>
    Reflect.ownKeys(all).map((key) => [owner, key, all[key]!.value]),
  );
}

const shared = [schema, specifiedScalarTypes, specifiedDirectives, __InputValue];
const before = everythingIn(shared);
const serving = (given: GraphQLSchema, more = {}) =>
  serve({ sdl: 'type Query { a: Int }', resolvers: { Query: { a: () => 1 } }, schema: given, ...more });
let gateway: Served;
beforeAll(async () => {
  // On a clock that stands still, the compiler never rests. A hook on fields makes Apollo Server wrap every resolver.
  const runtime = createRuntime({ clock: { ...systemClock, now: () => 0 } });
  const executionDidStart = async ({ request }: any) => (request.extensions ? { willResolveField() {} } : {});
  const plugins = [{ requestDidStart: async () => ({ executionDidStart }) }];
  gateway = await serving(schema, { runtime, options: { plugins } });
});
afterAll(() => gateway.drain());

/** The answer must be the same before the operation is compiled and after. */
async function ask(query: string, headers?: Record<string, string>) {
  const answers = [];
  for (let i = 0; i < 4; i++) answers.push(await gateway.ask(query, undefined, headers));
  expect([answers[3].data, answers[3].error]).toEqual([answers[0].data, answers[0].error]);
  return answers[3];
}

test('root fields are closed unless they are public, and scopes hold on fields and types', async () => {
  for (const query of ['{ me }', 'mutation { save }', '{ member { email } }', '{ ledger { total } }'])
    expect((await ask(query)).error.code).toBe('UNAUTHENTICATED');
  expect((await ask('{ member { name } named { name } }')).errors).toBeUndefined();
  const query = '{ me member { email } ledger { total } }';
  expect((await ask(query, await gateway.as('ada', 'a'))).data).toEqual({
    me: 'ada',
    member: { email: null },
    ledger: { total: null },
  });
  expect((await ask(query, await gateway.as('ada', 'a', 'b', 'books'))).errors).toBeUndefined();
  expect(gateway.status().compiledOperations).toBeGreaterThan(0);
});

test.each(TRANSPORTS)('a subscription is closed too, over %s', async (transport) => {
  await using refused = subscribe(transport, gateway.url, 'subscription { news }');
  expect(codeOf(await refused.next())).toBe('UNAUTHENTICATED');
  const { authorization } = await gateway.as('ada');
  await using news = subscribe(transport, gateway.url, 'subscription { news }', authorization);
  expect(await news.next()).toEqual({ data: { news: 'first' } });
});

test('integers are exact, text must be storable, and each request has its own defaults', async () => {
  expect((await ask('{ big texts echo }')).text).toBe(
    `{"data":{"big":"${BIG}","texts":["${BIG}","${BIG}"],"echo":{"json":{"list":[${BIG},0]},"size":2}}}`,
  );
  expect((await ask(`{ echo(json: ${BIG}) }`)).text).toContain(`"json":${BIG}`);
  expect((await ask('{ echo(text: "\\u0000") }')).error).toEqual({ code: 'BAD_USER_INPUT', field: 'text' });
  const { text } = await ask('{ __type(name: "Query") { fields { args { defaultValue } } } }');
  expect(text).toContain(`{"defaultValue":"{list: [${BIG}]}"},{"defaultValue":"LARGE"}`);
});

test("neither the schema nor graphql's own objects change, so Yoga serves it beside the gateway", async () => {
  await gateway.post({ query: '{ member { name } }', extensions: {} });
  const now = everythingIn(shared);
  expect(now.length).toBe(before.length);
  expect(now.filter((entry, i) => entry.some((part, j) => !Object.is(part, before[i]![j])))).toEqual([]);

  const yoga = createYoga({ schema: schema as never, logging: false });
  const response = await yoga.fetch('http://localhost/graphql?query={me member{email}}');
  expect(await response.json()).toEqual({ data: { me: 'nobody', member: { email: 'e' } } });
});

const withField = (field: object, more = {}) =>
  new GraphQLSchema({
    query: new GraphQLObjectType({
      name: 'Query',
      fields: { a: { type: GraphQLString, resolve: () => 'a', ...field } },
    }),
    ...more,
  });
const fromSdl = (typeDefs: string) =>
  makeExecutableSchema({ typeDefs, resolvers: { Query: { a: () => 1 } } });
const POSTS = parse('type Query { a: Int } type Post @key(fields: "id") { id: ID!, title: String }');

test.each<[string, () => unknown, RegExp]>([
  ['a builder', () => builder, /must be a GraphQLSchema/],
  ['an invalid schema', () => new GraphQLSchema({ assumeValid: true }), /Query root type must be provided/],
  ['a root field without a resolver', () => buildSchema('type Query { a: Int }'), /Query.a has no `resolve`/],
  ['a misspelt rule', () => withField({ extensions: { breakwater: { scope: ['a'] } } }), /Query.a must have/],
  ['scopes as text', () => withField({ extensions: access({ scopes: 'a' as never }) }), /Query.a must have/],
  [
    'a rule on an argument',
    () => withField({ args: { b: { type: GraphQLString, extensions: access({ scopes: ['a'] }) } } }),
    /Query.a\(b:\) has an access rule, which has no effect/,
  ],
  ['@public: false', () => withField({ extensions: { directives: { public: false } } }), /other arguments/],
  [
    '@public on a root type, whose blocks may have been merged',
    () => fromSdl('directive @public on OBJECT type Query @public { a: Int }'),
    /Put it on each field/,
  ],
  [
    'an entity without a look-up',
    () => buildSubgraphSchema([{ typeDefs: POSTS, resolvers: { Query: { a: () => 1 } } }]),
    /Post has a @key, but no __resolveReference/,
  ],
])('%s is refused at the start', (_, make, problem) => {
  expect(() => prepareSchema(make() as GraphQLSchema)).toThrow(problem);
});

test("another library's SDL may use the directives, and is no subgraph unless it asks", async () => {
  const given = fromSdl('directive @public on FIELD_DEFINITION type Query { a: Int @public }');
  await using plain = await serving(given);
  expect((await plain.ask('{ a }')).data).toEqual({ a: 1 });
  expect((await plain.ask('{ _service { sdl } }')).error.code).toBe('GRAPHQL_VALIDATION_FAILED');
  await using subgraph = await serving(given, { options: { subgraph: true } });
  expect((await subgraph.ask('{ _service { sdl } }')).data._service.sdl).toContain('a: Int @public');
});

const findPost = ({ id }: any) => ({ id, title: `Post ${id}` });
test.each([
  [
    '@apollo/subgraph',
    () =>
      buildSubgraphSchema([
        { typeDefs: POSTS, resolvers: { Query: { a: () => 1 }, Post: { __resolveReference: findPost } } },
      ]),
  ],
  [
    'Pothos, with a key in its extensions',
    () => {
      const own = new SchemaBuilder({});
      own.queryType({ fields: (t) => ({ a: t.int({ resolve: () => 1 }) }) });
      own.objectRef<{ id: string; title: string }>('Post').implement({
        extensions: {
          directives: { key: { fields: 'id' } },
          apollo: { subgraph: { resolveReference: findPost } },
        },
        fields: (t) => ({ id: t.exposeID('id', { nullable: false }), title: t.exposeString('title') }),
      });
      return own.toSchema();
    },
  ],
])('the entities of a subgraph from %s are closed, and their keys are checked', async (_, make) => {
  await using subgraph = await serving(make());
  const query = 'query ($all: [_Any!]!) { _entities(representations: $all) { ... on Post { title } } }';
  const all = ['1', { $ne: null }].map((id) => ({ __typename: 'Post', id }));
  expect((await subgraph.ask(query, { all })).error.code).toBe('UNAUTHENTICATED');
  const { data, error } = await subgraph.ask(query, { all }, await subgraph.as('ada'));
  expect([data._entities, error.code]).toEqual([[{ title: 'Post 1' }, null], 'BAD_USER_INPUT']);
  expect((await subgraph.ask('{ _service { sdl } }')).data._service.sdl).toContain('@key(fields: "id")');
});
