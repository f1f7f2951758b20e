import type { CancelTimer } from '../../../core/clock.ts';
import type { Requester } from '../../../core/crowd.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Release } from '../../../resilience/slots.ts';
import type { Timeouts } from '../../timeouts.ts';
import { askCommitStatus } from './ask-commit-status.ts';
import type { Connection, Pipeline, Statement } from '../driver.ts';
import {
  asBusy,
  commitUnknown,
  ConnectionLost,
  DatabaseBusy,
  isLockTimeout,
  LockedOut,
  sqlState,
} from '../failures.ts';
import { BRIEF_MS, type Work } from '../pool/lock-waits.ts';
import type { Pool } from '../pool/pool.ts';
import type { Result } from '../result.ts';
import { lockTimeout, SET_TRANSACTION_SETTINGS } from '../transaction-settings.ts';

export type Isolation = 'read committed' | 'serializable';

export interface SessionOptions {
  /** Sent right after BEGIN. */
  readonly opening: Pipeline;
  readonly isolation?: Isolation;
  readonly requester: Requester;
  /** The transaction gets its id only when it writes, so that `hasWritten` can tell. */
  readonly defersId?: boolean;
}

interface Begun {
  readonly connection: Connection;
  readonly startedAt: string;
  transactionId: string | null;
  lockMs: number | undefined;
}

const IN_FAILED_TRANSACTION = '25P02';
const ROLLBACK = /^\s*rollback\b/i;
const COMMIT: Statement = { sql: 'commit' };

const SET_UP = `${SET_TRANSACTION_SETTINGS},
  set_config('idle_in_transaction_session_timeout', $3, true),
  extract(epoch from now())::text, case when $4 then pg_current_xact_id() end`;

/** SQL of the user's own may have committed the transaction that began at $2, which then counts as having written. */
const ASK_ID = `select case when $1 or extract(epoch from now())::text <> $2 then pg_current_xact_id()
  else pg_current_xact_id_if_assigned() end`;

/** One database transaction. It begins with its first pipeline, and sends pipelines in order. */
export class Session {
  /** For each lock, from the next pipeline on, if that has a place among the pool's lock waits. */
  lockMs: number;
  /** One that is kept until the transaction ends. Otherwise each pipeline takes one if it is free. */
  place: Release | undefined;
  /** Hears that the transaction was rolled back, for having sent nothing for too long. */
  onIdle: (() => void) | undefined;
  readonly #runtime: Runtime;
  readonly #pool: Pool;
  readonly #timeouts: Timeouts;
  readonly #options: SessionOptions;
  #begun: Begun | undefined;
  #work: Work | undefined;
  #queue: Promise<unknown> | undefined;
  #ended = false;
  #failure: unknown;
  #cancelIdleTimer: CancelTimer | undefined;

  constructor(
    { runtime, pool, timeouts }: { runtime: Runtime; pool: Pool; timeouts: Timeouts },
    options: SessionOptions,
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

  send(pipeline: Pipeline): Promise<Result[]> {
    if (this.#ended) return Promise.reject(transactionEnded());
    return this.#enqueue(() => this.#send(pipeline));
  }

  /** For a first pipeline that may wait for locks since `since`. It lets the connection go between its tries. */
  sendPatiently(pipeline: Pipeline, since: number): Promise<Result[]> {
    if (this.#ended || this.place) return this.send(pipeline);
    const tryFor = async (lockMs: number): Promise<Result[]> => {
      if (isLockTimeout(this.#failure)) this.#failure = undefined;
      try {
        return await this.#send(pipeline, lockMs);
      } catch (error) {
        if (isLockTimeout(error)) await this.#letGo();
        throw error;
      }
    };
    return this.#enqueue(() =>
      this.#pool.lockWaits.persist(
        { pipeline, since, requester: this.#options.requester, goesOn: true },
        tryFor,
      ),
    );
  }

  /** For a transaction that has written nothing: lets its connection go, and forgets what went wrong. */
  async startOver(): Promise<void> {
    await this.#enqueue(() => this.#letGo());
    this.#failure = this.#queue = undefined;
  }

  /** Whether PostgreSQL has given the transaction an id, as it does at the first write or row lock. */
  hasWritten(): Promise<boolean> {
    return this.fresh ? Promise.resolve(false) : this.#enqueue(() => this.#askForId(false));
  }

  /** `last` shares the commit's round trip, and must itself fail wherever the commit may not happen. */
  commit(last: Pipeline = []): Promise<Result[]> {
    this.#ended = true;
    return this.#enqueue(async () => {
      try {
        // The transaction's id must be known before its commit is sent, to ask for it if the answer is lost.
        const early = last.length > 0 && !this.#begun ? await this.#send(last) : undefined;
        if (last.length > 0 && this.#begun?.transactionId === null) await this.#askForId(true);
        // PostgreSQL would answer COMMIT with a rollback and no error.
        if (this.#failure) throw this.#failure;
        const results = await this.#commit(early ? [] : last);
        return early ?? results;
      } catch (error) {
        await this.#letGo();
        throw asBusy(error) ?? error;
      }
    });
  }

  /** Never rejects. */
  rollBack(): Promise<void> {
    this.#ended = true;
    return this.#enqueue(() => this.#letGo());
  }

  #enqueue<T>(step: () => Promise<T>): Promise<T> {
    return (this.#queue = this.#queue ? this.#queue.then(step, step) : step());
  }

  async #askForId(assign: boolean): Promise<boolean> {
    const begun = this.#begun;
    if (begun?.transactionId === null) {
      const [answer] = await this.#send([
        { sql: ASK_ID, parameters: [assign, begun.startedAt], reused: true },
      ]);
      begun.transactionId = answer!.stored[0]!.texts[0]!;
    }
    return Boolean(begun?.transactionId);
  }

  async #send(pipeline: Pipeline, givenMs?: number): Promise<Result[]> {
    this.#cancelIdleTimer?.();
    // Without this, work that swallowed the error would carry on in a second transaction.
    if (this.#failure && (!this.#begun || this.#failure instanceof ConnectionLost)) throw this.failure;
    try {
      const send = (lockMs: number): Promise<Result[]> =>
        this.#begun ? this.#sendOn(this.#begun, pipeline, lockMs) : this.#begin(pipeline, lockMs);
      const results = await (givenMs === undefined ? this.#withinShare(pipeline, send) : send(givenMs));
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

  /** So that no more than the pool's share of connections waits for locks. */
  async #withinShare(pipeline: Pipeline, send: (lockMs: number) => Promise<Result[]>): Promise<Result[]> {
    const { lockWaits } = this.#pool;
    const place = this.place ? undefined : lockWaits.freePlace(pipeline);
    const mostMs = (this.place ?? place) ? lockWaits.longestMs : BRIEF_MS;
    try {
      return await send(Math.min(mostMs, this.lockMs));
    } catch (error) {
      if (!isLockTimeout(error)) throw error;
      lockWaits.metLock(this.#work!);
      throw mostMs < this.lockMs ? new LockedOut(pipeline, error) : error;
    } finally {
      place?.();
    }
  }

  async #begin(pipeline: Pipeline, lockMs: number): Promise<Result[]> {
    const { opening, requester, isolation = 'read committed', defersId } = this.#options;
    const { statement, idleInTransaction } = this.#timeouts;
    const start: Pipeline = [
      { sql: `begin isolation level ${isolation}` },
      { sql: SET_UP, parameters: [lockMs, statement, idleInTransaction, !defersId], reused: true },
      ...opening,
    ];
    const apart = needsOwnPipeline(pipeline);
    const { connection, results } = await this.#pool.acquireWith(
      apart ? start : [...start, ...pipeline],
      this.#pool.lockWaits.turnOf((this.#work = { pipeline, requester })),
    );
    const [startedAt, transactionId = null] = results[1]!.stored[0]!.texts.slice(-2);
    this.#begun = { connection, lockMs, startedAt: startedAt!, transactionId };
    return apart ? connection.send(pipeline) : results.slice(start.length);
  }

  async #sendOn(begun: Begun, pipeline: Pipeline, lockMs: number): Promise<Result[]> {
    const { connection } = begun;
    // A rollback to a savepoint must come first after a failure, and brings back an earlier setting.
    const rollsBack = pipeline.some(({ sql }) => ROLLBACK.test(sql));
    const isSet = begun.lockMs === lockMs || rollsBack;
    begun.lockMs = rollsBack ? undefined : lockMs;
    if (isSet) return connection.send(pipeline);
    const change = lockTimeout(lockMs);
    if (!needsOwnPipeline(pipeline)) return (await connection.send([change, ...pipeline])).slice(1);
    await connection.send([change]);
    return connection.send(pipeline);
  }

  /** The server's timeout ends the session, but only this frees our pool's slot. PGlite has no other. */
  #watchIdleness(): void {
    if (!this.#begun) return;
    const limitMs = this.#timeouts.idleInTransaction;
    this.#cancelIdleTimer = this.#runtime.clock.after(limitMs, () => {
      this.#failure = new DatabaseBusy(
        'statement',
        new Error(`The transaction sent nothing for ${limitMs} ms.`),
      );
      void this.#enqueue(() => this.#letGo()).then(this.onIdle);
    });
  }

  async #letGo(): Promise<void> {
    this.#cancelIdleTimer?.();
    const begun = this.#begun;
    this.#begun = undefined;
    this.#leavePlace();
    if (begun) await this.#pool.releaseAfter(begun.connection, this.#failure);
  }

  #leavePlace(): void {
    this.place?.();
    this.place = undefined;
  }

  async #commit(last: Pipeline): Promise<Result[]> {
    this.#cancelIdleTimer?.();
    const begun = this.#begun;
    if (!begun) return (this.#leavePlace(), []);
    try {
      const pipeline = [...last, COMMIT];
      const results = await this.#withinShare(pipeline, (lockMs) => this.#sendOn(begun, pipeline, lockMs));
      this.#begun = undefined;
      this.#leavePlace();
      begun.connection.release();
      this.#pool.lockWaits.gotThrough(this.#work!);
      return results;
    } catch (error) {
      this.#failure = error;
      if (!(error instanceof ConnectionLost)) throw error;
      await this.#letGo();
      await this.#settle(begun, error);
      return [];
    }
  }

  async #settle({ connection: { serverEpoch }, transactionId }: Begun, loss: ConnectionLost): Promise<void> {
    const { clock, events } = this.#runtime;
    // It had written nothing, so it is safe to run again.
    if (transactionId === null) throw new DatabaseBusy('connection', loss);
    const resolution = await askCommitStatus(this.#pool, clock, { transactionId, serverEpoch });
    events.emit('database.commitInDoubt', { resolution, transactionId });
    if (resolution === 'aborted') throw new DatabaseBusy('connection', loss);
    if (resolution === 'unknown') throw commitUnknown(loss);
  }
}

export function transactionEnded(): UsageError {
  return new UsageError('This transaction has ended. Await all its work inside the unit of work.');
}

/** Text that may hold several statements can't share a pipeline. */
function needsOwnPipeline(pipeline: Pipeline): boolean {
  return pipeline.length === 1 && !pipeline[0]!.parameters?.length && pipeline[0]!.sql.includes(';');
}
