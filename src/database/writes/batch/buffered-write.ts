import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Column, Table } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import { spelledAs } from '../../mapping/column-text.ts';
import { isPlainKey, keyOfEntity, type RowKey, rowName } from '../../mapping/row-key.ts';
import { assertRequiredValues, type ChangeSet } from '../../orm/change-sets.ts';
import { type Fields, markInserted } from '../../orm/entities.ts';
import type { LazyManager } from '../../orm/light/lazy-manager.ts';
import { applyRules, type ColumnValues, columnValues } from '../column-values.ts';
import type { WriteChecks } from '../filter-checks/row-check.ts';
import type { TrackedRow } from '../workspace.ts';
import { WriteShape } from './write-shape.ts';

/** A change to one row of a plain table, kept in memory until its batch commits. */
export interface BufferedWrite {
  readonly shape: WriteShape;
  readonly values: readonly (string | null)[];
  /** Its lens has the settings under which the write is sent. */
  readonly selection: Selection;
  /** The row's key, or undefined if the database will generate it. */
  readonly key: RowKey | undefined;
  readonly name: string | undefined;
  /** The row after the write: null if it is deleted, and undefined if only the database can tell. */
  readonly after: StoredRow | null | undefined;
  /** True if nothing can refuse the write, so that it may be merged with a later update of the same row. */
  readonly cannotFail: boolean;
  /** Takes the row as the database stored it. It is undefined if we can predict that row. */
  readonly receive: ((row: StoredRow) => void) | undefined;
  /** What a tenant's filters demand of it, if anything. */
  readonly checks?: WriteChecks;
  /** True for an `insertIfAbsent` whose keys were only predicted to be free. */
  readonly isPredicted?: boolean;
}

/** Stands for an update that would store the values that the row has already. */
export const NO_WRITE = Symbol('no write');

export function insertOf(
  manager: LazyManager,
  selection: Selection,
  changeSet: ChangeSet,
): BufferedWrite | undefined {
  const { table } = selection;
  const { entity } = changeSet;
  applyRules(manager.root, changeSet, true);
  assertRequiredValues(manager.root, entity);
  const given = columnValues(table, changeSet);
  if (!given || given.columns.some(({ isAlwaysIdentity }) => isAlwaysIdentity)) return undefined;

  const { columns, values } = given;
  const returned = table.mapped.filter((column) => {
    const text = values[columns.indexOf(column)];
    return text === undefined || (text !== null && !keepsValue(column, text, storedAs(column, text)));
  });
  const key = table.keyColumns.some((column) => returned.includes(column))
    ? undefined
    : keyOfEntity(table, entity);
  const receive = (row: StoredRow): void => {
    manager.assign(table, entity, row);
    markInserted(entity);
  };
  return {
    shape: WriteShape.of(table, 'insert', columns, returned),
    values,
    selection,
    key,
    name: key === undefined ? undefined : rowName(table, key),
    after: undefined,
    cannotFail: false,
    receive: returned.length > 0 ? receive : undefined,
  };
}

/**
 * Buffers an update, and gives the entity the values that its row is sure to get, such as the next version. Gives
 * undefined if the update can't be buffered.
 */
export function updateOf(
  manager: LazyManager,
  selection: Selection,
  changeSet: ChangeSet,
  { request, latest: before }: TrackedRow,
): BufferedWrite | typeof NO_WRITE | undefined {
  const { table } = selection;
  const { entity } = changeSet;
  applyRules(manager.root, changeSet, false);
  const given = before && columnValues(table, changeSet, before);
  if (!given || given.columns.some((column) => table.keyColumns.includes(column))) return undefined;
  if (given.columns.length === 0) return NO_WRITE;
  raiseVersion(table, given, before);

  const { columns, values } = given;
  const shape = WriteShape.of(table, 'update', columns);
  if (shape.cascades) return undefined;
  const texts = before.texts.slice();
  let known = !table.mapped.some(({ generated }) => generated);
  let cannotFail = shape.unconstrained;
  let respelled = false;
  for (let i = 0; i < columns.length; i += 1) {
    const column = columns[i]!;
    const text = values[i] ?? null;
    const stored = text === null ? null : storedAs(column, text);
    known &&= stored !== undefined;
    cannotFail &&= text === null ? !column.notNull : stored !== undefined && !column.isEnum;
    respelled ||= text !== null && !keepsValue(column, text, stored ?? undefined);
    texts[column.index] = stored ?? null;
  }

  // If the write only respells stored values, the entity would look unchanged, and a retry after a failed batch would
  // skip it.
  const isAsBefore = (column: Column): boolean =>
    column === table.version || texts[column.index] === before.texts[column.index];
  if (known && respelled && columns.every(isAsBefore)) return undefined;

  const receive = (row: StoredRow): void => manager.assign(table, entity, row);
  const after = known ? { layout: before.layout, texts } : undefined;
  if (after && respelled) receive(after);
  else if (after) assignVersion(table, entity, after);
  return {
    shape,
    values,
    selection,
    key: request.key,
    name: request.name,
    after,
    cannotFail,
    receive: after ? undefined : receive,
  };
}

export function deleteOf(selection: Selection, { request }: TrackedRow): BufferedWrite | undefined {
  const shape = WriteShape.of(selection.table, 'delete', []);
  if (shape.cascades || !isPlainKey(selection.table, request.key)) return undefined;
  return {
    shape,
    values: [],
    selection,
    key: request.key,
    name: request.name,
    after: null,
    cannotFail: false,
    receive: undefined,
  };
}

/** An enum either stores a label unchanged or refuses it. */
function storedAs(column: Column, text: string): string | undefined {
  return column.isEnum ? text : spelledAs(column, text);
}

/** Tells whether reading the column back would give the entity the value that it has now. */
function keepsValue({ type }: Column, text: string, stored: string | undefined): boolean {
  return stored === text || (stored !== undefined && type !== 'numeric' && type !== 'uuid');
}

function raiseVersion({ version }: Table, { columns, values }: ColumnValues, before: StoredRow): void {
  if (!version) return;
  // The version can be null in rows that another program inserted.
  const text = before.texts[version.index] ?? '0';
  columns.push(version);
  values.push(String(text.length < 16 ? Number(text) + 1 : BigInt(text) + 1n));
}

function assignVersion(
  { version, meta, platform }: Table,
  entity: Fields,
  { layout, texts }: StoredRow,
): void {
  if (!version) return;
  const value = layout.parsers[version.index]!(texts[version.index]!);
  const { name, customType } = meta.properties[meta.versionProperty]!;
  entity[name] = customType ? customType.convertToJSValue(value, platform) : value;
}
