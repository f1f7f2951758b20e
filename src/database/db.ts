import type { EntityName, FilterQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Key } from './mapping/row-key.ts';
import type { Snapshot } from './mapping/snapshot.ts';
import type { View } from './mapping/view.ts';
import type { FindOptions } from './reads/find.ts';
import type { Transaction } from './transaction.ts';
import type { Page, PageRequest } from './reads/page.ts';
import type { RetryOptions } from './writes/retry-policy.ts';

/** The database as resolvers and workflows see it. Inside a unit of work, every call uses its transaction. */
export interface Db {
  /** Null for an id that doesn't exist, whatever its shape. Reads that wait together share one query. */
  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity> | null>;

  /** Like `get`, but throws NOT_FOUND instead of giving null. */
  getOrFail<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity>>;

  find<Entity extends object>(
    entity: EntityName<Entity>,
    where: FilterQuery<NoInfer<Entity>>,
    options?: FindOptions<NoInfer<Entity>>,
  ): Promise<Snapshot<Entity>[]>;

  /** Keyset pagination, in the shape of a Relay connection. */
  page<Entity extends object>(
    entity: EntityName<Entity>,
    request: PageRequest<NoInfer<Entity>>,
  ): Promise<Page<Snapshot<Entity>>>;

  /** For joins and aggregates: an entity manager of your own, unbatched, that refuses to flush. */
  read<T>(work: (em: EntityManager) => Promise<T>): Promise<T>;

  /** One statement with `$1` parameters. Outside a unit of work it commits by itself. */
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

  /** Runs `work` in a transaction, and again in a new one after a conflict. A nested call joins the outer one. */
  unitOfWork<T>(work: (tx: Transaction) => Promise<T> | T, retry?: RetryOptions): Promise<T>;

  with(view: View): Db;
}
