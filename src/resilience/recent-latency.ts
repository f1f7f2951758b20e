const MAX_SAMPLES = 200;
const MIN_SAMPLES = 10;

/** Keeps the durations of the latest calls, to tell when a call is unusually slow. */
export class RecentLatency {
  readonly #durations = new Float32Array(MAX_SAMPLES);
  #calls = 0;
  #cached = { calls: 0, slowMs: 0 };

  add(durationMs: number): void {
    this.#durations[this.#calls++ % MAX_SAMPLES] = durationMs;
  }

  /** Twice the 90th percentile. It is undefined while there are too few calls to tell. */
  get slowMs(): number | undefined {
    const calls = this.#calls;
    if (calls < MIN_SAMPLES) return undefined;
    const count = Math.min(calls, MAX_SAMPLES);
    if (calls - this.#cached.calls >= count / MIN_SAMPLES) {
      const sorted = this.#durations.slice(0, count).sort();
      this.#cached = { calls, slowMs: 2 * sorted[Math.floor(0.9 * (count - 1))]! };
    }
    return this.#cached.slowMs;
  }
}
