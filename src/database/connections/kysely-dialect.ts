import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  PostgresAdapter,
  PostgresDriver,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  type TransactionSettings,
} from 'kysely';
import { UsageError } from '../../core/usage-error.ts';
import type { Runner } from './driver.ts';
import type { Pool } from './pool/pool.ts';

/** A connection that is lent to Kysely. One without `release` is in a transaction of ours, which Kysely may not end. */
export type Lease = Runner & { release?(): void };

export async function leaseFrom(pool: Pool): Promise<Lease> {
  const connection = await pool.acquire();
  return {
    run: (statement) => connection.sendAlone(statement),
    release: () => connection.release(),
  };
}

export async function executeOn<R>(
  runner: Runner,
  { sql, parameters }: CompiledQuery,
): Promise<QueryResult<R>> {
  const { rows, count } = await runner.run({ sql, parameters });
  return { rows: rows as R[], numAffectedRows: BigInt(count) };
}

export function refuseStream(): never {
  throw new UsageError('A stream would hold a connection for as long as it is read. Use db.page().');
}

class LeasedConnection implements DatabaseConnection {
  readonly lease: Lease;

  constructor(lease: Lease) {
    this.lease = lease;
  }

  executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
    return executeOn(this.lease, query);
  }

  readonly streamQuery = refuseStream;
}

/** Keeps Kysely's statements for transactions and savepoints, and replaces where connections come from. */
class LeasingDriver extends PostgresDriver {
  readonly #acquire: () => Lease | Promise<Lease>;

  constructor(acquire: () => Lease | Promise<Lease>) {
    super(undefined as never);
    this.#acquire = acquire;
  }

  override async init(): Promise<void> {}

  override async acquireConnection(): Promise<DatabaseConnection> {
    return new LeasedConnection(await this.#acquire());
  }

  override beginTransaction(connection: DatabaseConnection, settings: TransactionSettings): Promise<void> {
    if ((connection as LeasedConnection).lease.release) return super.beginTransaction(connection, settings);
    throw new UsageError("Kysely can't begin a transaction here. Use db.unitOfWork() or em.transactional().");
  }

  override async releaseConnection(connection: DatabaseConnection): Promise<void> {
    (connection as LeasedConnection).lease.release?.();
  }

  override async destroy(): Promise<void> {}
}

/** MikroORM sends its SQL through Kysely. This sends it on through our pools, timeouts and transactions. */
export function kyselyDialect(acquire: () => Lease | Promise<Lease>): Dialect {
  return {
    createDriver: () => new LeasingDriver(acquire),
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
}
