import type { EntityName, FilterQuery, ObjectQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Lens } from './catalog/lens.ts';
import type { Key } from './mapping/row-key.ts';
import type { Snapshot } from './mapping/snapshot.ts';
import type { FindOptions } from './reads/find.ts';
import type { Page, PageRequest } from './reads/page.ts';
import type { Transaction } from './transaction.ts';
import type { UnitOptions } from './writes/unit-of-work.ts';

/** The database as resolvers and workflows see it. Inside a unit of work, every call uses its transaction. */
export interface Db {
  /** Gives the row, or null if no row has that id, even a malformed one. Reads that wait together share one query. */
  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity> | null>;

  /** Like `get`, but throws NOT_FOUND instead of giving null. */
  getOrFail<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity>>;

  find<Entity extends object>(
    entity: EntityName<Entity>,
    where: FilterQuery<NoInfer<Entity>>,
    options?: FindOptions<NoInfer<Entity>>,
  ): Promise<Snapshot<Entity>[]>;

  /** Counts the rows that match. Counts that wait together share one query. */
  count<Entity extends object>(
    entity: EntityName<Entity>,
    where?: FilterQuery<NoInfer<Entity>>,
  ): Promise<number>;

  /** Keyset pagination, in the shape of a Relay connection. */
  page<Entity extends object>(
    entity: EntityName<Entity>,
    request: PageRequest<NoInfer<Entity>>,
  ): Promise<Page<Snapshot<Entity>>>;

  /** Follows a row, or the rows that `find` gives. */
  readonly watch: WatchRows;

  /**
   * Gives `work` an entity manager of its own, for joins and aggregates. Its queries are not batched, and it refuses to
   * write.
   */
  read<T>(work: (em: EntityManager) => Promise<T>): Promise<T>;

  /** Runs one statement with `$1` parameters. Outside a unit of work it commits by itself. */
  query<Row = Record<string, unknown>>(sql: string, parameters?: readonly unknown[]): Promise<Row[]>;

  /**
   * Changes one row, or throws NOT_FOUND. Updates that wait together run in order and commit together.
   * `change` is synchronous and may run more than once, so it touches nothing but the entity.
   */
  update<Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
    change: (entity: Entity) => void,
  ): Promise<Snapshot<Entity>>;

  /** Commits all of `work` or nothing, and runs it again after a conflict. A nested call joins the outer one. */
  unitOfWork<T>(work: (tx: Transaction) => Promise<T> | T, options?: UnitOptions): Promise<T>;

  /** Gives the same database as one tenant sees it. */
  with(lens: Lens): Db;
}

export interface WatchRows {
  /**
   * Yields the row as it is now, and again whenever any replica or program changes it. It yields null while the row is
   * gone or hidden. A slow reader skips to the newest state.
   */
  <Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
  ): AsyncIterableIterator<Snapshot<Entity> | null>;

  /** Yields the rows that `find` gives, now and whenever they change. */
  <Entity extends object>(
    entity: EntityName<Entity>,
    where: ObjectQuery<NoInfer<Entity>>,
    options?: FindOptions<NoInfer<Entity>>,
  ): AsyncIterableIterator<Snapshot<Entity>[]>;
}
