import { randomUUID } from 'node:crypto';
import { describe } from '@jest/globals';
import { findPostgresBinaries } from './postgres-cluster.ts';
import { sql } from './sql.ts';

const serverUrl = process.env.TEST_DATABASE_URL;

/** For suites that need a database on the shared server. */
export const describeOnPostgres = serverUrl ? describe : describe.skip;

/** For suites that start a server of their own, to stop or crash it. */
export const describeWithOwnCluster = findPostgresBinaries() ? describe : describe.skip;

export type TestDatabase = Awaited<ReturnType<typeof createTestDatabase>>;

/** An empty database on the shared server. */
export async function createTestDatabase() {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await sql(serverUrl!, `create database ${name}`);
  const url = Object.assign(new URL(serverUrl!), { pathname: name }).href;
  return {
    url,
    sql: (text: string, parameters?: unknown[]) => sql(url, text, parameters),
    drop: () => sql(serverUrl!, `drop database ${name} with (force)`),
  };
}
