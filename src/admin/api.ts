// The types of the admin port's JSON. The console and the command are both type-checked against this file.
import type { FindingPage } from '../durable/inspection/finding-reports.ts';
import type { DeadLetterCount } from '../durable/inspection/run-reports.ts';
import type { AuditPage } from '../durable/operator/read-audit.ts';
import type { ShownAuditEntry } from './audit.ts';
import type { Overview } from './status/overview.ts';
import type { RunList, ShownRun } from './runs/run-lookup.ts';

export type { FindingStatus } from '../durable/inspection/finding-reports.ts';
export type { DurableStatus, ScheduleStatus } from '../durable/operator/durable-status.ts';
export type { RunFilter, SignalReport, TickReport } from '../durable/inspection/run-reports.ts';
export type { ActionName, ActionInput, ActionResult } from './actions.ts';
export type { TrafficSeries } from './status/traffic-history.ts';
export type { ShownStep } from './runs/explain-step.ts';
export type { ValueField } from './runs/value-fields.ts';
export type { RecoveryAction, RecoveryActionName } from './runs/recovery-actions.ts';
export type { ActionOutcome } from './runs/run-actions.ts';
export type { ListedRun } from './runs/run-lookup.ts';
export type { Notice } from './status/notices.ts';
export type { Tile } from './status/tiles.ts';
export type { Second } from './status/timeline.ts';
export type { Cause, ProviderHealth } from './status/upstream-health.ts';
export type { Tone } from './wording.ts';
export type { DeadLetterCount, FindingPage, Overview, RunList, ShownAuditEntry, ShownRun };

/** The response of each GET route, by its path below /api/. */
export interface Readings {
  readonly status: Overview;
  readonly runs: RunList;
  readonly run: ShownRun;
  readonly 'dead-letters': DeadLetterCount;
  readonly 'parked-runs': DeadLetterCount;
  readonly findings: FindingPage;
  readonly audit: AuditPage<ShownAuditEntry>;
}

export type Query = Readonly<Record<string, string | number | null | undefined>>;
