import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Lock } from '../../catalog/row-set.ts';
import type { StoredRow } from '../../connections/result.ts';
import { type RowKey, rowName } from '../../mapping/row-key.ts';

/** A row that a unit of work needs, and the lock that it needs on it. */
export class LockRequest {
  readonly selection: Selection;
  readonly key: RowKey;
  readonly name: string;
  lock: Lock;
  /** True if a batch has found the row locked by another process. */
  contended = false;
  /**
   * What a batch found without taking a lock, or null for no row. It is valid only in the batch whose rows are
   * `foundIn`.
   */
  found: StoredRow | null | undefined;
  foundIn: object | undefined;

  constructor(selection: Selection, key: RowKey, lock: Lock) {
    this.selection = selection;
    this.key = key;
    this.name = rowName(selection.table, key);
    this.lock = lock;
  }

  /** Requests the same row without filters, to compare it with what the unit has read. */
  unfiltered(lock: Lock): LockRequest {
    const { catalogSnapshot, table, lens } = this.selection;
    return new LockRequest(catalogSnapshot.selectAll(table.meta.class, lens), this.key, lock);
  }
}

export function covers(held: Lock, wanted: Lock): boolean {
  return held === wanted || held === 'write' || wanted === 'none';
}

/**
 * Sorts rows into the order in which every transaction locks them, so that two writers of the same rows can't deadlock.
 */
export function inLockOrder(requests: Iterable<LockRequest>): LockRequest[] {
  return [...requests].sort((a, b) => (a.name < b.name ? -1 : 1));
}
