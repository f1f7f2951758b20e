import { z } from 'zod';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { UsageError } from '../../core/usage-error.ts';

export interface CallTimeoutOptions {
  /** Until the request can be written. 3 s, or a third of `total` where that is less. */
  readonly connect?: Duration;
  /** For each attempt, from sending it to the answer's last byte. 5 s. */
  readonly read?: Duration;
  /** The wait for a bulkhead slot and for the rate limit. 1 s. */
  readonly queue?: Duration;
  /** The whole call, with its retries and failover. Three times `read`, and at least `queue` plus `read`. */
  readonly total?: Duration;
}

export interface RetryOptions {
  /** At each provider, after the first attempt. 2. */
  readonly retries?: number;
  /** Before the first retry. 100 ms. */
  readonly delay?: Duration;
  /** 2. */
  readonly multiplier?: number;
  /** The share by which each delay varies, from 0 to 1. 0.5. */
  readonly jitter?: number;
}

/** What one operation may set differently from its upstream. */
export interface CallPolicyOptions {
  readonly timeout?: CallTimeoutOptions;
  readonly retry?: RetryOptions;
}

export interface PolicyOptions extends CallPolicyOptions {
  /** Within ten seconds: `ratio` retries for each call (0.1), but at least `floor` (10). */
  readonly retryBudget?: { readonly ratio?: number; readonly floor?: number };
  readonly bulkhead?: {
    /** Calls at once to each provider, from all replicas together. 30. */
    readonly limit?: number;
    /** Calls that may wait for a slot, in each replica. 1,000; 0 is allowed. */
    readonly queue?: number;
    /** Calls a second to each provider, from all replicas together. No limit. */
    readonly perSecond?: number;
    /** Lowers the limit while the provider queues calls, and raises it again up to `limit`. Off. */
    readonly adaptive?: boolean;
  };
  readonly breaker?: {
    /** It opens above this share of failures, in either window. 0.5. */
    readonly failureRate?: number;
    /** The time window. 10 s. */
    readonly window?: Duration;
    /** The count window. 100. */
    readonly lastCalls?: number;
    /** A window with fewer calls opens nothing. 20, or `lastCalls` where that is less. */
    readonly minimumCalls?: number;
    /** Also opens when more than `rate` (0.5) of the calls take longer than `after`. Off. */
    readonly slow?: { readonly after: Duration; readonly rate?: number };
    /** From opening to the first probes. 5 s. */
    readonly openFor?: Duration;
    /** 10. */
    readonly probes?: number;
  };
  /** Of an answer's body, before and after decompression. 8 MiB. */
  readonly maxAnswerBytes?: number;
}

function durationFrom(leastMs: number): z.ZodType<Duration> {
  const inRange = (value: unknown): boolean => {
    try {
      const ms = milliseconds(value as Duration);
      return ms >= leastMs && ms < 2 ** 31;
    } catch {
      return false;
    }
  };
  return z.custom<Duration>(
    inRange,
    `must be from ${leastMs} ms to 24 days, as milliseconds or text such as '3s'`,
  );
}

export const duration = durationFrom(1);
export const anyDuration = durationFrom(0);
export const count = z.int().min(1);
export const statuses = z.array(z.int().min(100).max(599));
const rate = z.number().min(0).lt(1);

/** Any of these options, and no others. */
export function someOf(shape: z.ZodRawShape): z.ZodType {
  return z.strictObject(shape).partial();
}

export const callPolicyShape = {
  timeout: someOf({ connect: duration, read: duration, queue: duration, total: duration }),
  retry: someOf({
    retries: z.int().min(0),
    delay: anyDuration,
    multiplier: z.number().min(1),
    jitter: z.number().min(0).max(1),
  }),
};

export const policyShape = {
  ...callPolicyShape,
  retryBudget: someOf({ ratio: z.number().min(0), floor: z.int().min(0) }),
  bulkhead: someOf({ limit: count, queue: z.int().min(0), perSecond: count, adaptive: z.boolean() }),
  breaker: someOf({
    failureRate: rate,
    window: duration,
    lastCalls: count.max(100_000),
    minimumCalls: count,
    slow: z.strictObject({ after: duration, rate: rate.optional() }),
    openFor: duration,
    probes: count,
  }),
  maxAnswerBytes: count,
};

/** Node runs a project without checking its types, and a misspelt option must not quietly mean the default. */
export function checkOptions(what: string, schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error) throw new UsageError(`${what} has options that need fixing:\n${z.prettifyError(error)}`);
}
