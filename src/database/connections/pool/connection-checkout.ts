import type { Cancellation } from '../../../core/cancellation.ts';
import { sleep } from '../../../core/clock.ts';
import { type Requester, tenantIdOf } from '../../../core/requester.ts';
import type { PoolName } from '../../../core/events/database-events.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Limiter, Release } from '../../../resilience/limiter.ts';
import { Slots } from '../../../resilience/slots.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Connection, Driver } from '../driver.ts';
import { DatabaseBusy, sqlState } from '../failures.ts';
import type { LivenessProbe } from '../liveness-probe.ts';

export interface PoolStatus {
  readonly size: number;
  readonly inUse: number;
  readonly waiting: number;
}

export interface CheckoutOptions {
  readonly name: PoolName;
  readonly size: number;
  readonly timeouts: Timeouts;
  /** The limiter of all requests that wait for the database. */
  readonly waiters: Limiter;
  readonly liveness?: LivenessProbe | undefined;
}

const TOO_MANY_CONNECTIONS = '53300';
/** A pool that has shrunk tries its full size again after this long. */
const SHRUNK_MS = 1_000;
/** The pause between tries while the server has no connection to give. */
const SERVER_FULL_PAUSE_MS = 100;

/** Hands a pool's connections out fairly between callers, and shrinks the pool while the server refuses new ones. */
export class ConnectionCheckout {
  /** Lends its connections while this pool has none and the server is at `max_connections`. */
  fallback: ConnectionCheckout | undefined;
  readonly #runtime: Runtime;
  readonly #driver: Driver;
  readonly #options: CheckoutOptions;
  readonly #onResize: (size: number) => void;
  readonly #slots: Slots;
  readonly #waiters: Limiter;
  #shrunkUntil: number | undefined;
  #reachable = true;
  /** Those who hold a connection or wait for one. */
  #users = 0;
  #closing: PromiseWithResolvers<void> | undefined;

  constructor(runtime: Runtime, driver: Driver, options: CheckoutOptions, onResize: (size: number) => void) {
    this.#runtime = runtime;
    this.#driver = driver;
    this.#options = options;
    this.#onResize = onResize;
    this.#slots = new Slots(runtime.clock, options.size);
    this.#waiters = options.waiters.child();
    onResize(options.size);
  }

  get isSilent(): boolean {
    return this.#options.liveness?.isSilent ?? false;
  }

  status(): PoolStatus {
    return { size: this.#options.size, inUse: this.#slots.inUse, waiting: this.#slots.waiting };
  }

  async acquire(requester: Requester, cancellation: Cancellation | undefined): Promise<Connection> {
    if (this.#closing) throw new UsageError('The database was used after Breakwater had stopped.');
    this.#countUsers(1);
    try {
      return await this.#acquire(requester, cancellation);
    } finally {
      this.#countUsers(-1);
    }
  }

  /** Refuses new callers, and resolves once no connection is in use or waited for. */
  close(): Promise<void> {
    this.#closing ??= Promise.withResolvers();
    if (this.#users === 0) this.#closing.resolve();
    return this.#closing.promise;
  }

  #countUsers(change: number): void {
    this.#users += change;
    if (this.#users === 0) this.#closing?.resolve();
  }

  async #acquire(requester: Requester, cancellation: Cancellation | undefined): Promise<Connection> {
    const { clock } = this.#runtime;
    const giveUpAt = clock.now() + this.#options.timeouts.poolWait;
    for (;;) {
      if (this.#shrunkUntil !== undefined && clock.now() > this.#shrunkUntil)
        this.#resize(this.#options.size);
      this.#refuseIfSilent();
      const release =
        this.#slots.tryTake(requester.callerId, tenantIdOf(requester)) ??
        (await this.#wait(requester, giveUpAt, cancellation));
      try {
        return await this.#connect(release);
      } catch (cause) {
        const { open } = this.#driver;
        const mayWait = clock.now() < giveUpAt && !this.isSilent;
        if (open > 0 && mayWait) this.#shrinkTo(open, cause);
        release();
        if (open > 0 && mayWait) continue;
        if (!mayWait || sqlState(cause) !== TOO_MANY_CONNECTIONS) throw this.#unreachable(cause);
        if (this.fallback && this.fallback.#driver.open > 0)
          return this.fallback.acquire(requester, cancellation);
        this.#shrinkTo(1, cause);
        await this.#waiters.during(requester, tooManyWaiting, () => sleep(clock, SERVER_FULL_PAUSE_MS));
      }
    }
  }

  async #connect(releaseSlot: Release): Promise<Connection> {
    this.#refuseIfSilent();
    // Taking an idle connection sends nothing, so only a new one shows that the server answers.
    const heard = this.#driver.hasIdle ? undefined : this.#options.liveness?.expect();
    const connection = await this.#driver.connect().catch((error: unknown) => {
      heard?.(error);
      throw error;
    });
    heard?.();
    this.#report(true);
    this.#countUsers(1);
    return {
      serverEpoch: connection.serverEpoch,
      send: (pipeline) => connection.send(pipeline),
      sendAlone: (statement) => connection.sendAlone(statement),
      release: (options) => {
        connection.release(options);
        releaseSlot();
        this.#countUsers(-1);
      },
    };
  }

  #wait(requester: Requester, giveUpAt: number, cancellation: Cancellation | undefined): Promise<Release> {
    const { clock, events } = this.#runtime;
    return this.#waiters.during(requester, tooManyWaiting, async () => {
      const since = clock.now();
      const grant = await this.#slots.take({
        callerId: requester.callerId,
        tenantId: tenantIdOf(requester),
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

  /** Shrinking makes those who could not get a new connection wait for one that exists. */
  #shrinkTo(size: number, cause: unknown): void {
    const { clock, events } = this.#runtime;
    if (this.#shrunkUntil === undefined)
      events.emit('database.poolShrunk', { pool: this.#options.name, size, cause });
    this.#resize(Math.min(size, this.#options.size));
    this.#shrunkUntil = clock.now() + SHRUNK_MS;
  }

  #resize(size: number): void {
    this.#slots.limit = size;
    this.#onResize(size);
    this.#shrunkUntil = undefined;
  }

  #report(reachable: boolean, cause?: unknown): void {
    if (reachable === this.#reachable) return;
    this.#reachable = reachable;
    this.#runtime.events.emit('database.reachable', { reachable, cause });
  }
}

function tooManyWaiting(): DatabaseBusy {
  return new DatabaseBusy('crowd');
}
