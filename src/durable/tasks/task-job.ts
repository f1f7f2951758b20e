import type { TraceCarrier } from '../../core/tracer.ts';
import { IS_WAITING } from '../background/jobs.ts';

export const TASK_QUEUE_PREFIX = 'task/';

/** Of the jobs that wait, those that are due or have been tried. One that was enqueued for later is no backlog. */
export const IS_BACKLOG = `${IS_WAITING} and (start_after <= now() or id::text <> data->>'id')`;

/** A task as it is stored. Each attempt is a job of its own, and only the first has the task's id. */
export interface TaskJob {
  readonly id: string;
  readonly attempt: number;
  readonly payload: string;
  readonly trace?: TraceCarrier;
}
