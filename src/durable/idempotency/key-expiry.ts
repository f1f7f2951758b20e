// A key lasts for a day, and after that for as long as any run that it has started is kept. Those runs' ids are
// derived from the key, so a new request with the same key would otherwise mistake them for its own.

// The CASE guards the cast: the planner may apply it to other runs' entries too, where `awaits` can be a signal's
// address. A tombstone that never expires has a chosen id, which owes nothing to the key.
const STARTED_RUNS = `breakwater.entry join breakwater.run as started
    on started.id = case when entry.facts->>'kind' = 'start' then entry.awaits::uuid end
  where entry.run = run.id and (started.erased_at is null or started.expires_at is not null)`;

/** Selects the keys that are past their expiry and not in use. A parked key waits for an operator instead. */
export const IS_KEY_EXPIRED = `kind = 'request' and expires_at <= now() and not parked and (lease is null or leased_until < now())`;

/** The expiry of a key that is only kept for its runs. The clean-up makes it due again when it deletes one of them. */
export const KEPT_FOR_RUNS = `'infinity'`;

/**
 * SQL for a key's new expiry, or null if it has no runs left. A task deletes itself when it is done and tells no key,
 * so a key that has only tasks is checked daily.
 */
const NEXT_EXPIRY = `(select max(case started.kind when 'task' then now() + interval '1 day' else ${KEPT_FOR_RUNS} end) from ${STARTED_RUNS})`;

/** SQL that deletes the keys which `selection` finds, or keeps them for their runs. It gives a row for each. */
export function expireKeys(selection: string): string {
  return `with due as materialized (select id, ${NEXT_EXPIRY} as next_expiry from breakwater.run where ${IS_KEY_EXPIRED} ${selection} for update skip locked),
    kept as (update breakwater.run set expires_at = next_expiry from due where run.id = any (array[due.id]) and next_expiry is not null),
    deleted as (delete from breakwater.run where id = any (array(select id from due where next_expiry is null)) returning id),
    entries as (delete from breakwater.entry where run = any (array(select id from deleted)))
    select from due`;
}
