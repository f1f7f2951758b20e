import type { Clock } from '../../core/clock.ts';
import type { BreakerMode, BreakerState, TimeoutKind } from '../../core/events/upstream-events.ts';
import type { Runtime } from '../../core/runtime.ts';
import type { CallSample } from '../../resilience/adaptive-limit.ts';
import {
  Breaker,
  type BreakerPeriod,
  type BreakerPolicy,
  type CallHealth,
} from '../../resilience/breaker.ts';
import { RateLimiter } from '../../resilience/rate-limiter.ts';
import type { Grant } from '../../resilience/slots.ts';
import { pause } from '../../resilience/wait.ts';
import { OTHER } from '../outcome.ts';
import { pinAccount } from '../tenants/pin-account.ts';
import { TenantHealth, type TenantsStatus } from '../tenants/tenant-health.ts';
import { type AttemptResult, cancelled, type PreparedRequest } from './attempt.ts';
import { type Call, type OperationContext, timeLeft } from './call.ts';
import type { CapacityStatus, ProviderCapacity } from './provider-capacity.ts';

const TOO_MANY_REQUESTS = 429;

/** An attempt that the gateway's own breaker, bulkhead or rate limit didn't allow. Nothing was sent. */
export interface Rejection {
  readonly kind: 'rejected';
  readonly by: 'breaker' | 'bulkhead' | 'rate';
  readonly retryAfterMs?: number;
  readonly timeout?: TimeoutKind;
}

export interface ProviderStatus extends CapacityStatus {
  /** On a `perTenant` upstream, the state is `open` while the provider is down for its tenants as a whole. */
  readonly breaker: {
    readonly state: BreakerState;
    readonly mode: BreakerMode;
    readonly failureRate: number;
  };
  /** Set on a `perTenant` upstream. */
  readonly tenants?: TenantsStatus;
}

/** One of an upstream's providers, as one partition sees it: an attempt passes its breaker, bulkhead and rate limit. */
export class Provider {
  readonly name: string;
  readonly breaker: Breaker;
  /** Set for a tenant's partition. */
  readonly health: TenantHealth | undefined;
  readonly #capacity: ProviderCapacity;
  readonly #rate: RateLimiter | undefined;
  /** Spaces a tenant's attempts out before they take a slot, so that its backlog holds none of the shared slots. */
  readonly #pacer: RateLimiter | undefined;
  readonly #clock: Clock;
  #answeredAt = -Infinity;
  #hasTimedOut = false;

  constructor(
    { upstream, tenant }: Pick<OperationContext, 'upstream' | 'tenant'>,
    capacity: ProviderCapacity,
    policy: BreakerPolicy,
    { clock, events }: Runtime,
  ) {
    const { name: provider, perSecond } = capacity;
    let reported: BreakerState = 'closed';
    this.name = provider;
    this.breaker = new Breaker(policy, clock, () => {
      const { state, mode } = this.breaker;
      if (tenant === undefined) events.emit('upstream.breaker', { upstream, provider, state, mode });
      else if (mode === 'automatic' && state !== 'half-open' && state !== reported)
        events.emit('upstream.tenantBreaker', { upstream, provider, tenant, state: (reported = state) });
    });
    this.breaker.force(capacity.mode);
    this.health = tenant === undefined ? undefined : new TenantHealth();
    this.#capacity = capacity;
    this.#rate = perSecond === undefined ? undefined : new RateLimiter(perSecond);
    this.#pacer = perSecond === undefined || tenant === undefined ? undefined : new RateLimiter(perSecond);
    this.#clock = clock;
  }

  /** Whether the breaker is closed and an attempt would get a slot at once. */
  isFree({ background }: Call): boolean {
    return this.breaker.state === 'closed' && this.#capacity.bulkhead.hasFreeSlot(background);
  }

  async attempt(call: Call, request: PreparedRequest): Promise<AttemptResult | Rejection> {
    const { upstream, operation, runtime } = call.context;
    const { clock } = runtime;
    let period = this.breaker.admit();
    if (!period) return this.#reject(call, 'breaker');

    const queueMs = (): number => Math.min(call.timeout.queueMs, timeLeft(call));
    let release: Grant | undefined;
    let result: AttemptResult = cancelled;
    let durationMs = 0;
    try {
      if (this.#pacer && !(await this.#awaitRate(this.#pacer, call, queueMs())))
        return this.#reject(call, 'rate');
      if (this.#pacer && call.cancellation.reason) return cancelled;
      // Credentials are looked up before a slot is taken, so that a slow look-up holds up no other tenant.
      const ready = 'send' in request ? request : await request.authorize(call);
      if (!('send' in ready)) {
        if (ready.kind !== 'cancelled') this.health?.failed(clock.now(), ready.problem, false);
        return (result = ready);
      }
      if ('account' in ready) await pinAccount(call, this.name, ready.account);

      const waitMs = queueMs();
      const askedAt = clock.now();
      const entering = this.#enter(call, waitMs);
      release = entering instanceof Promise ? await entering : entering;
      if (call.cancellation.reason) return cancelled;
      if (typeof release === 'string')
        return this.#reject(call, 'bulkhead', release === 'gaveUp' ? 'queue' : undefined);
      // The rate limit is booked while the slot is held. Otherwise calls that it had spaced out could bunch up again in
      // the bulkhead's queue.
      if (this.#rate && !(await this.#awaitRate(this.#rate, call, askedAt + waitMs - clock.now())))
        return this.#reject(call, 'rate');
      if (call.cancellation.reason) return cancelled;
      period = this.breaker.readmit(period);
      if (!period) return this.#reject(call, 'breaker');

      const startedAt = clock.now();
      const load = this.#capacity.bulkhead.inUse;
      result = await runtime.tracer.span(
        `${upstream}.${operation}`,
        { kind: 'client', attributes: { upstream, operation, provider: this.name } },
        async () => {
          const sent = await ready.send(call);
          durationMs = clock.now() - startedAt;
          // The event is emitted inside the span, because a listener copies the attempt's outcome onto the current
          // span.
          this.#report(call, sent, durationMs, 'authorize' in request);
          return sent;
        },
      );
      this.#recordTiming(call, result, { startedAt, durationMs, load });
      if (this.health) this.#recordHealth(this.health, result);
      return result;
    } finally {
      if (period) this.#record(period, call, result, durationMs);
      if (typeof release === 'function') {
        if ('stillRunning' in result) void result.stillRunning?.then(release);
        else release();
      }
    }
  }

  /** Waits for a slot. On a `perTenant` upstream, a tenant is one caller, however many users and runs it has. */
  #enter(
    { context, callerId, tenantId, cancellation, background }: Call,
    waitMs: number,
  ): Grant | Promise<Grant> {
    const { bulkhead, adaptive } = this.#capacity;
    this.#capacity.adapt();
    const slotMs = background
      ? waitMs
      : Math.min(waitMs, adaptive?.longestWaitMs(context.operation) ?? waitMs);
    const wait = { callerId: context.tenant ?? callerId, tenantId, cancellation, waitMs: slotMs };
    return bulkhead.enter(wait, background, this.#hasTimedOut);
  }

  /** Returns false, without waiting, if the rate limit has no start within `waitMs`. */
  async #awaitRate(rate: RateLimiter, { cancellation }: Call, waitMs: number): Promise<boolean> {
    rate.perSecond = this.#capacity.perSecond!;
    const delayMs = rate.book(this.#clock.now(), waitMs);
    if (delayMs) await pause(this.#clock, delayMs, cancellation);
    return delayMs !== undefined;
  }

  #recordHealth(health: TenantHealth, result: AttemptResult): void {
    if (result.kind === 'cancelled') return;
    const now = this.#clock.now();
    const { status, denial } = result;
    this.#hasTimedOut = 'timeout' in result && result.timeout !== undefined;
    if ('problem' in result && result.kind !== 'inProgress') {
      const problem = denial ? 'its credentials were rejected' : result.problem;
      health.failed(now, problem, !denial && status !== TOO_MANY_REQUESTS && !result.ownError);
    } else if (denial) health.failed(now, 'its call was forbidden (403)', false);
    else health.answered(now);
  }

  #recordTiming(
    { context }: Call,
    result: AttemptResult,
    timing: Omit<CallSample, 'operation' | 'refused'>,
  ): void {
    const isAnswer = result.kind === 'done' || result.kind === 'refused';
    if (isAnswer) {
      this.#answeredAt = timing.startedAt + timing.durationMs;
      context.usualTime.add(timing.durationMs);
    }
    const refused = mayBeOverload(result);
    const { adaptive } = this.#capacity;
    if (!adaptive || !(isAnswer || refused || result.timeout === 'read')) return;
    adaptive.add({ ...timing, operation: context.operation, refused });
    this.#capacity.adapt();
  }

  /**
   * Reports an attempt to the breaker. A coalesced read that timed out while other calls hang too counts once for each
   * of its callers. Otherwise coalescing would hide an outage from the breaker.
   */
  #record(period: BreakerPeriod, call: Call, result: AttemptResult, durationMs: number): void {
    const { adaptive, bulkhead } = this.#capacity;
    // The breaker ignores a 429 or 503 while the adaptive limit can still cure it by lowering the concurrency.
    const isOverloadThatLimitHandles = adaptive && mayBeOverload(result) && bulkhead.inUse > 1;
    const breakerOutcome = isOverloadThatLimitHandles ? 'ignored' : breakerOutcomeOf(result, call);
    const timedOut = breakerOutcome === 'failure' && 'timeout' in result && result.timeout !== undefined;
    const allHang = timedOut && bulkhead.inUse > 1 && this.#answeredAt < this.#clock.now() - durationMs;
    const calls = allHang ? (call.audience.joined ?? 1) : 1;
    for (let counted = 0; counted < calls; counted++) this.breaker.record(period, breakerOutcome, durationMs);
  }

  #reject({ context }: Call, by: Rejection['by'], timeout?: TimeoutKind): Rejection {
    const { upstream, tenant, operation, runtime } = context;
    if (this.health && by === 'rate') this.health.limitedAt = this.#clock.now();
    runtime.events.emit('upstream.rejected', { upstream, tenant, operation, provider: this.name, by });
    if (timeout) runtime.events.emit('upstream.timeout', { upstream, operation, kind: timeout });
    return {
      kind: 'rejected',
      by,
      timeout,
      retryAfterMs: by === 'breaker' ? this.breaker.retryAfterMs : undefined,
    };
  }

  #report({ context }: Call, result: AttemptResult, durationMs: number, isTenantsKey: boolean): void {
    const { upstream, tenant, operation, runtime } = context;
    const failure = 'problem' in result ? result : undefined;
    const { denial } = result;
    runtime.events.emit('upstream.attempt', {
      upstream,
      tenant,
      operation,
      provider: this.name,
      outcome: result.kind,
      durationMs,
      status: result.status,
      problem: failure?.problem,
      denial,
    });
    if (denial)
      runtime.events.emit('upstream.denied', {
        upstream,
        operation,
        provider: this.name,
        denial,
        tenant: isTenantsKey ? tenant : undefined,
      });
    if (failure?.timeout)
      runtime.events.emit('upstream.timeout', { upstream, operation, kind: failure.timeout });
  }
}

/** Fewer calls at once can cure a 429 or a 503, but not credentials that the provider rejects. */
function mayBeOverload({ kind, denial }: AttemptResult): boolean {
  return kind === 'nothingDone' && !denial;
}

function breakerOutcomeOf(result: AttemptResult, { timeout }: Call): CallHealth {
  if (result.kind === 'done') return 'success';
  if (result.kind === 'refused') return result.reason === OTHER ? 'alive' : 'success';
  if (result.kind === 'inProgress' || result.mayBeClientsFault) return 'alive';
  // An attempt that the total timeout cut short doesn't count, unless that timeout is too short for any full attempt.
  const usualMs = result.kind === 'notSent' ? timeout.connectMs : timeout.readMs;
  const cutShort = result.timeout === 'total' && timeout.totalMs > usualMs;
  return result.kind === 'cancelled' || result.ownError || cutShort ? 'ignored' : 'failure';
}
