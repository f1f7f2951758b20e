import { type Clock, sleep } from '../../core/clock.ts';
import type { Server } from '../connections/server.ts';

// Any fixed number will do; this one is "breakwat" in ASCII.
const TRY_LOCK = 'select pg_try_advisory_xact_lock(7093843947540210036) as locked';
const RETRY_MS = 25;

/**
 * Lets one replica migrate at a time. The lock belongs to a transaction, so it also works behind a pooler. Waiters
 * poll, because a blocked one would hold a snapshot that CREATE INDEX CONCURRENTLY waits for.
 */
export async function withMigrationLock<T>(server: Server, clock: Clock, work: () => Promise<T>): Promise<T> {
  // The embedded database is this process's alone, and has no second connection to hold a lock with.
  if (server.embedded) return work();
  const sql = 'begin isolation level read committed; set local idle_in_transaction_session_timeout = 0';
  const { connection } = await server.migrations.acquireWith([{ sql }]);
  try {
    while (!(await connection.send([{ sql: TRY_LOCK }]))[0]!.rows[0]?.locked) await sleep(clock, RETRY_MS);
    return await work();
  } finally {
    await server.migrations.releaseAfter(connection, undefined);
  }
}
