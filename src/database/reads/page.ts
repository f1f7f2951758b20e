import type { EntityKey, FilterQuery } from '@mikro-orm/core';
import { badInput } from '../../core/breakwater-error.ts';
import { isBadValue } from '../connections/failures.ts';
import type { StoredRow } from '../connections/result.ts';
import type { Fields } from '../orm/entities.ts';
import type { Builder } from '../orm/query-builder.ts';
import { badCondition } from './bad-condition.ts';
import { badCursor, type KeyRange, Keyset, within } from './keyset.ts';
import { readByPosition } from './positions.ts';
import type { TableReader } from './table-reader.ts';

export interface PageRequest<Entity> {
  readonly where?: FilterQuery<Entity>;
  /** The properties to sort by, with null as the greatest value. The primary key always follows, to break ties. */
  readonly by?: readonly EntityKey<Entity>[];
  /** Default `asc`. */
  readonly direction?: 'asc' | 'desc' | 'ASC' | 'DESC' | null;
  /** How many rows to give from the start, from 0 to `maxFirst`. Default 20. */
  readonly first?: number | null;
  readonly after?: string | null;
  /** How many rows to give from the end, or from just before `before`. It can't be combined with `first`. */
  readonly last?: number | null;
  readonly before?: string | null;
  /** The greatest value allowed for `first` and `last`. Default 100. */
  readonly maxFirst?: number;
  /** Makes cursors hold a row's position instead of its values. They always do if the entity has no key. */
  readonly byPosition?: boolean;
}

export interface PageInfo {
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
  readonly startCursor: string | null;
  readonly endCursor: string | null;
}

interface PageSource extends Pick<PageInfo, 'hasNextPage' | 'hasPreviousPage'> {
  cursorAt(index: number): string;
  count(): Promise<number>;
}

/** Cursors are made, and rows counted, only if they are asked for. */
export class Page<Node> {
  readonly nodes: Node[];
  readonly #source: PageSource;
  #total: Promise<number> | undefined;

  constructor(nodes: Node[], source: PageSource) {
    this.nodes = nodes;
    this.#source = source;
  }

  get edges(): { cursor: string; node: Node }[] {
    return this.nodes.map((node, index) => ({ cursor: this.#source.cursorAt(index), node }));
  }

  get pageInfo(): PageInfo {
    const { hasNextPage, hasPreviousPage } = this.#source;
    const { length } = this.nodes;
    const cursorAt = (index: number): string | null => (length > 0 ? this.#source.cursorAt(index) : null);
    return { hasNextPage, hasPreviousPage, startCursor: cursorAt(0), endCursor: cursorAt(length - 1) };
  }

  /** The number of matching rows on all pages. */
  get totalCount(): Promise<number> {
    return (this.#total ??= this.#source.count());
  }
}

const EVERY_ROW = [undefined];

export async function readPage(
  tableReader: TableReader,
  request: PageRequest<Fields>,
  count: () => Promise<number>,
): Promise<Page<Fields>> {
  const { where = {}, by = [], first, after, last, before, maxFirst = 100 } = request;
  const direction = String(request.direction ?? 'asc').toLowerCase();
  if (direction !== 'asc' && direction !== 'desc') throw badInput('direction', 'must be asc or desc');
  if (first != null && last != null) throw badInput('last', "can't be given together with first");
  const backwards = last != null || (first == null && before != null && after == null);
  const size = last ?? first ?? Math.min(20, maxFirst);
  if (!Number.isInteger(size) || size < 0 || size > maxFirst)
    throw badInput(backwards ? 'last' : 'first', `must be from 0 to ${maxFirst}`);

  if (request.byPosition || tableReader.selection.table.isKeyless) {
    if (backwards || before != null)
      throw badInput(
        last == null ? 'before' : 'last',
        "can't be given for this list, which is read from its start",
      );
    const { nodes, ...source } = await readByPosition(tableReader, { where, by, direction, size, after });
    return new Page(nodes, { ...source, count });
  }

  const keyset = new Keyset(tableReader.selection.table, by);
  const later = after == null ? undefined : keyset.past(keyset.read('after', after), direction === 'desc');
  const earlier =
    before == null ? undefined : keyset.past(keyset.read('before', before), direction !== 'desc');
  const [ranges = EVERY_ROW, bound] = backwards ? [earlier, later] : [later, earlier];
  const descending = (direction === 'desc') !== backwards;

  const plainId = `page ${descending} ${size} ${by.join()}`;
  const spec = {
    id: bound ? [plainId, bound.map(({ sql, values }) => [sql, values])] : plainId,
    shape: (query: Builder): Builder =>
      within(query, bound && anyOf(bound))
        .orderBy(keyset.order(descending) as never)
        .limit(size + 1) as Builder,
  };
  let rows: readonly StoredRow[] = [];
  for (const range of ranges) {
    try {
      const found = await tableReader.rowsWhere(where, spec, range);
      rows = rows.length === 0 ? found : [...rows, ...found];
    } catch (error) {
      const mayBeCursor = (after ?? before) != null && isBadValue(error);
      throw (
        (await badCondition(tableReader, where, error)) ??
        (mayBeCursor ? badCursor(after == null ? 'before' : 'after') : error)
      );
    }
    if (rows.length > size) break;
  }

  const shown = backwards ? rows.slice(0, size).reverse() : rows.slice(0, size);
  const nodes = tableReader.snapshots(shown);
  return new Page(nodes instanceof Promise ? await nodes : nodes, {
    hasNextPage: backwards ? before != null : rows.length > size,
    hasPreviousPage: backwards ? rows.length > size : after != null,
    cursorAt: (index) => keyset.cursorOf(shown[index]!),
    count,
  });
}

function anyOf(ranges: readonly KeyRange[]): KeyRange {
  return {
    sql: ranges.map(({ sql }) => `(${sql})`).join(' or ') || 'false',
    values: ranges.flatMap(({ values }) => values),
    columns: ranges.flatMap(({ columns }) => columns),
  };
}
