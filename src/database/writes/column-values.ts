import type { EntityProperty } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { badInput } from '../../core/breakwater-error.ts';
import type { Column, Table } from '../catalog/table.ts';
import type { StoredRow } from '../connections/result.ts';
import { columnText, fitsInteger, isStorableText } from '../mapping/column-text.ts';
import { keepNumerals } from '../mapping/keep-numerals.ts';
import type { ChangeSet } from '../orm/change-sets.ts';
import { type Fields, isToOne, storedState } from '../orm/entities.ts';
import { enforceRules, rulesOf } from '../rules/entity-rules.ts';

export interface ColumnValues {
  readonly columns: Column[];
  readonly values: (string | null)[];
}

/** Throws if a rule refuses the write, and adds what the rules keep up to date. */
export function applyRules(em: EntityManager, { entity, payload }: ChangeSet, created: boolean): void {
  const stamped = rulesOf(entity) && enforceRules(entity, { created, changed: (name) => name in payload });
  if (!stamped) return;
  const state = storedState(em, entity);
  for (const name of stamped) (payload as Fields)[name] = state[name];
}

/**
 * Refuses values that would be changed silently: the protocol replaces half a surrogate pair, and SQL rounds a
 * fraction.
 */
export function refuseUnstorable(table: Table, { meta, payload }: Pick<ChangeSet, 'meta' | 'payload'>): void {
  for (const name in payload) {
    const value: unknown = payload[name];
    if (losesFraction(table, meta.properties[name], value)) throw badInput(name, 'must be a whole number');
    if (typeof value === 'string' && !isStorableText(value))
      throw badInput(name, 'must not hold a NUL character or half of a surrogate pair');
    if (value instanceof Date && Number.isNaN(value.getTime())) throw badInput(name, 'must be a valid time');
  }
}

function losesFraction(table: Table, prop: EntityProperty | undefined, value: unknown, part = 0): boolean {
  if (Array.isArray(value) && prop && isToOne(prop))
    return value.flat(Infinity).some((each, i) => losesFraction(table, prop, each, i));
  if (typeof value !== 'number' || Number.isInteger(value) || !prop || prop.hasConvertToDatabaseValueSQL)
    return false;
  const column = table.columns.get(prop.fieldNames[part]!);
  return column !== undefined && fitsInteger(column.type, String(value)) === false;
}

/**
 * Gives the text for each column that a new row sets or, if the `stored` row is given, that differs from it. Gives
 * undefined if MikroORM must write the row, as when a value is raw SQL.
 */
export function columnValues(
  table: Table,
  changeSet: Pick<ChangeSet, 'meta' | 'payload'>,
  stored?: StoredRow,
): ColumnValues | undefined {
  refuseUnstorable(table, changeSet);
  const { meta, payload } = changeSet;
  const found: ColumnValues = { columns: [], values: [] };
  for (const name in payload) {
    const prop = meta.properties[name];
    if (!prop || (prop.kind !== 'scalar' && !isToOne(prop)) || prop.hasConvertToDatabaseValueSQL)
      return undefined;
    const value: unknown = payload[name];
    // As in MikroORM, a new row gets its default in place of a null that it can't hold.
    if (!stored && (value === undefined || (value === null && !prop.nullable))) {
      if (prop.default != null) return undefined;
      continue;
    }
    const { fieldNames } = prop;
    const parts = fieldNames.length === 1 ? [value] : Array.isArray(value) ? value.flat(Infinity) : [];
    if (parts.length !== fieldNames.length) return undefined;

    for (let i = 0; i < parts.length; i += 1) {
      const column = table.columns.get(fieldNames[i]!);
      const text = parts[i] == null ? null : columnText(parts[i], table.platform);
      if (!column || text === undefined || !add(found, column, text, stored)) return undefined;
    }
  }
  return found;
}

/** Adds a column's value. Gives false if two relations share the column and disagree on its value. */
function add(
  { columns, values }: ColumnValues,
  column: Column,
  text: string | null,
  stored?: StoredRow,
): boolean {
  const earlier = columns.indexOf(column);
  if (earlier >= 0) return values[earlier] === text;
  const old = stored?.texts[column.index];
  // NaN differs from itself, so MikroORM takes it for a change.
  if (old === text) return true;
  columns.push(column);
  values.push(
    text !== null && old != null && column.type.startsWith('json') ? keepNumerals(text, old) : text,
  );
  return true;
}
