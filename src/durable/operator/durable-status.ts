import type { Stranded } from '../check/stranded-runs.ts';
import type { LossStatus } from '../failover/loss-status.ts';
import type { FindingStatus } from '../inspection/finding-reports.ts';
import type { RunSummary, TickReport } from '../inspection/run-reports.ts';

/**
 * The status of all replicas' durable work, as plain JSON. Times are ISO text. Lists hold at most 50 items, and
 * totals count everything.
 */
export interface DurableStatus extends WorkStatus, ReplicaWorkStatus {
  readonly stranded: readonly Stranded[];
}

/** Whether this replica executes runs, and whether its database may have lost commits in a failover or a restore. */
export interface ReplicaWorkStatus extends LossStatus {
  /** False where BACKGROUND_WORK keeps this replica from taking runs. */
  readonly backgroundWork: boolean;
}

export interface WorkStatus {
  readonly queues: readonly QueueStatus[];
  /** Newest first. */
  readonly deadLetters: readonly DeadLetterStatus[];
  readonly schedules: readonly ScheduleStatus[];
  /** `sagaTotals` and `sagas` cover all workflows. Users' scripts rely on these names. */
  readonly sagaTotals: readonly WorkflowTotals[];
  /** Parked ones first, then the oldest. */
  readonly sagas: readonly RunSummary[];
  /**
   * How many upstream writes of workflows, tasks and schedules have an unknown outcome. Writes in flight don't count.
   */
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
  /** The state token that an operator's action on this dead letter must carry. */
  readonly state: string;
  readonly attempts: number;
  readonly problem: string;
  /** The payload for display: secrets are masked, and a long one is cut short. */
  readonly payload: string;
  /** One of its writes may have worked. A retry sends it again only with `resend`. */
  readonly inDoubt: boolean;
  readonly at: string;
}

export interface ScheduleStatus {
  /** The id of the schedule's run. */
  readonly id: string;
  readonly name: string;
  /** The upstream whose records it compares with ours, if it is a reconciliation. */
  readonly reconciles: string | null;
  readonly timing: string;
  readonly running: boolean;
  readonly nextRunAt: string | null;
  readonly lastRun: TickReport | null;
}

export interface WorkflowTotals {
  readonly name: string;
  readonly version: number;
  /** False for a version that this replica doesn't have, and leaves alone. */
  readonly known: boolean;
  readonly pending: number;
  readonly parked: number;
  /** How many runs wait for a timer, a signal or a child, counted up to 10,000. */
  readonly resting: number;
  /** How many of the pending runs have failed at a step, and wait for a retry. */
  readonly waiting: number;
  /** The time since the oldest pending or parked run started, or last woke from a timer, a signal or a child. */
  readonly oldestMs: number;
}

/** How far a reconciliation has got at one provider. */
export interface MarkStatus {
  readonly reconciliation: string;
  readonly provider: string;
  /** The high-water mark: the time up to which the provider's entries have been compared. */
  readonly mark: string;
  readonly lastRunAt: string;
}
