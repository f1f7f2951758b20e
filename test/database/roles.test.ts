import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { p } from '@mikro-orm/core';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { entity, idsOf, open } from './fixture.ts';

const Secret = entity('Secret', { tenant: p.text() });

describeOnPostgres('a call with settings', () => {
  const [owner, reader] = ['owner', 'reader'].map((name) => `${name}_${crypto.randomUUID().slice(0, 8)}`);
  const password = crypto.randomUUID();
  let target: TestDatabase, opened: Awaited<ReturnType<typeof open>>;

  beforeAll(async () => {
    target = await createTestDatabase();
    await target.sql(`
      create role ${reader}; create role ${owner} login password '${password}' in role ${reader};
      alter database ${new URL(target.url).pathname.slice(1)} owner to ${owner};
      create table secret (id int primary key, tenant text); insert into secret values (1, 'a'), (2, 'b');
      alter table secret owner to ${owner}, enable row level security; grant select on secret to ${reader};
      create policy own on secret using (tenant = current_setting('app.tenant', true))`);
    const url = Object.assign(new URL(target.url), { username: owner, password }).href;
    opened = await open(url, { entities: [Secret], tables: '' });
  });
  afterEach(() =>
    target.sql(`alter table secret no force row level security; alter role ${owner} nobypassrls`),
  );
  afterAll(async () => {
    await opened.database.close();
    await target.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${owner}, ${reader}`);
  });

  const asA = (more = {}): any => opened.db.with({ settings: { 'app.tenant': 'a', ...more } });
  async function expectRefused(remedy: string) {
    const calls = [
      () => asA().get(Secret, 2),
      () => asA().count(Secret),
      () => asA().query('select * from secret'),
      () => asA().read((em: any) => em.find(Secret, {})),
      () => asA().update(Secret, 2, (row: any) => void (row.tenant = 'a')),
      () => asA().unitOfWork((tx: any) => void tx.create(Secret, { id: 3, tenant: 'b' })),
    ];
    for (const call of calls) await expect(call()).rejects.toThrow(remedy);
  }

  test("is refused as the tables' owner, until the remedy is taken, and again when it is taken back", async () => {
    const remedy = 'alter table secret force row level security';
    await expectRefused(remedy);
    await target.sql(remedy);
    expect(idsOf(await asA().find(Secret, {}))).toEqual([1]);
    await target.sql('alter table secret no force row level security');
    await expectRefused(remedy);
  });

  test('is refused with BYPASSRLS, unless it names a role that obeys', async () => {
    await target.sql(`alter table secret force row level security; alter role ${owner} bypassrls`);
    await expectRefused('without SUPERUSER and BYPASSRLS');
    expect(idsOf(await asA({ role: reader }).find(Secret, {}))).toEqual([1]);
  });

  test('is refused as a superuser where policies are written for certain roles, unless it names one', async () => {
    await target.sql(`create policy more on secret to ${reader} using (false)`);
    const { database, db } = await open(target.url, { entities: [Secret], tables: '' });
    const find = (more = {}) => db.with({ settings: { 'app.tenant': 'a', ...more } }).find(Secret, {});
    try {
      await expect(find()).rejects.toThrow('name one as `role`');
      expect(idsOf(await find({ role: reader }))).toEqual([1]);
    } finally {
      await database.close();
    }
  });

  test('cannot turn the policies off', async () => {
    await target.sql('alter table secret force row level security');
    await expect(asA({ row_security: 'off' }).find(Secret, {})).rejects.toThrow('row-level security');
  });
});

test('the embedded database takes on the one role that its policies are written for', async () => {
  const tables = `create role member; create table secret (id int primary key, tenant text);
    insert into secret values (1, 'a'), (2, 'b'); alter table secret enable row level security;
    create policy own on secret to member using (tenant = current_setting('app.tenant', true))`;
  const { database, db } = await open(undefined, { entities: [Secret], tables });
  const found = db.with({ settings: { 'app.tenant': 'a' } }).find(Secret, {});
  expect(idsOf(await found.finally(() => database.close()))).toEqual([1]);
});
