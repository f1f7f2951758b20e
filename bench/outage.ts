// How soon a backlog of pending orders settles once every upstream is back from an outage, and whether the runs that
// wait for one upstream delay a run that waits for another. Real replicas.
import { setTimeout } from 'node:timers/promises';
import { graphqlClient } from '../test/support/graphql-client.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';
import { until } from '../test/support/until.ts';
import { audit } from './drill/audit.ts';
import { Clients } from './drill/clients.ts';
import { startDeployment } from './drill/deployment.ts';
import { quantile } from './harness/load.ts';
import { onStage, type Stage } from './harness/stage.ts';
import { copyRun, waitingProject } from './harness/waiting-runs.ts';

const ORDERS = process.argv.includes('--quick') ? 500 : 3_000;
/** Long enough for every back-off to reach its ceiling. */
const OUTAGE_MS = 15_000;
const GIVE_UP_MS = 90_000;
const WAITING_FOR_A = 30_000;
const RETRIES_AT_B = 9;

/** Bank B turns each run away once. The time is from its answer of 'pending' until it is stored as done. */
async function retryBesideOutage(stage: Stage) {
  const project = await waitingProject(stage);
  const start = () => stage.startBreakwater({ SHUTDOWN_DELAY_MS: '0', LOG_LEVEL: 'error' }, project);
  const payOut = async ({ url }: { url: string }, bank: string) =>
    (await graphqlClient(url)(`mutation { payOut(bank: "${bank}") }`)).data.payOut as string;
  const count = async (where: string) =>
    (await stage.sql(`select count(*)::int from breakwater.run where name = 'payout' and ${where}`))[0].count;

  await stage.steer('points', { kind: 'dead' });
  const first = await start();
  const original = await payOut(first, 'A');
  await first.stop();
  await copyRun(stage, original, WAITING_FOR_A - 1);

  const replica = await start();
  const seconds: number[] = [];
  while (seconds.length < RETRIES_AT_B) {
    // Enough that go well to keep its breaker closed.
    await Promise.all(Array.from({ length: 20 }, () => payOut(replica, 'B')));
    await stage.steer('notifications', { kind: 'status', status: 503 });
    const id = await payOut(replica, 'B');
    const began = performance.now();
    await stage.steer('notifications');
    await until(() => count(`id = '${id}' and status = 'done' and takes > 1`), GIVE_UP_MS);
    seconds.push((performance.now() - began) / 1_000);
  }
  console.table({
    'runs that wait for dead bank A': await count(`status = 'pending'`),
    'a run that needs a retry at bank B: median seconds': Number(quantile(seconds, 0.5).toFixed(2)),
    [`the longest of ${RETRIES_AT_B}`]: Number(Math.max(...seconds).toFixed(2)),
  });
}

await onStage(retryBesideOutage);

const deployment = await startDeployment(await startPostgresCluster(), { seed: 1 });
try {
  await deployment.startReplicas();
  const { sandbox, query } = deployment;
  const clients = new Clients(deployment);
  await clients.openShop(ORDERS);
  for (const upstream of ['points', 'payments', 'notifications']) sandbox.inject(upstream, { kind: 'dead' });
  clients.plan(ORDERS, Math.random);
  await clients.sendUpTo(ORDERS);
  await setTimeout(OUTAGE_MS);

  await sandbox.heal();
  const recoveredAt = performance.now();
  const books = { query, sandbox, startingStock: clients.startingStock, answers: clients.answers };
  while ((await audit(books)).length > 0 && performance.now() - recoveredAt < GIVE_UP_MS)
    await setTimeout(500);
  console.table({
    'pending orders': clients.answers.size,
    'seconds from recovery to settled': Number(((performance.now() - recoveredAt) / 1_000).toFixed(1)),
    violations: clients.unexpectedAnswers.length + (await audit(books)).length,
  });
} finally {
  await deployment.stop();
}
