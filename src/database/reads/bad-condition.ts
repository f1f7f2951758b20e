import { isPlainObject } from '../../core/values/plain-data.ts';
import { isBadValue } from '../connections/failures.ts';
import type { Condition } from '../orm/filters.ts';
import type { Builder } from '../orm/query-builder.ts';
import { valueRefused } from '../writes/refusals.ts';
import type { TableReader } from './table-reader.ts';

/**
 * Finds the field of `where` whose value its column's type refuses. PostgreSQL names no column, so each field is tried
 * alone.
 */
export async function badCondition(
  tableReader: TableReader,
  where: Condition,
  cause: unknown,
): Promise<Error | undefined> {
  if (!isBadValue(cause) || tableReader.isInTransaction) return undefined;
  const isRefused = (part: Condition): Promise<boolean> =>
    tableReader
      .rows({ id: ['try', part], build: () => tableReader.selection.rows.query(part).limit(0) as Builder })
      .then(() => false, isBadValue);
  // If the query fails even without `where`, the bad value is in a filter or a setting.
  if (await isRefused({})) return undefined;
  for (const [field, value] of fieldsOf(where))
    if (await isRefused({ [field]: value })) return valueRefused(field, cause);
  return undefined;
}

function fieldsOf(where: unknown): [string, unknown][] {
  if (Array.isArray(where)) return where.flatMap(fieldsOf);
  return Object.entries(isPlainObject(where) ? where : {}).flatMap(([name, value]) =>
    name.startsWith('$') ? fieldsOf(value) : [[name, value]],
  );
}
