export const SECONDS_KEPT = 120;

/** Durations are counted in logarithmic buckets that are 9% apart, from 1/16 ms to over a minute. */
const STEPS_PER_DOUBLING = 8;
const SHORTEST_MS = 1 / 16;
const STEPS = 21 * STEPS_PER_DOUBLING;

export type TimelineResult = 'ok' | 'failed' | 'refused';

export type Second = Record<TimelineResult, number> & { p95Ms?: number };

/** The last two minutes of one kind of call, second by second, in constant memory. */
export class Timeline {
  readonly #past: Second[] = Array.from({ length: SECONDS_KEPT }, emptySecond);
  readonly #durations = new Uint32Array(STEPS);
  #current = emptySecond();
  #second = 0;

  record(nowMs: number, result: TimelineResult, durationMs?: number): void {
    this.#advanceTo(nowMs);
    this.#current[result] += 1;
    if (durationMs === undefined) return;
    const step = Math.ceil(Math.log2(durationMs / SHORTEST_MS) * STEPS_PER_DOUBLING);
    this.#durations[Math.min(Math.max(step, 0), STEPS - 1)]! += 1;
  }

  /** Returns the completed seconds, oldest first. */
  read(nowMs: number): readonly Second[] {
    this.#advanceTo(nowMs);
    return [...this.#past];
  }

  #advanceTo(nowMs: number): void {
    const second = Math.floor(nowMs / 1000);
    if (second <= this.#second) return;
    const idle = Array.from({ length: Math.min(second - this.#second - 1, SECONDS_KEPT) }, emptySecond);
    this.#past.push({ ...this.#current, p95Ms: this.#p95Ms() }, ...idle);
    this.#past.splice(0, this.#past.length - SECONDS_KEPT);
    this.#second = second;
    this.#current = emptySecond();
    this.#durations.fill(0);
  }

  #p95Ms(): number | undefined {
    let left = Math.ceil(this.#durations.reduce((sum, count) => sum + count) * 0.95);
    if (left === 0) return undefined;
    const step = this.#durations.findIndex((count) => (left -= count) <= 0);
    return Number((SHORTEST_MS * 2 ** (step / STEPS_PER_DOUBLING)).toPrecision(2));
  }
}

function emptySecond(): Second {
  return { ok: 0, failed: 0, refused: 0 };
}
