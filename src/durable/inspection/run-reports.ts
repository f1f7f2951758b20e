// What an operator sees of runs: plain JSON, with times as ISO text.
import type { EffectKind, StepKind } from '../runs/journal/entry.ts';
import type { RunKind, RunLink } from '../runs/run.ts';
import type { Direction } from '../workflows/storage/step-entry.ts';

export const KINDS = ['workflow', 'task', 'webhook', 'schedule', 'request'] as const;

export const STATUSES = [
  'pending',
  'unsettled',
  'resting',
  'in-doubt',
  'parked',
  'dead',
  'done',
  'undone',
] as const;

export interface RunFilter {
  /** The id that its starter chose, its own UUID, or 8 or more of that one's first characters. */
  readonly id?: string | undefined;
  /** A webhook's events are tasks too. */
  readonly kind?: (typeof KINDS)[number] | undefined;
  readonly name?: string | undefined;
  readonly status?: (typeof STATUSES)[number] | undefined;
  /** Its name, its key, or a value of its filters or settings. */
  readonly tenant?: string | undefined;
}

export interface WriteReport {
  readonly upstream: string;
  readonly provider: string;
  readonly key: string | null;
  /** Whether it may be sent again with its key. */
  readonly idempotent: boolean;
}

export interface RunSummary {
  readonly id: string;
  /** The id that its starter chose, or else the same as `id`. */
  readonly reference: string;
  readonly kind: RunKind;
  readonly name: string;
  readonly version: number;
  /** `name` is null where only the key is stored. */
  readonly tenant: { readonly key: string; readonly name: string | null } | null;
  /** A task that is parked is a dead letter, and one that is undone was discarded. */
  readonly status: 'pending' | 'parked' | 'done' | 'undone';
  /** Names its step and its state. An action that was decided on it is refused once it has changed. */
  readonly state: string;
  /** Rises each time that it is parked, or an operator signals it. */
  readonly revision: number;
  /** How often a replica has taken it up, and whether one is at work on it now. */
  readonly takes: number;
  readonly running: boolean;
  /** It waits for nothing but its time, a signal or a child. */
  readonly resting: boolean;
  readonly cancelled: boolean;
  readonly undoing: boolean;
  readonly step: string | null;
  readonly problem: string | null;
  /** Why it is undone, or is being undone. */
  readonly failure: { readonly step: string; readonly reason: string } | null;
  /** A write whose outcome is unknown. One that is merely in flight is none. */
  readonly inDoubt: WriteReport | null;
  /** A task's running or last one. */
  readonly attempt: number | null;
  readonly startedAt: string;
  readonly updatedAt: string;
  readonly endedAt: string | null;
  /** When it is next taken up, if nothing wakes it sooner. */
  readonly nextAt: string | null;
}

export interface RunPage<Run = RunSummary> {
  /** Newest first. */
  readonly runs: readonly Run[];
  /** Give it as `after` for the next page. */
  readonly next: string | null;
}

export interface StepReport {
  /** Unique in its run. */
  readonly id: string;
  readonly name: string;
  /** With `undo` or `watch` before it, where it is that. */
  readonly title: string;
  /** `late` is the watch for a write that may land after its undo. */
  readonly direction: Direction;
  /** Null for a step that release 0.1.0 stored. */
  readonly kind: StepKind | EffectKind | null;
  readonly outcome: 'done' | 'failed' | 'running' | 'waiting' | 'unknown' | 'parked' | 'abandoned';
  readonly startedAt: string;
  /** So far, for one that has not ended. */
  readonly durationMs: number;
  readonly endedAt: string | null;
  /** In words, for one that has not ended. */
  readonly waitsFor: string | null;
  /** When a sleep or a wait for a signal ends, a watch looks again, or a plain write that stays unfound is given up. */
  readonly until: string | null;
  readonly write: WriteReport | null;
  /** The write has no record of being sent, but the database may have forgotten one in a failover or a restore. */
  readonly mayBeForgotten: boolean;
  /** Why it failed, or last had to wait, and how often it has. */
  readonly problem: string | null;
  readonly waits: number;
  /** Who let it go on after it was parked. */
  readonly resumed: string | null;
  /** What it waits for. The `address` is there for as long as it does. */
  readonly signal: {
    readonly name: string;
    readonly key: string;
    readonly address: string | null;
    readonly received: boolean;
  } | null;
  readonly child: string | null;
  /** The first tasks and workflows that its commit started. */
  readonly enqueued: readonly RunLink[];
  readonly pointOfNoReturn: boolean;
  readonly result?: unknown;
}

export interface SignalReport {
  readonly name: string;
  readonly key: string;
  readonly sentAt: string;
  /** Whether a step of this run has had it. */
  readonly received: boolean;
  /** Null for a request or a script. */
  readonly sender: RunLink | 'operator' | null;
  readonly value?: unknown;
}

/** A line of the timeline that release 0.1.0 kept. */
export interface LegacyTimelineEvent<Time = string> {
  readonly at: Time;
  readonly step: string;
  readonly event: 'sending' | 'done' | 'failed' | 'undone' | 'waiting' | 'parked' | 'resumed';
  readonly detail?: string | undefined;
  /** How often it happened; `at` is the last time. */
  readonly times: number;
}

/** All that decides what an operator can do about a run. */
export interface RunOverview extends RunSummary {
  /** The steps that it waits at, with the one that it is parked at first. */
  readonly openSteps: readonly StepReport[];
  /** The step after which nothing is undone any more, once that is done. */
  readonly pastNoReturn: string | null;
  /** The entry that it is parked at. A run that is parked by its own code has none. */
  readonly parkedAt: string | null;
  /** Of a task: it has made its commit, and so never runs again. */
  readonly hasCommitted: boolean;
}

export interface RunDetail extends RunOverview {
  readonly input?: unknown;
  readonly result?: unknown;
  /** Null if tracing was off when it started. */
  readonly traceId: string | null;
  readonly deadlineAt: string | null;
  readonly keptUntil: string | null;
  readonly startedBy: RunLink | null;
  /** One page of them, oldest first, from `stepsFrom` on. */
  readonly steps: readonly StepReport[];
  readonly stepsFrom: number;
  readonly stepCount: number;
  readonly earlier: readonly LegacyTimelineEvent[];
  readonly signals: readonly SignalReport[];
  /** Those of this page's steps. */
  readonly children: readonly RunSummary[];
  /** Webhooks' events and tasks that started it, signalled it or hold its id, and what this page's steps enqueued. */
  readonly related: readonly RunSummary[];
  /** Those of the latter that are no longer kept. A task is `done` if a discarded one would still be. */
  readonly gone: readonly (RunLink & { readonly step: string; readonly done: boolean })[];
}

/** The dead letters that match a filter. */
export interface DeadLetterCount {
  readonly count: number;
  readonly inDoubt: number;
  /** An action on them names it, and so spares those that have died since. */
  readonly asOf: string;
}
