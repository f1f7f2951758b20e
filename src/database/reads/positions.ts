import { raw } from '@mikro-orm/core';
import type { Column } from '../catalog/table.ts';
import type { Fields } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import type { Builder } from '../orm/query-builder.ts';
import { rethrowBadCondition } from './find.ts';
import { badCursor, nameOf, sortColumns } from './keyset.ts';
import type { TableReader } from './table-reader.ts';

interface Wanted {
  readonly where: Condition;
  readonly by: readonly string[];
  readonly direction: 'asc' | 'desc';
  readonly size: number;
  readonly after: string | null | undefined;
}

interface Found {
  readonly nodes: Fields[];
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
  readonly cursorAt: (index: number) => string;
}

const HAS_ORDER =
  /^(smallint|integer|bigint|numeric|real|double precision|money|boolean|text|character varying|bpchar|(\w+\.)?citext|uuid|bytea|date|time(stamp)? with(out)? time zone|interval|inet|cidr)$/;

/**
 * Reads a page by offset. The order includes the key, or every column if there is none, so that pages don't overlap.
 */
export async function readByPosition(tableReader: TableReader, wanted: Wanted): Promise<Found> {
  const { where, by, direction, size, after } = wanted;
  const { table, rows } = tableReader.selection;
  const skipped = after == null ? 0 : positionIn(after);
  const build = (): Builder => {
    const columns = new Set([
      ...sortColumns(table, by),
      ...(table.isKeyless ? table.mapped : table.keyColumns),
    ]);
    const order = [...columns].map((column) => ({ [raw(sortable(column))]: direction }));
    return rows
      .query(where)
      .orderBy(order as never)
      .limit(size + 1, skipped) as Builder;
  };
  const found = await tableReader
    .rows({ id: ['positions', where, by, direction, size, skipped], build })
    .catch(rethrowBadCondition(tableReader, where));
  return {
    nodes: await tableReader.snapshots(found.slice(0, size)),
    hasNextPage: found.length > size,
    hasPreviousPage: skipped > 0,
    cursorAt: (index) => Buffer.from(`@${skipped + index + 1}`).toString('base64url'),
  };
}

function sortable(column: Column): string {
  return column.isEnum || HAS_ORDER.test(column.type) ? nameOf(column) : `${nameOf(column)}::text`;
}

function positionIn(cursor: string): number {
  const [, digits] = /^@(\d{1,15})$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (digits === undefined) throw badCursor('after');
  return Number(digits);
}
