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
  readonly #waiting = new Map<number, (() => void) | null | undefined>();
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
    return this.#waiting.get(this.#first) !== undefined;
  }

  /** A commit takes its turn before it is sent, so later results wait to see whether it happens. */
  take(): ReplaySlot {
    const position = this.#next++;
    this.#waiting.set(position, undefined);
    return {
      position,
      fill: (handOver) => {
        if (!this.#waiting.has(position) || this.#waiting.get(position) !== undefined) return;
        this.#waiting.set(position, handOver ?? null);
        this.#onFilled();
      },
    };
  }

  /** False if the next result isn't there yet. */
  handOver(): boolean {
    for (let turn; (turn = this.#waiting.get(this.#first)) !== undefined;) {
      this.#waiting.delete(this.#first++);
      turn?.();
      if (turn) return true;
    }
    return false;
  }
}
