import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { p } from '@mikro-orm/core';
import pg from 'pg';
import { Shutdown } from '../../src/app/shutdown.ts';
import { Cancellation } from '../../src/core/cancellation.ts';
import { createScope, runInScope, type Scope } from '../../src/core/scope.ts';
import { allWaiters } from '../../src/resilience/limiter.ts';
import { startPooler } from '../deploy/pooler.ts';
import { ManualClock } from '../resilience/manual-clock.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { findProgram } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { batchesDuring, entity, failureOf, open, type Opened, times, usePostgres } from './fixture.ts';
import { startSilentLink } from './silent-link.ts';

const [Shelf, Book] = ['Shelf', 'Book'].map((name) => entity(name, { count: p.integer() }));
const library = {
  entities: [Shelf, Book],
  tables: ['shelf', 'book']
    .map(
      (name) =>
        `create table ${name} (id serial primary key, count int not null); insert into ${name} (count) select 0 from generate_series(1, 50)`,
    )
    .join(';'),
};
const busy = (reason: string) => ({ code: 'DATABASE_BUSY', reason });
const addOne = (row: any) => void (row.count += 1);

const asRequest = <T>({ runtime }: Opened, work: () => Promise<T>, scope: Partial<Scope> = {}) =>
  runInScope(createScope(runtime, scope), work);

/** Another program's transaction, which ends with the test. */
async function holding(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`begin; ${statement}`);
  return { release: () => client.query('rollback'), [Symbol.asyncDispose]: () => client.end() };
}

async function opening(url: string, options: Parameters<typeof open>[1]) {
  const opened = await open(url, { ...library, ...options });
  return { ...opened, [Symbol.asyncDispose]: () => opened.database.close() };
}

describeOnPostgres('trouble in one part of the database', () => {
  const suite = usePostgres(library);
  const patient = { lock: '1m', poolWait: '1m', statement: '1m' } as const;
  const blocked = async () =>
    (
      await suite.sql(
        `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
      )
    ).length;

  test('a locked table leaves connections to the others, whatever asks for it, and nothing is lost or doubled', async () => {
    await using opened = await opening(suite.url, { poolSize: 4, timeouts: patient });
    const { db } = opened;
    await using other = await holding(suite.url, 'lock table book');
    const ways = [
      (id: number) => db.get(Book, id),
      (id: number) => db.find(Book, { id }, { limit: id }),
      (id: number) => db.read((em) => em.count(Book, { id })),
      (id: number) => db.update(Book, id, addOne),
      (id: number) => db.query('update book set count = count + 1 where id = $1', [id]),
      () => db.unitOfWork((tx) => tx.create(Book, { count: 1 })),
      (id: number) =>
        db.unitOfWork(async (tx) => {
          await tx.query('update shelf set count = count + 1 where id = $1', [id]);
          await tx.query('update book set count = count + 1 where id = $1', [id]).catch(() => {});
        }),
    ];
    const waiting = Promise.all(ways.flatMap((way) => times(6, (n) => asRequest(opened, () => way(n + 1)))));
    await until(blocked);

    for (let turn = 0; turn < 5; turn++) await db.update(Shelf, 50, addOne);
    expect((await db.get(Shelf, 50))?.count).toBe(5);
    await other.release();
    await waiting;
    const sums =
      'select (select sum(count) from book)::int as books, (select sum(count) from shelf)::int as shelves';
    expect(await suite.sql(sums)).toEqual([{ books: 24, shelves: 11 }]);
  });

  test.each([
    [
      'a unit of work',
      (db: Opened['db']) => db.unitOfWork((tx) => tx.query('update book set count = count')),
    ],
    [
      'a commented query',
      (db: Opened['db']) => db.query(`-- books\nselect ';' from book where id = $1`, [1]),
    ],
  ])('what is stuck takes one turn, even at a pool of one: %s', async (_what, stuck) => {
    await using opened = await opening(suite.url, { poolSize: 1, timeouts: patient });
    const { db, database, runtime } = opened;
    await using other = await holding(suite.url, 'lock table book');
    const ask = (work: () => Promise<unknown>) => asRequest(opened, work, { callerId: 'one token' });
    const first = ask(() => stuck(db));
    const since = runtime.clock.now();
    await until(
      async () => (await ask(() => db.query('select from shelf')), runtime.clock.now() > since + 300),
    );

    const later = times(100, () => ask(() => stuck(db)));
    await until(() => database.status().pools.requests.waiting > 50);
    await ask(() => db.query('select from shelf'));
    expect(database.status().pools.requests.waiting).toBeGreaterThan(20);
    await other.release();
    await Promise.all([first, ...later]);
  });

  test('a locked table keeps nobody from starting, nor from getting past a change to another', async () => {
    const clock = new ManualClock();
    await using other = await holding(suite.url, 'lock table book');
    await using opened = await opening(suite.url, { runtime: { clock }, timeouts: patient });
    const { db } = opened;
    await suite.sql('alter table shelf add column note text');
    expect((await db.update(Shelf, 46, addOne)).count).toBe(1);

    await other.release();
    const sharedCommits = async () => (await batchesDuring(opened, () => db.update(Book, 46, addOne))).length;
    expect(await sharedCommits()).toBe(0);
    await clock.advance(5_000);
    await until(sharedCommits);
  });

  test('once a table has been locked for the lock timeout, its reads are refused without a wait', async () => {
    const clock = new ManualClock();
    await using opened = await opening(suite.url, {
      runtime: { clock },
      timeouts: { ...patient, lock: 500 },
    });
    await using _other = await holding(suite.url, 'lock table book');
    const first = failureOf(opened.db.get(Book, 1));
    await until(
      async () =>
        (
          await suite.sql(
            `select from pg_stat_activity where wait_event_type = 'Lock' and now() - query_start > '20ms' and datname = current_database()`,
          )
        ).length,
    );
    await clock.advance(500);
    expect(await first).toMatchObject(busy('lock'));
    expect(await failureOf(opened.db.get(Book, 2))).toMatchObject(busy('lock'));
  });

  test("a locked row's line is bounded below its table's, and one request counts once", async () => {
    await using opened = await opening(suite.url, { runtime: { maxWaiters: 80 }, timeouts: patient });
    const { db } = opened;
    await using other = await holding(suite.url, 'select from shelf where id = 40 for update');
    const loop = asRequest(opened, () => Promise.all(times(100, () => db.update(Shelf, 40, addOne))));
    const refusals: unknown[] = [];
    const calls = times(40, () =>
      asRequest(opened, () => db.update(Shelf, 40, addOne)).catch((error) => refusals.push(error)),
    );
    await until(() => refusals.length >= 20);
    expect(refusals[0]).toMatchObject(busy('crowd'));
    expect((await asRequest(opened, () => db.update(Shelf, 41, addOne))).count).toBe(1);
    await other.release();
    await Promise.all([loop, ...calls]);
    expect((await db.get(Shelf, 40))?.count).toBe(140 - refusals.length);
    await until(() => allWaiters(opened.runtime).size === 0);
  });

  test('a row that is only popular is OVERLOADED, never DATABASE_BUSY', async () => {
    const runtime = { maxWaiters: 80, clock: new ManualClock() };
    await using opened = await opening(suite.url, { runtime, timeouts: patient });
    const [locked, goOn] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const first = opened.db.unitOfWork((tx) =>
      tx.lock(Shelf, 42).then(() => (locked.resolve(), goOn.promise)),
    );
    await locked.promise;
    const calls = times(40, () =>
      asRequest(opened, () => opened.db.update(Shelf, 42, addOne)).then(
        () => 'ok',
        ({ code }) => code,
      ),
    );
    await calls.at(-1);
    goOn.resolve();
    await first;
    expect(new Set(await Promise.all(calls))).toEqual(new Set(['ok', 'OVERLOADED']));
  });

  test('a line that would take longer than a request has is OVERLOADED at once', async () => {
    const clock = new ManualClock();
    await using opened = await opening(suite.url, { runtime: { clock }, timeouts: patient });
    const [halfway, goOn] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    let turns = 0;
    const buy = () =>
      asRequest(opened, () =>
        opened.db.unitOfWork(async (tx) => {
          await tx.lock(Shelf, 45);
          if (++turns < 50) await clock.advance(250);
          if (turns === 50) await (halfway.resolve(), goOn.promise);
        }),
      );
    const buyers = Promise.all(times(200, buy));
    await halfway.promise;
    const late = failureOf(buy());
    await clock.advance(0);
    goOn.resolve();
    expect(await late).toMatchObject({ code: 'OVERLOADED' });
    await buyers;
  });

  test("one caller's writes leave another its turn at the pool, and a reader that leaves is forgotten", async () => {
    await using opened = await opening(suite.url, { poolSize: 2, timeouts: patient });
    const { db, database } = opened;
    const order: string[] = [];
    const gate = Promise.withResolvers<void>();
    const write = (callerId: string) =>
      asRequest(
        opened,
        () => db.unitOfWork((tx) => tx.query('select 1').then(() => (order.push(callerId), gate.promise))),
        { callerId },
      );
    const greedy = times(30, () => write('greedy'));
    await until(() => database.status().pools.requests.waiting === 28 && order.length === 2);
    const modest = write('modest');
    const cancellation = new Cancellation();
    const leaver = failureOf(asRequest(opened, () => db.read((em) => em.count(Book)), { cancellation }));
    await until(() => database.status().pools.requests.waiting === 30);
    cancellation.cancel(new Error('The client left.'));
    expect((await leaver).message).toContain('The client left.');
    gate.resolve();
    await Promise.all([modest, ...greedy]);
    expect(order.indexOf('modest')).toBeLessThan(15);
  });

  test('where the server gives no more connections, work waits for those that we hold', async () => {
    const role = `limited_${randomUUID().slice(0, 8)}`;
    await suite.sql(`create role ${role} login; grant all on all tables in schema public to ${role};
      grant usage on schema breakwater to ${role}; grant select on all tables in schema breakwater to ${role}`);
    {
      await using opened = await opening(Object.assign(new URL(suite.url), { username: role }).href, {
        timeouts: patient,
      });
      await suite.sql(`alter role ${role} connection limit 1`);
      const add = (db: Opened['db']) =>
        db.unitOfWork((tx) => tx.query('update shelf set count = count + 1 where id = 43'));
      await Promise.all([...times(20, () => add(opened.db)), add(opened.database.background)]);
      expect((await opened.db.get(Shelf, 43))?.count).toBe(21);
    }
    await sql(suite.url, `drop owned by ${role}; drop role ${role}`);
  });

  test('a silent server fails all who wait, then newcomers at once, and is found again', async () => {
    const [link, clock] = [await startSilentLink(suite.url), new ManualClock()];
    await using opened = await opening(link.url, { poolSize: 1, runtime: { clock } });
    const { db, database } = opened;
    link.isSilent = true;
    const calls = [
      ...times(5, (n) => db.find(Book, { id: n }, { limit: n + 1 })),
      db.update(Shelf, 44, addOne),
    ];
    const waiting = Promise.all(calls.map(failureOf));
    await until(() => database.status().pools.requests.waiting > 0);
    await clock.advance(2_750);
    expect(await waiting).toMatchObject(times(6, () => busy('connection')));
    expect(await failureOf(db.count(Shelf))).toMatchObject(busy('connection'));
    expect(await database.isReachable()).toBe(false);

    link.isSilent = false;
    expect(await until(() => clock.advance(250).then(() => db.count(Shelf).catch(() => 0)))).toBe(50);
    link.close();
  });

  test('slow statements are not taken for silence, even if they take all that a pooler has', async () => {
    const [pgbouncer, cleanUp] = [findProgram('pgbouncer'), new Shutdown()];
    await using _pooler = { [Symbol.asyncDispose]: () => cleanUp.run() };
    await using opened = await opening(
      pgbouncer ? await startPooler(pgbouncer, new URL(suite.url), cleanUp) : suite.url,
      {},
    );
    const answers = await Promise.all(times(6, () => opened.db.query('select 1 as one from pg_sleep(3)')));
    expect(answers).toEqual(times(6, () => [{ one: 1 }]));
  });
});
