import type { KnownLens } from '../../catalog/lens.ts';
import type { Table } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import type { BufferedWrite } from '../batch/buffered-write.ts';
import type { Workspace } from '../workspace.ts';
import { columnsOf, referencesOf } from './references.ts';
import type { RowCheck } from './row-check.ts';
import { givenValues, merged, type RowValues, storedValues } from './row-values.ts';
import { mayLeave, NewRows, wasVisible, WriteRules } from './write-rules.ts';

/** Gives false for the usual update, which sets no reference and leaves alone the columns that the filters read. */
export function mayNeedChecks(write: BufferedWrite, lens: KnownLens, workspace: Workspace): boolean {
  const { kind, table, columns } = write.shape;
  if (kind !== 'update') return kind === 'insert';
  return (
    mayHideRow(write, lens, workspace) ||
    referencesOf(write.selection.catalogSnapshot, table).some((reference) =>
      columns.some(({ name }) => columnsOf(reference).includes(name)),
    )
  );
}

function mayHideRow({ shape, name }: BufferedWrite, lens: KnownLens, workspace: Workspace): boolean {
  const tracked = workspace.named(name!);
  return (
    !tracked ||
    !wasVisible(tracked, lens) ||
    mayLeave(
      tracked.request.selection.rows,
      shape.columns.map((column) => column.name),
    )
  );
}

/** Adds its checks to each of one unit's writes that needs any. */
export async function withChecks(
  writes: readonly BufferedWrite[],
  lens: KnownLens,
  workspace: Workspace,
): Promise<BufferedWrite[]> {
  const newRows = new NewRows(() =>
    writes
      .filter(({ shape }) => shape.kind === 'insert')
      .map((write) => ({ table: write.shape.table, values: valuesOf(write) })),
  );
  const rulesByTable = new Map<Table, WriteRules | undefined>();
  const checked: BufferedWrite[] = [];
  for (const write of writes) {
    const { table } = write.shape;
    const isDue = mayNeedChecks(write, lens, workspace);
    if (isDue && !rulesByTable.has(table))
      rulesByTable.set(table, await WriteRules.of(write.selection, lens, workspace));
    const rules = isDue ? rulesByTable.get(table) : undefined;
    if (!rules) checked.push(write);
    else if (write.shape.kind === 'insert') checked.push(checkedInsert(write, rules, newRows));
    else checked.push(checkedUpdate(write, rules, newRows, workspace, mayHideRow(write, lens, workspace)));
  }
  return checked;
}

function valuesOf({ shape, values }: BufferedWrite): RowValues {
  return givenValues(shape.columns, values);
}

function checkedInsert(write: BufferedWrite, rules: WriteRules, newRows: NewRows): BufferedWrite {
  let row = valuesOf(write);
  const early = rules.references.filter((reference) => rules.canCheck(reference, row));
  const late = rules.references.filter((reference) => !early.includes(reference));
  const before = early.flatMap((reference) => rules.checkReference(reference, row, newRows));
  if (late.length === 0 && rules.isSurelyOwn(row))
    return before.length === 0 ? write : { ...write, checks: { before, after: () => [] } };

  const after = (): RowCheck[] => [
    ...late.flatMap((reference) => rules.checkReference(reference, row, newRows)),
    ...(rules.isSurelyOwn(row) ? [] : rules.checkRow(row)),
  ];
  const receive = (returned: StoredRow): void => {
    row = merged(row, storedValues(returned));
    write.receive!(returned);
  };
  return { ...write, checks: { before, after }, receive: write.receive && receive };
}

function checkedUpdate(
  write: BufferedWrite,
  rules: WriteRules,
  newRows: NewRows,
  workspace: Workspace,
  mayHide: boolean,
): BufferedWrite {
  const given = valuesOf(write);
  const row = merged(storedValues(write.after ?? workspace.named(write.name!)?.latest), given);
  const before = rules
    .referencesIn((name) => given.has(name))
    .flatMap((reference) => rules.checkReference(reference, row, newRows));
  const after = mayHide ? rules.checkRow(row) : [];
  if (before.length + after.length === 0) return write;
  // The check sees the batch's last state, so no later unit of the batch may get the row and put it right.
  const hidesRow = after.some(({ selection }) =>
    [...given.keys()].some((name) => selection.rows.dependsOn(name)),
  );
  return {
    ...write,
    checks: { before, after: () => after },
    cannotFail: false,
    after: hidesRow ? undefined : write.after,
  };
}
