import type { EntityName, RequiredEntityData } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type pg from 'pg';
import type { Key } from './mapping/row-key.ts';

/** One attempt of a unit of work. Every member throws once the attempt has ended. */
export interface Transaction {
  /** This attempt's own entity manager. It is flushed before the commit. */
  readonly em: EntityManager;

  /**
   * A node-postgres pool for a SQL library such as Kysely or Drizzle. Its statements run in this transaction, and a
   * transaction that the library begins is a savepoint.
   */
  readonly client: pg.Pool;

  /** Loads without a lock. If the row is changed elsewhere before the commit, the work is retried. */
  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Entity | null>;

  /** Loads and locks a row. Other units that lock the same row then wait in a queue, instead of conflicting. */
  lock<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Entity | null>;

  create<Entity extends object>(
    entity: EntityName<Entity>,
    data: RequiredEntityData<NoInfer<Entity>>,
  ): Entity;

  /** Gives the new entity with its generated values, or null where a unique key is already taken. */
  insertIfAbsent<Entity extends object>(
    entity: EntityName<Entity>,
    data: RequiredEntityData<NoInfer<Entity>>,
  ): Promise<Entity | null>;

  remove(entity: object): void;

  /** Runs one statement with `$1` parameters in this transaction. */
  query<Row = Record<string, unknown>>(sql: string, parameters?: readonly unknown[]): Promise<Row[]>;

  /** Runs once the work's changes are written, in order, inside the transaction. Throwing rolls everything back. */
  beforeCommit(hook: () => Promise<unknown>): void;

  /** Runs once the commit is certain, outside the transaction. It is lost if the process dies first. */
  afterCommit(hook: () => void): void;
}
