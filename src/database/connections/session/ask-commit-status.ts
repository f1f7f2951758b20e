import { type Clock, sleep } from '../../../core/clock.ts';
import { SERVER_EPOCH } from '../driver.ts';
import type { Pool } from '../pool/pool.ts';

export type CommitStatus = 'committed' | 'aborted' | 'unknown';

export interface SentCommit {
  readonly transactionId: string;
  readonly serverEpoch: string;
}

const PATIENCE_MS = 5000;
const PAUSE_MS = 100;

// After a crash or a failover an id may have been given out again, so only the same server's word counts.
const STATUS = `select case when ${SERVER_EPOCH} = $2 then pg_xact_status($1::xid8) end as status`;

// Our COMMIT never arrived, and the server hasn't noticed that we are gone. Ending the session decides it.
const END_ABANDONED_SESSION = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where ${SERVER_EPOCH} = $2 and wait_event = 'ClientRead'
    and backend_xid::text = ($1::numeric % 4294967296)::text`;

/** A connection that breaks at COMMIT looks the same whether or not the commit happened. The server knows. */
export async function askCommitStatus(pool: Pool, clock: Clock, commit: SentCommit): Promise<CommitStatus> {
  const parameters = [commit.transactionId, commit.serverEpoch];
  for (const giveUpAt = clock.now() + PATIENCE_MS; clock.now() < giveUpAt; await sleep(clock, PAUSE_MS)) {
    try {
      const status = (await pool.read({ sql: STATUS, parameters })).rows[0]?.status;
      if (status !== 'in progress')
        return status === 'committed' || status === 'aborted' ? status : 'unknown';
      await pool.read({ sql: END_ABANDONED_SESSION, parameters });
    } catch {
      // Not reachable yet.
    }
  }
  return 'unknown';
}
