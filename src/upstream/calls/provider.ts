import type { BreakerMode, BreakerState, TimeoutKind } from '../../core/events/upstream-events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { Breaker, type Verdict } from '../../resilience/breaker.ts';
import { Bulkhead } from '../../resilience/bulkhead.ts';
import { RateLimiter } from '../../resilience/rate-limiter.ts';
import { pause } from '../../resilience/wait.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';
import { OTHER } from '../outcome.ts';
import { type AttemptResult, cancelled, type PreparedRequest } from './attempt.ts';
import { type Call, timeLeft } from './call.ts';

/** Our own policies turned the attempt away. */
export interface Rejection {
  readonly kind: 'rejected';
  readonly by: 'breaker' | 'bulkhead' | 'rate';
  readonly retryAfterMs?: number;
  readonly timeout?: TimeoutKind;
}

/** This replica's place among those that are alive, counted from 0. */
export interface Share {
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
  /** `limit` is this replica's share of `fleetLimit`. */
  readonly bulkhead: { limit: number; fleetLimit: number; inUse: number; waiting: number };
  readonly perSecond: number | undefined;
}

/** One of an upstream's providers: an attempt passes its breaker, its bulkhead and its rate limit. */
export class Provider {
  readonly name: string;
  readonly breaker: Breaker;
  readonly #limits: UpstreamPolicy['bulkhead'];
  readonly #bulkhead: Bulkhead;
  readonly #rate: RateLimiter | undefined;

  constructor(upstream: string, name: string, policy: UpstreamPolicy, { clock, events }: Runtime) {
    const { limit, queue, perSecond } = policy.bulkhead;
    this.name = name;
    this.breaker = new Breaker(policy.breaker, clock, () => {
      const { state, mode } = this.breaker;
      events.emit('upstream.breaker', { upstream, provider: name, state, mode });
    });
    this.#limits = policy.bulkhead;
    this.#bulkhead = new Bulkhead(limit, queue, clock);
    this.#rate = perSecond === undefined ? undefined : new RateLimiter(perSecond);
  }

  async attempt(call: Call, request: PreparedRequest): Promise<AttemptResult | Rejection> {
    const { upstream, operation, runtime } = call.site;
    const { clock } = runtime;
    let period = this.breaker.admit();
    if (!period) return this.#reject(call, 'breaker');

    const waitMs = Math.min(call.timeout.queueMs, timeLeft(call));
    const askedAt = clock.now();
    const entering = this.#bulkhead.enter(waitMs, call.cancellation, call.background);
    const release = entering instanceof Promise ? await entering : entering;
    let result: AttemptResult = cancelled;
    let durationMs = 0;
    try {
      if (call.cancellation.reason) return cancelled;
      if (typeof release === 'string')
        return this.#reject(call, 'bulkhead', release === 'gaveUp' ? 'queue' : undefined);
      // Booked while holding the slot, or calls that were spaced out could bunch up again in its queue.
      const turnInMs = this.#rate ? this.#rate.book(clock.now(), askedAt + waitMs - clock.now()) : 0;
      if (turnInMs === undefined) return this.#reject(call, 'rate');
      if (turnInMs > 0) await pause(clock, turnInMs, call.cancellation);
      if (call.cancellation.reason) return cancelled;
      period = this.breaker.readmit(period);
      if (!period) return this.#reject(call, 'breaker');

      const startedAt = clock.now();
      result = await runtime.tracer.span(
        `${upstream}.${operation}`,
        { kind: 'client', attributes: { upstream, operation, provider: this.name } },
        async () => {
          const sent = await request.send(call);
          durationMs = clock.now() - startedAt;
          // Inside the span, which learns from the event how the attempt ended.
          this.#report(call, sent, durationMs);
          return sent;
        },
      );
      return result;
    } finally {
      if (period) this.breaker.record(period, verdictOn(result, call), durationMs);
      if (typeof release !== 'string') {
        if ('lingering' in result) void result.lingering?.then(release);
        else release();
      }
    }
  }

  setShare(share: Share): void {
    const { limit, perSecond } = this.#limits;
    this.#bulkhead.resize(shareOf(limit, share));
    if (this.#rate && perSecond) this.#rate.perSecond = shareOf(perSecond, share);
  }

  status(): ProviderStatus {
    const { state, mode, failureRate } = this.breaker;
    return {
      name: this.name,
      breaker: { state, mode, failureRate },
      bulkhead: { ...this.#bulkhead.status(), fleetLimit: this.#limits.limit },
      perSecond: this.#rate?.perSecond,
    };
  }

  #reject({ site }: Call, by: Rejection['by'], timeout?: TimeoutKind): Rejection {
    const { upstream, operation, runtime } = site;
    runtime.events.emit('upstream.rejected', { upstream, operation, provider: this.name, by });
    if (timeout) runtime.events.emit('upstream.timeout', { upstream, operation, kind: timeout });
    return {
      kind: 'rejected',
      by,
      timeout,
      retryAfterMs: by === 'breaker' ? this.breaker.retryAfterMs : undefined,
    };
  }

  #report({ site }: Call, result: AttemptResult, durationMs: number): void {
    const { upstream, operation, runtime } = site;
    const failure = 'problem' in result ? result : undefined;
    runtime.events.emit('upstream.attempt', {
      upstream,
      operation,
      provider: this.name,
      outcome: result.kind,
      durationMs,
      status: result.status,
      problem: failure?.problem,
    });
    if (failure?.timeout)
      runtime.events.emit('upstream.timeout', { upstream, operation, kind: failure.timeout });
  }
}

/** The first replicas take the remainder, so that the shares add up to the limit. */
function shareOf(limit: number, { index, replicas }: Share): number {
  return Math.max(1, Math.floor(limit / replicas) + (index < limit % replicas ? 1 : 0));
}

function verdictOn(result: AttemptResult, { timeout }: Call): Verdict {
  if (result.kind === 'done') return 'success';
  if (result.kind === 'refused') return result.reason === OTHER ? 'alive' : 'success';
  if (result.kind === 'inProgress') return 'alive';
  // An attempt that had less than its usual time proves nothing, unless no attempt can ever have more.
  const usualMs = result.kind === 'notSent' ? timeout.connectMs : timeout.readMs;
  const cutShort = result.timeout === 'total' && timeout.totalMs > usualMs;
  return result.kind === 'cancelled' || result.ownError || cutShort ? 'ignored' : 'failure';
}
