import type { EntityName, FilterQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { notFound } from '../core/breakwater-error.ts';
import { createScope, currentScope, type Scope } from '../core/scope.ts';
import { UsageError } from '../core/usage-error.ts';
import { isPlainObject } from '../core/values/plain-data.ts';
import type { CatalogSnapshot, Selection } from './catalog/catalog-snapshot.ts';
import {
  checkedLens,
  DEFAULT_LENS,
  type KnownLens,
  type Lens,
  lensOfManager,
  withFilterSettings,
} from './catalog/lens.ts';
import type { Statement } from './connections/driver.ts';
import {
  asBusy,
  CatalogChanged,
  commitUnknown,
  ConnectionLost,
  DatabaseBusy,
} from './connections/failures.ts';
import type { Db, WatchRows } from './db.ts';
import type { Key } from './mapping/row-key.ts';
import { type Snapshot, snapshotOf } from './mapping/snapshot.ts';
import { currentManager } from './orm/bound-manager.ts';
import type { Fields } from './orm/entities.ts';
import type { Condition } from './orm/filters.ts';
import { count, find, type FindOptions } from './reads/find.ts';
import { getRow } from './reads/get.ts';
import { type Page, type PageRequest, readPage } from './reads/page.ts';
import { readOnlyManager } from './reads/read-only.ts';
import { TableReader } from './reads/table-reader.ts';
import type { Resources } from './resources.ts';
import { StaleEdit } from './rules/track-edits.ts';
import type { Transaction } from './transaction.ts';
import { userStatement } from './user-statement.ts';
import { findSubject, rowSubject } from './watches/watch-subject.ts';
import { Watch } from './watches/watch.ts';
import { applyChange, refuseChangesToOthers } from './writes/apply-change.ts';
import { explainRefusal, showIfForbidden } from './writes/refusals.ts';
import { isolationOf, runUnitOfWork, type Unit, type UnitOptions } from './writes/unit-of-work.ts';
import { UnitTransaction } from './writes/unit-transaction.ts';

/** The pool, the lens and the open unit of work, if any, that one call uses. */
interface Route {
  readonly resources: Resources;
  readonly scope: Scope | undefined;
  readonly lens: KnownLens;
  readonly tx: UnitTransaction | undefined;
}

/** Sends each call into the open unit of work if there is one, and otherwise to the batches of the scope's pool. */
export class DbHandle implements Db {
  readonly #resourcesFor: (scope: Scope | undefined) => Resources;
  readonly #lens: KnownLens;

  constructor(resourcesFor: (scope: Scope | undefined) => Resources, lens = DEFAULT_LENS) {
    this.#resourcesFor = resourcesFor;
    this.#lens = lens;
  }

  get lens(): KnownLens {
    return this.#lens;
  }

  with(lens: Lens): Db {
    const more = withFilterSettings(this.#resourcesFor(undefined).em, checkedLens(lens));
    return new DbHandle(this.#resourcesFor, this.#lens.narrow(more));
  }

  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity> | null> {
    return this.#get(entity, id, false) as Promise<Snapshot<Entity> | null>;
  }

  getOrFail<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity>> {
    return this.#get(entity, id, true) as Promise<Snapshot<Entity>>;
  }

  find<Entity extends object>(
    entity: EntityName<Entity>,
    where: FilterQuery<Entity>,
    options: FindOptions<Entity> = {},
  ): Promise<Snapshot<Entity>[]> {
    return this.#read(entity, (tableReader) => find(tableReader, where as Condition, options)) as Promise<
      Snapshot<Entity>[]
    >;
  }

  count<Entity extends object>(entity: EntityName<Entity>, where?: FilterQuery<Entity>): Promise<number> {
    return this.#read(entity, (tableReader) => count(tableReader, (where ?? {}) as Condition));
  }

  page<Entity extends object>(
    entity: EntityName<Entity>,
    request: PageRequest<Entity>,
  ): Promise<Page<Snapshot<Entity>>> {
    // The total may be read after the unit of work has ended, so it gets a handle that remembers this call's lens.
    const total =
      ({ selection }: TableReader) =>
      (): Promise<number> =>
        new DbHandle(this.#resourcesFor, selection.lens).count(entity, request.where);
    return this.#read(entity, (tableReader) =>
      readPage(tableReader, request as PageRequest<Fields>, total(tableReader)),
    ) as Promise<Page<Snapshot<Entity>>>;
  }

  readonly watch: WatchRows = (entity: EntityName, what: unknown, options: FindOptions<object> = {}) => {
    const route = this.#route();
    const { resources } = route;
    const subject = isPlainObject(what)
      ? findSubject(what as Condition, options)
      : rowSubject(resources.reader, what as Key);
    return new Watch<unknown>(
      resources,
      () => select(route, entity),
      subject,
    ) as AsyncIterableIterator<never>;
  };

  async read<T>(work: (em: EntityManager) => Promise<T>): Promise<T> {
    const { resources, lens, tx } = this.#route();
    await tx?.attempt.flushAll();
    const manager = readOnlyManager(resources, lens, tx?.attempt);
    try {
      return await work(manager.em);
    } catch (error) {
      throw reported(resources, manager.unwrap(error));
    }
  }

  /** Only the engine gives `plan`. */
  async query<Row>(
    sql: string,
    parameters?: readonly unknown[],
    plan?: Pick<Statement, 'byIndex'>,
  ): Promise<Row[]> {
    const { resources, lens, tx } = this.#route();
    if (tx) return tx.query(sql, parameters);
    if (lens.settings) return this.unitOfWork((own) => own.query(sql, parameters));
    try {
      const statement = userStatement(resources.em.getPlatform(), sql, parameters);
      const result = await resources.pool.runOnce(plan ? { ...statement, ...plan } : statement);
      resources.watches.ran(sql);
      return result.rows as Row[];
    } catch (error) {
      if (error instanceof ConnectionLost) throw commitUnknown(error);
      const catalogSnapshot = resources.catalog.known(lens);
      throw reported(
        resources,
        asBusy(error) ??
          (catalogSnapshot ? await explainRefusal(resources.pool, catalogSnapshot, error) : error),
      );
    }
  }

  async update<Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
    change: (entity: Entity) => void,
  ): Promise<Snapshot<Entity>> {
    const { resources, lens, tx, scope = createScope(resources.runtime) } = this.#route();
    if (tx) return (await tx.update(entity, id, change, lens, scope)) as Snapshot<Entity>;
    const work = async (own: UnitTransaction): Promise<Entity> => {
      const locked = await own.lock(entity, id);
      if (!locked) throw notFound(resources.em.getMetadata().get(entity).className);
      applyChange(own, locked, change, scope);
      refuseChangesToOthers(locked);
      return locked;
    };
    return snapshotOf(
      await this.#write(resources, { scope, lens, work, changesOne: true }),
    ) as Snapshot<Entity>;
  }

  async unitOfWork<T>(work: (tx: Transaction) => Promise<T> | T, options?: UnitOptions): Promise<T> {
    const { resources, lens, tx, scope = createScope(resources.runtime) } = this.#route();
    if (!tx) return await this.#write(resources, { scope, lens, options, work });
    if (lens !== tx.attempt.lens && lens.id !== tx.attempt.lens.id)
      throw new UsageError('A nested unit of work joins the outer one, so it cannot have other filters.');
    if (isolationOf(options) === 'serializable' && tx.isolation !== 'serializable')
      throw new UsageError('A nested unit of work joins the outer one, which must then be serializable too.');
    return tx.join(work);
  }

  /** A GraphQL list calls this for each of its items, so it creates as few promises as it can. */
  #get(entity: EntityName, id: Key, required: boolean, catalogReads = 1): Promise<Fields | null> {
    try {
      const route = this.#route();
      const { resources, tx } = route;
      const read = (selection: Selection): Promise<Fields | null> => {
        const recover = (error: unknown): Promise<Fields | null> => {
          refreshCatalogOrThrow(route, selection, error, catalogReads + 1);
          return this.#get(entity, id, required, catalogReads + 1);
        };
        return getRow(resources, { selection, id, required, tx, recover });
      };
      const selected = select(route, entity);
      if (!(selected instanceof Promise)) return read(selected);
      return selected.then(read, (error: unknown) => Promise.reject(reported(resources, error) as Error));
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  async #read<T>(entity: EntityName, read: (tableReader: TableReader) => Promise<T>): Promise<T> {
    const route = this.#route();
    for (let catalogReads = 2; ; catalogReads += 1) {
      let selection: Selection | undefined;
      try {
        const selected = select(route, entity);
        selection = selected instanceof Promise ? await selected : selected;
        return await read(new TableReader(route.resources, selection, route.tx?.attempt));
      } catch (error) {
        refreshCatalogOrThrow(route, selection, error, catalogReads);
      }
    }
  }

  #write<T>(resources: Resources, unit: Unit<T>): Promise<T> {
    return runUnitOfWork(resources, unit).catch(async (error: unknown) => {
      const outside = error instanceof StaleEdit ? error.outsideEdit : undefined;
      if (outside) await this.update(outside.entity, outside.id, outside.record);
      throw reported(resources, error);
    });
  }

  #route(): Route {
    const scope = currentScope();
    const resources = this.#resourcesFor(scope);
    const tx = scope?.transaction;
    if (!tx?.open) {
      const lens = resources.borrowed
        ? lensOfManager(currentManager(resources.em)).narrow(this.#lens)
        : this.#lens;
      return { resources, scope, lens, tx: undefined };
    }
    if (!(tx instanceof UnitTransaction))
      throw new UsageError(
        'The change given to db.update() cannot use the database, nor can the function given to within(). Use db.unitOfWork().',
      );
    if (tx.resources.catalog !== resources.catalog)
      throw new UsageError('A unit of work cannot use another database: the two could not commit together.');
    tx.attempt.assertOpen();
    // A call inside a tenant's unit of work keeps that tenant's lens, whichever `db` it is made on.
    const own = tx.attempt.lens;
    const lens = this.#lens === own || this.#lens === DEFAULT_LENS ? own : own.narrow(this.#lens);
    if (lens.unfiltered.id !== own.unfiltered.id)
      throw new UsageError('A call inside a unit of work cannot have other settings than its transaction.');
    return { resources: tx.resources, scope, lens, tx };
  }
}

function select({ resources, lens, tx }: Route, entity: EntityName): Selection | Promise<Selection> {
  const catalogSnapshot = tx?.attempt.catalogSnapshot ?? resources.catalog.snapshotFor(lens, resources.pool);
  return catalogSnapshot instanceof Promise
    ? catalogSnapshot.then((made: CatalogSnapshot) => made.select(entity, lens))
    : catalogSnapshot.select(entity, lens);
}

/**
 * Returns if the read should be repeated with a new catalog snapshot. Inside a unit of work it throws, and the whole
 * unit runs again.
 */
function refreshCatalogOrThrow(
  { resources, lens, tx }: Route,
  selection: Selection | undefined,
  error: unknown,
  catalogReads: number,
): void {
  if (selection) showIfForbidden(error, selection.table);
  if (tx || !selection || !(error instanceof CatalogChanged)) throw reported(resources, error);
  resources.catalog.discard(lens, selection.catalogSnapshot, error, catalogReads);
}

function reported({ runtime }: Resources, error: unknown): unknown {
  // Inside a unit of work, only the outermost call emits the event, so that it is counted once.
  if (error instanceof DatabaseBusy && !currentScope()?.transaction?.open) {
    runtime.events.emit('database.busy', { reason: error.reason });
  }
  return error;
}
