import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll } from '@jest/globals';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { createTestDatabase, type TestDatabase } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { type Replica, startReplica } from '../support/replica.ts';
import { apiClient, TENANT_CONFIG } from './api-client.ts';

/**
 * For a suite: makes the tables, imports them with `options` as an ordinary role, and serves them as that role. The role has
 * every right on the tables of `public`, until `tables` takes some away.
 */
export function useImportedApi(tables: (role: string) => string, options: string[]) {
  const role = `importer_${randomUUID().slice(0, 8)}`;
  let replica: Replica;
  const suite = {
    ...apiClient(() => replica.url),
    ...({} as { source: TestDatabase; project: LinkedProject; url: string; report: string }),
  };
  beforeAll(async () => {
    [suite.source, suite.project] = await Promise.all([createTestDatabase(), linkedProject()]);
    const { source, project } = suite;
    const password = randomUUID();
    await source.sql(`create role ${role} login password '${password}';
      grant create on database ${new URL(source.url).pathname.slice(1)} to ${role};
      alter default privileges in schema public grant all on tables to ${role}; ${tables(role)}`);
    suite.url = Object.assign(new URL(source.url), { username: role, password }).href;
    project.write('breakwater.config.ts', TENANT_CONFIG);
    suite.report = await succeeds(
      project.command(['import', 'database', '--api', ...options], { DATABASE_URL: suite.url }),
    );
    replica = await startReplica({ DATABASE_URL: suite.url }, project.root);
  });
  afterAll(async () => {
    await replica?.stop();
    suite.project.remove();
    await suite.source.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`);
  });
  return suite;
}
