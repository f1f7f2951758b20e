import { AsyncResource } from 'node:async_hooks';
import type { Runtime } from '../../core/runtime.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Limiter, type Release } from '../../resilience/limiter.ts';

const LIMITS = LIMIT_DEFAULTS.admission;

/** Ticks of the event loop are kept this short, so that timers, responses and health checks are on time. */
const TARGET_TICK_MS = 10;
/** Node accepts one connection in each tick. While more keep coming, ticks start no requests for up to this long. */
const ACCEPTING_MS = 5;
const MIN_PER_TICK = 2;
const MAX_PER_TICK = 256;

export interface PendingRequest {
  /** The Authorization header, not yet verified. Requests with the same one count as one caller. */
  readonly authorization?: string | undefined;
  /** Resolves when the work has ended, and never rejects. */
  start(): Promise<void>;
  /** Frees what the request holds, because its refusal may have to wait. */
  discard(): void;
  refuse(): void;
}

interface QueuedRequest {
  readonly request: PendingRequest;
  readonly leave: Release;
  /** A batch starts from one callback. Without this, each request would see another's AsyncLocalStorage values. */
  readonly context: AsyncResource;
}

/** Queues requests for the CPU, starts them in batches, and refuses new ones during an overload. See README.md. */
export class Admission {
  readonly #runtime: Runtime;
  readonly #queue: FairQueue<QueuedRequest>;
  /** Counts the queued requests and the running ones. */
  readonly #accepted = new Limiter({
    max: LIMITS.maxRequests,
    maxPerCaller: LIMITS.maxPerToken,
    untracked: LIMITS.untracked,
  });
  readonly #toRefuse: PendingRequest[] = [];
  #batchSize = 64;
  #startedThisTick = 0;
  #tickBeganAt: number | undefined;
  #sawConnection = false;
  #acceptingSince: number | undefined;
  /** The time of the last refusal. It is set for as long as an overload lasts. */
  #refusedAt: number | undefined;
  #queueWasShortAt = 0;
  #queueWasBusyAt = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#queue = new FairQueue(runtime.clock);
  }

  get running(): number {
    return this.#accepted.size - this.#queue.size;
  }

  get waiting(): number {
    return this.#queue.size;
  }

  enter(request: PendingRequest): void {
    this.#beginTick();
    const now = this.#runtime.clock.now();
    const holder = { callerId: request.authorization };
    if (this.#accepted.hasRoomFor(holder) && this.#queueHasRoom(request.authorization, now)) {
      // Requests that will all start in this tick need no fair order, which saves grouping them by caller.
      const callerId = this.#queue.size < this.#batchSize ? undefined : request.authorization;
      const context = new AsyncResource('breakwater.request');
      this.#queue.join({ request, leave: this.#accepted.enter(holder), context }, { callerId }, now);
    } else if (this.#toRefuse.length >= LIMITS.maxPendingRefusals) this.#refuse(request);
    else {
      request.discard();
      this.#toRefuse.push(request);
    }
  }

  /** Called for each new connection. More may be waiting behind it, such as that of a health check. */
  noteConnection(): void {
    this.#sawConnection = true;
  }

  #queueHasRoom(authorization: string | undefined, now: number): boolean {
    const waitMs = this.#queue.waitedMs(authorization, now);
    const isQuick = waitMs <= LIMITS.overloadWaitMs;
    const isShort = this.#queue.size < LIMITS.burstSize;
    if (isShort) this.#queueWasShortAt = now;
    const isOverloaded = this.#refusedAt !== undefined || now - this.#queueWasShortAt > LIMITS.standingMs;
    if (isOverloaded) return isQuick && this.#queue.aheadOf(authorization) < LIMITS.overloadSize;
    return isQuick || (isShort && waitMs < LIMITS.burstWaitMs);
  }

  #start({ request, leave, context }: QueuedRequest): void {
    this.#startedThisTick += 1;
    void context.runInAsyncScope(() => request.start()).then(leave);
  }

  #refuse(request: PendingRequest): void {
    const { events, clock } = this.#runtime;
    if (this.#refusedAt === undefined) events.emit('gateway.overloaded', { overloaded: true });
    this.#refusedAt = clock.now();
    events.emit('request.shed', {});
    request.refuse();
  }

  #beginTick(): void {
    if (this.#tickBeganAt !== undefined) return;
    this.#tickBeganAt = this.#runtime.clock.now();
    setImmediate(this.#endTick);
  }

  readonly #endTick = (): void => {
    const now = this.#runtime.clock.now();
    this.#adaptBatchSize(now - this.#tickBeganAt!);
    this.#tickBeganAt = undefined;
    this.#startedThisTick = 0;
    if (this.#refusedAt !== undefined && now - this.#refusedAt > LIMITS.calmMs) {
      this.#refusedAt = undefined;
      this.#runtime.events.emit('gateway.overloaded', { overloaded: false });
    }
    if (this.#queue.size === 0 && this.#toRefuse.length === 0) return;

    this.#beginTick();
    if (this.#keepsAccepting(now)) return;
    this.#sendRefusals(now);
    for (let left = Math.min(this.#batchSize, this.#queue.size); left > 0; left -= 1)
      this.#start(this.#queue.next()!);
  };

  /** Refusals are paced only while there are requests that could use the CPU instead. */
  #sendRefusals(now: number): void {
    if (this.#queue.size > 0) this.#queueWasBusyAt = now;
    const isIdle = now - this.#queueWasBusyAt > TARGET_TICK_MS;
    const due = isIdle ? Infinity : (now - (this.#refusedAt ?? -Infinity)) * LIMITS.refusalsPerMs;
    for (const request of this.#toRefuse.splice(0, Math.min(due, MAX_PER_TICK))) this.#refuse(request);
  }

  #keepsAccepting(now: number): boolean {
    const keeps = this.#sawConnection && now - (this.#acceptingSince ??= now) < ACCEPTING_MS;
    this.#sawConnection = false;
    if (!keeps) this.#acceptingSince = undefined;
    return keeps;
  }

  #adaptBatchSize(tickMs: number): void {
    if (tickMs > TARGET_TICK_MS) this.#batchSize = Math.max(MIN_PER_TICK, Math.floor(this.#batchSize * 0.8));
    else if (this.#startedThisTick >= this.#batchSize)
      this.#batchSize = Math.min(MAX_PER_TICK, Math.ceil(this.#batchSize * 1.1));
  }
}
