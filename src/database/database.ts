import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../core/runtime.ts';
import type { Pool, PoolStatus } from './connections/pool.ts';
import { Reachability } from './connections/reachability.ts';
import type { Server } from './connections/server.ts';
import { DbHandle, type Lane } from './db-handle.ts';
import type { Db } from './db.ts';
import { Catalog } from './mapping/catalog.ts';
import { inspectTables } from './mapping/table.ts';
import { withMigrationLock } from './migrations/migration-lock.ts';
import { type EngineMigration, Migrations, type ProjectMigration } from './migrations/migrations.ts';
import { BatchedReader } from './reads/batched-reader.ts';
import { QueryTexts } from './reads/query-texts.ts';
import type { Timeouts } from './timeouts.ts';
import { FlushGuard } from './writes/flush-guard.ts';
import { GroupCommit } from './writes/group-commit.ts';
import type { RetryPolicy } from './writes/retry-policy.ts';
import { RowTurns } from './writes/row-turns.ts';

export interface DatabaseParts {
  readonly server: Server;
  readonly em: EntityManager;
  readonly timeouts: Timeouts;
  readonly retry: RetryPolicy;
  readonly mayMigrate: boolean;
}

export interface DatabaseStatus {
  readonly embedded: boolean;
  readonly pools: { readonly requests: PoolStatus; readonly background: PoolStatus };
}

/** The database as the engine's other layers see it. Users' code sees only `db`. */
export class Database {
  /** Uses the background pool in a background scope, and the requests' pool otherwise. */
  readonly db: Db;
  /** Always uses the background pool. */
  readonly background: Db;
  /** For the fleet's heartbeats, which must not wait behind any other work. */
  readonly fleet: Db;
  readonly embedded: boolean;
  readonly mayMigrate: boolean;
  readonly em: EntityManager;
  readonly #runtime: Runtime;
  readonly #server: Server;
  readonly #catalog: Catalog;
  readonly #migrations: Migrations;
  readonly #reachability: Reachability;

  constructor(runtime: Runtime, { server, em, timeouts, retry, mayMigrate }: DatabaseParts) {
    this.embedded = server.embedded;
    this.mayMigrate = mayMigrate;
    this.em = em.fork({ disableContextResolution: true });
    this.#runtime = runtime;
    this.#server = server;
    this.#catalog = new Catalog(this.em);
    this.#migrations = new Migrations(runtime, server, mayMigrate);
    this.#reachability = new Reachability(runtime.clock, server.background);

    const flushGuard = new FlushGuard();
    const guardedEm = this.em.fork({ cloneEventManager: true });
    guardedEm.getEventManager().registerSubscriber(flushGuard);
    const shared = { runtime, timeouts, retry, catalog: this.#catalog, em: this.em, guardedEm, flushGuard };
    const texts = new QueryTexts();
    const openLane = (pool: Pool): Lane => {
      const resources = { ...shared, pool, turns: new RowTurns(runtime.clock, pool.size) };
      return {
        ...resources,
        texts,
        reader: new BatchedReader(resources),
        groupCommit: new GroupCommit(resources),
      };
    };
    const requests = openLane(server.requests);
    const laneOf = (pool: Pool): Lane => (pool === server.requests ? requests : openLane(pool));
    const background = laneOf(server.background);
    const fleet = laneOf(server.fleet);
    this.db = new DbHandle((scope) => (scope?.background ? background : requests));
    this.background = new DbHandle(() => background);
    this.fleet = new DbHandle(() => fleet);
  }

  migrateProject(migrations: readonly ProjectMigration[]): Promise<void> {
    return this.#migrations.runProject(this.em, migrations);
  }

  migrateEngine(migrations: readonly EngineMigration[]): Promise<void> {
    return this.#migrations.runEngine(migrations);
  }

  /** Not reentrant: `work` must not call the two methods above. */
  withMigrationLock<T>(work: () => Promise<T>): Promise<T> {
    return withMigrationLock(this.#server, this.#runtime.clock, work);
  }

  /** After the migrations, and before entities are used. */
  async mapEntities(): Promise<void> {
    const { requests: pool } = this.#server;
    const entities = [...this.em.getMetadata().getAll().values()];
    this.#catalog.register(await inspectTables({ run: (statement) => pool.read(statement) }, entities));
  }

  isReachable(): Promise<boolean> | boolean {
    return this.embedded || this.#reachability.check();
  }

  status(): DatabaseStatus {
    const { embedded, requests, background } = this.#server;
    return { embedded, pools: { requests: requests.status(), background: background.status() } };
  }

  close(): Promise<void> {
    return this.#server.close();
  }
}
