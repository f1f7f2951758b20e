import type { Loss } from './identity-table.ts';
import type { LossMonitor } from './loss-monitor.ts';

/** Plain JSON, with times as ISO text. Commits after `missingSince` may be missing. */
export interface LossStatus {
  /** Set while this replica holds the stored work, as its database may be a copy. */
  readonly hold: { readonly reason: string; readonly missingSince: string } | null;
  /** The last failover, or the last restore that an operator has confirmed. */
  readonly lastLoss: LossReport | null;
  /** Those before it, oldest first. */
  readonly earlierLosses: readonly LossReport[];
}

export interface LossReport {
  readonly kind: Loss['kind'];
  readonly noticedAt: string;
  readonly missingSince: string;
}

const iso = (time: number): string => new Date(time).toISOString();

export function lossStatus({ hold, history }: LossMonitor): LossStatus {
  const losses = history.map(({ kind, noticedAt, missingSince }) => ({
    kind,
    noticedAt: iso(noticedAt),
    missingSince: iso(missingSince),
  }));
  return {
    hold: hold ? { reason: hold.reason, missingSince: iso(hold.missingSince) } : null,
    lastLoss: losses.at(-1) ?? null,
    earlierLosses: losses.slice(0, -1),
  };
}
