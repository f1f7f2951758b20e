// How long `check --runs` and a replica's background scan take for 100,000 waiting runs, and what the scan costs requests.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { graphqlClient } from '../test/support/graphql-client.ts';
import { runCommand } from '../test/support/replica.ts';
import { setOrders } from './harness/order-workloads.ts';
import { processUsage } from './harness/process-usage.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { onStage } from './harness/stage.ts';
import { copyRun, waitingProject } from './harness/waiting-runs.ts';

const RUNS = process.argv.includes('--quick') ? 10_000 : 100_000;

await onStage(async (stage) => {
  const [project, orders] = [await waitingProject(stage), await setOrders(stage)];
  const environment = { ...orders.environment, SHUTDOWN_DELAY_MS: '0', LOG_LEVEL: 'info' };
  const first = await stage.startBreakwater(environment, project);
  const { data } = await graphqlClient(first.url)('mutation { dun }');
  await first.stop();
  await copyRun(stage, data.dun, RUNS - 1);
  await stage.sql('vacuum analyze');

  const file = join(project, 'workflows/waiting.ts');
  const source = readFileSync(file, 'utf8');
  const rows = [];
  for (const [code, text, broken] of [
    ['the same', source, 0],
    ['a renamed wait', source.replace("'grace'", "'patience'"), RUNS],
  ] as const) {
    writeFileSync(file, text);
    const began = performance.now();
    const { output } = await runCommand(
      ['check', '--runs', '--json'],
      { DATABASE_URL: stage.databaseUrl },
      project,
    );
    const checkSeconds = (performance.now() - began) / 1000;
    const { checked, problems } = JSON.parse(output);
    assert.deepEqual([checked.workflows, problems[0]?.count ?? 0], [RUNS, broken]);

    const server = await stage.startBreakwater(environment, project);
    const [startedAt, before] = [performance.now(), processUsage(server.pid)];
    const request = graphqlClient(server.url);
    const isReported = () => server.output().includes(broken > 0 ? `${RUNS} runs` : 'Replayed');
    const latencies: number[] = [];
    while (!isReported()) {
      const sentAt = performance.now();
      await request('{ __typename }');
      latencies.push(performance.now() - sentAt);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    const { megabytes, cpuMicroseconds } = processUsage(server.pid);
    latencies.sort((a, b) => a - b);
    rows.push({
      code,
      'check, s': checkSeconds,
      'start to log line, s': (performance.now() - startedAt) / 1000,
      "replica's CPU, s": (cpuMicroseconds - before.cpuMicroseconds) / 1e6,
      MB: megabytes,
      'requests meanwhile, p99 ms': latencies[Math.floor(latencies.length * 0.99)] ?? 0,
    });
    await server.stop();
  }
  console.log(`\n${describeMachine()}\n`);
  printTable(rows);
});
