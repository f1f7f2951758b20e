import { currentScope, type Scope } from '../../core/scope.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import { byPosition } from '../catalog/row-set.ts';
import { isShared } from '../connections/failures.ts';
import type { StoredRow } from '../connections/result.ts';
import type { Waiter } from '../isolate-failures.ts';
import { forSharing } from '../mapping/row-converter.ts';
import type { RowKey } from '../mapping/row-key.ts';
import type { PipelinePlan } from '../pipeline-plan.ts';

/** A read takes one place in a batch, so this bounds how much longer one caller's list can make that batch. */
const MAX_KEYS = 10;

/** A key's row, or a promise of it if the key had to be read again by itself. */
export type KeyResult = StoredRow | null | Promise<StoredRow | null>;

/** Some keys that one request asks of one selection. */
export interface KeyRead extends Waiter {
  readonly selection: Selection;
  readonly scope: Scope | undefined;
  readonly keys: RowKey[];
  /** The result for each of `keys`. */
  readonly rows: Promise<readonly KeyResult[]>;
  hasBegun: boolean;
  resolve(rows: readonly KeyResult[]): void;
}

/** Gathers the look-ups of a list's items, so that they share a promise and a place in the queue. */
export class KeyReads {
  readonly #enqueue: (read: KeyRead) => void;
  /** The newest read of each selection, for as long as further keys may join it. */
  readonly #open = new Map<Selection, KeyRead>();

  constructor(enqueue: (read: KeyRead) => void) {
    this.#enqueue = enqueue;
  }

  /** Gives a read whose last key is this one. */
  join(selection: Selection, key: RowKey): KeyRead {
    const scope = currentScope();
    const open = this.#open.get(selection);
    if (open && open.scope === scope && open.keys.length < MAX_KEYS) {
      open.keys.push(key);
      return open;
    }
    const read = this.#create(selection, scope, key);
    this.#open.set(selection, read);
    this.#enqueue(read);
    return read;
  }

  /** Must be called as a batch begins, because no key may join a query that has started. Gives its number of keys. */
  begin(reads: readonly KeyRead[]): number {
    this.#open.clear();
    let keys = 0;
    for (const read of reads) {
      read.hasBegun = true;
      keys += read.keys.length;
    }
    return keys;
  }

  #create(selection: Selection, scope: Scope | undefined, key: RowKey): KeyRead {
    const { promise: rows, resolve, reject: rejectAll } = Promise.withResolvers<readonly KeyResult[]>();
    const reject = (error: unknown): void => {
      this.#open.delete(selection);
      if (!read.hasBegun || read.keys.length === 1 || isShared(error)) return rejectAll(error);
      // One bad key must not fail the others.
      resolve(read.keys.map((each) => this.#alone(selection, scope, each)));
    };
    const read: KeyRead = { selection, scope, keys: [key], rows, hasBegun: false, resolve, reject };
    return read;
  }

  #alone(selection: Selection, scope: Scope | undefined, key: RowKey): Promise<StoredRow | null> {
    const read = this.#create(selection, scope, key);
    this.#enqueue(read);
    return read.rows.then(([row]) => row ?? null);
  }
}

/** Asks for each distinct key of a selection once. */
export function planKeys(plan: PipelinePlan, reads: readonly KeyRead[]): void {
  for (const [{ rows, lens }, own] of Map.groupBy(reads, ({ selection }): Selection => selection)) {
    const positions = new Map<RowKey, number>();
    const repeated = new Set<number>();
    const positionOf = (key: RowKey): number => {
      const known = positions.get(key);
      if (known === undefined) return positions.set(key, positions.size).size - 1;
      repeated.add(known);
      return known;
    };
    const wanted = own.map(({ keys }) => keys.map(positionOf));
    plan.add(rows.byKeys([...positions.keys()]), lens, ({ stored }) => {
      const found = byPosition(stored);
      for (const position of repeated) found[position] &&= forSharing(found[position]);
      own.forEach((read, i) => read.resolve(wanted[i]!.map((position) => found[position] ?? null)));
    });
  }
}
