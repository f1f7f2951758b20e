import type { RunUpdate } from './queue/take-runs.ts';

/**
 * SQL for a word that names where a run stands, such as `undo-ship.3fa9c1d2`. It stays the same for as long as the
 * run is parked or waits at one step. `revision` rises with each parking, so the same step, parked again, has another.
 */
export const STATE_TOKEN = `left(regexp_replace(coalesce(run.step, run.kind), '[^A-Za-z0-9]+', '-', 'g'), 40) || '.' ||
  left(encode(sha256(convert_to(concat_ws(' ', run.id, run.revision, run.status, run.parked, run.cancelled, run.step,
    case when run.status = 'pending' and not run.parked then
      (select count(*) from breakwater.entry as settled where settled.run = run.id and settled.status <> 'started') end
  ), 'UTF8')), 'hex'), 8)`;

/** A condition whose $3 is the state that a change was decided on. The row's lock decides between two such changes. */
export function ifStateIs(state: string | undefined, condition: string): RunUpdate {
  return { where: `${condition} and ($3::text is null or ${STATE_TOKEN} = $3)`, parameters: [state ?? null] };
}
