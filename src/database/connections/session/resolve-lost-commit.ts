import { type Clock, sleep } from '../../../core/clock.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { SERVER_EPOCH } from '../driver.ts';
import { commitUnknown, type ConnectionLost, DatabaseBusy } from '../failures.ts';
import type { Pool } from '../pool/pool.ts';
import type { OpenTransaction } from './open-transaction.ts';

type CommitStatus = 'committed' | 'aborted' | 'unknown';

const TIMEOUT_MS = 5000;
const PAUSE_MS = 100;

// After a crash or a failover an id may have been given out again, so the status counts only if the server's epoch is unchanged.
const STATUS = `select case when ${SERVER_EPOCH} = $2 then pg_xact_status($1::xid8) end as status`;

// Our COMMIT never arrived, and the server hasn't noticed that we are gone. Ending the session decides it.
const END_ABANDONED_SESSION = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where ${SERVER_EPOCH} = $2 and wait_event = 'ClientRead'
    and backend_xid::text = ($1::numeric % 4294967296)::text`;

/**
 * A connection that breaks at COMMIT looks the same whether or not the commit happened, so this asks the server over
 * another connection. It returns if the transaction was committed, and throws otherwise.
 */
export async function resolveLostCommit(
  { clock, events }: Runtime,
  pool: Pool,
  { id: transactionId, connection }: OpenTransaction,
  loss: ConnectionLost,
): Promise<void> {
  // A transaction without an id has written nothing, so it is safe to run again.
  if (transactionId === null) throw new DatabaseBusy('connection', loss);
  const resolution = await askCommitStatus(pool, clock, [transactionId, connection.serverEpoch]);
  events.emit('database.commitInDoubt', { resolution, transactionId });
  if (resolution === 'aborted') throw new DatabaseBusy('connection', loss);
  if (resolution === 'unknown') throw commitUnknown(loss);
}

async function askCommitStatus(
  pool: Pool,
  clock: Clock,
  parameters: [id: string, epoch: string],
): Promise<CommitStatus> {
  for (const giveUpAt = clock.now() + TIMEOUT_MS; clock.now() < giveUpAt; await sleep(clock, PAUSE_MS)) {
    try {
      const status = (await pool.read({ sql: STATUS, parameters })).rows[0]?.status;
      if (status !== 'in progress')
        return status === 'committed' || status === 'aborted' ? status : 'unknown';
      await pool.read({ sql: END_ABANDONED_SESSION, parameters });
    } catch {
      // The server is not reachable yet.
    }
  }
  return 'unknown';
}
