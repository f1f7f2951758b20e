// The run table is the only queue. A run that waits has a `due_at`, and a `lane` in which it queues. Once it is due, a
// scheduler marks it `ready`, and only ready runs are in the index that workers read. So runs that sleep cost workers
// nothing, however many there are.
import { hash } from 'node:crypto';
import type { RunKind } from '../run.ts';

/** The condition of the index `run_ready`, which is on the lane, the tenant and the due time. */
export const IS_READY = 'ready and lease is null and not parked';

/** The tasks that are ready or wait for a retry. It is the condition of the index `run_backlog`, which has no delayed one. */
export const IS_BACKLOG = `kind = 'task' and (ready or starts_with(lane, queue || '/')) and lease is null and not parked`;

/** When the scheduler must next look at a run. It is the expression of the index `run_scheduled`. */
export const SCHEDULED_AT = 'least(timer_at, case when not ready then due_at end)';

/** The runs of one definition. It is also the lane of those that aren't retrying. */
export function queueOf(kind: RunKind, name: string, version = 1): string {
  return `run/${kind}/${name}/${version}`;
}

/** Runs that retry for the same reason queue in a lane of their own, so that one outage delays no other run. */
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
   * None was due before this time of the database's. The index keeps the entries of finished runs until the next
   * vacuum, and a search that starts here doesn't have to pass them.
   */
  readonly dueAt: number;
}
