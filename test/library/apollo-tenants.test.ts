import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { MikroORM, RequestContext } from '@mikro-orm/postgresql';
import { defineEntity, p } from 'breakwater';
import { breakwaterPlugin } from 'breakwater/apollo';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';

// Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
const { ApolloServer } = await import('@apollo/server');

const current = new AsyncLocalStorage<string>();
const ofTenant = ({ tenant }: any) => ({ tenant });

interface Setup {
  table?: string;
  filters?: any;
  options?: object;
  atStart?: (em: any) => void;
  inRequest?: (em: any, tenant: string) => void;
}

const bySession = (em: any, tenant: string) => em.setSessionContext({ variables: { 'app.tenant': tenant } });
const SETUPS: Record<string, Setup> = {
  'a filter that reads the current tenant': {
    atStart: (em) => em.addFilter({ name: 'own', args: false, cond: () => ({ tenant: current.getStore() }) }),
  },
  'an async filter that reads it': {
    atStart: (em) =>
      em.addFilter({ name: 'own', args: false, cond: async () => ({ tenant: current.getStore() }) }),
  },
  'a filter that each request adds': {
    inRequest: (em, tenant) => em.addFilter({ name: 'own', cond: { tenant } }),
  },
  "a request's filter parameters": {
    filters: { own: { cond: ofTenant, default: true } },
    inRequest: (em, tenant) => em.setFilterParams('own', { tenant }),
  },
  'a session for each transaction': { table: 'guarded', inRequest: bySession },
  'a session on the connection': {
    table: 'guarded',
    options: { sessionContext: 'connection' },
    inRequest: bySession,
  },
};

describeOnPostgres("tenants of a team's own MikroORM", () => {
  const [role, password] = [`team_${crypto.randomUUID().slice(0, 8)}`, crypto.randomUUID()];
  let database: TestDatabase;

  beforeAll(async () => {
    database = await createTestDatabase();
    await database.sql(`
      create role ${role} login password '${password}';
      create table filtered (id int primary key, tenant text, n int, unique (tenant, n)); create table guarded (like filtered including all);
      grant all on filtered, guarded to ${role}; alter table guarded enable row level security;
      create policy own on guarded using (tenant = current_setting('app.tenant', true))`);
  });
  afterAll(async () => {
    await database.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`);
  });

  describe.each(Object.keys(SETUPS))('with %s', (name) => {
    const { table = 'filtered', filters = {}, options, atStart, inRequest } = SETUPS[name]!;
    const Row: any = defineEntity({
      name: 'Row',
      tableName: table,
      filters,
      properties: { id: p.integer().primary(), tenant: p.text(), n: p.integer() },
    });
    let orm: MikroORM, server: InstanceType<typeof ApolloServer>, db: any;

    beforeEach(() => database.sql(`truncate ${table}; insert into ${table} values (1, 'a', 0), (2, 'b', 0)`));
    beforeAll(async () => {
      const clientUrl = Object.assign(new URL(database.url), { username: role, password }).href;
      orm = await MikroORM.init({ clientUrl, entities: [Row], pool: { max: 2 }, ...options });
      const breakwater = await breakwaterPlugin({ em: orm.em });
      db = breakwater.db;
      atStart?.(orm.em);
      const tenants = (rows: any[]) => rows.flatMap((row) => row?.tenant ?? []).join();
      const add = (row: any) => ++row.n;
      server = new ApolloServer({
        typeDefs: `type Query { get: String, find: String, total: Int, read: String, theirs: String,
          update(id: Int): Int, unit(id: Int): Int, alone(id: Int): Int, repeat: Int }`,
        rootValue: {
          get: async () => tenants(await Promise.all([db.get(Row, 1), db.get(Row, 2)])),
          find: async () => tenants(await db.find(Row, {})),
          total: async () => (await db.page(Row, {})).totalCount,
          read: async () => tenants(await db.read((em: any) => em.find(Row, {}))),
          theirs: async () => tenants(await orm.em.find(Row, {})),
          update: async ({ id }: any) => (await db.update(Row, id, (row: any) => void add(row))).n,
          unit: ({ id }: any) => db.unitOfWork(async (tx: any) => add(await tx.get(Row, id))),
          alone: ({ id }: any) => db.unitOfWork(async (tx: any) => add(await tx.em.findOne(Row, id))),
          repeat: () => db.query(`insert into ${table} values (3, 'a', 0)`),
        },
        plugins: [breakwater],
        stopOnTerminationSignals: false,
      });
    });
    afterAll(() => server.stop().finally(() => orm.close()));

    const ask = (tenant: string, query: string): Promise<any> =>
      current.run(tenant, () =>
        RequestContext.create(orm.em, async () => {
          inRequest?.(orm.em, tenant);
          return ((await server.executeOperation({ query })).body as any).singleResult;
        }),
      );

    test('each reads only its own rows, one after another and at once', async () => {
      const check = async (tenant: string) =>
        expect(await ask(tenant, '{ get find total read theirs }')).toEqual({
          data: { get: tenant, find: tenant, total: 1, read: tenant, theirs: tenant },
        });
      for (const tenant of 'aba') await check(tenant);
      await Promise.all('a b b a a b'.split(' ').map(check));
    });

    test('each changes only its own rows', async () => {
      const change = (id: number) => `{ update(id: ${id}) unit(id: ${id}) alone(id: ${id}) }`;
      const [, stolen] = await Promise.all([ask('a', change(1)), ask('b', change(1)), ask('b', change(2))]);
      expect(stolen.data).toEqual({ update: null, unit: null, alone: null });
      expect(await database.sql(`select n from ${table}`)).toEqual([{ n: 3 }, { n: 3 }]);
    });

    test("a key that the program's own SQL finds taken is a conflict", async () => {
      const [{ message, extensions }] = (await ask('a', '{ repeat }')).errors;
      expect([message, extensions]).toEqual(['n is already taken.', { code: 'CONFLICT', field: 'n' }]);
    });

    if (table === 'guarded')
      test("a call without a session doesn't get the last user's", async () => {
        await Promise.all([ask('a', '{ theirs }'), ask('a', '{ theirs find }')]);
        expect(await Promise.all([db.count(Row), db.get(Row, 1), db.query('select * from guarded')])).toEqual(
          [0, null, []],
        );
      });
  });
});
