const FEWEST_CALLS = 10;
/** A round with few calls ends after this long. */
const ROUND_MS = 1_000;
/** After this long without a call, what was learnt no longer holds. */
const IDLE_MS = 5_000;
/** Shorter times are mostly our own event loop's. */
const LEAST_USUAL_MS = 5;
/** As multiples of the usual time: above the first the service is queueing, and below the second it has room. */
const SLOW = 1.75;
const QUICK = 1.25;
/** Enough above its capacity to keep a service busy. */
const HEADROOM = 1.5;
/** The first raises after a cut are small, as they are likely to find the same capacity. */
const RAISES = [1.15, 1.15];
const MOST_REFUSED = 0.1;
/** The usual time is the mean of an operation's first rounds. It then moves slowly, or a growing queue would become usual. */
const FIRST_ROUNDS = 3;
const DRIFT_MS = 30_000;

export interface CallSample {
  /** Each has its own usual time. */
  readonly operation: string;
  readonly startedAt: number;
  readonly durationMs: number;
  /** The calls in flight at its start, itself included. */
  readonly load: number;
  /** The service said that it has too much to do. */
  readonly refused: boolean;
}

/**
 * Finds how many calls a service can take at once, in rounds. One that takes six times as long under 30 calls is
 * working on five of them. If fewer calls don't make it quicker, it has simply become slower, and that is its usual time.
 */
export class AdaptiveLimit {
  readonly #usual = new Map<string, { ms: number; rounds: number; at: number }>();
  #most: number;
  #limit: number;
  #round: CallSample[] = [];
  #changedAt = 0;
  #lastCallAt = 0;
  /** The round before, if it was slow, and how many cuts in a row have not helped. */
  #slow: { readonly slowdown: number; readonly vainCuts: number } | undefined;
  #isQueueing = false;
  #raises = 0;

  constructor(most: number) {
    this.#most = this.#limit = most;
  }

  set most(most: number) {
    this.#limit = this.#limit === this.#most ? most : Math.min(this.#limit, most);
    this.#most = most;
  }

  limitAt(now: number): number {
    if (this.#limit < this.#most && now - this.#lastCallAt > IDLE_MS) this.#change(this.#most, now);
    return this.#limit;
  }

  /** While the service is known to be short, a long wait for a slot would only move its queue here. */
  longestWaitMs(operation: string): number {
    return this.#isQueueing ? (this.#usual.get(operation)?.ms ?? Infinity) / 2 : Infinity;
  }

  add(sample: CallSample): void {
    const now = (this.#lastCallAt = sample.startedAt + sample.durationMs);
    if (sample.startedAt < this.#changedAt) return;
    const round = this.#round;
    round.push(sample);
    const isFull = round.length >= Math.max(FEWEST_CALLS, this.#limit);
    if (!isFull && (round.length < 3 || now - round[0]!.startedAt < ROUND_MS)) return;
    this.#round = [];
    const load = median(round.map((each) => each.load));
    const served = round.filter(({ refused }) => !refused);
    if (served.length < round.length * (1 - MOST_REFUSED)) this.#change(load * 0.75, now);
    else this.#judge(served, load, now);
  }

  #judge(served: readonly CallSample[], load: number, now: number): void {
    const slowdown = median(
      served.map(({ operation, durationMs }) => {
        const usual = this.#usual.get(operation);
        return usual && usual.rounds >= FIRST_ROUNDS ? durationMs / usual.ms : 1;
      }),
    );
    const before = this.#slow;
    const wasCut = before !== undefined && this.#limit < this.#most;
    this.#slow = undefined;
    if (slowdown <= SLOW) {
      this.#isQueueing ||= wasCut;
      this.#learn(served, now);
      if (slowdown < QUICK) this.#change(this.#limit * (RAISES[this.#raises++] ?? 2) + 1, now);
      return;
    }
    const vainCuts = wasCut && slowdown > before.slowdown * 0.85 ? before.vainCuts + 1 : 0;
    if (vainCuts === 2 || (before && load === 1)) {
      for (const { operation } of served) this.#usual.delete(operation);
      return this.#change(this.#most, now);
    }
    this.#slow = { slowdown, vainCuts };
    // One slow round may be chance.
    if (before || this.#isQueueing) this.#change((load / slowdown) * HEADROOM, now);
  }

  #learn(served: readonly CallSample[], now: number): void {
    for (const [operation, own] of Map.groupBy(served, (each) => each.operation)) {
      const ms = Math.max(LEAST_USUAL_MS, median(own.map(({ durationMs }) => durationMs)));
      const usual = this.#usual.get(operation) ?? { ms, rounds: 0, at: now };
      const drift = this.#limit < this.#most ? 0 : Math.min(0.1, (now - usual.at) / DRIFT_MS);
      const isLearning = ++usual.rounds <= FIRST_ROUNDS || this.#limit === this.#most;
      const weight = Math.max(drift, isLearning ? 1 / usual.rounds : 0, ms * SLOW < usual.ms ? 0.1 : 0);
      this.#usual.set(operation, { ms: usual.ms + (ms - usual.ms) * weight, rounds: usual.rounds, at: now });
    }
  }

  #change(wanted: number, now: number): void {
    const limit = Math.max(1, Math.min(this.#most, Math.floor(wanted)));
    if (limit === this.#limit) return;
    if (limit < this.#limit) this.#raises = 0;
    this.#limit = limit;
    this.#changedAt = now;
    if (limit === this.#most) this.#isQueueing = false;
  }
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)]!;
}
