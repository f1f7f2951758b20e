import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MikroORM } from '@mikro-orm/postgresql';
import {
  BreakwaterError,
  defineEntity,
  p,
  read,
  type Sandbox,
  standIn,
  startSandbox,
  typed,
  upstream,
} from 'breakwater';
import { type BreakwaterPlugin, breakwaterPlugin, withExactScalars } from 'breakwater/apollo';
import { buildSchema, GraphQLID, type GraphQLSchema } from 'graphql';
import { type GraphqlClient, graphqlClient } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';

// Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
const { ApolloServer } = await import('@apollo/server');
const { startStandaloneServer } = await import('@apollo/server/standalone');
const { ApolloServerPluginCacheControlDisabled } = await import('@apollo/server/plugin/disabled');

const Counter = defineEntity({
  name: 'Counter',
  properties: { id: p.integer().primary(), value: p.integer() },
});

const echoStandIn = standIn('echo', {
  routes: { 'GET /language': ({ headers }) => ({ body: { language: headers['accept-language'] ?? null } }) },
});
const echo = upstream('echo', {
  forwardHeaders: ['accept-language'],
  operations: {
    language: read('GET /language', { returns: typed<{ language: string | null }>() }),
    guess: read('GET /language', {
      returns: typed<{ language: string }>(),
      fallback: () => ({ language: 'unknown' }),
    }),
  },
});
const language = async () => (await echo.language()).language;

test('a missing URL is named, before the server starts', async () => {
  await expect(breakwaterPlugin({ upstreams: [echo], environment: {} })).rejects.toThrow('ECHO_URL');
});

test("bigints are sent exactly: a large Float's with withExactScalars, and the others' always", async () => {
  const id = 9007199254740993n;
  const cycle: any = {};
  cycle.self = cycle;
  const plain = buildSchema(
    'scalar JSON type Query { id: ID, size: Float, json: JSON, cycle: JSON, fails: Int }',
  );
  const fails = new BreakwaterError('NO', 'No.', { details: { id, cycle } });
  async function answer(schema: GraphQLSchema, query: string) {
    const server = new ApolloServer({
      schema,
      rootValue: { id, size: id, json: [id], cycle, fails },
      plugins: [await breakwaterPlugin({})],
      stopOnTerminationSignals: false,
    });
    const { url } = await startStandaloneServer(server, { listen: { host: '127.0.0.1', port: 0 } });
    const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
    const response = await fetch(url, { ...request, body: JSON.stringify({ query }) });
    return response.text().finally(() => server.stop());
  }

  const exact = await answer(withExactScalars(plain), '{ id size json cycle }');
  expect(exact).toContain(`"data":{"id":"${id}","size":${id},"json":[${id}],"cycle":null}`);
  const text = await answer(plain, '{ id size json fails }');
  expect(text).toContain(`"data":{"id":"${id}","size":null,"json":[${id}],"fails":null}`);
  expect(text).toContain(`"extensions":{"id":${id},"code":"NO"`);
});

test.each([
  ['with', []],
  ['without', [ApolloServerPluginCacheControlDisabled()]],
])("bigints are converted after the server's own fieldResolver, %s cache control", async (_, plugins) => {
  const id = 9007199254740993n;
  let queries = 0;
  const lazy = (value: unknown) => ({
    // oxlint-disable-next-line unicorn/no-thenable
    then: (resolve: any, reject: any) => (queries++, Promise.resolve(value).then(resolve, reject)),
  });
  const row = { _id: id, _count: 3n, _large: id, _share: 2n, _names: [new Set([id, lazy(1n), null])] };
  const server = new ApolloServer({
    typeDefs: `
      type Row { id: ID!, count: Int, large: Int, share: Float, names: [[String]] }
      type Query { rows: [Row], own: ID }`,
    resolvers: { Query: { own: async () => id } },
    rootValue: { _rows: lazy([lazy(row)]) },
    fieldResolver: (source, _args, _context, { fieldName }) => source[`_${fieldName}`],
    plugins: [...plugins, await breakwaterPlugin({})],
    stopOnTerminationSignals: false,
  });
  for (const round of [1, 2]) {
    const { body } = await server.executeOperation({ query: '{ rows { id count large share names } own }' });
    expect(JSON.parse(JSON.stringify(body)).singleResult).toMatchObject({
      data: {
        rows: [{ id: `${id}`, count: 3, large: null, share: 2, names: [[`${id}`, '1', null]] }],
        own: `${id}`,
      },
      errors: [{ path: ['rows', 0, 'large'] }],
    });
    expect(queries).toBe(3 * round);
  }
  expect(() => GraphQLID.serialize(id)).toThrow('ID cannot represent');
  await server.stop();
});

test('only a few requests at a time hold a copy of a large answer', async () => {
  const large = upstream('large', {
    operations: { get: read(async () => ['x'.repeat(33 * 2 ** 20)], { coalesce: true }) },
  });
  let [holding, most] = [0, 0];
  const size = async () => {
    const { length } = await large.get(undefined);
    most = Math.max(most, ++holding);
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
    holding -= 1;
    return length;
  };
  const server = new ApolloServer({
    typeDefs: 'type Query { size: Int }',
    rootValue: { size },
    plugins: [await breakwaterPlugin({ upstreams: [large] })],
    stopOnTerminationSignals: false,
  });
  const asked = Array.from({ length: 6 }, () => server.executeOperation({ query: '{ size }' }));
  const answers = await Promise.all(asked).finally(() => server.stop());
  for (const { body } of answers) expect(body).toMatchObject({ singleResult: { data: { size: 1 } } });
  expect(most).toBeLessThanOrEqual(2);
});

describeOnPostgres("in a team's own Apollo Server, on their MikroORM", () => {
  let database: TestDatabase, orm: MikroORM, sandbox: Sandbox;
  let breakwater: BreakwaterPlugin, server: InstanceType<typeof ApolloServer>, client: GraphqlClient;

  beforeAll(async () => {
    [database, sandbox] = await Promise.all([createTestDatabase(), startSandbox([echoStandIn])]);
    await database.sql(
      'create table counter (id int primary key, value int not null); insert into counter values (1, 0)',
    );
    orm = await MikroORM.init({ clientUrl: database.url, entities: [Counter] });
    breakwater = await breakwaterPlugin({ upstreams: [echo], em: orm.em, environment: sandbox.environment });
    const { db } = breakwater;
    server = new ApolloServer({
      typeDefs: `type Query { language: String, guess: String, later: Query } type Mutation { add: Int, addSlowly: Int, callInside: String }`,
      resolvers: {
        Query: {
          // Its `language` has no resolver of its own, and runs after a wait that requests share.
          later: () => db.get(Counter, 1).then(() => ({ language })),
          guess: async () => (await echo.guess()).language,
        },
        Mutation: {
          add: async () => (await db.update(Counter, 1, (counter) => void (counter.value += 1))).value,
          addSlowly: () => db.unitOfWork(async (tx) => ++(await tx.get(Counter, 1))!.value),
          callInside: () => db.unitOfWork(language),
        },
      },
      plugins: [breakwater],
      stopOnTerminationSignals: false,
    });
    client = graphqlClient(
      (await startStandaloneServer(server, { listen: { host: '127.0.0.1', port: 0 } })).url,
    );
  });

  afterAll(async () => {
    await server.stop();
    await Promise.all([orm.close(), sandbox.stop()]);
    await database.drop();
  });

  test('concurrent requests each have their own scope, and leave none behind', async () => {
    const languages = Array.from({ length: 20 }, (_, i) => `x-${i}`);
    const answers = await Promise.all(
      languages.map((tag) => client('{ later { language } }', {}, { 'accept-language': tag })),
    );
    expect(answers.map(({ data }) => data.later.language)).toEqual(languages);

    await server.executeOperation({ query: '{ later { language } }' });
    await expect(language()).rejects.toThrow('needs a request');
    expect(await breakwater.run(language)).toBeNull();
  });

  test('no update is lost', async () => {
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, i) => client(`mutation { n: ${i % 4 ? 'add' : 'addSlowly'} }`)),
    );
    expect(new Set(answers.map(({ data }) => data.n)).size).toBe(40);
    expect(await database.sql('select value from counter')).toEqual([{ value: 40 }]);
  });

  test('an upstream call inside a unit of work is refused, unsent', async () => {
    sandbox.resetTraffic();
    const { errors } = await client('mutation { callInside }');
    expect(errors![0].message).toContain('inside a database transaction');
    expect(sandbox.traffic('echo').total).toBe(0);
  });

  test('an outage gives a code, or a fallback with a notice', async () => {
    sandbox.inject('echo', { kind: 'dead' });
    expect((await client('{ later { language } }')).code).toBe('UPSTREAM_UNAVAILABLE');
    expect((await server.executeOperation({ query: '{ guess }' })).body).toMatchObject({
      singleResult: {
        data: { guess: 'unknown' },
        extensions: { notices: [{ kind: 'fallback', upstream: 'echo' }] },
      },
    });
    await sandbox.heal();
  });

  test("stopping the server leaves the team's pool open", async () => {
    await server.stop();
    expect(await orm.em.fork().count(Counter)).toBe(1);
    expect(await database.sql(`select from pg_namespace where nspname = 'breakwater'`)).toEqual([]);
  });
});
