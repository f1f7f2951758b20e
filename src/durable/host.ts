import type { Runtime } from '../core/runtime.ts';
import type { Db } from '../database/db.ts';

/** What this layer stands on. */
export interface Host {
  readonly runtime: Runtime;
  /** Uses the scope's pool, and its transaction if one is open. */
  readonly db: Db;
  /** Always uses the background pool. */
  readonly background: Db;
}

/** A `Db` or a `Transaction`. */
export type Queryable = Pick<Db, 'query'>;

/** The one clock that all replicas share, in milliseconds since the epoch. */
export async function databaseTime(db: Queryable): Promise<number> {
  const [row] = await db.query<{ now: number }>(`select ${epochMs('now()')} as now`);
  return row!.now;
}

/** SQL for a time as a number, which no driver or session setting reads differently. */
export function epochMs(time: string): string {
  return `floor(extract(epoch from ${time}) * 1000)::float8`;
}
