import { JOB_TABLE } from './background/jobs.ts';
import type { Queryable } from './host.ts';
import { type Schedule, schedule } from './schedules/schedule.ts';

/** Each statement is kept short, so that it holds no lock for long. */
const ROWS_PER_STATEMENT = 5_000;

// Finished jobs are deleted as they finish. Whatever waits for an operator stays until one has dealt with it.
const FINISHED = {
  saga: `status in ('done', 'undone') and updated_at < now() - interval '7 days'`,
  idempotency_key: 'expires_at <= now()',
  finding: `status <> 'open' and updated_at < now() - interval '30 days'`,
  task_write: `created_at < now() - interval '1 day'
    and not exists (select from ${JOB_TABLE} job where job.data->>'id' = task_id::text)
    and not exists (select from breakwater.dead_letter where id = task_id)`,
};

export const cleanUp: Schedule = schedule('breakwater.clean-up', {
  fixedDelay: '10m',
  initialDelay: '10m',
  async run({ db, signal }) {
    for (const [table, isFinished] of Object.entries(FINISHED)) {
      while ((await deleteSome(db, table, isFinished)) === ROWS_PER_STATEMENT) signal.throwIfAborted();
    }
  },
});

async function deleteSome(db: Queryable, table: string, condition: string): Promise<number> {
  const deleted = await db.query(
    `delete from breakwater.${table} where ctid = any (array(
       select ctid from breakwater.${table} where ${condition} limit ${ROWS_PER_STATEMENT} for update skip locked))
     returning 1`,
  );
  return deleted.length;
}
