import Circuit from 'opossum';
import type { Clock } from '../core/clock.ts';
import type { BreakerMode, BreakerState } from '../core/events/upstream-events.ts';
import { type RateWindow, RecentRate } from './recent-rate.ts';

export interface BreakerPolicy extends RateWindow {
  /** The breaker opens when the share of failed calls is above this, from 0 to 1. */
  readonly failureRate: number;
  readonly slow: { readonly afterMs: number; readonly rate: number } | undefined;
  readonly openMs: number;
  readonly probes: number;
}

/** `alive` counts as a good probe, but not towards the failure rate. `ignored` counts for nothing. */
export type CallHealth = 'success' | 'failure' | 'alive' | 'ignored';

/**
 * The calls since the last change of state. A call reports to the period that admitted it, so a late result can't
 * affect a later one.
 */
export class BreakerPeriod {
  readonly failures: RecentRate;
  readonly slowCalls: RecentRate;
  readonly probes = { admitted: 0, good: 0, bad: 0 };
  readonly startedAt: number;

  constructor(window: RateWindow, now: number) {
    this.failures = new RecentRate(window);
    this.slowCalls = new RecentRate(window);
    this.startedAt = now;
  }
}

/**
 * A circuit breaker. opossum holds the state, its timer and its events. The decision to trip is made here, because
 * opossum counts its own refusals as calls, has no window by count, and lets a late response close it.
 */
export class Breaker {
  readonly #policy: BreakerPolicy;
  readonly #clock: Clock;
  readonly #onChange: () => void;
  readonly #circuit: Circuit;
  #mode: BreakerMode = 'automatic';
  #period: BreakerPeriod;

  constructor(policy: BreakerPolicy, clock: Clock, onChange: () => void) {
    this.#policy = policy;
    this.#clock = clock;
    this.#onChange = onChange;
    this.#period = new BreakerPeriod(policy, clock.now());
    this.#circuit = new Circuit(async () => {}, { resetTimeout: policy.openMs, enableSnapshots: false });
    const changed = (): void => this.#startPeriod();
    this.#circuit.on('open', changed).on('halfOpen', changed).on('close', changed);
  }

  get mode(): BreakerMode {
    return this.#mode;
  }

  get state(): BreakerState {
    if (this.#mode !== 'automatic') return this.#mode;
    if (this.#circuit.opened) return 'open';
    return this.#circuit.halfOpen ? 'half-open' : 'closed';
  }

  get refusing(): boolean {
    const { state } = this;
    return state === 'open' || (state === 'half-open' && this.#period.probes.admitted >= this.#policy.probes);
  }

  /** The time until the next probes, or a whole open time where that can't be known. */
  get retryAfterMs(): number {
    const { openMs } = this.#policy;
    if (this.#mode === 'open' || !this.#circuit.opened) return openMs;
    return Math.max(this.#period.startedAt + openMs - this.#clock.now(), 1);
  }

  get failureRate(): number {
    return this.#period.failures.rate(this.#clock.now());
  }

  /** Returns undefined if the call is refused. Otherwise `record` must follow, whatever becomes of the call. */
  admit(): BreakerPeriod | undefined {
    if (this.refusing) return undefined;
    if (this.#circuit.halfOpen) this.#period.probes.admitted += 1;
    return this.#period;
  }

  /** Checks again a call that has waited since it was admitted, because the state may have changed meanwhile. */
  readmit(period: BreakerPeriod): BreakerPeriod | undefined {
    return period === this.#period ? period : this.admit();
  }

  record(period: BreakerPeriod, outcome: CallHealth, durationMs: number): void {
    if (period !== this.#period || this.#mode === 'open') return;
    const { slow } = this.#policy;
    const wasSlow = slow !== undefined && durationMs > slow.afterMs;
    if (this.#circuit.halfOpen) {
      if (outcome === 'ignored') period.probes.admitted -= 1;
      else this.#recordProbe(outcome === 'failure' || wasSlow);
    } else if (outcome === 'success' || outcome === 'failure') {
      this.#recordCall(outcome === 'failure', wasSlow);
    }
  }

  force(mode: BreakerMode): void {
    if (mode === this.#mode) return;
    this.#mode = mode;
    if (this.#circuit.closed) this.#startPeriod();
    else this.#circuit.close();
  }

  stop(): void {
    this.#circuit.shutdown();
  }

  #recordCall(failed: boolean, wasSlow: boolean): void {
    const { failureRate, slow } = this.#policy;
    const { failures, slowCalls } = this.#period;
    const now = this.#clock.now();
    failures.add(failed, now);
    if (slow) slowCalls.add(wasSlow, now);
    if (this.#mode === 'closed') return;
    if (failures.rate(now) > failureRate || (slow && slowCalls.rate(now) > slow.rate)) this.#open();
  }

  /** Decides as soon as the remaining probes can't change the result. */
  #recordProbe(bad: boolean): void {
    const { probes } = this.#period;
    probes[bad ? 'bad' : 'good'] += 1;
    const tolerated = Math.floor(this.#policy.probes * this.#policy.failureRate);
    if (probes.bad > tolerated) this.#open();
    else if (probes.good >= this.#policy.probes - tolerated) this.#circuit.close();
  }

  #open(): void {
    if (this.#clock.adopt) this.#clock.adopt(() => this.#circuit.open());
    else this.#circuit.open();
  }

  #startPeriod(): void {
    this.#period = new BreakerPeriod(this.#policy, this.#clock.now());
    this.#onChange();
  }
}
