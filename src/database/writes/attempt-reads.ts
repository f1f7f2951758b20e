import type { Selection } from '../catalog/selection.ts';
import type { StoredRow } from '../connections/result.ts';
import { keyOfRow } from '../mapping/row-key.ts';
import { runLoadHooks } from '../orm/entities.ts';
import { isKeyAtFault } from '../reads/bad-key.ts';
import type { QueryText } from '../reads/query-texts.ts';
import type { Attempt } from './attempt.ts';
import { showIfForbidden } from './refusals.ts';
import { Want } from './want.ts';
import { isSameRow, staleness } from './workspace.ts';

/** Null where there is no such row, and undefined where it takes the unit's own transaction to tell. */
type Loaded = object | null | undefined;

/** The row's entity, as this unit has it. */
export async function loadRow(attempt: Attempt, want: Want): Promise<object | null> {
  const { workspace, footing, fate } = attempt;
  const { table } = want.selection;
  fate.assertOpen();
  // The row may be one that this unit has created or removed.
  if (workspace.manager.hasPendingRows(table.meta)) await attempt.flushPending();
  let entity: Loaded;
  try {
    if (footing.mayShare && !footing.heldBack.mayChangeAnswer(want)) {
      if (footing.hasLockedFirst(want)) want.lock = 'write';
      const seen = workspace.named(want.name);
      const isKnown =
        seen?.want.selection === want.selection && (want.lock === 'none' || seen.want.lock === 'write');
      if (seen?.inserted) entity = want.selection.rows.conditions.length > 0 ? undefined : seen.entity;
      else if (isKnown) entity = seen.entity ?? null;
      else entity = take(attempt, want, await footing.shared.fetch(want));
    }
    if (entity === undefined) entity = await (await footing.alone([want])).load(want);
  } catch (error) {
    if (footing.isAlone || !(await isKeyAtFault(error, attempt.resources.reader, want.selection, want.key)))
      fate.doom(showIfForbidden(error, table));
    return null;
  }
  if (entity && table.listeners.onLoad) await runLoadHooks(workspace.em);
  return entity;
}

function take({ workspace, footing }: Attempt, want: Want, row: StoredRow | null | undefined): Loaded {
  const seen = workspace.named(want.name);
  if (row === undefined || footing.isAlone || (seen && seen.want.selection.table !== want.selection.table))
    return undefined;
  if (!row || !seen?.entity) return workspace.load(want, row).entity ?? null;
  if (want.lock === 'write' && !isSameRow(want.selection.table, seen.row, row)) throw staleness(seen);
  if (want.lock === 'write') seen.want = want;
  return seen.entity;
}

/** The rows of a query, with all that this unit has changed so far. */
export async function queryRows(
  attempt: Attempt,
  selection: Selection,
  text: QueryText,
): Promise<readonly StoredRow[]> {
  const { resources, workspace, footing, fate } = attempt;
  const { shared, heldBack } = footing;
  fate.assertOpen();
  const untouched = (): boolean =>
    !shared.isInBatch && heldBack.promised.length === 0 && !workspace.manager.hasChanges();
  if (footing.mayShare) {
    const rows = await shared
      .inTurn(async () => (untouched() ? resources.reader.bySql(selection, text) : undefined))
      .catch((error: unknown) => fate.rethrow(error));
    if (rows) return rows;
  }
  await attempt.flushAll();
  return (await attempt.run(text.statement)).stored;
}

/** The entities for rows that `queryRows` gave. */
export async function entitiesOf(
  { workspace, footing: { own } }: Attempt,
  selection: Selection,
  rows: readonly StoredRow[],
): Promise<object[]> {
  const entities = rows.map((row) => {
    const want = new Want(selection, keyOfRow(selection.table, row), 'none');
    return own
      ? own.take(want, row)!
      : (workspace.named(want.name)?.entity ?? workspace.load(want, row).entity!);
  });
  if (selection.table.listeners.onLoad) await runLoadHooks(workspace.em);
  return entities;
}
