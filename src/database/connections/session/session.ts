import type { CancelTimer } from '../../../core/clock.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Release } from '../../../resilience/limiter.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Pipeline, Statement } from '../driver.ts';
import { asBusy, ConnectionLost, DatabaseBusy, isLockTimeout, sqlState } from '../failures.ts';
import type { LockingWork } from '../pool/lock-waits.ts';
import type { Pool } from '../pool/pool.ts';
import type { Result } from '../result.ts';
import { OpenTransaction, type TransactionOptions } from './open-transaction.ts';
import { resolveLostCommit } from './resolve-lost-commit.ts';

const IN_FAILED_TRANSACTION = '25P02';
const COMMIT: Statement = { sql: 'commit' };

/** One database transaction, from before it has a connection until its end. It sends its pipelines one after another. */
export class Session {
  /** The lock timeout from the next pipeline on. A pipeline without a lock-wait slot gets a much shorter one. */
  lockMs: number;
  /** A slot that is held until the transaction ends. Without it, each pipeline takes a slot if one is free. */
  lockWaitSlot: Release | undefined;
  readonly #runtime: Runtime;
  readonly #pool: Pool;
  readonly #timeouts: Timeouts;
  readonly #options: TransactionOptions;
  #open: OpenTransaction | undefined;
  /** The first pipeline, which the lock waits of the whole transaction are charged to. */
  #work: LockingWork | undefined;
  #queue: Promise<unknown> | undefined;
  #ended = false;
  #failure: unknown;
  #cancelIdleTimer: CancelTimer | undefined;
  #onIdle: (() => void) | undefined;

  constructor(
    { runtime, pool, timeouts }: { runtime: Runtime; pool: Pool; timeouts: Timeouts },
    options: TransactionOptions,
  ) {
    this.lockMs = timeouts.lock;
    this.#runtime = runtime;
    this.#pool = pool;
    this.#timeouts = timeouts;
    this.#options = options;
  }

  /** Whether nothing has been sent, or all of it was rolled back by `startOver`. */
  get fresh(): boolean {
    return !this.#queue;
  }

  /** Why the transaction can no longer commit. Kept here, because callers wrap errors or swallow them. */
  get failure(): unknown {
    return asBusy(this.#failure) ?? this.#failure;
  }

  /**
   * Sets the one listener that is called once the transaction has been rolled back because it sent nothing for too long.
   * This is a method, because V8 allocates a function literal that is assigned to a property in the old generation,
   * where it would keep all of the transaction's units in memory until the next full collection.
   */
  onIdle(listener: () => void): void {
    this.#onIdle = listener;
  }

  send(pipeline: Pipeline): Promise<Result[]> {
    if (this.#ended) return Promise.reject(transactionEnded());
    return this.#enqueue(() => this.#send(pipeline));
  }

  /** Sends the first pipeline, and retries it while it meets locks. It holds no connection between the tries. */
  sendPatiently(pipeline: Pipeline, since: number): Promise<Result[]> {
    if (this.#ended || this.lockWaitSlot) return this.send(pipeline);
    const tryFor = async (lockMs: number): Promise<Result[]> => {
      if (isLockTimeout(this.#failure)) this.#failure = undefined;
      try {
        return await this.#send(pipeline, lockMs);
      } catch (error) {
        if (isLockTimeout(error)) await this.#releaseConnection();
        throw error;
      }
    };
    return this.#enqueue(() =>
      this.#pool.lockWaits.retry(
        { pipeline, since, requester: this.#options.requester, beginsTransaction: true },
        tryFor,
      ),
    );
  }

  /** Rolls back and forgets any failure, so that the next pipeline begins anew. Only for a transaction that has written nothing. */
  async startOver(): Promise<void> {
    await this.#enqueue(() => this.#releaseConnection());
    this.#failure = this.#queue = undefined;
  }

  /** Whether PostgreSQL has given the transaction an id, as it does at the first write or row lock. */
  hasWritten(): Promise<boolean> {
    return this.fresh ? Promise.resolve(false) : this.#enqueue(() => this.#askForId(false));
  }

  /** `last` shares the commit's round trip. Nobody sees its results first, so it must raise an error to prevent the commit. */
  commit(last: Pipeline = []): Promise<Result[]> {
    this.#ended = true;
    return this.#enqueue(async () => {
      try {
        // The transaction's id must be known before its commit is sent, to ask for it if the answer is lost.
        const early = last.length > 0 && !this.#open ? await this.#send(last) : undefined;
        if (last.length > 0 && this.#open?.id === null) await this.#askForId(true);
        // PostgreSQL would answer COMMIT with a rollback and no error.
        if (this.#failure) throw this.#failure;
        const results = await this.#commit(early ? [] : last);
        return early ?? results;
      } catch (error) {
        await this.#releaseConnection();
        throw asBusy(error) ?? error;
      }
    });
  }

  /** Never rejects. */
  rollBack(): Promise<void> {
    this.#ended = true;
    return this.#enqueue(() => this.#releaseConnection());
  }

  #enqueue<T>(step: () => Promise<T>): Promise<T> {
    return (this.#queue = this.#queue ? this.#queue.then(step, step) : step());
  }

  async #askForId(assign: boolean): Promise<boolean> {
    const transaction = this.#open;
    if (transaction?.id === null) {
      const [answer] = await this.#send([transaction.idQuery(assign)]);
      transaction.id = answer!.stored[0]!.texts[0]!;
    }
    return Boolean(transaction?.id);
  }

  async #send(pipeline: Pipeline, givenMs?: number): Promise<Result[]> {
    this.#cancelIdleTimer?.();
    // Without this, work that swallowed the error would carry on in a second transaction.
    if (this.#failure && (!this.#open || this.#failure instanceof ConnectionLost)) throw this.failure;
    if (!this.#open) this.#work = { pipeline, requester: this.#options.requester };
    try {
      const send = (lockMs: number): Promise<Result[]> =>
        this.#open ? this.#open.send(pipeline, lockMs) : this.#begin(pipeline, lockMs);
      const results = await (givenMs === undefined ? this.#withLockWaitSlot(pipeline, send) : send(givenMs));
      // Only a rollback to a savepoint succeeds after a failure.
      this.#failure = undefined;
      return results;
    } catch (error) {
      if (sqlState(error) !== IN_FAILED_TRANSACTION) this.#failure = error;
      throw this.failure;
    } finally {
      this.#watchIdleness();
    }
  }

  #withLockWaitSlot(pipeline: Pipeline, send: (lockMs: number) => Promise<Result[]>): Promise<Result[]> {
    const terms = { pipeline, lockMs: this.lockMs, hasSlot: this.lockWaitSlot !== undefined };
    return this.#pool.lockWaits.sendOnce(this.#work!, terms, send);
  }

  async #begin(pipeline: Pipeline, lockMs: number): Promise<Result[]> {
    const { transaction, results } = await OpenTransaction.begin(
      this.#pool,
      this.#timeouts,
      this.#options,
      pipeline,
      lockMs,
    );
    this.#open = transaction;
    return results ?? transaction.connection.send(pipeline);
  }

  /** The server's own timeout ends an idle transaction, but doesn't free our pool's slot. PGlite has no such timeout at all. */
  #watchIdleness(): void {
    if (!this.#open) return;
    const limitMs = this.#timeouts.idleInTransaction;
    this.#cancelIdleTimer = this.#runtime.clock.after(limitMs, () => {
      this.#failure = new DatabaseBusy(
        'statement',
        new Error(`The transaction sent nothing for ${limitMs} ms.`),
      );
      void this.#enqueue(() => this.#releaseConnection()).then(this.#onIdle);
    });
  }

  async #releaseConnection(): Promise<void> {
    this.#cancelIdleTimer?.();
    const transaction = this.#open;
    this.#open = undefined;
    this.#releaseSlot();
    if (transaction) await this.#pool.releaseAfter(transaction.connection, this.#failure);
  }

  #releaseSlot(): void {
    this.lockWaitSlot?.();
    this.lockWaitSlot = undefined;
  }

  async #commit(last: Pipeline): Promise<Result[]> {
    this.#cancelIdleTimer?.();
    const transaction = this.#open;
    if (!transaction) {
      this.#releaseSlot();
      return [];
    }
    try {
      const pipeline = [...last, COMMIT];
      const results = await this.#withLockWaitSlot(pipeline, (lockMs) => transaction.send(pipeline, lockMs));
      this.#open = undefined;
      this.#releaseSlot();
      transaction.connection.release();
      this.#pool.lockWaits.gotThrough(this.#work!);
      return results;
    } catch (error) {
      this.#failure = error;
      if (!(error instanceof ConnectionLost)) throw error;
      await this.#releaseConnection();
      await resolveLostCommit(this.#runtime, this.#pool, transaction, error);
      return [];
    }
  }
}

export function transactionEnded(): UsageError {
  return new UsageError('This transaction has ended. Await all its work inside the unit of work.');
}
