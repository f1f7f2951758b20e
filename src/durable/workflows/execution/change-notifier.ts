import type { Clock } from '../../../core/clock.ts';

/** Lets one loop sleep until something changes. A change that happens while the loop is awake is not lost. */
export class ChangeNotifier {
  hasChanged = false;
  readonly #clock: Clock;
  #wake: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly notify = (): void => {
    this.hasChanged = true;
    this.#wake?.();
  };

  reset(): void {
    this.hasChanged = false;
  }

  async wait(atMostMs: number): Promise<void> {
    if (this.hasChanged) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const stopTimer = atMostMs < Infinity ? this.#clock.after(atMostMs + 1, resolve) : undefined;
    this.#wake = resolve;
    await promise;
    this.#wake = undefined;
    stopTimer?.();
  }
}
