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

/** The query through which a watch reads its rows, under one lens. */
export interface WatchSource {
  readonly selection: Selection;
  /** Sources have equal ids only if they send the same query under the same settings. */
  readonly id: string;
  /** The key of the watched row, or undefined if a find is watched. */
  readonly key: RowKey | undefined;
  readonly read: () => Promise<WatchedRows>;
}

/** What the caller asked to watch, apart from any lens: one row, or the rows of a find. */
export interface WatchSubject<Value> {
  /** Gives the source under the reader's lens, or undefined if no row can ever match. */
  locate(tableReader: TableReader): Promise<WatchSource | undefined>;
  /** Returns if the read's error only means that no row can ever match, and throws otherwise. */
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
  const where = copyData(given);
  const options = copyData(givenOptions);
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

/** Compares rows by value, including their formulas. */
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
