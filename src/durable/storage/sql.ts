/** For a frequent statement that finds its rows through indexes. See `Statement.byIndex`. */
export const BY_INDEX = { byIndex: true };

/** A `Db` or a `Transaction`. */
export interface Queryable {
  query<Row = Record<string, unknown>>(
    sql: string,
    parameters?: readonly unknown[],
    plan?: typeof BY_INDEX,
  ): Promise<Row[]>;
}

/** SQL for a timestamp as milliseconds since the epoch. No driver or session setting changes how a number is read. */
export function epochMs(time: string): string {
  return `floor(extract(epoch from ${time}) * 1000)::float8`;
}

export function fromEpochMs(ms: string): string {
  return `to_timestamp(${ms} / 1000)`;
}
