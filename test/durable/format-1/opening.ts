// Opens what an earlier release has stored, under this one. The tests of both formats use it.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { afterEach } from '@jest/globals';
import pg from 'pg';
import type { Project } from '../../../src/app/project.ts';
import { createTestDatabase, type TestDatabase } from '../../support/postgres.ts';
import { sql } from '../../support/sql.ts';
import { startBoth } from './application.ts';
import { partnerStandIn } from './partner.ts';
import { restoreStandIns } from './restore.ts';

export const [MINUTE, DAY] = [60_000, 86_400_000];

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export async function databaseWith(dump: string) {
  const database = await createTestDatabase();
  cleanUps.push(database.drop);
  await database.sql(dump);
  return { ...database, environment: { DATABASE_URL: database.url } };
}

export async function dataFolderWith(dump: string) {
  const DATA_DIR = mkdtempSync(join(tmpdir(), 'breakwater-upgrade-'));
  cleanUps.push(() => rmSync(DATA_DIR, { recursive: true }));
  const pglite = await PGlite.create({ dataDir: join(DATA_DIR, 'postgres') });
  await pglite.exec(dump);
  await pglite.close();
  return { DATA_DIR };
}

/** The settings of a role that has rights to the tables which exist now, and may not migrate. */
export async function limitedRole(database: TestDatabase) {
  const role = `role_${randomUUID().slice(0, 8)}`;
  // It can only be dropped after its database.
  cleanUps.unshift(() => sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`));
  await database.sql(`create role ${role} login password '${role}';
    grant usage on schema breakwater, breakwater_jobs to ${role};
    grant usage on all sequences in schema public to ${role};
    grant select, insert, update, delete on all tables in schema public, breakwater, breakwater_jobs to ${role}`);
  const DATABASE_URL = Object.assign(new URL(database.url), { username: role, password: role }).href;
  return { DATABASE_URL, DATABASE_MIGRATE: 'false' };
}

/** Stands for a replica of the earlier release. */
export async function oldConnection({ url }: TestDatabase) {
  const client = new pg.Client(url);
  await client.connect();
  cleanUps.push(() => client.end());
  return client;
}

export const LOCK_WAITERS = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;

export type Upgraded = Awaited<ReturnType<typeof open>>;

export async function open(project: Project, outside: unknown, environment: Record<string, string>) {
  const sandbox = await restoreStandIns(outside);
  cleanUps.push(() => sandbox.stop());
  const app = await startBoth(project, sandbox, environment);
  cleanUps.push(() => app.stop());
  const query = (text: string) => app.db.query<any>(text);
  /** What each piece of work has done: its notes, and then the partner's entries. */
  async function endings() {
    const books = [await query('select * from notes order by id'), sandbox.state(partnerStandIn).effects];
    const whatOf = (reference: string) =>
      books.map((lines) =>
        lines.flatMap((line) => (line.reference === reference ? line.what : [])).join(' '),
      );
    return Object.fromEntries(
      books.flat().map(({ reference }) => [reference, whatOf(reference).join(' | ')]),
    );
  }
  return { ...app, sandbox, query, endings };
}

/** Turns a table of endings, each with its references, into the shape that `endings` gives. */
export function byReference(endings: Record<string, string>) {
  return Object.fromEntries(
    Object.entries(endings).flatMap(([ending, references]) =>
      references.split(/\s+/).map((reference) => [reference, ending]),
    ),
  );
}
