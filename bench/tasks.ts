// How fast a backlog of tasks drains, and how soon a new task starts. On PostgreSQL with its default durability.
import { setTimeout } from 'node:timers/promises';
import { task } from 'breakwater';
import { createRuntime } from '../src/core/runtime.ts';
import { createScope, runInScope } from '../src/core/scope.ts';
import { SettingsReader } from '../src/core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../src/database/database-settings.ts';
import { openDatabase } from '../src/database/open-database.ts';
import { readDurableSettings } from '../src/durable/durable-settings.ts';
import { Durable } from '../src/durable/durable.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';

const BACKLOGS = [10_000, 100_000].slice(0, process.argv.includes('--quick') ? 1 : 2);
const SINGLE_TASKS = 200;
const IDLE_MS = 5_000;

let onRun = () => {};
const noop = task<{ number: number }>('noop', { retry: { attempts: 1 }, run: () => onRun() });

const cluster = await startPostgresCluster();
const runtime = createRuntime();
const settings = readDatabaseSettings(new SettingsReader({ DATABASE_URL: cluster.url }));
const database = await openDatabase(runtime, { settings, entities: [] });
const durable = await Durable.open(runtime, database, readDurableSettings(new SettingsReader({}), [noop]));
durable.start();

function enqueue(count: number) {
  return runInScope(createScope(runtime), () =>
    database.db.unitOfWork((tx) => {
      for (let number = 0; number < count; number += 1) noop.enqueue(tx, { number });
    }),
  );
}

/** From the commit until the last task is stored as finished. */
async function drain(count: number) {
  const drained = Promise.withResolvers<void>();
  let left = count;
  const stopListening = runtime.events.on('task.finished', () => --left === 0 && drained.resolve());
  await enqueue(count);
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

try {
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
} finally {
  await durable.stop();
  await database.close();
  await cluster.destroy();
}
