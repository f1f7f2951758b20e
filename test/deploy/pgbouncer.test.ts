import { expect, test } from '@jest/globals';
import { loadStandIns } from '../../src/app/project/project.ts';
import { Shutdown } from '../../src/app/shutdown.ts';
import { startSandbox } from '../../src/sandbox/public.ts';
import { startReferenceApp } from '../support/application.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { startPooler } from './pooler.ts';
import { startShoppers } from './shoppers.ts';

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
