import type { Cancellation } from '../core/cancellation.ts';
import { LinkedList, type ListNode } from '../core/collections/linked-list.ts';
import type { Clock } from '../core/clock.ts';
import { limitWait } from './wait.ts';

/** `full`: it had no place, or lost it to a caller who had fewer. `gaveUp`: it timed out or was cancelled. */
export type WaitRejection = 'full' | 'gaveUp';

export interface WaitOptions {
  /** Undefined for a waiter who is a caller of its own. */
  readonly callerId: unknown;
  readonly waitMs?: number | undefined;
  readonly cancellation?: Cancellation | undefined;
}

interface Place<Item> extends ListNode<Place<Item>> {
  readonly item: Item;
  readonly since: number;
  disarm: (() => void) | undefined;
}

/** One caller's waiters. */
interface Party<Item> extends ListNode<Party<Item>> {
  readonly callerId: unknown;
  readonly places: LinkedList<Place<Item>>;
  size: number;
  /** When it came, or last had a turn. */
  since: number;
}

/** The one way to wait for anything that is short: callers take turns, and a waiter may time out or leave. */
export class FairQueue<Item> {
  readonly #clock: Clock;
  readonly #turnAway: (item: Item, why: WaitRejection) => void;
  readonly #parties = new Map<unknown, Party<Item>>();
  readonly #turns = new LinkedList<Party<Item>>();
  #partyCount = 0;
  #size = 0;

  /** `turnAway` is needed only for waits that can end unserved. */
  constructor(clock: Clock, turnAway: (item: Item, why: WaitRejection) => void = () => {}) {
    this.#clock = clock;
    this.#turnAway = turnAway;
  }

  get size(): number {
    return this.#size;
  }

  sizeOf(callerId: unknown): number {
    return this.#parties.get(callerId)?.size ?? 0;
  }

  /** How many this caller's next would follow: its own, or else one of each other caller. */
  aheadOf(callerId: unknown): number {
    return this.#parties.get(callerId)?.size ?? this.#partyCount;
  }

  /** How long the first of those has waited. */
  waitedMs(callerId: unknown, now: number): number {
    return now - ((this.#parties.get(callerId)?.places.first ?? this.#turns.first)?.since ?? now);
  }

  join(
    item: Item,
    { callerId, waitMs = Infinity, cancellation }: WaitOptions,
    now = this.#clock.now(),
  ): void {
    const party = this.#parties.get(callerId) ?? this.#open(callerId, now);
    const place: Place<Item> = { item, since: now, disarm: undefined, ahead: undefined, behind: undefined };
    party.places.insert(place, party.places.last);
    party.size += 1;
    this.#size += 1;
    if (waitMs === Infinity && !cancellation) return;
    place.disarm = limitWait(this.#clock, waitMs, cancellation, () =>
      this.#turnAway(this.#remove(party, place), 'gaveUp'),
    );
  }

  /** The turn goes to the caller of the lowest rank, from 0 up, and never to one of rank `Infinity`. */
  next(rankOf?: (callerId: unknown) => number): Item | undefined {
    let chosen: Party<Item> | undefined;
    for (let party = this.#turns.first, lowest = Infinity; party && lowest > 0; party = party.behind) {
      const rank = rankOf?.(party.callerId) ?? 0;
      if (rank >= lowest) continue;
      chosen = party;
      lowest = rank;
    }
    return chosen && this.#serve(chosen, 'last');
  }

  /** Turns in the other direction, for a queue whose oldest waiters are the least likely to be worth serving. */
  latest(): Item | undefined {
    return this.#turns.last && this.#serve(this.#turns.last, 'first');
  }

  /** For a full queue: turns away the newest waiter of the caller who has most, if that is more than this one would. */
  makeRoomFor(callerId: unknown): boolean {
    let longest: Party<Item> | undefined;
    if (this.#size > this.#partyCount)
      for (const party of this.#parties.values()) if (party.size > (longest?.size ?? 0)) longest = party;
    if (!longest || longest.size <= this.sizeOf(callerId) + 1) return false;
    this.#turnAway(this.#remove(longest, longest.places.last!), 'full');
    return true;
  }

  #open(callerId: unknown, since: number): Party<Item> {
    const places = new LinkedList<Place<Item>>();
    const party: Party<Item> = { callerId, places, size: 0, since, ahead: undefined, behind: undefined };
    if (callerId !== undefined) this.#parties.set(callerId, party);
    this.#partyCount += 1;
    this.#turns.insert(party, this.#turns.last);
    return party;
  }

  #serve(party: Party<Item>, becomes: 'first' | 'last'): Item {
    const item = this.#remove(party, party.places.first!);
    if (party.size === 0) return item;
    party.since = this.#clock.now();
    this.#turns.remove(party);
    this.#turns.insert(party, becomes === 'last' ? this.#turns.last : undefined);
    return item;
  }

  #remove(party: Party<Item>, place: Place<Item>): Item {
    place.disarm?.();
    party.places.remove(place);
    // One that the collector has taken for old would keep all that came after it alive.
    place.ahead = place.behind = undefined;
    this.#size -= 1;
    if (--party.size > 0) return place.item;
    this.#parties.delete(party.callerId);
    this.#partyCount -= 1;
    this.#turns.remove(party);
    party.ahead = party.behind = undefined;
    return place.item;
  }
}
