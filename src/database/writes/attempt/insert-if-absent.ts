import { type EntityName, Utils } from '@mikro-orm/core';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import { parseRow, type StoredRow } from '../../connections/result.ts';
import { keyOfRow } from '../../mapping/row-key.ts';
import { scratchManager } from '../../orm/bound-manager.ts';
import { type ChangeSet, readonlyChanged } from '../../orm/change-sets.ts';
import { loadEntity, metaOf, storedState } from '../../orm/entities.ts';
import { LazyManager } from '../../orm/light/lazy-manager.ts';
import { insertIgnoringConflicts } from '../../orm/query-builder.ts';
import { enforceRules } from '../../rules/entity-rules.ts';
import type { Send } from '../../send.ts';
import { type InsertCheck, insertCheckOf } from '../batch/insert-check.ts';
import { predictInsert } from '../batch/insert-prediction.ts';
import { columnValues } from '../column-values.ts';
import { notWritten } from '../dedicated/plain-writes.ts';
import { insertWithoutReturning, unlessHidden } from '../dedicated/run-insert.ts';
import { payloadValues, storedValues } from '../filter-checks/row-values.ts';
import { NewRows, WriteRules } from '../filter-checks/write-rules.ts';
import { blame } from '../refusals.ts';
import type { Attempt } from './attempt.ts';

export async function insertIfAbsent(
  attempt: Attempt,
  entity: EntityName,
  data: object,
): Promise<object | null> {
  attempt.assertOpen();
  const { manager } = attempt.workspace;
  const { root } = manager;
  // The new row may refer to ones that are not written yet.
  if (manager.hasPendingRows()) await attempt.flushPending();
  const draft = new LazyManager(root, attempt.source, () => scratchManager(attempt.source)).draft(
    entity,
    data,
  );
  if (metaOf(draft).readonly) throw readonlyChanged(draft);
  enforceRules(draft, { created: true, changed: () => true });
  const changeSet = {
    entity: draft,
    meta: metaOf(draft),
    type: 'create',
    payload: storedState(root, draft),
  } as ChangeSet;

  const selection = attempt.catalogSnapshot.selectAll(changeSet.meta.class, attempt.lens);
  const given = columnValues(selection.table, changeSet);
  const insertCheck = given && selection.table.plain ? insertCheckOf(selection, given) : undefined;
  const { lens, workspace } = attempt;
  const rules = lens.checksWrites ? await WriteRules.of(selection, lens, workspace) : undefined;
  const inserted = insertCheck && (await insertBuffered(attempt, insertCheck));
  // That a key is taken may be said only of a row that the tenant could have written.
  const isAnswer =
    inserted === null ? !rules || rules.surelyAllows(payloadValues(selection.table, changeSet)) : inserted;
  return isAnswer ? inserted! : insertAtOnce(attempt, selection, changeSet, rules);
}

/** Gives the new entity, null if its key is taken, or undefined if only a real INSERT can tell. */
async function insertBuffered(
  { mode, status }: Attempt,
  insertCheck: InsertCheck,
): Promise<object | null | undefined> {
  const { batchClient, writeBuffer } = mode;
  if (!mode.mayBatch || writeBuffer.movesKeysOf(insertCheck.selection)) return undefined;
  return batchClient.serially(async () => {
    const predicted = mode.mayPredictInsert && predictInsert(insertCheck);
    const inserted = predicted && writeBuffer.bufferInsert(insertCheck, predicted);
    if (inserted) return inserted;
    try {
      if (!(await batchClient.acquire([], insertCheck.selection, insertCheck)) || mode.isDedicated)
        return undefined;
    } catch (error) {
      status.failWith(error);
    }
    return insertCheck.found ? writeBuffer.bufferInsert(insertCheck, insertCheck.found) : null;
  });
}

async function insertAtOnce(
  attempt: Attempt,
  selection: Selection,
  changeSet: ChangeSet,
  rules: WriteRules | undefined,
): Promise<object | null> {
  const { em } = attempt.workspace;
  const { table, rows } = selection;
  Utils.dropUndefinedProperties(changeSet.payload);
  const sql = insertIgnoringConflicts(em, table, changeSet.payload);
  const dedicated = await attempt.toDedicated();
  await dedicated.readyFor({ sql }).catch((error: unknown) => attempt.status.rethrow(error));
  const write = async (send: Send): Promise<StoredRow | undefined> => {
    const returned = await insertRow(send, selection, changeSet, sql);
    if (!returned) return undefined;
    // The row is read again, because RETURNING lacks formulas and whatever an AFTER trigger has changed.
    const [found] = (await send([rows.byKeys([keyOfRow(table, returned)])]))[0]!.stored;
    return found ?? attempt.status.failWith(notWritten(table, 'created'));
  };
  const writeChecked = async (rules: WriteRules): Promise<StoredRow | undefined> => {
    const given = payloadValues(table, changeSet);
    const newRows = new NewRows(() => [{ table, values: given }]);
    const found = await dedicated.checks.write({
      rules,
      rows: [{ given }],
      newRows,
      write,
      stored: (each) => each && [storedValues(each)],
    });
    await dedicated.checks.sendPending();
    return found;
  };
  const row = await (rules ? writeChecked(rules) : write(dedicated.send)).catch((error: Error) =>
    attempt.status.rethrow(blame(error, table, [changeSet])),
  );
  if (!row) return null;

  const inserted = loadEntity(em, table, parseRow(row));
  dedicated.readSet.adopt(selection, inserted, row);
  return inserted;
}

/** Gives a row that has the new key, or nothing if a unique key is taken. */
async function insertRow(
  send: Send,
  selection: Selection,
  changeSet: ChangeSet,
  sql: string,
): Promise<StoredRow | undefined> {
  const { table } = selection;
  const given = table.facts.policies ? columnValues(table, changeSet) : undefined;
  if (!given) return (await send([{ sql, table: table.name }]))[0]!.stored[0];
  const result = await unlessHidden(send, { sql, table: table.name });
  return result ? result.stored[0] : insertWithoutReturning(send, selection, given, 'on conflict do nothing');
}
