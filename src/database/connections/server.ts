import type { Runtime } from '../../core/runtime.ts';
import type { Connection, Driver } from './driver.ts';
import type { Pool } from './pool/pool.ts';

/** What a simulation needs of the embedded database. */
export interface EmbeddedServer {
  /** Gives the only connection, past the pool. */
  connect(): Promise<Connection>;
  /** Makes pools of several connections on a driver that shares the only one out. */
  through(runtime: Runtime, driver: Driver): Server;
  /** Replaces the source of `gen_random_uuid()` and the like. */
  drawRandomBytesFrom(nextByte: () => number): void;
}

/** A database and the connections that we hold to it. */
export interface Server {
  readonly embedded: boolean;
  readonly embeddedServer?: EmbeddedServer;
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
