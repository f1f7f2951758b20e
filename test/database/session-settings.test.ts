import { defineEntity, p } from '@mikro-orm/core';
import { Migration } from '@mikro-orm/migrations';
import { MikroORM } from '@mikro-orm/postgresql';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Shutdown } from '../../src/app/shutdown.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { borrowDatabase } from '../../src/database/open-database.ts';
import { startPooler } from '../deploy/pooler.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { startCountingLink } from './counting-link.ts';
import { open, type Opened } from './fixture.ts';

const Meter = defineEntity({
  name: 'Meter',
  properties: {
    id: p.integer().primary(),
    level: p.float(),
    precise: p.double(),
    at: p.datetime(),
    period: p.interval(),
  },
});

const tables = `
  create table meter (id int primary key, level real not null, precise float8 not null, at timestamptz not null, period interval not null);
  insert into meter select id, 1234567, 0.1::float8 + 0.2, '2024-02-13T04:05:06Z', '1 day' from generate_series(1, 3) id;
  create table log (note text);
  create procedure measure(given int, inout level real) language plpgsql as $$ begin level := 1234567; end $$;
  create procedure record(given text) language plpgsql as $$ begin insert into log values (given); commit; end $$;
  create procedure record_and_measure(inout level real) language plpgsql as $$ begin commit; level := 1234567; end $$`;

const ODD_SETTINGS = [
  'extra_float_digits = 0',
  `datestyle = 'SQL, DMY'`,
  'intervalstyle = iso_8601',
  'bytea_output = escape',
  `timezone = 'Asia/Seoul'`,
  `client_encoding = 'LATIN1'`,
];
const VALUES = `1234567::real as level, date '2024-02-13' as day, interval '1 day'::text as period, 'a'::bytea::text as bytes, '방' as word`;
const EXACT = { level: 1234567, day: '2024-02-13', period: '1 day', bytes: '\\x61', word: '방' };

/** A database whose own settings round floats and respell other values, reached through `link`. */
function useOddDatabase(link: (url: string, cleanUp: Shutdown) => Promise<string>) {
  const suite = {} as Opened & TestDatabase & { linked: string };
  const cleanUp = new Shutdown();
  beforeAll(async () => {
    Object.assign(suite, await createTestDatabase());
    cleanUp.defer(() => suite.drop());
    const name = new URL(suite.url).pathname.slice(1);
    await suite.sql(ODD_SETTINGS.map((setting) => `alter database ${name} set ${setting}`).join(';'));
    suite.linked = await link(suite.url, cleanUp);
    Object.assign(
      suite,
      await open(suite.linked, { entities: [Meter], tables, poolSize: 1, timeouts: { statement: '2s' } }),
    );
    cleanUp.defer(() => suite.database.close());
  });
  afterAll(() => cleanUp.run());
  return suite;
}

function exactContract(suite: ReturnType<typeof useOddDatabase>) {
  test('entities are read exactly, and no increment is lost', async () => {
    expect(await suite.db.get(Meter, 1)).toMatchObject({
      level: 1234567,
      precise: 0.1 + 0.2,
      at: new Date('2024-02-13T04:05:06Z'),
      period: { days: 1 },
    });
    expect(await suite.db.find(Meter, { id: 2 })).toMatchObject([{ level: 1234567 }]);
    expect(await suite.db.read((em) => em.findOne(Meter, 2))).toMatchObject({ level: 1234567 });
    for (let i = 0; i < 5; i += 1) await suite.db.update(Meter, 1, (meter) => void (meter.level += 1));
    expect(await suite.sql('select level::int from meter where id = 1')).toEqual([{ level: 1234572 }]);
  });

  test.each([
    ['one query', `select ${VALUES}`, []],
    ['a query with a list, at its first use', `select ${VALUES} where 1 = any($1)`, [[1]]],
    ['several statements', `set local work_mem = '5MB'; select ${VALUES};`, []],
    ['a transaction of its own', `begin isolation level serializable; select ${VALUES}; commit`, []],
  ])('db.query gives exact values for %s', async (_, text, parameters) => {
    expect(await suite.db.query(text, parameters)).toEqual([EXACT]);
  });

  test('so do a procedure and a unit of work', async () => {
    expect(await suite.db.query('call measure($1, null)', [1])).toEqual([{ level: 1234567 }]);
    expect(await suite.db.unitOfWork((tx) => tx.query(`select ${VALUES}`))).toEqual([EXACT]);
  });

  test.each(['select', 'select from meter where false; select'])(
    'the server is told our timeout for "%s"',
    async (start) => {
      expect(await suite.db.query(`${start} current_setting('statement_timeout') as ms`)).toEqual([
        { ms: '2s' },
      ]);
    },
  );

  test("what can't run in a transaction runs, and only once", async () => {
    await suite.db.query('vacuum meter');
    await suite.db.query(`create index concurrently on log (note) where note <> '; '`);
    await suite.db.query('call record($1)', ['called']);
    await suite.db.query(`do $$ begin insert into log values ('done'); commit; end $$`);
    await expect(suite.db.query(`insert into log values ('early'); commit; vacuum log`)).rejects.toThrow(
      'VACUUM',
    );
    expect(await suite.sql('select note from log order by note')).toEqual([
      { note: 'called' },
      { note: 'done' },
      { note: 'early' },
    ]);
  });

  test.each([true, false])(
    "a migration has exact values, and not the role's timeout (transactional: %s)",
    async (transactional) => {
      let seen: unknown;
      class Looks extends Migration {
        override isTransactional = () => transactional;
        override async up() {
          seen = await this.execute(
            `select ${VALUES}, (select source from pg_settings where name = 'statement_timeout')`,
          );
          if (!transactional) this.addSql('create index concurrently on meter (level)');
        }
      }
      await suite.database.migrateProject([{ name: `looks-${transactional}`, load: async () => Looks }]);
      expect(seen).toEqual([{ ...EXACT, source: 'session' }]);
    },
  );
}

describeOnPostgres('on a server whose settings round floats', () => {
  describe('directly', () => {
    const suite = useOddDatabase(async (url) => url);
    exactContract(suite);

    test('SQL that resets the session changes no later result', async () => {
      await suite.db.query('reset all');
      expect(await suite.db.get(Meter, 3)).toMatchObject({ level: 1234567 });
      expect(await suite.db.update(Meter, 3, (meter) => void (meter.level += 1))).toMatchObject({
        level: 1234568,
      });
    });

    test("a borrowed pool's sessions keep their owner's settings", async () => {
      const orm = await MikroORM.init({ clientUrl: suite.url, entities: [Meter], pool: { min: 1, max: 1 } });
      try {
        const { db } = await borrowDatabase(createRuntime(), orm.em);
        expect(await db.get(Meter, 2)).toMatchObject({ level: 1234567 });
        expect(await db.query(`select from meter where false; select ${VALUES}`)).toEqual([EXACT]);
        expect(await orm.em.execute('show extra_float_digits')).toEqual([{ extra_float_digits: '0' }]);
      } finally {
        await orm.close();
      }
    });
  });

  describeWithProgram('pgbouncer', 'pgbouncer', 'behind PgBouncer', (pgbouncer) => {
    let counter: Awaited<ReturnType<typeof startCountingLink>>;
    const suite = useOddDatabase(async (url, cleanUp) => {
      counter = await startCountingLink(await startPooler(pgbouncer, new URL(url), cleanUp));
      cleanUp.defer(() => counter.close());
      return counter.url;
    });
    exactContract(suite);

    test('the settings cost no round trip', async () => {
      const trips = async (work: () => Promise<unknown>) => {
        // The first call also reads the catalog.
        await work();
        return (await counter.during(work)).trips;
      };
      expect(await trips(() => suite.db.get(Meter, 3))).toBe(1);
      expect(await trips(() => suite.db.query('select 1; select 2'))).toBe(1);
      expect(await trips(() => suite.db.update(Meter, 3, (meter) => void (meter.level += 1)))).toBe(3);
    });

    test.each(['call record_and_measure(null)', `begin; commit; select ${VALUES}`])(
      'rows that come after a COMMIT are refused, not rounded: %s',
      (text) => expect(suite.db.query(text)).rejects.toThrow('db.query() of their own'),
    );

    test('options that the pooler drops stop the start', async () => {
      const options = encodeURIComponent('-c search_path=shop,public --extra-float-digits=0 -cwork_mem=7MB');
      await expect(open(`${suite.linked}&options=${options}`, { entities: [Meter] })).rejects.toThrow(
        /search_path, work_mem\..*ALTER ROLE/,
      );
    });
  });
});
