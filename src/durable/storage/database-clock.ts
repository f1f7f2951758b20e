import type { Clock } from '../../core/clock.ts';
import { epochMs, type Queryable } from './sql.ts';

/**
 * The database's time, which all replicas share. Between readings it advances by the monotonic clock, so this
 * machine's date doesn't matter.
 */
export class DatabaseClock {
  readonly #clock: Clock;
  #offset = 0;
  #skipped = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Milliseconds since the epoch. */
  now(): number {
    return Math.floor(this.#clock.now() + this.#offset + this.#skipped);
  }

  /** Converts a time of this clock to the database's real time, by taking off what a test has skipped. */
  real(time = this.now()): number {
    return time - this.#skipped;
  }

  /**
   * Selects `columns` together with the database's time, and corrects this clock by it. That time was read at some
   * moment during the query, so the offset moves only as far as it must to fit.
   */
  async read<Row>(db: Queryable, columns = 'null', parameters?: readonly unknown[]): Promise<Row> {
    const askedAt = this.#clock.now();
    const [row] = await db.query<Row & { now: number }>(
      `select ${epochMs('clock_timestamp()')} as now, ${columns}`,
      parameters,
    );
    const { now } = row!;
    this.#offset = Math.min(Math.max(this.#offset, now - this.#clock.now()), now + 1 - askedAt);
    return row!;
  }

  /** Moves this clock forwards, for tests. */
  skip(ms: number): void {
    this.#skipped += ms;
  }
}
