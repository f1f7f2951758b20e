// How fast a backlog of tasks drains, and how soon a new task starts. On PostgreSQL with its default durability.
// With --million: whether that rate holds after a million finished tasks, with vacuum switched off.
import { setTimeout } from 'node:timers/promises';
import { type Db, task } from 'breakwater';
import { createRuntime } from '../src/core/runtime.ts';
import { createScope, runInScope } from '../src/core/scope.ts';
import { SettingsReader } from '../src/core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../src/database/database-settings.ts';
import { openDatabase } from '../src/database/open-database.ts';
import { readDurableSettings } from '../src/durable/durable-settings.ts';
import { Durable } from '../src/durable/durable.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';
import { sql } from '../test/support/sql.ts';

const BACKLOGS = [10_000, 100_000].slice(0, process.argv.includes('--quick') ? 1 : 2);
const WITH_A_MILLION = process.argv.includes('--million');
const [MILLION, ROUND, TENANTS] = [1_000_000, 50_000, 1_000];
const SINGLE_TASKS = 200;
const IDLE_MS = 5_000;

let onRun = () => {};
const noop = task<{ number: number }>('noop', { retry: { attempts: 1 }, run: () => onRun() });

const cluster = await startPostgresCluster(WITH_A_MILLION ? { autovacuum: 'off' } : {});
const runtime = createRuntime();
const settings = readDatabaseSettings(new SettingsReader({ DATABASE_URL: cluster.url }));
const database = await openDatabase(runtime, { settings, entities: [] });
const durable = await Durable.open(runtime, database, readDurableSettings(new SettingsReader({}), [noop]));
durable.start();

function enqueue(count: number, db: Db = database.db, options?: { delay: '1d' }) {
  return runInScope(createScope(runtime), () =>
    db.unitOfWork((tx) => {
      for (let number = 0; number < count; number += 1) noop.enqueue(tx, { number }, options);
    }),
  );
}

/** They all become due in one commit, so that the whole backlog is there before the first task starts. */
async function enqueueForTenants(count: number) {
  const each = { delay: '1d' } as const;
  for (let tenant = 0; tenant < TENANTS; tenant += 1)
    await enqueue(count / TENANTS, database.db.with({ tenant: `tenant-${tenant}` }), each);
  await query(`update breakwater.run set ready = true, due_at = now() where kind = 'task' and tenant <> ''`);
}

/** Copies one task that is due tomorrow. */
async function addSleepers(count: number) {
  await enqueue(1, database.db, { delay: '1d' });
  await query(
    `insert into breakwater.run
     select copy.* from breakwater.run, generate_series(2, ${count}) as n,
       jsonb_populate_record(run, jsonb_build_object('id', gen_random_uuid(), 'due_at', run.due_at + n * interval '1 ms')) as copy
     where run.kind = 'task'`,
  );
}

/** On a connection of its own, which has no time limit. */
function query(text: string) {
  return sql(cluster.url, text);
}

/** From the commit until the last task is stored as finished. */
async function drain(count: number, fill: (count: number) => Promise<unknown> = enqueue) {
  const drained = Promise.withResolvers<void>();
  let left = count;
  const stopListening = runtime.events.on('task.finished', () => --left === 0 && drained.resolve());
  await fill(count);
  const began = performance.now();
  await drained.promise;
  stopListening();
  return Math.round((count / (performance.now() - began)) * 1_000);
}

/** From before the enqueuing transaction until the handler runs. */
async function pickUp() {
  await setTimeout(10);
  const began = performance.now();
  await Promise.all([new Promise<void>((resolve) => (onRun = resolve)), enqueue(1)]);
  return performance.now() - began;
}

async function timeBacklogs() {
  const rows: Record<string, number> = {};
  for (const count of BACKLOGS) rows[`backlog of ${count}: tasks a second`] = await drain(count);

  const times: number[] = [];
  while (times.length < SINGLE_TASKS) times.push(await pickUp());
  times.sort((a, b) => a - b);
  rows['new task: median ms to its start'] = Number(times[SINGLE_TASKS / 2]!.toFixed(1));
  rows['new task: longest ms to its start'] = Number(times.at(-1)!.toFixed(1));

  await setTimeout(IDLE_MS);
  const before = process.cpuUsage();
  await setTimeout(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  rows['idle: % of a core'] = Number(((user + system) / IDLE_MS / 10).toFixed(2));
  console.table(rows);
}

async function timeAMillion() {
  const rates = async () => ({
    'tasks a second': await drain(ROUND),
    [`over ${TENANTS} tenants`]: await drain(ROUND, enqueueForTenants),
  });
  // Code that is not optimized yet would make the first rate an easy one to match.
  await drain(ROUND / 5);
  const rows = { 'at first': await rates() };
  for (let finished = 2 * ROUND; finished < MILLION; finished += ROUND) await drain(ROUND);
  const afterwards = await rates();
  await addSleepers(MILLION);
  console.table({ ...rows, 'after a million': afterwards, 'and beside a million that sleep': await rates() });
}

try {
  await (WITH_A_MILLION ? timeAMillion() : timeBacklogs());
} finally {
  await durable.stop();
  await database.close();
  await cluster.destroy();
}
