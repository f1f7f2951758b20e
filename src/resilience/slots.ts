import pLimit, { type LimitFunction } from 'p-limit';
import type { Clock } from '../core/clock.ts';
import { Tally } from '../core/collections/tally.ts';
import { FairQueue, type WaitRejection, type WaitOptions } from './fair-queue.ts';
import type { Release } from './limiter.ts';

/** How long slots are kept free for others after they last needed them. */
const SPARING_MS = 1_000;

export type Grant = Release | WaitRejection;

export interface SlotBounds {
  /** How many may wait. */
  readonly places?: number;
  /** The share of the slots that one caller may hold, even alone. */
  readonly maxSharePerCaller?: number;
}

interface Waiter {
  readonly callerId: unknown;
  readonly resolve: (grant: Grant) => void;
}

/**
 * A free slot goes to the waiting caller who holds fewest. One who holds over half also leaves free what the others
 * have lately needed, or each of their short calls would wait for one of its long ones. Alone, it gets them all.
 *
 * p-limit hands out the slots. Its own queue can't forget a waiter, so it only holds tickets, which anyone may redeem.
 */
export class Slots {
  readonly #limit: LimitFunction;
  readonly #places: number;
  readonly #maxSharePerCaller: number;
  readonly #clock: Clock;
  readonly #queue: FairQueue<Waiter>;
  readonly #held = new Tally<unknown>();
  /** The caller who last held over half of the slots, and how many the others have needed beside it. */
  #hog: { readonly callerId: unknown; spares: number; until: number } | undefined;
  #sparing = false;
  #tickets = 0;
  #inUse = 0;

  constructor(
    clock: Clock,
    limit: number,
    { places = Infinity, maxSharePerCaller = Infinity }: SlotBounds = {},
  ) {
    this.#limit = pLimit(limit);
    this.#places = places;
    this.#maxSharePerCaller = maxSharePerCaller;
    this.#clock = clock;
    this.#queue = new FairQueue(clock, ({ resolve }, why) => resolve(why));
  }

  get limit(): number {
    return this.#limit.concurrency;
  }

  /** Slots beyond a lowered limit are kept until they are released. */
  set limit(limit: number) {
    if (limit === this.limit) return;
    this.#limit.concurrency = limit;
    this.#offer();
  }

  get inUse(): number {
    return this.#inUse;
  }

  get waiting(): number {
    return this.#queue.size;
  }

  /** Undefined unless a slot is free, and no waiter is about to get one. */
  tryTake(callerId: unknown): Release | undefined {
    this.#noteNeed(callerId);
    if (this.#inUse >= this.limit || this.#tickets > 0 || this.#rankOf(callerId) === Infinity)
      return undefined;
    const { promise, resolve } = Promise.withResolvers<void>();
    void this.#limit(() => promise);
    return this.#occupy(callerId, resolve);
  }

  /** Answers without a promise unless there is something to wait for. */
  take(wait: WaitOptions): Grant | Promise<Grant> {
    const { callerId } = wait;
    const release = this.tryTake(callerId);
    if (release) return release;
    const free = this.#rankOf(callerId) === Infinity ? 0 : Math.max(0, this.limit - this.#inUse);
    if (this.waiting >= this.#places + free && !this.#queue.makeRoomFor(callerId)) return 'full';
    return new Promise((resolve) => {
      this.#queue.join({ callerId, resolve }, wait);
      this.#offer();
    });
  }

  #noteNeed(callerId: unknown): void {
    const hog = this.#hog;
    if (!hog || hog.callerId === callerId) return;
    const held = this.#held.of(hog.callerId);
    if (held === 0) return void (this.#hog = undefined);
    const needed = this.#inUse - held + this.waiting - this.#queue.sizeOf(hog.callerId) + 1;
    const now = this.#clock.now();
    if (needed < hog.spares && now < hog.until) return;
    hog.spares = needed;
    hog.until = now + SPARING_MS;
  }

  readonly #rankOf = (callerId: unknown): number => {
    const held = this.#held.of(callerId);
    if (held >= this.limit * this.#maxSharePerCaller) return Infinity;
    const hog = this.#hog;
    if (!hog || hog.callerId !== callerId || held < Math.max(this.limit / 2, this.limit - hog.spares))
      return held;
    return this.#clock.now() < hog.until ? Infinity : held;
  };

  #offer(): void {
    while (this.#tickets < Math.min(this.waiting, this.limit - this.#inUse)) {
      this.#tickets += 1;
      void this.#limit(this.#redeemTicket);
    }
  }

  readonly #redeemTicket = (): Promise<void> | undefined => {
    this.#tickets -= 1;
    const waiter = this.#inUse < this.limit ? this.#queue.next(this.#rankOf) : undefined;
    if (waiter) return new Promise((free) => waiter.resolve(this.#occupy(waiter.callerId, free)));
    if (this.waiting > 0 && this.#inUse < this.limit && !this.#sparing) this.#offerAfterSparing();
    return undefined;
  };

  #offerAfterSparing(): void {
    const leftMs = (this.#hog?.until ?? 0) - this.#clock.now();
    if (leftMs <= 0) return;
    this.#sparing = true;
    this.#clock.after(leftMs, () => {
      this.#sparing = false;
      this.#offer();
    });
  }

  #occupy(callerId: unknown, free: () => void): Release {
    this.#inUse += 1;
    const held = this.#held.add(callerId, 1);
    if (held > this.limit / 2 && this.#hog?.callerId !== callerId)
      this.#hog = { callerId, spares: 0, until: 0 };
    return () => {
      this.#inUse -= 1;
      this.#held.add(callerId, -1);
      free();
      this.#offer();
    };
  }
}
