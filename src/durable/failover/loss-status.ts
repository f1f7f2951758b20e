import type { Loss } from './identity-table.ts';
import type { LossMonitor } from './loss-monitor.ts';

/** Plain JSON, with times as ISO text. Commits after `missingSince` may be missing. */
export interface LossStatus {
  /** Set while this replica holds the stored work, as its database may be a copy. */
  readonly hold: { readonly reason: string; readonly missingSince: string } | null;
  /** The last failover, or the last restore that an operator has confirmed. */
  readonly lastLoss: {
    readonly kind: Loss['kind'];
    readonly noticedAt: string;
    readonly missingSince: string;
  } | null;
}

const iso = (time: number): string => new Date(time).toISOString();

export function lossStatus({ hold, lastLoss: loss }: LossMonitor): LossStatus {
  return {
    hold: hold ? { reason: hold.reason, missingSince: iso(hold.missingSince) } : null,
    lastLoss: loss
      ? { kind: loss.kind, noticedAt: iso(loss.noticedAt), missingSince: iso(loss.missingSince) }
      : null,
  };
}
