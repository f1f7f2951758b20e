export interface RetryPolicy {
  readonly retries: number;
  readonly delayMs: number;
  readonly multiplier: number;
  /** Each delay varies by this share, both ways, so that those who failed together don't return together. */
  readonly jitter: number;
}

/** The pause before a retry; the first is number 1. */
export function backoff({ delayMs, multiplier, jitter }: RetryPolicy, retry: number, random: number): number {
  return delayMs * multiplier ** (retry - 1) * (1 + jitter * (2 * random - 1));
}
