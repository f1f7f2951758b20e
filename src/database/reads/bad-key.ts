import type { Table } from '../catalog/table.ts';
import type { Statement } from '../connections/driver.ts';
import { isBadValue } from '../connections/failures.ts';
import { castKey, type RowKey } from '../mapping/row-key.ts';

/**
 * Tells whether a read failed because the key is no value of its column's type, in which case no row can have it. A view,
 * a formula or a policy can raise the same error over a row that exists, so `run` is given a cast of the key alone.
 */
export async function isBadKey(
  error: unknown,
  table: Table,
  key: RowKey,
  run: (statement: Statement) => Promise<unknown>,
): Promise<boolean> {
  return isBadValue(error) && run(castKey(table, key)).then(() => false, isBadValue);
}
