import { inspect } from 'node:util';
import { IS_WAITING, JOB_TABLE } from './background/jobs.ts';
import type { DurableSettings } from './durable-settings.ts';
import type {
  DeadLetterStatus,
  DurableStatus,
  FindingStatus,
  MarkStatus,
  QueueStatus,
  SagaTotals,
  ScheduleStatus,
  UnsettledSaga,
} from './durable-status.ts';
import type { Queryable } from './host.ts';
import type { Progress } from './sagas/progress.ts';
import type { ScheduleChain } from './schedules/schedule-chain.ts';
import { describeTiming } from './schedules/timing.ts';
import { decode } from './stored-value.ts';
import { IS_BACKLOG, TASK_QUEUE_PREFIX } from './tasks/task-job.ts';

const LONGEST_LIST = 50;

const iso = (time: number | Date): string => new Date(time).toISOString();
const isoSql = (column: string): string =>
  `to_char(${column} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
const ageSql = (time: string): string => `greatest(extract(epoch from now() - ${time}) * 1000, 0)::float8`;
const readable = (value: unknown): string => inspect(value, { depth: 4, breakLength: 100 }).slice(0, 2_000);

/** One query after another, so that a console never takes more than one of the workers' connections. */
export async function readStatus(
  db: Queryable,
  settings: DurableSettings,
  chains: Iterable<ScheduleChain>,
): Promise<DurableStatus> {
  const schedules: ScheduleStatus[] = [];
  for (const chain of chains) schedules.push(await readSchedule(chain));
  const [open] = await db.query<{ count: number }>(
    `select count(*)::int as count from breakwater.finding where status = 'open'`,
  );
  return {
    queues: await readQueues(db, settings),
    deadLetters: await readDeadLetters(db),
    schedules,
    sagaTotals: await readSagaTotals(db, settings),
    sagas: await readSagas(db),
    marks: await db.query<MarkStatus>(
      `select reconciliation, provider, ${isoSql('mark')} as mark, ${isoSql('updated_at')} as "lastRunAt"
       from breakwater.reconciliation_mark order by updated_at desc limit ${LONGEST_LIST}`,
    ),
    openFindings: open!.count,
    findings: await db.query<FindingStatus>(
      `select id, reconciliation, provider, reference, problem, status, ${isoSql('updated_at')} as at
       from breakwater.finding order by status = 'open' desc, updated_at desc limit ${LONGEST_LIST}`,
    ),
  };
}

async function readQueues(db: Queryable, { tasks }: DurableSettings): Promise<QueueStatus[]> {
  const rows = await db.query<Omit<QueueStatus, 'known' | 'alarm'>>(
    `select task, coalesce(backlog, 0) as backlog, coalesce(running, 0) as running,
       coalesce(lag, 0) as "lagMs", coalesce(dead, 0) as "deadLetters"
     from unnest($2::text[]) as task
     full join (
       select substr(name, length($1) + 1) as task, count(*) filter (where ${IS_BACKLOG})::int as backlog,
         count(*) filter (where state = 'active')::int as running,
         ${ageSql(`min(start_after) filter (where ${IS_WAITING})`)} as lag
       from ${JOB_TABLE} where starts_with(name, $1) group by name) as jobs using (task)
     full join (select task, count(*)::int as dead from breakwater.dead_letter group by task) as letters using (task)
     order by task`,
    [TASK_QUEUE_PREFIX, tasks.map(({ name }) => name)],
  );
  return rows.map((row) => {
    const task = tasks.find(({ name }) => name === row.task);
    return { ...row, known: task !== undefined, alarm: row.backlog > (task?.backlogAlarm ?? Infinity) };
  });
}

async function readDeadLetters(db: Queryable): Promise<DeadLetterStatus[]> {
  const rows = await db.query<DeadLetterStatus>(
    `select id, task, (job->>'attempt')::int as attempts, problem, job->>'payload' as payload,
       exists (select from breakwater.task_write where task_id = id and entry->>'kind' = 'intent') as "inDoubt",
       ${isoSql('created_at')} as at
     from breakwater.dead_letter order by created_at desc limit ${LONGEST_LIST}`,
  );
  return rows.map((row) => ({ ...row, payload: readable(decode(row.payload)) }));
}

async function readSchedule(chain: ScheduleChain): Promise<ScheduleStatus> {
  const link = await chain.current();
  const last = link?.data.lastRun;
  return {
    name: chain.schedule.name,
    timing: describeTiming(chain.timing),
    running: link?.running ?? false,
    nextRunAt: link && !link.running ? iso(link.dueAt) : null,
    lastRun: last
      ? { at: iso(last.startedAt), durationMs: last.endedAt - last.startedAt, problem: last.problem ?? null }
      : null,
  };
}

async function readSagaTotals(db: Queryable, { sagas }: DurableSettings): Promise<SagaTotals[]> {
  const rows = await db.query<Omit<SagaTotals, 'known'>>(
    `select name, version, count(*) filter (where status = 'pending')::int as pending,
       count(*) filter (where status = 'parked')::int as parked, ${ageSql('min(created_at)')} as "oldestMs"
     from breakwater.saga where status = 'pending' or status = 'parked' group by name, version`,
  );
  const totals = new Map<string, SagaTotals>();
  for (const { name, version } of sagas) {
    totals.set(`${name} ${version}`, { name, version, known: true, pending: 0, parked: 0, oldestMs: 0 });
  }
  for (const row of rows) {
    const key = `${row.name} ${row.version}`;
    totals.set(key, { ...row, known: totals.has(key) });
  }
  return [...totals.values()];
}

async function readSagas(db: Queryable): Promise<UnsettledSaga[]> {
  type Row = Pick<UnsettledSaga, 'id' | 'name' | 'version' | 'status' | 'step' | 'startedAt'> & {
    progress: string;
  };
  const rows = await db.query<Row>(
    `select id, name, version, status, step, progress, ${isoSql('created_at')} as "startedAt" from breakwater.saga
     where status = 'pending' or status = 'parked' order by status = 'parked' desc, created_at limit ${LONGEST_LIST}`,
  );
  return rows.map(({ progress, ...row }) => {
    const { failure, intent, state, timeline } = decode<Progress>(progress);
    return {
      ...row,
      undoing: failure !== undefined,
      inDoubt: intent ? { upstream: intent.upstream, provider: intent.provider, key: intent.key } : null,
      state: readable(state),
      timeline: timeline.map((entry) => ({ ...entry, at: iso(entry.at) })),
    };
  });
}
