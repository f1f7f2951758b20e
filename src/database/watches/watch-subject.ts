import { copyData } from '../../core/values/plain-data.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import type { StoredRow } from '../connections/result.ts';
import { type Key, parseKey, type RowKey } from '../mapping/row-key.ts';
import type { Fields } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import type { BatchedReader } from '../reads/batched-reader.ts';
import {
  checkFindOptions,
  type FindOptions,
  findQuerySpec,
  rethrowBadCondition,
  withinLimit,
} from '../reads/find.ts';
import type { TableReader } from '../reads/table-reader.ts';

export type WatchedRows = readonly StoredRow[];

/** Where a watch finds its rows. */
export interface WatchSource {
  readonly selection: Selection;
  /** Equal only where `read` sends the same under the same settings. */
  readonly id: string;
  /** Undefined for a find. */
  readonly key: RowKey | undefined;
  readonly read: () => Promise<WatchedRows>;
}

/** What is watched, whoever's lens it is read through. */
export interface WatchSubject<Value> {
  /** Undefined where no row can ever be found. */
  locate(tableReader: TableReader): Promise<WatchSource | undefined>;
  /** Returns if a read's error only says that no row can ever be found. */
  rethrowUnlessEmpty(tableReader: TableReader, error: unknown): Promise<void>;
  valueOf(snapshots: Fields[], tableReader: TableReader): Value;
}

export function rowSubject(reader: BatchedReader, id: Key): WatchSubject<Fields | null> {
  return {
    async locate({ selection }) {
      const key = parseKey(selection.table, id);
      if (key === undefined) return undefined;
      const read = (): Promise<WatchedRows> => reader.byKey(selection, key).then(asRows);
      return { selection, id: sourceId(selection, key), key, read };
    },
    async rethrowUnlessEmpty({ selection }, error) {
      const key = parseKey(selection.table, id);
      if (key === undefined || !(await reader.isBadKey(error, selection, key))) throw error;
    },
    valueOf: (snapshots) => snapshots[0] ?? null,
  };
}

export function findSubject(given: Condition, givenOptions: FindOptions<object>): WatchSubject<Fields[]> {
  checkFindOptions(givenOptions);
  const [where, options] = [copyData(given), copyData(givenOptions)];
  return {
    async locate(tableReader) {
      if (options.limit === 0) return undefined;
      const { selection } = tableReader;
      const text = await tableReader.textOf(findQuerySpec(selection, where, options));
      return {
        selection,
        id: sourceId(selection, text.sql),
        key: undefined,
        read: () => tableReader.rowsOf(text),
      };
    },
    rethrowUnlessEmpty: (tableReader, error) => rethrowBadCondition(tableReader, where)(error),
    valueOf: (snapshots, { selection }) => withinLimit(selection, options, snapshots),
  };
}

export function sourceId({ rows, lens }: Selection, query: string): string {
  return `${rows.id}\0${lens.unfiltered.id}\0${query}`;
}

/** By value, formulas included. */
export function areSameRows(a: WatchedRows, b: WatchedRows): boolean {
  return a === b || (a.length === b.length && a.every((row, i) => hasSameValues(row, b[i]!)));
}

function hasSameValues(a: StoredRow, b: StoredRow): boolean {
  const { names } = a.layout;
  for (let i = 0; i < names.length; i += 1)
    if (a.texts[i] !== b.texts[i] && !names[i]!.startsWith('breakwater_')) return false;
  return true;
}

function asRows(row: StoredRow | null): WatchedRows {
  return row ? [row] : [];
}
