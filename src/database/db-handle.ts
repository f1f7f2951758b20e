import type { EntityName, FilterQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { notFound } from '../core/breakwater-error.ts';
import { createScope, currentScope, type Scope } from '../core/scope.ts';
import { UsageError } from '../core/usage-error.ts';
import { bindEntityManager } from './bind-entity-manager.ts';
import type { Result, Statement } from './connections/driver.ts';
import { asBusy, commitUnknown, ConnectionLost, DatabaseBusy, isBadValue } from './connections/failures.ts';
import type { Db } from './db.ts';
import { DEFAULT_VIEW, type KnownView, narrowView, type View } from './mapping/view.ts';
import { fingerprint } from '../core/plain-data.ts';
import { type Key, parseKey } from './mapping/row-key.ts';
import type { Fields, Snapshot } from './mapping/snapshot.ts';
import type { BatchedReader } from './reads/batched-reader.ts';
import { find, type FindOptions } from './reads/find.ts';
import { type Page, type PageRequest, readPage } from './reads/page.ts';
import type { QueryTexts } from './reads/query-texts.ts';
import type { Reader } from './reads/reader.ts';
import { TransactionReader } from './reads/transaction-reader.ts';
import type { Resources } from './resources.ts';
import { StaleEdit } from './rules/track-edits.ts';
import type { Transaction } from './transaction.ts';
import { Attempt } from './writes/attempt.ts';
import type { GroupCommit } from './writes/group-commit.ts';
import { resolveRetryPolicy, type RetryOptions } from './writes/retry-policy.ts';
import { runUnitOfWork } from './writes/unit-of-work.ts';
import { updateInside } from './writes/update-inside.ts';

/** One pool, and the work that is gathered for it. */
export interface Lane extends Resources {
  readonly reader: BatchedReader;
  readonly groupCommit: GroupCommit;
  readonly texts: QueryTexts;
}

/** Sends each call into the open transaction if there is one, and otherwise to the batches of the scope's pool. */
export class DbHandle implements Db {
  readonly #laneFor: (scope: Scope | undefined) => Lane;
  readonly #view: KnownView;

  constructor(laneFor: (scope: Scope | undefined) => Lane, view = DEFAULT_VIEW) {
    this.#laneFor = laneFor;
    this.#view = view;
  }

  with(view: View): Db {
    return new DbHandle(this.#laneFor, narrowView(this.#view, view));
  }

  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity> | null> {
    return this.#get(entity, id, false) as Promise<Snapshot<Entity> | null>;
  }

  getOrFail<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity>> {
    return this.#get(entity, id, true) as Promise<Snapshot<Entity>>;
  }

  async find<Entity extends object>(
    entity: EntityName<Entity>,
    where: FilterQuery<Entity>,
    options: FindOptions<Entity> = {},
  ): Promise<Snapshot<Entity>[]> {
    const { lane, reader } = this.#route();
    const selection = await lane.catalog.select(entity, this.#view);
    const found = find({ reader, selection, texts: lane.texts }, where as FilterQuery<object>, options);
    return (await reporting(lane, found)) as Snapshot<Entity>[];
  }

  async page<Entity extends object>(
    entity: EntityName<Entity>,
    request: PageRequest<Entity>,
  ): Promise<Page<Snapshot<Entity>>> {
    const { lane, reader } = this.#route();
    const selection = await lane.catalog.select(entity, this.#view);
    const page = readPage({ reader, selection, texts: lane.texts }, request as PageRequest<Fields>);
    return (await reporting(lane, page)) as Page<Snapshot<Entity>>;
  }

  async read<T>(work: (em: EntityManager) => Promise<T>): Promise<T> {
    const { lane, reader, attempt } = this.#route();
    await attempt?.flushUnlessFlushing();
    const runner = reader.runner(this.#view.settings);
    // MikroORM would hide it inside an exception of its own.
    let busy: DatabaseBusy | undefined;
    const run = (statement: Statement): Promise<Result> =>
      runner.run(statement).catch((error: unknown) => Promise.reject((busy = asBusy(error)) ?? error));
    try {
      return await work(bindEntityManager(lane.guardedEm, { run }, this.#view));
    } catch (error) {
      throw reported(lane, busy ?? error);
    }
  }

  async query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> {
    const { lane, attempt } = this.#route();
    if (attempt) return attempt.query(sql, parameters);
    if (this.#view.settings) return this.unitOfWork((tx) => tx.query(sql, parameters));
    try {
      return (await lane.pool.runOnce({ sql, parameters, reused: Boolean(parameters?.length) }))
        .rows as Row[];
    } catch (error) {
      throw error instanceof ConnectionLost ? commitUnknown(error) : reported(lane, asBusy(error) ?? error);
    }
  }

  async update<Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
    change: (entity: Entity) => void,
  ): Promise<Snapshot<Entity>> {
    const { lane, attempt, scope = createScope(lane.runtime) } = this.#route();
    const view = this.#view;
    if (attempt)
      return (await updateInside(attempt, { entity, id, view, scope }, change)) as Snapshot<Entity>;

    const selection = await lane.catalog.select(entity, view);
    const key = parseKey(selection.table, id, lane.em.getPlatform());
    if (key === undefined) throw notFound(selection.table.meta.className);
    try {
      return (await lane.groupCommit.update(selection, key, change, scope)) as Snapshot<Entity>;
    } catch (error) {
      return this.#failWrite(lane, error);
    }
  }

  async unitOfWork<T>(work: (tx: Transaction) => Promise<T> | T, options?: RetryOptions): Promise<T> {
    const { lane, attempt, scope = createScope(lane.runtime) } = this.#route();
    if (attempt) {
      if (this.#view === DEFAULT_VIEW || this.#view.id === attempt.view.id) return attempt.join(work);
      throw new UsageError('A nested unit of work joins the outer one, so it cannot have other filters.');
    }
    const retry = resolveRetryPolicy(options, lane.retry);
    try {
      return await runUnitOfWork(lane, { scope, view: this.#view, retry }, work);
    } catch (error) {
      return this.#failWrite(lane, error);
    }
  }

  /** A list calls this for each of its items, so it awaits as little as it can. */
  async #get(entity: EntityName, id: Key, required: boolean): Promise<Fields | null> {
    const { lane, reader, attempt } = this.#route();
    const selected = lane.catalog.select(entity, this.#view);
    const selection = selected instanceof Promise ? await selected : selected;
    const key = parseKey(selection.table, id, lane.em.getPlatform());
    let found: Fields | null = null;
    try {
      if (key !== undefined) found = await reader.byKey(selection, key);
    } catch (error) {
      if (attempt || !isBadValue(error)) throw reported(lane, error);
    }
    if (required && !found) throw notFound(selection.table.meta.className);
    return found;
  }

  async #failWrite(lane: Lane, error: unknown): Promise<never> {
    const outside = error instanceof StaleEdit ? error.outsideEdit : undefined;
    if (outside) await this.update(outside.entity, outside.id, outside.record);
    throw reported(lane, error);
  }

  #route(): { scope: Scope | undefined; lane: Lane; reader: Reader; attempt?: Attempt } {
    const scope = currentScope();
    const lane = this.#laneFor(scope);
    const attempt = scope?.transaction;
    if (!attempt?.open) return { scope, lane, reader: lane.reader };
    if (!(attempt instanceof Attempt)) {
      throw new UsageError('The change given to db.update() cannot use the database. Use db.unitOfWork().');
    }
    if (attempt.resources.catalog !== lane.catalog) {
      throw new UsageError('A unit of work cannot use another database: the two could not commit together.');
    }
    const { settings } = this.#view;
    if (settings && fingerprint(settings) !== fingerprint(attempt.view.settings)) {
      throw new UsageError('A call inside a unit of work cannot have other settings than its transaction.');
    }
    attempt.session.assertOpen();
    return { scope, lane, attempt, reader: new TransactionReader(attempt) };
  }
}

function reported({ runtime }: Lane, error: unknown): unknown {
  // Inside a unit of work, the outermost call reports.
  if (error instanceof DatabaseBusy && !currentScope()?.transaction?.open) {
    runtime.events.emit('database.busy', { reason: error.reason });
  }
  return error;
}

function reporting<T>(lane: Lane, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(reported(lane, error)));
}
