import type { Clock } from '../../core/clock.ts';
import { epochMs, type Queryable } from './sql.ts';

/** The one clock that all replicas share. It runs on between readings, whatever this machine's date says. */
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

  /** A time of this clock, less whatever a test has skipped. */
  real(time = this.now()): number {
    return time - this.#skipped;
  }

  /** Selects `columns` together with the time, which was read somewhere between the question and its answer. */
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

  /** For tests. */
  skip(ms: number): void {
    this.#skipped += ms;
  }
}
