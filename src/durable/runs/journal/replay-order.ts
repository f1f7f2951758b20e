/** A reserved position in the order of results. */
export interface ReplaySlot {
  readonly position: number;
  /**
   * Sets the function that delivers this position's result. Without one, the position is skipped. Only the first call
   * counts.
   */
  fill(handOver?: () => void): void;
}

/**
 * Delivers results to the application's code one at a time, in the order of their positions in the journal. Code that
 * depends on which result came first, such as `Promise.race`, then decides the same way in a replay.
 */
export class ReplayOrder {
  /** By position: undefined while the slot is not filled, and null if it is to be skipped. */
  readonly #slots = new Map<number, (() => void) | null | undefined>();
  readonly #onFilled: () => void;
  #first: number;
  #next: number;

  constructor(first: number, onFilled: () => void) {
    this.#first = this.#next = first;
    this.#onFilled = onFilled;
  }

  get next(): number {
    return this.#next;
  }

  /** Whether the first undelivered slot has been filled. */
  get isReady(): boolean {
    return this.#slots.get(this.#first) !== undefined;
  }

  /**
   * Reserves the next position. A commit does so before it is sent, so later results wait to see whether it succeeds.
   */
  take(): ReplaySlot {
    const position = this.#next++;
    this.#slots.set(position, undefined);
    return {
      position,
      fill: (handOver) => {
        if (!this.#slots.has(position) || this.#slots.get(position) !== undefined) return;
        this.#slots.set(position, handOver ?? null);
        this.#onFilled();
      },
    };
  }

  /** Delivers the next result. Returns false if it isn't there yet. */
  handOver(): boolean {
    while (this.isReady) {
      const deliver = this.#slots.get(this.#first);
      this.#slots.delete(this.#first++);
      if (!deliver) continue;
      deliver();
      return true;
    }
    return false;
  }
}
