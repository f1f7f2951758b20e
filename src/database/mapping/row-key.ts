import { helper, type Platform } from '@mikro-orm/core';
import { UsageError } from '../../core/usage-error.ts';
import type { Column, Table } from './table.ts';

type KeyPart = string | number | bigint | Date | Uint8Array;

/** A primary key. A compound one is a list, in the order of the entity's properties. */
export type Key = KeyPart | readonly KeyPart[];

/** A key as PostgreSQL reads it: each column's text, joined by NUL, which no text can hold. */
export type RowKey = string;

const SEPARATOR = '\0';
const INTEGER = /^(0|-?[1-9]\d{0,18})$/;
const INTEGER_BITS: Readonly<Record<string, number>> = { smallint: 16, integer: 32, bigint: 64 };
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Undefined where no row can have that key, so that a stranger's odd id never spoils a shared query. */
export function parseKey(table: Table, key: Key, platform: Platform): RowKey | undefined {
  const parts: readonly unknown[] = Array.isArray(key) ? key : [key];
  if (parts.length !== table.keyColumns.length) {
    const names = table.meta.primaryKeys.join(', ');
    throw new UsageError(
      `The key of ${table.meta.className} is [${names}], but ${parts.length} values were given.`,
    );
  }
  let rowKey = '';
  for (let index = 0; index < parts.length; index += 1) {
    const column = table.keyColumns[index]!;
    const part = parts[index];
    const customType = table.keyProperties[index]?.customType;
    const text =
      part == null ? undefined : columnText(customType?.convertToDatabaseValue(part, platform) ?? part);
    if (text === undefined || !fitsColumn(column, text)) return undefined;
    rowKey += (index > 0 ? SEPARATOR : '') + (column.type === 'uuid' ? text.toLowerCase() : text);
  }
  return rowKey;
}

export function keyOf(entity: object): RowKey {
  return (helper(entity).getPrimaryKeys(true) ?? []).map(columnText).join(SEPARATOR);
}

/** One array for each key column, to be read with `unnest`. */
export function keyParameters(table: Table, keys: readonly RowKey[]): (readonly string[])[] {
  if (table.keyColumns.length === 1) return [keys];
  const parts = keys.map((key) => key.split(SEPARATOR));
  return table.keyColumns.map((_, index) => parts.map((part) => part[index] ?? ''));
}

/** Names a row across tables, and sorts in the order in which rows are locked. */
export function rowName(table: Table, key: RowKey): string {
  return table.name + SEPARATOR + key;
}

/** For the common types. PostgreSQL judges the others. */
export function fitsColumn({ type }: Column, text: string): boolean {
  const bits = INTEGER_BITS[type];
  if (bits)
    return (
      INTEGER.test(text) && (text.length <= bits / 4 || BigInt.asIntN(bits, BigInt(text)) === BigInt(text))
    );
  if (type === 'uuid') return UUID.test(text);
  return !text.includes('\0') && text.isWellFormed();
}

/** Undefined for a value that has no single obvious text, such as an array or an SQL fragment. */
export function columnText(value: unknown): string | undefined {
  switch (typeof value) {
    case 'string':
      return value;
    case 'number':
    case 'bigint':
    case 'boolean':
      return String(value);
    default:
      if (value instanceof Date) return value.toISOString();
      return value instanceof Uint8Array ? `\\x${Buffer.from(value).toString('hex')}` : undefined;
  }
}
