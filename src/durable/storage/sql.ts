import type { Db } from '../../database/db.ts';

/** A `Db` or a `Transaction`. */
export type Queryable = Pick<Db, 'query'>;

/** SQL for a time as a number, which no driver or session setting reads differently. */
export function epochMs(time: string): string {
  return `floor(extract(epoch from ${time}) * 1000)::float8`;
}

export function fromEpochMs(ms: string): string {
  return `to_timestamp(${ms} / 1000)`;
}
