import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { eq, sql as drizzleSql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import * as column from 'drizzle-orm/pg-core';
import { sql as kyselySql } from 'kysely';
import pg from 'pg';
import { BreakwaterError, task, type Transaction, workflow } from '../../src/index.ts';
import { startTestApp, type TestApp } from '../../src/testing.ts';
import { createTestDatabase, type TestDatabase } from '../support/postgres.ts';
import { drizzleOn } from './recipes/drizzle.ts';
import { kyselyOn } from './recipes/kysely.ts';

const ledger = column.pgTable('ledger', { id: column.text() });
const kinds = column.pgTable('kinds', {
  instant: column.timestamp({ withTimezone: true }),
  local: column.timestamp(),
  day: column.date(),
  big: column.bigint({ mode: 'bigint' }),
  price: column.numeric(),
  data: column.jsonb(),
  words: column.text().array(),
});

interface Library {
  add(id: string): Promise<unknown>;
  raw(sql: string): Promise<any[]>;
  transaction(work: (inner: Library) => Promise<unknown>): Promise<unknown>;
}
const ofKysely = (db: any): Library => ({
  add: (id) => db.insertInto('ledger').values({ id }).execute(),
  raw: async (sql) => (await kyselySql.raw(sql).execute(db)).rows,
  transaction: (work) => db.transaction().execute((trx: any) => work(ofKysely(trx))),
});
const ofDrizzle = (db: any): Library => ({
  add: (id) => db.insert(ledger).values({ id }).execute(),
  raw: async (sql) => (await db.execute(drizzleSql.raw(sql))).rows,
  transaction: (work) => db.transaction((trx: any) => work(ofDrizzle(trx))),
});
const LIBRARIES = {
  Kysely: (tx: Transaction) => ofKysely(kyselyOn(tx)),
  Drizzle: (tx: Transaction) => ofDrizzle(drizzleOn(tx)),
};
type Name = keyof typeof LIBRARIES;

const post = task('post', {
  retry: { attempts: 1 },
  run: ({ library, id }: { library: Name; id: string }, { db }) =>
    db.unitOfWork((tx) => LIBRARIES[library](tx).add(id)),
});
const sale = workflow('sale', async (run, { library, isRefused }: { library: Name; isRefused?: boolean }) => {
  const on = LIBRARIES[library];
  await run.transaction('reserve', {
    run: (tx) =>
      on(tx)
        .add('reserved')
        .then(() => {}),
    undo: (tx) => on(tx).transaction((inner) => inner.add('released')),
  });
  await run.transaction('pay', async (tx) => {
    await on(tx).transaction((inner) => inner.add('paid'));
    post.enqueue(tx, { library, id: 'posted' });
    if (isRefused) throw new BreakwaterError('UNPAID', 'Not paid.');
  });
});
let inStep: (tx: Transaction) => Promise<unknown>;
const oneStep = workflow('one-step', (run) => run.transaction('only', (tx) => inStep(tx).then(() => {})));

/** Drizzle wraps each error of its client. */
const problemOf = (work: Promise<unknown>) =>
  work.then(
    () => 'no error',
    (error) => `${error.message} ${error.cause?.message}`,
  );
const raise = (state: string) => `do $$ begin raise 'as if' using errcode = '${state}'; end $$`;

describe.each(
  process.env.TEST_DATABASE_URL ? ['PostgreSQL', 'the embedded database'] : ['the embedded database'],
)('tx.client on %s', (server) => {
  let database: TestDatabase | undefined;
  let app: TestApp;
  const drain = async () =>
    (await app.db.query<{ id: string }>('delete from ledger returning id')).map(({ id }) => id).sort();

  async function tryStep() {
    const id = await app.db.unitOfWork((tx) => oneStep.enqueue(tx, undefined));
    await app.skipTime(0);
    return oneStep.get(app.db, id);
  }

  beforeAll(async () => {
    if (server === 'PostgreSQL') database = await createTestDatabase();
    const environment = { DATABASE_URL: database?.url, LOG_LEVEL: 'silent' };
    app = await startTestApp({ definitions: [post, sale, oneStep], environment });
    await app.db.query(`create table ledger (id text check (id <> 'bad'));
        create table kinds (instant timestamptz, local timestamp, day date, big bigint, price numeric, data jsonb, words text[]);
        create table secret as select unnest('{a,b}'::text[]) as tenant;
        alter table secret enable row level security;
        create policy own on secret using (tenant = current_setting('app.tenant'))`);
  });
  beforeEach(() => app.db.query('delete from ledger; delete from kinds; delete from breakwater.run'));
  afterAll(() => app.stop().finally(() => database?.drop()));

  describe.each(Object.keys(LIBRARIES) as Name[])('with %s', (library) => {
    const unit = <T>(work: (db: Library, tx: Transaction) => Promise<T>, db = app.db) =>
      db.unitOfWork((tx) => work(LIBRARIES[library](tx), tx));

    test.each([
      [false, ['paid', 'posted', 'reserved']],
      [true, ['released', 'reserved']],
    ])('steps, undos and tasks happen once, wherever they crash (refused: %s)', async (isRefused, rows) => {
      const endings = await app.crashAtEveryPoint(async () => {
        await app.db.unitOfWork((tx) => sale.enqueue(tx, { library, isRefused }));
        await app.skipTime('1m');
        return drain();
      });
      expect(endings.length).toBeGreaterThan(4);
      for (const { ending } of endings) expect(ending).toEqual(rows);
    });

    test("the library's commit commits nothing by itself", async () => {
      const failing = unit(async (db) => {
        await db.transaction((inner) => inner.add('inside'));
        await db.add('after');
        throw new Error('No sale.');
      });
      await expect(failing).rejects.toThrow('No sale.');
      expect(await drain()).toEqual([]);
    });

    test("the library's rollback undoes only its own part, with the tasks enqueued in it", async () => {
      await unit(async (db, tx) => {
        await db.add('before');
        const failing = db.transaction(async (inner) => {
          await inner.add('inside');
          post.enqueue(tx, { library, id: 'posted' });
          await inner.add('bad');
        });
        expect(await problemOf(failing)).toContain('check constraint');
        await db.add('after');
      });
      await app.skipTime(0);
      expect(await drain()).toEqual(['after', 'before']);
    });

    test('a swallowed error fails the step', async () => {
      const swallow = (db: Library) => db.add('good').then(() => db.add('bad').catch(() => {}));
      for (const work of [swallow, (db: Library) => db.transaction(swallow)]) {
        inStep = (tx) => work(LIBRARIES[library](tx));
        expect(await tryStep()).toMatchObject({ status: 'pending' });
        expect(await problemOf(app.db.unitOfWork(inStep))).toContain('check constraint');
      }
      expect(await drain()).toEqual([]);
    });

    test.each(['40001', '40P01'])('%s is retried, whether it is wrapped or swallowed', async (state) => {
      for (const fail of [
        (db: Library) => db.raw(raise(state)),
        (db: Library) => db.transaction((inner) => inner.raw(raise(state))).catch(() => {}),
      ]) {
        let attempts = 0;
        inStep = async (tx) => {
          const db = LIBRARIES[library](tx);
          await db.add(`attempt ${(attempts += 1)}`);
          if (attempts === 1) await fail(db);
        };
        expect(await oneStep.start(app.db, undefined)).toMatchObject({ status: 'done' });
        expect(await drain()).toEqual(['attempt 2']);
      }
    });

    test("the tenant's settings and policies apply", async () => {
      const tenant = app.db.with({ settings: { 'app.tenant': 'b' } });
      let seen: unknown;
      inStep = (tx) =>
        LIBRARIES[library](tx).transaction(async (db) => (seen = await db.raw('table secret')));
      expect(await oneStep.start(tenant, undefined)).toMatchObject({ status: 'done' });
      expect(seen).toEqual([{ tenant: 'b' }]);
    });

    test('it refuses use after the unit of work', async () => {
      const kept = await unit(async (db) => db);
      expect(await problemOf(kept.add('late'))).toContain('has ended');
      expect(await problemOf(kept.transaction((inner) => inner.add('late')))).toContain('has ended');
      expect(await drain()).toEqual([]);
    });

    test("nothing may run beside the library's transaction, whose rollback would undo it", async () => {
      const add = (db: Library) => db.transaction((inner) => inner.add('a'));
      expect(await problemOf(unit((db) => Promise.all([add(db), add(db)])))).toContain('from outside');
      expect(await problemOf(unit((db) => db.transaction(() => db.add('a'))))).toContain('from outside');
      expect(await drain()).toEqual([]);
    });
  });

  test('values are those that node-postgres gives', async () => {
    const row = {
      instant: new Date('2027-01-02T03:04:05.678Z'),
      local: new Date('2027-06-02T23:04:05.678Z'),
      day: '2027-01-02',
      big: 2n ** 62n + 1n,
      price: '0.10',
      data: { list: [1, 'two'] },
      words: ['a "b"', 'c,d'],
    };
    await app.db.unitOfWork(async (tx) => {
      const [viaDrizzle, viaKysely] = [drizzle({ client: tx.client, schema: { kinds } }), kyselyOn<any>(tx)];
      expect(await viaDrizzle.insert(kinds).values(row).returning()).toEqual([row]);
      expect(await viaDrizzle.query.kinds.findFirst()).toEqual(row);
      expect(await viaDrizzle.$count(kinds)).toBe(1);
      expect(await viaDrizzle.delete(kinds).where(eq(kinds.big, row.big))).toMatchObject({ rowCount: 1 });
      expect(await viaKysely.insertInto('kinds').values(row).returningAll().execute()).toEqual([
        { ...row, day: new Date(2027, 0, 2), big: String(row.big) },
      ]);
      expect(await viaKysely.updateTable('kinds').set({ big: 1 }).execute()).toMatchObject([
        { numUpdatedRows: 1n },
      ]);
    });
  });

  if (server === 'PostgreSQL')
    test.each<any>([
      {
        text: `select 1 as a, 2 as a, null as "__proto__", '\\x00ff'::bytea, interval '1 day', '{1.5}'::numeric[]`,
      },
      { text: `select 1 as a, 2::bigint as a, '{"n": 1}'::json`, rowMode: 'array' },
      {
        text: 'select now() is null as a, 1',
        types: { getTypeParser: (id: number) => (text: string) => id + text },
      },
      {
        text: 'select $1::text a, $2::text b, $3::text c, $4::text d',
        values: [new Date(0), [[1], [null]], {}, 1n],
      },
      { text: 'select * from ledger', name: 'named' },
      { text: `insert into ledger values ('a'), ('b')` },
      { text: 'create temporary table scratch () on commit drop' },
      { text: 'set local work_mem = 5000;' },
      { text: '-- nothing' },
    ])('the result of $text is that of node-postgres', async (query) => {
      const client = new pg.Client(database!.url);
      await client.connect();
      await client.query('begin');
      const { command, rowCount, rows, fields } = await client
        .query({ ...query })
        .finally(() => client.end());
      const ours = await app.db.unitOfWork((tx) => tx.client.query(query));
      expect([ours.command, ours.rowCount, ours.rows, ours.fields]).toEqual([
        command,
        rowCount,
        rows,
        fields,
      ]);
    });

  test.each([
    'commit',
    'ROLLBACK',
    ' ;; /* a /* nested */ comment */ --\rEnd work;',
    'abort',
    'commit and chain',
    `prepare/**/transaction 'x'`,
    'select 1; commit',
    `rollback; insert into ledger values ('after')`,
    'begin; commit',
    'begin read only',
    'begin isolation level serializable',
    'begin',
    'rollback to breakwater_1',
    'do $$ begin commit; end $$',
  ])('%j ends nothing, and the unit fails even if it catches the error', async (sql) => {
    const unit = app.db.unitOfWork(async ({ client }) => {
      await client.query(`insert into ledger values ('before')`);
      await client.query(sql).catch(() => {});
      await client.query(`insert into ledger values ('after')`).catch(() => {});
    });
    await expect(unit).rejects.toThrow(/tx\.client|can't commit|invalid transaction termination/);
    expect(await drain()).toEqual([]);
  });

  test.each([
    'commit',
    'ROLLBACK',
    'abort work',
    'rollback and chain',
    `prepare transaction 'x'`,
    `select 1; /* ; */ End -- done`,
    `select '\\'; commit; select ''`,
    `select e'\\''; commit; select ''`,
    `select e''\n'\\''; commit; select ''`,
    'select 1 as a$b$; commit; select 1 as c$b$',
    'select $a$ $$ $a$; commit',
    'create function pg_temp.f() returns int begin atomic select 1; end; end',
  ])('%j is refused in tx.query, tx.em and db.read too', async (sql) => {
    const ways = [
      (tx: Transaction) => tx.query(sql),
      (tx: Transaction) => tx.em.execute(sql),
      () => app.db.read((em) => em.execute(sql)),
    ];
    for (const send of ways) {
      const unit = app.db.unitOfWork(async (tx) => {
        await tx.query(`insert into ledger values ('before')`);
        await send(tx).catch(() => {});
      });
      await expect(unit).rejects.toThrow("can't commit or roll back");
    }
    expect(await drain()).toEqual([]);
  });

  test.each([
    `select '; commit', e'\\'; commit', $x$; commit $$; end$x$ as "; end" -- ; commit`,
    'select case when true then 1 end; select 1 as commit',
    'savepoint a; rollback to a; rollback work to savepoint a',
    'do $$ begin perform 1; end $$',
    'prepare transaction as select 1; deallocate transaction',
    'create function f() returns int begin atomic select case when true then 1 end; end; drop function f',
  ])('%j ends no transaction, so tx.query runs it', async (sql) => {
    await app.db.unitOfWork((tx) => tx.query(`insert into ledger values ('kept'); ${sql}`));
    expect(await drain()).toEqual(['kept']);
  });

  test('it is of no use as the settings of another connection', () =>
    app.db.unitOfWork(({ client }) => {
      const { Promise: _, ...settings } = new pg.Pool(client as never).options;
      expect(() => new pg.Client(settings)).toThrow('another copy of pg');
    }));

  test('words that only look like commands are left alone', async () => {
    await app.db.unitOfWork(async ({ client }) => {
      await client.query(`/* commit */ insert into ledger values ('; rollback') -- ; end`);
      await client.query('prepare transactions as select 1');
      await client.query('deallocate transactions');
    });
    expect(await drain()).toEqual(['; rollback']);
  });

  test('savepoints nest, and a serializable unit accepts a serializable transaction', async () => {
    const work = async (tx: Transaction) => {
      const trx = await kyselyOn<any>(tx).startTransaction().setIsolationLevel('serializable').execute();
      const saved = await trx.savepoint('My "point"').execute();
      for (const id of ['undone', 'undone again']) {
        await ofKysely(saved).add(id);
        await saved.rollbackToSavepoint('My "point"').execute();
      }
      await ofKysely(saved).add('kysely');
      await trx.commit().execute();
      await ofDrizzle(drizzleOn(tx)).transaction(async (outer) => {
        await outer.transaction((inner) => inner.add('undone').then(() => inner.add('bad'))).catch(() => {});
        await outer.transaction((inner) => inner.add('drizzle'));
      });
    };
    await app.db.unitOfWork(work, { isolation: 'serializable' });
    expect(await drain()).toEqual(['drizzle', 'kysely']);
  });

  test('statements that are not awaited commit with the unit, and callbacks and cursors are refused', async () => {
    await app.db.unitOfWork(({ client }) => {
      for (const id of 'abc') void client.query('insert into ledger values ($1)', [id]);
      expect(() => client.query('select 1', () => {})).toThrow('no callbacks');
      expect(() => client.query(new pg.Query('select 1'))).toThrow('stream');
    });
    expect(await drain()).toEqual(['a', 'b', 'c']);
  });

  test("a step's problem is the database's, and not a wrapper's text", async () => {
    inStep = (tx) => LIBRARIES.Drizzle(tx).add('bad');
    await tryStep();
    expect(await app.db.query('select problem from breakwater.run')).toEqual([
      { problem: expect.stringContaining('violates check constraint') },
    ]);
  });
});
