import type { EntityManager } from '@mikro-orm/postgresql';
import { BreakwaterError, notFound } from '../../../core/breakwater-error.ts';
import { gotLock, type Lock } from '../../catalog/row-set.ts';
import type { Selection } from '../../catalog/selection.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Pipeline, Statement } from '../../connections/driver.ts';
import { isBadValue } from '../../connections/failures.ts';
import { parseRow, type Result, type StoredRow } from '../../connections/result.ts';
import type { Session } from '../../connections/session/session.ts';
import { isPlainKey, keyOfEntity } from '../../mapping/row-key.ts';
import {
  type ChangeSet,
  flushedChangeSets,
  isChanged,
  kindOf,
  takeOverWrites,
  type WriteWithOrm,
} from '../../orm/change-sets.ts';
import { assignRow, onEntityLoad, loadEntity, markWritten, metaOf, schemaOf } from '../../orm/entities.ts';
import { stateBeforeRemoval } from '../../orm/detached-entities.ts';
import { isRefusedKey } from '../../reads/bad-key.ts';
import type { Resources } from '../../resources.ts';
import type { LockOwner } from '../locks/lock-owner.ts';
import { applyRules } from '../column-values.ts';
import { covers, LockRequest } from '../locks/lock-request.ts';
import { isSameRow, type TrackedRow, staleRowError, type Workspace } from '../workspace.ts';
import { writePlainly } from './plain-writes.ts';
import {
  comparedState,
  hasState,
  isUnchanged,
  isLockedByName,
  lockByName,
  lockRows,
  type Send,
} from './row-checks.ts';

interface Parts {
  readonly resources: Resources;
  readonly owner: LockOwner;
  readonly workspace: Workspace;
  readonly session: Session;
}

const SAVEPOINT = 'breakwater_key';

/**
 * The transaction of a unit of work that has one to itself. Nothing is written before every row that the unit has
 * seen is locked, and found to be as it was.
 */
export class DedicatedTransaction {
  readonly session: Session;
  readonly #resources: Resources;
  readonly #owner: LockOwner;
  readonly #workspace: Workspace;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #lens: KnownLens;
  readonly #lockedFirst = new Set<string>();
  /** Loaded by MikroORM's own queries, and not yet in the workspace. */
  readonly #loaded = new Map<object, TrackedRow['state']>();
  readonly #otherSchemas = new Map<string, Promise<CatalogSnapshot>>();
  /** Before this place in the workspace, every row is held. */
  #heldUpTo = 0;
  /** Perhaps in a batch that has failed since, and then even a single row may never have been so. */
  readonly #sawRowsBefore: boolean;
  #wrote = false;
  #taking = false;
  /** Nothing follows this flush, so rows that were only read needn't be kept from other readers. */
  ending = false;

  constructor({ resources, owner, workspace, session }: Parts) {
    this.session = session;
    this.#resources = resources;
    this.#owner = owner;
    this.#workspace = workspace;
    this.#catalogSnapshot = owner.catalogSnapshot!;
    this.#lens = owner.lens;
    this.#sawRowsBefore = workspace.trackedRows.length > 0;
  }

  /** Whether it may have changed a row. */
  get wrote(): boolean {
    return this.#wrote;
  }

  readonly send: Send = (pipeline) => this.session.send(pipeline);

  watch(em: EntityManager): void {
    onEntityLoad(em, (entity) => {
      if (!this.#taking && !this.#workspace.of(entity) && !this.#loaded.has(entity))
        this.#loaded.set(entity, comparedState(em, entity));
    });
    takeOverWrites(em, (changeSets, withOrm) => this.#write(em, changeSets, withOrm));
  }

  /** What the unit reads of these rows from now on needs no comparing. */
  async lockFirst(requests: readonly LockRequest[]): Promise<void> {
    const found = await lockRows(this.#sendLocking, requests);
    for (const [{ name }, row] of found)
      if (gotLock(row) && !this.#workspace.isTracked(name)) this.#lockedFirst.add(name);
  }

  async load(request: LockRequest): Promise<object | null> {
    if (request.lock === 'write' && isLockedByName(request))
      return this.take(request, (await lockRows(this.#sendLocking, [request])).get(request) ?? null) ?? null;
    const row = await this.#lookUp(request);
    if (row && request.lock === 'write' && !gotLock(row)) return null;
    return this.take(request, row ?? null) ?? null;
  }

  /** The entity for a row that has just been read, with `want`'s lock. */
  take(request: LockRequest, row: StoredRow | null): object | undefined {
    const { em } = this.#workspace;
    const { table } = request.selection;
    let tracked = this.#workspace.named(request.name);
    if (!row && !tracked) this.#workspace.load(request, null);
    if (!row) return undefined;
    if (!tracked?.entity) {
      this.#taking = true;
      const entity = loadEntity(em, table, parseRow(row));
      this.#taking = false;
      const state = this.#loaded.get(entity);
      this.#loaded.delete(entity);
      // It may be known by another spelling of its key, or from one of MikroORM's own queries.
      tracked = this.#workspace.of(entity) ?? this.#workspace.note(request, row, entity, state);
      if (this.#lockedFirst.has(request.name)) tracked.heldLock = 'write';
    }

    if (!tracked.heldLock && request.lock === 'write' && !isUnchanged(this.#resources.em, tracked, row))
      throw staleRowError(tracked);
    if (request.lock === 'write') tracked.heldLock = 'write';
    if (tracked.heldLock && tracked.latest && !isSameRow(table, tracked.latest, row))
      this.#catchUp(tracked.entity!, request.selection, row);
    if (tracked.heldLock) tracked.latest = row;
    return tracked.entity;
  }

  /** SQL of the user's own, or MikroORM's. */
  async run(statement: Statement): Promise<Result> {
    await this.readyFor(statement);
    return (await this.session.send([statement]))[0]!;
  }

  /** What must come before such SQL is sent. */
  async readyFor({ sql }: Statement): Promise<void> {
    this.#catalogSnapshot.security.assertGuarded(sql);
    // A SELECT that calls a function may write too, but most don't, so its unit's rows are compared only at the end.
    this.#wrote ||= !/^select (distinct )?("|count\()/.test(sql);
    if (!/^\s*select\b/i.test(sql)) await this.hold('write');
  }

  /** Locks each row that the unit has seen and doesn't hold yet, and throws unless it is unchanged. */
  async hold(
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

    const [missing, present] = [true, false].map((none) =>
      [...wanted].filter(([{ row }]) => (row === null) === none),
    ) as [[TrackedRow, Lock][], [TrackedRow, Lock][]];
    await this.#compare(present.map(([tracked, firmly]) => [tracked, tracked.request.unfiltered(firmly)]));
    if (missing.length === 0) return;
    if (lock !== 'none')
      await this.send([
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

  /** The last check before the commit. */
  async confirm(writesMore: boolean): Promise<void> {
    if (writesMore || this.#wrote) await this.hold('share');
    else await this.confirmReads();
  }

  /** For an answer that writes nothing. */
  async confirmReads(): Promise<void> {
    if (this.#sawRowsBefore || this.#workspace.trackedRows.length > 1) await this.hold('none');
  }

  /** For a row that the unit has inserted. */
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

  /** After a rollback to a savepoint, which frees the locks that were taken since. */
  forgetSince(count: number): void {
    this.#workspace.forgetSince(count);
    this.#loaded.clear();
    this.#heldUpTo = Math.min(this.#heldUpTo, count);
  }

  async selectionOf(entity: object, filtered = false): Promise<Selection> {
    const [{ class: type }, schema] = [metaOf(entity), schemaOf(entity)];
    let catalogSnapshot = this.#catalogSnapshot;
    if (schema !== undefined && !catalogSnapshot.has(type, schema)) {
      const other =
        this.#otherSchemas.get(schema) ??
        this.#resources.catalog.snapshotOfSchema(catalogSnapshot, schema, this.send);
      this.#otherSchemas.set(schema, other);
      catalogSnapshot = await other;
    }
    return filtered ? catalogSnapshot.select(type, this.#lens) : catalogSnapshot.selectAll(type, this.#lens);
  }

  /** A transaction's first locks are waited for without a connection, as far as that can be done. */
  readonly #sendLocking = async (pipeline: Pipeline): Promise<Result[]> => {
    if (!this.session.fresh) return this.session.send(pipeline);
    const { clock } = this.#resources.runtime;
    const results = await this.session.sendPatiently(pipeline, this.#owner.stuckSince);
    for (const queue of this.#owner.heldQueues) queue.progressAt = clock.now();
    return results;
  };

  /** A key that its column's type refuses is one that no row has, and must not spoil the transaction. */
  async #lookUp({ selection, key, lock }: LockRequest): Promise<StoredRow | undefined> {
    const { table, rows } = selection;
    const lookUp = rows.byKeys([key], lock, true);
    const send = lock === 'none' ? this.send : this.#sendLocking;
    if (isPlainKey(table, key)) return (await send([lookUp]))[0]!.stored[0];
    try {
      return (await this.#survive(send, lookUp)).stored[0];
    } catch (error) {
      if (await isRefusedKey(error, table, key, (cast) => this.#survive(this.send, cast))) return undefined;
      throw error;
    }
  }

  /** The transaction goes on if the statement fails over a bad value. */
  async #survive(send: Send, statement: Statement): Promise<Result> {
    const isFirst = this.session.fresh;
    try {
      if (isFirst) return (await send([statement]))[0]!;
      return (
        await send([{ sql: `savepoint ${SAVEPOINT}` }, statement, { sql: `release ${SAVEPOINT}` }])
      )[1]!;
    } catch (error) {
      if (isBadValue(error))
        await (isFirst
          ? this.session.startOver()
          : this.send([{ sql: `rollback to ${SAVEPOINT}; release ${SAVEPOINT}` }]));
      throw error;
    }
  }

  /** The unit's own SQL, or a trigger that it fired, has changed a row that it holds. */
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
      if (!isOurs && !isUnchanged(this.#resources.em, tracked, row)) throw staleRowError(tracked);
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

  async #write(em: EntityManager, changeSets: ChangeSet[], withOrm: WriteWithOrm): Promise<void> {
    const kind = kindOf(changeSets[0]!);
    this.#wrote = true;
    // First, so that no rule refuses on the strength of a stale row.
    await this.hold(this.ending ? 'share' : 'write', [...flushedChangeSets(em), ...changeSets]);
    if (kind !== 'insert') await this.#holdUnread(em, changeSets);
    if (kind !== 'delete') for (const changeSet of changeSets) applyRules(em, changeSet, kind === 'insert');

    const selections: Selection[] = [];
    for (const { entity } of changeSets) selections.push(await this.selectionOf(entity));
    for (const [selection, own] of Map.groupBy(changeSets, (_, i) => selections[i]!)) {
      const rows = await writePlainly(
        { em, workspace: this.#workspace, send: this.send, selection, withOrm },
        own,
      );
      if (kind !== 'delete')
        for (const changeSet of own) this.adopt(selection, changeSet.entity, rows.get(changeSet));
    }
  }

  /**
   * A bare reference can't be stale, but its row may be missing, or another tenant's. A kept entity that is removed can
   * be, and would be so in every attempt.
   */
  async #holdUnread(em: EntityManager, changeSets: readonly ChangeSet[]): Promise<void> {
    const requests = new Map<LockRequest, object>();
    for (const { entity, meta } of changeSets.filter(({ entity }) => !this.#workspace.of(entity))) {
      const selection = await this.selectionOf(entity, this.#lens.filters !== undefined);
      const key = keyOfEntity(selection.table, entity);
      if (key === undefined) throw notFound(meta.className);
      requests.set(new LockRequest(selection, key, 'write'), entity);
    }
    const rows = await lockRows(this.#sendLocking, [...requests.keys()]);
    for (const [request, entity] of requests) {
      const [row, { className }] = [rows.get(request), metaOf(entity)];
      if (!row) throw notFound(className);
      const kept = stateBeforeRemoval(em, entity);
      if (kept && !hasState(this.#resources.em, request.selection.table, row, kept))
        throw new BreakwaterError(
          'CONFLICT',
          `The ${className} has changed since it was read. Read it again.`,
        );
      this.adopt(request.selection, entity, row);
    }
  }
}
