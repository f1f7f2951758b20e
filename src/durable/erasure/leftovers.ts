// Erasing a run leaves some data that may be about the same person. The answer names it, so that nobody believes it gone.
import { ORIGIN } from '../runs/origin.ts';
import type { Queryable } from '../storage/sql.ts';
import type { LeftRun } from './erase-runs.ts';
import { describeRun, type Member } from './family.ts';
import { IS_STORED, IS_UNRECEIVED } from './tombstone.ts';

/** An answer lists at most this many runs. */
export const MAX_LISTED = 100;
/** The count of signals stops here, so that erasing one run never reads a whole backlog. */
export const MAX_SIGNALS_COUNTED = 1_000;

/** What erasing one run has removed, and what it has left. */
export interface ErasedRun {
  /** How many runs lost their data now, counting children, tasks, keyed requests and webhook events. */
  readonly erased: number;
  /** How many runs of their own were started by those that were erased. They keep their data. */
  readonly leftCount: number;
  /** The first 100 of those runs. */
  readonly left: readonly LeftRun[];
  /** How many signals for the run's tenant no run has received, up to 1,000. Nothing says whom they were meant for. */
  readonly unreceivedSignals: number;
}

const STARTED_RUNS = `select run.id, run.name, starter.id as starter, count(*) over ()::int as count
  from unnest($1::uuid[]) as starter (id),
    lateral (select * from breakwater.run where ${ORIGIN} = starter.id and ${IS_STORED} offset 0) as run
  order by run.created_at, run.id limit ${MAX_LISTED}`;

const COUNT_SIGNALS = `select count(*)::int from (select from breakwater.signal
  where ${IS_UNRECEIVED} and value is not null and tenant = any ($1::text[]) limit ${MAX_SIGNALS_COUNTED}) as unreceived`;

/** `members` must have been erased in `tx` already, or they would be listed too. */
export async function findLeftovers(
  tx: Queryable,
  members: readonly Member[],
): Promise<Omit<ErasedRun, 'erased'>> {
  const byId = new Map(members.map((member) => [member.id, member]));
  const started = await tx.query<{ id: string; name: string; starter: string; count: number }>(STARTED_RUNS, [
    [...byId.keys()],
  ]);
  const tenants = new Set(['', ...members.map(({ tenant }) => tenant)]);
  const [signals] = await tx.query<{ count: number }>(COUNT_SIGNALS, [[...tenants]]);
  return {
    leftCount: started[0]?.count ?? 0,
    left: started.map(({ id, name, starter }) => ({
      id,
      name,
      reason: `It came from the ${describeRun(byId.get(starter)!)}, but is a run of its own. Erase it by its id.`,
    })),
    unreceivedSignals: signals!.count,
  };
}
