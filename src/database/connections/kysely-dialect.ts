import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  PostgresAdapter,
  PostgresDriver,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from 'kysely';
import { UsageError } from '../../core/usage-error.ts';
import type { Runner } from './driver.ts';

export type Lease = Runner & { release?(): void };

class LeasedConnection implements DatabaseConnection {
  readonly lease: Lease;

  constructor(lease: Lease) {
    this.lease = lease;
  }

  async executeQuery<R>({ sql, parameters }: CompiledQuery): Promise<QueryResult<R>> {
    const { rows, count } = await this.lease.run({ sql, parameters });
    return { rows: rows as R[], numAffectedRows: BigInt(count) };
  }

  streamQuery(): never {
    throw new UsageError('A stream would hold a connection for as long as it is read. Use db.page().');
  }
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
