import type { EntityProperty } from '@mikro-orm/core';
import { isPlainObject } from '../../../core/values/plain-data.ts';
import type { Column, Table } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import type { ChangeSet } from '../../orm/change-sets.ts';
import { isToOne } from '../../orm/entities.ts';
import { columnValues } from '../column-values.ts';

/** The text of each column by its name. A column is left out if its value is not known. */
export type RowValues = ReadonlyMap<string, string | null>;

const COMPARED_AS_TEXT = /^(smallint|integer|bigint|uuid|text|character varying)$/;

export function storedValues(row: StoredRow | null | undefined): RowValues {
  return new Map(row?.layout.names.map((name, i) => [name, row.texts[i] ?? null]));
}

export function givenValues(columns: readonly Column[], values: readonly (string | null)[]): RowValues {
  return new Map(columns.map(({ name }, i) => [name, values[i] ?? null]));
}

/** Leaves out each property whose value only the database can tell, such as raw SQL. */
export function payloadValues(
  table: Table,
  { meta, payload }: Pick<ChangeSet, 'meta' | 'payload'>,
): RowValues {
  return new Map(
    Object.entries(payload).flatMap(([name, value]) => {
      const given = columnValues(table, { meta, payload: { [name]: value } });
      return given ? [...givenValues(given.columns, given.values)] : [];
    }),
  );
}

export function merged(earlier: RowValues, later: RowValues): RowValues {
  return later.size === 0 ? earlier : new Map([...earlier, ...later]);
}

/**
 * Tells whether a row is sure to meet a condition, which saves asking PostgreSQL. It knows only that equal texts are
 * equal values, so false means "ask", and not "no".
 */
export function surelyMeets(table: Table, row: RowValues, condition: unknown): boolean {
  if (!isPlainObject(condition) || Object.getOwnPropertySymbols(condition).length > 0) return false;
  return Object.entries(condition).every(([name, wanted]) => {
    const meets = (part: unknown): boolean => surelyMeets(table, row, part);
    if (name === '$and') return Array.isArray(wanted) && wanted.every(meets);
    if (name === '$or') return Array.isArray(wanted) && wanted.some(meets);
    const prop = table.meta.properties[name];
    return prop !== undefined && surelyEquals(table, row, prop, wanted);
  });
}

function surelyEquals(table: Table, row: RowValues, prop: EntityProperty, wanted: unknown): boolean {
  const [column, ...more] = table.columnsOf(prop);
  if (!column || more.length > 0 || !COMPARED_AS_TEXT.test(column.type)) return false;
  if (prop.kind !== 'scalar' && !(isToOne(prop) && prop.owner)) return false;
  const text = exactText(table, prop, wanted);
  return text !== undefined && row.get(column.name) === text;
}

/** Gives the text of a string or a whole number, unless the property's type would store something else for it. */
export function exactText(
  { platform }: Table,
  prop: EntityProperty | undefined,
  value: unknown,
): string | undefined {
  if (typeof value !== 'string' && typeof value !== 'bigint' && !Number.isSafeInteger(value))
    return undefined;
  if (prop?.formula || prop?.hasConvertToDatabaseValueSQL) return undefined;
  const stored: unknown = prop?.customType?.convertToDatabaseValue(value, platform) ?? value;
  return String(stored) === String(value) ? String(value) : undefined;
}
