// What `within` adds to a caller's transaction, how soon the workflow starts, and how many finish in a second, beside DBOS.
// docs/performance.md has the method. Name some of cost, delay and rate to run only those.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { type Figures, type Job, median } from './harness/within-host.ts';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const [ROUNDS, SHARE] = values.quick ? [1, 0.1] : [3, 1];

const DBOS = 'peers/dbos-within.ts';
const ENGINES = [
  { name: 'Breakwater', file: 'harness/within-process.ts', settings: {} },
  { name: 'DBOS, defaults', file: DBOS, settings: {} },
  { name: 'DBOS, 10 ms poll', file: DBOS, settings: { POLL_MS: '10' } },
  { name: 'DBOS, 10 ms poll, SQL', file: DBOS, settings: { POLL_MS: '10', ENQUEUE: 'sql' } },
];
const INPUTS = [
  { name: '150 B', lines: 1, counts: { cost: 2_000, delay: 20, rate: 5_000 } },
  { name: '100 KB', lines: 1_000, counts: { cost: 300, delay: 20, rate: 600 } },
];

const cluster = await startPostgresCluster();
const admin = new pg.Client(cluster.url);

/** Each job gets a new process and an empty database, so that no engine polls or vacuums during another's turn. */
async function runJob({ file, settings }: (typeof ENGINES)[number], job: Job) {
  await admin.query('create database sales');
  await admin.query('checkpoint');
  const child = fork(join(import.meta.dirname, file), [JSON.stringify(job)], {
    execArgv: ['--conditions=breakwater-source'],
    env: { DATABASE_URL: new URL('sales', cluster.url).href, NODE_ENV: 'production', ...settings },
  });
  let figures: unknown;
  child.on('message', (message) => (figures = message));
  await once(child, 'close');
  if (!figures) throw new Error(`${file} failed at ${JSON.stringify(job)}.`);
  await admin.query('drop database sales with (force)');
  return figures as Record<string, number>;
}

/** The engines take turns, and each figure is the median of its rounds. */
async function compare<Measure extends Job['measure']>(
  measure: Measure,
  rounds: number,
  columns: (figures: Figures<Measure>, breakwater: Figures<Measure>) => Record<string, string | number>,
) {
  if (positionals.length > 0 && !positionals.includes(measure)) return;
  const rows = [];
  for (const { name: input, lines, counts } of INPUTS) {
    const job = { measure, lines, count: counts[measure] * SHARE };
    const runs = ENGINES.map((): Record<string, number>[] => []);
    for (let round = 0; round < rounds; round += 1)
      for (const [i, engine] of ENGINES.entries()) runs[i]!.push(await runJob(engine, job));
    const medians = runs.map((all) =>
      Object.fromEntries(Object.keys(all[0]!).map((key) => [key, median(all.map((run) => run[key]!))])),
    ) as Figures<Measure>[];
    for (const [i, { name: engine }] of ENGINES.entries())
      rows.push({ input: i === 0 ? input : '', engine, ...columns(medians[i]!, medians[0]!) });
  }
  console.log();
  printTable(rows);
}

try {
  await admin.connect();
  console.log(describeMachine());
  await compare('cost', ROUNDS, ({ withoutMs, withMs }) => ({
    'without, ms': withoutMs,
    'with, ms': withMs,
    'added, ms': withMs - withoutMs,
  }));
  await compare('delay', 1, ({ promptMs, longestPromptMs, lateMs, longestLateMs }) => ({
    'prompt, ms': promptMs,
    'longest prompt': longestPromptMs,
    'late, ms': lateMs,
    'longest late': longestLateMs,
  }));
  await compare('rate', 1, (figures, breakwater) => ({
    'workflows/s': figures.perSecond,
    'Breakwater is':
      figures === breakwater ? '' : `${(breakwater.perSecond / figures.perSecond).toFixed(2)}×`,
    'CPU µs': figures.cpuMicroseconds,
  }));
} finally {
  await admin.end();
  await cluster.destroy();
}
