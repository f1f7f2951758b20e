import { setTimeout } from 'node:timers/promises';
import { startSandbox } from 'breakwater';
import pg from 'pg';
import { identityStandIn } from '../../sandbox/identity.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import { startPostgresCluster } from '../../test/support/postgres-cluster.ts';
import { type Replica, startReplica } from '../../test/support/replica.ts';

/** Leases, waits, breakers and bulkheads keep their defaults. Short timeouts only let more calls hang in a run. */
const SETTINGS = {
  POINTS_READ_TIMEOUT_MS: '1500',
  PAYMENTS_READ_TIMEOUT_MS: '1500',
  NOTIFICATIONS_READ_TIMEOUT_MS: '1500',
  RECONCILE_INTERVAL_MS: '3000',
  LOG_LEVEL: 'warn',
};

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** PostgreSQL with its default durability, the sandbox, and two replicas as processes of their own. */
export async function setStage(seed: number) {
  const cluster = await startPostgresCluster();
  const standIns = [identityStandIn, pointsStandIn, paymentsStandIn, notificationsStandIn];
  const sandbox = await startSandbox(standIns, { seed });
  const start = () => startReplica({ ...SETTINGS, ...sandbox.environment, DATABASE_URL: cluster.url });
  const pool = new pg.Pool({ connectionString: cluster.url, max: 1 }).on('error', () => {});
  const replicas: Replica[] = [];
  const killReplicas = () => Promise.all(replicas.map((replica) => replica.kill()));

  async function strike() {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await killReplicas();
    await pool.end();
    await cluster.destroy();
    await sandbox.stop();
  }
  // PostgreSQL runs detached, and would outlive an interrupted run.
  const interrupt = () => void strike().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);

  return {
    strike,
    query: async (text: string) => (await pool.query(text)).rows,
    sandbox,
    replicas,
    killReplicas,

    async startReplicas() {
      const starts = [0, 1].map(async (index) => void (replicas[index] = await start()));
      await Promise.allSettled(starts);
      await Promise.all(starts);
    },

    async killAndRestart(index: number) {
      await replicas[index]!.kill();
      replicas[index] = await start();
    },

    async freeze(index: number, ms: number) {
      replicas[index]!.child.kill('SIGSTOP');
      await setTimeout(ms);
      replicas[index]!.child.kill('SIGCONT');
    },

    async crashDatabase(downMs: number) {
      await cluster.crash();
      await setTimeout(downMs);
      await cluster.start();
    },
  };
}
