import type { Runtime } from '../../core/runtime.ts';
import type { WriteOverrides } from '../../core/write-journal.ts';
import type { CallWaiters } from '../../resilience/coalescer.ts';
import type { Limiter } from '../../resilience/limiter.ts';
import type { RetryBudget } from '../../resilience/retry-budget.ts';
import type { RecentLatency } from '../../resilience/recent-latency.ts';
import type { OperationKind } from '../definition/operation.ts';
import type { CallPolicy } from '../definition/policy.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { AttemptOptions } from './attempt.ts';

/** The policies and state that all calls of one operation share. */
export interface OperationContext {
  readonly upstream: string;
  /** Set on a `perTenant` upstream, where each tenant has a context of its own. */
  readonly tenant: string | undefined;
  readonly operation: string;
  readonly kind: OperationKind;
  readonly policy: CallPolicy;
  readonly budget: RetryBudget;
  /** Limits the requests that wait for this upstream. */
  readonly waiters: Limiter;
  readonly usualTime: RecentLatency;
  readonly hedge: boolean;
  readonly runtime: Runtime;
}

export type OperationLabel = Pick<OperationContext, 'upstream' | 'operation' | 'runtime'>;

/** One call, across its attempts and providers. */
export interface Call extends AttemptOptions {
  readonly context: OperationContext;
  readonly audience: CallWaiters;
  readonly callerId: string;
  readonly tenantId: string | undefined;
  readonly background: boolean;
  readonly beforeSend: WriteOverrides['beforeSend'];
  readonly afterSend?: WriteOverrides['afterSend'];
  /** The hash of the tenant's account that the call is pinned to, or else of the one that it last tried. */
  account: string | undefined;
  readonly isAccountPinned: boolean;
  /** The provider that may have done this write. Once it is set, the call never fails over. */
  inDoubtAt: string | undefined;
}

export function timeLeft({ context, endsAt, audience }: Call): number {
  return Math.min(endsAt, audience.deadline) - context.runtime.clock.now();
}

/** Reports that the upstream's waiter limit rejected a call, and returns the error to throw. */
export function tooManyWaiting({ upstream, operation, runtime }: OperationLabel): UpstreamError {
  runtime.events.emit('upstream.crowded', { upstream, operation });
  return new UpstreamError(upstream, 'busy');
}
