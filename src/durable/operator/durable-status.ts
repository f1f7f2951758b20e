import type { LossStatus } from '../failover/loss-status.ts';
import type { RunSummary } from '../inspection/run-reports.ts';

/** Plain JSON, about all replicas. Times are ISO text. Lists hold 50 at most, and totals count everything. */
export interface DurableStatus extends WorkStatus, ReplicaWorkStatus {}

/** Whether this replica does the stored work, and what its database may have forgotten. */
export interface ReplicaWorkStatus extends LossStatus {
  /** False where BACKGROUND_WORK keeps this replica from taking runs. */
  readonly backgroundWork: boolean;
}

export interface WorkStatus {
  readonly queues: readonly QueueStatus[];
  /** Newest first. */
  readonly deadLetters: readonly DeadLetterStatus[];
  readonly schedules: readonly ScheduleStatus[];
  /** These two are of all workflows, under the names that scripts know. */
  readonly sagaTotals: readonly WorkflowTotals[];
  /** Parked ones first, then the oldest. */
  readonly sagas: readonly RunSummary[];
  /** Of workflows, tasks and schedules. Those that are merely in flight don't count. */
  readonly writesInDoubt: number;
  readonly marks: readonly MarkStatus[];
  readonly openFindings: number;
  /** Open ones first, then the newest. */
  readonly findings: readonly FindingStatus[];
}

export interface QueueStatus {
  readonly task: string;
  /** False for a task that this replica doesn't have. */
  readonly known: boolean;
  readonly backlog: number;
  readonly running: number;
  /** How long the oldest task has been due. */
  readonly lagMs: number;
  readonly alarm: boolean;
  readonly deadLetters: number;
}

export interface DeadLetterStatus {
  readonly id: string;
  readonly task: string;
  /** What an action on it names. */
  readonly state: string;
  readonly attempts: number;
  readonly problem: string;
  /** For reading, without secrets, and cut short where it is long. */
  readonly payload: string;
  /** One of its writes may have worked. A retry sends it again only with `resend`. */
  readonly inDoubt: boolean;
  readonly at: string;
}

export interface ScheduleStatus {
  /** Of its run. */
  readonly id: string;
  readonly name: string;
  /** The upstream whose records it compares with ours, if it is a reconciliation. */
  readonly reconciles: string | null;
  readonly timing: string;
  readonly running: boolean;
  readonly nextRunAt: string | null;
  readonly lastRun: {
    readonly at: string;
    readonly durationMs: number;
    readonly problem: string | null;
  } | null;
}

export interface WorkflowTotals {
  readonly name: string;
  readonly version: number;
  /** False for a version that this replica doesn't have, and leaves alone. */
  readonly known: boolean;
  readonly pending: number;
  readonly parked: number;
  /** Those that wait for their time, a signal or a child, counted up to 10,000. */
  readonly resting: number;
  /** Of the pending ones, those that could not go on, and wait for another try. */
  readonly waiting: number;
  /** Since the oldest pending or parked one started, or last rested. */
  readonly oldestMs: number;
}

export interface MarkStatus {
  readonly reconciliation: string;
  readonly provider: string;
  readonly mark: string;
  readonly lastRunAt: string;
}

export interface FindingStatus {
  readonly id: string;
  readonly reconciliation: string;
  readonly provider: string;
  readonly reference: string;
  readonly problem: string;
  readonly status: 'open' | 'repaired' | 'resolved' | 'dismissed';
  readonly at: string;
}
