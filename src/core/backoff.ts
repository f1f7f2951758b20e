export interface Backoff {
  readonly delayMs: number;
  readonly multiplier: number;
  readonly longestMs?: number;
  /** Each delay varies up or down by this fraction, so that callers who failed together don't all retry together. */
  readonly jitter: number;
}

export interface BackoffWithRetries extends Backoff {
  readonly retries: number;
}

/** Returns the delay in milliseconds before a retry. The first retry is number 1. */
export function backoff(
  { delayMs, multiplier, longestMs = Infinity, jitter }: Backoff,
  retry: number,
  random: number,
): number {
  return (
    Math.min(delayMs && delayMs * multiplier ** (retry - 1), longestMs) * (1 + jitter * (2 * random - 1))
  );
}
