import type { Clock } from '../../core/clock.ts';
import type { BreakerMode, BreakerState, TimeoutKind } from '../../core/events/upstream-events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { AdaptiveLimit, type CallSample } from '../../resilience/adaptive-limit.ts';
import { Breaker, type BreakerPeriod, type CallHealth } from '../../resilience/breaker.ts';
import { Bulkhead } from '../../resilience/bulkhead.ts';
import { RateLimiter } from '../../resilience/rate-limiter.ts';
import { pause } from '../../resilience/wait.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';
import { OTHER } from '../outcome.ts';
import { type AttemptResult, cancelled, type PreparedRequest } from './attempt.ts';
import { type Call, timeLeft } from './call.ts';

/** An attempt that the gateway's own breaker, bulkhead or rate limit didn't allow. Nothing was sent. */
export interface Rejection {
  readonly kind: 'rejected';
  readonly by: 'breaker' | 'bulkhead' | 'rate';
  readonly retryAfterMs?: number;
  readonly timeout?: TimeoutKind;
}

/** This replica's position among the live replicas, counted from 0. It decides the replica's share of each limit. */
export interface FleetShare {
  readonly index: number;
  readonly replicas: number;
}

export interface ProviderStatus {
  readonly name: string;
  readonly breaker: {
    readonly state: BreakerState;
    readonly mode: BreakerMode;
    readonly failureRate: number;
  };
  /** `limit` is this replica's share of `fleetLimit`. It is less while the adaptive limit is lowered. */
  readonly bulkhead: { limit: number; fleetLimit: number; inUse: number; waiting: number };
  readonly perSecond: number | undefined;
}

/** One of an upstream's providers: an attempt passes its breaker, its bulkhead and its rate limit. */
export class Provider {
  readonly name: string;
  readonly breaker: Breaker;
  readonly #limits: UpstreamPolicy['bulkhead'];
  readonly #bulkhead: Bulkhead;
  readonly #adaptive: AdaptiveLimit | undefined;
  readonly #rate: RateLimiter | undefined;
  readonly #clock: Clock;
  #answeredAt = -Infinity;

  constructor(upstream: string, name: string, policy: UpstreamPolicy, { clock, events }: Runtime) {
    const { limit, queue, perSecond, adaptive } = policy.bulkhead;
    this.name = name;
    this.breaker = new Breaker(policy.breaker, clock, () => {
      const { state, mode } = this.breaker;
      events.emit('upstream.breaker', { upstream, provider: name, state, mode });
    });
    this.#limits = policy.bulkhead;
    this.#bulkhead = new Bulkhead(limit, queue, clock);
    this.#rate = perSecond === undefined ? undefined : new RateLimiter(perSecond);
    this.#adaptive = adaptive ? new AdaptiveLimit(limit) : undefined;
    this.#clock = clock;
  }

  /** Whether the breaker is closed and an attempt would get a slot at once. */
  isFree({ background }: Call): boolean {
    return this.breaker.state === 'closed' && this.#bulkhead.hasFreeSlot(background);
  }

  async attempt(call: Call, request: PreparedRequest): Promise<AttemptResult | Rejection> {
    const { upstream, operation, runtime } = call.context;
    const { clock } = runtime;
    let period = this.breaker.admit();
    if (!period) return this.#reject(call, 'breaker');

    const { callerId, cancellation, background } = call;
    const waitMs = Math.min(call.timeout.queueMs, timeLeft(call));
    const askedAt = clock.now();
    this.#adapt();
    const slotMs = background ? waitMs : Math.min(waitMs, this.#adaptive?.longestWaitMs(operation) ?? waitMs);
    const entering = this.#bulkhead.enter({ callerId, cancellation, waitMs: slotMs }, background);
    const release = entering instanceof Promise ? await entering : entering;
    let result: AttemptResult = cancelled;
    let durationMs = 0;
    try {
      if (call.cancellation.reason) return cancelled;
      if (typeof release === 'string')
        return this.#reject(call, 'bulkhead', release === 'gaveUp' ? 'queue' : undefined);
      // The rate limit is booked while the slot is held. Otherwise calls that it had spaced out could bunch up again in
      // the bulkhead's queue.
      const rateDelayMs = this.#rate ? this.#rate.book(clock.now(), askedAt + waitMs - clock.now()) : 0;
      if (rateDelayMs === undefined) return this.#reject(call, 'rate');
      if (rateDelayMs > 0) await pause(clock, rateDelayMs, call.cancellation);
      if (call.cancellation.reason) return cancelled;
      period = this.breaker.readmit(period);
      if (!period) return this.#reject(call, 'breaker');

      const startedAt = clock.now();
      const load = this.#bulkhead.inUse;
      result = await runtime.tracer.span(
        `${upstream}.${operation}`,
        { kind: 'client', attributes: { upstream, operation, provider: this.name } },
        async () => {
          const sent = await request.send(call);
          durationMs = clock.now() - startedAt;
          // The event is emitted inside the span, because a listener copies the attempt's outcome onto the current
          // span.
          this.#report(call, sent, durationMs);
          return sent;
        },
      );
      this.#recordTiming(call, result, { startedAt, durationMs, load });
      return result;
    } finally {
      if (period) this.#record(period, call, result, durationMs);
      if (typeof release !== 'string') {
        if ('stillRunning' in result) void result.stillRunning?.then(release);
        else release();
      }
    }
  }

  setShare(share: FleetShare): void {
    const { limit, perSecond } = this.#limits;
    if (this.#adaptive) this.#adaptive.max = shareOf(limit, share);
    else this.#bulkhead.resize(shareOf(limit, share));
    this.#adapt();
    if (this.#rate && perSecond) this.#rate.perSecond = shareOf(perSecond, share);
  }

  status(): ProviderStatus {
    this.#adapt();
    const { state, mode, failureRate } = this.breaker;
    return {
      name: this.name,
      breaker: { state, mode, failureRate },
      bulkhead: { ...this.#bulkhead.status(), fleetLimit: this.#limits.limit },
      perSecond: this.#rate?.perSecond,
    };
  }

  #adapt(): void {
    if (this.#adaptive) this.#bulkhead.resize(this.#adaptive.limitAt(this.#clock.now()));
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
    if (!this.#adaptive || !(isAnswer || refused || result.timeout === 'read')) return;
    this.#adaptive.add({ ...timing, operation: context.operation, refused });
    this.#adapt();
  }

  /**
   * Reports an attempt to the breaker. A coalesced read that timed out while other calls hang too counts once for each
   * of its callers. Otherwise coalescing would hide an outage from the breaker.
   */
  #record(period: BreakerPeriod, call: Call, result: AttemptResult, durationMs: number): void {
    // The breaker ignores a 429 or 503 while the adaptive limit can still cure it by lowering the concurrency.
    const isOverloadThatLimitHandles = this.#adaptive && mayBeOverload(result) && this.#bulkhead.inUse > 1;
    const breakerOutcome = isOverloadThatLimitHandles ? 'ignored' : breakerOutcomeOf(result, call);
    const timedOut = breakerOutcome === 'failure' && 'timeout' in result && result.timeout !== undefined;
    const allHang = timedOut && this.#bulkhead.inUse > 1 && this.#answeredAt < this.#clock.now() - durationMs;
    const calls = allHang ? (call.audience.joined ?? 1) : 1;
    for (let counted = 0; counted < calls; counted++) this.breaker.record(period, breakerOutcome, durationMs);
  }

  #reject({ context }: Call, by: Rejection['by'], timeout?: TimeoutKind): Rejection {
    const { upstream, operation, runtime } = context;
    runtime.events.emit('upstream.rejected', { upstream, operation, provider: this.name, by });
    if (timeout) runtime.events.emit('upstream.timeout', { upstream, operation, kind: timeout });
    return {
      kind: 'rejected',
      by,
      timeout,
      retryAfterMs: by === 'breaker' ? this.breaker.retryAfterMs : undefined,
    };
  }

  #report({ context }: Call, result: AttemptResult, durationMs: number): void {
    const { upstream, operation, runtime } = context;
    const failure = 'problem' in result ? result : undefined;
    const { denial } = result;
    runtime.events.emit('upstream.attempt', {
      upstream,
      operation,
      provider: this.name,
      outcome: result.kind,
      durationMs,
      status: result.status,
      problem: failure?.problem,
      denial,
    });
    if (denial) runtime.events.emit('upstream.denied', { upstream, operation, provider: this.name, denial });
    if (failure?.timeout)
      runtime.events.emit('upstream.timeout', { upstream, operation, kind: failure.timeout });
  }
}

/** The first replicas take the remainder, so that the shares add up to the limit. */
function shareOf(limit: number, { index, replicas }: FleetShare): number {
  return Math.max(1, Math.floor(limit / replicas) + (index < limit % replicas ? 1 : 0));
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
