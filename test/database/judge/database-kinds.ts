import { randomUUID } from 'node:crypto';
import { PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import { emptyCluster } from '../../../src/database/connections/embedded/empty-cluster.ts';
import type { Db } from '../../../src/database/db.ts';
import { createTestDatabase } from '../../support/postgres.ts';
import { sql as runOnce } from '../../support/sql.ts';
import { open } from '../fixture.ts';
import type { Oracle } from './search.ts';
import type { Named } from './selection.ts';
import type { RunSql } from './sql-reference.ts';
import { SHARED_TYPES } from './value-types.ts';

export interface Locale extends Named {
  readonly settings: Readonly<Record<string, string>>;
}

/** The engine on one database, and the oracle on another of the same kind. Both have the same tables. */
export interface Session extends AsyncDisposable {
  readonly db: Db;
  /** Runs SQL on the engine's database as the tables' owner. */
  asOwner(sql: string): Promise<any[]>;
  readonly oracle: Oracle;
}

/** A kind of database. */
export interface DatabaseKind {
  readonly extensions: readonly string[];
  readonly locales: readonly Locale[];
  readonly schemasPerSession: number;
  open(tables: string, entities: any[], locale: Locale): Promise<Session>;
}

const USUAL: Locale = { name: 'usual-locale', settings: {} };
const ODD_ZONE: Locale = { name: 'odd-time-zone', settings: { timezone: 'Asia/Kathmandu' } };
const ODD_DATES: Locale = {
  name: 'odd-datestyle',
  settings: { datestyle: 'SQL, DMY', timezone: 'Europe/Berlin' },
};
export const LOCALES = [USUAL, ODD_DATES, ODD_ZONE];

const ORACLE_LOCALE = `set timezone = 'UTC'; set datestyle = 'ISO, MDY'`;

const COMMON = `${SHARED_TYPES}
create function lines(query text) returns setof text language plpgsql set timezone = 'UTC' set datestyle = 'ISO'
  as $$ begin return query execute query; end $$;`;

const settingsOf = ({ settings }: Locale) =>
  Object.entries(settings).map(([name, value]) => `set ${name} = '${value}'`);

const grantsFor = (role: string) => `
alter default privileges grant usage on schemas to ${role};
alter default privileges grant all on tables to ${role};
alter default privileges grant all on sequences to ${role};`;

/** Closes what was opened, last first, also when opening fails half way. */
async function opening(work: (atEnd: (close: () => unknown) => void) => Promise<Omit<Session, symbol>>) {
  const closers: (() => unknown)[] = [];
  const close = async () => {
    for (const closer of closers.toReversed()) await closer();
  };
  try {
    return { ...(await work((closer) => closers.push(closer))), [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

export const POSTGRES: DatabaseKind = {
  extensions: ['citext'],
  locales: LOCALES,
  schemasPerSession: 18,
  open: (tables, entities, locale) =>
    opening(async (atEnd) => {
      const [role, password] = [`judge_${randomUUID().slice(0, 8)}`, randomUUID()];
      const server = process.env.TEST_DATABASE_URL!;
      await runOnce(server, `create role ${role} login password '${password}'`);
      atEnd(() => runOnce(server, `drop role ${role}`));

      const create = async () => {
        const { url, drop } = await createTestDatabase();
        atEnd(drop);
        const client = new pg.Client(url);
        await client.connect();
        atEnd(() => client.end());
        const run: RunSql = async (sql) => {
          const { rows, rowCount } = [await client.query(sql)].flat().at(-1)!;
          return { rows, count: rowCount ?? 0 };
        };
        await run(`${ORACLE_LOCALE}; create extension citext; ${grantsFor(role)} ${COMMON} ${tables}`);
        return { url, name: client.database, run };
      };
      const [live, copy] = [await create(), await create()];
      // Rounds are made to collide, and by default each deadlock would cost a second.
      for (const setting of [...settingsOf(locale), `set deadlock_timeout = '20ms'`])
        await live.run(`alter database ${live.name} ${setting}`);
      await live.run(`grant create on database ${live.name} to ${role}`);

      const url = Object.assign(new URL(live.url), { username: role, password }).href;
      const { database, db } = await open(url, { entities, tables: '' });
      atEnd(() => database.close());
      return { db, asOwner: async (sql) => (await live.run(sql)).rows, oracle: { run: copy.run, role } };
    }),
};

export const EMBEDDED: DatabaseKind = {
  extensions: [],
  // It takes its time zone from the machine, but nobody gives it a datestyle.
  locales: [ODD_ZONE, USUAL],
  schemasPerSession: 108,
  open: (tables, entities, locale) =>
    opening(async (atEnd) => {
      const { database, db } = await open(undefined, {
        entities,
        tables: [COMMON, tables, ...settingsOf(locale)].join(';\n'),
      });
      atEnd(() => database.close());
      const copy = await PGlite.create({ loadDataDir: await emptyCluster() });
      atEnd(() => copy.close());
      const run: RunSql = async (sql) => {
        const { rows, affectedRows } = (await copy.exec(sql)).at(-1)!;
        return { rows, count: affectedRows ?? 0 };
      };
      await run(`${ORACLE_LOCALE}; create role judge; ${grantsFor('judge')} ${COMMON} ${tables}`);
      return { db, asOwner: (sql) => db.query(sql), oracle: { run, role: 'judge' } };
    }),
};
