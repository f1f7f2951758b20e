import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Lock } from '../../catalog/row-set.ts';
import type { StoredRow } from '../../connections/result.ts';
import { type RowKey, rowName } from '../../mapping/row-key.ts';

/** A row that a unit of work needs, and how firmly it must be held. */
export class LockRequest {
  readonly selection: Selection;
  readonly key: RowKey;
  readonly name: string;
  lock: Lock;
  /** A batch has found it locked by another process. */
  contended = false;
  /** What a batch found where it took no lock: null if there is no such row. It counts only in `foundIn`. */
  found: StoredRow | null | undefined;
  foundIn: object | undefined;

  constructor(selection: Selection, key: RowKey, lock: Lock) {
    this.selection = selection;
    this.key = key;
    this.name = rowName(selection.table, key);
    this.lock = lock;
  }

  /** The same row whatever the filters say, for comparing it with what was read. */
  unfiltered(lock: Lock): LockRequest {
    const { catalogSnapshot, table, lens } = this.selection;
    return new LockRequest(catalogSnapshot.selectAll(table.meta.class, lens), this.key, lock);
  }
}

export function covers(held: Lock, wanted: Lock): boolean {
  return held === wanted || held === 'write' || wanted === 'none';
}

/** One order for everybody, so that two writers of the same rows can't deadlock. */
export function inLockOrder(requests: Iterable<LockRequest>): LockRequest[] {
  return [...requests].sort((a, b) => (a.name < b.name ? -1 : 1));
}
