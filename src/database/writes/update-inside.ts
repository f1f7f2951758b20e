import { type EntityName, helper } from '@mikro-orm/core';
import { notFound } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import type { KnownView } from '../mapping/view.ts';
import type { Key } from '../mapping/row-key.ts';
import type { Fields } from '../mapping/snapshot.ts';
import { rulesOf } from '../rules/entity-rules.ts';
import type { Attempt } from './attempt.ts';
import { type Change, ChangedRow } from './changed-row.ts';

/** `db.update` inside a unit of work: the same undo and the same result, in that work's transaction. */
export async function updateInside(
  attempt: Attempt,
  { entity, id, view, scope }: { entity: EntityName; id: Key; view: KnownView; scope: Scope },
  change: Change,
): Promise<Fields> {
  const { em } = attempt;
  const locked = await attempt.lock<object>(entity, id, view);
  if (!locked) throw notFound(em.getMetadata().get(entity).className);

  const row = new ChangedRow(em, locked);
  const result = await attempt.join(() =>
    row.apply(change, scope, () => rulesOf(locked)?.invariant?.(locked)),
  );
  if ('error' in result) throw result.error;
  await em.flush();
  const { table } = attempt.resources.catalog.selectAll(helper(locked).__meta);
  if (table.computes || table.rounded.length > 0) await attempt.reread(table, [locked]);
  return row.saved();
}
