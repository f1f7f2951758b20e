// What `within` adds to a transaction of the caller's, and how soon its work starts. On PostgreSQL with its default durability.
import { setTimeout } from 'node:timers/promises';
import { createBreakwater, task } from 'breakwater';
import pg from 'pg';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';

const [TRANSACTIONS, SINGLES] = process.argv.includes('--quick') ? [1_000, 20] : [20_000, 200];
const CALLERS = 10;

let onRun = () => {};
const noop = task('noop', { retry: { attempts: 1 }, run: () => onRun() });

const cluster = await startPostgresCluster();
const environment = { DATABASE_URL: cluster.url, LOG_LEVEL: 'error' };
const breakwater = await createBreakwater({ definitions: [noop], environment });
const pool = new pg.Pool({ connectionString: cluster.url, max: CALLERS });
await pool.query('create table sale (id bigint generated always as identity primary key)');

async function sell(enqueues: boolean, openMs = 0) {
  const client = await pool.connect();
  await client.query('begin');
  await client.query('insert into sale default values');
  if (enqueues) await breakwater.within(client, (tx) => noop.enqueue(tx));
  if (openMs > 0) await setTimeout(openMs);
  await client.query('commit');
  client.release();
}

async function rate(enqueues: boolean) {
  const allRan = Promise.withResolvers<void>();
  let [left, ran] = [TRANSACTIONS, 0];
  onRun = () => {
    if ((ran += 1) === TRANSACTIONS) allRan.resolve();
  };
  const began = performance.now();
  await Promise.all(
    Array.from({ length: CALLERS }, async () => {
      while ((left -= 1) >= 0) await sell(enqueues);
    }),
  );
  if (enqueues) await allRan.promise;
  return Math.round((TRANSACTIONS * 1000) / (performance.now() - began));
}

async function startDelay(count: number, openMs: number) {
  const delays: number[] = [];
  for (let i = 0; i < count; i += 1) {
    const ran = new Promise<number>((resolve) => (onRun = () => resolve(performance.now())));
    await sell(true, openMs);
    const committedAt = performance.now();
    delays.push((await ran) - committedAt);
    await setTimeout(Math.random() * 50);
  }
  delays.sort((a, b) => a - b);
  return `median ${delays[count / 2]!.toFixed(1)} ms, longest ${delays.at(-1)!.toFixed(1)} ms`;
}

try {
  console.log(`transactions a second, without within: ${await rate(false)}`);
  console.log(`transactions a second, each with a task that has run: ${await rate(true)}`);
  console.log(`from a prompt commit to the task's start: ${await startDelay(SINGLES, 0)}`);
  console.log(`from a commit a second later to the task's start: ${await startDelay(SINGLES / 5, 1_000)}`);
} finally {
  await Promise.all([breakwater.stop(), pool.end()]);
  await cluster.destroy();
}
