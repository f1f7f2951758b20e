import { RollingCount } from './rolling-count.ts';

export interface RateWindow {
  readonly windowMs: number;
  readonly lastCalls: number;
  readonly minimumCalls: number;
}

/**
 * The share of recent calls that were bad, seen through two windows. The last N calls reveal a failing service
 * however quiet it is; the time window reveals it before N calls have pushed out the old successes.
 */
export class RecentRate {
  readonly #minimumCalls: number;
  readonly #callsInTime: RollingCount;
  readonly #badInTime: RollingCount;
  readonly #last: Uint8Array;
  #calls = 0;
  #badInLast = 0;

  constructor({ windowMs, lastCalls, minimumCalls }: RateWindow) {
    this.#minimumCalls = minimumCalls;
    this.#callsInTime = new RollingCount(windowMs);
    this.#badInTime = new RollingCount(windowMs);
    this.#last = new Uint8Array(lastCalls);
  }

  add(bad: boolean, now: number): void {
    this.#callsInTime.add(now);
    if (bad) this.#badInTime.add(now);
    const oldest = this.#calls++ % this.#last.length;
    this.#badInLast += Number(bad) - this.#last[oldest]!;
    this.#last[oldest] = Number(bad);
  }

  /** The worse of the two windows. One that holds too few calls to judge counts as 0. */
  rate(now: number): number {
    return Math.max(
      this.#share(this.#badInTime.total(now), this.#callsInTime.total(now)),
      this.#share(this.#badInLast, Math.min(this.#calls, this.#last.length)),
    );
  }

  #share(bad: number, calls: number): number {
    return calls < this.#minimumCalls ? 0 : bad / calls;
  }
}
