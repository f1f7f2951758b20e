import type { Db } from '../../database/db.ts';

/** A `Db` or a `Transaction`. */
export type Queryable = Pick<Db, 'query'>;

/** SQL for a timestamp as milliseconds since the epoch. No driver or session setting changes how a number is read. */
export function epochMs(time: string): string {
  return `floor(extract(epoch from ${time}) * 1000)::float8`;
}

export function fromEpochMs(ms: string): string {
  return `to_timestamp(${ms} / 1000)`;
}
