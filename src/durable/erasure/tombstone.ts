// A tombstone is a run's row without its data. It stays in the run table, so the primary key that refuses a second start
// of a live run also refuses one of an erased run, in any transaction and with no further look-up. No index of the queue
// or the listing holds a tombstone.

/** Matches a run that is no tombstone. A query must have this condition to use the indexes of the listing. */
export const IS_STORED = 'erased_at is null';

/** The facts that hold no user's data, and that a tombstone still needs. */
const KEPT_FACTS = `'{origin, retentionMs, part, link, callerFields, olderId, anyTenant}'::text[]`;

/**
 * The assignments that make a `run` a tombstone. A keyed request keeps its input, which is only a hash. A dead letter or
 * an unanswered request can never go on, so it counts as undone.
 */
export const TO_TOMBSTONE = `erased_at = coalesce(erased_at, now()), ended_at = coalesce(ended_at, updated_at),
  input = case kind when 'request' then input else '' end, status = case status when 'pending' then 'undone' else status end,
  facts = (select coalesce(jsonb_object_agg(key, value), '{}') from jsonb_each(run.facts) where key = any (${KEPT_FACTS})),
  parked = false, ready = false,
  (result, lens, step, problem, description, ordering_key, key_position, queue, lane, due_at, timer_at, deadline_at, lease, leased_until, cancelled_by, mismatch, declined_by)
    = (null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null)`;

/** Matches a `run` that has ended, and still looks for a write that may land after its undo. */
export const IS_WATCHING = `exists (select from breakwater.entry where entry.run = run.id and entry.status = 'started' and starts_with(entry.name, 'late '))`;

/** The condition of the index `signal_unreceived`. Its first part is true of every signal, and keeps other queries off that index. */
export const IS_UNRECEIVED = `address <> '' and not taken`;

/** Matches a `signal` that an unfinished run is waiting for. It must stay until that run has received it. */
export const IS_AWAITED_SIGNAL = `exists (select from breakwater.entry join breakwater.run as waiting on waiting.id = entry.run
  where entry.awaits = signal.address and waiting.status = 'pending' and (signal.addressee is null or signal.addressee = waiting.id)
    and (waiting.tenant = '' or signal.tenant in ('', waiting.tenant)))`;
