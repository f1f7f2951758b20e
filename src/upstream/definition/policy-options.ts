import { z } from 'zod';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { UsageError } from '../../core/usage-error.ts';

export interface CallTimeoutOptions {
  /** The time until the request can be written. Default 3 s, or a third of `total` if that is less. */
  readonly connect?: Duration;
  /** The time for each attempt, from sending it to the answer's last byte. Default 5 s. */
  readonly read?: Duration;
  /** The wait for a bulkhead slot and for the rate limit. Default 1 s. */
  readonly queue?: Duration;
  /**
   * The time for the whole call, with its retries and failover. Default three times `read`, and at least `queue` plus
   * `read`.
   */
  readonly total?: Duration;
}

export interface CallRetryOptions {
  /** The number of retries at each provider, after the first attempt. Default 2. */
  readonly retries?: number;
  /** The delay before the first retry. Default 100 ms. */
  readonly delay?: Duration;
  /** Each further delay is this many times longer. Default 2. */
  readonly multiplier?: number;
  /** The fraction by which each delay varies, from 0 to 1. Default 0.5. */
  readonly jitter?: number;
}

/** What one operation may set differently from its upstream. */
export interface CallPolicyOptions {
  readonly timeout?: CallTimeoutOptions;
  readonly retry?: CallRetryOptions;
}

export interface PolicyOptions extends CallPolicyOptions {
  /**
   * Within ten seconds, allows `ratio` retries for each call (default 0.1), but at least `floor` retries (default 10).
   */
  readonly retryBudget?: { readonly ratio?: number; readonly floor?: number };
  readonly bulkhead?: {
    /** The most concurrent calls to each provider, from all replicas together. Default 30. */
    readonly limit?: number;
    /** The most calls that may wait for a slot, in each replica. Default 1,000; 0 is allowed. */
    readonly queue?: number;
    /** The most calls a second to each provider, from all replicas together. By default there is no limit. */
    readonly perSecond?: number;
    /** Lowers the limit while the provider queues calls, and raises it again up to `limit`. Default false. */
    readonly adaptive?: boolean;
  };
  readonly breaker?: {
    /** The breaker opens when more than this fraction of calls fail, in either window. Default 0.5. */
    readonly failureRate?: number;
    /** The length of the time window. Default 10 s. */
    readonly window?: Duration;
    /** The number of calls in the count window. Default 100. */
    readonly lastCalls?: number;
    /** A window with fewer calls than this can't open the breaker. Default 20, or `lastCalls` if that is less. */
    readonly minimumCalls?: number;
    /**
     * Also opens the breaker when more than `rate` (default 0.5) of the calls take longer than `after`. Off by default.
     */
    readonly slow?: { readonly after: Duration; readonly rate?: number };
    /** How long the breaker stays open before it lets probes through. Default 5 s. */
    readonly openFor?: Duration;
    /** The number of probe calls while the breaker is half-open. Default 10. */
    readonly probes?: number;
  };
  /** The size limit of an answer's body, both before and after decompression. Default 8 MiB. */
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

/** A schema for an object that may have any of these options, and no others. */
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
