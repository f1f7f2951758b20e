import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../core/runtime.ts';
import { Catalog } from './catalog/catalog.ts';
import type { Driver } from './connections/driver.ts';
import type { PoolStatus } from './connections/pool/connection-checkout.ts';
import type { Pool } from './connections/pool/pool.ts';
import { Reachability } from './connections/pool/reachability.ts';
import type { Server } from './connections/server.ts';
import { DbHandle } from './db-handle.ts';
import type { Db } from './db.ts';
import { withMigrationLock } from './migrations/migration-lock.ts';
import { type EngineMigration, Migrations, type ProjectMigration } from './migrations/migrations.ts';
import { scratchManager } from './orm/bound-manager.ts';
import { allowLeadingDigits } from './orm/digit-names.ts';
import { keepValuesExact } from './orm/exact-values.ts';
import { Listeners } from './orm/listeners.ts';
import { BatchedReader } from './reads/batched-reader.ts';
import { QueryTexts } from './reads/query-texts.ts';
import type { Resources } from './resources.ts';
import type { Timeouts } from './timeouts.ts';
import { Watches } from './watches/watches.ts';
import type { RetryPolicy } from './writes/retry-policy.ts';
import { RowWaiters } from './writes/locks/row-waiters.ts';
import { LockManager } from './writes/locks/lock-manager.ts';
import { Batch } from './writes/batch/batch.ts';

export interface DatabaseDependencies {
  readonly server: Server;
  readonly em: EntityManager;
  readonly timeouts: Timeouts;
  readonly retry: RetryPolicy;
  readonly mayMigrate: boolean;
  /** True if `em` belongs to the user's own MikroORM instance. */
  readonly borrowed: boolean;
  readonly catalog?: Catalog;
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
  /** Uses a pool of its own, because the fleet's heartbeats must not wait behind other work. */
  readonly fleet: Db;
  readonly embedded: boolean;
  readonly embeddedServer: Server['embeddedServer'];
  readonly addresses: Server['addresses'];
  readonly mayMigrate: boolean;
  readonly em: EntityManager;
  readonly #runtime: Runtime;
  readonly #dependencies: DatabaseDependencies;
  readonly #server: Server;
  readonly #catalog: Catalog;
  readonly #migrations: Migrations;
  readonly #reachability: Reachability;
  readonly #watches: Watches;

  constructor(runtime: Runtime, dependencies: DatabaseDependencies) {
    const { server, em: given, timeouts, retry, mayMigrate, borrowed, catalog } = dependencies;
    const { clock } = runtime;
    keepValuesExact(given);
    allowLeadingDigits(given);
    this.embedded = server.embedded;
    this.embeddedServer = server.embeddedServer;
    this.addresses = server.addresses;
    this.mayMigrate = mayMigrate;
    this.em = scratchManager(given);
    // The user's manager is not forked: it may get filters at any time, and may resolve to another manager in each
    // request.
    const em = borrowed ? given : this.em;
    this.#runtime = runtime;
    this.#dependencies = dependencies;
    this.#server = server;
    this.#catalog = catalog ?? new Catalog({ clock, em, borrowed, embedded: server.embedded });
    this.#migrations = new Migrations(runtime, server, mayMigrate);
    this.#reachability = new Reachability(clock, server.background);

    this.#watches = new Watches(clock, () => requests.reader);

    const listeners = new Listeners(em);
    const shared = {
      runtime,
      timeouts,
      retry,
      em,
      borrowed,
      listeners,
      catalog: this.#catalog,
      watches: this.#watches,
      texts: new QueryTexts(em),
    };
    const resourcesOn = (pool: Pool): Resources => {
      const resources: Resources = {
        ...shared,
        pool,
        reader: new BatchedReader({ ...shared, pool }),
        locks: new LockManager(
          clock,
          timeouts,
          new RowWaiters(runtime.events, pool),
          (first, waitsFor) => new Batch(resources, first, waitsFor),
        ),
      };
      return resources;
    };
    const requests = resourcesOn(server.requests);
    const resourcesFor = (pool: Pool): Resources => (pool === server.requests ? requests : resourcesOn(pool));
    const background = resourcesFor(server.background);
    const fleet = resourcesFor(server.fleet);
    this.db = new DbHandle((scope) => (scope?.background ? background : requests));
    this.background = new DbHandle(() => background);
    this.fleet = new DbHandle(() => fleet);
  }

  /** For a simulation: opens this embedded database as another replica would, without mapping the entities again. */
  reopen(runtime: Runtime, driver: Driver): Database {
    const server = this.embeddedServer!.through(runtime, driver);
    return new Database(runtime, {
      ...this.#dependencies,
      server,
      catalog: this.#catalog.copy(),
      mayMigrate: false,
    });
  }

  migrateProject(migrations: readonly ProjectMigration[]): Promise<void> {
    return this.#migrations.runProject(this.em, migrations);
  }

  migrateEngine(migrations: readonly EngineMigration[]): Promise<void> {
    return this.#migrations.runEngine(migrations);
  }

  /** The lock is not reentrant, so `work` must not call `migrateProject` or `migrateEngine`. */
  withMigrationLock<T>(work: () => Promise<T>): Promise<T> {
    return withMigrationLock(this.#server, this.#runtime.clock, work);
  }

  /** Checks the entities against the database. Call it after the migrations, and before any entity is used. */
  mapEntities(): Promise<void> {
    return this.#catalog.open(this.#server.requests);
  }

  isReachable(): Promise<boolean> | boolean {
    return this.embedded || this.#reachability.check();
  }

  status(): DatabaseStatus {
    const { embedded, requests, background } = this.#server;
    return { embedded, pools: { requests: requests.status(), background: background.status() } };
  }

  close(): Promise<void> {
    this.#watches.close();
    return this.#server.close();
  }
}
