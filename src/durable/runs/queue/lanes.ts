// The run table is the only queue. A waiting run has a `due_at` and a `lane`. Once it is due, a scheduler marks it
// `ready`. Workers read an index of only the ready runs, so sleeping runs cost them nothing, however many there are.
import { hash } from 'node:crypto';
import type { RunKind } from '../run.ts';

/** The condition of the index `run_ready`, which is on the lane, the tenant and the due time. */
export const IS_READY = 'ready and lease is null and not parked';

/**
 * Selects the tasks that are ready or wait for a retry, but not delayed ones. It is the condition of the index
 * `run_backlog`.
 */
export const IS_BACKLOG = `kind = 'task' and (ready or starts_with(lane, queue || '/')) and lease is null and not parked`;

/** When the scheduler must next look at a run. It is the expression of the index `run_scheduled`. */
export const SCHEDULED_AT = 'least(timer_at, case when not ready then due_at end)';

/**
 * The name of one definition's queue. It is also the name of that queue's main lane, for runs that aren't retrying.
 */
export function queueOf(kind: RunKind, name: string, version = 1): string {
  return `run/${kind}/${name}/${version}`;
}

/** The name of a retry lane. Runs that retry for the same cause share one, so that an outage delays no other run. */
export function laneOf(queue: string, waitsFor: string): string {
  return `${queue}/${hash('sha256', waitsFor).slice(0, 12)}`;
}

export function queueOfLane(lane: string): string {
  return lane.split('/', 4).join('/');
}

/** Where one tenant's ready runs begin in a lane. */
export interface QueueHead {
  readonly lane: string;
  readonly tenant: string;
  /**
   * No ready run was due before this time, by the database's clock. The index keeps the entries of finished runs
   * until the next vacuum, and a search that starts here doesn't have to scan them.
   */
  readonly dueAt: number;
}
