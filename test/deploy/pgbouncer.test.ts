import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadStandIns } from '../../src/app/project.ts';
import { Shutdown } from '../../src/app/shutdown.ts';
import { startSandbox } from '../../src/sandbox/public.ts';
import { startReferenceApp } from '../support/application.ts';
import { freePort } from '../support/free-port.ts';
import { unprivilegedUser } from '../support/postgres-cluster.ts';
import { createTestDatabase, describeOnPostgres, sql } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { startDaemon } from './daemon.ts';
import { startShoppers } from './shoppers.ts';

/** It wipes a server's session after each transaction, so whatever relied on one fails at once. */
async function startPooler(pgbouncer: string, server: URL, cleanUp: Shutdown) {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-pooler-'));
  cleanUp.defer(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const password = server.password && `password=${decodeURIComponent(server.password)}`;
  const lines = [
    '[databases]',
    `shop = host=${server.hostname} port=${server.port || 5432} dbname=${server.pathname.slice(1)} user=${server.username} ${password}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 6',
    'server_reset_query_always = 1',
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), lines.join('\n'), { mode: 0o644 });
  const url = `postgres://anyone@127.0.0.1:${port}/shop`;
  cleanUp.defer(
    await startDaemon(pgbouncer, ['pgbouncer.ini'], { cwd: folder, ...unprivilegedUser() }, () =>
      sql(url, 'select 1'),
    ),
  );
  return url;
}

describeOnPostgres('two replicas', () => {
  describeWithProgram('pgbouncer', 'pgbouncer', 'behind PgBouncer in transaction mode', (pgbouncer) => {
    test('migrate at once, share limits, and run updates, sagas, tasks and schedules', async () => {
      const cleanUp = new Shutdown();
      try {
        const database = await createTestDatabase();
        cleanUp.defer(() => database.drop());
        const DATABASE_URL = await startPooler(pgbouncer, new URL(database.url), cleanUp);
        const sandbox = await startSandbox(await loadStandIns(ROOT));
        cleanUp.defer(() => sandbox.stop());

        const failures: unknown[] = [];
        const start = async () => {
          const app = await startReferenceApp({ ...sandbox.environment, DATABASE_URL });
          cleanUp.defer(() => app.stop());
          app.runtime.events.on('background.failed', (failure) => failures.push(failure));
          return app;
        };
        const apps = await Promise.all([start(), start()]);
        await until(() => apps.every(({ fleet }) => fleet.status().replicas.length === 2));

        const shoppers = await startShoppers([...apps, ...apps, ...apps].map(({ gateway }) => gateway.url));
        await shoppers.goOn(30).finally(() => shoppers.stop());
        await shoppers.expectNothingLost(database, sandbox);

        const ran = new Promise((resolve) => {
          for (const { runtime } of apps)
            runtime.events.on(
              'schedule.finished',
              (run) => run.schedule === 'reconcile-charges' && resolve(run),
            );
        });
        await apps[0].durable!.operator.runScheduleNow('reconcile-charges');
        expect(await ran).toMatchObject({ outcome: 'done' });
        expect(failures).toEqual([]);
      } finally {
        await cleanUp.run();
      }
    });
  });
});
