import { eraseFindings } from '../reconciliation/erase-findings.ts';
import type { Queryable } from '../storage/sql.ts';
import { DISCARDED_KEPT_MS } from '../tasks/task-runs.ts';
import { describeRun, type Family, lockFamilies, type Member, type Obstacle } from './family.ts';
import { TO_TOMBSTONE } from './tombstone.ts';

/** A run that still has its data. */
export interface LeftRun {
  readonly id: string;
  readonly name: string;
  /** Says why it was left, and what to do about it. */
  readonly reason: string;
}

export interface ErasedRuns {
  /** How many runs lost their data now, counting children, tasks, keyed requests and webhook events. */
  readonly erased: number;
  readonly left: readonly LeftRun[];
}

const OBSTACLES: Record<Obstacle, string> = {
  unfinished: 'has not ended. Wait for its end, or cancel it if it is a workflow.',
  watching:
    'still watches for a write that may land after its undo. Erase it when that watch has ended, within three days.',
  parkedWatch: 'has ended, but is parked at a write that was found after its undo. Settle that first.',
  inDoubt:
    'is a dead letter with a write that may have happened. Settle that with the provider, and retry or discard it.',
  running: 'is being answered. Try again in a moment.',
  parkedRequest: 'is parked. Find out what it has done, and discard it.',
  schedule: 'is a schedule, which never ends.',
};

// The planner expects thousands of rows from each recursive query. It would compile the statement, or read whole tables.
const LOOK_UP_BY_INDEX = `select set_config('jit', 'off', true), set_config('enable_seqscan', 'off', true)`;

// A tombstone expires when its run would have. A key therefore lasts as long as before, and so does a webhook's event id.
// A key's entries for the runs that it started hold only ids and hashes, and they stay because they keep the key.
const REMOVE_DATA = `with entries as (
    delete from breakwater.entry where run = any ($1::uuid[]) and (facts->>'kind' = 'start' and facts ? 'section'
      and exists (select from breakwater.run where id = entry.run and kind = 'request')) is not true),
  results_in_parents as (
    update breakwater.entry set value = null where awaits = any ($1::uuid[]::text[]) and value is not null and run <> all ($1::uuid[])),
  signals as (delete from breakwater.signal where id = any ($2::bigint[]))
  update breakwater.run set ${TO_TOMBSTONE},
    expires_at = coalesce(expires_at, now() + coalesce((facts->>'keepMs')::float8, ${DISCARDED_KEPT_MS}) * interval '1 ms')
  where id = any ($1::uuid[]) and erased_at is null returning 1`;

/** Erases each root with its whole family, or else leaves that family as it is. `tx` must be a transaction. */
export async function eraseRuns(
  tx: Queryable,
  roots: readonly string[],
  signalNames: readonly string[],
): Promise<ErasedRuns & { readonly members: readonly Member[] }> {
  await tx.query(LOOK_UP_BY_INDEX);
  const left: LeftRun[] = [];
  const erasable: Family[] = [];
  for (const [id, family] of await lockFamilies(tx, roots, signalNames)) {
    const root = family.members.find((member) => member.id === id)!;
    const reason = whatIsInTheWay(root, family);
    if (reason) left.push({ id, name: root.name, reason });
    else erasable.push(family);
  }
  const members = erasable.flatMap((family) => family.members);
  const erased = await tx.query(REMOVE_DATA, [
    members.map(({ id }) => id),
    erasable.flatMap(({ signals }) => signals),
  ]);
  await eraseFindings(tx, members);
  return { erased: erased.length, left, members };
}

function whatIsInTheWay(root: Member, { members, ancestors }: Family): string | undefined {
  if (root.obstacle) return `It ${OBSTACLES[root.obstacle]}`;
  const member = members.find(({ obstacle }) => obstacle);
  if (member) return `Its ${describeRun(member)} ${OBSTACLES[member.obstacle!]}`;
  const ancestor = ancestors.find(({ obstacle }) => obstacle);
  return (
    ancestor &&
    `It is part of the ${describeRun(ancestor)}, which still needs it and ${OBSTACLES[ancestor.obstacle!]}`
  );
}
