import type { EntityKey, FilterQuery } from '@mikro-orm/core';
import { badInput } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Row } from '../connections/driver.ts';
import { isBadValue } from '../connections/failures.ts';
import { columnText, fitsColumn } from '../mapping/row-key.ts';
import { ALIAS, type Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { Column, Table } from '../mapping/table.ts';
import type { QueryTexts } from './query-texts.ts';
import type { Reader } from './reader.ts';

export interface PageRequest<Entity> {
  readonly where?: FilterQuery<Entity>;
  /** Properties that are never null. The primary key always follows, to break ties. Default: the key alone. */
  readonly by?: readonly EntityKey<Entity>[];
  /** Default `asc`. */
  readonly direction?: 'asc' | 'desc';
  /** From 0 to `maxFirst`. Default 20. */
  readonly first?: number | null;
  readonly after?: string | null;
  /** Default 100. */
  readonly maxFirst?: number;
}

export interface PageInfo {
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
  readonly startCursor: string | null;
  readonly endCursor: string | null;
}

/** Cursors are made only if they are asked for. */
export class Page<Node> {
  readonly nodes: Node[];
  readonly #cursorAt: (index: number) => string;
  readonly #neighbours: Pick<PageInfo, 'hasNextPage' | 'hasPreviousPage'>;

  constructor(
    nodes: Node[],
    cursorAt: (index: number) => string,
    neighbours: Pick<PageInfo, 'hasNextPage' | 'hasPreviousPage'>,
  ) {
    this.nodes = nodes;
    this.#cursorAt = cursorAt;
    this.#neighbours = neighbours;
  }

  get edges(): { cursor: string; node: Node }[] {
    return this.nodes.map((node, index) => ({ cursor: this.#cursorAt(index), node }));
  }

  get pageInfo(): PageInfo {
    const count = this.nodes.length;
    const cursorAt = (index: number): string | null => (count > 0 ? this.#cursorAt(index) : null);
    return { ...this.#neighbours, startCursor: cursorAt(0), endCursor: cursorAt(count - 1) };
  }
}

export async function readPage(
  { reader, texts, selection }: { reader: Reader; texts: QueryTexts; selection: Selection },
  { where = {}, by = [], direction = 'asc', first: asked, after, maxFirst = 100 }: PageRequest<Fields>,
): Promise<Page<Fields>> {
  const first = asked ?? 20;
  if (!Number.isInteger(first) || first < 0 || first > maxFirst)
    throw badInput('first', `must be from 0 to ${maxFirst}`);
  const columns = sortColumns(selection.table, by);
  const descending = direction === 'desc';

  const text = texts.get(selection, ['page', where, by, descending, first, after], () => {
    const names = columns.map(({ quoted }) => `"${ALIAS}".${quoted}`);
    const query = selection.query(where);
    if (after != null) {
      // A comparison of rows, which an index on the same columns answers at any depth.
      const places = columns.map(() => '?').join(', ');
      query.andWhere(
        `(${names.join(', ')}) ${descending ? '<' : '>'} (${places})`,
        decodeCursor(after, columns),
      );
    }
    const order = Object.fromEntries(
      columns.map(({ name }) => [`${ALIAS}.${name}`, descending ? 'desc' : 'asc']),
    );
    return query
      .orderBy(order)
      .limit(first + 1)
      .getFormattedQuery();
  });

  const { rows, snapshots } = await reader.bySql(selection, text).catch((error: unknown) => {
    throw after != null && isBadValue(error) ? badCursor() : error;
  });
  return new Page(snapshots.slice(0, first), (index) => encodeCursor(rows[index] as Row, columns), {
    hasNextPage: rows.length > first,
    hasPreviousPage: after != null,
  });
}

function sortColumns({ meta, columns, keyColumns }: Table, by: readonly string[]): readonly Column[] {
  if (by.length === 0) return keyColumns;
  const leading = by.flatMap((name) => {
    const prop = meta.properties[name];
    if (prop && !prop.nullable && prop.fieldNames.every((field) => columns.has(field)))
      return prop.fieldNames.map((field) => columns.get(field) as Column);
    throw new UsageError(
      `db.page() sorts by columns of the entity's own table that are never null, which ${meta.className}.${name} is not.`,
    );
  });
  return [...new Set([...leading, ...keyColumns])];
}

/** From the row's own text: a `Date` would drop a timestamp's microseconds, and the next page would skip rows. */
function encodeCursor(row: Row, columns: readonly Column[]): string {
  return Buffer.from(JSON.stringify(columns.map(({ name }) => columnText(row[name])))).toString('base64url');
}

function decodeCursor(cursor: string, columns: readonly Column[]): string[] {
  let values: unknown;
  try {
    values = JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    throw badCursor();
  }
  const fits = (value: unknown, index: number): boolean =>
    typeof value === 'string' && fitsColumn(columns[index] as Column, value);
  if (Array.isArray(values) && values.length === columns.length && values.every(fits))
    return values as string[];
  throw badCursor();
}

function badCursor(): Error {
  return badInput('after', 'is not a cursor from this list');
}
