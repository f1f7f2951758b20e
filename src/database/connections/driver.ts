export type Row = Record<string, unknown>;

export interface Result {
  readonly rows: Row[];
  /** Rows written, for a statement that writes. */
  readonly count: number;
}

export interface Statement {
  /** Without parameters it may hold several statements; the result has the rows of all of them. */
  readonly sql: string;
  readonly parameters?: readonly unknown[];
  /** The same text will come again, so the server should keep its plan. */
  readonly reused?: boolean;
}

export interface Runner {
  run(statement: Statement): Promise<Result>;
}

export interface Connection extends Runner {
  /** Differs after the server has restarted, recovered from a crash or failed over. */
  readonly serverEpoch: string;
  release(options?: { discard: boolean }): void;
}

/** PostgreSQL or the embedded database. A `Pool` in front of it bounds the connections and the wait for them. */
export interface Driver {
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

// A crash leaves the postmaster running, but resets the statistics.
export const SERVER_EPOCH = `concat(
  extract(epoch from pg_postmaster_start_time()), '/', extract(epoch from pg_stat_get_bgwriter_stat_reset_time()))`;
