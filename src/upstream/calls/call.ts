import type { Runtime } from '../../core/runtime.ts';
import type { CallWaiters } from '../../resilience/coalescer.ts';
import type { Limiter } from '../../resilience/limiter.ts';
import type { RetryBudget } from '../../resilience/retry-budget.ts';
import type { RecentLatency } from '../../resilience/recent-latency.ts';
import type { OperationKind } from '../definition/operation.ts';
import type { CallPolicy } from '../definition/policy.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { AttemptOptions } from './attempt.ts';

/** What all calls of one operation have in common. */
export interface OperationContext {
  readonly upstream: string;
  readonly operation: string;
  readonly kind: OperationKind;
  readonly policy: CallPolicy;
  readonly budget: RetryBudget;
  /** The requests that wait for this upstream. */
  readonly waiters: Limiter;
  readonly usualTime: RecentLatency;
  readonly hedge: boolean;
  readonly runtime: Runtime;
}

/** One call, across its attempts and providers. */
export interface Call extends AttemptOptions {
  readonly context: OperationContext;
  readonly audience: CallWaiters;
  readonly callerId: string;
  readonly background: boolean;
  readonly beforeSend: ((provider: string) => Promise<void>) | undefined;
  /** The provider that may have done this write. From then on the call goes to no other. */
  inDoubtAt: string | undefined;
}

export function timeLeft({ context, endsAt, audience }: Call): number {
  return Math.min(endsAt, audience.deadline) - context.runtime.clock.now();
}

/** Refuses a call before it gets to any provider. */
export function tooManyWaiting({ upstream, operation, runtime }: OperationContext): UpstreamError {
  runtime.events.emit('upstream.crowded', { upstream, operation });
  return new UpstreamError(upstream, 'busy');
}
