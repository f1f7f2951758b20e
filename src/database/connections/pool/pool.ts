import type { Cancellation } from '../../../core/cancellation.ts';
import { sleep } from '../../../core/clock.ts';
import { type Requester, Crowd, ENGINE } from '../../../core/crowd.ts';
import type { PoolName } from '../../../core/events/database-events.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { currentScope } from '../../../core/scope.ts';
import { type Release, Slots } from '../../../resilience/slots.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Connection, Driver, Pipeline, Statement } from '../driver.ts';
import { ConnectionLost, DatabaseBusy, PlanOutdated, spoilsConnection, sqlState } from '../failures.ts';
import { LockWaits } from './lock-waits.ts';
import type { LivenessProbe } from '../liveness-probe.ts';
import type { Result } from '../result.ts';
import { transactionSettings } from '../transaction-settings.ts';

export interface PoolStatus {
  readonly size: number;
  readonly inUse: number;
  readonly waiting: number;
}

export interface PoolOptions {
  readonly name: PoolName;
  readonly size: number;
  readonly timeouts: Timeouts;
  /** All who wait for the database. */
  readonly crowd: Crowd;
  readonly liveness?: LivenessProbe | undefined;
  /** Its reads and statements wait for a lock as long as it takes. */
  readonly isPatient?: boolean;
}

// After a restart each idle connection fails once, so one more try than that reaches a new one.
const EXTRA_TRIES = 1;
const TOO_MANY_CONNECTIONS = '53300';
const SHRUNK_MS = 1_000;
const FULL_PAUSE_MS = 100;
/** Others, such as VACUUM, can't follow a statement in one pipeline, or may commit a part of their work. */
const QUERY =
  /^(?:[\s(]|--[^\n]*\n|\/\*(?:(?!\*\/|\/\*)[^])*\*\/)*(?:select|insert|update|delete|merge|with|values|table)\b/i;

export class Pool {
  readonly size: number;
  readonly crowd: Crowd;
  readonly lockWaits: LockWaits;
  /** Lends its connections while this one has none, and the server will give no more. */
  sibling: Pool | undefined;
  readonly #runtime: Runtime;
  readonly #driver: Driver;
  readonly #options: PoolOptions;
  readonly #slots: Slots;
  readonly #waiting: Crowd;
  #shrunkUntil: number | undefined;
  #reachable = true;

  constructor(runtime: Runtime, driver: Driver, options: PoolOptions) {
    const { size, crowd, timeouts } = options;
    this.size = size;
    this.crowd = crowd;
    this.lockWaits = new LockWaits(runtime.clock, timeouts, crowd);
    this.#runtime = runtime;
    this.#driver = driver;
    this.#options = options;
    this.#slots = new Slots(runtime.clock, size);
    this.#waiting = new Crowd(crowd);
    this.#resize(size);
  }

  get isSilent(): boolean {
    return this.#options.liveness?.isSilent ?? false;
  }

  status(): PoolStatus {
    return { size: this.size, inUse: this.#slots.inUse, waiting: this.#slots.waiting };
  }

  async acquire(
    requester: Requester = currentScope() ?? ENGINE,
    cancellation?: Cancellation,
  ): Promise<Connection> {
    const { clock } = this.#runtime;
    const giveUpAt = clock.now() + this.#options.timeouts.poolWait;
    for (;;) {
      if (this.#shrunkUntil !== undefined && clock.now() > this.#shrunkUntil) this.#resize(this.size);
      this.#refuseIfSilent();
      const release =
        this.#slots.tryTake(requester.callerId) ?? (await this.#wait(requester, giveUpAt, cancellation));
      try {
        return await this.#connect(release);
      } catch (cause) {
        const { open } = this.#driver;
        const mayWait = clock.now() < giveUpAt && !this.isSilent;
        if (open > 0 && mayWait) this.#shrinkTo(open, cause);
        release();
        if (open > 0 && mayWait) continue;
        if (!mayWait || sqlState(cause) !== TOO_MANY_CONNECTIONS) throw this.#unreachable(cause);
        if (this.sibling && this.sibling.#driver.open > 0)
          return this.sibling.acquire(requester, cancellation);
        this.#shrinkTo(1, cause);
        await this.#waiting.during(requester, tooManyWaiting, () => sleep(clock, FULL_PAUSE_MS));
      }
    }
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
        const passing = error instanceof ConnectionLost || error instanceof PlanOutdated;
        await this.releaseAfter(connection, error);
        if (!passing || triesLeft === 1 || this.#runtime.clock.now() > giveUpAt) throw error;
      }
    }
  }

  async read(statement: Statement): Promise<Result> {
    return (await this.readAll([statement]))[0]!;
  }

  readAll(pipeline: Pipeline, requester: Requester = ENGINE, cancellation?: Cancellation): Promise<Result[]> {
    const work = { pipeline, requester, isRead: true };
    const read = async (before: Pipeline): Promise<Result[]> => {
      const turn = this.lockWaits.turnOf(work);
      const { connection, results } = await this.acquireWith([...before, ...pipeline], turn, cancellation);
      connection.release();
      return results.slice(before.length);
    };
    if (this.#options.isPatient) return read([]);
    return this.lockWaits.persist(work, (ms) => read([this.#settings(ms)]));
  }

  /** A statement that takes effect at most once, outside any transaction of ours. */
  runOnce(statement: Statement, requester: Requester = currentScope() ?? ENGINE): Promise<Result> {
    const work = { pipeline: [statement], requester };
    if (this.#options.isPatient || !isSingleQuery(statement))
      return this.#run(requester, (connection) => connection.sendAlone(statement));
    return this.lockWaits.persist(work, (ms) =>
      this.#run(
        this.lockWaits.turnOf(work),
        async (connection) => (await connection.send([this.#settings(ms), statement]))[1]!,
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

  close(): Promise<void> {
    return this.#driver.close();
  }

  #settings(lockMs: number): Statement {
    return transactionSettings(lockMs, this.#options.timeouts.statement);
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

  async #connect(releaseSlot: Release): Promise<Connection> {
    this.#refuseIfSilent();
    // Only a new connection says anything of the server.
    const heard = this.#driver.open < this.#slots.inUse ? this.#options.liveness?.expect() : undefined;
    const connection = await this.#driver.connect().catch((error: unknown) => {
      heard?.(error);
      throw error;
    });
    heard?.();
    this.#report(true);
    return {
      serverEpoch: connection.serverEpoch,
      send: (pipeline) => connection.send(pipeline),
      sendAlone: (statement) => connection.sendAlone(statement),
      release: (options) => {
        connection.release(options);
        releaseSlot();
      },
    };
  }

  #wait(requester: Requester, giveUpAt: number, cancellation: Cancellation | undefined): Promise<Release> {
    const { clock, events } = this.#runtime;
    return this.#waiting.during(requester, tooManyWaiting, async () => {
      const since = clock.now();
      const grant = await this.#slots.take({
        callerId: requester.callerId,
        waitMs: giveUpAt - since,
        cancellation,
      });
      const timedOut = typeof grant === 'string';
      if (timedOut && cancellation?.reason) throw cancellation.reason;
      events.emit('database.poolWait', { pool: this.#options.name, waitedMs: clock.now() - since, timedOut });
      if (timedOut) throw new DatabaseBusy('pool');
      return grant;
    });
  }

  #refuseIfSilent(): void {
    if (this.isSilent) throw this.#unreachable(new Error('The server stopped answering.'));
  }

  #unreachable(cause: unknown): DatabaseBusy {
    if (cause instanceof DatabaseBusy) return cause;
    this.#report(false, cause);
    return new DatabaseBusy('connection', cause);
  }

  /** Those who got no new connection wait for one that exists. */
  #shrinkTo(size: number, cause: unknown): void {
    const { clock, events } = this.#runtime;
    if (this.#shrunkUntil === undefined)
      events.emit('database.poolShrunk', { pool: this.#options.name, size, cause });
    this.#resize(Math.min(size, this.size));
    this.#shrunkUntil = clock.now() + SHRUNK_MS;
  }

  #resize(size: number): void {
    this.#slots.limit = this.lockWaits.poolSize = size;
    this.#shrunkUntil = undefined;
  }

  #report(reachable: boolean, cause?: unknown): void {
    if (reachable === this.#reachable) return;
    this.#reachable = reachable;
    this.#runtime.events.emit('database.reachable', { reachable, cause });
  }
}

/** With parameters, the server takes no more than one statement. */
function isSingleQuery({ sql, parameters }: Statement): boolean {
  return QUERY.test(sql) && (!!parameters?.length || !/;\s*\S/.test(sql));
}

function tooManyWaiting(): DatabaseBusy {
  return new DatabaseBusy('crowd');
}
