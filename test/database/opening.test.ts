import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Migration } from '@mikro-orm/migrations';
import { MikroORM } from '@mikro-orm/postgresql';
import { createRuntime } from '../../src/core/runtime.ts';
import { borrowDatabase, openDatabase } from '../../src/database/open-database.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { Account, entities, insert, open, Owner, times } from './fixture.ts';

function migration(name: string, statement: string, transactional = true) {
  class File extends Migration {
    up = () => this.addSql(statement);
    isTransactional = () => transactional;
  }
  return { name, load: async () => File };
}

const MIGRATIONS = [
  migration('1-owners', 'create table owner (id text primary key, name text not null)'),
  migration('2-index', 'create index concurrently on owner (name)', false),
];

describeOnPostgres('opening', () => {
  let target: TestDatabase;
  const closing: { close(): Promise<void> }[] = [];
  beforeEach(async () => void (target = await createTestDatabase()));
  afterEach(async () => {
    await Promise.all(closing.splice(0).map((opened) => opened.close()));
    await target.drop();
  });

  const connect = async (url: string, mayMigrate = true) => {
    const settings = { url, poolSize: 1, backgroundPoolSize: 1, mayMigrate };
    const database = await openDatabase(createRuntime(), { settings, entities: [Owner] });
    closing.push(database);
    return database;
  };
  const withRole = async (work: (role: string, url: string) => Promise<void>) => {
    const role = `role_${randomUUID().slice(0, 8)}`;
    await target.sql(`create role ${role} login password 'secret'`);
    const url = Object.assign(new URL(target.url), { username: role, password: 'secret' }).href;
    await work(role, url).finally(() => target.sql(`drop owned by ${role}; drop role ${role}`));
  };

  test('replicas that start together on an empty database run each migration once', async () => {
    await Promise.all(times(4, async () => (await connect(target.url)).migrateProject(MIGRATIONS)));
    expect(await target.sql('select name from breakwater.migrations order by id')).toEqual([
      { name: '1-owners' },
      { name: '2-index' },
    ]);
    expect(await target.sql(`select tablename from pg_tables where schemaname = 'public'`)).toEqual([
      { tablename: 'owner' },
    ]);
  });

  test('a migration that fails is named, and leaves nothing of itself', async () => {
    const database = await connect(target.url);
    const broken = migration('3-broken', 'create table half (id int); select 1 / 0');
    await expect(database.migrateProject([...MIGRATIONS, broken])).rejects.toThrow(
      /3-broken failed[^]*division by zero/,
    );
    expect(await target.sql(`select to_regclass('half') as half`)).toEqual([{ half: null }]);
  });

  test('a role without DDL rights starts once the migrations have run, and is told until then', () =>
    withRole(async (role, url) => {
      await expect((await connect(url, false)).migrateProject(MIGRATIONS)).rejects.toThrow(
        /migration up[^]*1-owners/,
      );
      await (await connect(target.url)).migrateProject(MIGRATIONS);
      await target.sql(
        `grant usage on schema breakwater to ${role}; grant select on all tables in schema public, breakwater to ${role}`,
      );
      const database = await connect(url, false);
      await database.migrateProject(MIGRATIONS);
      await database.mapEntities();
      expect(await database.db.get(Owner, 'nobody')).toBeNull();
    }));

  test('an entity that its table does not match stops the start', async () => {
    const database = await connect(target.url);
    await expect(database.mapEntities()).rejects.toThrow('Owner: there is no table "owner"');
    await target.sql('create table owner (id text primary key)');
    await expect(database.mapEntities()).rejects.toThrow('Owner.name: "owner" has no column name');
  });

  test('a database that does not exist is reported at once', async () => {
    await expect(connect(`${target.url}_missing`)).rejects.toThrow(/DATABASE_URL.*does not exist/);
  });

  test('row-level security holds for reads and updates that wait together', () =>
    withRole(async (role, url) => {
      await target.sql(`
        create table owner (id text primary key, name text not null);
        insert into owner values ('a', 'A'), ('b', 'B');
        alter table owner enable row level security;
        create policy own on owner using (id = current_setting('app.owner', true));
        grant all on owner to ${role}`);
      const database = await connect(url, false);
      await database.mapEntities();
      const views = [
        ...['a', 'b'].map((id) => database.db.with({ settings: { 'app.owner': id } })),
        database.db,
      ];
      expect(await Promise.all(views.map((db) => db.get(Owner, 'a')))).toEqual([
        { id: 'a', name: 'A' },
        null,
        null,
      ]);
      const renames = await Promise.allSettled(
        views.map((db) => db.update(Owner, 'b', (owner) => void (owner.name += '!'))),
      );
      expect(renames).toMatchObject([
        { reason: { code: 'NOT_FOUND' } },
        { value: { name: 'B!' } },
        { reason: { code: 'NOT_FOUND' } },
      ]);
    }));

  test("the user's own MikroORM instance can be used, and is left as it was", async () => {
    closing.push((await open(target.url)).database);
    const orm = await MikroORM.init({ clientUrl: target.url, entities, pool: { min: 0, max: 1 } });
    closing.push(orm);
    const database = await borrowDatabase(createRuntime(), orm.em);
    const id = await insert(database.db, 'account', { balance: 0 });
    await Promise.all(
      times(20, () => database.db.update(Account, id, (account) => void (account.balance += 1))),
    );
    await database.close();

    const em = orm.em.fork();
    (await em.findOneOrFail(Account, id)).balance += 1;
    await em.flush();
    expect(
      await em.execute(`select balance, current_setting('statement_timeout') as timeout from account`),
    ).toEqual([{ balance: 21, timeout: '0' }]);
  });
});
