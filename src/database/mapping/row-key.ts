import type { Platform } from '@mikro-orm/core';
import { UsageError } from '../../core/usage-error.ts';
import type { Column, Table } from '../catalog/table.ts';
import type { Statement } from '../connections/driver.ts';
import { arrayText, toParameter } from '../connections/protocol/parameters.ts';
import type { StoredRow } from '../connections/result.ts';
import { keyValuesOf } from '../orm/entities.ts';
import { columnText, fitsInteger, isCalendarDay, isStorableText, UUID } from './column-text.ts';

type KeyPart = string | number | bigint | boolean | Date | Uint8Array;

/** A primary key. A compound one is a list, in the order of the entity's properties. */
export type Key = KeyPart | readonly KeyPart[];

/** A key as PostgreSQL reads it: each column's text, joined by NUL, which no text can hold. */
export type RowKey = string;

type Keyed = Pick<Table, 'keyColumns'>;

const SEPARATOR = '\0';

/**
 * Gives undefined if no row can have the key, so that one client's malformed id never fails a query that others share.
 */
export function parseKey(table: Table, key: unknown): RowKey | undefined {
  const { keyColumns, keyProperties, platform } = table;
  const isList =
    Array.isArray(key) && !(keyColumns.length === 1 && isArray(keyColumns[0]!) && !Array.isArray(key[0]));
  const given = isList ? key.length : 1;
  if (table.isKeyless)
    throw new UsageError(`${table.meta.className} has no key. Read it with db.find() or db.page().`);
  if (given !== keyColumns.length) {
    const names = table.meta.primaryKeys.join(', ');
    throw new UsageError(`The key of ${table.meta.className} is [${names}], but ${given} values were given.`);
  }
  let rowKey = '';
  for (let index = 0; index < given; index += 1) {
    const column = keyColumns[index]!;
    const part: unknown = isList ? key[index] : key;
    if (part == null) return undefined;
    const type =
      column.type === 'bytea' && typeof part === 'string' && part.startsWith('\\x')
        ? undefined
        : keyProperties[index]?.customType;
    const text = keyText(column, type?.convertToDatabaseValue(part, platform) ?? part, platform);
    if (text === undefined || !fitsColumn(column, text)) return undefined;
    rowKey += (index > 0 ? SEPARATOR : '') + (column.type === 'uuid' ? text.toLowerCase() : text);
  }
  return rowKey;
}

function keyText(column: Column, value: unknown, platform: Platform): string | undefined {
  return Array.isArray(value) && isArray(column)
    ? (toParameter(value) as string)
    : columnText(value, platform);
}

/** Gives undefined while the database has yet to generate the key. */
export function keyOfEntity(table: Table, entity: object): RowKey | undefined {
  return parseKey(table, keyValuesOf(entity));
}

export function keyOfRow({ keyColumns }: Table, { layout, texts }: StoredRow): RowKey {
  return keyColumns.map(({ name }) => texts[layout.names.indexOf(name)]).join(SEPARATOR);
}

export function keyOfParts(texts: readonly string[]): RowKey {
  return texts.join(SEPARATOR);
}

export function keyParts(key: RowKey): string[] {
  return key.split(SEPARATOR);
}

/** Checks a text against the common key types. For any other type, PostgreSQL decides. */
export function fitsColumn({ type }: Column, text: string): boolean {
  return fitsInteger(type, text) ?? (type === 'uuid' ? UUID.test(text) : isStorableText(text));
}

/** Tells whether the table is plain, and PostgreSQL is sure to accept this key and to print it unchanged. */
export function isPlainKey({ plain, keyColumns }: Table, key: RowKey): boolean {
  return plain && keyColumns.every(({ type }, i) => type !== 'date' || isCalendarDay(keyParts(key)[i]!));
}

/** Gives a name that identifies a row across all tables. Rows are locked in the order of these names. */
export function rowName({ facts }: Table, key: RowKey): string {
  return facts.oid + SEPARATOR + key;
}

/**
 * The arguments of `unnest` for `keyParameters`. The sub-select hides the number of keys from the planner, which then
 * keeps one plan for all batches. The array has the column's type, as a policy lets no index be used through a cast.
 */
export function keyArrays({ keyColumns }: Keyed, taken = 0): string[] {
  return keyColumns.map(
    (column, i) => `(select $${taken + i + 1}::${isArray(column) ? 'text' : column.type}[])`,
  );
}

/** Gives the SQL that turns an item of `keyArrays` into a value of its column. */
export function keyValue(column: Column, item: string): string {
  return isArray(column) ? `${item}::${column.type}` : item;
}

export function keyParameters({ keyColumns }: Keyed, keys: readonly RowKey[]): string[] {
  if (keyColumns.length === 1) return [arrayText(keys)];
  const parts = keys.map(keyParts);
  return keyColumns.map((_, index) => arrayText(parts.map((part) => part[index]!)));
}

/** The statement fails if the key's columns can't hold the key. It reads no row. */
export function castKey(table: Table, key: RowKey): Statement {
  const values = table.keyColumns.map((column, i) => keyValue(column, `k${i}`));
  const names = table.keyColumns.map((_, i) => `k${i}`);
  return {
    sql: `select ${values.join(', ')} from unnest(${keyArrays(table).join(', ')}) as wanted(${names.join(', ')})`,
    parameters: keyParameters(table, [key]),
  };
}

function isArray({ type }: Column): boolean {
  return type.endsWith('[]');
}
