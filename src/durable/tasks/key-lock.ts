// Tasks with the same ordering key, such as a webhook's events with one `key`, run one at a time, oldest first. A
// task keeps the key's lock through its retries, until it is done or a dead letter. The key is stored as
// `facts.line`, and the lock as the column `in_turn`.
import { sqlState } from '../../database/connections/failures.ts';
import { hasCode } from '../failure.ts';
import type { Queryable } from '../storage/sql.ts';
import type { Journal } from '../runs/journal/journal.ts';
import type { WakeRequest } from '../runs/queue/wake-runs.ts';

const FIRST_WITH_KEY = `(select id from breakwater.run
  where facts->>'line' = $1 and status = 'pending' and not parked order by in_turn desc, created_at, id limit 1)`;

/**
 * Takes the lock if this task is the first with its key. A unique index decides between two tasks that each see
 * themselves first.
 */
export async function acquireKeyLock(
  db: Queryable,
  { run, lease }: Journal,
  orderingKey: string,
): Promise<boolean> {
  try {
    const sql = `update breakwater.run set in_turn = true where id = $2 and lease = $3 and id = ${FIRST_WITH_KEY} returning 1`;
    return (await db.query(sql, [orderingKey, run.id, lease])).length > 0;
  } catch (error) {
    if (sqlState(error) === '23505' || hasCode(error, 'CONFLICT')) return false;
    throw error;
  }
}

/** Selects the task to wake once the lock's owner has finished. */
export function nextTaskWithKey(orderingKey: string): WakeRequest {
  return { where: `id = ${FIRST_WITH_KEY} and not in_turn`, parameters: [orderingKey] };
}
