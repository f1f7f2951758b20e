import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Lock } from '../../catalog/row-set.ts';
import type { Table } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import { covers, type LockRequest } from '../locks/lock-request.ts';
import type { RowNeeds } from '../locks/row-needs.ts';
import type { BufferedWrite } from './buffered-write.ts';
import type { InsertCheck } from './insert-check.ts';
import { WriteShape } from './write-shape.ts';

/**
 * Whether a batch can serve a request: now, after a `fetch`, or only `later`, because the answer depends on its unsent
 * writes.
 */
export type Readiness = 'ready' | 'fetch' | 'later';

interface LockedRow {
  readonly table: Table;
  /** The row after the buffered writes, or undefined if only the database can tell. */
  row: StoredRow | null | undefined;
  lock: Lock;
  /** The selections through which the stored row was found, and whose filters it is therefore known to pass. */
  readonly foundBy: Set<Selection>;
  readonly writtenAs: WriteShape[];
  /** The index of the row's last write in `#writes`. */
  lastWrite: number;
}

/** The rows that one batch has locked, with the buffered writes of its finished units applied to them in memory. */
export class LockedRows {
  readonly #rows = new Map<string, LockedRow>();
  readonly #writes: (BufferedWrite | undefined)[] = [];
  readonly #shapes = new Set<WriteShape>();
  /** The names of the inserted rows, and the table's oid for a new row whose key isn't known yet. */
  readonly #inserted = new Set<string>();

  get writes(): BufferedWrite[] {
    return this.#writes.filter((write) => write !== undefined);
  }

  lockOn({ name }: LockRequest): Lock {
    return this.#rows.get(name)?.lock ?? 'none';
  }

  /** Gives the row for a request. Call it only when the request's readiness is `ready`. */
  rowFor(request: LockRequest): StoredRow | null {
    const locked = this.#rows.get(request.name);
    return (locked?.foundBy.has(request.selection) ? locked.row : request.found) ?? null;
  }

  readiness({ requests, insertCheck }: RowNeeds): Readiness {
    let readiness = insertCheck ? this.readinessOfInsert(insertCheck) : 'ready';
    for (let i = 0; i < requests.length && readiness !== 'later'; i += 1) {
      const own = this.readinessOf(requests[i]!);
      if (own !== 'ready') readiness = own;
    }
    return readiness;
  }

  readinessOf(request: LockRequest): Readiness {
    const { selection, name } = request;
    const locked = this.#rows.get(name);
    if (locked && (locked.row === undefined || locked.table !== selection.table)) return 'later';
    if (locked?.writtenAs.some((shape) => mayAffectSelection(shape, selection))) return 'later';
    if (selection.rows.dependsOnOtherRows)
      for (const shape of this.#shapes) if (mayAffectSelection(shape, selection)) return 'later';
    if (locked?.foundBy.has(selection)) return covers(locked.lock, request.lock) ? 'ready' : 'fetch';
    if (request.foundIn !== this) return 'fetch';
    const mayBeThere =
      !request.found && (this.#inserted.has(name) || this.#inserted.has(selection.table.facts.oid));
    return mayBeThere ? 'later' : 'ready';
  }

  readinessOfInsert({ selection, foundIn }: InsertCheck): Readiness {
    for (const shape of this.#shapes) {
      const use = shape.useOfKeysIn(selection.table);
      if (use === 'free' || use === 'change') return 'later';
    }
    return foundIn === this ? 'ready' : 'fetch';
  }

  /** Records the result of a fetch: the row as the database has it, and the lock that we got on it. */
  receive(request: LockRequest, row: StoredRow | null, lock: Lock): void {
    const { selection, name } = request;
    let locked = this.#rows.get(name);
    if (!row || (!locked && lock === 'none')) {
      request.found = row;
      request.foundIn = this;
      return;
    }
    if (!locked) {
      locked = { table: selection.table, row, lock, foundBy: new Set(), writtenAs: [], lastWrite: -1 };
      this.#rows.set(name, locked);
    }
    if (lock === 'write') locked.lock = lock;
    locked.foundBy.add(selection);
  }

  apply(write: BufferedWrite): void {
    const { shape, name } = write;
    this.#shapes.add(shape);
    if (shape.kind === 'insert') this.#inserted.add(name ?? shape.table.facts.oid);
    const locked = name === undefined ? undefined : this.#rows.get(name);
    const index = this.#writes.push(write) - 1;
    if (!locked) return;

    const earlier = this.#writes[locked.lastWrite];
    const sameRights = !shape.table.facts.readsSettings || earlier?.selection === write.selection;
    if (earlier?.cannotFail && shape.kind === 'update' && sameRights) {
      this.#writes[locked.lastWrite] = undefined;
      this.#writes[index] = combined(earlier, write);
    }
    locked.lastWrite = index;
    locked.row = write.after;
    if (!locked.writtenAs.includes(shape)) locked.writtenAs.push(shape);
  }
}

/** Whether such a write might move a row into the selection, or out of it. */
export function mayAffectSelection({ kind, columns, table }: WriteShape, { rows }: Selection): boolean {
  if (kind !== 'update') return rows.dependsOnOtherRows && rows.dependsOn(table.meta.tableName);
  return columns.some(({ name }) => rows.dependsOn(name));
}

/** Merges two updates of one row into one that has the same effect. */
function combined(earlier: BufferedWrite, later: BufferedWrite): BufferedWrite {
  if (earlier.shape === later.shape) return later;
  const pairs = [earlier, later].flatMap(({ shape, values }) =>
    shape.columns.map((column, i) => [column, values[i] ?? null] as const),
  );
  const values = new Map(pairs);
  return {
    ...later,
    shape: WriteShape.of(later.shape.table, 'update', [...values.keys()]),
    values: [...values.values()],
  };
}
