export type CancelTimer = () => void;

export interface Clock {
  /**
   * Monotonic milliseconds, starting from the wall clock at start-up. Use it for intervals; to store a time, use a
   * `Date`.
   */
  now(): number;
  after(ms: number, callback: () => void): CancelTimer;
  /** A simulated clock takes over the timers that a library sets during `work`. */
  adopt?(work: () => void): void;
}

// Node fires a timer at once if its delay is longer than this.
const MAX_TIMER_MS = 2 ** 31 - 1;

const { timeOrigin } = performance;

export const systemClock: Clock = {
  now: () => timeOrigin + performance.now(),
  after(ms, callback) {
    // The delay is rounded to whole milliseconds, because Node keeps one timer list for each distinct duration.
    const timer = setTimeout(callback, Math.min(Math.ceil(Math.max(ms, 0)), MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => void clock.after(ms, resolve));
}
