export type TimeoutKind = 'connect' | 'read' | 'queue' | 'total' | 'deadline';
export type BreakerState = 'closed' | 'open' | 'half-open';
export type BreakerMode = 'automatic' | 'open' | 'closed';

/** `notSent` never left this process; `nothingDone` is the upstream's own word; `cancelled` is ours. */
export type AttemptOutcome =
  'done' | 'refused' | 'notSent' | 'nothingDone' | 'inProgress' | 'unknown' | 'cancelled';

/** A provider's 401 or 403 to the gateway's own credentials, which the operation doesn't declare as a refusal. */
export type Denial = 'unauthorized' | 'forbidden';

/** A 4xx, such as a declined card, comes from an upstream that is working. */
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

export interface UpstreamEvents {
  /** One for each call, however many attempts and providers it took. `turnedAway` made no attempt at all. */
  'upstream.call': OfOperation & { outcome: 'answered' | 'failed' | 'turnedAway'; durationMs: number };
  'upstream.attempt': AtProvider & {
    outcome: AttemptOutcome;
    durationMs: number;
    status: number | undefined;
    /** What went wrong, in a few words that hold no URL and no body. */
    problem: string | undefined;
    denial?: Denial;
  };
  /** Follows an attempt that has a `denial`, for listeners that don't need to see every attempt. */
  'upstream.denied': AtProvider & { denial: Denial };
  'upstream.timeout': OfOperation & { kind: TimeoutKind };
  'upstream.retry': AtProvider & { retry: number; delayMs: number };
  'upstream.budgetRefused': AtProvider;
  /** An attempt that our own policies turned away. */
  'upstream.rejected': AtProvider & { by: 'breaker' | 'bulkhead' | 'rate' };
  /** A call that was turned away because too many wait for the upstream already. */
  'upstream.crowded': OfOperation;
  /** A second attempt beside a slow one, once it has ended. */
  'upstream.hedge': AtProvider & { won: boolean };
  /** Only when it changes. */
  'upstream.breaker': { upstream: string; provider: string; state: BreakerState; mode: BreakerMode };
  'upstream.failover': OfOperation & { from: string; to: string };
  'upstream.outcomeUnknown': AtProvider & { error: unknown };
  /** A read that sent nothing of its own. */
  'upstream.shared': OfOperation & { by: 'cache' | 'coalescing' };
  'upstream.stale': OfOperation & { ageMs: number; error: Error };
  'upstream.fallback': OfOperation & { error: Error };
}
