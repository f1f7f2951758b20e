// What a million sleeping runs cost a replica: its memory, its time at rest, and the orders that it takes.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { graphqlClient } from '../test/support/graphql-client.ts';
import { until } from '../test/support/until.ts';
import { Scores } from './harness/contest.ts';
import { setOrders } from './harness/order-workloads.ts';
import { processUsage } from './harness/process-usage.ts';
import { describeMachine, figure, printTable } from './harness/report.ts';
import { onStage, type Stage } from './harness/stage.ts';
import { copyRun, waitingProject } from './harness/waiting-runs.ts';

const SLEEPERS = process.argv.includes('--quick') ? 100_000 : 1_000_000;
const REST_SECONDS = 10;

/** A database of its own with that many sleeping runs, and a replica that has started afresh on it. */
async function setSleepers(stage: Stage, count: number) {
  const [project, orders] = [await waitingProject(stage), await setOrders(stage)];
  const start = () => stage.startBreakwater({ ...orders.environment, SHUTDOWN_DELAY_MS: '0' }, project);
  const first = await start();
  const { data } = await graphqlClient(first.url)('mutation { remind }');
  await first.stop();
  await copyRun(stage, data.remind, count - 1);
  await stage.sql('vacuum analyze');
  await stage.sql('checkpoint');
  const [{ asleep }] = await stage.sql(
    `select count(*)::int as asleep from breakwater.run where name = 'reminder' and status = 'pending'`,
  );
  assert.equal(asleep, count);
  const server = await start();
  // A replica is at rest only once it has replayed the waiting runs.
  await until(() => server.output().includes('Replayed the waiting runs'), 600_000);
  return { name: `${figure(count)} asleep`, server, workload: orders.random };
}

async function rowsScanned({ sql }: Stage) {
  const [{ sum }] = await sql(
    `select sum(seq_tup_read) from pg_stat_user_tables where relname in ('run', 'entry', 'job_common')`,
  );
  return Number(sum);
}

await onStage((few) =>
  onStage(async (many) => {
    const entries = [await setSleepers(many, SLEEPERS), await setSleepers(few, 1)];
    await setTimeout(REST_SECONDS * 1000);
    const scannedBefore = await rowsScanned(many);
    const before = entries.map(({ server }) => processUsage(server.pid));
    await setTimeout(REST_SECONDS * 1000);
    const atRest = entries.map(({ name, server }, i) => {
      const { megabytes, cpuMicroseconds } = processUsage(server.pid);
      const share = (cpuMicroseconds - before[i]!.cpuMicroseconds) / (REST_SECONDS * 1e6);
      return { 'a replica at rest': name, MB: megabytes, '% of a core': 100 * share };
    });

    const scores = new Scores();
    await scores.contest(entries[0]!.workload.name, entries, {
      connections: 64,
      rounds: 5,
      seconds: 2,
      warmUpSeconds: 10,
    });
    console.log(`\n${describeMachine()}`);
    for (const table of [atRest, scores.rates]) {
      console.log();
      printTable(table);
    }
    const scanned = (await rowsScanned(many)) - scannedBefore;
    console.log(`\nRows of runs, entries and jobs that were read by sequential scans: ${figure(scanned)}`);
  }),
);
