import type { TraceCarrier } from '../../core/tracer.ts';
import type { FinishedCall, SagaFailure, SagaStep } from './saga-step.ts';

const LONGEST_TIMELINE = 50;

export type SagaStatus = 'pending' | 'parked' | 'done' | 'undone';

/** A write that may have been sent. */
export interface Intent {
  readonly upstream: string;
  readonly provider: string;
  readonly key: string;
  readonly idempotent: boolean;
  /** When we first knew that we didn't know its outcome. */
  readonly doubtedAt?: number;
}

export interface FinishedStep {
  readonly name: string;
  readonly write?: Pick<Intent, 'upstream' | 'provider'>;
  readonly value?: unknown;
  /** It may or may not have worked, and is undone to be sure. */
  readonly unconfirmed?: boolean;
}

export interface TimelineEntry {
  readonly at: number;
  readonly step: string;
  readonly event: 'sending' | 'done' | 'failed' | 'undone' | 'waiting' | 'parked' | 'resumed';
  readonly detail?: string;
  /** How often in a row it happened; `at` is the last time. */
  readonly times: number;
}

/** Word from an operator or a reconciliation on whether the current step's work has happened. */
export type Verdict = 'done' | 'not-done';

/** Everything about one saga. It is stored, so later releases must be able to read it. */
export interface Progress {
  readonly state: object;
  /** The step to run next, or with a `failure` to undo next. Null at the end. */
  readonly step: string | null;
  readonly failure?: SagaFailure;
  /** Oldest first. Undoing takes them off the end. */
  readonly finished: readonly FinishedStep[];
  /** Of the current step. */
  readonly intent?: Intent;
  readonly verdict?: Verdict;
  /** How often the current step had to wait, and how many of those were for an error that may never pass. */
  readonly waits: number;
  readonly errors: number;
  readonly timeline: readonly TimelineEntry[];
  readonly trace?: TraceCarrier;
}

export function atStart(first: SagaStep, state: object, trace: TraceCarrier | undefined): Progress {
  return { state, step: first.name, finished: [], waits: 0, errors: 0, timeline: [], trace };
}

export function statusOf({ step, failure }: Progress): SagaStatus {
  if (step !== null) return 'pending';
  return failure ? 'undone' : 'done';
}

export function callsOf({ finished }: Progress): Record<string, FinishedCall<unknown>> {
  const worked = finished.filter(({ unconfirmed }) => !unconfirmed);
  return Object.fromEntries(
    worked.map(({ name, write, value }) => [name, { provider: write?.provider, value }]),
  );
}

export function noting(progress: Progress, event: TimelineEntry['event'], detail?: string): Progress {
  const { timeline, step } = progress;
  const last = timeline.at(-1);
  const repeats = last?.step === step && last.event === event && last.detail === detail;
  const entry = { at: Date.now(), step: step!, event, detail, times: repeats ? last.times + 1 : 1 };
  const earlier = repeats ? timeline.slice(0, -1) : timeline.slice(1 - LONGEST_TIMELINE);
  return { ...progress, timeline: [...earlier, entry] };
}

export function withState(progress: Progress, additions: unknown): Progress {
  return typeof additions === 'object'
    ? { ...progress, state: { ...progress.state, ...additions } }
    : progress;
}

export function longInDoubt(progress: Progress): Progress {
  return progress.intent ? { ...progress, intent: { ...progress.intent, doubtedAt: 0 } } : progress;
}

export function afterSkipping(progress: Progress, steps: readonly SagaStep[]): Progress {
  const next = steps[steps.findIndex(({ name }) => name === progress.step) + 1];
  return movedTo(progress, next?.name);
}

export function afterSuccess(progress: Progress, steps: readonly SagaStep[], value?: unknown): Progress {
  const finished = [...progress.finished, { ...currentStep(progress), value }];
  return afterSkipping({ ...noting(progress, 'done'), finished }, steps);
}

/** Turns back. A step whose intent is still there may have worked, and is the first to be undone. */
export function afterFailure(progress: Progress, reason: string): Progress {
  const doubtful = progress.intent ? [{ ...currentStep(progress), unconfirmed: true }] : [];
  const finished = [...progress.finished, ...doubtful];
  const failure = { step: progress.step!, reason };
  return movedTo({ ...noting(progress, 'failed', reason), finished, failure }, finished.at(-1)?.name);
}

export function afterUndoing(progress: Progress): Progress {
  const finished = progress.finished.slice(0, -1);
  return movedTo({ ...noting(progress, 'undone'), finished }, finished.at(-1)?.name);
}

export function afterVerdict(progress: Progress, steps: readonly SagaStep[]): Progress {
  if (progress.verdict === 'done')
    return progress.failure ? afterUndoing(progress) : afterSuccess(progress, steps);
  const cleared = movedTo(progress, progress.step!);
  return progress.failure ? cleared : afterFailure(cleared, 'operator');
}

function currentStep({ step, intent }: Progress): FinishedStep {
  return { name: step!, write: intent && { upstream: intent.upstream, provider: intent.provider } };
}

function movedTo(progress: Progress, step: string | undefined): Progress {
  return { ...progress, step: step ?? null, intent: undefined, verdict: undefined, waits: 0, errors: 0 };
}
