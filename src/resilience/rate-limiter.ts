const SECOND_MS = 1_000;

/** Lets a burst through at once, yet no span of one second ever holds more starts than the limit. */
export class RateLimiter {
  perSecond: number;
  /** In order: the starts of the last second, then those booked ahead. */
  readonly #starts: number[] = [];

  constructor(perSecond: number) {
    this.perSecond = perSecond;
  }

  /** Books a start and returns the wait for it, or undefined if that would be longer than `maxWaitMs`. */
  book(now: number, maxWaitMs: number): number | undefined {
    const starts = this.#starts;
    while (starts.length > 0 && starts[0]! <= now - SECOND_MS) starts.shift();
    const start = Math.max(now, starts.at(-1) ?? now, (starts.at(-this.perSecond) ?? -Infinity) + SECOND_MS);
    if (start > now + Math.max(maxWaitMs, 0)) return undefined;
    starts.push(start);
    return start - now;
  }
}
