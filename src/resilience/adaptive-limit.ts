const MIN_ROUND_CALLS = 10;
/** A round with few calls ends after this long. */
const ROUND_MS = 1_000;
/** After this long without a call, the limit goes back to its maximum. */
const IDLE_MS = 5_000;
/** Latencies below this are mostly our own event loop's, and say nothing of the service. */
const MIN_BASELINE_MS = 5;
/**
 * These are multiples of the baseline latency. Above the first the service is queueing, and below the second it has
 * room.
 */
const SLOW = 1.75;
const QUICK = 1.25;
/** A cut leaves the limit this many times the estimated capacity, which keeps the service busy. */
const HEADROOM = 1.5;
/** The first raises after a cut are small, as they are likely to find the same capacity. */
const RAISES = [1.15, 1.15];
const MAX_REFUSED_SHARE = 0.1;
/**
 * An operation's baseline is the mean latency of its first rounds. It then moves slowly, or a growing queue would
 * become the baseline.
 */
const FIRST_ROUNDS = 3;
const DRIFT_MS = 30_000;

export interface CallSample {
  /** Each operation has its own baseline latency. */
  readonly operation: string;
  readonly startedAt: number;
  readonly durationMs: number;
  /** The calls in flight at its start, itself included. */
  readonly load: number;
  /** The service said that it has too much to do. */
  readonly refused: boolean;
}

/**
 * Estimates how many calls a service can take at once, from the latency of each round of calls. A service that takes
 * six times as long under 30 calls is working on five of them. If fewer calls don't make it quicker, it has simply
 * become slower, and its baseline is learnt anew.
 */
export class AdaptiveLimit {
  readonly #baseline = new Map<string, { ms: number; rounds: number; at: number }>();
  #max: number;
  #limit: number;
  #round: CallSample[] = [];
  #changedAt = 0;
  #lastCallAt = 0;
  /** Set if the last round was slow. It also counts the cuts in a row that have not helped. */
  #slow: { readonly slowdown: number; readonly uselessCuts: number } | undefined;
  #isQueueing = false;
  #raises = 0;

  constructor(max: number) {
    this.#max = this.#limit = max;
  }

  set max(max: number) {
    this.#limit = this.#limit === this.#max ? max : Math.min(this.#limit, max);
    this.#max = max;
  }

  limitAt(now: number): number {
    if (this.#limit < this.#max && now - this.#lastCallAt > IDLE_MS) this.#change(this.#max, now);
    return this.#limit;
  }

  /**
   * How long a call may wait for a slot. While the service is overloaded, a long wait would only move its queue here.
   */
  longestWaitMs(operation: string): number {
    return this.#isQueueing ? (this.#baseline.get(operation)?.ms ?? Infinity) / 2 : Infinity;
  }

  add(sample: CallSample): void {
    const now = (this.#lastCallAt = sample.startedAt + sample.durationMs);
    if (sample.startedAt < this.#changedAt) return;
    const round = this.#round;
    round.push(sample);
    const isFull = round.length >= Math.max(MIN_ROUND_CALLS, this.#limit);
    if (!isFull && (round.length < 3 || now - round[0]!.startedAt < ROUND_MS)) return;
    this.#round = [];
    const load = median(round.map((each) => each.load));
    const served = round.filter(({ refused }) => !refused);
    if (served.length < round.length * (1 - MAX_REFUSED_SHARE)) this.#change(load * 0.75, now);
    else this.#adjust(served, load, now);
  }

  #adjust(served: readonly CallSample[], load: number, now: number): void {
    const slowdown = median(
      served.map(({ operation, durationMs }) => {
        const baseline = this.#baseline.get(operation);
        return baseline && baseline.rounds >= FIRST_ROUNDS ? durationMs / baseline.ms : 1;
      }),
    );
    const before = this.#slow;
    const wasCut = before !== undefined && this.#limit < this.#max;
    this.#slow = undefined;
    if (slowdown <= SLOW) {
      this.#isQueueing ||= wasCut;
      this.#learn(served, now);
      if (slowdown < QUICK) this.#change(this.#limit * (RAISES[this.#raises++] ?? 2) + 1, now);
      return;
    }
    const uselessCuts = wasCut && slowdown > before.slowdown * 0.85 ? before.uselessCuts + 1 : 0;
    if (uselessCuts === 2 || (before && load === 1)) {
      for (const { operation } of served) this.#baseline.delete(operation);
      return this.#change(this.#max, now);
    }
    this.#slow = { slowdown, uselessCuts };
    // One slow round may be chance.
    if (before || this.#isQueueing) this.#change((load / slowdown) * HEADROOM, now);
  }

  #learn(served: readonly CallSample[], now: number): void {
    for (const [operation, own] of Map.groupBy(served, (each) => each.operation)) {
      const ms = Math.max(MIN_BASELINE_MS, median(own.map(({ durationMs }) => durationMs)));
      const baseline = this.#baseline.get(operation) ?? { ms, rounds: 0, at: now };
      const drift = this.#limit < this.#max ? 0 : Math.min(0.1, (now - baseline.at) / DRIFT_MS);
      const isLearning = ++baseline.rounds <= FIRST_ROUNDS || this.#limit === this.#max;
      const weight = Math.max(drift, isLearning ? 1 / baseline.rounds : 0, ms * SLOW < baseline.ms ? 0.1 : 0);
      this.#baseline.set(operation, {
        ms: baseline.ms + (ms - baseline.ms) * weight,
        rounds: baseline.rounds,
        at: now,
      });
    }
  }

  #change(wanted: number, now: number): void {
    const limit = Math.max(1, Math.min(this.#max, Math.floor(wanted)));
    if (limit === this.#limit) return;
    if (limit < this.#limit) this.#raises = 0;
    this.#limit = limit;
    this.#changedAt = now;
    if (limit === this.#max) this.#isQueueing = false;
  }
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)]!;
}
