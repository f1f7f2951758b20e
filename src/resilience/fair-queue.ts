import type { Cancellation } from '../core/cancellation.ts';
import { LinkedList, type ListNode } from '../core/collections/linked-list.ts';
import type { Clock } from '../core/clock.ts';
import { limitWait } from './wait.ts';

/**
 * `full`: the queue had no room, or gave it to a caller who had fewer waiters. `gaveUp`: the wait timed out or was
 * cancelled.
 */
export type WaitRejection = 'full' | 'gaveUp';

export interface WaitOptions {
  /** A waiter without one counts as a caller of its own. */
  readonly callerId: unknown;
  readonly waitMs?: number | undefined;
  readonly cancellation?: Cancellation | undefined;
}

interface Entry<Item> extends ListNode<Entry<Item>> {
  readonly item: Item;
  readonly since: number;
  disarm: (() => void) | undefined;
}

/** One caller's waiters. */
interface CallerQueue<Item> extends ListNode<CallerQueue<Item>> {
  readonly callerId: unknown;
  readonly entries: LinkedList<Entry<Item>>;
  size: number;
  /** When this caller began to wait, or was last served. */
  since: number;
}

/**
 * A queue that serves callers in round robin, so that one caller can't starve the others. A waiter may time out or be
 * cancelled.
 */
export class FairQueue<Item> {
  readonly #clock: Clock;
  readonly #reject: (item: Item, why: WaitRejection) => void;
  readonly #queues = new Map<unknown, CallerQueue<Item>>();
  readonly #rotation = new LinkedList<CallerQueue<Item>>();
  #callerCount = 0;
  #size = 0;

  /** `reject` is called for a waiter that leaves unserved. It is needed only if that can happen. */
  constructor(clock: Clock, reject: (item: Item, why: WaitRejection) => void = () => {}) {
    this.#clock = clock;
    this.#reject = reject;
  }

  get size(): number {
    return this.#size;
  }

  sizeOf(callerId: unknown): number {
    return this.#queues.get(callerId)?.size ?? 0;
  }

  /** How many waiters this caller's next one would follow: its own if it has any, or else one of each other caller. */
  aheadOf(callerId: unknown): number {
    return this.#queues.get(callerId)?.size ?? this.#callerCount;
  }

  /** How long the first of the waiters that `aheadOf` counts has waited. */
  waitedMs(callerId: unknown, now: number): number {
    return now - ((this.#queues.get(callerId)?.entries.first ?? this.#rotation.first)?.since ?? now);
  }

  join(
    item: Item,
    { callerId, waitMs = Infinity, cancellation }: WaitOptions,
    now = this.#clock.now(),
  ): void {
    const queue = this.#queues.get(callerId) ?? this.#open(callerId, now);
    const entry: Entry<Item> = { item, since: now, disarm: undefined, ahead: undefined, behind: undefined };
    queue.entries.insert(entry, queue.entries.last);
    queue.size += 1;
    this.#size += 1;
    if (waitMs === Infinity && !cancellation) return;
    entry.disarm = limitWait(this.#clock, waitMs, cancellation, () =>
      this.#reject(this.#remove(queue, entry), 'gaveUp'),
    );
  }

  /**
   * Serves the next caller in rotation among those of the lowest rank. Ranks start at 0, and `Infinity` is never
   * served.
   */
  next(rankOf?: (callerId: unknown) => number): Item | undefined {
    const chosen = this.#lowestRanked(rankOf);
    return chosen && this.#serve(chosen, 'last');
  }

  /** The rank of the caller whom `next` would serve, or `Infinity` if there is none. */
  lowestRank(rankOf: (callerId: unknown) => number): number {
    const chosen = this.#lowestRanked(rankOf);
    return chosen ? rankOf(chosen.callerId) : Infinity;
  }

  #lowestRanked(rankOf?: (callerId: unknown) => number): CallerQueue<Item> | undefined {
    let chosen: CallerQueue<Item> | undefined;
    for (let queue = this.#rotation.first, lowest = Infinity; queue && lowest > 0; queue = queue.behind) {
      const rank = rankOf?.(queue.callerId) ?? 0;
      if (rank >= lowest) continue;
      chosen = queue;
      lowest = rank;
    }
    return chosen;
  }

  /** Rotates in the other direction, for a queue whose oldest waiters are the least likely to be worth serving. */
  latest(): Item | undefined {
    return this.#rotation.last && this.#serve(this.#rotation.last, 'first');
  }

  /**
   * For a full queue: rejects the newest waiter of the caller who has most, if that is more than this caller would
   * have.
   */
  makeRoomFor(callerId: unknown): boolean {
    const longest = this.#longest();
    if (!longest || longest.size <= this.sizeOf(callerId) + 1) return false;
    this.rejectOne(longest);
    return true;
  }

  /** Rejects the newest waiter of the caller who has most. The queue must not be empty. */
  rejectOne(longest = this.#longest()!): void {
    this.#reject(this.#remove(longest, longest.entries.last!), 'full');
  }

  #longest(): CallerQueue<Item> | undefined {
    let longest = this.#rotation.last;
    if (this.#size > this.#callerCount) {
      longest = undefined;
      for (const queue of this.#queues.values()) if (queue.size > (longest?.size ?? 0)) longest = queue;
    }
    return longest;
  }

  #open(callerId: unknown, since: number): CallerQueue<Item> {
    const entries = new LinkedList<Entry<Item>>();
    const queue: CallerQueue<Item> = {
      callerId,
      entries,
      size: 0,
      since,
      ahead: undefined,
      behind: undefined,
    };
    if (callerId !== undefined) this.#queues.set(callerId, queue);
    this.#callerCount += 1;
    this.#rotation.insert(queue, this.#rotation.last);
    return queue;
  }

  #serve(queue: CallerQueue<Item>, becomes: 'first' | 'last'): Item {
    const item = this.#remove(queue, queue.entries.first!);
    if (queue.size === 0) return item;
    queue.since = this.#clock.now();
    this.#rotation.remove(queue);
    this.#rotation.insert(queue, becomes === 'last' ? this.#rotation.last : undefined);
    return item;
  }

  #remove(queue: CallerQueue<Item>, entry: Entry<Item>): Item {
    entry.disarm?.();
    queue.entries.remove(entry);
    // A removed entry in the old generation would keep all later entries alive through these links.
    entry.ahead = entry.behind = undefined;
    this.#size -= 1;
    if (--queue.size > 0) return entry.item;
    this.#queues.delete(queue.callerId);
    this.#callerCount -= 1;
    this.#rotation.remove(queue);
    queue.ahead = queue.behind = undefined;
    return entry.item;
  }
}
