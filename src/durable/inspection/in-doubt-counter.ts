import type { Clock } from '../../core/clock.ts';
import type { Queryable } from '../storage/sql.ts';
import { IS_IN_DOUBT, IS_UNSETTLED, MAY_HAVE_JOURNAL } from './sql.ts';

/**
 * A count reads the journal of each unsettled run, at about 3 µs each. With a large backlog, the result is cached for
 * long enough that counting takes about a twentieth of the time.
 */
const LARGE_BACKLOG = 10_000;
const KEPT_MS_PER_RUN = 0.05;

/**
 * Counts the writes in doubt. It counts less often the larger the backlog is, because the database is busiest then.
 */
export class InDoubtCounter {
  readonly #clock: Pick<Clock, 'now'>;
  #latest: { readonly count: number; readonly at: number } | undefined;

  constructor(clock: Pick<Clock, 'now'>) {
    this.#clock = clock;
  }

  async read(db: Queryable, unsettled: number): Promise<number> {
    const keptMs = unsettled < LARGE_BACKLOG ? 0 : unsettled * KEPT_MS_PER_RUN;
    if (this.#latest && this.#clock.now() - this.#latest.at < keptMs) return this.#latest.count;
    const [row] = await db.query<{ count: number }>(
      `select count(*)::int as count from breakwater.run,
         lateral (select from breakwater.entry where entry.run = run.id and ${IS_IN_DOUBT} offset 0) as doubts
       where ${IS_UNSETTLED} and ${MAY_HAVE_JOURNAL}`,
    );
    this.#latest = { count: row!.count, at: this.#clock.now() };
    return row!.count;
  }
}
