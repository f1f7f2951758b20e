import type { RunUpdate } from './queue/take-runs.ts';

/**
 * SQL for a run's state token, such as `undo-ship.3fa9c1d2`. An operator's action carries the token that the operator
 * saw, and applies only if it still matches.
 *
 * The token stays the same while the run is parked or waits at one step. `revision` rises with each parking, so a run
 * that is parked again at the same step has a new token.
 */
export const STATE_TOKEN = `left(regexp_replace(coalesce(run.step, run.kind), '[^A-Za-z0-9]+', '-', 'g'), 40) || '.' ||
  left(encode(sha256(convert_to(concat_ws(' ', run.id, run.revision, run.status, run.parked, run.cancelled, run.step,
    case when run.status = 'pending' and not run.parked then
      (select count(*) from breakwater.entry as settled where settled.run = run.id and settled.status <> 'started') end
  ), 'UTF8')), 'hex'), 8)`;

/**
 * Adds to `condition` that the run still has this state token, passed as $3. The row lock decides between two such
 * updates.
 */
export function ifStateIs(state: string | undefined, condition: string): RunUpdate {
  return { where: `${condition} and ($3::text is null or ${STATE_TOKEN} = $3)`, parameters: [state ?? null] };
}
