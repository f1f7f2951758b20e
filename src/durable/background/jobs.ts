import { type Db as BossDb, PgBoss } from 'pg-boss';
import { StartupError } from '../../core/startup-error.ts';
import { reportFailure } from './in-background.ts';
import type { Host, Queryable } from '../host.ts';
import { LONGEST_RUN_MS } from '../option-checks.ts';

const SCHEMA = 'breakwater_jobs';
export const JOB_TABLE = `${SCHEMA}.job`;
/** pg-boss's condition for a job that waits, spelled so that its indexes apply. */
export const IS_WAITING = `state < 'active' and not blocked`;

/** The least that pg-boss allows. By default a dead replica's job would wait 15 minutes. */
const HEARTBEAT_SECONDS = 10;

// pg-boss never updates an existing queue, so nothing here may depend on the application's options.
const QUEUE_OPTIONS = {
  heartbeatSeconds: HEARTBEAT_SECONDS,
  expireInSeconds: LONGEST_RUN_MS / 1_000 + 60,
  // pg-boss only redelivers after a crash. It neither gives up on a job nor drops one that waits.
  retryLimit: 1_000_000,
  retentionSeconds: 30 * 365 * 86_400,
};

export interface QueueDefinition {
  readonly name: string;
  /** An exclusive queue holds one job at most, waiting or running. */
  readonly policy: 'standard' | 'exclusive';
}

export function forBoss(db: Queryable): BossDb {
  return { executeSql: async (text, values) => ({ rows: await db.query(text, values) }) };
}

/** Starts pg-boss on our own background pool, with none of its loops: `findDueQueues` stands in for them. */
export async function openJobs(
  host: Host,
  queues: readonly QueueDefinition[],
  mayMigrate: boolean,
): Promise<PgBoss> {
  const boss = new PgBoss({
    db: forBoss(host.background),
    schema: SCHEMA,
    migrate: mayMigrate,
    schedule: false,
    supervise: false,
    monitorIntervalSeconds: 1,
    monitorVacuum: false,
    reindex: false,
    registerInstance: false,
    openTelemetry: { enabled: false },
  });
  boss.on('error', (error) => reportFailure(host.runtime, 'pg-boss', error));
  try {
    await boss.start();
    // A queue is only a row. Each is looked up now, so that enqueuing needs no query outside its transaction.
    const existing = new Set((await boss.getQueues()).map(({ name }) => name));
    for (const { name, policy } of queues) {
      if (!existing.has(name)) await boss.createQueue(name, { ...QUEUE_OPTIONS, policy });
    }
    return boss;
  } catch (cause) {
    await boss.stop();
    const remedy = mayMigrate ? '' : ' Run `breakwater migration up` as a role that may change the schema.';
    throw new StartupError(`The job tables in ${SCHEMA} are not ready.${remedy}`, [String(cause)], { cause });
  }
}

/** One query for all queues. It also has pg-boss bring back the jobs of replicas that died. */
export async function findDueQueues(host: Host, boss: PgBoss, names: readonly string[]): Promise<string[]> {
  const queues = await host.background.query<{ name: string; due: boolean; abandoned: boolean }>(
    `select queue.name,
       exists (select from ${JOB_TABLE} where name = queue.name and ${IS_WAITING} and start_after <= now()) as due,
       exists (select from ${JOB_TABLE} where name = queue.name and state = 'active'
               and heartbeat_on < now() - interval '${HEARTBEAT_SECONDS} seconds') as abandoned
     from unnest($1::text[]) as queue (name)`,
    [names],
  );
  for (const { name, abandoned } of queues) if (abandoned) await boss.supervise(name);
  return queues.filter(({ due, abandoned }) => due || abandoned).map(({ name }) => name);
}
