import pLimit, { type LimitFunction } from 'p-limit';
import type { Clock } from '../core/clock.ts';
import { Tally } from '../core/collections/tally.ts';
import { drained } from '../core/drained.ts';
import type { WaitRejection, WaitOptions } from './fair-queue.ts';
import type { Release } from './limiter.ts';
import { type Ranks, TenantQueue, type Waiter } from './tenant-queue.ts';

/** How long slots stay reserved for other callers after they last needed them. */
const RESERVE_MS = 1_000;

/** A slot, as the function that releases it, or else the reason why there is none. */
export type Grant = Release | WaitRejection;

export interface SlotsOptions {
  readonly maxWaiting?: number;
  /** The share of the slots that one caller may hold, even when it is alone. */
  readonly maxSharePerCaller?: number;
}

export type SlotWait = WaitOptions & Waiter;

interface SlotWaiter extends Waiter {
  readonly resolve: (grant: Grant) => void;
}

/** The caller who last held over half of the slots, and how many it must leave free for the others, until when. */
interface DominantCaller extends Waiter {
  reserved: number;
  until: number;
}

/**
 * A semaphore that is fair between tenants, and between a tenant's callers. A free slot goes to the waiting tenant that
 * holds fewest, and there to the caller who holds fewest. A caller who holds over half also leaves free what the others
 * have lately needed, or each of their short calls would wait for one of its long ones. A caller who is alone gets
 * every slot.
 *
 * p-limit counts the slots and decides when one is free. Its queue can neither reorder nor forget a waiter, so it holds
 * at most one task of ours, the ticket. When the ticket runs, our fair queue chooses who gets that slot.
 */
export class Slots {
  readonly #limit: LimitFunction;
  readonly #maxWaiting: number;
  readonly #maxSharePerCaller: number;
  readonly #clock: Clock;
  readonly #queue: TenantQueue<SlotWaiter>;
  readonly #heldByCaller = new Tally<unknown>();
  readonly #heldByTenant = new Tally<unknown>();
  #dominant: DominantCaller | undefined;
  #hasReserveTimer = false;
  #hasTicket = false;
  /** p-limit notices a release a few microtasks later. This is pending until it has. */
  #releasing: Promise<void> | undefined;

  constructor(
    clock: Clock,
    limit: number,
    { maxWaiting = Infinity, maxSharePerCaller = Infinity }: SlotsOptions = {},
  ) {
    this.#limit = pLimit(limit);
    this.#maxWaiting = maxWaiting;
    this.#maxSharePerCaller = maxSharePerCaller;
    this.#clock = clock;
    this.#queue = new TenantQueue(clock, ({ resolve }, why) => resolve(why));
  }

  get limit(): number {
    return this.#limit.concurrency;
  }

  /** Slots beyond a lowered limit stay with their holders until they are released. */
  set limit(limit: number) {
    if (limit === this.limit) return;
    this.#limit.concurrency = limit;
    this.#queueTicket();
  }

  /** Includes a slot that was released within the last few microtasks. */
  get inUse(): number {
    const isTicketRunning = this.#hasTicket && this.#limit.pendingCount === 0;
    return this.#limit.activeCount - (isTicketRunning ? 1 : 0);
  }

  get waiting(): number {
    return this.#queue.size;
  }

  /** Returns undefined unless a slot is free and no waiter is about to get it. */
  tryTake(callerId: unknown, tenantId?: string): Release | undefined {
    this.#reserveFor(callerId);
    if (this.#hasTicket || this.inUse >= this.limit || this.#rankOf(callerId) === Infinity) return undefined;
    const { promise, resolve } = Promise.withResolvers<void>();
    void this.#limit(() => promise);
    return this.#occupy({ callerId, tenantId }, resolve);
  }

  /** Returns a promise only if there is something to wait for. */
  take(wait: SlotWait): Grant | Promise<Grant> {
    const { callerId, tenantId } = wait;
    const release = this.tryTake(callerId, tenantId);
    if (release) return release;
    const free = this.#rankOf(callerId) === Infinity ? 0 : Math.max(0, this.limit - this.inUse);
    if (this.waiting >= this.#maxWaiting + free) {
      // A call that directly follows a release must not be refused for want of that slot.
      if (this.#releasing) return this.#releasing.then(() => this.take(wait));
      if (!this.#queue.makeRoomFor(wait)) return 'full';
    }
    return new Promise((resolve) => {
      this.#queue.join({ callerId, tenantId, resolve }, wait);
      this.#queueTicket();
    });
  }

  /** Notes how many slots the callers other than the dominant one need now, this one included. */
  #reserveFor(callerId: unknown): void {
    const dominant = this.#dominant;
    if (!dominant || dominant.callerId === callerId) return;
    const held = this.#heldByCaller.of(dominant.callerId);
    if (held === 0) {
      this.#dominant = undefined;
      return;
    }
    const needed = this.inUse - held + this.waiting - this.#queue.sizeOf(dominant) + 1;
    const now = this.#clock.now();
    if (needed < dominant.reserved && now < dominant.until) return;
    dominant.reserved = needed;
    dominant.until = now + RESERVE_MS;
  }

  /** A caller's rank is the number of slots that it holds, or Infinity if it may not have another. */
  readonly #rankOf = (callerId: unknown): number => {
    const held = this.#heldByCaller.of(callerId);
    if (held >= this.limit * this.#maxSharePerCaller) return Infinity;
    const dominant = this.#dominant;
    if (!dominant || dominant.callerId !== callerId) return held;
    const hasItsShare = held >= Math.max(this.limit / 2, this.limit - dominant.reserved);
    return hasItsShare && this.#clock.now() < dominant.until ? Infinity : held;
  };

  readonly #ranks: Ranks = {
    ofTenant: (tenantId) => this.#heldByTenant.of(tenantId),
    ofCaller: this.#rankOf,
  };

  #queueTicket(): void {
    if (this.#hasTicket || this.waiting === 0) return;
    this.#hasTicket = true;
    void this.#limit(this.#serveNext);
  }

  /** Runs in a free slot, and keeps it until the chosen waiter releases it. */
  readonly #serveNext = (): Promise<void> | undefined => {
    this.#hasTicket = false;
    const waiter = this.#queue.next(this.#ranks);
    if (!waiter) {
      if (this.waiting > 0) this.#retryAfterReserve();
      return undefined;
    }
    this.#queueTicket();
    return new Promise((free) => waiter.resolve(this.#occupy(waiter, free)));
  };

  #retryAfterReserve(): void {
    const leftMs = (this.#dominant?.until ?? 0) - this.#clock.now();
    if (this.#hasReserveTimer || leftMs <= 0) return;
    this.#hasReserveTimer = true;
    this.#clock.after(leftMs, () => {
      this.#hasReserveTimer = false;
      this.#queueTicket();
    });
  }

  #occupy({ callerId, tenantId }: Waiter, free: () => void): Release {
    if (tenantId !== undefined) this.#heldByTenant.add(tenantId, 1);
    const held = this.#heldByCaller.add(callerId, 1);
    if (held > this.limit / 2 && this.#dominant?.callerId !== callerId)
      this.#dominant = { callerId, tenantId, reserved: 0, until: 0 };
    return () => {
      this.#heldByCaller.add(callerId, -1);
      if (tenantId !== undefined) this.#heldByTenant.add(tenantId, -1);
      free();
      this.#releasing ??= drained().then(() => (this.#releasing = undefined));
      this.#queueTicket();
    };
  }
}
