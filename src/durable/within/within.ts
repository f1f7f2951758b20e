import { randomUUID } from 'node:crypto';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { createScope, runInScope, scopeOf } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Lens } from '../../database/catalog/lens.ts';
import { failWhere } from '../../database/connections/failures.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { journalIn } from '../effects/scope-journal.ts';
import type { EngineContext } from '../engine-context.ts';
import { runRowsOf, runsParticipant } from '../runs/journal/write-runs.ts';
import type { Dispatcher } from '../runs/queue/dispatcher.ts';
import { lensOf } from '../runs/tenancy.ts';
import { signalsParticipant } from '../workflows/storage/signal-table.ts';
import {
  type CallerClient,
  failedWith,
  isPromise,
  refusePool,
  senderOf,
  type SendSql,
} from './caller-client.ts';
import { CallerTransaction } from './caller-transaction.ts';
import { OTHER_SERVER, STAGE } from './staged-work.ts';

/**
 * Enqueues runs and sends signals in a transaction of your own, so that they exist if and only if it commits. `lens` names
 * the tenant, as in `db.with()`. It returns what `work` returns.
 */
export type Within = <T>(
  client: CallerClient,
  work: (tx: Transaction) => Promise<T> | T,
  lens?: Lens,
) => Promise<T>;

const NO_SUCH_SCHEMA_OR_TABLE = ['3F000', '42P01'];
const INSUFFICIENT_PRIVILEGE = '42501';

export function createWithin(engine: EngineContext, dispatcher: Dispatcher): Within {
  return async (client, work, lens = {}) => {
    const send = senderOf(client);
    if (typeof work !== 'function')
      throw new UsageError(
        'within() needs a function as its second argument: (tx) => task.enqueue(tx, payload).',
      );
    const scope = scopeOf(engine.runtime) ?? createScope(engine.runtime);
    if (scope.transaction?.open) return joinUnitOfWork(engine.db.with(lens), send, work);
    refusePool(client);
    const journal = journalIn(scope, 'within()');
    const tx = new CallerTransaction(lensOf(((scope.db as Db | undefined) ?? engine.db).with(lens)));

    let result: ReturnType<typeof work>;
    try {
      result = runInScope({ ...scope, transaction: tx }, () => work(tx));
      // Without a pause, the statement gets ahead of the COMMIT even if the caller forgets to await.
      if (isPromise(result)) result = await result;
    } finally {
      tx.open = false;
    }

    const [runs, signals] = [tx.itemsOf(runsParticipant), tx.itemsOf(signalsParticipant)];
    if (runs.length + signals.length === 0) return result;
    const staging = (): Promise<void> => stage(engine, send, runRowsOf(runs), JSON.stringify(signals));
    await (journal?.outsideTransaction?.(staging, 'The transaction given to within()') ?? staging());
    dispatcher.expectCommit();
    return result;
  };
}

async function stage({ losses }: EngineContext, send: SendSql, runs: string, signals: string): Promise<void> {
  const { server } = losses;
  try {
    await send(STAGE, [server, runs, signals]);
  } catch (cause) {
    if (failedWith(cause, INSUFFICIENT_PRIVILEGE))
      throw new UsageError(
        "The role of the client given to within() has no right to enqueue. Run this, with that role's name: " +
          'grant usage on schema breakwater to ROLE; grant insert on breakwater.staged to ROLE;',
        { cause },
      );
    if (!failedWith(cause, OTHER_SERVER, ...NO_SUCH_SCHEMA_OR_TABLE)) throw cause;
    // The client may have reached a promoted standby before this replica noticed the failover.
    await losses.check();
    if (losses.server !== server)
      throw new BreakwaterError('DATABASE_BUSY', 'The database has just failed over; nothing was changed.', {
        retryAfterMs: 0,
        cause,
      });
    throw new UsageError(
      "The client given to within() is connected to another database than Breakwater's, where nothing would run its work. Give both the same DATABASE_URL.",
      { cause },
    );
  }
}

const MARK = `select set_config('breakwater.unit', $1, true)`;
const FIND_MARK = failWhere(
  '(select) as once',
  `current_setting('breakwater.unit', true) is distinct from $1`,
  'This is another transaction',
);

/**
 * Code that calls `within` may be running on a unit of work's own `tx.client`. Its work is then the unit's. Any other
 * transaction is refused, because each retry of the unit would enqueue there again.
 */
function joinUnitOfWork<T>(db: Db, send: SendSql, work: (tx: Transaction) => Promise<T> | T): Promise<T> {
  return db.unitOfWork(async (tx) => {
    const mark = randomUUID();
    await tx.query(MARK, [mark]);
    try {
      await send(FIND_MARK, [mark]);
    } catch (cause) {
      if (!failedWith(cause, '22P02')) throw cause;
      throw new UsageError(
        "within() was given another transaction inside a unit of work, which may be retried or rolled back. Enqueue with the unit's own `tx`.",
        { cause },
      );
    }
    return work(tx);
  });
}
