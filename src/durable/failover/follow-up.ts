import type { Dispatcher } from '../runs/queue/dispatcher.ts';
import type { Queryable } from '../storage/sql.ts';

const RUNS_PER_STATEMENT = 2_000;

/** Wakes the waiting workflows that have finished a call, so that each confirms its calls again now and not at its next step. */
export async function wakeRunsWithCalls(db: Queryable, dispatcher: Dispatcher): Promise<void> {
  for (let after = '00000000-0000-0000-0000-000000000000'; !dispatcher.isStopping;) {
    const runs = await db.query<{ id: string }>(
      `select id from breakwater.run where id > $1 and kind = 'workflow' and status = 'pending' and not parked
       order by id limit ${RUNS_PER_STATEMENT}`,
      [after],
    );
    if (runs.length === 0) return;
    await dispatcher.wake({
      where: `id = any ($1::uuid[]) and status = 'pending' and exists (
        select from breakwater.entry where entry.run = run.id and entry.status = 'done' and entry.facts ? 'intent')`,
      parameters: [runs.map(({ id }) => id)],
    });
    after = runs.at(-1)!.id;
  }
  throw new Error('The replica stopped before it had woken all runs. Another one will.');
}
