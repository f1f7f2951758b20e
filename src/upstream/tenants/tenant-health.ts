import type { BreakerState } from '../../core/events/upstream-events.ts';

/** Fewer failures in a row than this may be chance. */
const FAILURES_IN_ROW = 3;
/** How long a tenant still counts as limited after its rate limit last rejected a call. */
const LIMITED_MS = 5_000;
const MOST_TENANTS_LISTED = 20;
const LONGEST_NAME = 200;

export interface TenantTrouble {
  readonly tenant: string;
  readonly breaker: BreakerState;
  /** A few words that hold no URL, body or credentials. */
  readonly problem: string;
  /** When the problem was last seen, on the runtime's clock. */
  readonly at: number;
}

/** How one provider serves the tenants that have called it lately. */
export interface TenantsStatus {
  readonly active: number;
  readonly inTrouble: number;
  /** True if the trouble is the provider's, and not that of single tenants. */
  readonly isProviderDown: boolean;
  /** The first of the tenants in trouble. Those with an open breaker come first. */
  readonly listed: readonly TenantTrouble[];
}

interface Failures {
  readonly count: number;
  readonly since: number;
  readonly at: number;
  readonly problem: string;
  /** False for a failure that says nothing about the provider, such as a 401, a 429 or a missing key. */
  readonly mayBeOutage: boolean;
}

/** What one tenant's latest attempts at one provider have shown. */
export class TenantHealth {
  failures: Failures | undefined;
  answeredAt = -Infinity;
  limitedAt = -Infinity;

  answered(at: number): void {
    this.answeredAt = at;
    this.failures = undefined;
  }

  failed(at: number, problem: string, mayBeOutage: boolean): void {
    const { count = 0, since = at } = this.failures ?? {};
    this.failures = { count: count + 1, since, at, problem, mayBeOutage };
  }

  /** A fault in the tenant's own settings is trouble at once, because it can't be chance. */
  troubleAt(now: number, breaker: BreakerState): Pick<TenantTrouble, 'problem' | 'at'> | undefined {
    const { failures, limitedAt } = this;
    if (failures && (failures.count >= FAILURES_IN_ROW || !failures.mayBeOutage || breaker !== 'closed'))
      return { problem: failures.problem, at: failures.at };
    if (breaker === 'open')
      return { problem: 'too many of its calls failed or were slow', at: this.answeredAt };
    return now - limitedAt < LIMITED_MS ? { problem: 'it is at its rate limit', at: limitedAt } : undefined;
  }
}

export interface TenantAtProvider {
  readonly tenant: string;
  readonly breaker: BreakerState;
  readonly health: TenantHealth;
}

export function summarizeTenants(
  all: readonly TenantAtProvider[],
  now: number,
): Omit<TenantsStatus, 'isProviderDown'> {
  const troubles = all.flatMap(({ tenant, breaker, health }) => {
    const trouble = health.troubleAt(now, breaker);
    return trouble ? [{ tenant: tenant.slice(0, LONGEST_NAME).toWellFormed(), breaker, ...trouble }] : [];
  });
  const rank = ({ breaker }: TenantTrouble): number => Number(breaker === 'closed');
  troubles.sort((a, b) => rank(a) - rank(b) || a.tenant.localeCompare(b.tenant));
  return {
    active: all.length,
    inTrouble: troubles.length,
    listed: troubles.slice(0, MOST_TENANTS_LISTED),
  };
}

/**
 * A provider is down if several tenants keep failing, and nobody has had an answer since they began to. If every
 * tenant is failing, an answer that came late doesn't count against that. `idleAnsweredAt` is the last answer to a
 * tenant that has since gone idle.
 */
export function isProviderDown(all: readonly TenantHealth[], idleAnsweredAt: number): boolean {
  const answeredAt = all.reduce((latest, each) => Math.max(latest, each.answeredAt), -Infinity);
  const outages = all.flatMap(({ failures }) =>
    failures?.mayBeOutage && failures.since >= idleAnsweredAt ? [failures] : [],
  );
  const unanswered =
    outages.length === all.length ? outages : outages.filter(({ since }) => since >= answeredAt);
  return (
    unanswered.length > 1 && unanswered.reduce((sum, { count }) => sum + count, 0) >= 2 * FAILURES_IN_ROW
  );
}
