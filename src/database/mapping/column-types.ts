import { p, type Platform, Type } from '@mikro-orm/core';
import { parse as parseArray } from 'postgres-array';
import { parseJson, stringifyJson } from '../../core/values/exact-json.ts';
import { toParameter } from '../connections/protocol/parameters.ts';
import { columnText } from './column-text.ts';

// MikroORM's own types turn an interval into an object, refuse some times, and lose the nulls and the depth of arrays.

// MikroORM copies a type member by member, so these classes can't have private fields.

type PointOrCircle = { x: number; y: number; radius?: number };

/** `pg` reads a point and a circle into objects, and an oid into a number. */
function spelled(value: unknown): string {
  if (typeof value !== 'object') return String(value as string);
  const { x, y, radius } = value as PointOrCircle;
  return radius === undefined ? `(${x},${y})` : `<(${x},${y}),${radius}>`;
}

class TextColumnType extends Type<string, string> {
  readonly sqlType: string;

  constructor(sqlType: string) {
    super();
    this.sqlType = sqlType;
  }

  override convertToJSValue(value: string): string {
    return value == null ? value : spelled(value);
  }

  override compareAsType(): string {
    return 'string';
  }

  override getColumnType(): string {
    return this.sqlType;
  }
}

/**
 * Each function converts an array's item, given as PostgreSQL's text or as a value that `pg` or the program has made.
 */
const ITEMS = {
  text: spelled,
  number: Number,
  boolean: (item: unknown): boolean => item === true || item === 't',
  bytes: (item: unknown): Buffer =>
    typeof item === 'string' ? Buffer.from(item.slice(2), 'hex') : (item as Buffer),
  time(item: unknown, platform: Platform): Date {
    if (typeof item !== 'string') return item as Date;
    const isZoneless =
      platform.getTimezone() === 'Z' && /:[\d.]+( BC)?$/.test(item) && !/[+-]\d\d:/.test(item);
    return platform.parseDate(isZoneless ? `${item}Z` : item);
  },
  json: (item: unknown): unknown => item,
};

export type ItemKind = keyof typeof ITEMS;
type Item<Kind extends ItemKind> = ReturnType<(typeof ITEMS)[Kind]>;

class ArrayColumnType extends Type<unknown, unknown> {
  readonly sqlType: string;
  readonly kind: ItemKind;

  constructor(sqlType: string, kind: ItemKind) {
    super();
    this.sqlType = sqlType;
    this.kind = kind;
  }

  override convertToJSValue(value: unknown, platform: Platform): unknown {
    if (value == null) return value;
    if (this.kind === 'json') return typeof value === 'string' ? parseArray(value, parseJson) : value;
    const read = (item: unknown): unknown =>
      Array.isArray(item) ? item.map(read) : item === null ? null : ITEMS[this.kind](item, platform);
    return read(typeof value === 'string' ? parseArray(value) : value);
  }

  override convertToDatabaseValue(value: unknown, platform: Platform): unknown {
    if (!Array.isArray(value)) return value;
    // The lists are sent as they are nested, so PostgreSQL refuses those that are not rectangular.
    const text = (item: unknown): unknown => {
      if (item == null) return null;
      if (this.kind === 'json') return stringifyJson(item);
      return Array.isArray(item) ? item.map(text) : (columnText(item, platform) ?? stringifyJson(item));
    };
    return toParameter(value.map(text));
  }

  override compareAsType(): string {
    return 'string[]';
  }

  override getColumnType(): string {
    return this.sqlType;
  }
}

type Column<Value> = ReturnType<typeof p.json<Value>>;

/** A column of any type, whose values are text as PostgreSQL spells them. */
export function textColumn(sqlType: string): Column<string> {
  return p.type(new TextColumnType(sqlType)) as never;
}

/** A column of an array type, such as `integer[]`. Its items are text, unless `items` says otherwise. */
export function arrayColumn<Kind extends ItemKind = 'text', Value = Item<Kind>[]>(
  sqlType: string,
  items?: Kind,
): Column<Value> {
  return p.type(new ArrayColumnType(sqlType, items ?? 'text')) as never;
}
