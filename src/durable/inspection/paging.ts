import { badInput } from '../../core/breakwater-error.ts';
import { isoOf, type SqlParameters } from './sql.ts';

const CURSOR = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z)_([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

export interface Paging {
  readonly after?: string | undefined;
  readonly limit: number;
  readonly oldestFirst?: boolean;
}

/** SQL for a row's cursor, in a list that is ordered by the column `time` and then by id. */
export function cursorOf(time: string): string {
  return `${isoOf(time, 'US')} || '_' || id`;
}

/** SQL for the condition that a row comes after the cursor in such a list. */
export function isAfterCursor(
  time: string,
  { after, oldestFirst }: Paging,
  parameters: SqlParameters,
): string {
  if (after === undefined) return 'true';
  const [, at = '', id] = CURSOR.exec(after) ?? [];
  if (new Date(at).toJSON()?.slice(0, 19) !== at.slice(0, 19) || at < '0001')
    throw badInput('after', 'must be the `next` of an earlier page');
  return `(${time}, id) ${oldestFirst ? '>' : '<'} (${parameters.add(at)}::timestamptz, ${parameters.add(id, 'uuid')})`;
}

/** `found` has one row more than the limit if there is a further page. */
export function nextCursor(found: readonly { cursor: string }[], limit: number): string | null {
  return found.length > limit ? found[limit - 1]!.cursor : null;
}
