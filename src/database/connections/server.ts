import type { Pool } from './pool/pool.ts';

/** A database and the connections that we hold to it. */
export interface Server {
  readonly embedded: boolean;
  /** Those in DATABASE_URL. Undefined for the embedded database, and for a pool that is the user's own. */
  readonly addresses?: readonly { readonly host: string; readonly port: number }[];
  readonly requests: Pool;
  /** A separate pool, so that a backlog of tasks can't starve requests. */
  readonly background: Pool;
  /** One connection for heartbeats, so that a replica whose other pools are full doesn't look dead. */
  readonly fleet: Pool;
  /** Its connections have no statement timeout. */
  readonly migrations: Pool;
  close(): Promise<void>;
}
