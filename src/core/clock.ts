export type CancelTimer = () => void;

export interface Clock {
  /** Milliseconds since the epoch at start-up, never going back. For intervals; store `Date`s instead. */
  now(): number;
  after(ms: number, callback: () => void): CancelTimer;
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const { timeOrigin } = performance;

export const systemClock: Clock = {
  now: () => timeOrigin + performance.now(),
  after(ms, callback) {
    // Whole milliseconds, because Node keeps one timer list for each distinct duration.
    const timer = setTimeout(callback, Math.min(Math.ceil(Math.max(ms, 0)), LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => void clock.after(ms, resolve));
}
