import { tenantIdOf } from '../../core/requester.ts';
import type { Scope } from '../../core/scope.ts';
import type { ReadOverrides } from '../../core/write-journal.ts';
import type { CallWaiters } from '../../resilience/coalescer.ts';
import type { ReadOptions } from '../definition/operation-options.ts';
import { unwrap } from '../outcome.ts';
import type { RunningOperation, ReadCallOptions } from '../upstream.ts';
import { UpstreamError } from '../upstream-error.ts';
import { type Call, type OperationContext, tooManyWaiting } from './call.ts';
import { executeCall, type AnsweredOutcome } from './execute-call.ts';
import type { FailoverTarget } from './failover-order.ts';
import type { FailoverOrder } from './failover-order.ts';
import type { SharedReads } from '../sharing/shared-reads.ts';

/**
 * A read operation in a running application. It adds what only reads have: coalescing, a cache, stale answers and a
 * fallback.
 */
export class RunningRead implements RunningOperation {
  readonly #context: OperationContext;
  readonly #failoverOrder: FailoverOrder;
  readonly #shared: SharedReads;
  readonly #fallback: ReadOptions['fallback'];

  constructor(
    context: OperationContext,
    failoverOrder: FailoverOrder,
    shared: SharedReads,
    fallback: ReadOptions['fallback'],
  ) {
    this.#context = context;
    this.#failoverOrder = failoverOrder;
    this.#shared = shared;
    this.#fallback = fallback;
  }

  call(scope: Scope, input: unknown, options?: ReadCallOptions): Promise<unknown> {
    return this.#value(scope, input, this.#withOverrides(scope, options));
  }

  outcome(scope: Scope, input: unknown, options?: ReadCallOptions): Promise<AnsweredOutcome> {
    return this.#read(scope, input, this.#withOverrides(scope, options));
  }

  async #value(scope: Scope, input: unknown, callOptions: ReadOverrides): Promise<unknown> {
    const { upstream, operation, runtime } = this.#context;
    try {
      return unwrap(await this.#read(scope, input, callOptions));
    } catch (error) {
      if (!this.#fallback || callOptions.fresh || !(error instanceof UpstreamError)) throw error;
      const value = await this.#fallback(input, error);
      scope.notices.push({ kind: 'fallback', upstream });
      runtime.events.emit('upstream.fallback', { upstream, operation, error });
      return value;
    }
  }

  #withOverrides({ journal }: Scope, options: ReadCallOptions = {}): ReadOverrides {
    const { upstream } = this.#context;
    const overrides = journal?.readOverrides?.(upstream);
    if (!overrides) return options;
    const provider = overrides.provider ?? options.provider;
    journal!.beforeRead?.(upstream, provider);
    return { provider, account: overrides.account, fresh: overrides.fresh ?? options.fresh };
  }

  #read(scope: Scope, input: unknown, { provider, account, fresh }: ReadOverrides): Promise<AnsweredOutcome> {
    const { policy, runtime, waiters } = this.#context;
    const endsAt = runtime.clock.now() + policy.timeout.totalMs;
    return waiters.during(scope, this.#tooManyWaiting, async () => {
      const targets = await this.#failoverOrder.prepare(input, scope, provider);
      if (scope.cancellation.reason) throw scope.cancellation.reason;
      return await this.#shared.read({
        scope,
        identity: !fresh && this.#shared.sharesAny ? identityOf(targets, this.#audienceOf(scope)) : undefined,
        endsAt,
        send: (audience) => executeCall(this.#callOf(audience, endsAt, scope, account), targets),
      });
    });
  }

  /**
   * A tenant's credentials are looked up only when an attempt is made, so they can't be compared. They come from the
   * tenant's `db`, so reads are shared only between callers whose `db` has the same tenant, filters and settings.
   */
  #audienceOf({ db }: Scope): string {
    return this.#context.tenant === undefined ? '' : `${db!.lens.id.length} ${db!.lens.id}`;
  }

  readonly #tooManyWaiting = (): Error => tooManyWaiting(this.#context);

  #callOf(audience: CallWaiters, endsAt: number, scope: Scope, account: string | undefined): Call {
    return {
      context: this.#context,
      isWrite: false,
      timeout: this.#context.policy.timeout,
      endsAt,
      audience,
      callerId: scope.callerId,
      tenantId: tenantIdOf(scope),
      cancellation: audience.cancellation,
      background: scope.background,
      idempotencyKey: undefined,
      beforeSend: undefined,
      account,
      isAccountPinned: account !== undefined,
      inDoubtAt: undefined,
    };
  }
}

/** Builds the cache and coalescing key from everything that would be sent, and to which providers. */
function identityOf(targets: readonly FailoverTarget[], audience: string): string | undefined {
  let identity = audience;
  for (const { provider, request } of targets) {
    const sent = request instanceof Promise ? undefined : request.identity();
    if (sent === undefined) return undefined;
    identity += `${provider.name} ${sent.length} ${sent}`;
  }
  return identity;
}
