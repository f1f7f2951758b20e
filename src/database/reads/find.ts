import { type QueryOrderMap, raw } from '@mikro-orm/core';
import { badInput } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import { ALIAS } from '../catalog/table.ts';
import type { Fields } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import { type Builder, withEntityOrder } from '../orm/query-builder.ts';
import { badCondition } from './bad-condition.ts';
import type { QuerySpec } from './query-texts.ts';
import type { TableReader } from './table-reader.ts';

export interface FindOptions<Entity> {
  /** The entity's own `orderBy` is applied after this one. */
  readonly orderBy?: QueryOrderMap<Entity> | QueryOrderMap<Entity>[];
  readonly limit?: number | null;
}

const MAX_ROWS_WITHOUT_LIMIT = 10_000;
// These options of `em.find` are refused, because ignoring them would give other rows than the caller asked for.
const MIKRO_ORM_ONLY = ['offset', 'filters', 'schema', 'populate', 'groupBy', 'having', 'lockMode'];

export async function find(
  tableReader: TableReader,
  where: Condition,
  options: FindOptions<object>,
): Promise<Fields[]> {
  checkFindOptions(options);
  if (options.limit === 0) return [];
  const { selection } = tableReader;
  const found = await tableReader
    .rows(findQuerySpec(selection, where, options))
    .catch(rethrowBadCondition(tableReader, where));
  return tableReader.snapshots(withinLimit(selection, options, found));
}

export function checkFindOptions(options: FindOptions<object>): void {
  const { limit } = options;
  for (const name in options)
    if (MIKRO_ORM_ONLY.includes(name))
      throw new UsageError(
        `db.find() has no option "${name}". Use db.page(), db.with(), or em.find() in db.read().`,
      );
  if (limit != null && !(Number.isSafeInteger(limit) && limit >= 0))
    throw badInput('limit', 'must be a whole number from 0');
}

export function findQuerySpec(
  { rows, table }: Selection,
  where: Condition,
  { orderBy, limit }: FindOptions<object>,
): Omit<QuerySpec, 'selection'> {
  return {
    id: ['find', where, orderBy, limit],
    build: () =>
      withEntityOrder(rows.query(where), table.meta, orderBy).limit(
        limit ?? MAX_ROWS_WITHOUT_LIMIT + 1,
      ) as Builder,
  };
}

export function withinLimit<Found extends readonly unknown[]>(
  { table }: Selection,
  { limit }: FindOptions<object>,
  found: Found,
): Found {
  if (limit != null || found.length <= MAX_ROWS_WITHOUT_LIMIT) return found;
  throw new UsageError(
    `db.find(${table.meta.className}) matches over ${MAX_ROWS_WITHOUT_LIMIT} rows. Give a limit, or use db.page().`,
  );
}

export async function count(tableReader: TableReader, where: Condition): Promise<number> {
  const { table } = tableReader.selection;
  const key = table.keyColumns.map(({ quoted }) => `"${ALIAS}".${quoted}`).join(', ') || 'true';
  const [total] = await tableReader
    .rowsWhere(where, {
      id: 'count',
      shape: (query) => query.select(raw(key.replaceAll('?', '\\?'))) as never,
      wrap: (sql, repeats) =>
        `select count(*) from (${repeats ? `select distinct * from (${sql}) as joined` : sql}) as counted`,
    })
    .catch(rethrowBadCondition(tableReader, where));
  return Number(total!.texts[0]);
}

export function rethrowBadCondition(
  tableReader: TableReader,
  where: Condition,
): (error: unknown) => Promise<never> {
  return async (error) => {
    throw (await badCondition(tableReader, where, error)) ?? error;
  };
}
