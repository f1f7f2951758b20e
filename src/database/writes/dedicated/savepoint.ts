import type { EntityManager } from '@mikro-orm/postgresql';
import { parseRow } from '../../connections/result.ts';
import { keyOfEntity } from '../../mapping/row-key.ts';
import type { NestedTransaction } from '../../orm/bound-manager.ts';
import { assignRow } from '../../orm/entities.ts';
import { ManagerCheckpoint } from '../../orm/manager-checkpoint.ts';
import { LockRequest } from '../locks/lock-request.ts';
import type { Workspace } from '../workspace.ts';
import type { DedicatedTransaction } from './dedicated-transaction.ts';
import { lockRows } from './row-checks.ts';

let savepoints = 0;

/**
 * Starts a savepoint for `em.transactional()`, right after a flush. A rollback undoes the work in the database and in
 * the entities.
 */
export async function beginSavepoint(
  dedicated: DedicatedTransaction,
  workspace: Workspace,
  em: EntityManager,
): Promise<NestedTransaction> {
  const name = `breakwater_${(savepoints += 1)}`;
  // A rollback drops the checks that are pending, so none may be left from earlier writes.
  await dedicated.checks.sendPending();
  await dedicated.run({ sql: `savepoint ${name}` });
  const trackedBefore = workspace.trackedRows.length;
  const checkpoint = new ManagerCheckpoint(em);

  return {
    async commit() {
      await dedicated.send([{ sql: `release ${name}` }]);
    },
    async rollBack() {
      await dedicated.send([{ sql: `rollback to ${name}; release ${name}` }]);
      dedicated.checks.take();
      dedicated.readSet.forgetSince(trackedBefore);
      const requests = new Map<object, LockRequest>();
      for (const entity of checkpoint.entities) {
        const selection = await dedicated.readSet.selectionOf(entity);
        const key = workspace.of(entity)?.request.key ?? keyOfEntity(selection.table, entity);
        if (key !== undefined) requests.set(entity, new LockRequest(selection, key, 'none'));
      }
      const rows = await lockRows(dedicated.send, [...requests.values()]);
      checkpoint.apply((entity) => {
        const request = requests.get(entity);
        const row = request && rows.get(request);
        if (!row) return false;
        assignRow(em, request.selection.table, entity, parseRow(row));
        (workspace.of(entity) ?? workspace.note(request, row, entity)).latest = row;
        return true;
      });
    },
  };
}
