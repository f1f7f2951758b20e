import { milliseconds } from '../../core/values/duration.ts';
import type { BackoffWithRetries } from '../../core/backoff.ts';
import type { BreakerPolicy } from '../../resilience/breaker.ts';
import type { BudgetPolicy } from '../../resilience/retry-budget.ts';
import type { CallPolicyOptions, PolicyOptions } from './policy-options.ts';

/** Values from environment variables, which override the datasource's options. */
export interface PolicyOverrides {
  readonly readMs: number | undefined;
  readonly limit: number | undefined;
  readonly openMs: number | undefined;
}

export interface CallTimeouts {
  readonly connectMs: number;
  readonly readMs: number;
  readonly queueMs: number;
  readonly totalMs: number;
}

export interface CallPolicy {
  readonly timeout: CallTimeouts;
  readonly retry: BackoffWithRetries;
}

export interface UpstreamPolicy {
  readonly bulkhead: {
    readonly limit: number;
    readonly queue: number;
    readonly perSecond: number | undefined;
    readonly adaptive: boolean;
  };
  readonly breaker: BreakerPolicy;
  readonly retryBudget: BudgetPolicy;
  readonly maxAnswerBytes: number;
}

export function callPolicy(
  upstream: CallPolicyOptions,
  operation: CallPolicyOptions,
  overrides: PolicyOverrides,
): CallPolicy {
  const { connect, read = '5s', queue = '1s', total } = { ...upstream.timeout, ...operation.timeout };
  const {
    retries = 2,
    delay = 100,
    multiplier = 2,
    jitter = 0.5,
  } = { ...upstream.retry, ...operation.retry };
  const readMs = overrides.readMs ?? milliseconds(read);
  const queueMs = milliseconds(queue);
  // However short the read timeout, a call may wait its full time for a slot and then make one whole attempt.
  const usualTotalMs = Math.max(3 * readMs, queueMs + readMs);
  // If an operator raises the read timeout above the datasource's total timeout, the total grows with it.
  const totalMs = total === undefined ? usualTotalMs : Math.max(milliseconds(total), overrides.readMs ?? 0);
  // A provider that can't be reached must leave time for the next one.
  const connectMs = connect === undefined ? Math.min(3_000, Math.ceil(totalMs / 3)) : milliseconds(connect);
  return {
    timeout: { connectMs, readMs, queueMs, totalMs },
    retry: { retries, delayMs: milliseconds(delay), multiplier, jitter },
  };
}

export function upstreamPolicy(options: PolicyOptions, overrides: PolicyOverrides): UpstreamPolicy {
  const { limit = 30, queue = 1_000, perSecond, adaptive = false } = options.bulkhead ?? {};
  const { ratio = 0.1, floor = 10 } = options.retryBudget ?? {};
  const { failureRate = 0.5, window = '10s', lastCalls = 100, minimumCalls } = options.breaker ?? {};
  const { slow, openFor = '5s', probes = 10 } = options.breaker ?? {};
  return {
    bulkhead: { limit: overrides.limit ?? limit, queue, perSecond, adaptive },
    breaker: {
      failureRate,
      windowMs: milliseconds(window),
      lastCalls,
      minimumCalls: minimumCalls ?? Math.min(20, lastCalls),
      slow: slow && { afterMs: milliseconds(slow.after), rate: slow.rate ?? 0.5 },
      openMs: overrides.openMs ?? milliseconds(openFor),
      probes,
    },
    retryBudget: { ratio, floor },
    maxAnswerBytes: options.maxAnswerBytes ?? 8 * 2 ** 20,
  };
}
