import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { defineEntity, p, raw, Type } from '@mikro-orm/core';
import { createRuntime } from '../../src/core/runtime.ts';
import type { Database } from '../../src/database/database.ts';
import { toPlain } from '../../src/database/mapping/snapshot.ts';
import { openDatabase } from '../../src/database/open-database.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { stored, times } from './fixture.ts';

class Code {
  constructor(public text: string) {}
}

class CodeType extends Type<Code, string> {
  convertToDatabaseValue = (code: Code) => code.text;
  convertToJSValue = (text: string) => new Code(text);
}

const id = () => p.integer().primary();
const Money = defineEntity({ name: 'Money', embeddable: true, properties: { cents: p.integer() } });
const Purse = defineEntity({
  name: 'Purse',
  properties: {
    id: id(),
    inline: () => p.embedded(Money),
    nested: () => p.embedded(Money).object(),
    list: () => p.embedded(Money).array(),
    version: p.datetime().version(),
  },
});
const Counter = defineEntity({
  name: 'Counter',
  tableName: 'counters',
  properties: { id: id(), count: p.integer() },
});
const Assorted = defineEntity({
  name: 'Assorted',
  properties: {
    id: p.bigint().primary(),
    price: p.decimal().scale(2),
    on: p.boolean(),
    at: p.datetime(),
    bytes: p.blob(),
    data: p.json(),
    code: p.type(CodeType),
    counter: () => p.manyToOne(Counter).ref(),
    counterId: () => p.manyToOne(Counter).mapToPk().fieldName('other_id').nullable(),
  },
});
const Profile = defineEntity({
  name: 'Profile',
  properties: {
    id: id(),
    visits: p.integer(),
    bio: p.text().lazy(),
    doubled: p.integer().formula((columns) => `${columns.visits} * 2`),
    version: p.integer().version(),
  },
});
const Vehicle = defineEntity({
  name: 'Vehicle',
  inheritance: 'tpt',
  abstract: true,
  properties: { id: id(), trips: p.integer() },
});
const Van = defineEntity({ name: 'Van', extends: Vehicle, properties: { load: p.integer() } });

const TABLES = `
  create table purse (id int primary key, inline_cents int, nested jsonb, list jsonb, version timestamptz default now());
  insert into purse values (1, 100, '{"cents": 100}', '[{"cents": 100}]');
  create table counters (id int primary key, count int);
  insert into counters values (1, 0), (2, 0);
  create table assorted (id bigint primary key, price numeric(10, 2), "on" boolean, at timestamp, bytes bytea, data jsonb, code text, counter_id int, other_id int);
  insert into assorted values (9007199254740993, 1.5, true, '2027-01-04 05:06', '\\x01', '"123"', 'A', 1, 2);
  create table profile (id int primary key, visits int, bio text, version int default 1);
  insert into profile values (1, 0, 'a'), (2, 0, 'a'), (3, 0, 'a');
  create function trim_bio() returns trigger language plpgsql as $$ begin new.bio = trim(new.bio); return new; end $$;
  create trigger trim_bio before update on profile for each row execute function trim_bio();
  create table vehicle (id int primary key, trips int);
  create table van (id int primary key references vehicle, load int);
  insert into vehicle values (1, 0);
  insert into van values (1, 0)`;

describeOnPostgres('the kinds of entity that MikroORM allows', () => {
  let target: TestDatabase;
  let database: Database;
  let db: any;
  beforeAll(async () => {
    target = await createTestDatabase();
    await target.sql(TABLES);
    const settings = { url: target.url, poolSize: 5, backgroundPoolSize: 1, mayMigrate: false };
    const entities = [Money, Purse, Counter, Assorted, Profile, Vehicle, Van];
    database = await openDatabase(createRuntime(), { settings, entities, retry: { delay: 1, jitter: 0 } });
    await database.mapEntities();
    db = database.db;
  });
  afterAll(async () => {
    await database.close();
    await target.drop();
  });

  test('embeddables are undone, written under a version with microseconds, and shared with nobody', async () => {
    const add = (cents: number, refuse = false) =>
      db.update(Purse, 1, (purse) => {
        for (const money of [purse.inline, purse.nested, purse.list[0]]) money.cents += cents;
        if (refuse) throw new Error('refused');
      });
    const holding = (cents: number) => ({ inline: { cents }, nested: { cents }, list: [{ cents }] });
    expect(await Promise.allSettled([add(-300, true), add(500), add(1)])).toMatchObject([
      { status: 'rejected' },
      { value: holding(600) },
      { value: holding(601) },
    ]);

    const [mine, yours] = await Promise.all(times(2, () => db.get(Purse, 1)));
    for (const money of [mine.inline, mine.nested, mine.list[0]]) money.cents = 0;
    expect(yours).toMatchObject(holding(601));
  });

  test('a snapshot made straight from a row equals that of its entity', async () => {
    const [mine, yours] = await Promise.all(times(2, () => db.get(Assorted, 9007199254740993n)));
    expect(mine).toEqual(toPlain(await db.unitOfWork((tx) => tx.get(Assorted, 9007199254740993n))));
    expect(yours).toEqual(mine);
    expect(mine).toMatchObject({
      id: 9007199254740993n,
      data: '123',
      code: new Code('A'),
      counter: { id: 1 },
      counterId: 2,
    });
    expect(yours.code).not.toBe(mine.code);
  });

  test('each change sees what the database made of the one before: rounded, computed or rewritten', async () => {
    const raise = () =>
      db.update(Assorted, 9007199254740993n, (row) => (row.price = String(Number(row.price) + 0.004)));
    expect((await Promise.all(times(3, raise))).map(({ price }) => price)).toEqual(['1.50', '1.50', '1.50']);

    const visit = () =>
      db.update(Profile, 1, (row) => Object.assign(row, { visits: row.visits + 1, bio: `${row.bio}b ` }));
    expect(await Promise.all([visit(), visit()])).toMatchObject([
      { doubled: 2, bio: 'ab' },
      { doubled: 4, bio: 'abb' },
    ]);
    expect(await db.unitOfWork(visit)).toMatchObject({ doubled: 6, bio: 'abbb' });
  });

  test("plain SQL's write to a property that was loaded late is kept", async () => {
    let attempts = 0;
    await db.unitOfWork(async (tx) => {
      const profile = await tx.em.findOne(Profile, 2);
      await tx.em.populate(profile, ['bio']);
      if (++attempts === 1) await target.sql(`update profile set bio = bio || 'X' where id = 2`);
      profile.bio += 'b';
    });
    expect([attempts, (await stored(db, 'profile', 2)).bio]).toEqual([2, 'aXb']);
  });

  test('our own SQL on a row that we hold is no conflict', async () => {
    for (const visits of [1, raw('visits + 1')]) {
      await db.unitOfWork(
        async (tx) => {
          const profile = await tx.lock(Profile, 3);
          await tx.query('update profile set version = version + 1 where id = 3');
          profile.visits = visits;
        },
        { retries: 0 },
      );
    }
    expect(await stored(db, 'profile', 3)).toMatchObject({ visits: 2, version: 5 });
  });

  test("a column named like its table doesn't keep updates from committing together", async () => {
    const ids = [1, 1, 1, 2];
    await Promise.all(ids.map((row) => db.update(Counter, row, (counter) => (counter.count += 1))));
    const [first, second] = await Promise.all([1, 2].map((row) => stored(db, 'counters', row)));
    expect(first).toMatchObject({ count: 3, written_by: second.written_by });
  });

  test('an entity whose columns are in two tables is updated in both', async () => {
    await Promise.all(
      times(3, () =>
        db.update(Van, 1, (van) => Object.assign(van, { trips: van.trips + 1, load: van.load + 2 })),
      ),
    );
    expect(await db.get(Van, 1)).toEqual({ id: 1, trips: 3, load: 6 });
  });
});
