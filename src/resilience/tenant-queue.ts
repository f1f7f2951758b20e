import type { Clock } from '../core/clock.ts';
import { FairQueue, type WaitOptions, type WaitRejection } from './fair-queue.ts';

/** Who waits. A caller without a tenant counts as a tenant of its own. */
export interface Waiter {
  readonly callerId: unknown;
  readonly tenantId?: string | undefined;
}

export interface Ranks {
  readonly ofTenant: (tenantId: unknown) => number;
  readonly ofCaller: (callerId: unknown) => number;
}

function keyOf({ tenantId, callerId }: Waiter): unknown {
  return tenantId ?? callerId;
}

/**
 * Serves tenants in round robin, and each tenant's callers in round robin. So a tenant gets no more by having more
 * users.
 */
export class TenantQueue<Item extends Waiter> {
  readonly #clock: Clock;
  readonly #reject: (item: Item, why: WaitRejection) => void;
  /** The queues that have waiters, in the order of the rotation. */
  readonly #queues = new Map<unknown, FairQueue<Item>>();
  #size = 0;

  constructor(clock: Clock, reject: (item: Item, why: WaitRejection) => void) {
    this.#clock = clock;
    this.#reject = (item, why) => reject(this.#left(item), why);
  }

  get size(): number {
    return this.#size;
  }

  sizeOf(waiter: Waiter): number {
    return this.#queues.get(keyOf(waiter))?.sizeOf(waiter.callerId) ?? 0;
  }

  join(item: Item, wait: WaitOptions): void {
    let queue = this.#queues.get(keyOf(item));
    if (!queue) this.#queues.set(keyOf(item), (queue = new FairQueue(this.#clock, this.#reject)));
    this.#size += 1;
    queue.join(item, wait);
  }

  /** Serves the next tenant in rotation among those of the lowest rank. A caller of rank `Infinity` is never served. */
  next({ ofTenant, ofCaller }: Ranks): Item | undefined {
    let chosen: FairQueue<Item> | undefined;
    let lowest = Infinity;
    for (const [tenantId, queue] of this.#queues) {
      const tenantRank = ofTenant(tenantId);
      if (tenantRank >= lowest) continue;
      const rank = Math.max(tenantRank, queue.lowestRank(ofCaller));
      if (rank >= lowest) continue;
      chosen = queue;
      lowest = rank;
      if (lowest === 0) break;
    }
    const item = chosen?.next(ofCaller);
    if (!item) return undefined;
    if (this.#queues.size > 1 && this.#queues.delete(keyOf(item))) this.#queues.set(keyOf(item), chosen!);
    return this.#left(item);
  }

  /** For a full queue: rejects a waiter of the tenant that has most, or else of this tenant's caller who has most. */
  makeRoomFor(waiter: Waiter): boolean {
    const own = this.#queues.get(keyOf(waiter));
    let longest = own;
    if (this.#size > this.#queues.size)
      for (const queue of this.#queues.values()) if (queue.size > (longest?.size ?? 0)) longest = queue;
    if (!longest || longest.size <= (own?.size ?? 0) + 1) return own?.makeRoomFor(waiter.callerId) ?? false;
    longest.rejectOne();
    return true;
  }

  #left(item: Item): Item {
    this.#size -= 1;
    if (this.#queues.get(keyOf(item))!.size === 0) this.#queues.delete(keyOf(item));
    return item;
  }
}
