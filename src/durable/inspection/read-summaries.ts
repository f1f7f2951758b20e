import type { Intent } from '../runs/journal/entry.ts';
import { firstInLine, IS_IN_LINE, WAITS_FOR_KEY } from '../runs/queue/ordering-keys.ts';
import { STATE_TOKEN } from '../runs/state-token.ts';
import type { ScheduleTick } from '../schedules/timing.ts';
import type { Queryable } from '../storage/sql.ts';
import { decode } from '../storage/stored-value.ts';
import { FAILURE_ENTRY, parseEntryName } from '../workflows/storage/step-entry.ts';
import type { RunSummary, TickReport, WriteReport } from './run-reports.ts';
import { IS_IN_DOUBT, IS_PAST_NO_RETURN, IS_RUNNING, isoOf } from './sql.ts';
import { nameOfTenant } from './tenants.ts';

type Row = Omit<RunSummary, 'tenant' | 'failure' | 'inDoubt' | 'undoing'> & {
  readonly tenant: string;
  readonly lens: string | null;
  readonly failure: string | null;
  readonly inDoubt: Intent | null;
};

/** Inside each subquery, `run` is another row, so the summarised one is named again. */
const HOLDS_UP = `(select case when ${IS_IN_LINE} and (in_turn or id = (select id from (${firstInLine('own.key')}) as first))
    then (select count(*)::int - 1 from (
      select from breakwater.run where ordering_key = own.key and ${IS_IN_LINE} limit 10001) as line) else 0 end
  from (select run.ordering_key as key) as own)`;

const IS_OPEN = `(run.status = 'pending' or run.parked)`;

/** The column `step` is written only when a run is released. For a running run, the journal has the current step. */
const STEP = `case when run.kind = 'workflow' and ${IS_OPEN} then case when ${IS_RUNNING} and not run.parked
  then (select name from breakwater.entry where entry.run = run.id and entry.status = 'started' order by started_at desc limit 1)
  else run.step end end`;

/** An answered request keeps no journal, so only its answer shows that a write stayed unknown. */
const PROBLEM = `case when kind = 'request' and strpos(result, '"code":"OUTCOME_UNKNOWN"') > 0
  then 'Its client was told that a write may or may not have happened, and a repeat gets the same answer.'
  when kind = 'schedule' then facts->'lastRun'->>'problem' else problem end`;

const PENDING_UNDO = `case when kind = 'workflow' and status = 'pending' and (cancelled or deadline_at <= now())
    and not exists (select from breakwater.entry where entry.run = run.id and (name = '${FAILURE_ENTRY}' or ${IS_PAST_NO_RETURN}))
  then case when cancelled then 'cancel' else 'deadline' end end`;

/** A write that lands after its run has ended, and then has a problem, may contradict the run's last line. */
const DESCRIPTION = `case when status = 'pending' or problem is null then description end`;

/** Returns the summaries in the order of `ids`, and leaves out runs that no longer exist. */
export async function readSummaries(db: Queryable, ids: readonly string[]): Promise<RunSummary[]> {
  if (ids.length === 0) return [];
  const rows = await db.query<Row>(
    `select run.id, coalesce(reference, run.id::text) as reference, kind, left(name, 300) as name, version, tenant, lens,
       case when parked then 'parked' else status end as status, ${STATE_TOKEN} as state, revision, takes,
       ${IS_RUNNING} as running, cancelled, ${PROBLEM} as problem, ${STEP} as step, (facts->>'attempt')::int as attempt,
       ${PENDING_UNDO} as "pendingUndo", ${DESCRIPTION} as description,
       case when declined_by is not null then jsonb_build_object('by', declined_by, 'problem', mismatch->'problem') end as declined,
       kind = 'workflow' and status = 'pending' and not parked and awake_at is null and lease is null as resting,
       (${WAITS_FOR_KEY} and status = 'pending') is true as "waitsForKey", ${HOLDS_UP} as "holdsUp",
       case when kind <> 'workflow' then null when status = 'undone' then result
         when status = 'pending' then (select value from breakwater.entry where entry.run = run.id and name = '${FAILURE_ENTRY}') end as failure,
       case when ${IS_OPEN} then (select entry.facts->'intent' from breakwater.entry where entry.run = run.id and ${IS_IN_DOUBT}
         order by entry.name = run.step desc, started_at limit 1) end as "inDoubt",
       ${isoOf('erased_at')} as "erasedAt", ${isoOf('created_at')} as "startedAt", ${isoOf('updated_at')} as "updatedAt",
       case when status <> 'pending' then ${isoOf('coalesce(ended_at, updated_at)')} end as "endedAt",
       case when status = 'pending' and not parked and lease is null then ${isoOf('least(due_at, timer_at)')} end as "nextAt"
     from breakwater.run where id = any ($1::uuid[]) order by array_position($1::uuid[], id)`,
    [ids],
  );
  return rows.map(({ tenant, lens, failure, inDoubt, step, ...row }) => {
    const at = parseEntryName(step ?? '');
    return {
      ...row,
      tenant: tenant === '' ? null : { key: tenant, name: lens === null ? null : nameOfTenant(lens) },
      step: at?.step ?? null,
      undoing: at ? at.direction !== 'run' : failure !== null && row.status !== 'undone',
      failure: failure === null ? null : decode(failure),
      inDoubt: inDoubt && writeReport(inDoubt),
    };
  });
}

export function tickReport({ startedAt, endedAt, problem }: ScheduleTick): TickReport {
  return { at: new Date(startedAt).toISOString(), durationMs: endedAt - startedAt, problem: problem ?? null };
}

export function writeReport({ upstream, provider, key, idempotent }: Intent): WriteReport {
  return { upstream, provider, key: key ?? null, idempotent };
}
