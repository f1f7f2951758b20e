import pg from 'pg';
import type { CancelTimer } from '../../core/clock.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Connection, Result, Runner, Statement } from '../connections/driver.ts';
import { asBusy, commitUnknown, ConnectionLost, DatabaseBusy, sqlState } from '../connections/failures.ts';
import type { View } from '../mapping/view.ts';
import type { Resources } from '../resources.ts';
import { askCommitStatus } from './ask-commit-status.ts';
import { isConflict } from './retry-policy.ts';

export interface SessionOptions {
  readonly settings?: View['settings'];
  /** Instead of the usual lock timeout. */
  readonly lockMs?: number;
  readonly readOnly?: boolean;
}

interface Begun {
  readonly connection: Connection;
  readonly transactionId: string;
}

const IN_FAILED_TRANSACTION = '25P02';

/** One database transaction. It takes its connection at the first statement, and runs statements in order. */
export class Session implements Runner {
  readonly #resources: Resources;
  readonly #options: SessionOptions;
  #begun: Begun | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #ended = false;
  #used = false;
  /** Why the transaction can no longer commit. Kept here, because callers wrap errors or swallow them. */
  #failure: unknown;
  #cancelIdleTimer: CancelTimer | undefined;

  constructor(resources: Resources, options: SessionOptions = {}) {
    this.#resources = resources;
    this.#options = options;
  }

  /** Runs `work` and commits, or rolls back and throws what went wrong. */
  async transact<T>(work: () => Promise<T>): Promise<T> {
    let result: T;
    try {
      result = await work();
    } catch (error) {
      await this.#end(() => this.#rollBack());
      throw asBusy(this.#failure) ?? (isConflict(this.#failure) ? this.#failure : error);
    }
    await this.#end(() => this.#commit());
    return result;
  }

  /** Whether no statement has been asked for yet. */
  get fresh(): boolean {
    return !this.#used;
  }

  assertOpen(): void {
    if (this.#ended)
      throw new UsageError('This transaction has ended. Await all its work inside the unit of work.');
  }

  run(statement: Statement): Promise<Result> {
    return this.exclusively((send) => send(statement));
  }

  /** Lets `work` send several statements with nobody else's in between, and start over while nothing is written. */
  async exclusively<T>(
    work: (send: Runner['run'], startOver: () => Promise<void>) => Promise<T>,
  ): Promise<T> {
    this.assertOpen();
    this.#used = true;
    const startOver = async (): Promise<void> => {
      await this.#rollBack();
      this.#failure = undefined;
    };
    return this.#enqueue(async () => {
      this.#cancelIdleTimer?.();
      try {
        return await work((statement) => this.#send(statement), startOver);
      } catch (error) {
        this.#failure ??= error;
        throw asBusy(error) ?? error;
      } finally {
        this.#watchIdleness();
      }
    });
  }

  #enqueue<T>(step: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  #end(step: () => Promise<void>): Promise<void> {
    this.#ended = true;
    return this.#enqueue(() => {
      this.#cancelIdleTimer?.();
      return step();
    });
  }

  async #send(statement: Statement): Promise<Result> {
    // Without this, work that swallowed the error would carry on in a second transaction.
    if (this.#failure && (!this.#begun || this.#failure instanceof ConnectionLost)) throw this.#failure;
    try {
      this.#begun ??= await this.#begin();
      const result = await this.#begun.connection.run(statement);
      // Only a rollback to a savepoint succeeds after a failure.
      this.#failure = undefined;
      return result;
    } catch (error) {
      if (sqlState(error) !== IN_FAILED_TRANSACTION) this.#failure = error;
      throw this.#failure;
    }
  }

  async #begin(): Promise<Begun> {
    const { pool, timeouts } = this.#resources;
    const { settings = {}, lockMs = timeouts.lock, readOnly } = this.#options;
    const literal = pg.escapeLiteral;
    // LOCAL settings, so that they also hold behind a pooler and never outlive the transaction.
    const sql = [
      `begin isolation level read committed${readOnly ? ' read only' : ''}`,
      `set local lock_timeout = ${lockMs}`,
      `set local statement_timeout = ${timeouts.statement}`,
      `set local idle_in_transaction_session_timeout = ${timeouts.idleInTransaction}`,
      ...Object.entries(settings).map(
        ([name, value]) => `select set_config(${literal(name)}, ${literal(value)}, true)`,
      ),
      ...(readOnly ? [] : ['select pg_current_xact_id()::text as id']),
    ].join('; ');
    const { connection, result } = await pool.acquireWith({ sql });
    return { connection, transactionId: String(result.rows.at(-1)?.id) };
  }

  /** The server's timeout ends the session, but only this frees our pool's slot. PGlite has no other. */
  #watchIdleness(): void {
    if (!this.#begun) return;
    const { runtime, timeouts } = this.#resources;
    this.#cancelIdleTimer = runtime.clock.after(timeouts.idleInTransaction, () => {
      const cause = new Error(`The transaction sent nothing for ${timeouts.idleInTransaction} ms.`);
      this.#failure = new DatabaseBusy('statement', cause);
      void this.#enqueue(() => this.#rollBack());
    });
  }

  async #rollBack(): Promise<void> {
    const begun = this.#begun;
    this.#begun = undefined;
    if (begun) await this.#resources.pool.releaseAfter(begun.connection, this.#failure);
  }

  async #commit(): Promise<void> {
    const begun = this.#begun;
    try {
      // PostgreSQL would answer COMMIT with a rollback and no error.
      if (this.#failure) throw this.#failure;
      await begun?.connection.run({ sql: 'commit' });
      begun?.connection.release();
    } catch (error) {
      const inDoubt = begun && !this.#failure && !this.#options.readOnly && error instanceof ConnectionLost;
      this.#failure = error;
      await this.#rollBack();
      if (!inDoubt) throw asBusy(error) ?? error;
      await this.#settle(begun, error);
    }
  }

  async #settle({ connection, transactionId }: Begun, loss: ConnectionLost): Promise<void> {
    const { pool, runtime } = this.#resources;
    const resolution = await askCommitStatus(pool, runtime.clock, {
      transactionId,
      serverEpoch: connection.serverEpoch,
    });
    runtime.events.emit('database.commitInDoubt', { resolution, transactionId });
    if (resolution === 'aborted') throw new DatabaseBusy('connection', loss);
    if (resolution === 'unknown') throw commitUnknown(loss);
  }
}
