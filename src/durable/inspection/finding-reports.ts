// What an operator sees of reconciliations' findings: plain JSON, with times as ISO text.

export const FINDING_STATUSES = ['open', 'repaired', 'resolved', 'dismissed'] as const;

/** A difference that a reconciliation found between a provider's records and ours. */
export interface FindingStatus {
  readonly id: string;
  readonly reconciliation: string;
  readonly provider: string;
  readonly reference: string;
  readonly problem: string;
  readonly status: (typeof FINDING_STATUSES)[number];
  readonly at: string;
}

export interface FindingFilter {
  /** Any part of the finding's id, reference, problem, provider or reconciliation, in any letter case. */
  readonly search?: string | undefined;
  readonly reconciliation?: string | undefined;
  readonly status?: FindingStatus['status'] | undefined;
  readonly ids?: readonly string[] | undefined;
  /** Leaves out the findings that have appeared or changed after this time. */
  readonly asOf?: string | undefined;
}

export interface FindingPage {
  /** The last to change comes first. */
  readonly findings: readonly FindingStatus[];
  /** Give it as `after` for the next page. */
  readonly next: string | null;
  /** How many of the matching findings are open, on all pages. */
  readonly open: number;
  /** The time of that count. A bulk dismissal passes it back, so that it spares what nobody has seen. */
  readonly asOf: string;
}
