import { type EntityName, helper, type RequiredEntityData, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { runInScope, type Scope } from '../../core/scope.ts';
import { bindEntityManager } from '../bind-entity-manager.ts';
import type { Row } from '../connections/driver.ts';
import type { KnownView } from '../mapping/view.ts';
import { type Key, keyOf, parseKey, type RowKey } from '../mapping/row-key.ts';
import type { Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { Table } from '../mapping/table.ts';
import type { Resources } from '../resources.ts';
import { enforceRules } from '../rules/entity-rules.ts';
import type { Transaction } from '../transaction.ts';
import { HeldRows, type WantedRows } from './held-rows.ts';
import { RowLocks } from './row-locks.ts';
import { Session, type SessionOptions } from './session.ts';
import { takeOverUpdates, type WriteUpdates } from './write-updates.ts';

export interface AttemptOptions extends Pick<SessionOptions, 'lockMs'> {
  readonly view: KnownView;
  readonly deadline: number;
  /** Collects the rows that this attempt tried to write, for a later one to lock first. */
  readonly wanted?: WantedRows;
  /** For work that never flushes: its entities needn't be watched from the moment they are loaded. */
  readonly unguarded?: boolean;
}

/** One transaction with its own entity manager. Units of work and batches of updates both write through it. */
export class Attempt implements Transaction {
  readonly resources: Resources;
  readonly view: KnownView;
  readonly session: Session;
  readonly held: HeldRows;
  readonly writeUpdates: WriteUpdates;
  readonly #em: EntityManager;
  readonly #locks: RowLocks;
  readonly #beforeCommit: (() => Promise<unknown>)[] = [];
  readonly #afterCommit: (() => void)[] = [];
  #committed = false;
  #doomedBy: { error: unknown } | undefined;

  constructor(
    resources: Resources,
    { view, deadline, lockMs, wanted = new Map(), unguarded }: AttemptOptions,
  ) {
    this.resources = resources;
    this.view = view;
    this.session = new Session(resources, { settings: view.settings, lockMs });
    this.#em = bindEntityManager(unguarded ? resources.em : resources.guardedEm, this.session, view);
    this.#locks = new RowLocks(resources, this.session, deadline);
    this.held = new HeldRows(resources, this.session, this.#locks, wanted);
    this.writeUpdates = takeOverUpdates(this.#em, this.session, resources.catalog);
    if (!unguarded) resources.flushGuard.watch(this.#em, this.held);
  }

  /** Stays true after a rollback, so that what is left of failed work can't act on its own. */
  get open(): boolean {
    return !this.#committed;
  }

  get em(): EntityManager {
    this.session.assertOpen();
    return this.#em;
  }

  /** Commits what `work` has written. Flushing is up to `work`. */
  async run<T>(scope: Scope, work: () => Promise<T>): Promise<T> {
    const inside = async (): Promise<T> => {
      const result = await work();
      while (!this.#doomedBy && this.#beforeCommit.length > 0) {
        for (const hook of this.#beforeCommit.splice(0)) await hook();
        await this.#em.flush();
      }
      if (this.#doomedBy) throw this.#doomedBy.error;
      return result;
    };
    const result = await this.session
      .transact(() => this.within(scope, inside))
      .finally(() => this.#locks.release());
    this.#committed = true;
    for (const hook of this.#afterCommit) {
      try {
        hook();
      } catch (error) {
        scope.runtime.events.emit('background.failed', { source: 'afterCommit', error });
      }
    }
    return result;
  }

  within<T>(scope: Scope, work: () => T): T {
    return runInScope({ ...scope, transaction: this }, work);
  }

  /** An entity's hook may read while a flush is running. */
  async flushUnlessFlushing(): Promise<void> {
    if (!this.resources.flushGuard.isFlushing(this.#em)) await this.em.flush();
  }

  /** A nested unit of work. Its half-made changes can't be told from the outer one's, so its failure is final. */
  async join<T>(work: (tx: Transaction) => Promise<T> | T): Promise<T> {
    this.session.assertOpen();
    try {
      return await work(this);
    } catch (error) {
      this.#doomedBy ??= { error };
      throw error;
    }
  }

  async get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Entity | null> {
    const { selection, key } = await this.#locate(entity, id, this.view);
    const row =
      key === undefined ? undefined : (await this.session.run(selection.byKeys([key], 'none'))).rows[0];
    return row ? ((await this.load(selection, row)) as Entity) : null;
  }

  async lock<Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
    view = this.view,
  ): Promise<Entity | null> {
    const { selection, key } = await this.#locate(entity, id, view);
    const nothingRead = this.session.fresh;
    const row = key === undefined ? undefined : await this.held.lock(selection, key);
    if (!row) return null;
    const loaded = await this.load(selection, row);
    if (nothingRead) this.held.trust(loaded);
    else this.held.adopt(loaded, row);
    return loaded as Entity;
  }

  async load(selection: Selection, row: Row): Promise<object> {
    const entity = selection.hydrate(this.#em, row);
    if (selection.hasHooks) await this.#em.getUnitOfWork().dispatchOnLoadEvent();
    return entity;
  }

  /** For entities that have just been written, and whose rows the database may have changed further. */
  async reread(table: Table, entities: readonly object[]): Promise<void> {
    const selection = this.resources.catalog.selectAll(table.meta);
    const { rows } = await this.session.run(selection.byKeys(entities.map(keyOf), 'none'));
    for (const row of rows) selection.hydrate(this.#em, row, true);
  }

  create<Entity extends object>(entity: EntityName<Entity>, data: RequiredEntityData<Entity>): Entity {
    return this.em.create(entity, data as never, { persist: true });
  }

  async insertIfAbsent<Entity extends object>(
    entity: EntityName<Entity>,
    data: RequiredEntityData<Entity>,
  ): Promise<Entity | null> {
    const { em } = this;
    // The new row may refer to ones that are not written yet.
    if (em.getUnitOfWork().getPersistStack().size + em.getUnitOfWork().getRemoveStack().size > 0)
      await em.flush();
    const draft = em
      .fork()
      .create(entity, data as never, { persist: false, processOnCreateHooksEarly: true });
    enforceRules(draft, { created: true, changed: () => true });
    const values = em.getComparator().prepareEntity(draft) as Fields;
    Utils.dropUndefinedProperties(values);

    const meta = helper(draft).__meta;
    const insert = em
      .getDriver()
      .createQueryBuilder(meta.class, undefined, 'write', false)
      .insert(values as never);
    const sql = insert.onConflict().ignore().returning('*').getFormattedQuery();
    const [row] = (await this.session.run({ sql })).rows;
    if (!row) return null;
    const inserted = this.resources.catalog.selectAll(meta).hydrate(em, row);
    this.held.trust(inserted);
    return inserted as Entity;
  }

  remove(entity: object): void {
    this.em.remove(entity);
  }

  async query<Result>(sql: string, parameters?: readonly unknown[]): Promise<Result[]> {
    return (await this.session.run({ sql, parameters, reused: Boolean(parameters?.length) }))
      .rows as Result[];
  }

  beforeCommit(hook: () => Promise<unknown>): void {
    this.session.assertOpen();
    this.#beforeCommit.push(hook);
  }

  afterCommit(hook: () => void): void {
    this.session.assertOpen();
    this.#afterCommit.push(hook);
  }

  async #locate(
    entity: EntityName,
    id: Key,
    view: KnownView,
  ): Promise<{ selection: Selection; key: RowKey | undefined }> {
    const { em } = this;
    const selection = await this.resources.catalog.select(entity, view);
    // The row may be one that this work has created or removed.
    if (em.getUnitOfWork().shouldAutoFlush(selection.table.meta)) await em.flush();
    return { selection, key: parseKey(selection.table, id, em.getPlatform()) };
  }
}
