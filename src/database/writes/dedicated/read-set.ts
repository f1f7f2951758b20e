import type { EntityName } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { CatalogSnapshot, Selection } from '../../catalog/catalog-snapshot.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import { gotLock, type Lock } from '../../catalog/row-set.ts';
import { parseRow, type StoredRow } from '../../connections/result.ts';
import { keyOfEntity } from '../../mapping/row-key.ts';
import { type ChangeSet, isChanged, kindOf } from '../../orm/change-sets.ts';
import { assignRow, loadEntity, markWritten, metaOf, onEntityLoad, schemaOf } from '../../orm/entities.ts';
import type { Send } from '../../send.ts';
import type { LockOwner } from '../locks/lock-owner.ts';
import { covers, LockRequest } from '../locks/lock-request.ts';
import { isSameRow, staleRowError, type TrackedRow, type Workspace } from '../workspace.ts';
import { comparedState, isUnchanged, lockByName, lockRows } from './row-checks.ts';

export interface ReadSetDependencies {
  readonly em: EntityManager;
  readonly catalog: Catalog;
}

/**
 * The rows that a unit of work has read, as its dedicated transaction validates them. Validating a row means locking it,
 * reading it again, and ending the attempt if it has changed.
 */
export class ReadSet {
  readonly #dependencies: ReadSetDependencies;
  readonly #workspace: Workspace;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #lens: KnownLens;
  readonly #send: Send;
  readonly #sendLocking: Send;
  readonly #lockedFirst = new Set<string>();
  /** Entities that MikroORM's own queries have loaded, and that the workspace does not track yet. */
  readonly #loaded = new Map<object, TrackedRow['state']>();
  readonly #otherSchemas = new Map<string, Promise<CatalogSnapshot>>();
  /** Every tracked row before this index is locked. */
  #heldUpTo = 0;
  /** A row read before this transaction may come from a batch that has since failed, so even one row needs validating. */
  readonly #sawRowsBefore: boolean;
  #isLoadingItself = false;

  constructor(
    dependencies: ReadSetDependencies,
    owner: LockOwner,
    workspace: Workspace,
    send: Send,
    sendLocking: Send,
  ) {
    this.#dependencies = dependencies;
    this.#workspace = workspace;
    this.#catalogSnapshot = owner.catalogSnapshot!;
    this.#lens = owner.lens;
    this.#send = send;
    this.#sendLocking = sendLocking;
    this.#sawRowsBefore = workspace.trackedRows.length > 0;
  }

  /** Adds every entity that this entity manager loads from now on. */
  trackLoads(em: EntityManager): void {
    onEntityLoad(em, (entity) => {
      if (!this.#isLoadingItself && !this.#workspace.of(entity) && !this.#loaded.has(entity))
        this.#loaded.set(entity, comparedState(em, entity));
    });
  }

  /** Locks rows before the unit reads them, so that those reads need no validation. */
  async lockFirst(requests: readonly LockRequest[]): Promise<void> {
    const found = await lockRows(this.#sendLocking, requests);
    for (const [{ name }, row] of found)
      if (gotLock(row) && !this.#workspace.isTracked(name)) this.#lockedFirst.add(name);
  }

  /** Gives the entity for a row that has just been read under the request's lock, and tracks the row. */
  entityFor(request: LockRequest, row: StoredRow | null): object | undefined {
    const { em } = this.#workspace;
    const { table } = request.selection;
    let tracked = this.#workspace.named(request.name);
    if (!row && !tracked) this.#workspace.load(request, null);
    if (!row) return undefined;
    if (!tracked?.entity) {
      this.#isLoadingItself = true;
      const entity = loadEntity(em, table, parseRow(row));
      this.#isLoadingItself = false;
      const state = this.#loaded.get(entity);
      this.#loaded.delete(entity);
      // The entity may be tracked already under another spelling of its key, or come from one of MikroORM's own
      // queries.
      tracked = this.#workspace.of(entity) ?? this.#workspace.note(request, row, entity, state);
      if (this.#lockedFirst.has(request.name)) tracked.heldLock = 'write';
    }

    if (!tracked.heldLock && request.lock === 'write' && !isUnchanged(this.#dependencies.em, tracked, row))
      throw staleRowError(tracked);
    if (request.lock === 'write') tracked.heldLock = 'write';
    if (tracked.heldLock && tracked.latest && !isSameRow(table, tracked.latest, row))
      this.#catchUp(tracked.entity!, request.selection, row);
    if (tracked.heldLock) tracked.latest = row;
    return tracked.entity;
  }

  /**
   * Takes `lock` on each tracked row that is not locked yet, and a write lock on the rows of `changed`. Throws if a row
   * differs from what the unit read. `only` limits which tracked rows are validated.
   */
  async validate(
    lock: Lock,
    changed: readonly ChangeSet[] = [],
    only?: (tracked: TrackedRow) => boolean,
  ): Promise<void> {
    const workspace = this.#workspace;
    if (lock !== 'none') await this.#noteLoaded();
    const wanted = new Map<TrackedRow, Lock>();
    const upTo = workspace.trackedRows.length;
    for (const tracked of workspace.trackedRows.slice(this.#heldUpTo))
      if (!tracked.heldLock && (only?.(tracked) ?? true)) wanted.set(tracked, lock);
    for (const { entity } of changed) {
      const tracked = workspace.of(entity);
      if (tracked && !covers(tracked.heldLock ?? 'none', 'write')) wanted.set(tracked, 'write');
    }
    if (lock !== 'none' && !only) this.#heldUpTo = upTo;

    const present = [...wanted].filter(([{ row }]) => row !== null);
    const missing = [...wanted].filter(([{ row }]) => row === null);
    await this.#compare(
      present.map(([tracked, wantedLock]) => [tracked, tracked.request.unfiltered(wantedLock)]),
    );
    if (missing.length === 0) return;
    if (lock !== 'none')
      await this.#send([
        lockByName([...missing.map(([{ request }]) => request), ...(await this.#newRows(changed))]),
      ]);
    await this.#compare(
      missing.map(([tracked]) => [
        tracked,
        new LockRequest(tracked.request.selection, tracked.request.key, 'none'),
      ]),
    );
    if (lock !== 'none') for (const [tracked] of missing) tracked.heldLock = lock;
  }

  /** Validates without locks, for a unit that writes nothing. */
  async validateReads(): Promise<void> {
    if (this.#sawRowsBefore || this.#workspace.trackedRows.length > 1) await this.validate('none');
  }

  /** Tracks a row that the unit has just written or locked for writing, which needs no validation. */
  adopt(selection: Selection, entity: object, row: StoredRow | undefined): void {
    const key = keyOfEntity(selection.table, entity);
    this.#loaded.delete(entity);
    if (key === undefined) return;
    const tracked =
      this.#workspace.of(entity) ??
      this.#workspace.note(new LockRequest(selection, key, 'none'), row, entity);
    tracked.latest = row;
    tracked.heldLock = 'write';
  }

  /**
   * Forgets all but the first `count` rows after a rollback to a savepoint, which frees the locks that were taken
   * since.
   */
  forgetSince(count: number): void {
    this.#workspace.forgetSince(count);
    this.#loaded.clear();
    this.#heldUpTo = Math.min(this.#heldUpTo, count);
  }

  selectionOf(entity: object, filtered = false): Promise<Selection> {
    return this.selectionIn(metaOf(entity).class, schemaOf(entity), filtered);
  }

  async selectionIn(type: EntityName, schema: string | undefined, filtered = false): Promise<Selection> {
    let catalogSnapshot = this.#catalogSnapshot;
    if (schema !== undefined && !catalogSnapshot.has(type, schema)) {
      const other =
        this.#otherSchemas.get(schema) ??
        this.#dependencies.catalog.snapshotOfSchema(catalogSnapshot, schema, this.#send);
      this.#otherSchemas.set(schema, other);
      catalogSnapshot = await other;
    }
    return filtered ? catalogSnapshot.select(type, this.#lens) : catalogSnapshot.selectAll(type, this.#lens);
  }

  /** Refreshes the entity of a locked row that the unit's own SQL, or a trigger that it fired, has changed. */
  #catchUp(entity: object, { table }: Selection, row: StoredRow): void {
    const { em } = this.#workspace;
    if (isChanged(em, entity)) return void loadEntity(em, table, parseRow(row));
    assignRow(em, table, entity, parseRow(row));
    markWritten(em, entity);
  }

  async #noteLoaded(): Promise<void> {
    for (const [entity, state] of this.#loaded) {
      const selection = await this.selectionOf(entity);
      const key = keyOfEntity(selection.table, entity);
      if (!this.#loaded.delete(entity) || key === undefined || this.#workspace.of(entity)) continue;
      this.#workspace.note(new LockRequest(selection, key, 'none'), undefined, entity, state);
    }
  }

  async #compare(checks: readonly (readonly [TrackedRow, LockRequest])[]): Promise<void> {
    if (checks.length === 0) return;
    const rows = await lockRows(
      this.#sendLocking,
      checks.map(([, request]) => request),
    );
    for (const [tracked, request] of checks) {
      const row = rows.get(request);
      const isOurs = tracked.heldLock !== undefined || this.#lockedFirst.has(request.name);
      if (!isOurs && !isUnchanged(this.#dependencies.em, tracked, row)) throw staleRowError(tracked);
      if (request.lock !== 'none') tracked.heldLock = request.lock;
      if (request.lock === 'write') tracked.isUnlocked = row !== undefined && !gotLock(row);
      tracked.latest ??= row;
    }
  }

  async #newRows(changeSets: readonly ChangeSet[]): Promise<LockRequest[]> {
    const requests: LockRequest[] = [];
    for (const { entity } of changeSets.filter((changeSet) => kindOf(changeSet) === 'insert')) {
      const selection = await this.selectionOf(entity);
      const key = keyOfEntity(selection.table, entity);
      if (key !== undefined) requests.push(new LockRequest(selection, key, 'write'));
    }
    return requests;
  }
}
