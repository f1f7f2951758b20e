// What an operator sees of runs: plain JSON, with times as ISO text.
import type { Failure } from '../workflows/definitions/step-options.ts';
import type { EffectKind, Send, StepKind } from '../runs/journal/entry.ts';
import type { RunKind, RunLink } from '../runs/run.ts';
import type { Direction } from '../workflows/storage/step-entry.ts';
import type { FindingStatus } from './finding-reports.ts';

export const KINDS = ['workflow', 'task', 'webhook', 'schedule', 'request'] as const;

export const STATUSES = [
  'pending',
  'unsettled',
  'resting',
  'in-doubt',
  'declined',
  'parked',
  'dead',
  'done',
  'undone',
] as const;

export interface RunFilter {
  /** The id that the run was started with, its UUID, or the first 8 or more characters of that UUID. */
  readonly id?: string | undefined;
  /** A webhook's events are tasks too. */
  readonly kind?: (typeof KINDS)[number] | undefined;
  /** In any letter case. */
  readonly name?: string | undefined;
  readonly status?: (typeof STATUSES)[number] | undefined;
  /** The tenant's name, its key, or a value of its filters or settings. */
  readonly tenant?: string | undefined;
}

export interface WriteReport {
  readonly upstream: string;
  readonly provider: string;
  readonly key: string | null;
  /** Whether the write may be sent again with its key. */
  readonly idempotent: boolean;
}

export type SendReport = Omit<Send, 'at'> & { readonly at: string };

/** One time that a schedule ran. */
export interface TickReport {
  readonly at: string;
  readonly durationMs: number;
  readonly problem: string | null;
}

export interface RunSummary {
  readonly id: string;
  /** The id that the run was started with, or else the same as `id`. */
  readonly reference: string;
  readonly kind: RunKind;
  readonly name: string;
  readonly version: number;
  /** `name` is null where only the key is stored. */
  readonly tenant: { readonly key: string; readonly name: string | null } | null;
  /** A task that is parked is a dead letter, and one that is undone was discarded. */
  readonly status: 'pending' | 'parked' | 'done' | 'undone';
  /** A token for the run's step and state. An action that carries it is refused if the run has changed since. */
  readonly state: string;
  /** Rises each time that the run is parked, or an operator signals it. */
  readonly revision: number;
  /** How often a replica has taken the run. `running` says whether one is working on it now. */
  readonly takes: number;
  readonly running: boolean;
  /** The run waits only for a time, a signal or a child. */
  readonly resting: boolean;
  /** An earlier run with its ordering key has not ended. */
  readonly waitsForKey: boolean;
  /** How many runs wait behind it, if it is the one that they wait for. At most 10,000 are counted. */
  readonly holdsUp: number;
  readonly cancelled: boolean;
  /** A cancel or the deadline, if it will undo the run as soon as its open steps are settled. */
  readonly pendingUndo: 'cancel' | 'deadline' | null;
  readonly undoing: boolean;
  /** What the workflow has said of itself with `run.describe`. */
  readonly description: string | null;
  readonly step: string | null;
  /** For a schedule, the problem of its last run. */
  readonly problem: string | null;
  /** The ids of the replicas whose code can't continue the run, and the latest one's reason. */
  readonly declined: { readonly by: readonly string[]; readonly problem: string } | null;
  /** Why the run is undone, or is being undone. */
  readonly failure: Failure | null;
  /** A write whose outcome is unknown. A write that is merely in flight doesn't count. */
  readonly inDoubt: WriteReport | null;
  /** The number of a task's current or last attempt. */
  readonly attempt: number | null;
  readonly startedAt: string;
  readonly updatedAt: string;
  readonly endedAt: string | null;
  /** When the run's data was erased, or removed at the end of its retention. */
  readonly erasedAt: string | null;
  /** When the run is next due, unless something wakes it sooner. */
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
  /** The name, after the word `undo` or `watch` if the step is one of those. */
  readonly title: string;
  /** `late` is the watch for a write that may land after its undo. */
  readonly direction: Direction;
  /** Null for a step that release 0.1.0 stored. */
  readonly kind: StepKind | EffectKind | null;
  readonly outcome: 'done' | 'failed' | 'running' | 'waiting' | 'unknown' | 'parked' | 'abandoned';
  readonly startedAt: string;
  /** For a step that has not ended, the time so far. */
  readonly durationMs: number;
  readonly endedAt: string | null;
  /** What a step that has not ended is waiting for, in words. */
  readonly waitsFor: string | null;
  /** When a sleep or a signal wait ends, a watch looks again, or a plain write that isn't found is given up. */
  readonly until: string | null;
  readonly write: WriteReport | null;
  /** The first send of its write, and the latest ones. */
  readonly sends: readonly SendReport[];
  /** Whether the step's undo has finished. */
  readonly undone: boolean;
  /** The write has no record of being sent, but the database may have forgotten one in a failover or a restore. */
  readonly mayBeForgotten: boolean;
  /** Why the step failed or last had to wait. `waits` counts how often it had to wait. */
  readonly problem: string | null;
  readonly waits: number;
  /** Who resumed the step after it was parked. */
  readonly resumed: string | null;
  /** The signal that the step waits for. `address` is set only while it is waiting. */
  readonly signal: {
    readonly name: string;
    readonly key: string;
    readonly address: string | null;
    readonly received: boolean;
  } | null;
  readonly child: string | null;
  /** The first tasks and workflows that the step's commit started. */
  readonly enqueued: readonly RunLink[];
  readonly pointOfNoReturn: boolean;
  readonly result?: unknown;
}

export interface SignalReport {
  readonly name: string;
  readonly key: string;
  readonly sentAt: string;
  /** Whether a step of this run has received the signal. */
  readonly received: boolean;
  /** Null if a request or a script sent the signal. */
  readonly sender: RunLink | 'operator' | null;
  /** Who sent it, in words. */
  readonly sentBy: string;
  readonly value?: unknown;
}

/** An event of the timeline that release 0.1.0 kept for a saga. */
export interface LegacyTimelineEvent<Time = string> {
  readonly at: Time;
  readonly step: string;
  readonly event: 'sending' | 'done' | 'failed' | 'undone' | 'waiting' | 'parked' | 'resumed';
  readonly detail?: string | undefined;
  /** How often it happened; `at` is the last time. */
  readonly times: number;
}

/** Everything that decides which actions an operator can take on a run. */
export interface RunOverview extends RunSummary {
  /** The steps that have not ended. The one at which the run is parked comes first. */
  readonly openSteps: readonly StepReport[];
  /** The point of no return that the run has passed, if any. */
  readonly pastNoReturn: string | null;
  /** The entry at which the run is parked. Null if the workflow's body is the cause, and not a step. */
  readonly parkedAt: string | null;
  /** Whether a task has made its commit, and so never runs again. */
  readonly hasCommitted: boolean;
}

export interface RunDetail extends RunOverview {
  readonly input?: unknown;
  readonly result?: unknown;
  /** Null if tracing was off when the run started. */
  readonly traceId: string | null;
  /** Null once the deadline can no longer undo the run. */
  readonly deadlineAt: string | null;
  readonly keptUntil: string | null;
  readonly startedBy: RunLink | null;
  /** One page of the steps, oldest first, from `stepsFrom` on. */
  readonly steps: readonly StepReport[];
  readonly stepsFrom: number;
  readonly stepCount: number;
  readonly earlier: readonly LegacyTimelineEvent[];
  readonly signals: readonly SignalReport[];
  /** The open findings whose reference is this workflow's id. */
  readonly findings: readonly FindingStatus[];
  /** A schedule's timing, and its last runs, newest first. */
  readonly schedule: { readonly timing: string; readonly lastRuns: readonly TickReport[] } | null;
  /** The runs that this page's child steps started. */
  readonly children: readonly RunSummary[];
  /**
   * The webhook events and tasks that started the run, signalled it or contain its id, and what this page's steps
   * enqueued.
   */
  readonly related: readonly RunSummary[];
  /**
   * The enqueued runs that are no longer stored. A task counts as `done` if it would still be stored had it been
   * discarded.
   */
  readonly gone: readonly (RunLink & { readonly step: string; readonly done: boolean })[];
}

/** The dead letters, or the parked workflows, that match a filter. */
export interface DeadLetterCount {
  readonly count: number;
  readonly inDoubt: number;
  /** The time of the count. A bulk action passes it back, so that it leaves out the tasks that have died since. */
  readonly asOf: string;
}
