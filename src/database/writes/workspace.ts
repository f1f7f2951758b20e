import type { EntityManager } from '@mikro-orm/postgresql';
import type { Lock } from '../catalog/row-set.ts';
import type { Table } from '../catalog/table.ts';
import type { StoredRow } from '../connections/result.ts';
import { entityData } from '../mapping/row-converter.ts';
import type { Fields } from '../orm/entities.ts';
import type { LazyManager } from '../orm/light/lazy-manager.ts';
import type { LockRequest } from './locks/lock-request.ts';
import { RowChanged, RunAgain } from './retry-policy.ts';

/**
 * A row that a unit of work has read or found missing. The unit's writes may depend on it, so it is validated before
 * the commit.
 */
export interface TrackedRow {
  request: LockRequest;
  /** The row as it was first read. It is undefined if MikroORM read the row, and then `state` has the values. */
  readonly row: StoredRow | null | undefined;
  readonly state: Fields | undefined;
  /** The row with the unit's own writes applied. */
  latest: StoredRow | null | undefined;
  readonly entity: object | undefined;
  /**
   * The lock that a dedicated transaction holds on the row. It is undefined until the row has been validated under that
   * lock.
   */
  heldLock: Lock | undefined;
  /** True if the row was validated for a write, but the role may not lock it. Others can still change it. */
  isUnlocked?: boolean;
  /** True if the unit has inserted the row, so that nobody else can have changed it. */
  inserted: boolean;
}

/** One attempt's entities, and the rows that they were made from. */
export class Workspace {
  readonly manager: LazyManager;
  /** The rows in the order in which the unit first read them. */
  readonly trackedRows: TrackedRow[] = [];
  readonly #byName = new Map<string, TrackedRow>();
  readonly #byEntity = new Map<object, TrackedRow>();

  constructor(manager: LazyManager) {
    this.manager = manager;
  }

  /** Reading this creates the entity manager, if there is none yet. */
  get em(): EntityManager {
    return this.manager.em;
  }

  /**
   * Finds a tracked row by its name. It skips one whose entity the manager has dropped, so that row is loaded and
   * tracked again.
   */
  named(name: string): TrackedRow | undefined {
    const tracked = this.#byName.get(name);
    return tracked?.entity && !this.manager.has(tracked.entity) ? undefined : tracked;
  }

  isTracked(name: string): boolean {
    return this.#byName.has(name);
  }

  of(entity: object): TrackedRow | undefined {
    return this.#byEntity.get(entity);
  }

  /** Creates the row's entity, and tracks the row. */
  load(request: LockRequest, row: StoredRow | null): TrackedRow {
    const { manager } = this;
    const { table } = request.selection;
    const entity = row ? manager.load(table, row, entityData(manager.root, table, row)) : undefined;
    return this.note(request, row, entity);
  }

  note(
    request: LockRequest,
    row: StoredRow | null | undefined,
    entity: object | undefined,
    state?: Fields,
  ): TrackedRow {
    const tracked: TrackedRow = {
      request,
      row: state ? undefined : row,
      state,
      latest: row,
      entity,
      heldLock: undefined,
      inserted: false,
    };
    this.trackedRows.push(tracked);
    if (entity && !this.#byEntity.has(entity)) this.#byEntity.set(entity, tracked);
    if (entity || !this.#byName.has(request.name)) this.#byName.set(request.name, tracked);
    return tracked;
  }

  forgetSince(count: number): void {
    for (const tracked of this.trackedRows.splice(count)) {
      if (this.#byName.get(tracked.request.name) === tracked) this.#byName.delete(tracked.request.name);
      if (tracked.entity && this.#byEntity.get(tracked.entity) === tracked)
        this.#byEntity.delete(tracked.entity);
    }
  }

  /** Whether the unit has found a row of this table missing. */
  missedRowOf(tableName: string): boolean {
    return this.trackedRows.some(
      ({ row, request }) => row === null && request.selection.table.meta.tableName === tableName,
    );
  }
}

/** Compares rows by value, which also protects tables without a version column, and rows that plain SQL has changed. */
export function isSameRow(
  table: Table,
  a: StoredRow | null | undefined,
  b: StoredRow | null | undefined,
): boolean {
  if (a === b || !a || !b) return a === b;
  const ours = (name: string): boolean => !name.startsWith('breakwater_');
  const count = table.builder ? a.layout.names.filter(ours).length : table.mapped.length;
  for (let i = 0; i < count; i += 1) if (a.texts[i] !== b.texts[i]) return false;
  return true;
}

/**
 * Gives the error for a row that has changed. If the unit had asked to lock it, batching let the lock go, so no retry
 * is used up.
 */
export function staleRowError({ request, heldLock }: TrackedRow): Error {
  const message = `A ${request.selection.table.meta.className} was changed by somebody else.`;
  return request.lock === 'write' && !heldLock ? new RunAgain(message) : new RowChanged(message);
}
