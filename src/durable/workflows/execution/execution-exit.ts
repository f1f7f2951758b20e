import { describeFailure } from '../../failure.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import { laneOf } from '../../runs/queue/lanes.ts';
import type { Release } from '../../runs/run.ts';
import { encodeLoosely } from '../../storage/stored-value.ts';
import type { Plan } from './planner.ts';
import type { Step } from '../steps/step.ts';

const RETENTION_MS = 7 * 86_400_000;
const READ_AGAIN_MS = 250;

/** How an execution leaves its run. */
export interface ExecutionExit {
  readonly release: Release;
  /** Why it is parked. */
  readonly error?: unknown;
  readonly blocked?: boolean | undefined;
}

/** Once no step is running. Undefined if the body has neither ended nor anything to wait for. */
export function exitFor(journal: Journal, plan: Plan, isStopping: boolean): ExecutionExit | undefined {
  const { phase, wanted, wait } = plan;
  if (journal.stoppedBy) return retryLater(journal, wanted[0], READ_AGAIN_MS);
  for (const { pause } of wanted)
    if (pause?.kind === 'park') return park(journal, pause.error, pause.entry, pause.problem);
  if (phase.kind === 'faulted') return park(journal, phase.error, phase.entry);

  const waiting = waitFor(journal, plan, isStopping);
  const hasWork = wait !== undefined || wanted.some(({ direction }) => direction !== 'late');
  if (hasWork || phase.kind === 'aborting' || journal.run.status !== 'pending') return waiting;
  if (phase.kind === 'returnedEarly') return park(journal, phase.error);
  if (phase.kind === 'forward') return undefined;

  // A watch for a late write goes on after the end.
  const { retry, wakeAfterMs }: Release = wanted.length > 0 ? waiting.release : {};
  return {
    release: {
      status: phase.kind === 'returned' ? 'done' : 'undone',
      result: phase.kind === 'returned' ? phase.result : encodeLoosely(phase.failure),
      facts: plan.isIrreversible ? { ...journal.run.facts, irreversible: true } : undefined,
      keepMs: RETENTION_MS,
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

/** A run that had ended when it was taken acts on no wake-up, although its parent may be undoing it. */
export function wakeupsActedOn({ run, wakeups }: Journal): number {
  return run.status === 'pending' ? wakeups : run.wakeups;
}

function waitFor(journal: Journal, { wanted, wait, timerAt, now }: Plan, isStopping: boolean): ExecutionExit {
  const [soonest] = wanted
    .filter(({ pause }) => pause?.kind === 'wait')
    .sort((a, b) => a.retryAt - b.retryAt);
  const retrying = soonest && retryLater(journal, soonest, soonest.retryAt - now);
  // A replica that is stopping has started nothing more, and hands the run over at once.
  const wakeAfterMs = isStopping ? 0 : timerAt < Infinity ? timerAt - now : undefined;
  const step = (wanted[0] ?? wait)?.entryName;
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
