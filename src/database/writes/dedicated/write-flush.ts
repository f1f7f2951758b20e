import type { EntityManager } from '@mikro-orm/postgresql';
import { BreakwaterError, notFound } from '../../../core/breakwater-error.ts';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Lock } from '../../catalog/row-set.ts';
import { keyOfEntity } from '../../mapping/row-key.ts';
import {
  allChangeSets,
  type ChangeSet,
  flushedChangeSets,
  kindOf,
  type WriteWithOrm,
} from '../../orm/change-sets.ts';
import { stateBeforeRemoval } from '../../orm/detached-entities.ts';
import { metaOf } from '../../orm/entities.ts';
import type { Send } from '../../send.ts';
import { applyRules } from '../column-values.ts';
import type { DedicatedChecks } from '../filter-checks/dedicated-checks.ts';
import { writeChecked } from '../filter-checks/flush-checks.ts';
import { LockRequest } from '../locks/lock-request.ts';
import type { Workspace } from '../workspace.ts';
import { writePlainly } from './plain-writes.ts';
import type { ReadSet } from './read-set.ts';
import { hasState, lockRows } from './row-checks.ts';

/** Where the rows of a flush are written. */
export interface FlushTarget {
  /** The entity manager that is flushing. */
  readonly em: EntityManager;
  /** The entity manager that all others are forked from. */
  readonly root: EntityManager;
  readonly workspace: Workspace;
  readonly readSet: ReadSet;
  readonly send: Send;
  readonly sendLocking: Send;
  readonly checks: DedicatedChecks;
  /** Gives the lens whose filters an entity's row must pass. */
  readonly lensOf: (entity: object) => KnownLens;
  readonly hasFilters: boolean;
  /** The lock to take on rows that the unit has read and does not write. */
  readonly readLock: Lock;
}

/** Writes change sets of one kind, which MikroORM hands over during a flush. */
export async function writeFlush(
  target: FlushTarget,
  changeSets: ChangeSet[],
  withOrm: WriteWithOrm,
): Promise<void> {
  const { em, workspace, readSet, send, checks, lensOf } = target;
  const kind = kindOf(changeSets[0]!);
  // Validation comes first, so that no rule refuses the write because of a stale row.
  await readSet.validate(target.readLock, [...flushedChangeSets(em), ...changeSets]);
  if (kind !== 'insert') await lockUnreadRows(target, changeSets);
  if (kind !== 'delete') for (const changeSet of changeSets) applyRules(em, changeSet, kind === 'insert');

  const selections: Selection[] = [];
  for (const { entity } of changeSets) selections.push(await readSet.selectionOf(entity));
  for (const [selection, ofTable] of Map.groupBy(changeSets, (_, i) => selections[i]!))
    for (const [lens, own] of Map.groupBy(ofTable, ({ entity }) => lensOf(entity))) {
      const write = (through: Send): ReturnType<typeof writePlainly> =>
        writePlainly({ em, workspace, send: through, selection, withOrm }, own);
      const rows = await (lens.checksWrites && kind !== 'delete'
        ? writeChecked(
            { checks, lens, workspace, readSet, send, all: allChangeSets(em) },
            selection,
            own,
            write,
          )
        : write(send));
      if (kind !== 'delete')
        for (const changeSet of own) readSet.adopt(selection, changeSet.entity, rows.get(changeSet));
    }
}

/**
 * Locks the rows that the unit changes without having read them. A reference can't be stale, but its row may be missing
 * or another tenant's. A detached entity that is removed can be stale, and a retry would not help, so that is a
 * CONFLICT.
 */
async function lockUnreadRows(
  { em, root, workspace, readSet, sendLocking, hasFilters }: FlushTarget,
  changeSets: readonly ChangeSet[],
): Promise<void> {
  const requests = new Map<LockRequest, object>();
  for (const { entity, meta } of changeSets.filter(({ entity }) => !workspace.of(entity))) {
    const selection = await readSet.selectionOf(entity, hasFilters);
    const key = keyOfEntity(selection.table, entity);
    if (key === undefined) throw notFound(meta.className);
    requests.set(new LockRequest(selection, key, 'write'), entity);
  }
  const rows = await lockRows(sendLocking, [...requests.keys()]);
  for (const [request, entity] of requests) {
    const row = rows.get(request);
    const { className } = metaOf(entity);
    if (!row) throw notFound(className);
    const detachedState = stateBeforeRemoval(em, entity);
    if (detachedState && !hasState(root, request.selection.table, row, detachedState))
      throw new BreakwaterError('CONFLICT', `The ${className} has changed since it was read. Read it again.`);
    readSet.adopt(request.selection, entity, row);
  }
}
