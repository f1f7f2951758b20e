const KEPT = 200;
const FEWEST = 10;

/** How long the last calls took. */
export class RecentLatency {
  readonly #durations = new Float32Array(KEPT);
  #calls = 0;
  #judged = { calls: 0, slowMs: 0 };

  add(durationMs: number): void {
    this.#durations[this.#calls++ % KEPT] = durationMs;
  }

  /** Twice the time that nine in ten calls keep to. Undefined while there are too few to tell. */
  get slowMs(): number | undefined {
    const calls = this.#calls;
    if (calls < FEWEST) return undefined;
    const count = Math.min(calls, KEPT);
    if (calls - this.#judged.calls >= count / FEWEST) {
      const sorted = this.#durations.slice(0, count).sort();
      this.#judged = { calls, slowMs: 2 * sorted[Math.floor(0.9 * (count - 1))]! };
    }
    return this.#judged.slowMs;
  }
}
