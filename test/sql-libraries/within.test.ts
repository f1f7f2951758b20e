import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { createBreakwater, signal, task, type Transaction, workflow } from '../../src/index.ts';
import { startTestApp, type TestApp } from '../../src/testing.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { generatePrismaClient, type InTransaction, LIBRARIES, prismaOn } from './libraries.ts';
import { inKysely, kyselyOn } from './recipes/kysely.ts';

let noted: unknown[] = [];
let duringErrand: () => Promise<unknown>;
const paid = signal<unknown>('paid');
const echo = workflow('echo', async (_run, input: unknown) => input);
const waiter = workflow('waiter', (run, key: string) => run.waitFor('payment', paid, { key }));
const note = task('note', {
  retry: { attempts: 1 },
  key: ({ key }: any) => key,
  run: ({ value }: any) => void noted.push(value),
});
const whose = task('whose', {
  retry: { attempts: 1 },
  async run(_: void, { db }) {
    noted.push(...(await db.query(`select current_setting('app.tenant', true) as tenant`)));
  },
});
const errand = task('errand', { retry: { attempts: 1 }, run: () => duringErrand() });
const freeErrand = task('free-errand', {
  retry: { attempts: 1 },
  idempotent: true,
  run: () => duringErrand(),
});
const meddler = workflow('meddler', (run, where: 'step' | 'body') =>
  where === 'step' ? run.step('meddle', () => duringErrand()) : duringErrand(),
);
const definitions = [paid, echo, waiter, note, whose, errand, freeErrand, meddler];

const ISOLATIONS = ['read committed', 'repeatable read', 'serializable'] as const;

describeOnPostgres('within', () => {
  const role = `guest_${randomUUID().slice(0, 8)}`;
  let database: TestDatabase;
  let other: TestDatabase;
  let app: TestApp;
  let pool: pg.Pool;
  let otherPool: pg.Pool;

  const runs = () => database.sql(`select name, input from breakwater.run where kind <> 'schedule'`);
  const resultOf = async (definition: typeof waiter | typeof echo, id: string, db = app.db) =>
    ((await definition.get(db, id)) as any)?.result;
  const stored = async () =>
    (await runs()).length + (await database.sql('select from breakwater.signal')).length;

  beforeAll(async () => {
    [database, other] = await Promise.all([
      createTestDatabase(),
      createTestDatabase(),
      generatePrismaClient(),
    ]);
    app = await startTestApp({
      definitions,
      environment: { DATABASE_URL: database.url, LOG_LEVEL: 'silent' },
    });
    await database.sql(`create table sale (id text primary key); create role ${role}`);
    const types = { getTypeParser: () => () => 'a host that parses every type in its own way' };
    pool = new pg.Pool({ connectionString: database.url, types });
    otherPool = new pg.Pool({ connectionString: other.url });
  });
  beforeEach(async () => {
    noted = [];
    await database.sql(
      'delete from sale; delete from breakwater.run; delete from breakwater.entry; delete from breakwater.signal',
    );
  });
  afterAll(async () => {
    expect(await database.sql('select from breakwater.staged')).toEqual([]);
    await Promise.all([app.stop(), pool.end(), otherPool.end()]);
    await database.sql(`drop owned by ${role}; drop role ${role}`);
    await Promise.all([database.drop(), other.drop()]);
  });

  describe.each(Object.keys(LIBRARIES))('in a transaction of %s', (library) => {
    let transaction: InTransaction;
    beforeAll(async () => {
      transaction = await LIBRARIES[library]!(pool);
    });

    const enqueueAll = (value: unknown) => (tx: Transaction) => {
      note.enqueue(tx, { value });
      paid.send(tx, 'key', value);
      waiter.enqueue(tx, 'key', { id: 'waiter' });
      return echo.enqueue(tx, value);
    };

    test('workflows, tasks and signals exist from its commit on, with their exact values', async () => {
      const value = { text: `'"\\ $1 ? %s 😀\0\ud800`, at: new Date(1), big: 2n ** 70n, list: [null, -0] };
      const id = await transaction(async ({ client, run }) => {
        await run(`insert into sale values ('a')`);
        const id = await app.within(client, enqueueAll(value));
        expect(await stored()).toBe(0);
        return id;
      });
      expect(await echo.get(app.db, id)).toMatchObject({ status: 'pending' });
      await app.skipTime(0);
      expect([noted[0], await resultOf(echo, id), await resultOf(waiter, 'waiter')]).toEqual([
        value,
        value,
        value,
      ]);
      expect(await database.sql('select * from sale')).toEqual([{ id: 'a' }]);
    });

    test('a rollback leaves nothing', async () => {
      const failing = transaction(async ({ client }) => {
        await app.within(client, enqueueAll(1));
        throw new Error('No sale.');
      });
      await expect(failing).rejects.toThrow('No sale.');
      expect(await stored()).toBe(0);
    });

    test('a rollback to a savepoint takes back only what followed it', async () => {
      await transaction(async ({ client, run }) => {
        await app.within(client, (tx) => note.enqueue(tx, { key: 1, value: 'before' }));
        await run('savepoint a');
        await app.within(client, enqueueAll('undone'));
        await run('rollback to a');
        await app.within(client, (tx) => note.enqueue(tx, { key: 1, value: 'after' }));
        await run('release a');
      });
      expect(await stored()).toBe(2);
      await app.skipTime(0);
      expect(noted).toEqual(['before', 'after']);
    });

    test.each(ISOLATIONS)(
      'at %s, a signal reaches every run that began to wait before the commit',
      async (level) => {
        await transaction(async ({ client }) => {
          await app.within(client, (tx) => paid.send(tx, 'late', 7));
          for (const id of ['a', 'b']) await waiter.start(app.db, 'late', { id });
          await app.skipTime(0);
        }, level);
        // Once one run has taken a signal, it reaches only those that were waiting when it was sent.
        await database.sql('update breakwater.signal set taken = true');
        await app.skipTime(0);
        expect([await resultOf(waiter, 'a'), await resultOf(waiter, 'b')]).toEqual([7, 7]);
      },
    );

    test.each(ISOLATIONS)(
      'at %s, an id stays free until the commit, and a duplicate is dropped',
      async (level) => {
        await transaction(async ({ client }) => {
          await app.within(client, (tx) => {
            echo.enqueue(tx, 'second', { id: 'taken' });
            for (const value of [3, 1, 2]) note.enqueue(tx, { key: 1, value });
            for (const input of ['first', 'second']) echo.enqueue(tx, input, { id: 'free' });
          });
          await app.within(client, (tx) => echo.enqueue(tx, 'third', { id: 'free' }));
          expect(await echo.start(app.db, 'first', { id: 'taken' })).toMatchObject({ status: 'done' });
        }, level);
        await app.skipTime(0);
        expect([await resultOf(echo, 'taken'), await resultOf(echo, 'free')]).toEqual(['first', 'first']);
        expect(noted).toEqual([3, 1, 2]);
      },
    );

    test('a client on another database is refused', async () => {
      const elsewhere = await LIBRARIES[library]!(otherPool);
      const enqueue = () => elsewhere(({ client }) => app.within(client, enqueueAll(1)));
      await expect(enqueue()).rejects.toThrow('another database');
      await using _ = await startTestApp({ definitions, environment: { DATABASE_URL: other.url } });
      await expect(enqueue()).rejects.toThrow('another database');
      await _.stop();
      await other.sql('drop schema breakwater cascade');
    });

    test('a role without rights is told the grants, which are enough', async () => {
      await database.sql(`drop owned by ${role}`);
      const enqueue = () =>
        transaction(async ({ client, run }) => {
          await run(`set local role ${role}`);
          await app.within(client, enqueueAll(1));
        });
      const { message } = (await enqueue().catch((error) => error)) as Error;
      const [first, second] = message.match(/grant .*?;/g)!.map((grant) => grant.replace('ROLE', role));
      await database.sql(first!);
      await expect(enqueue()).rejects.toThrow(message);
      await database.sql(second!);
      await enqueue();
      expect(await stored()).toBe(4);
    });

    test("any other error stays the library's own", async () => {
      const readOnly = transaction(async ({ client, run }) => {
        await run('set transaction read only');
        await app.within(client, enqueueAll(1));
      });
      await expect(readOnly).rejects.toThrow(/read-only transaction|Failed query/);
    });
  });

  describe('with any client', () => {
    let transaction: InTransaction;
    beforeAll(async () => {
      transaction = await LIBRARIES.pg!(pool);
    });
    const commitNote = (value: unknown) =>
      transaction(({ client }) => app.within(client, (tx) => note.enqueue(tx, { value })));

    test("the caller's settings, and a role that it takes later, make no difference", async () => {
      await transaction(async ({ client, run }) => {
        await run(`create schema own; create function own.clock_timestamp() returns timestamptz language sql as 'select null::timestamptz';
          set local search_path = own, pg_catalog; set local datestyle = german; set local timezone = 'Asia/Seoul';
          set local row_security = off; set local session_replication_role = replica; set constraints all immediate`);
        await app.within(client, (tx) => echo.enqueue(tx, 'second', { id: 'a' }));
        await echo.start(app.db, 'first', { id: 'a' });
        await app.within(client, (tx) => note.enqueue(tx, { value: 1 }));
        await run(`set local role ${role}`);
      });
      await app.skipTime(0);
      expect([noted, await resultOf(echo, 'a')]).toEqual([[1], 'first']);
    });

    test('a key keeps the order of the commits, and an open transaction holds up nothing', async () => {
      await transaction(async ({ client }) => {
        await app.within(client, (tx) => note.enqueue(tx, { key: 1, value: 'third' }));
        await app.db.unitOfWork((tx) => note.enqueue(tx, { key: 1, value: 'first' }));
        await app.skipTime(0);
        expect(noted).toEqual(['first']);
        await app.db.unitOfWork((tx) => note.enqueue(tx, { key: 1, value: 'second' }));
        await database.sql('begin; lock table breakwater.run, breakwater.entry, breakwater.signal; commit');
      });
      await app.db.unitOfWork((tx) => note.enqueue(tx, { key: 1, value: 'fourth' }));
      await app.skipTime(0);
      expect(noted).toEqual(['first', 'second', 'third', 'fourth']);
    });

    test('serializable callers that only enqueue and signal never conflict', async () => {
      const work = (tx: Transaction) => (paid.send(tx, 'key', 1), echo.enqueue(tx, 1));
      await database.sql('vacuum analyze breakwater.staged');
      await Promise.all(
        Array.from({ length: 40 }, () =>
          transaction(({ client }) => app.within(client, work), 'serializable'),
        ),
      );
      expect(await stored()).toBe(80);
    });

    test("a task's delay is kept", async () => {
      await transaction(({ client }) =>
        app.within(client, (tx) => note.enqueue(tx, { value: 1 }, { delay: '1h' })),
      );
      await app.skipTime('59m');
      expect(noted).toEqual([]);
      await app.skipTime('2m');
      expect(noted).toEqual([1]);
    });

    test('the third argument names the tenant, as db.with() does', async () => {
      const [a, b] = ['a', 'b'].map((tenant) => ({ tenant, settings: { 'app.tenant': tenant } }));
      await transaction(async ({ client }) => {
        for (const lens of [a, b])
          await app.within(client, (tx) => waiter.enqueue(tx, 'key', { id: 'same' }), lens);
        await app.within(client, (tx) => (whose.enqueue(tx), paid.send(tx, 'key', 'for b')), b);
        await expect(app.within(client, () => {}, { tenants: 'a' } as never)).rejects.toThrow('"tenants"');
      });
      await app.skipTime(0);
      expect(noted).toEqual([{ tenant: 'b' }]);
      expect(await waiter.get(app.db.with(a!), 'same')).toMatchObject({ status: 'pending' });
      expect(await resultOf(waiter, 'same', app.db.with(b!))).toBe('for b');
    });

    test('a function that throws enqueues nothing, and an async one is awaited', async () => {
      await transaction(async ({ client, run }) => {
        const failing = (tx: Transaction) => {
          note.enqueue(tx, { value: 'thrown' });
          throw new Error('Changed my mind.');
        };
        await expect(app.within(client, failing)).rejects.toThrow('Changed my mind.');
        await expect(app.within(client, async (tx) => failing(tx))).rejects.toThrow('Changed my mind.');
        await app.within(client, async (tx) => {
          await run('select 1');
          note.enqueue(tx, { value: 'awaited' });
        });
      });
      await app.skipTime(0);
      expect(noted).toEqual(['awaited']);
    });

    test('a call that is not awaited still belongs to the transaction', async () => {
      const client = await pool.connect();
      await client.query('begin');
      const forgotten = app.within(client, (tx) => note.enqueue(tx, {}));
      await Promise.all([client.query('rollback'), forgotten]).finally(() => client.release());
      expect(await stored()).toBe(0);
    });

    test('tx only enqueues and sends, and only until the function ends', async () => {
      await transaction(async ({ client }) => {
        const kept = await app.within(client, (tx) => tx);
        expect(() => app.run(() => note.enqueue(kept, {}))).toThrow('after the function given to within()');
        await expect(app.within(client, (tx) => tx.query('select 1'))).rejects.toThrow('has no query()');
        await expect(app.within(client, (tx) => tx.afterCommit(() => {}))).rejects.toThrow(
          'has no afterCommit()',
        );
        await expect(app.within(client, () => app.db.query('select 1'))).rejects.toThrow('within()');
        await expect(app.within(client, () => echo.start(app.db, 1))).rejects.toThrow(
          'inside a database transaction',
        );
      });
      expect(await stored()).toBe(0);
    });

    test("a library's own transaction or database, in place of `tx` or `db`, is refused with the way out", async () => {
      const enlisting = [
        (tx: never) => echo.enqueue(tx, 1),
        (tx: never) => note.enqueue(tx, {}),
        (tx: never) => paid.send(tx, 'key', 1),
      ];
      const asking = [
        (db: never) => echo.start(db, 1),
        (db: never) => echo.get(db, 'id'),
        (db: never) => echo.cancel(db, 'id'),
      ];
      await transaction(async ({ client }) => {
        const kept = await app.within(client, (tx) => tx);
        for (const call of enlisting) {
          for (const other of [client, pool, app.db, undefined] as never[]) {
            expect(() => call(other)).toThrow('breakwater.within(client, (tx) =>');
            expect(() => app.run(() => call(other))).toThrow('breakwater.within(client, (tx) =>');
          }
          expect(() => call(kept as never)).toThrow('outside the function that was given its `tx`');
        }
        for (const call of asking)
          for (const other of [client, pool, app, kept, undefined] as never[]) {
            await expect(call(other)).rejects.toThrow('breakwater.db');
            await expect(app.run(() => call(other))).rejects.toThrow('breakwater.db');
          }
      });
      expect(await stored()).toBe(0);
    });

    test('a pool, and what is no client, are refused', async () => {
      const work = (tx: Transaction) => note.enqueue(tx, {});
      await expect(app.within(pool, work)).rejects.toThrow('was given a pool');
      for (const client of [undefined, null, {}, 'postgres://'])
        await expect(app.within(client as never, work)).rejects.toThrow("can't use its first argument");
      await expect(app.within((() => {}) as never, work)).rejects.toThrow('returned no promise');
      await expect(app.within(database.sql, undefined as never)).rejects.toThrow('needs a function');
      expect(await stored()).toBe(0);
    });

    test('outside a transaction, all the work is one statement and one commit', async () => {
      let statements = 0;
      const send = async (sql: string, parameters: string[]) => {
        statements += 1;
        await pool.query(sql, parameters);
      };
      await app.within(send, (tx) => {
        for (let value = 0; value < 500; value += 1) note.enqueue(tx, { key: 1, value });
        paid.send(tx, 'key', 1);
      });
      expect([statements, await stored()]).toEqual([1, 501]);
    });

    test("in a unit of work it joins that unit, and refuses any transaction but the unit's", async () => {
      const sell = (tx: Transaction, value: string) =>
        kyselyOn(tx)
          .transaction()
          .execute(async (trx) => {
            await app.within(inKysely(trx), (inner) => whose.enqueue(inner));
            if (value === 'undone') throw new Error('No sale.');
          });
      await app.db.with({ settings: { 'app.tenant': 'a' } }).unitOfWork(async (tx) => {
        await sell(tx, 'kept');
        await expect(sell(tx, 'undone')).rejects.toThrow('No sale.');
      });
      await expect(app.db.unitOfWork(() => commitNote(1))).rejects.toThrow('another transaction');
      await app.skipTime(0);
      expect(noted).toEqual([{ tenant: 'a' }]);
    });

    test('code that may be repeated is refused, unless it is idempotent, and then keeps its tenant', async () => {
      const problems: string[] = [];
      duringErrand = () =>
        transaction(({ client }) => app.within(client, (tx) => whose.enqueue(tx))).catch((error) =>
          problems.push(error.message),
        );
      await app.db.with({ settings: { 'app.tenant': 'a' } }).unitOfWork((tx) => {
        errand.enqueue(tx);
        freeErrand.enqueue(tx);
      });
      await app.skipTime(0);
      await meddler.start(app.db, 'step');
      await expect(meddler.start(app.db, 'body')).rejects.toThrow("within() was called in a workflow's body");
      expect(problems.slice(0, 2)).toEqual([
        expect.stringMatching(/within\(\) commits by itself.*idempotent/),
        expect.stringContaining('run.transaction()'),
      ]);
      expect(noted).toEqual([{ tenant: 'a' }]);
    });

    test('another replica runs the work by itself, and reports its start once', async () => {
      const environment = { NODE_ENV: 'test', LOG_LEVEL: 'error', DATABASE_URL: database.url };
      await using worker = await createBreakwater({ definitions, environment });
      const started: unknown[] = [];
      worker.events.on('workflow.started', ({ id }) => started.push(id));
      await transaction(({ client }) => app.within(client, (tx) => waiter.enqueue(tx, 'key', { id: 'a' })));
      await until(async () => (await database.sql('select from breakwater.entry')).length > 0);
      await transaction(({ client }) => worker.within(client, (tx) => paid.send(tx, 'key', 7)));
      expect(await until(() => resultOf(waiter, 'a'))).toBe(7);
      expect(started).toEqual(['a']);
    });

    test('Prisma runs on tx.client too', async () => {
      const sell = (id: string) =>
        app.db.unitOfWork(async (tx) => {
          const prisma = await prismaOn(tx.client);
          await prisma.$transaction((trx: any) => trx.sale.create({ data: { id } }));
          if (id === 'undone') throw new Error('No sale.');
        });
      await sell('kept');
      await expect(sell('undone')).rejects.toThrow('No sale.');
      expect(await database.sql('select * from sale')).toEqual([{ id: 'kept' }]);
    });
  });
});
