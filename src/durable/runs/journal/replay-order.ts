export interface ReplaySlot {
  readonly position: number;
  /** Without `handOver`, the turn is passed. Only the first call counts. */
  fill(handOver?: () => void): void;
}

/**
 * Hands results to the application's code one at a time, in the order of their positions in the journal. Whatever
 * that code decides by who came first, it then decides again in a replay.
 */
export class ReplayOrder {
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

  /** Whether the next turn has been filled. */
  get isReady(): boolean {
    return this.#slots.get(this.#first) !== undefined;
  }

  /** A commit takes its turn before it is sent, so later results wait to see whether it happens. */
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

  /** False if the next result isn't there yet. */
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
