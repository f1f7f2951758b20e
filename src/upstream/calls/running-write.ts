import { AccountChanged } from '../../core/account-changed.ts';
import { tenantIdOf } from '../../core/requester.ts';
import type { Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { WriteOutcome, WriteOverrides } from '../../core/write-journal.ts';
import { headerValue } from '../http/headers.ts';
import type { RunningOperation, WriteCallOptions } from '../upstream.ts';
import { type Call, type OperationContext, tooManyWaiting } from './call.ts';
import { executeCall, type CallResult } from './execute-call.ts';
import type { FailoverOrder } from './failover-order.ts';

interface RunningWriteOptions {
  readonly context: OperationContext;
  readonly failoverOrder: FailoverOrder;
  readonly keyHeader: string | undefined;
  readonly keyLifetimeMs: number | undefined;
  /**
   * Registers a write while it is in flight, so that a shutdown waits for it and later reads don't join earlier ones.
   */
  readonly track: <T>(write: Promise<T>) => Promise<T>;
}

/**
 * A write operation in a running application. It throws only when certainly nothing was done; any doubt makes the
 * outcome unknown. The exception is `AccountChanged`, for a journal's repeat of a write.
 */
export class RunningWrite implements RunningOperation {
  readonly #options: RunningWriteOptions;

  constructor(options: RunningWriteOptions) {
    this.#options = options;
  }

  call(scope: Scope, input: unknown, callOptions: WriteCallOptions = {}): Promise<WriteOutcome> {
    const { upstream, tenant, operation, kind } = this.#options.context;
    const idempotencyKey = callOptions.idempotencyKey ?? this.#keyAmongHeaders(input);
    const send = (overrides: WriteOverrides = {}): Promise<WriteOutcome> =>
      this.#send(scope, input, {
        ...overrides,
        provider: overrides.provider ?? callOptions.provider,
        idempotencyKey: overrides.idempotencyKey ?? idempotencyKey,
      });
    if (!scope.journal) return send();
    return scope.journal.write({
      upstream,
      operation,
      idempotent: kind === 'idempotentWrite',
      chosenTenant: tenant === undefined ? undefined : scope.chosenTenant,
      input,
      idempotencyKey,
      keyLifetimeMs: this.#options.keyLifetimeMs,
      provider: callOptions.provider,
      providers:
        callOptions.provider === undefined ? this.#options.failoverOrder.providers : [callOptions.provider],
      send,
    });
  }

  async #send(scope: Scope, input: unknown, overrides: WriteOverrides): Promise<WriteOutcome> {
    const { context, failoverOrder, keyHeader, track } = this.#options;
    const { upstream, operation, policy, runtime } = context;
    const { provider: pinned, account, unknownBefore = false } = overrides;
    if (unknownBefore) {
      if (pinned === undefined) throw new UsageError('A write that was unknown before needs its provider.');
      if (context.kind === 'write') return { kind: 'unknown', upstream, provider: pinned };
    }

    const key = overrides.idempotencyKey ?? crypto.randomUUID();
    const call: Call = {
      context,
      isWrite: true,
      timeout: policy.timeout,
      endsAt: runtime.clock.now() + policy.timeout.totalMs,
      audience: scope,
      callerId: scope.callerId,
      tenantId: tenantIdOf(scope),
      cancellation: scope.cancellation,
      background: scope.background,
      idempotencyKey: key,
      beforeSend: overrides.beforeSend,
      afterSend: overrides.afterSend,
      account,
      isAccountPinned: account !== undefined,
      inDoubtAt: unknownBefore ? pinned : undefined,
    };
    try {
      if (keyHeader) headerValue(keyHeader, key);
      const send = async (): Promise<CallResult> =>
        track(executeCall(call, await failoverOrder.prepare(input, scope, pinned)));
      return (await context.waiters.during(scope, () => tooManyWaiting(context), send)).outcome;
    } catch (error) {
      const provider = call.inDoubtAt;
      if (provider === undefined) throw error;
      // The journal already holds this write's doubt and its account, and must learn that repeats can't settle it.
      if (error instanceof AccountChanged && unknownBefore && account !== undefined) throw error;
      runtime.events.emit('upstream.outcomeUnknown', { upstream, operation, provider, error });
      return { kind: 'unknown', upstream, provider };
    }
  }

  /** Finds an idempotency key that the caller gave as a header in the input, instead of as an option. */
  #keyAmongHeaders(input: unknown): string | undefined {
    const { headers } = (input ?? {}) as { headers?: Record<string, string | null | undefined> };
    const [, key] =
      Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === this.#options.keyHeader) ?? [];
    return key ?? undefined;
  }
}
