import type { Result } from './result.ts';

export interface Statement {
  /**
   * A statement that is alone in its pipeline and has no parameters may hold several, and its result has the rows of
   * all.
   */
  readonly sql: string;
  readonly parameters?: readonly unknown[];
  /** PostgreSQL must refuse the text if it holds several statements. */
  readonly isSingle?: boolean;
  /** The table that it reads or writes, if the engine built it. A wait for a lock is charged to that table. */
  readonly table?: string;
  /** The same text will come again, so the server should keep its plan. */
  readonly reused?: boolean;
  /** One plan that uses indexes suits all its parameters. This applies only to a statement that runs by itself. */
  readonly byIndex?: boolean | undefined;
  /**
   * Translates the error if this statement is the one that fails. `commands` are the tags of its parts that completed.
   */
  readonly explain?: (error: Error, commands: readonly string[]) => Error;
}

/** Statements that are sent together and cost one round trip. After one fails, the rest don't run. */
export type Pipeline = readonly Statement[];

export interface Runner {
  run(statement: Statement): Promise<Result>;
}

export interface Connection {
  /** Identifies this run of the server. It differs after a restart, a crash recovery or a failover. */
  readonly serverEpoch: string;
  /** If no transaction is open, the pipeline runs as one. */
  send(pipeline: Pipeline): Promise<Result[]>;
  /** For SQL that we didn't write, which may hold several statements or refuse to run in a transaction. */
  sendAlone(statement: Statement): Promise<Result>;
  release(options?: { discard: boolean }): void;
}

/** Opens connections and keeps idle ones. The `Pool` in front of it limits their number and the wait for them. */
export interface Driver {
  /** The connections that exist, idle or not. */
  readonly open: number;
  /** Whether `connect` would give a connection that exists already. */
  readonly hasIdle: boolean;
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

// A crash leaves the postmaster running, but resets the statistics.
export const SERVER_EPOCH = `concat(
  extract(epoch from pg_postmaster_start_time()), '/', extract(epoch from pg_stat_get_bgwriter_stat_reset_time()))`;
