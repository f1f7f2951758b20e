import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadStandIns } from '../../src/app/project/project.ts';
import { Shutdown } from '../../src/app/shutdown.ts';
import { startSandbox } from '../../src/sandbox/public.ts';
import { freePort } from '../support/free-port.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT, startReplica } from '../support/replica.ts';
import { startDaemon } from './daemon.ts';
import { startShoppers } from './shoppers.ts';

describeOnPostgres('two replicas', () => {
  describeWithProgram('haproxy', 'haproxy', "behind the compose file's proxy", (haproxy) => {
    test('a rolling restart under load loses nothing', async () => {
      const cleanUp = new Shutdown();
      try {
        const database = await createTestDatabase();
        cleanUp.defer(() => database.drop());
        const sandbox = await startSandbox(await loadStandIns(ROOT));
        cleanUp.defer(() => sandbox.stop());
        // So that every signal finds sagas in the middle of a step.
        sandbox.inject('payments', { kind: 'slow', ms: 200 });

        const start = async (PORT?: string) => {
          const replica = await startReplica({
            ...sandbox.environment,
            NODE_ENV: 'production',
            DATABASE_URL: database.url,
            PORT,
          });
          cleanUp.defer(replica.kill);
          return replica;
        };
        const replicas = await Promise.all([start(), start()]);
        const [REPLICA_1, REPLICA_2] = replicas.map(({ origin }) => new URL(origin).host);
        const LISTEN = `127.0.0.1:${await freePort()}`;
        const args = ['-db', '-f', join(ROOT, 'deploy/haproxy.cfg')];
        cleanUp.defer(
          await startDaemon(haproxy, args, { env: { LISTEN, REPLICA_1, REPLICA_2 } }, () =>
            fetch(`http://${LISTEN}/readyz`),
          ),
        );

        const shoppers = await startShoppers(Array(8).fill(`http://${LISTEN}/graphql`));
        cleanUp.defer(() => shoppers.stop());
        for (const replica of replicas) {
          // Eight shoppers take a second for this, in which the proxy finds a new replica.
          await shoppers.goOn(40);
          expect(await replica.stop()).toBe(0);
          expect(replica.output()).not.toContain('"level":"error"');
          await start(new URL(replica.origin).port);
        }
        await shoppers.goOn(16);
        await shoppers.stop();
        await shoppers.expectNothingLost(database, sandbox);
      } finally {
        await cleanUp.run();
      }
    });
  });
});
