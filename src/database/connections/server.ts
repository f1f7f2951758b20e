import type { Pool } from './pool/pool.ts';

/** A database and the connections that we hold to it. */
export interface Server {
  readonly embedded: boolean;
  readonly requests: Pool;
  /** Apart, so that a backlog of tasks can't starve requests. */
  readonly background: Pool;
  /** One connection, so that a replica whose other pools are full doesn't look dead. */
  readonly fleet: Pool;
  /** Without a statement timeout. */
  readonly migrations: Pool;
  close(): Promise<void>;
}
