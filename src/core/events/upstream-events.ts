export type TimeoutKind = 'connect' | 'read' | 'queue' | 'total' | 'deadline';
export type BreakerState = 'closed' | 'open' | 'half-open';
export type BreakerMode = 'automatic' | 'open' | 'closed';

/**
 * How one attempt ended. With `notSent` the request never left this process, and with `nothingDone` the upstream said
 * that it did nothing. With `cancelled` the gateway stopped the attempt itself.
 */
export type AttemptOutcome =
  'done' | 'refused' | 'notSent' | 'nothingDone' | 'inProgress' | 'unknown' | 'cancelled';

/** A provider's 401 or 403 to the gateway's own credentials, which the operation doesn't declare as a refusal. */
export type Denial = 'unauthorized' | 'forbidden';

/** Whether the attempt shows a faulty upstream. A refusal, such as a declined card, comes from one that works. */
export function isFailure(outcome: AttemptOutcome): boolean {
  return outcome === 'notSent' || outcome === 'nothingDone' || outcome === 'unknown';
}

interface OfOperation {
  upstream: string;
  operation: string;
}

interface AtProvider extends OfOperation {
  provider: string;
}

interface OfTenant {
  /** Set on a `perTenant` upstream. It must never become a metric's label. */
  tenant?: string | undefined;
}

export interface UpstreamEvents {
  /** Emitted once for each call, however many attempts it took. `turnedAway` means that no attempt was made. */
  'upstream.call': OfOperation & { outcome: 'answered' | 'failed' | 'turnedAway'; durationMs: number };
  'upstream.attempt': AtProvider &
    OfTenant & {
      outcome: AttemptOutcome;
      durationMs: number;
      status: number | undefined;
      /** What went wrong, in a few words that hold no URL and no body. */
      problem: string | undefined;
      denial?: Denial;
    };
  /**
   * Emitted after an attempt that has a `denial`, for listeners that don't need to see every attempt.
   * It has a tenant only if the credentials were that tenant's own.
   */
  'upstream.denied': AtProvider & OfTenant & { denial: Denial };
  'upstream.timeout': OfOperation & { kind: TimeoutKind };
  'upstream.retry': AtProvider & { retry: number; delayMs: number };
  'upstream.budgetRefused': AtProvider;
  /** The gateway's own breaker, bulkhead or rate limit rejected an attempt. */
  'upstream.rejected': AtProvider & OfTenant & { by: 'breaker' | 'bulkhead' | 'rate' };
  /** A call was rejected because too many calls wait for the upstream already. */
  'upstream.crowded': OfOperation;
  /** A hedge has ended. A hedge is a second attempt that runs beside a slow first one. */
  'upstream.hedge': AtProvider & { won: boolean };
  /** Emitted only when the breaker's state or mode changes. */
  'upstream.breaker': { upstream: string; provider: string; state: BreakerState; mode: BreakerMode };
  /** One tenant's breaker has opened or closed by itself. */
  'upstream.tenantBreaker': { upstream: string; provider: string; tenant: string; state: BreakerState };
  'upstream.failover': OfOperation & { from: string; to: string };
  'upstream.outcomeUnknown': AtProvider & { error: unknown };
  /** A read was answered from the cache or by another caller's call, and sent no request of its own. */
  'upstream.shared': OfOperation & { by: 'cache' | 'coalescing' };
  'upstream.stale': OfOperation & { ageMs: number; error: Error };
  /** A network call was made in a transaction or in a workflow's body, and was refused. */
  'upstream.misplaced': { error: unknown };
  'upstream.fallback': OfOperation & { error: Error };
}
