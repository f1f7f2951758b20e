import { IS_AWAITED_SIGNAL, IS_WATCHING, TO_TOMBSTONE } from './erasure/tombstone.ts';
import { expireKeys, KEPT_FOR_RUNS } from './idempotency/key-expiry.ts';
import { type Schedule, schedule } from './schedules/schedule.ts';
import { DEFAULT_RETENTION_MS, type Workflow } from './workflows/definitions/workflow.ts';

export const CLEAN_UP = 'breakwater.clean-up';

/** Each statement is kept short, so that it holds no lock for long. */
const ROWS_PER_STATEMENT = 2_000;

// A run that another run's journal refers to must stay. Otherwise a repeat of that other run would start it again.
const IS_AWAITED_BY_A_JOURNAL = `exists (select from breakwater.entry join breakwater.run as starter on starter.id = entry.run
  where awaits = run.id::text and starter.expires_at is distinct from ${KEPT_FOR_RUNS})`;

// Most tasks delete themselves when they finish. Anything that waits for an operator stays until it has been dealt
// with.
const IS_EXPIRED = `kind <> 'request' and expires_at <= now() and not parked and (lease is null or leased_until < now())
  and not ${IS_AWAITED_BY_A_JOURNAL} and not ${IS_WATCHING}`;

// A run that is parked, or that no code can replay, may take longer than 30 days to receive a signal that it waits for.
const IS_EXPIRED_SIGNAL = `(sent_at < now() - interval '30 days' and not (${IS_AWAITED_SIGNAL}
    and exists (select from breakwater.entry where awaits = signal.address and status = 'started')))
  or (value is null and announced)`;

// SQL for the retention that today's code gives a `run`. If its version is gone, the newest version decides.
const RETENTION_MS = `(select ms from json_to_recordset($1::text::json) as defined (name text, version int, ms float8)
  where run.kind = 'workflow' and defined.name = run.name order by defined.version <> run.version, defined.version desc limit 1)`;

// A retention that has been raised applies to the runs that had ended already. A lowered one doesn't, because a rollback
// to older code would then destroy records. A run whose id was chosen leaves a tombstone, and any other is deleted.
//
// The idempotency keys that were kept for these runs become due for expiry. A key may still be kept for another run, so
// one without a response is marked as undone: a repeat of its request would start the deleted run again.
const EXPIRE_RUNS = `with due as materialized (
    select id, reference <> id::text as is_chosen, ${RETENTION_MS} as retention_ms,
      coalesce((facts->>'retentionMs')::float8, ${DEFAULT_RETENTION_MS}) as kept_ms
    from breakwater.run where ${IS_EXPIRED} limit ${ROWS_PER_STATEMENT} for update skip locked),
  extended as (update breakwater.run set expires_at = expires_at + (retention_ms - kept_ms) * interval '1 ms',
      facts = facts || jsonb_build_object('retentionMs', retention_ms)
    from due where run.id = any (array[due.id]) and retention_ms > kept_ms),
  expired as materialized (select id, is_chosen from due where (retention_ms > kept_ms) is not true),
  remembered as (update breakwater.run set ${TO_TOMBSTONE}, expires_at = null
    where id = any (array(select id from expired where is_chosen))),
  deleted as (delete from breakwater.run where id = any (array(select id from expired where is_chosen is not true))),
  entries as (delete from breakwater.entry where run = any (array(select id from expired)) returning facts->>'signal' as signal),
  signals as (delete from breakwater.signal where id = any (array(select signal::bigint from entries)) and not ${IS_AWAITED_SIGNAL}),
  keys as (update breakwater.run set expires_at = now(), status = case status when 'pending' then 'undone' else status end
    where expires_at = ${KEPT_FOR_RUNS}
    and id = any (array(select run from breakwater.entry where awaits = any (array(select id::text from expired)))))
  select from due`;

/** The engine's own schedule, which removes expired keys, runs, signals and findings. */
export function cleanUpSchedule(workflows: readonly Workflow[]): Schedule {
  const retentions = workflows.map(({ name, version, retentionMs: ms }) => ({ name, version, ms }));
  const statements: [sql: string, parameters?: unknown[]][] = [
    [expireKeys(`limit ${ROWS_PER_STATEMENT}`)],
    [EXPIRE_RUNS, [JSON.stringify(retentions)]],
    [deleteSome('signal', IS_EXPIRED_SIGNAL)],
    [deleteSome('finding', `status <> 'open' and updated_at < now() - interval '30 days'`)],
  ];
  return schedule(CLEAN_UP, {
    fixedDelay: '10m',
    initialDelay: '10m',
    idempotent: true,
    async run({ db, signal }) {
      for (const statement of statements)
        while ((await db.query(...statement)).length === ROWS_PER_STATEMENT) signal.throwIfAborted();
    },
  });
}

function deleteSome(table: string, condition: string): string {
  return `delete from breakwater.${table} where ctid = any (array(
    select ctid from breakwater.${table} where ${condition} limit ${ROWS_PER_STATEMENT} for update skip locked)) returning 1`;
}
