// Runs with one ordering key go one at a time, in the order of their enqueuing. Each has a position in its key's line. The
// first takes the key's turn before its first attempt, and keeps it until it leaves the line. The others wait outside the
// queue, where they cost nothing. A run that leaves the line stores a signal in the same commit, and that wakes the next.
import { UsageError } from '../../../core/usage-error.ts';
import { digest } from '../../storage/digest.ts';
import type { Release, Run } from '../run.ts';

/** What a definition's `key` function may return. A run without a key waits for no other. */
export type OrderingKey = string | number | bigint | null | undefined;

/** The condition of the index `run_line`. A parked workflow stays in its line, and a dead letter leaves it. */
export const IS_IN_LINE = `ordering_key is not null and status = 'pending' and not (parked and kind = 'task')`;

export function isLeavingLine(
  { orderingKey, kind }: Run,
  { status = 'pending', forget, parked }: Release,
): boolean {
  return (
    orderingKey !== null && (status !== 'pending' || forget === 'run' || (parked === true && kind === 'task'))
  );
}

const WAITING_LANE = '/key';

export const WAITS_FOR_KEY = `lane = queue || '${WAITING_LANE}' and not in_turn and lease is null`;

/** No worker reads this lane, as its runs are never ready. */
export function keyWaitLaneOf(queue: string): string {
  return queue + WAITING_LANE;
}

/** The stored form of a key. Equal keys of different `owners`, such as two tasks or two tenants, are different keys. */
export function orderingKeyOf(owners: readonly string[], key: OrderingKey, option: string): string | null {
  if (key === null || key === undefined) return null;
  if (typeof key === 'string' || typeof key === 'bigint' || Number.isFinite(key))
    return digest(JSON.stringify([...owners, String(key)]));
  throw new UsageError(`${option} must return text or a number, or undefined for a run that needs no order.`);
}

/** SQL for the first run in the line of `key`. */
export function firstInLine(key: string): string {
  return `select * from breakwater.run where ordering_key = ${key} and ${IS_IN_LINE} order by key_position, id limit 1`;
}

/**
 * SQL for a position behind all runs that are in the line of `key`, which is a column of the new `rows`.
 *
 * The database's clock keeps positions growing after a line has run empty, so a run that returns to its line, such as a
 * dead letter, is ahead of all later ones. The table keeps the order if that clock steps back. Each line's end is read
 * only once, because a look-up for each row would step over all the rows that the statement has inserted so far.
 */
export function positionAtEnd(rows: string, key: string, offset: string): string {
  const end = `greatest((extract(epoch from clock_timestamp()) * 1e6)::bigint,
    (select max(key_position) from breakwater.run where ordering_key = line and ${IS_IN_LINE}))`;
  const ends = `select jsonb_object_agg(line, ${end})
    from (select distinct ${key} as line from ${rows} where ${key} is not null) as lines`;
  return `case when ${key} is not null then ${offset} + ((${ends}) ->> ${key})::bigint end`;
}
