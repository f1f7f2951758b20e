import { BigIntType } from '@mikro-orm/core';
import { isPlainObject } from '../../core/values/plain-data.ts';
import type { Column, Table } from '../catalog/table.ts';
import type { Statement } from '../connections/driver.ts';
import { fitsColumn, keyArrays, keyOfParts, keyParameters, type RowKey } from '../mapping/row-key.ts';
import { type Fields, isToOne } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import type { Builder } from '../orm/query-builder.ts';
import { type KeyRange, nameOf } from './keyset.ts';

/**
 * A query with its values taken out: those that `where` compares columns with, such as a parent's id, and those of its
 * cursor. All callers of such a query can then share one SQL text, one plan and one statement.
 */
export interface Match {
  /** Matches that differ only in `key` and `rest` have equal ids. */
  readonly id: string;
  /** The columns of `where`, followed by those of the cursor. */
  readonly keyColumns: readonly Column[];
  readonly key: RowKey;
  readonly rest: Condition | undefined;
  readonly range: KeyRange | undefined;
}

/** For these types, `fitsColumn` knows every value that PostgreSQL would refuse. */
const MATCHED = /^(smallint|integer|bigint|uuid|text|character varying)$/;

const matchable = new WeakMap<Table, ReadonlyMap<string, Column>>();

/** Finds the properties whose values go to the database without conversion. */
function matchableIn(table: Table): ReadonlyMap<string, Column> {
  let columns = matchable.get(table);
  if (columns) return columns;
  const pairs = table.meta.props.flatMap((prop): [string, Column][] => {
    const [column, ...more] = table.columnsOf(prop);
    const isColumn =
      prop.kind === 'scalar' || (isToOne(prop) && prop.owner && !prop.targetKey && !prop.where);
    const isAsGiven = !prop.formula && (!prop.customType || prop.customType.constructor === BigIntType);
    return column && more.length === 0 && isColumn && isAsGiven && MATCHED.test(column.type) && !table.builder
      ? [[prop.name, column]]
      : [];
  });
  matchable.set(table, (columns = new Map(pairs)));
  return columns;
}

/** Gives undefined unless `where` consists of simple equalities whose values the columns are sure to accept. */
export function matchOf(table: Table, where: Condition, range: KeyRange | undefined): Match | undefined {
  if (!isPlainObject(where) || Object.getOwnPropertySymbols(where).length > 0) return undefined;
  const keyColumns: Column[] = [];
  const texts: string[] = [];
  let id = '';
  for (const name in where) {
    if (name === '$and') continue;
    const column = matchableIn(table).get(name);
    const value = (where as Fields)[name];
    if (
      !column ||
      (typeof value !== 'string' && typeof value !== 'number') ||
      !fitsColumn(column, String(value))
    )
      return undefined;
    id += `${column.index} `;
    keyColumns.push(column);
    texts.push(String(value));
  }
  if (range) {
    if (!range.columns.every(({ type }) => MATCHED.test(type))) return undefined;
    id += range.sql;
    keyColumns.push(...range.columns);
    texts.push(...range.values);
  }
  if (texts.length === 0) return undefined;
  const { $and } = where as Fields;
  return {
    id,
    keyColumns,
    key: keyOfParts(texts),
    rest: $and ? ({ $and } as Condition) : undefined,
    range,
  };
}

/** Adds the match's conditions with placeholders, which `forEachMatch` fills in. */
export function matching(query: Builder, { keyColumns, range }: Match): Builder {
  let next = keyColumns.length - (range?.columns.length ?? 0);
  const conditions = keyColumns.slice(0, next).map((column, i) => `${nameOf(column)} = wanted.k${i}`);
  if (range) conditions.push(range.sql.replaceAll(/(?<!\\)\?/g, () => `wanted.k${next++}`));
  return query.andWhere(conditions.join(' and ')) as Builder;
}

/** Runs a `matching` query for each key. Each row ends with its key's position. */
export function forEachMatch(one: Statement, match: Match, keys: readonly RowKey[]): Statement {
  const { parameters = [] } = one;
  const names = match.keyColumns.map((_, i) => `k${i}`).join(', ');
  return {
    ...one,
    sql: `select found.*, wanted.n::int - 1 as breakwater_position
      from unnest(${keyArrays(match, parameters.length).join(', ')}) with ordinality as wanted(${names}, n), lateral (${one.sql}) as found`,
    parameters: [...parameters, ...keyParameters(match, keys)],
  };
}
