import { describeFailure } from '../../failure.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import { laneOf } from '../../runs/queue/lanes.ts';
import type { Release } from '../../runs/run.ts';
import { encodeLoosely } from '../../storage/stored-value.ts';
import { DEFAULT_RETENTION_MS } from '../definitions/workflow.ts';
import type { Step } from '../steps/step.ts';
import type { WorkflowFacts } from '../storage/run-finder.ts';
import type { Plan } from './planner.ts';

export const READ_AGAIN_MS = 250;

/** How an execution ends: what it writes to the run's row when it releases the lease. */
export interface ExecutionExit {
  readonly release: Release;
  /** The error for which the run is parked. */
  readonly error?: unknown;
  /** The run waits for something that is down for other runs too, so the worker should pause its lane. */
  readonly blocked?: boolean | undefined;
}

/**
 * Decides how to release a run in which no step is running. Returns undefined if the body has not ended and has no
 * step to wait for, which means that it is awaiting something else.
 */
export function exitFor(
  journal: Journal,
  plan: Plan,
  isStopping: boolean,
  retentionMs: number,
): ExecutionExit | undefined {
  const { phase, needed, wait } = plan;
  if (journal.stoppedBy) return retryLater(journal, needed[0], READ_AGAIN_MS);
  for (const { pause } of needed)
    if (pause?.kind === 'park') return park(journal, pause.error, pause.entry, pause.problem);
  if (phase.kind === 'faulted') return park(journal, phase.error, phase.entry);

  const waiting = exitToWait(journal, plan, isStopping);
  const hasWork = wait !== undefined || needed.some(({ direction }) => direction !== 'late');
  if (hasWork || phase.kind === 'aborting' || journal.run.status !== 'pending') return waiting;
  if (phase.kind === 'returnedEarly') return park(journal, phase.error);
  if (phase.kind === 'forward') return undefined;

  // A watch for a late write goes on after the run has ended, so the run keeps its next due time.
  const { retry, wakeAfterMs }: Release = needed.length > 0 ? waiting.release : {};
  return {
    release: {
      status: phase.kind === 'returned' ? 'done' : 'undone',
      result: phase.kind === 'returned' ? phase.result : encodeLoosely(phase.failure),
      facts: {
        ...journal.run.facts,
        irreversible: plan.isIrreversible || undefined,
        retentionMs: retentionMs === DEFAULT_RETENTION_MS ? undefined : retentionMs,
      } satisfies WorkflowFacts,
      keepMs: retentionMs,
      retry,
      wakeAfterMs,
    },
  };
}

export function park(
  journal: Journal,
  error: unknown,
  step?: string,
  problem = describeFailure(error),
): ExecutionExit {
  return { release: { parked: true, step, problem, seenWakeups: wakeupsActedOn(journal) }, error };
}

/**
 * The wake-up count with which to release the run. An execution of an ended run handles no wake-ups, so it reports
 * the count from when it took the run. Otherwise it could swallow a parent's request to undo the run.
 */
export function wakeupsActedOn({ run, wakeups }: Journal): number {
  return run.status === 'pending' ? wakeups : run.wakeups;
}

function exitToWait(
  journal: Journal,
  { needed, wait, timerAt, now }: Plan,
  isStopping: boolean,
): ExecutionExit {
  const [soonest] = needed
    .filter(({ pause }) => pause?.kind === 'wait')
    .sort((a, b) => a.retryAt - b.retryAt);
  const retrying = soonest && retryLater(journal, soonest, soonest.retryAt - now);
  // A stopping replica starts no more steps, so it makes the run due at once for another replica.
  const wakeAfterMs = isStopping ? 0 : timerAt < Infinity ? timerAt - now : undefined;
  const step = (needed[0] ?? wait)?.entryName;
  const rests = journal.run.status === 'pending' && !retrying && !isStopping;
  return {
    ...retrying,
    release: { step, ...retrying?.release, rests, wakeAfterMs, seenWakeups: wakeupsActedOn(journal) },
  };
}

function retryLater({ run }: Journal, step: Step | undefined, delayMs: number): ExecutionExit {
  const pause = step?.pause?.kind === 'wait' ? step.pause : undefined;
  const lane = laneOf(run.queue!, step?.direction === 'late' ? `late ${step.target}` : (step?.target ?? ''));
  return {
    release: { step: pause?.entry ?? step?.entryName, problem: pause?.problem, retry: { lane, delayMs } },
    blocked: pause?.blocked,
  };
}
