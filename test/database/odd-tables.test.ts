import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { p } from '@mikro-orm/core';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { entity, failureOf, idsOf, open, times } from './fixture.ts';

const counter = (name: string, more = {}, options = {}) => entity(name, { n: p.integer(), ...more }, options);
const Total = counter('Total');
const Rate = counter('Rate');
const Summary = counter('Summary');
const Grouped = counter('Grouped');
const Narrow = counter('Narrow', { note: p.text().nullable() });
const Keyless = counter('Keyless');
const Quoted = counter(
  'Quoted',
  { odd: p.text().nullable().fieldName("it's $1 ?") },
  { tableName: 'Order Items' },
);
const Log = entity('Log', { tenant: p.text() });
const Code = entity('Code', { id: p.string().primary() });
const Parent = counter('Parent');
const Child = counter('Child', { parent: () => p.manyToOne(Parent) });

describeOnPostgres('as a role with few rights', () => {
  const [role, password] = [`guest_${crypto.randomUUID().slice(0, 8)}`, crypto.randomUUID()];
  let target: TestDatabase, opened: Awaited<ReturnType<typeof open>>, db: any;
  const amounts = async (table: string) =>
    (await target.sql(`select n from ${table} order by id, n`)).map(({ n }) => n);
  const add = (row: any) => void (row.n += 1);

  beforeAll(async () => {
    target = await createTestDatabase();
    await target.sql(`
      create role ${role} login password '${password}'; grant create on database ${new URL(target.url).pathname.slice(1)} to ${role};
      create table total (id int primary key, n int); insert into total values (1, 0);
      create table rate (id int primary key, n int); insert into rate values (1, 2);
      create materialized view summary as select * from rate;
      create view grouped as select id, sum(n)::int as n from rate group by id;
      create table narrow (id int primary key, n int, note text, hidden text); insert into narrow values (1, 0);
      create table keyless (id int, n int); insert into keyless values (1, 0), (2, 0), (2, 5);
      create table "Order Items" (id int primary key, n int, "it's $1 ?" text); insert into "Order Items" values (1, 0);
      create table log (id int primary key, tenant text); alter table log enable row level security;
      create policy write_only on log for insert with check (tenant = current_setting('app.tenant'));
      create table code (id char(5) primary key);
      create table parent (id int primary key, n int); insert into parent values (1, 0), (2, 0);
      create table child (id int primary key, n int, parent_id int references parent on delete cascade);
      insert into child values (1, 0, 1), (2, 0, 2);
      grant all on total, grouped, keyless, "Order Items", log, code, parent, child to ${role}; grant select on rate, summary to ${role};
      grant select (id, n, note), update (n) on narrow to ${role}`);
    const url = Object.assign(new URL(target.url), { username: role, password }).href;
    const entities = [Total, Rate, Summary, Grouped, Narrow, Keyless, Quoted, Log, Code, Parent, Child];
    ({ db } = opened = await open(url, { entities, tables: '' }));
  });
  afterAll(async () => {
    await opened.database.close();
    await target.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`);
  });

  test('a write may rest on rows that can be read but not locked', async () => {
    const units = [Rate, Summary, Grouped].flatMap((type) =>
      times(3, () =>
        db.unitOfWork(async (tx: any) => {
          const { n } = await tx.get(type, 1);
          (await tx.get(Total, 1)).n += n;
        }),
      ),
    );
    await Promise.all(units);
    expect(await amounts('total')).toEqual([18]);
  });

  test('a write to one of them fails', async () => {
    const failures = await Promise.all(
      [Rate, Summary, Grouped].map((type) => failureOf(db.update(type, 1, add))),
    );
    expect(failures.map(({ code }) => code)).toEqual(['42501', '42501', '55000']);
  });

  test('rights on some columns are enough, and one who lacks them fails alone', async () => {
    const forbidden = failureOf(db.update(Narrow, 1, (row: any) => void (row.note = 'x')));
    await Promise.all(times(3, () => db.update(Narrow, 1, add)));
    expect([(await forbidden).code, await amounts('narrow')]).toEqual(['42501', [3]]);
  });

  test('without a key in the database, a row is changed only if it is the one with its id', async () => {
    await Promise.all(times(3, () => db.update(Keyless, 1, add)));
    await expect(db.update(Keyless, 2, add)).rejects.toThrow('Several rows');
    await expect(db.unitOfWork(async (tx: any) => tx.remove(await tx.get(Keyless, 2)))).rejects.toThrow(
      'Several rows',
    );
    expect(await amounts('keyless')).toEqual([3, 0, 5]);
  });

  test('names may hold anything', async () => {
    await db.update(Quoted, 1, (row: any) => void (row.odd = '?'));
    await db.unitOfWork((tx: any) => void tx.create(Quoted, { id: 2, n: 0, odd: '$1' }));
    const { nodes } = await db.page(Quoted, { by: ['odd'], where: { n: 0 }, last: 5 });
    expect(new Set(nodes.map(({ odd }: any) => odd))).toEqual(new Set(['?', '$1']));
  });

  test('a row can be created where it could not be read', async () => {
    const asA = db.with({ settings: { 'app.tenant': 'a' } });
    await asA.unitOfWork((tx: any) => void tx.create(Log, { id: 1, tenant: 'a' }));
    await asA.unitOfWork((tx: any) => void tx.create(Log, { id: 2, tenant: 'a' }), {
      isolation: 'serializable',
    });
    expect([await asA.count(Log), idsOf(await target.sql('select id from log order by id'))]).toEqual([
      0,
      [1, 2],
    ]);
  });

  test("of two who each create a row unless the other's exists, one does, however they spell its key", async () => {
    const createUnless = (own: string, other: string) =>
      db.unitOfWork(async (tx: any) => (await tx.get(Code, `${other} `)) ?? tx.create(Code, { id: own }));
    for (let i = 0; i < 10; i++)
      await Promise.all([createUnless(`a${i}`, `b${i}`), createUnless(`b${i}`, `a${i}`)]);
    expect(await db.count(Code)).toBe(10);
  });

  test('a row that a cascade took is gone for the rest of the unit of work', async () => {
    const work = db.unitOfWork(async (tx: any) => {
      const child = await tx.get(Child, 1);
      tx.remove(await tx.get(Parent, 1));
      expect([await db.count(Child), await tx.get(Child, 1)]).toEqual([1, null]);
      add(child);
    });
    expect((await failureOf(work)).code).toBe('FORBIDDEN');
    expect(await amounts('child')).toEqual([0, 0]);
  });
});
