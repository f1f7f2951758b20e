import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Column } from '../../catalog/table.ts';
import type { Statement } from '../../connections/driver.ts';
import { arrayText } from '../../connections/protocol/parameters.ts';
import type { StoredRow } from '../../connections/result.ts';
import { spelledAs } from '../../mapping/column-text.ts';
import { keyOfRow, rowName } from '../../mapping/row-key.ts';
import type { ColumnValues } from '../column-values.ts';
import type { BufferedWrite } from './buffered-write.ts';
import { givenRows, givenValue, WriteShape } from './write-shape.ts';

/**
 * Asks what `insert … on conflict do nothing` would do, so that the insert itself can be buffered. If the insert
 * conflicts after all, its unit runs again in a dedicated transaction and sends the real statement.
 */
export interface InsertCheck {
  readonly selection: Selection;
  readonly shape: WriteShape;
  readonly values: readonly (string | null)[];
  /**
   * The whole new row, or null if a unique key is taken. The result is valid only in the batch whose rows are
   * `foundIn`.
   */
  found?: StoredRow | null;
  foundIn?: object;
}

const queries = new WeakMap<WriteShape, string | null>();

/** Gives undefined if PostgreSQL might refuse the insert before it checks the unique keys. */
export function insertCheckOf(
  selection: Selection,
  { columns, values }: ColumnValues,
): InsertCheck | undefined {
  const shape = WriteShape.of(selection.table, 'insert', columns);
  const fits = (text: string | null, i: number): boolean =>
    text === null ? !columns[i]!.notNull : spelledAs(columns[i]!, text) !== undefined;
  return queryFor(shape) && values.every(fits) ? { selection, shape, values } : undefined;
}

/** Copies the result of `earlier` if that is another check of the same values, and tells whether it did. */
export function reuseResult(insertCheck: InsertCheck, earlier: InsertCheck): boolean {
  const isSame =
    insertCheck !== earlier &&
    insertCheck.shape === earlier.shape &&
    insertCheck.selection === earlier.selection &&
    insertCheck.values.every((value, i) => value === earlier.values[i]);
  if (isSame) [insertCheck.found, insertCheck.foundIn] = [earlier.found, earlier.foundIn];
  return isSame;
}

/** The statement returns the rows that could be inserted, each with its position among `insertChecks`. */
export function checkInserts(shape: WriteShape, insertChecks: readonly InsertCheck[]): Statement {
  const parameters = shape.columns.map((_, i) =>
    arrayText(insertChecks.map(({ values }) => values[i] ?? null)),
  );
  return { sql: queryFor(shape)!, parameters, reused: true, table: shape.table.name };
}

/** Makes the write that inserts exactly the row that was shown to the unit, whether found or predicted. */
export function checkedInsert({ selection, found }: InsertCheck, row: StoredRow): BufferedWrite {
  const { table } = selection;
  const key = keyOfRow(table, row);
  const shape = WriteShape.of(table, 'insert', table.mapped);
  const values = row.texts.slice(0, table.mapped.length);
  return {
    shape,
    values,
    selection,
    key,
    name: rowName(table, key),
    after: row,
    cannotFail: false,
    receive: undefined,
    isPredicted: row !== found,
  };
}

function queryFor(shape: WriteShape): string | null {
  let sql = queries.get(shape);
  if (sql === undefined) queries.set(shape, (sql = buildQuery(shape)));
  return sql;
}

function buildQuery({ table, columns }: WriteShape): string | null {
  const { facts, mapped } = table;
  const given = (name: string): number => columns.findIndex((column) => column.name === name);
  const isKnown = (column: Column): boolean =>
    !column.isDomain &&
    !column.generated &&
    !(column.isAlwaysIdentity && given(column.name) >= 0) &&
    (given(column.name) >= 0 || (column.hasDefault ? column.defaultSql !== null : !column.notNull));
  if (columns.length === 0 || facts.checks || facts.policies || ![...table.columns.values()].every(isKnown))
    return null;

  const free: string[] = [];
  for (const key of facts.uniqueKeys) {
    if (!key) return null;
    // A unique key with a column that is generated or left null is taken to be free.
    if (key.some((name) => given(name) < 0)) continue;
    const match = key.map(
      (name) =>
        `taken.${table.columns.get(name)!.quoted} = ${givenValue(columns[given(name)]!, given(name))}`,
    );
    // OFFSET keeps the planner from reading the whole table for a hash join.
    free.push(`not exists (select from ${table.name} as taken where ${match.join(' and ')} offset 0)`);
  }
  const row = mapped.map((column) => {
    const at = given(column.name);
    return `(${at < 0 ? (column.defaultSql ?? 'null') : givenValue(column, at)})::${column.declaredType} as ${column.quoted}`;
  });
  return `select ${row.join(', ')}, given.n::int - 1 as breakwater_position
    from ${givenRows([], columns)} where ${free.join(' and ') || 'true'}`;
}
