import { expireKeys, KEPT_FOR_RUNS } from './idempotency/key-expiry.ts';
import { type Schedule, schedule } from './schedules/schedule.ts';

/** Each statement is kept short, so that it holds no lock for long. */
const ROWS_PER_STATEMENT = 2_000;

// A run that another run's journal refers to must stay. Otherwise a repeat of that other run would start it again.
const IS_AWAITED_BY_A_JOURNAL = `exists (select from breakwater.entry join breakwater.run as starter on starter.id = entry.run
  where awaits = run.id::text and starter.expires_at is distinct from ${KEPT_FOR_RUNS})`;

// Deletes the runs' entries, and makes the idempotency keys that were kept for these runs due for expiry. A key may
// still be kept for another run, so one without a response is marked as undone: a repeat of its request would start
// the deleted run again.
const AFTER_DELETING_RUNS = `, entries as (delete from breakwater.entry where run = any (array(select id from deleted))),
  keys as (update breakwater.run set expires_at = now(), status = case status when 'pending' then 'undone' else status end
    where expires_at = ${KEPT_FOR_RUNS}
    and id = any (array(select run from breakwater.entry where awaits = any (array(select id::text from deleted)))))`;

// Most tasks delete themselves when they finish. Anything that waits for an operator stays until it has been dealt
// with.
const STATEMENTS = [
  expireKeys(`limit ${ROWS_PER_STATEMENT}`),
  deleteSome(
    'run',
    `kind <> 'request' and expires_at <= now() and not parked and (lease is null or leased_until < now()) and not ${IS_AWAITED_BY_A_JOURNAL}`,
    AFTER_DELETING_RUNS,
  ),
  deleteSome('signal', `sent_at < now() - interval '30 days' or (value is null and announced)`),
  deleteSome('finding', `status <> 'open' and updated_at < now() - interval '30 days'`),
];

/** The engine's own schedule, which deletes expired keys, runs, signals and findings. */
export const cleanUp: Schedule = schedule('breakwater.clean-up', {
  fixedDelay: '10m',
  initialDelay: '10m',
  idempotent: true,
  async run({ db, signal }) {
    for (const statement of STATEMENTS)
      while ((await db.query(statement)).length === ROWS_PER_STATEMENT) signal.throwIfAborted();
  },
});

function deleteSome(table: string, condition: string, also = ''): string {
  return `with deleted as (
      delete from breakwater.${table} where ctid = any (array(
        select ctid from breakwater.${table} where ${condition} limit ${ROWS_PER_STATEMENT} for update skip locked))
      returning id) ${also}
    select from deleted`;
}
