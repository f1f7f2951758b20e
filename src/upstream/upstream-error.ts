import { BreakwaterError } from '../core/breakwater-error.ts';
import type { TimeoutKind } from '../core/events/upstream-events.ts';

export type FailureReason = 'breaker-open' | 'busy' | 'timeout' | 'failed';

export interface FailureDetails {
  readonly retryAfterMs?: number;
  readonly timeout?: TimeoutKind;
  readonly cause?: unknown;
  /** Replaces the reason's usual wording, which follows the upstream's name. */
  readonly explanation?: string;
}

// One second is long enough for a busy moment to pass, and is the shortest delay that Retry-After can express.
const USUAL_RETRY_AFTER_MS = 1_000;

const explanations: Record<FailureReason, string> = {
  'breaker-open': 'is unavailable: its circuit breaker is open',
  busy: 'is busy',
  timeout: 'did not answer in time',
  failed: 'is unavailable',
};

/** A call failed for now, and certainly changed nothing. The message names no URL and quotes no body. */
export class UpstreamError extends BreakwaterError {
  override name = 'UpstreamError';
  declare readonly retryAfterMs: number;
  readonly upstream: string;
  readonly reason: FailureReason;

  constructor(
    upstream: string,
    reason: FailureReason,
    { retryAfterMs, timeout, cause, explanation = explanations[reason] }: FailureDetails = {},
  ) {
    super(
      reason === 'busy' ? 'UPSTREAM_BUSY' : 'UPSTREAM_UNAVAILABLE',
      `${upstream} ${explanation}${timeout ? ` (${timeout} timeout)` : ''}.`,
      {
        details: timeout ? { upstream, timeout } : { upstream },
        retryAfterMs: Math.ceil(retryAfterMs || USUAL_RETRY_AFTER_MS),
        cause,
      },
    );
    this.upstream = upstream;
    this.reason = reason;
  }
}
