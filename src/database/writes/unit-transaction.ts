import type { EntityName, RequiredEntityData } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type pg from 'pg';
import { notFound } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../catalog/lens.ts';
import type { Lock } from '../catalog/row-set.ts';
import { createUnitPool } from '../client/unit-pool.ts';
import type { Isolation } from '../connections/session/open-transaction.ts';
import { rowCopies, withoutRowCopies } from '../mapping/row-copies.ts';
import { type Key, parseKey } from '../mapping/row-key.ts';
import { restoreSnapshot, snapshotOf } from '../mapping/snapshot.ts';
import type { Fields } from '../orm/entities.ts';
import type { Resources } from '../resources.ts';
import { rulesOf } from '../rules/entity-rules.ts';
import type { Transaction } from '../transaction.ts';
import { userStatement } from '../user-statement.ts';
import { applyChange, AsyncChange, type Change } from './apply-change.ts';
import { loadRow } from './attempt/attempt-reads.ts';
import type { Attempt } from './attempt/attempt.ts';
import { insertIfAbsent } from './attempt/insert-if-absent.ts';
import type { Enlister, Enlistment } from './commit-participant.ts';
import { LockRequest } from './locks/lock-request.ts';

/** The `tx` of one attempt. It also carries out the calls that are made on `db` inside the unit. */
export class UnitTransaction implements Transaction, Enlister {
  readonly resources: Resources;
  readonly attempt: Attempt;
  readonly isolation: Isolation;
  /**
   * This stays true after a rollback, so that leftover async work of a failed attempt throws instead of committing by
   * itself.
   */
  open = true;
  /** The rows that this attempt asked to lock, which a later attempt may lock first. */
  readonly locked: LockRequest[] = [];
  #client: pg.Pool | undefined;
  #updating: Promise<unknown> | undefined;

  constructor(resources: Resources, attempt: Attempt, isolation: Isolation) {
    this.resources = resources;
    this.attempt = attempt;
    this.isolation = isolation;
  }

  get lens(): KnownLens {
    return this.attempt.lens;
  }

  get em(): EntityManager {
    this.attempt.assertOpen();
    return this.attempt.workspace.em;
  }

  get client(): pg.Pool {
    this.attempt.assertOpen();
    return (this.#client ??= createUnitPool(this.attempt));
  }

  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Entity | null> {
    return this.#load(entity, id, 'none', this.attempt.lens) as Promise<Entity | null>;
  }

  lock<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Entity | null> {
    return this.#load(entity, id, 'write', this.attempt.lens) as Promise<Entity | null>;
  }

  create<Entity extends object>(entity: EntityName<Entity>, data: RequiredEntityData<Entity>): Entity {
    this.attempt.assertOpen();
    return this.attempt.workspace.manager.create(entity, this.#own(entity, data)) as Entity;
  }

  insertIfAbsent<Entity extends object>(
    entity: EntityName<Entity>,
    data: RequiredEntityData<Entity>,
  ): Promise<Entity | null> {
    return insertIfAbsent(this.attempt, entity, this.#own(entity, data)) as Promise<Entity | null>;
  }

  remove(entity: object): void {
    if (rowCopies.has(entity))
      throw new UsageError(
        'tx.remove() was given a copy of a row that an earlier step returned. Load the row with tx.lock(), and remove that.',
      );
    this.em.remove(entity);
  }

  async query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> {
    return (await this.attempt.run(userStatement(this.em.getPlatform(), sql, parameters))).rows as Row[];
  }

  beforeCommit(hook: () => Promise<unknown>): void {
    this.attempt.assertOpen();
    this.attempt.beforeCommit.push(hook);
  }

  afterCommit(hook: () => void): void {
    this.attempt.assertOpen();
    this.attempt.afterCommit.push(hook);
  }

  enlist(enlistment: Enlistment): void {
    this.attempt.assertOpen();
    this.attempt.enlistments.push(enlistment);
    if (enlistment.afterCommit) this.attempt.afterCommit.push(enlistment.afterCommit);
    if (enlistment.onlyWithChanges) this.attempt.mode.detectsWrites = true;
  }

  /**
   * Runs a nested unit of work. Its partial changes can't be told from the outer unit's, so its failure fails the whole
   * attempt.
   */
  async join<T>(work: (tx: Transaction) => Promise<T> | T): Promise<T> {
    try {
      return await work(this);
    } catch (error) {
      return this.attempt.status.failWith(error);
    }
  }

  /** Implements `db.get` inside a unit of work, which sees what the unit has changed so far. */
  async snapshot(selection: Selection, id: Key): Promise<Fields | null> {
    const { attempt } = this;
    const key = parseKey(selection.table, id);
    if (key === undefined) return null;
    const request = new LockRequest(selection, key, 'none');
    const known = attempt.workspace.named(request.name)?.entity;
    if (!selection.table.plain || selection.rows.dependsOnOtherRows) await attempt.flushAll();
    else await attempt.flushFor(known);
    const entity = await loadRow(attempt, request);
    return entity && snapshotOf(entity);
  }

  /**
   * Implements `db.update` inside a unit of work. A change that throws is undone, and one that succeeds commits with
   * the unit.
   */
  async update(entity: EntityName, id: Key, change: Change, lens: KnownLens, scope: Scope): Promise<Fields> {
    const locked = await this.#load(entity, id, 'write', lens);
    if (!locked) throw notFound(this.em.getMetadata().get(entity).className);
    const apply = async (): Promise<Fields> => {
      if (lens !== this.lens && (lens.checksWrites || this.lens.checksWrites)) {
        await this.#changeUnder(lens, locked, change, scope);
      } else {
        this.#change(locked, change, scope);
        await this.attempt.flushFor(locked);
      }
      return snapshotOf(locked);
    };
    // Updates run one at a time, because each write reads its row back into the entity.
    if (this.attempt.isInsideFlush) return apply();
    return (this.#updating = this.#updating?.then(apply, apply) ?? apply());
  }

  /** Writes a change by itself, so that it must pass the filters of its own call, and not those of the unit. */
  async #changeUnder(lens: KnownLens, entity: object, change: Change, scope: Scope): Promise<void> {
    const { otherLenses } = await this.attempt.toDedicated();
    await this.attempt.flushFor(entity);
    this.#change(entity, change, scope);
    otherLenses.set(entity, lens);
    await this.attempt.flushFor(entity);
    // Inside a flush, the change is written later.
    if (!this.attempt.isInsideFlush) otherLenses.delete(entity);
  }

  #own<Data>(entity: EntityName, data: Data): Data {
    return withoutRowCopies(data as object, () => this.em.getMetadata().get(entity)) as Data;
  }

  #change(entity: object, change: Change, scope: Scope): void {
    this.attempt.assertOpen();
    const before = snapshotOf(entity);
    try {
      applyChange(this, entity, change, scope);
      rulesOf(entity)?.invariant?.(entity);
    } catch (error) {
      if (error instanceof AsyncChange) this.attempt.status.failWith(error);
      restoreSnapshot(this.attempt.workspace.em, entity, before);
      throw error;
    }
  }

  #load(entity: EntityName, id: Key, lock: Lock, lens: KnownLens): Promise<object | null> {
    try {
      this.attempt.assertOpen();
      const selected = this.attempt.catalogSnapshot.select(entity, lens);
      if (!(selected instanceof Promise)) return this.#loadFrom(selected, id, lock);
      return selected.then((selection) => this.#loadFrom(selection, id, lock));
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  #loadFrom(selection: Selection, id: Key, lock: Lock): Promise<object | null> {
    const key = parseKey(selection.table, id);
    if (key === undefined) return Promise.resolve(null);
    const request = new LockRequest(selection, key, lock);
    if (lock === 'write') this.locked.push(request);
    return loadRow(this.attempt, request);
  }
}
