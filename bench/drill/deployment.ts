import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startSandbox } from 'breakwater';
import pg from 'pg';
import { identityStandIn } from '../../sandbox/identity.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import type { PostgresCluster } from '../../test/support/postgres-cluster.ts';
import { type Replica, startReplica } from '../../test/support/replica.ts';
import { shopWith } from '../harness/shop-with.ts';

/** Leases, waits, breakers and bulkheads keep their defaults. Short timeouts only let more calls hang in a run. */
const SETTINGS = {
  POINTS_READ_TIMEOUT_MS: '1500',
  PAYMENTS_READ_TIMEOUT_MS: '1500',
  NOTIFICATIONS_READ_TIMEOUT_MS: '1500',
  RECONCILE_INTERVAL_MS: '3000',
  PAYMENT_ACTION_TIMEOUT_MS: '5000',
  LOG_LEVEL: 'warn',
};

/** For the second replica. It is longer than a lease. */
const CLOCK_AHEAD_MS = '15000';

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** The sandbox, and two replicas of the shop with tenants. Stopping it destroys `cluster` too. */
export async function startDeployment(
  cluster: Pick<PostgresCluster, 'url' | 'start' | 'crash' | 'destroy'>,
  { seed, withoutLookUps = false }: { seed: number; withoutLookUps?: boolean },
) {
  const standIns = [identityStandIn, pointsStandIn, paymentsStandIn, notificationsStandIn];
  const sandbox = await startSandbox(standIns, { seed });
  const project = await shopWith(fileURLToPath(new URL('project', import.meta.url)));
  // The replicas' role obeys the policies. The audit's sees everything.
  const DATABASE_URL = Object.assign(new URL(cluster.url), { username: 'shop' }).href;
  const pool = new pg.Pool({ connectionString: cluster.url, max: 1 }).on('error', () => {});
  const replicas: Replica[] = [];
  const start = async (index: number) => {
    const preloads = [index === 1 && 'skewed-clock.ts', withoutLookUps && 'without-look-ups.ts'];
    const NODE_OPTIONS = preloads
      .flatMap((file) => (file ? `--import=${new URL(file, import.meta.url).href}` : []))
      .join(' ');
    const environment = { ...SETTINGS, ...sandbox.environment, NODE_OPTIONS, CLOCK_AHEAD_MS, DATABASE_URL };
    replicas[index] = await startReplica(environment, project.root);
    sandbox.sendWebhooksTo(replicas.filter(Boolean).map(({ url }) => url));
  };
  const killReplicas = () => Promise.all(replicas.map((replica) => replica.kill()));

  async function stop() {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await killReplicas();
    await pool.end();
    await cluster.destroy();
    await sandbox.stop();
    project.remove();
  }
  // PostgreSQL runs detached, and would outlive an interrupted run.
  const interrupt = () => void stop().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);

  return {
    stop,
    query: async (text: string) => (await pool.query(text)).rows,
    sandbox,
    replicas,
    killReplicas,

    async startReplicas() {
      await pool.query('create role shop login; alter database postgres owner to shop');
      const starts = [0, 1].map(start);
      await Promise.allSettled(starts);
      await Promise.all(starts);
    },

    async killAndRestart(index: number) {
      await replicas[index]!.kill();
      await start(index);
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
