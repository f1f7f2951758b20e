import { epochMs, type Queryable } from '../../storage/sql.ts';
import { type QueueHead, SCHEDULED_AT } from './lanes.ts';
import { firstInLine, WAITS_FOR_KEY } from './ordering-keys.ts';
import { WAKEUP_COLUMNS, type Wakeups } from '../run.ts';
import type { RunUpdate } from './take-runs.ts';

/** Keeps each statement short, so that it holds no lock for long. */
const ROWS_PER_STATEMENT = 5_000;

export type WokenRun = { readonly id: string } & Wakeups & QueueHead;

export interface WakeRequest extends RunUpdate {
  /** Further common table expressions, each followed by a comma. */
  readonly with?: string;
}

/**
 * Makes runs ready in their main lanes, and raises their wake-up counters. If a run is leased, its release compares
 * the counter and makes it due at once, so no wake-up is lost. A replica that has declined the run may try it again.
 */
export function wakeRuns(db: Queryable, request: WakeRequest): Promise<WokenRun[]> {
  return db.query<WokenRun>(
    `with ${request.with ?? ''} woken as (
       update breakwater.run set ${request.set ?? ''} wakeups = wakeups + 1, ready = true, lane = queue, timer_at = null,
         mismatch = null, declined_by = null,
         due_at = case when ready and lane = queue then due_at else clock_timestamp() end
       where ${request.where} returning id, ${WAKEUP_COLUMNS}, lane, tenant, ${epochMs('due_at')} as "dueAt")
     select * from woken`,
    request.parameters,
  );
}

/**
 * Marks the runs that have come due as ready. A run whose timer fires while it waits for a retry returns to its main
 * lane.
 */
export function readyDueRuns(db: Queryable): Promise<QueueHead[]> {
  return db.query<QueueHead>(
    `with readied as (
       update breakwater.run set ready = true, due_at = ${SCHEDULED_AT},
         lane = case when timer_at <= now() then queue else lane end,
         timer_at = case when timer_at > now() then timer_at end
       where id = any (array(select id from breakwater.run where ${SCHEDULED_AT} <= now()
         order by ${SCHEDULED_AT} limit ${ROWS_PER_STATEMENT} for update skip locked))
       returning lane, tenant, due_at)
     select lane, tenant, ${epochMs('min(due_at)')} as "dueAt" from readied group by lane, tenant`,
  );
}

export const IS_ABANDONED = `lease is not null and queue is not null and leased_until < now()`;

/**
 * The takeover: it clears expired leases, which fences out their owners, and queues the runs again. `ours` are this
 * replica's own leases, which it knows to be alive even if their renewal is late.
 */
export function abandonedRuns(ours: readonly string[]): WakeRequest {
  return {
    set: 'lease = null, interruptions = interruptions + 1,',
    where: `id = any (array(select id from breakwater.run where ${IS_ABANDONED} and lease <> all ($1::uuid[])
              order by leased_until limit ${ROWS_PER_STATEMENT} for update skip locked))`,
    parameters: [ours],
  };
}

/**
 * Wakes the runs that wait for a new signal. A sender commits its signal and then looks for runs, and a run commits
 * its wait and then looks for signals. So at least one of them sees the other.
 */
export const SIGNALLED_RUNS: WakeRequest = {
  with: `announced as (
    update breakwater.signal set announced = true where id = any (array(
      select id from breakwater.signal where not announced order by id limit ${ROWS_PER_STATEMENT} for update skip locked))
    returning address),`,
  where: `id = any (array(select run from breakwater.entry where awaits = any (array(select address from announced))
      union all select first.id from announced, lateral (${firstInLine('announced.address')}) as first
      where ${WAITS_FOR_KEY} or (lease is not null and not in_turn)))
    and status = 'pending' and queue is not null`,
};
