import type { Cancellation } from '../../../core/cancellation.ts';
import { type Requester, ENGINE } from '../../../core/requester.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { currentScope } from '../../../core/scope.ts';
import type { Limiter } from '../../../resilience/limiter.ts';
import type { Connection, Driver, Pipeline, Statement } from '../driver.ts';
import { ConnectionLost, PlanOutdated, spoilsConnection } from '../failures.ts';
import { LockWaits } from './lock-waits.ts';
import type { Result } from '../result.ts';
import { transactionSettings } from '../transaction-settings.ts';
import { type CheckoutOptions, ConnectionCheckout, type PoolStatus } from './connection-checkout.ts';

export interface PoolOptions extends CheckoutOptions {
  /** Its reads and statements wait for a lock for as long as it takes. */
  readonly hasNoLockTimeout?: boolean;
}

// After a restart each idle connection fails once, so one more try than the pool's size reaches a new one.
const EXTRA_TRIES = 1;
/** Statements of other kinds, such as VACUUM, can't follow our settings in one pipeline, or may commit a part of their work. */
const QUERY =
  /^(?:[\s(]|--[^\n]*\n|\/\*(?:(?!\*\/|\/\*)[^])*\*\/)*(?:select|insert|update|delete|merge|with|values|table)\b/i;

/** Runs reads and single statements on a set of connections, and repeats them where that is safe. `Session` runs transactions. */
export class Pool {
  readonly size: number;
  readonly lockWaits: LockWaits;
  readonly #runtime: Runtime;
  readonly #driver: Driver;
  readonly #options: PoolOptions;
  readonly #checkout: ConnectionCheckout;
  readonly #waitersByEntity = new Map<object | undefined, Limiter>();

  constructor(runtime: Runtime, driver: Driver, options: PoolOptions) {
    this.size = options.size;
    this.lockWaits = new LockWaits(runtime.clock, options.timeouts, options.waiters);
    this.#runtime = runtime;
    this.#driver = driver;
    this.#options = options;
    this.#checkout = new ConnectionCheckout(
      runtime,
      driver,
      options,
      (size) => (this.lockWaits.poolSize = size),
    );
  }

  /** Whether the server has stopped answering. */
  get isSilent(): boolean {
    return this.#checkout.isSilent;
  }

  status(): PoolStatus {
    return this.#checkout.status();
  }

  /** Lets this pool use the other's connections while it has none and the server is at `max_connections`. */
  fallBackOn(other: Pool): void {
    this.#checkout.fallback = other.#checkout;
  }

  /** The limiter of the requests that wait to read or change an entity's table. Work that needs no stored row shares one. */
  waitersFor(entity: object | undefined): Limiter {
    let limiter = this.#waitersByEntity.get(entity);
    if (!limiter) {
      limiter = this.#options.waiters.child();
      this.#waitersByEntity.set(entity, limiter);
    }
    return limiter;
  }

  acquire(requester: Requester = currentScope() ?? ENGINE, cancellation?: Cancellation): Promise<Connection> {
    return this.#checkout.acquire(requester, cancellation);
  }

  /** Gives a connection on which `first` has run. `first` must be harmless to repeat on another connection. */
  async acquireWith(
    first: Pipeline,
    requester?: Requester,
    cancellation?: Cancellation,
  ): Promise<{ connection: Connection; results: Result[] }> {
    const giveUpAt = this.#runtime.clock.now() + this.#options.timeouts.poolWait;
    for (let triesLeft = this.size + EXTRA_TRIES; ; triesLeft -= 1) {
      const connection = await this.acquire(requester, cancellation);
      try {
        return { connection, results: await connection.send(first) };
      } catch (error) {
        const isTransient = error instanceof ConnectionLost || error instanceof PlanOutdated;
        await this.releaseAfter(connection, error);
        if (!isTransient || triesLeft === 1 || this.#runtime.clock.now() > giveUpAt) throw error;
      }
    }
  }

  async read(statement: Statement): Promise<Result> {
    return (await this.readAll([statement]))[0]!;
  }

  readAll(pipeline: Pipeline, requester: Requester = ENGINE, cancellation?: Cancellation): Promise<Result[]> {
    const work = { pipeline, requester, isRead: true };
    const read = async (before: Pipeline): Promise<Result[]> => {
      const queuesAs = this.lockWaits.requesterFor(work);
      const { connection, results } = await this.acquireWith(
        [...before, ...pipeline],
        queuesAs,
        cancellation,
      );
      connection.release();
      return results.slice(before.length);
    };
    if (this.#options.hasNoLockTimeout) return read([]);
    return this.lockWaits.retry(work, (ms) => read([this.#settings(ms)]));
  }

  /** Runs a statement outside any transaction of ours. It is never repeated if it may have taken effect. */
  runOnce(statement: Statement, requester: Requester = currentScope() ?? ENGINE): Promise<Result> {
    const work = { pipeline: [statement], requester };
    if (this.#options.hasNoLockTimeout || !isSingleQuery(statement))
      return this.#run(requester, (connection) => connection.sendAlone(statement));
    return this.lockWaits.retry(work, (ms) =>
      this.#run(
        this.lockWaits.requesterFor(work),
        async (connection) => (await connection.send([this.#settings(ms, statement.byIndex), statement]))[1]!,
      ),
    );
  }

  /** Leaves no open transaction behind for the connection's next user. */
  async releaseAfter(connection: Connection, failure: unknown): Promise<void> {
    const clean =
      !(failure instanceof ConnectionLost) &&
      (await connection.send([{ sql: 'rollback' }]).then(
        () => true,
        () => false,
      ));
    connection.release({ discard: !clean || spoilsConnection(failure) });
  }

  async close(): Promise<void> {
    await this.#checkout.close();
    await this.#driver.close();
  }

  #settings(lockMs: number, byIndex?: boolean): Statement {
    return transactionSettings(lockMs, this.#options.timeouts.statement, byIndex);
  }

  async #run(requester: Requester, send: (connection: Connection) => Promise<Result>): Promise<Result> {
    const connection = await this.acquire(requester);
    try {
      const result = await send(connection);
      connection.release();
      return result;
    } catch (error) {
      await this.releaseAfter(connection, error);
      if (error instanceof PlanOutdated) return this.#run(requester, send);
      throw error;
    }
  }
}

/** With parameters, the server takes no more than one statement. */
function isSingleQuery({ sql, parameters }: Statement): boolean {
  return QUERY.test(sql) && (!!parameters?.length || !/;\s*\S/.test(sql));
}
