import type { Requester } from '../../../core/requester.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Connection, Pipeline, Statement } from '../driver.ts';
import type { Pool } from '../pool/pool.ts';
import type { Result } from '../result.ts';
import { lockTimeout, SET_TRANSACTION_SETTINGS } from '../transaction-settings.ts';

export type Isolation = 'read committed' | 'serializable';

export interface TransactionOptions {
  /** Sent right after BEGIN. */
  readonly opening: Pipeline;
  readonly isolation?: Isolation;
  readonly requester: Requester;
  /** The transaction gets its id only when it writes, so that `Session.hasWritten` can tell whether it has. */
  readonly defersId?: boolean;
}

const ROLLBACK = /^\s*rollback\b/i;

const SET_UP = `${SET_TRANSACTION_SETTINGS},
  set_config('idle_in_transaction_session_timeout', $3, true),
  extract(epoch from now())::text, case when $4 then pg_current_xact_id() end`;

/** The user's own SQL may have committed the transaction that began at $2. That counts as a write, so it gets an id. */
const ASK_ID = `select case when $1 or extract(epoch from now())::text <> $2 then pg_current_xact_id()
  else pg_current_xact_id_if_assigned() end`;

/** A transaction that has begun on a connection. It remembers its lock timeout, so that only a change is sent. */
export class OpenTransaction {
  readonly connection: Connection;
  /** Null until PostgreSQL is known to have given it one. */
  id: string | null;
  readonly #startedAt: string;
  #lockMs: number | undefined;

  /**
   * Sends BEGIN and the settings, with `first` in the same round trip if it can share one. If it can't, there are no
   * `results`, and the caller sends it.
   */
  static async begin(
    pool: Pool,
    { statement, idleInTransaction }: Timeouts,
    { opening, requester, isolation = 'read committed', defersId }: TransactionOptions,
    first: Pipeline,
    lockMs: number,
  ): Promise<{ transaction: OpenTransaction; results: Result[] | undefined }> {
    const start: Pipeline = [
      { sql: `begin isolation level ${isolation}` },
      { sql: SET_UP, parameters: [lockMs, statement, idleInTransaction, !defersId], reused: true },
      ...opening,
    ];
    const isApart = needsOwnPipeline(first);
    const { connection, results } = await pool.acquireWith(
      isApart ? start : [...start, ...first],
      pool.lockWaits.requesterFor({ pipeline: first, requester }),
    );
    const [startedAt, id = null] = results[1]!.stored[0]!.texts.slice(-2);
    return {
      transaction: new OpenTransaction(connection, id, startedAt!, lockMs),
      results: isApart ? undefined : results.slice(start.length),
    };
  }

  private constructor(connection: Connection, id: string | null, startedAt: string, lockMs: number) {
    this.connection = connection;
    this.id = id;
    this.#startedAt = startedAt;
    this.#lockMs = lockMs;
  }

  /** The statement that gives the transaction's id. With `assign`, it gets one if it has none yet. */
  idQuery(assign: boolean): Statement {
    return { sql: ASK_ID, parameters: [assign, this.#startedAt], reused: true };
  }

  async send(pipeline: Pipeline, lockMs: number): Promise<Result[]> {
    const { connection } = this;
    // After a failure, a rollback to a savepoint must be the first statement. It also restores an earlier lock timeout.
    const rollsBack = pipeline.some(({ sql }) => ROLLBACK.test(sql));
    const isSet = this.#lockMs === lockMs || rollsBack;
    this.#lockMs = rollsBack ? undefined : lockMs;
    if (isSet) return connection.send(pipeline);
    const change = lockTimeout(lockMs);
    if (!needsOwnPipeline(pipeline)) return (await connection.send([change, ...pipeline])).slice(1);
    await connection.send([change]);
    return connection.send(pipeline);
  }
}

/** Text that may hold several statements can't share a pipeline. */
function needsOwnPipeline(pipeline: Pipeline): boolean {
  return pipeline.length === 1 && !pipeline[0]!.parameters?.length && pipeline[0]!.sql.includes(';');
}
