import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MikroORM } from '@mikro-orm/postgresql';
import { defineEntity, p, workflow } from 'breakwater';
import { breakwaterPlugin, type PluginOptions } from 'breakwater/apollo';
import { GraphQLError } from 'graphql';
import { graphqlClient } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';

// Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
const { ApolloServer } = await import('@apollo/server');
const { startStandaloneServer } = await import('@apollo/server/standalone');

const Counter = defineEntity({
  name: 'Counter',
  properties: { id: p.integer().primary(), value: p.integer() },
});
const greet = workflow('greet', (run, name: string) => run.step('say', () => `Hello, ${name}`));

const signals = new EventEmitter();
const typeDefs = `scalar JSON
  type Query { runs: Int }
  type Mutation { add(n: Int): JSON, slow: Int, fail: Int, busy: Int, greet: JSON, bump: Int }`;

describeOnPostgres('idempotency keys in an Apollo Server', () => {
  let database: TestDatabase;
  let runs = 0;

  async function startServer(options: PluginOptions<any> = {}, plugins: any[] = []) {
    const breakwater = await breakwaterPlugin<any>({
      environment: { DATABASE_URL: database.url, LOG_LEVEL: 'silent' },
      idempotencyKeys: { caller: ({ user }) => user },
      ...options,
    });
    const counted = (resolve: (args: any) => unknown) => (_: unknown, args: object) => (
      runs++,
      resolve(args)
    );
    const Mutation = {
      add: counted(({ n }) => ({ n, run: runs, id: 9007199254740993n })),
      slow: counted(() => new Promise((resolve) => signals.emit('slow', resolve))),
      fail: counted(() => new GraphQLError('No.', { extensions: { code: 'NO', http: { status: 409 } } })),
      busy: counted(() => new Error('The secret service is down.')),
      greet: counted(() => greet.start(breakwater.db, 'Ada')),
      bump: counted(
        async () => (await breakwater.db.update(Counter, 1, (row) => void (row.value += 1))).value,
      ),
    };
    const server = new ApolloServer({
      typeDefs,
      resolvers: { Query: { runs: () => ++runs }, Mutation },
      plugins: [breakwater, ...plugins],
      allowBatchedHttpRequests: true,
      stopOnTerminationSignals: false,
      logger: { debug() {}, info() {}, warn() {}, error() {} },
      formatError: (error) => ({ ...error, message: error.message.replace('secret ', '') }),
    });
    const { url } = await startStandaloneServer(server, {
      listen: { host: '127.0.0.1', port: 0 },
      context: async ({ req }) => ({ user: JSON.parse(String(req.headers.user ?? 'null')) }),
    });
    const headersOf = (key: string, user: unknown = 'ada') => ({
      'content-type': 'application/json',
      'idempotency-key': key,
      user: JSON.stringify(user),
    });
    return {
      ask: (query: string, key: string, user?: unknown, variables?: object) =>
        graphqlClient(url)(query, variables, headersOf(key, user)),
      post: (body: unknown, key: string, signal?: AbortSignal) =>
        fetch(url, { method: 'POST', headers: headersOf(key), body: JSON.stringify(body), signal }),
      [Symbol.asyncDispose]: () => server.stop(),
    };
  }

  /** How many times resolvers ran during `work`, with its result. */
  async function counting<T>(work: () => Promise<T>) {
    const before = runs;
    const result = await work();
    return [runs - before, result] as const;
  }

  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    database = await createTestDatabase();
    server = await startServer({ definitions: [greet] });
  });
  afterAll(async () => {
    await server[Symbol.asyncDispose]();
    await database.drop();
  });

  test('a repeat gets the same bytes, and another request under the key is refused', async () => {
    const request = { query: 'mutation ($n: Int) { add(n: $n) }', variables: { n: 1 } };
    const first = await (await server.post(request, 'repeat')).text();
    expect(first).toContain('"id":9007199254740993');
    const [ran, repeat] = await counting(() => server.post(request, '"repeat"'));
    expect([ran, await repeat.text(), repeat.headers.get('idempotent-replayed')]).toEqual([0, first, 'true']);
    const other = await counting(() => server.ask(request.query, 'repeat', 'ada', { n: 2 }));
    expect(other).toMatchObject([0, { code: 'IDEMPOTENCY_KEY_REUSED' }]);
  });

  test("a key belongs to its caller, and one without a caller's id runs nothing", async () => {
    const add = (user: unknown) => counting(() => server.ask('mutation { add }', 'shared', user));
    expect([(await add('ada'))[0], (await add('bob'))[0], (await add(7))[0], (await add(7))[0]]).toEqual([
      1, 1, 1, 0,
    ]);
    for (const nobody of [null, ''])
      expect(await add(nobody)).toMatchObject([0, { code: 'UNAUTHENTICATED' }]);
    expect(await add({ name: 'ada' })).toMatchObject([0, { status: 500 }]);
    expect((await server.ask('mutation { add }', 'k'.repeat(256))).code).toBe('BAD_USER_INPUT');
  });

  test('of concurrent repeats one runs', async () => {
    const begun = once(signals, 'slow');
    const codes: unknown[] = [];
    const [ran] = await counting(async () => {
      const all = Array.from({ length: 8 }, async () =>
        codes.push((await server.ask('mutation { slow }', 'c')).code),
      );
      await until(() => codes.length === 7);
      (await begun)[0](5);
      await Promise.all(all);
    });
    expect([ran, codes]).toEqual([1, [...Array(7).fill('IDEMPOTENCY_KEY_IN_USE'), undefined]]);
    expect((await server.ask('mutation { slow }', 'c')).data).toEqual({ slow: 5 });
  });

  test.each([
    ['fail', 409, 'No.'],
    ['busy', 200, 'The service is down.'],
  ])('the error of %s is replayed as the server formatted it', async (field, status, message) => {
    const first = await server.ask(`mutation { ${field} }`, field);
    expect(first).toMatchObject({ status, errors: [{ message }] });
    const repeat = await counting(() => server.ask(`mutation { ${field} }`, field));
    expect(repeat).toMatchObject([0, { status, errors: first.errors }]);
  });

  test("a query ignores the key, an invalid document doesn't use it up, and a batch's mutations are refused", async () => {
    expect((await server.ask('{ runs }', 'q')).data).not.toEqual((await server.ask('{ runs }', 'q')).data);
    expect((await server.ask('mutation { unknown }', 'q')).status).toBe(400);
    const batch = [{ query: 'mutation { add }' }, { query: '{ runs }' }, { query: 'mutation { add }' }];
    const [ran, answers] = await counting(async (): Promise<any> => (await server.post(batch, 'q')).json());
    const refusal = expect.stringContaining("can't cover a batch");
    expect([ran, answers.map(({ errors }: any) => errors?.[0].message)]).toEqual([
      1,
      [refusal, undefined, refusal],
    ]);
    expect((await server.ask('mutation { add }', 'q')).errors).toBeUndefined();
  });

  test('a mutation starts a workflow of the definitions, once', async () => {
    const { data } = await server.ask('mutation { greet }', 'w');
    expect(data.greet).toMatchObject({ status: 'done', result: 'Hello, Ada' });
    expect((await server.ask('mutation { greet }', 'w')).data).toEqual(data);
    expect(await database.sql(`select from breakwater.run where kind = 'workflow'`)).toHaveLength(1);
  });

  test('a request that was cut short by a crash never runs again', async () => {
    const program = `
      import { ApolloServer, HeaderMap } from '@apollo/server';
      import { breakwaterPlugin } from 'breakwater/apollo';
      const plugins = [await breakwaterPlugin({ idempotencyKeys: { caller: () => 'ada' } })];
      const rootValue = { slow: () => process.kill(process.pid, 'SIGKILL') };
      await new ApolloServer({ typeDefs: ${JSON.stringify(typeDefs)}, rootValue, plugins }).executeOperation({
        query: 'mutation { slow }',
        http: { method: 'POST', headers: new HeaderMap([['idempotency-key', 'crash']]) },
      });`;
    const child = spawn(
      process.execPath,
      ['--conditions=breakwater-source', '--input-type=module', '-e', program],
      {
        env: { DATABASE_URL: database.url, LOG_LEVEL: 'silent' },
        stdio: ['ignore', 'ignore', 'inherit'],
      },
    );
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL');
    const repeat = () => counting(() => server.ask('mutation { slow }', 'crash'));
    // This spares the test the wait for the dead process's lease.
    await database.sql(
      `update breakwater.run set leased_until = now() where kind = 'request' and lease is not null`,
    );
    for (let i = 0; i < 2; i++) expect(await repeat()).toMatchObject([0, { code: 'OUTCOME_UNKNOWN' }]);
  });

  test("another plugin's refusal comes before a replay, and its failure leaves the outcome unknown", async () => {
    await server.ask('mutation { add }', 'guarded', 'eve');
    const hooks = {
      async didResolveOperation({ contextValue }: any) {
        if (contextValue.user === 'eve') throw new GraphQLError('Banned.');
      },
      executionDidStart: async () => ({ executionDidEnd: () => Promise.reject(new Error('Broken.')) }),
    };
    await using other = await startServer({}, [{ requestDidStart: async () => hooks }]);
    expect((await other.ask('mutation { add }', 'guarded', 'eve')).errors![0].message).toBe('Banned.');
    expect(await counting(() => other.ask('mutation { add }', 'broken'))).toMatchObject([1, { status: 500 }]);
    const repeat = await counting(() => server.ask('mutation { add }', 'broken'));
    expect(repeat).toMatchObject([0, { code: 'OUTCOME_UNKNOWN' }]);
  });

  test('a stop waits for the answer of a request whose client has left', async () => {
    const other = await startServer();
    const [client, begun] = [new AbortController(), once(signals, 'slow')];
    const asking = other.post({ query: 'mutation { slow }' }, 'left', client.signal).catch(() => {});
    const [finish] = await begun;
    client.abort();
    await asking;
    let stopped = false;
    const stopping = other[Symbol.asyncDispose]().then(() => (stopped = true));
    await until(() => other.ask('{ runs }', 'any').then(() => false, Boolean));
    expect([(await server.ask('mutation { slow }', 'left')).code, stopped]).toEqual([
      'IDEMPOTENCY_KEY_IN_USE',
      false,
    ]);
    finish(9);
    await stopping;
    expect((await server.ask('mutation { slow }', 'left')).data).toEqual({ slow: 9 });
  });

  test('without the option a key is refused, unless the server says that it deals with keys', async () => {
    await using unaware = await startServer({ idempotencyKeys: undefined });
    const refused = await counting(() => unaware.ask('mutation { add }', 'none'));
    expect(refused).toMatchObject([
      0,
      { errors: [{ message: expect.stringContaining('`idempotencyKeys`') }] },
    ]);
    await using own = await startServer({ idempotencyKeys: false });
    expect((await counting(() => own.ask('mutation { add }', 'none')))[0]).toBe(1);
    await expect(startServer({ idempotencyKeys: true as never })).rejects.toThrow('belongs to a caller');
  });

  test("keys work beside the team's own entity manager, and workflows are refused there", async () => {
    await database.sql(
      'create table counter (id int primary key, value int not null); insert into counter values (1, 0)',
    );
    const orm = await MikroORM.init({ clientUrl: database.url, entities: [Counter] });
    {
      await using other = await startServer({ em: orm.em });
      for (let i = 0; i < 2; i++)
        expect((await other.ask('mutation { bump }', 'em')).data).toEqual({ bump: 1 });
    }
    await expect(startServer({ em: orm.em, definitions: [greet] })).rejects.toThrow('list your entities');
    await orm.close();
  });
});
