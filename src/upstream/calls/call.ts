import type { Runtime } from '../../core/runtime.ts';
import type { Caller } from '../../resilience/coalescer.ts';
import type { RetryBudget } from '../../resilience/retry-budget.ts';
import type { OperationKind } from '../definition/operation.ts';
import type { CallPolicy } from '../definition/policy.ts';
import type { AttemptTerms } from './attempt.ts';

/** What all calls of one operation have in common. */
export interface CallSite {
  readonly upstream: string;
  readonly operation: string;
  readonly kind: OperationKind;
  readonly policy: CallPolicy;
  readonly budget: RetryBudget;
  readonly runtime: Runtime;
}

/** One call, across its attempts and providers. */
export interface Call extends AttemptTerms {
  readonly site: CallSite;
  readonly caller: Caller;
  readonly background: boolean;
  readonly beforeSend: ((provider: string) => Promise<void>) | undefined;
  /** The provider that may have done this write. From then on the call goes to no other. */
  inDoubtAt: string | undefined;
}

export function timeLeft({ site, endsAt, caller }: Call): number {
  return Math.min(endsAt, caller.deadline) - site.runtime.clock.now();
}
