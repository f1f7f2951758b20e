import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { defineEntity, p, raw } from '@mikro-orm/core';
import type { Db } from '../../src/database/db.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';
import { sql as runSql } from '../support/sql.ts';
import { open, times } from './fixture.ts';

const entities: any[] = [];
const definitions = [
  `create function cap() returns trigger language plpgsql as $$ begin new.n = least(new.n, 100); return new; end $$`,
];

/** An entity with an `id` and an `n`, and the SQL that makes its table and rows. */
function table(name: string, sql: string, properties = {}, options = {}): any {
  const entity = defineEntity({
    name,
    properties: { id: p.integer().primary(), n: p.integer(), ...properties },
    ...options,
  });
  entities.push(entity);
  definitions.push(sql);
  return entity;
}

const COLUMNS = 'id int primary key, n int not null';
const capOn = (name: string) =>
  `create trigger cap before update on ${name} for each row execute function cap()`;
const withRow = (name: string, column: string, value: string) =>
  `create table ${name} (${COLUMNS}, ${column}); insert into ${name} values (1, 0, ${value})`;

const Checked = table(
  'checked',
  `create table checked (${COLUMNS} check (n >= 0)); insert into checked values (1, 0)`,
);
const Tree = table(
  'tree',
  `create table tree (${COLUMNS}, total int, parent int); insert into tree values (1, 0, 0, null), (2, 0, 0, 1);
  create function add_up() returns trigger language plpgsql as $$
    begin update tree set total = total + new.n - old.n where id = new.parent; return null; end $$;
  create trigger add_up after update on tree for each row execute function add_up()`,
  { total: p.integer() },
);
const Partitioned = table(
  'partitioned',
  `create table partitioned (${COLUMNS}) partition by range (id); create table part partition of partitioned default;
  insert into partitioned values (1, 90); ${capOn('part')}`,
);
const Viewed = table(
  'viewed',
  `create table base (${COLUMNS}); insert into base values (1, 90); ${capOn('base')};
  create view viewed as select * from base`,
);
const Late = table('late', `create table late (${COLUMNS}); insert into late values (1, 0)`);
const Audited = table(
  'audited',
  `create table audited (${COLUMNS}); insert into audited values (1, 0), (2, 0), (3, 0); create table audit (op text);
  create function audit() returns trigger language plpgsql as $$ begin insert into audit values (tg_op); return null; end $$;
  create trigger audit after update on audited for each statement execute function audit()`,
);
const Event = table(
  'event',
  `create table event (id int, n int not null, created_at timestamptz, primary key (id, created_at));
  insert into event values (1, 1, '2024-02-03 04:05:06.789Z'), (1, 2, '2024-02-03 04:05:06.789123Z'),
    (2, 3, '2024-02-03 04:05:06.789123Z')`,
  { createdAt: p.datetime().primary() },
);
const Guarded = table(
  'guarded',
  `create table guarded (${COLUMNS}, tenant text); alter table guarded enable row level security;
  insert into guarded values (1, 10, 'a'), (2, 20, 'b'), (3, 10, 'a'), (4, 20, 'b');
  create policy anybody_reads on guarded for select using (true);
  create policy owner_writes on guarded using (tenant = current_setting('app.tenant', true))`,
);
const Nested = table('nested', `create table nested (${COLUMNS}); insert into nested values (1, 0), (2, 0)`);
const Joint = table(
  'joint',
  `create table joint (${COLUMNS}); insert into joint select generate_series(0, 19), 50`,
);
const Document = table('document', withRow('document', 'data jsonb', `'{"ref":9007199254740993,"seen":1}'`), {
  data: p.json(),
});
const Huge = table('huge', withRow('huge', 'amount numeric(38, 0)', '1e18'), { amount: p.decimal() });
const Coded = table(
  'coded',
  `create domain short as varchar(3); create domain code as short; ${withRow('coded', 'code code', `'x'`)}`,
  { code: p.text() },
);
const Frozen = table('frozen', withRow('frozen', 'note text', 'null'), {}, { readonly: true });
const Endless = table('endless', withRow('endless', 'until timestamptz', `'infinity'`), {
  until: p.datetime(),
});
const Dated = table(
  'dated',
  withRow('dated', 'at timestamptz, day date', `'2024-02-13 04:05:06Z', '2024-02-03'`),
  {
    at: p.datetime(),
    day: p.date(),
  },
);
const Doubled = table(
  'doubled',
  withRow('doubled', 'twice int generated always as (n * 2) stored', 'default'),
  {
    twice: p.integer(),
  },
);
const Untouched = table('untouched', withRow('untouched', 'note text', 'null'));

const tables = definitions.join(';\n');

/** DATABASE_BUSY would ask the caller to try again. */
const expectRefused = (work: Promise<unknown>) =>
  expect(work).rejects.not.toHaveProperty('code', 'DATABASE_BUSY');

function sameAsPlainSql(opened: { db: Db }) {
  const add = (entity: any, id: any, amount: number): Promise<any> =>
    opened.db.update(entity, id, (row: any) => void (row.n += amount));
  const column = async (sql: string) => (await opened.db.query(sql)).map((row) => Object.values(row)[0]);
  const amounts = (name: string) => column(`select n from ${name} order by id, n`);

  test('a check refuses a state that the next update would mend', async () => {
    const [first, second] = await Promise.allSettled([add(Checked, 1, -100), add(Checked, 1, 100)]);
    expect(first).toMatchObject({ status: 'rejected', reason: { code: 'BAD_USER_INPUT' } });
    expect(second).toMatchObject({ value: { n: 100 } });
    expect(await amounts('checked')).toEqual([100]);
  });

  test("what a trigger adds to a parent is kept beside the parent's own update", async () => {
    await Promise.all([
      add(Tree, 2, 5),
      opened.db.update<any>(Tree, 1, (parent) => void (parent.total += 100)),
    ]);
    expect(await column('select total from tree where id = 1')).toEqual([105]);
  });

  async function expectCapped(entity: any, name: string) {
    const answers = await Promise.all([add(entity, 1, 50), add(entity, 1, -30)]);
    expect(answers.map(({ n }) => n)).toEqual([100, 70]);
    expect(await amounts(name)).toEqual([70]);
  }

  test('a trigger on a partition sees each update', () => expectCapped(Partitioned, 'partitioned'));

  test('a trigger under a view sees each update', () => expectCapped(Viewed, 'viewed'));

  test('a trigger that is added after the start sees each update', async () => {
    await add(Late, 1, 90);
    await opened.db.query(capOn('late'));
    await expectCapped(Late, 'late');
  });

  test('a statement trigger fires for each update', async () => {
    await Promise.all([1, 2, 3].map((id) => add(Audited, id, 1)));
    expect(await column('select op from audit')).toEqual(['UPDATE', 'UPDATE', 'UPDATE']);
  });

  test('a row with microseconds in its key is read, changed and removed by that key', async () => {
    const { db } = opened;
    const [, beside, alone] = (await db.find<any>(Event, {}, { orderBy: { n: 'asc' } })).map(
      ({ id, createdAt }) => [id, createdAt],
    );
    expect(await db.get(Event, alone!)).toMatchObject({ n: 3 });
    expect(await add(Event, beside, 10)).toMatchObject({ n: 12 });
    await db.unitOfWork(async (tx) => tx.remove((await tx.get(Event, alone!))!));
    expect(await amounts('event')).toEqual([1, 12]);
  });

  test.each([
    ['removes', 1, (tx: any, foreign: any) => tx.remove(foreign)],
    ['sets by raw()', 3, (_: any, foreign: any) => (foreign.n = raw('n - 20'))],
  ])('nothing commits if a unit of work %s a row that a policy only lets it read', async (_, id, write) => {
    let read = false;
    const work = opened.db.with({ settings: { 'app.tenant': 'a' } }).unitOfWork(async (tx) => {
      const [own, foreign] = [await tx.get<any>(Guarded, id), await tx.get<any>(Guarded, id + 1)];
      own.n += foreign.n;
      read = true;
      write(tx, foreign);
    });
    await expectRefused(work);
    expect(await column(`select n from guarded where id in (${id}, ${id + 1}) order by id`)).toEqual([
      10, 20,
    ]);
    expect(read).toBe(true);
  });

  test('what em.transactional() flushed is undone when it throws, though the caller goes on', async () => {
    await opened.db.unitOfWork(async (tx) => {
      const inner = tx.em.transactional(async (em) => {
        (await em.findOneOrFail<any>(Nested, 1)).n = 7;
        await em.flush();
        throw new Error('Changed my mind.');
      });
      await expect(inner).rejects.toThrow('Changed my mind.');
      (await tx.get<any>(Nested, 2)).n = 1;
    });
    expect(await amounts('nested')).toEqual([0, 1]);
  });

  test('of two units of work that each read two rows and write one, the second sees the first', async () => {
    const withdraw = (own: number) =>
      opened.db.unitOfWork(async (tx) => {
        const [mine, other] = [await tx.get<any>(Joint, own), await tx.get<any>(Joint, own ^ 1)];
        if (mine.n + other.n >= 100) mine.n -= 100;
      });
    await Promise.all(times(20, withdraw));
    expect(await column('select sum(n)::int from joint group by id / 2')).toEqual(times(10, () => 0));
  });

  test('a big integer in JSON survives a change beside it', async () => {
    const { data } = await opened.db.update<any>(Document, 1, (row) => void (row.data.seen += 1));
    expect(await column('select data::text from document')).toEqual(['{"ref": 9007199254740993, "seen": 2}']);
    expect(data.ref).toBe(9007199254740993n);
  });

  test('a change in the last digit of a big numeric is stored', async () => {
    await opened.db.update<any>(Huge, 1, (row) => void (row.amount = '1000000000000000001'));
    expect(await column('select amount::text from huge')).toEqual(['1000000000000000001']);
  });

  test('a text that is too long for a domain over a domain is refused', async () => {
    const update = opened.db.update<any>(Coded, 1, (row) => void (row.code = 'abcdef'));
    await expect(update).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    expect(await column('select code::text from coded')).toEqual(['x']);
  });

  test('a change to a readonly entity is refused', async () => {
    const { db } = opened;
    await expect(add(Frozen, 1, 1)).rejects.toThrow(/read-?only/i);
    const work = db.unitOfWork(async (tx) => void ((await tx.get<any>(Frozen, 1)).n += 1));
    await expect(work).rejects.toThrow(/read-?only/i);
    expect(await amounts('frozen')).toEqual([0]);
  });

  test('a row that holds infinity is read and changed', async () => {
    expect((await add(Endless, 1, 1)).until.getTime()).toBe(8.64e15);
    await opened.db.unitOfWork(async (tx) => void ((await tx.get<any>(Endless, 1)).n += 1));
    expect(await column(`select n || ' ' || until from endless`)).toEqual(['2 infinity']);
  });

  test('a generated column that is mapped as a plain one has its new value', async () => {
    const answers = await Promise.all([add(Doubled, 1, 1), add(Doubled, 1, 2)]);
    expect(answers.map(({ twice }) => twice)).toEqual([2, 6]);
  });

  test('em.nativeUpdate inside db.read is refused', async () => {
    const write = opened.db.read((em) => em.nativeUpdate<any>(Untouched, { id: 1 }, { n: 1 }));
    await expectRefused(write);
    expect(await amounts('untouched')).toEqual([0]);
  });
}

describe('embedded', () => {
  const opened = {} as Awaited<ReturnType<typeof open>>;
  beforeAll(async () => Object.assign(opened, await open(undefined, { entities, tables })));
  afterAll(() => opened.database.close());
  sameAsPlainSql(opened);
});

/** Connects as an ordinary role that owns the tables, as an application that migrates does. */
function usePostgresWith(setting: string) {
  const opened = {} as Awaited<ReturnType<typeof open>>;
  let close: () => Promise<unknown>;
  beforeAll(async () => {
    const { url, sql, drop } = await createTestDatabase();
    const [name, password] = [new URL(url).pathname.slice(1), crypto.randomUUID()];
    close = () => drop().then(() => runSql(process.env.TEST_DATABASE_URL!, `drop role ${name}`));
    await sql(`create role ${name} login password '${password}'; alter database ${name} owner to ${name};
      alter database ${name} set ${setting}`);
    const own = Object.assign(new URL(url), { username: name, password }).href;
    const forced = `${tables}; alter table guarded force row level security`;
    Object.assign(opened, await open(own, { entities, tables: forced }));
  });
  afterAll(() => opened.database.close().finally(close));
  return opened;
}

describeOnPostgres('PostgreSQL', () => sameAsPlainSql(usePostgresWith(`deadlock_timeout = '20ms'`)));

describeOnPostgres('PostgreSQL with another datestyle', () => {
  const opened = usePostgresWith(`datestyle = 'SQL, DMY'`);

  test('dates are read and written', async () => {
    const { at, day } = await opened.db.update<any>(Dated, 1, (row) => {
      row.at = new Date(row.at.getTime() + 1000);
    });
    expect([at.toISOString(), day]).toEqual(['2024-02-13T04:05:07.000Z', '2024-02-03']);
    expect(await opened.db.query(`select id from dated where at = '2024-02-13T04:05:07Z'`)).toHaveLength(1);
  });
});
