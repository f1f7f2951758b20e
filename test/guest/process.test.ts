import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { run, succeeds } from '../support/linked-project.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { ROOT } from '../support/replica.ts';

const GUARD = ['Agent.prototype.addRequest', 'fetch'];
/** Values that are fine for the host, and that Breakwater's own parts would refuse. */
const HOSTS_OWN = {
  PORT: 'pipe',
  HOST: '0.0.0.0',
  ADMIN_HOST: '127.0.0.1',
  JWT_SECRET: 'short',
  LOG_LEVEL: 'verbose',
  LOG_FORMAT: 'combined',
  CORS_ORIGINS: '*',
  OTEL_TRACES_EXPORTER: 'console',
};

describeOnPostgres("in another service's process", () => {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-host-'));
  let database: TestDatabase;
  let seen: Record<string, unknown>;

  beforeAll(async () => {
    database = await createTestDatabase();
    await database.sql('create table note (id int primary key, at timestamptz not null)');
    const node = (environment: object, ...args: string[]) =>
      succeeds(
        run(process.execPath, ['--conditions=breakwater-source', ...args], folder, {
          NODE_ENV: 'production',
          DATABASE_URL: database.url,
          DATABASE_MIGRATE: 'false',
          ...environment,
        }),
      );
    await node({}, join(ROOT, 'src/cli/main.ts'), 'migration', 'up', '--engine-only');
    // This resolves only if the process ends by itself, and parses only if Breakwater printed nothing.
    seen = JSON.parse(await node(HOSTS_OWN, join(import.meta.dirname, 'host.ts')));
  });
  afterAll(async () => {
    rmSync(folder, { recursive: true });
    await database.drop();
  });

  test("it works with the host's variables, and again after a stop", () => {
    expect(seen).toMatchObject({
      result: 7,
      price: 7,
      afterStop: expect.stringMatching(/after Breakwater had stopped/),
    });
  });

  test('it opens no port, writes no file, and loads no gateway', () => {
    expect(seen).toMatchObject({ openPorts: 1, loaded: [] });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('it changes only the guard, until the last instance has stopped', () => {
    expect(seen).toMatchObject({ whileRunning: GUARD, withSecond: GUARD, atEnd: [] });
  });

  test('a failed start leaves nothing behind', async () => {
    expect(seen).toMatchObject({ failure: expect.stringContaining("can't listen"), afterFailure: [] });
    expect(await database.sql('select from breakwater.replica')).toEqual([]);
  });

  test("a step's failure that nothing awaits parks its run, and reaches the host's logger", async () => {
    expect(seen).toMatchObject({ logged: expect.stringContaining('careless is parked') });
    expect(await database.sql('select problem from breakwater.run where parked')).toEqual([
      { problem: expect.stringContaining("its step 'pay'") },
    ]);
  });
});
