import type { Clock } from '../../core/clock.ts';

const SLICE_MS = 4;

/**
 * Keeps loops that await only promises from holding up the event loop. All loops that share a slice pause when it is used
 * up, so a hundred of them hold it up no longer than one.
 */
export class TimeSlice {
  readonly #clock: Clock;
  #current: { readonly endsAt: number; readonly nextTick: Promise<void> } | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns undefined while the caller may go on. Otherwise it should await the promise. */
  pause(): Promise<void> | undefined {
    const now = this.#clock.now();
    this.#current ??= { endsAt: now + SLICE_MS, nextTick: this.#endAtNextTick() };
    return now < this.#current.endsAt ? undefined : this.#current.nextTick;
  }

  async #endAtNextTick(): Promise<void> {
    await new Promise(setImmediate);
    this.#current = undefined;
  }
}
