import type { Clock } from '../../core/clock.ts';

const WINDOW_MS = 60_000;
const LINES_PER_WINDOW = 5;

/** Lets a few lines a minute through for each subject, so that an outage doesn't bury its own beginning. */
export class Throttle {
  readonly #clock: Clock;
  readonly #windows = new Map<string, { endsAt: number; lines: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns undefined if the line should be dropped. Otherwise `skipped` says how many were dropped before it. */
  admit(subject: string): { skipped?: number } | undefined {
    const now = this.#clock.now();
    const window = this.#windows.get(subject);
    if (window && now < window.endsAt) {
      window.lines += 1;
      return window.lines <= LINES_PER_WINDOW ? {} : undefined;
    }
    this.#windows.set(subject, { endsAt: now + WINDOW_MS, lines: 1 });
    return window && window.lines > LINES_PER_WINDOW ? { skipped: window.lines - LINES_PER_WINDOW } : {};
  }
}
