import type { Clock } from '../../core/clock.ts';
import { DatabaseBusy } from '../connections/failures.ts';
import { Semaphore } from '../connections/semaphore.ts';

export interface Turn {
  /** When this waiter arrived or, if later, when one ahead of it last got the row. */
  readonly stuckSince: number;
  end(options: { gotRow: boolean }): void;
}

interface Line {
  readonly turn: Semaphore;
  progressAt: number;
}

/**
 * Those who want the same row queue here, in memory, so that a popular row takes one connection and not the
 * whole pool.
 */
export class RowTurns {
  /** Held while waiting on a row that is locked elsewhere, so that half of the pool stays free. */
  readonly longWaits: Semaphore;
  readonly #clock: Clock;
  readonly #lines = new Map<string, Line>();

  constructor(clock: Clock, poolSize: number) {
    this.#clock = clock;
    this.longWaits = new Semaphore(clock, Math.max(1, Math.floor(poolSize / 2)));
  }

  async take(row: string, limitMs: number): Promise<Turn> {
    const arrivedAt = this.#clock.now();
    const line = this.#lines.get(row) ?? { turn: new Semaphore(this.#clock, 1), progressAt: arrivedAt };
    this.#lines.set(row, line);
    if (!(await line.turn.acquire(limitMs))) throw new DatabaseBusy('lock');
    return {
      stuckSince: Math.max(arrivedAt, line.progressAt),
      end: ({ gotRow }) => {
        if (gotRow) line.progressAt = this.#clock.now();
        line.turn.release();
        if (line.turn.taken === 0) this.#lines.delete(row);
      },
    };
  }
}
