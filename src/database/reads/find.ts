import type { FilterQuery, QueryOrderMap } from '@mikro-orm/core';
import { UsageError } from '../../core/usage-error.ts';
import type { Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { QueryTexts } from './query-texts.ts';
import type { Reader } from './reader.ts';

export interface FindOptions<Entity> {
  readonly orderBy?: QueryOrderMap<Entity>;
  readonly limit?: number;
}

const MAX_ROWS_WITHOUT_LIMIT = 10_000;

export async function find(
  { reader, texts, selection }: { reader: Reader; texts: QueryTexts; selection: Selection },
  where: FilterQuery<object>,
  { orderBy = {}, limit }: FindOptions<object>,
): Promise<Fields[]> {
  if (limit === 0) return [];
  const text = texts.get(selection, ['find', where, orderBy, limit], () =>
    selection
      .query(where)
      .orderBy(orderBy)
      .limit(limit ?? MAX_ROWS_WITHOUT_LIMIT + 1)
      .getFormattedQuery(),
  );
  const { snapshots } = await reader.bySql(selection, text);
  if (limit !== undefined || snapshots.length <= MAX_ROWS_WITHOUT_LIMIT) return snapshots;
  const { className } = selection.table.meta;
  throw new UsageError(
    `db.find(${className}) matches over ${MAX_ROWS_WITHOUT_LIMIT} rows. Give a limit, or use db.page().`,
  );
}
