import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { StoredRow } from '../../connections/result.ts';
import { keyOfRow } from '../../mapping/row-key.ts';
import { runLoadHooks } from '../../orm/entities.ts';
import type { QueryText } from '../../reads/query-texts.ts';
import { LockRequest } from '../locks/lock-request.ts';
import { showIfForbidden } from '../refusals.ts';
import { isSameRow, staleRowError } from '../workspace.ts';
import type { Attempt } from './attempt.ts';

/** An entity, null if there is no such row, or undefined if only a dedicated transaction can tell. */
type Loaded = object | null | undefined;

/** Gives the row's entity, including this unit's own changes, and takes the lock that `request` asks for. */
export async function loadRow(attempt: Attempt, request: LockRequest): Promise<object | null> {
  const { workspace, mode, status } = attempt;
  const { table } = request.selection;
  status.assertOpen();
  // The row may be one that this unit has created or removed.
  if (workspace.manager.hasPendingRows(table.meta)) await attempt.flushPending();
  let entity: Loaded;
  try {
    if (mode.mayBatch && !mode.writeBuffer.mayChangeAnswer(request)) {
      if (mode.hasLockedFirst(request)) request.lock = 'write';
      const tracked = workspace.named(request.name);
      const isKnown =
        tracked?.request.selection === request.selection &&
        (request.lock === 'none' || tracked.request.lock === 'write');
      if (tracked?.inserted)
        entity = request.selection.rows.conditions.length > 0 ? undefined : tracked.entity;
      else if (isKnown) entity = tracked.entity ?? null;
      else entity = entityFor(attempt, request, await mode.batchClient.fetch(request));
    }
    if (entity === undefined) entity = await (await mode.toDedicated([request])).load(request);
  } catch (error) {
    if (
      mode.isDedicated ||
      !(await attempt.dependencies.reader.isBadKey(error, request.selection, request.key))
    )
      status.failWith(showIfForbidden(error, table));
    return null;
  }
  if (entity && table.listeners.onLoad) await runLoadHooks(workspace.em);
  return entity;
}

function entityFor(
  { workspace, mode }: Attempt,
  request: LockRequest,
  row: StoredRow | null | undefined,
): Loaded {
  const tracked = workspace.named(request.name);
  if (
    row === undefined ||
    mode.isDedicated ||
    (tracked && tracked.request.selection.table !== request.selection.table)
  )
    return undefined;
  if (!row || !tracked?.entity) return workspace.load(request, row).entity ?? null;
  if (request.lock === 'write' && !isSameRow(request.selection.table, tracked.row, row))
    throw staleRowError(tracked);
  if (request.lock === 'write') tracked.request = request;
  return tracked.entity;
}

/** Runs a query so that it sees all that this unit has changed so far. */
export async function queryRows(
  attempt: Attempt,
  selection: Selection,
  text: QueryText,
): Promise<readonly StoredRow[]> {
  const { dependencies, workspace, mode, status } = attempt;
  const { batchClient, writeBuffer } = mode;
  status.assertOpen();
  const untouched = (): boolean =>
    !batchClient.isInBatch && writeBuffer.acknowledged.length === 0 && !workspace.manager.hasChanges();
  if (mode.mayBatch) {
    const rows = await batchClient
      .serially(async () => (untouched() ? dependencies.reader.bySql(selection, text) : undefined))
      .catch((error: unknown) => status.rethrow(error));
    if (rows) return rows;
  }
  await attempt.flushAll();
  return (await attempt.run(text.statement)).stored;
}

/** Turns rows from `queryRows` into entities that the unit tracks. */
export async function entitiesOf(
  { workspace, mode: { dedicated } }: Attempt,
  selection: Selection,
  rows: readonly StoredRow[],
): Promise<object[]> {
  const entities = rows.map((row) => {
    const request = new LockRequest(selection, keyOfRow(selection.table, row), 'none');
    return dedicated
      ? dedicated.readSet.entityFor(request, row)!
      : (workspace.named(request.name)?.entity ?? workspace.load(request, row).entity!);
  });
  if (selection.table.listeners.onLoad) await runLoadHooks(workspace.em);
  return entities;
}
