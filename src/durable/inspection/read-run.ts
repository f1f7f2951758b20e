import { type Actor, describeActor } from '../../core/actor.ts';
import { SIGNAL_ACTOR } from '../workflows/storage/signal-table.ts';
import { commitEffectOf, entryNameOf, MAIN_SECTION } from '../effects/effect-entry.ts';
import type { Run, RunLink } from '../runs/run.ts';
import type { ScheduleFacts } from '../schedules/schedule-runs.ts';
import { epochMs, type Queryable } from '../storage/sql.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import { DISCARDED_KEPT_MS, EXHAUSTED_ENTRY } from '../tasks/task-runs.ts';
import { addressOf } from '../workflows/definitions/signal.ts';
import { RECONFIRMED } from '../workflows/steps/after-loss.ts';
import { FAILURE_ENTRY, parseEntryName } from '../workflows/storage/step-entry.ts';
import { displayStoredValue, type StoredOrSize } from './display-value.ts';
import { openFindingsOf } from './find-findings.ts';
import { matchingRuns } from './find-runs.ts';
import { readSummaries, tickReport } from './read-summaries.ts';
import type {
  LegacyTimelineEvent,
  RunDetail,
  RunOverview,
  RunSummary,
  SignalReport,
  StepReport,
} from './run-reports.ts';
import { IS_IN_DOUBT, IS_PAST_NO_RETURN, isoOf, SqlParameters, storedUpTo } from './sql.ts';
import { type EntryRow, stepReport } from './step-report.ts';

const MAX_OPEN_STEPS = 50;
const MAX_SIGNALS = 200;
const MAX_RELATED = 50;
const MAX_ENQUEUED = 200;
const MAX_INPUT_BYTES = 1_000_000;
const MAX_RESULT_BYTES = 50_000;
const INPUT_CHARACTERS = 20_000;
/** How many runs of each task are searched for a workflow's id, from the time at which the workflow started. */
const MAX_SEARCHED = 2_000;

const IS_STEP = `entry.name not in ('${FAILURE_ENTRY}', '${EXHAUSTED_ENTRY}') and not starts_with(entry.name, '${RECONFIRMED}')`;
const IS_PARKED_AT = `(run.parked and entry.name = run.step) is true`;
const IN_ORDER = `entry.started_at, (entry.facts->>'position')::int, entry.name`;

async function readSteps(
  db: Queryable,
  run: RunSummary,
  { where = 'true', order = IN_ORDER, from = 0, limit = MAX_OPEN_STEPS },
): Promise<StepReport[]> {
  // An entry named `late NAME` watches for a write that may land after its undo. It goes on after the run has ended.
  const end = `case when entry.status <> 'started' then entry.updated_at
    when entry.facts->>'kind' in ('sleep', 'signal') and failure.started_at is not null then failure.started_at
    when run.status <> 'pending' and not starts_with(entry.name, 'late ') then coalesce(run.ended_at, run.updated_at) else now() end`;
  const rows = await db.query<EntryRow>(
    `select entry.name, entry.status, entry.facts, entry.awaits, ${storedUpTo('entry.value', MAX_RESULT_BYTES)} as value,
       ${isoOf('entry.started_at')} as "startedAt", ${isoOf('entry.updated_at')} as "updatedAt", ${isoOf('entry.due_at')} as "dueAt",
       greatest(round(extract(epoch from ${end} - entry.started_at) * 1000), 0)::float8 as "durationMs",
       ${IS_IN_DOUBT} as "inDoubt", ${IS_PARKED_AT} as parked,
       exists (select from breakwater.entry as undo where undo.run = run.id and starts_with(entry.name, 'run ')
         and undo.name = 'undo ' || substr(entry.name, 5) and undo.status = 'done') as undone
     from breakwater.run left join breakwater.entry as failure on failure.run = run.id and failure.name = '${FAILURE_ENTRY}', lateral (
       select * from breakwater.entry where entry.run = run.id and ${IS_STEP} and ${where}
       order by ${order} offset ${from} limit ${limit}) as entry
     where run.id = $1 order by ${order}`,
    [run.id],
  );
  return rows.map((row) => stepReport(row, run));
}

/**
 * The summary is read first. If the run changes after that, the summary's state token is stale and an action is
 * refused.
 */
export async function readOverview(db: Queryable, id: string): Promise<RunOverview | undefined> {
  const [run] = await readSummaries(db, [id]);
  if (!run) return undefined;
  const open = await readSteps(db, run, {
    where: `(entry.status = 'started' or ${IS_PARKED_AT})`,
    order: `${IS_PARKED_AT} desc, ${IN_ORDER}`,
  });
  const [row] = await db.query<{
    parkedAt: string | null;
    noReturnEntry: string | null;
    hasCommitted: boolean;
  }>(
    `select case when parked then step end as "parkedAt", (select min(name) from breakwater.entry
       where entry.run = run.id and ${IS_PAST_NO_RETURN}) as "noReturnEntry",
       exists (select from breakwater.entry where entry.run = run.id and name = $2) as "hasCommitted"
     from breakwater.run where id = $1`,
    [id, entryNameOf(commitEffectOf(MAIN_SECTION))],
  );
  return {
    ...run,
    openSteps: open.filter(({ outcome }) => outcome !== 'abandoned'),
    parkedAt: row?.parkedAt ?? null,
    hasCommitted: row?.hasCommitted ?? false,
    pastNoReturn: parseEntryName(row?.noReturnEntry ?? '')?.step ?? null,
  };
}

interface Row extends Pick<RunDetail, 'deadlineAt' | 'keptUntil' | 'stepCount'> {
  readonly input: StoredOrSize;
  readonly result: StoredOrSize;
  readonly facts: Run<Partial<ScheduleFacts> & { timeline?: LegacyTimelineEvent<number>[] }>['facts'];
  readonly parent: RunLink | null;
  readonly now: number;
}

export async function readRun(
  db: Queryable,
  id: string,
  { from, limit }: { readonly from: number; readonly limit: number },
): Promise<RunDetail | undefined> {
  const run = await readOverview(db, id);
  // A request's input is only a hash. Its result is left out too, because the answer may hold a client's session.
  const [row] = await db.query<Row>(
    `select case when kind <> 'request' and erased_at is null then ${storedUpTo('input', MAX_INPUT_BYTES)} end as input,
       case when kind = 'workflow' and status = 'done' then ${storedUpTo('result', MAX_INPUT_BYTES)} end as result, facts, ${epochMs('now()')} as now,
       ${isoOf('deadline_at')} as "deadlineAt", case when erased_at is null then ${isoOf('expires_at')} end as "keptUntil",
       (select jsonb_build_object('id', id, 'kind', kind, 'name', name) from breakwater.run as other where id = run.parent) as parent,
       (select count(*)::int from breakwater.entry where entry.run = run.id and ${IS_STEP}) as "stepCount"
     from breakwater.run where id = $1`,
    [id],
  );
  if (!run || !row) return undefined;
  const { facts, parent, input, result, now, deadlineAt, ...rest } = row;
  const lastRuns = [facts.lastRun ?? [], facts.earlierRuns ?? []].flat().map(tickReport);
  const steps = await readSteps(db, run, { from, limit });
  const signals = run.kind === 'workflow' ? await readSignals(db, run) : [];
  const startedBy = parent ?? facts.startedBy ?? null;
  const links = [startedBy, ...signals.map(({ sender }) => sender)].flatMap((link) =>
    link && link !== 'operator' && link.kind === 'task' ? link.id : [],
  );
  const enqueued = steps
    .flatMap((step) => step.enqueued.map((link) => ({ link, step })))
    .slice(0, MAX_ENQUEUED);
  const related = await readSummaries(db, [
    ...new Set([...links, ...enqueued.map(({ link }) => link.id), ...(await findMentions(db, run))]),
  ]);
  // These runs were enqueued by a step and have since been deleted, as finished tasks are.
  const gone = enqueued
    .filter(({ link }) => !related.some((other) => other.id === link.id))
    .map(({ link, step }) => ({
      ...link,
      step: step.title,
      done: link.kind === 'task' && now - Date.parse(step.startedAt) < DISCARDED_KEPT_MS,
    }));
  return {
    ...run,
    ...rest,
    deadlineAt: run.endedAt || run.failure || run.pastNoReturn ? null : deadlineAt,
    input: displayStoredValue(input, INPUT_CHARACTERS),
    result: displayStoredValue(result, INPUT_CHARACTERS),
    traceId: String(facts.trace?.traceparent).split('-')[1] ?? null,
    startedBy,
    steps,
    stepsFrom: from,
    earlier: (facts.timeline ?? []).map((line) => ({ ...line, at: new Date(line.at).toISOString() })),
    signals,
    findings: run.kind === 'workflow' ? await openFindingsOf(db, run) : [],
    schedule: run.kind === 'schedule' ? { timing: facts.timing ?? '', lastRuns } : null,
    children: await readSummaries(db, [...new Set(steps.flatMap(({ child }) => child ?? []))]),
    related,
    gone,
  };
}

/** Reads the signals that the run has received, and the signals for its keys that no run has received. */
export async function readSignals(db: Queryable, run: RunSummary): Promise<SignalReport[]> {
  type Wait = { signal: string; key: string; awaits: string | null; received: string | null };
  const waits = await db.query<Wait>(
    `select facts->'listensFor'->>'signal' as signal, facts->'listensFor'->>'key' as key, awaits, facts->>'signal' as received
     from breakwater.entry where run = $1 and facts ? 'listensFor' order by started_at desc limit ${MAX_SIGNALS}`,
    [run.id],
  );
  const byAddress = new Map(waits.map((wait) => [wait.awaits ?? addressOf(wait.signal, wait.key), wait]));
  type Sent = Pick<SignalReport, 'sentAt' | 'received' | 'sender'> & {
    address: string;
    actor: Actor;
    value: StoredOrSize;
  };
  const sent = await db.query<Sent>(
    `select address, case when addressee is not null then '"operator"' when sender->>'kind' <> 'request' then sender end as sender,
       ${SIGNAL_ACTOR} as actor,
       ${storedUpTo('value', MAX_RESULT_BYTES)} as value, ${isoOf('sent_at')} as "sentAt",
       id = any ($2::bigint[]) as received
     from breakwater.signal where address = any ($1::text[]) and (id = any ($2::bigint[])
       or (not taken and ($3 = '' or tenant in ('', $3)) and (addressee is null or addressee = $4)))
     order by id desc limit ${MAX_SIGNALS}`,
    [[...byAddress.keys()], waits.flatMap(({ received }) => received ?? []), run.tenant?.key ?? '', run.id],
  );
  return sent.toReversed().map(({ address, actor, value, ...signal }) => ({
    name: byAddress.get(address)!.signal,
    key: byAddress.get(address)!.key,
    ...signal,
    sentBy: describeActor(actor),
    value: displayStoredValue(value, 1_500),
  }));
}

/**
 * Finds tasks whose input contains the workflow's id. A webhook's event that failed, or that only changed rows, has
 * no other link to the workflow.
 */
async function findMentions(db: Queryable, run: RunSummary): Promise<string[]> {
  if (run.kind !== 'workflow') return [];
  const parameters = new SqlParameters();
  const where = `created_at >= ${parameters.add(run.startedAt)}::timestamptz`;
  const tasks = await matchingRuns(db, { kind: 'task' }, parameters, {
    where,
    limit: MAX_SEARCHED,
    oldestFirst: true,
  });
  // A webhook's event is stored as JSON, which escapes fewer characters.
  const isMentioned = [encodeLoosely(run.reference).slice(1, -1), JSON.stringify(run.reference)]
    .map((asStored) => `strpos(input, ${parameters.add(asStored)}) > 0`)
    .join(' or ');
  const tenant = parameters.add(run.tenant?.key ?? '');
  const found = await db.query<{ id: string }>(
    `select id from ${tasks} as run where (${tenant} = '' or tenant in ('', ${tenant}))
       and case when octet_length(input) <= ${MAX_RESULT_BYTES} then ${isMentioned} end
     order by created_at limit ${MAX_RELATED}`,
    parameters.values,
  );
  return found.map(({ id }) => id);
}
