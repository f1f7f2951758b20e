import { inspect } from 'node:util';
import { nameOf } from '../../upstream/upstream.ts';
import type { DurableSettings } from '../durable-settings.ts';
import type {
  DeadLetterStatus,
  MarkStatus,
  QueueStatus,
  ScheduleStatus,
  WorkflowTotals,
  WorkStatus,
} from './durable-status.ts';
import type { Queryable } from '../storage/sql.ts';
import { FINDING_COLUMNS } from '../inspection/find-findings.ts';
import type { FindingStatus } from '../inspection/finding-reports.ts';
import type { InDoubtCounter } from '../inspection/in-doubt-counter.ts';
import type { RunSummary } from '../inspection/run-reports.ts';
import { displayStoredValue, type StoredOrSize } from '../inspection/display-value.ts';
import {
  HAS_DOUBT,
  IS_DEAD,
  IS_RESTING,
  IS_UNSETTLED,
  isoOf,
  RESTING_QUEUES,
  storedUpTo,
} from '../inspection/sql.ts';
import { readSummaries, tickReport } from '../inspection/read-summaries.ts';
import { Reconciliation } from '../reconciliation/reconciliation.ts';
import { IS_BACKLOG, SCHEDULED_AT } from '../runs/queue/lanes.ts';
import { STATE_TOKEN } from '../runs/state-token.ts';
import type { ScheduleRuns } from '../schedules/schedule-runs.ts';
import { describeTiming } from '../schedules/timing.ts';

const MAX_LIST_LENGTH = 50;
const MAX_COUNTED = 10_000;

const iso = (time: number | Date): string => new Date(time).toISOString();
const ageSql = (time: string): string => `greatest(extract(epoch from now() - ${time}) * 1000, 0)::float8`;

/** The backlog, together with the tasks that are due but that no scheduler has marked ready yet. */
const WAITING_TASKS = `select name, due_at from breakwater.run where ${IS_BACKLOG}
  union all select name, due_at from (select * from breakwater.run where ${SCHEDULED_AT} <= now() offset 0) as due
  where kind = 'task' and lane = queue and not ready and not parked`;

/** Runs its queries one after another, so that a console never takes more than one of the workers' connections. */
export async function readStatus(
  db: Queryable,
  settings: DurableSettings,
  all: Iterable<ScheduleRuns>,
  doubts: InDoubtCounter,
): Promise<WorkStatus> {
  const schedules: ScheduleStatus[] = [];
  for (const schedule of all) schedules.push(await readSchedule(schedule));
  const [open] = await db.query<{ count: number }>(
    `select count(*)::int as count from breakwater.finding where status = 'open'`,
  );
  const queues = await readQueues(db, settings);
  const totals = await readWorkflowTotals(db, settings);
  const unsettled = [
    ...queues.map(({ backlog, deadLetters }) => backlog + deadLetters),
    ...totals.map(({ pending, parked }) => pending + parked),
  ].reduce((sum, count) => sum + count, 0);
  return {
    queues,
    deadLetters: await readDeadLetters(db),
    schedules,
    sagaTotals: totals,
    sagas: await readUnsettled(db),
    writesInDoubt: await doubts.read(db, unsettled),
    marks: await db.query<MarkStatus>(
      `select reconciliation, provider, ${isoOf('mark')} as mark, ${isoOf('updated_at')} as "lastRunAt"
       from breakwater.reconciliation_mark order by updated_at desc limit ${MAX_LIST_LENGTH}`,
    ),
    openFindings: open!.count,
    findings: await db.query<FindingStatus>(
      `select ${FINDING_COLUMNS} from breakwater.finding order by status = 'open' desc, updated_at desc limit ${MAX_LIST_LENGTH}`,
    ),
  };
}

async function readQueues(db: Queryable, { tasks }: DurableSettings): Promise<QueueStatus[]> {
  const rows = await db.query<Omit<QueueStatus, 'known' | 'alarm'>>(
    `select task, coalesce(backlog, 0) as backlog, coalesce(running, 0) as running,
       coalesce(lag, 0) as "lagMs", coalesce(dead, 0) as "deadLetters"
     from unnest($1::text[]) as task
     full join (
       select name as task, count(*)::int as backlog, ${ageSql('min(due_at)')} as lag
       from (${WAITING_TASKS}) as run group by name) as waiting using (task)
     full join (
       select name as task, count(*)::int as running from breakwater.run
       where lease is not null and queue is not null and kind = 'task' group by name) as held using (task)
     full join (select name as task, count(*)::int as dead from breakwater.run where ${IS_DEAD} group by name) as letters using (task)
     order by task`,
    [tasks.map(({ name }) => name)],
  );
  return rows.map((row) => {
    const task = tasks.find(({ name }) => name === row.task);
    return { ...row, known: task !== undefined, alarm: row.backlog > (task?.backlogAlarm ?? Infinity) };
  });
}

async function readDeadLetters(db: Queryable): Promise<DeadLetterStatus[]> {
  const rows = await db.query<Omit<DeadLetterStatus, 'payload'> & { payload: StoredOrSize }>(
    `select id, name as task, (facts->>'attempt')::int as attempts, problem, ${STATE_TOKEN} as state,
       ${storedUpTo('input', 20_000)} as payload,
       ${HAS_DOUBT} as "inDoubt",
       ${isoOf('updated_at')} as at
     from breakwater.run where ${IS_DEAD} order by updated_at desc limit ${MAX_LIST_LENGTH}`,
  );
  return rows.map((row) => ({
    ...row,
    payload: inspect(displayStoredValue(row.payload, 1_000), { depth: null, breakLength: 100 }),
  }));
}

async function readSchedule(runs: ScheduleRuns): Promise<ScheduleStatus> {
  const state = await runs.current();
  const last = state?.facts.lastRun;
  return {
    id: runs.id,
    name: runs.schedule.name,
    reconciles: runs.schedule instanceof Reconciliation ? nameOf(runs.schedule.ledger.upstream) : null,
    timing: describeTiming(runs.timing),
    running: state?.running ?? false,
    nextRunAt: state?.dueAt && !state.running ? iso(state.dueAt) : null,
    lastRun: last ? tickReport(last) : null,
  };
}

async function readWorkflowTotals(db: Queryable, { workflows }: DurableSettings): Promise<WorkflowTotals[]> {
  const rows = await db.query<Omit<WorkflowTotals, 'known'>>(
    `select name, version, coalesce(pending, 0) as pending, coalesce(parked, 0) as parked, coalesce(resting, 0) as resting,
       coalesce(waiting, 0) as waiting, coalesce(oldest, 0) as "oldestMs"
     from unnest($1::text[], $2::int[]) as known (name, version)
     full join (
       select name, version, count(*) filter (where not parked)::int as pending, count(*) filter (where parked)::int as parked,
         count(*) filter (where not parked and problem is not null)::int as waiting, ${ageSql('min(awake_at)')} as oldest
       from breakwater.run where kind = 'workflow' and ${IS_UNSETTLED} group by name, version) as unsettled using (name, version)
     full join (
       select split_part(queue.name, '/', 3) as name, split_part(queue.name, '/', 4)::int as version, resting
       from (${RESTING_QUEUES}) as queue, lateral (select count(*)::int as resting from (
         select from breakwater.run where run.queue = queue.name and ${IS_RESTING}
         order by run.queue limit ${MAX_COUNTED}) as few) as counted) as asleep using (name, version)
     order by name, version`,
    [workflows.map(({ name }) => name), workflows.map(({ version }) => version)],
  );
  return rows.map((row) => ({
    ...row,
    known: workflows.some(({ name, version }) => name === row.name && version === row.version),
  }));
}

async function readUnsettled(db: Queryable): Promise<RunSummary[]> {
  const rows = await db.query<{ id: string }>(
    `select id from breakwater.run where kind = 'workflow' and ${IS_UNSETTLED} order by parked desc, awake_at limit ${MAX_LIST_LENGTH}`,
  );
  return readSummaries(
    db,
    rows.map(({ id }) => id),
  );
}
