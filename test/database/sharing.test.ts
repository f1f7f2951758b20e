import { setImmediate } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { defineEntity, p } from '@mikro-orm/core';
import { Shutdown } from '../../src/app/shutdown.ts';
import type { Transaction } from '../../src/database/transaction.ts';
import { startPooler } from '../deploy/pooler.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { startCountingLink } from './counting-link.ts';
import { open, type Opened, times } from './fixture.ts';

const Purse = defineEntity({
  name: 'Purse',
  filters: { tenant: { cond: ({ id }) => ({ tenant: id }) } },
  properties: { id: p.integer().primary(), tenant: p.text(), coins: p.integer(), looks: p.integer() },
});
const Receipt = defineEntity({
  name: 'Receipt',
  properties: { id: p.integer().primary(), purse: () => p.manyToOne(Purse), place: p.integer() },
});
const Mark = defineEntity({
  name: 'Mark',
  properties: { purse: () => p.manyToOne(Purse).primary(), by: p.integer().primary() },
});
const Stamp = defineEntity({
  name: 'Stamp',
  properties: { id: p.integer().primary(), note: p.text().nullable(), version: p.integer().version() },
});
const Token = defineEntity({ name: 'Token', properties: { id: p.integer().primary() } });
const Tally = defineEntity({ name: 'Tally', properties: { id: p.integer().primary(), coins: p.integer() } });
const Vault = defineEntity({
  name: 'Vault',
  properties: { id: p.integer().primary(), tenant: p.text(), coins: p.integer() },
});

const TABLES = `
  create table purse (id int primary key, tenant text not null, coins int not null check (coins >= 0), looks int default 0);
  create table receipt (id serial primary key, purse_id int not null references purse, place int not null);
  create table mark (purse_id int references purse, by int, primary key (purse_id, by));
  create table stamp (id int primary key, note text, version int not null default 7);
  create table token (id int primary key);
  create table tally (id int primary key, coins int not null);
  create table vault (id int primary key, tenant text not null, coins int not null);
  alter table vault enable row level security;
  create policy own on vault using (tenant = current_setting('app.tenant', true))`;

type Db = Opened['db'];

function sharingContract(route: (url: URL, cleanUp: Shutdown) => Promise<string> | string) {
  const cleanUp = new Shutdown();
  let direct: TestDatabase;
  let link: Awaited<ReturnType<typeof startCountingLink>>;
  let db: Db;
  let runtime: Opened['runtime'];
  let lastId = 0;

  beforeAll(async () => {
    direct = await createTestDatabase();
    cleanUp.defer(() => direct.drop());
    link = await startCountingLink(await route(new URL(direct.url), cleanUp));
    cleanUp.defer(() => link.close());
    const opened = await open(link.url, {
      entities: [Purse, Receipt, Mark, Stamp, Token, Tally, Vault],
      tables: TABLES,
      poolSize: 3,
      // Longer than a test may take, so that it ends no wait.
      timeouts: { idleInTransaction: '10m' },
    });
    cleanUp.defer(() => opened.database.close());
    ({ db, runtime } = opened);
  });
  afterAll(() => cleanUp.run());

  /** Each has 10 coins, and is the only one of its tenant. */
  async function purses(count: number) {
    const ids = times(count, () => (lastId += 1));
    await direct.sql(`insert into purse select id, 't' || id, 10 from unnest($1::int[]) as id`, [ids]);
    return ids;
  }
  const rowsOf = (ids: number[]) =>
    direct.sql('select coins, xmin::text as commit from purse where id = any($1) order by id', [ids]);
  const commitsOf = (rows: any[]) => new Set(rows.map(({ commit }) => commit)).size;
  const addOne = (purse: { coins: number }) => void (purse.coins += 1);
  const pay = (id: number, coins = 1, handle = db) =>
    handle.unitOfWork(async (tx) => {
      const purse = (await tx.lock(Purse, id))!;
      purse.coins -= coins;
      tx.create(Receipt, { purse: id, place: purse.coins });
      return purse.coins;
    });

  /** The least of a few tries, as a connection is now and then opened, or told to forget its plans. */
  async function cost(work: () => Promise<unknown>) {
    const tries = [await link.during(work), await link.during(work), await link.during(work)];
    return tries.reduce((least, each) => (each.trips < least.trips ? each : least));
  }

  test('units of work and updates that wait together are one commit', async () => {
    const ids = await purses(20);
    await Promise.all(ids.map((id, i) => (i % 2 ? db.update(Purse, id, addOne) : pay(id))));
    const rows = await rowsOf(ids);
    expect(rows.map(({ coins }) => coins)).toEqual(ids.map((_, i) => (i % 2 ? 11 : 9)));
    const receipts = await direct.sql('select xmin::text as commit from receipt where purse_id = any($1)', [
      ids,
    ]);
    expect([receipts.length, commitsOf([...rows, ...receipts])]).toEqual([10, 1]);
  });

  test('those that lock one row run in order, and are one commit', async () => {
    const [id] = await purses(1);
    expect(await Promise.all(times(10, () => pay(id!)))).toEqual(times(10, (i) => 9 - i));
    const receipts = await direct.sql(
      'select place, xmin::text as commit from receipt where purse_id = $1 order by id',
      [id],
    );
    expect(receipts.map(({ place }) => place)).toEqual(times(10, (i) => 9 - i));
    expect(commitsOf(receipts)).toBe(1);
  });

  test('one that throws, or that the database refuses, fails alone', async () => {
    const ids = await purses(8);
    const thrower = (id: number) =>
      db.unitOfWork(async (tx) => {
        (await tx.lock(Purse, id))!.coins = 0;
        throw new Error('Never mind.');
      });
    const results = await Promise.allSettled(
      ids.map((id, i) => (i === 2 ? thrower(id) : pay(id, i === 5 ? 11 : 1))),
    );
    expect(results.flatMap(({ status }, i) => (status === 'rejected' ? i : []))).toEqual([2, 5]);
    expect((await rowsOf(ids)).map(({ coins }) => coins)).toEqual([9, 9, 10, 9, 9, 10, 9, 9]);
    expect(await direct.sql('select from receipt where purse_id = any($1)', [ids])).toHaveLength(6);
  });

  test('one that throws after an update that the database refuses hears of the update', async () => {
    const [id] = await purses(1);
    const work = async () => {
      await db.update(Purse, id!, (purse) => void (purse.coins = -1));
      throw new Error('Never reached.');
    };
    await expect(db.unitOfWork(work)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test('one whose row was changed elsewhere runs again alone, and the others are one commit', async () => {
    const ids = await purses(6);
    const runs = ids.map(() => 0);
    const [allRead, changed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const units = ids.map((id, i) =>
      db.unitOfWork(async (tx) => {
        const purse = (await tx.get(Purse, id))!;
        runs[i]! += 1;
        if (runs.every(Boolean)) allRead.resolve();
        await changed.promise;
        addOne(purse);
      }),
    );
    await allRead.promise;
    await direct.sql('update purse set coins = 50 where id = $1', [ids[0]]);
    changed.resolve();
    await Promise.all(units);
    const rows = await rowsOf(ids);
    expect(runs).toEqual([2, 1, 1, 1, 1, 1]);
    expect(rows.map(({ coins }) => coins)).toEqual([51, 11, 11, 11, 11, 11]);
    expect(commitsOf(rows.slice(1))).toBe(1);
  });

  test('a slow one holds up neither those of its batch nor later ones', async () => {
    const [slowId, ...ids] = await purses(4);
    const resume = Promise.withResolvers<void>();
    const slow = db.unitOfWork(async (tx) => {
      const purse = (await tx.lock(Purse, slowId!))!;
      await resume.promise;
      addOne(purse);
    });
    await Promise.all(ids.map((id) => pay(id)));
    await Promise.all(ids.map((id) => pay(id)));
    resume.resolve();
    await slow;
    expect((await rowsOf([slowId!, ...ids])).map(({ coins }) => coins)).toEqual([11, 8, 8, 8]);
  });

  test("one that goes alone with a row doesn't wait for a batch that waits for that row", async () => {
    await direct.sql('insert into tally values (1, 10)');
    const inLine = Promise.withResolvers<void>();
    const first = db.unitOfWork(async (tx) => {
      const tally = (await tx.lock(Tally, 1))!;
      await inLine.promise;
      await setImmediate();
      await tx.query('select 1');
      addOne(tally);
    });
    const second = db.unitOfWork(async (tx) => {
      await tx.insertIfAbsent(Tally, { id: 2, coins: 0 });
      inLine.resolve();
      addOne((await tx.lock(Tally, 1))!);
    });
    await Promise.all([first, second]);
    expect(await direct.sql('select coins from tally order by id')).toEqual([{ coins: 12 }, { coins: 0 }]);
  });

  test('many units cost the round trips and the statements of one', async () => {
    const ids = await purses(30);
    const works: Record<string, [trips: number, work: (id: number) => Promise<unknown>]> = {
      read: [1, (id) => db.get(Purse, id)],
      update: [2, (id) => db.update(Purse, id, addOne)],
      // Not of its coins, whose check must see every value on the way.
      'update of one row': [2, () => db.update(Purse, ids[0]!, (purse) => void (purse.looks += 1))],
      create: [2, (id) => db.unitOfWork((tx) => tx.create(Receipt, { purse: id, place: 0 }))],
      'get and change': [3, (id) => db.unitOfWork(async (tx) => addOne((await tx.get(Purse, id))!))],
      'lock, change and create': [3, (id) => pay(id)],
    };
    for (const [name, [trips, work]] of Object.entries(works)) {
      const one = await cost(() => work(ids[0]!));
      expect({ name, trips: one.trips }).toEqual({ name, trips });
      expect({ name, ...(await cost(() => Promise.all(ids.map((id) => work(id))))) }).toEqual({
        name,
        ...one,
      });
    }
  });

  test('a batch whose units have all finished commits without waiting for the event loop', async () => {
    const [id] = await purses(1);
    const order: string[] = [];
    const stop = runtime.events.on('database.batch', () => order.push('commit'));
    await db.update(Purse, id!, (purse) => {
      addOne(purse);
      void setImmediate().then(() => order.push('immediate'));
    });
    stop();
    expect(order).toEqual(['commit', 'immediate']);
  });

  test('an insert after a lock costs no round trip while keys are free, and a taken key is still found', async () => {
    const ids = await purses(30);
    let lastStamp = 0;
    const stamp = (purse: number, id = (lastStamp += 1)) =>
      db.unitOfWork(async (tx) => {
        const locked = (await tx.lock(Purse, purse))!;
        const made = await tx.insertIfAbsent(Stamp, { id });
        if (made) addOne(locked);
        return made && { ...made };
      });
    expect((await cost(() => stamp(ids[0]!))).trips).toBe(2);
    expect((await cost(() => Promise.all(ids.map((id) => stamp(id))))).trips).toBe(2);
    expect(await stamp(ids[0]!, 1000)).toEqual({ id: 1000, note: null, version: 7 });

    let id = 1004;
    await db.unitOfWork(async (tx) => {
      await tx.lock(Purse, ids[0]!);
      while (await tx.insertIfAbsent(Stamp, { id })) id -= 1;
    });
    expect(id).toBe(1000);
    // Now that a key was taken, each is checked first.
    expect((await cost(() => stamp(ids[0]!))).trips).toBe(3);
  });

  test('a key that was wrongly predicted to be free costs its batch one more try', async () => {
    const ids = await purses(30);
    const claim = (purse: number, id: number) =>
      db.unitOfWork(async (tx) => {
        const locked = (await tx.lock(Purse, purse))!;
        return (await tx.insertIfAbsent(Token, { id })) ? (locked.coins += 1) : undefined;
      });
    await claim(ids[0]!, 7);
    let answers: unknown[] = [];
    const { trips } = await link.during(async () => {
      answers = await Promise.all(ids.map((id, i) => (i % 10 === 9 ? pay(id) : claim(id, i))));
    });
    const coins = ids.map((_, i) => (i % 10 === 9 ? 9 : i === 0 ? 12 : i === 7 ? 10 : 11));
    expect(answers).toEqual(coins.with(7, undefined as never));
    expect((await rowsOf(ids)).map((row) => row.coins)).toEqual(coins);
    expect(trips).toBeLessThan(14);
  });

  test('an error that rests on a wrong prediction never reaches the caller', async () => {
    const [id] = await purses(1);
    const insert = (next: (made: unknown) => unknown) =>
      db.unitOfWork(
        async (tx) => {
          await tx.lock(Purse, id!);
          return next(await tx.insertIfAbsent(Tally, { id: 100, coins: 0 }));
        },
        { retries: 0 },
      );
    await insert(() => {});
    const seen: boolean[] = [];
    await insert((made) => {
      seen.push(made !== null);
      if (made) throw new Error('It was there already.');
    });
    expect(seen).toEqual([true, false]);
  });

  test.each<[string, (tx: Transaction, hot: number, own: number) => Promise<unknown>]>([
    ['inserts if absent', (tx, purse, by) => tx.insertIfAbsent(Mark, { purse, by })],
    [
      'locks another row',
      async (tx, _, own) => {
        const purse = (await tx.lock(Purse, own))!;
        return purse.coins > 0 && (purse.coins -= 1);
      },
    ],
    ['reads another row', async (tx, _, own) => (await tx.get(Purse, own))!.coins > 0],
  ])('many units take few round trips if each locks one row and then %s', async (_, next) => {
    const [hot, ...ids] = await purses(61);
    // For the first of them, and for two in the middle, the answer is no.
    const refused = [ids[0]!, ids[20]!, ids[21]!];
    await direct.sql('insert into mark select $1, unnest($2::int[])', [hot, refused]);
    await direct.sql('update purse set coins = 0 where id = any($1)', [refused]);
    let places: (number | undefined)[] = [];
    const { trips } = await link.during(async () => {
      places = await Promise.all(
        ids.map((own) =>
          db.unitOfWork(async (tx) => {
            const purse = (await tx.lock(Purse, hot!))!;
            return (await next(tx, hot!, own)) ? (purse.coins += 1) : undefined;
          }),
        ),
      );
    });
    expect(ids.filter((_id, i) => places[i] === undefined)).toEqual(refused);
    expect(places.filter(Boolean)).toEqual(times(57, (i) => 11 + i));
    expect(await rowsOf([hot!])).toMatchObject([{ coins: 67 }]);
    expect(trips).toBeLessThan(20);
  });

  test('many units on one row that add and remove the same few rows keep its count true', async () => {
    const [hot] = await purses(1);
    const toggle = (by: number, adds: boolean) =>
      db.unitOfWork(async (tx) => {
        const purse = (await tx.lock(Purse, hot!))!;
        const mark = await (adds ? tx.insertIfAbsent(Mark, { purse, by }) : tx.lock(Mark, [hot!, by]));
        if (mark && !adds) tx.remove(mark);
        const change = mark ? (adds ? 1 : -1) : 0;
        purse.coins += change;
        return change;
      });
    const changes = await Promise.all(times(60, (i) => toggle((i * 5) % 13, i % 4 !== 3)));
    const { length } = await direct.sql('select from mark where purse_id = $1', [hot]);
    expect(changes.reduce((sum: number, change) => sum + change, 0)).toBe(length);
    expect(await rowsOf([hot!])).toMatchObject([{ coins: 10 + length }]);
  });

  test('updates inside a unit of work cost one statement each', async () => {
    const updating = async (count: number) => {
      const ids = await purses(count);
      const { statements } = await cost(() =>
        db.unitOfWork(async () => {
          for (const id of ids) await db.update(Purse, id, addOne);
        }),
      );
      expect(new Set((await rowsOf(ids)).map(({ coins }) => coins))).toEqual(new Set([13]));
      return statements;
    };
    expect((await updating(60)) - (await updating(20))).toBe(40);
  });

  describe.each([
    ['a filter', (id: number) => db.with({ filters: { tenant: { id: `t${id}` } } }), Purse],
    ['a policy', (id: number) => db.with({ settings: { 'app.tenant': `t${id}` } }), Vault],
  ] as [string, (id: number) => Db, any][])('tenants by %s', (_, tenant, Holding) => {
    test('share round trips, and never a row', async () => {
      const ids = await purses(12);
      await direct.sql('insert into vault select id, tenant, coins from purse where id = any($1)', [ids]);
      const strangerTo = (id: number) => tenant(id === ids[0] ? ids[1]! : ids[0]!);
      const both = (call: (handle: Db, id: number) => Promise<any>) =>
        Promise.all(ids.flatMap((id) => [call(tenant(id), id), call(strangerTo(id), id)]));

      const read = async () => {
        const rows = await both((handle, id) => handle.get(Holding, id));
        expect(rows.map((row) => row?.tenant)).toEqual(ids.flatMap((id) => [`t${id}`, undefined]));
      };
      let rounds = 0;
      const update = async () => {
        rounds += 1;
        const answers = await both((handle, id) =>
          handle.update(Holding, id, addOne as never).then(
            ({ coins }: any) => coins,
            ({ code }) => code,
          ),
        );
        expect(answers).toEqual(ids.flatMap(() => [10 + rounds, 'NOT_FOUND']));
      };
      expect([(await cost(read)).trips, (await cost(update)).trips]).toEqual([1, 2]);
    });
  });
}

describeOnPostgres('sharing a commit', () => {
  describe('directly', () => sharingContract(({ href }) => href));
  describeWithProgram('pgbouncer', 'pgbouncer', 'behind PgBouncer', (pgbouncer) =>
    sharingContract((url, cleanUp) => startPooler(pgbouncer, url, cleanUp)),
  );
});
