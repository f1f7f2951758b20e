import { sqlState } from '../../../database/connections/failures.ts';
import { hasCode } from '../../failure.ts';
import type { Queryable } from '../../storage/sql.ts';
import type { Journal } from '../journal/journal.ts';
import type { Release } from '../run.ts';
import { firstInLine, keyWaitLaneOf } from './ordering-keys.ts';

const TRY_AGAIN_MS = 1_000;

const TAKE_TURN = `update breakwater.run set in_turn = true
  where id = $2 and lease = $3 and id = (select id from (${firstInLine('$1')}) as first)
    and not exists (select from breakwater.run where ordering_key = $1 and in_turn and id <> $2) returning 1`;

export function needsTurn({ run }: Journal): boolean {
  return run.orderingKey !== null && !run.hasTurn && run.status === 'pending';
}

/** Takes the turn of the run's ordering key. If that isn't possible now, it returns how to release the run. */
export async function takeTurn(db: Queryable, journal: Journal): Promise<Release | undefined> {
  const { run, lease, wakeups: seenWakeups } = journal;
  try {
    if ((await db.query(TAKE_TURN, [run.orderingKey, run.id, lease])).length > 0) return undefined;
  } catch (error) {
    // A unique index decides between two runs that each see themselves first.
    const hasLost = sqlState(error) === '23505' || hasCode(error, 'CONFLICT');
    if (!hasLost) return { wakeAfterMs: TRY_AGAIN_MS, seenWakeups };
  }
  return {
    retry: { lane: keyWaitLaneOf(run.queue!), delayMs: Infinity },
    seenWakeups,
  };
}
