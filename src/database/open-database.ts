import { type EntityManager, MikroORM, type Options } from '@mikro-orm/postgresql';
import { sleep } from '../core/clock.ts';
import type { Runtime } from '../core/runtime.ts';
import { StartupError } from '../core/startup-error.ts';
import { asBusy, sqlState } from './connections/failures.ts';
import { kyselyDialect, leaseFrom } from './connections/kysely-dialect.ts';
import type { PasswordFunction } from './connections/target/password.ts';
import { borrowPostgresServer, openPostgresServer } from './connections/postgres-server.ts';
import type { Server } from './connections/server.ts';
import type { DatabaseSettings } from './database-settings.ts';
import { Database } from './database.ts';
import { resolveTimeouts, type TimeoutOptions } from './timeouts.ts';
import { resolveRetryPolicy, type RetryOptions } from './writes/retry-policy.ts';

export interface DatabaseOptions {
  /** For a password that rotates. It is called for each new connection, and wins over the URL's password. */
  readonly password?: PasswordFunction;
  readonly timeouts?: TimeoutOptions;
  /** The default retry policy of units of work. */
  readonly retry?: RetryOptions;
  /** Options for how MikroORM maps entities. The engine manages the connections itself. */
  readonly orm?: Pick<Options, 'namingStrategy' | 'subscribers' | 'filters' | 'schema' | 'forceUtcTimezone'>;
}

export interface OpenDatabaseOptions extends DatabaseOptions {
  readonly settings: DatabaseSettings;
  readonly entities: NonNullable<Options['entities']>;
  /** The folder for the embedded database's data. Without one, the data is kept in memory. */
  readonly dataFolder?: string;
  /** The extensions that the embedded database loads. */
  readonly extensions?: readonly string[];
}

// A database that is started together with the gateway may take a moment to accept connections.
const STARTUP_PATIENCE_MS = 10_000;
const STARTUP_PAUSE_MS = 250;
const CANNOT_CONNECT_NOW = '57P03';

/** Connects. The caller then migrates, and maps the entities. */
export async function openDatabase(runtime: Runtime, options: OpenDatabaseOptions): Promise<Database> {
  const { url, mayMigrate, ...settings } = options.settings;
  const timeouts = resolveTimeouts(options.timeouts);
  const retry = resolveRetryPolicy(options.retry);
  const server = url
    ? openPostgresServer(runtime, { url, ...settings, password: options.password }, timeouts)
    : // PGlite is imported only when it is used, because it takes seconds and hundreds of megabytes.
      await (
        await import('./connections/embedded/embedded-server.ts')
      ).openEmbeddedServer(runtime, options.dataFolder, timeouts, options.extensions);

  try {
    const orm = new MikroORM({
      ...options.orm,
      entities: options.entities,
      dbName: await askDatabaseName(runtime, server),
      driverOptions: kyselyDialect(() => leaseFrom(server.migrations)),
      ensureDatabase: false,
      discovery: { warnWhenNoEntities: false },
    });
    return new Database(runtime, { server, em: orm.em, timeouts, retry, mayMigrate, borrowed: false });
  } catch (error) {
    await server.close();
    throw error;
  }
}

/** Works on the entities and the pool of a MikroORM instance that the user runs, migrates and closes. */
export async function borrowDatabase(
  runtime: Runtime,
  em: EntityManager,
  options: Omit<DatabaseOptions, 'orm' | 'password'> = {},
): Promise<Database> {
  const timeouts = resolveTimeouts(options.timeouts);
  const pool = await em.getConnection('write').getNativeClient();
  const server = borrowPostgresServer(
    runtime,
    pool,
    timeouts,
    em.config.get('sessionContext') === 'connection',
  );
  const retry = resolveRetryPolicy(options.retry);
  const database = new Database(runtime, { server, em, timeouts, retry, mayMigrate: false, borrowed: true });
  await database.mapEntities();
  return database;
}

/** Waits a moment for a server that is starting, and says why one cannot be used. */
export async function askDatabaseName({ clock }: Runtime, server: Server): Promise<string> {
  for (const giveUpAt = clock.now() + STARTUP_PATIENCE_MS; ; await sleep(clock, STARTUP_PAUSE_MS)) {
    try {
      return String((await server.requests.read({ sql: 'select current_database() as name' })).rows[0]?.name);
    } catch (error) {
      const cause = (asBusy(error)?.cause ?? error) as NodeJS.ErrnoException;
      const passing =
        cause.syscall !== undefined || (sqlState(cause) ?? CANNOT_CONNECT_NOW) === CANNOT_CONNECT_NOW;
      if (passing && clock.now() < giveUpAt) continue;
      throw new StartupError(
        `The database of DATABASE_URL could not be used: ${cause.message || cause.code}`,
        [],
        { cause },
      );
    }
  }
}
