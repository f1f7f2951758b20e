import { Tally } from './collections/tally.ts';

/** Below the 10,000 requests that a gateway runs at once. */
const MOST_WAITING = 9_000;
/** One caller leaves the others a fifth of a crowd. */
const CALLER_FACTOR = 4;
/** Noting who waits costs a tenth of a small request, and doesn't matter while a crowd is small and has ample room. */
const AMPLE_ROOM = 1_000;
const MOST_UNNOTED = 256;

/** Whom a wait is for. */
export interface Requester {
  /** The request or the run. However many calls it makes, it takes one place in a crowd. */
  readonly id: string;
  /** Whose turn it takes: the token's subject, or else the request's own. */
  readonly callerId: string;
}

/** For work that is no request's own. All under one name take one turn. */
export function sharedRequester(name: string): Requester {
  return { id: name, callerId: name };
}

/** For work outside any request or run. */
export const ENGINE = sharedRequester('engine');

/**
 * The requests that wait for one thing, such as an upstream, a table or a row. It grows only while it is smaller than
 * the room that is left in the crowd around it. So however many things are in trouble, there is room for the others.
 */
export class Crowd {
  readonly #around: Crowd | undefined;
  readonly #capacity: number;
  readonly #requests = new Map<string, { readonly callerId: string; waits: number }>();
  readonly #callers = new Tally<string>();
  #size = 0;

  constructor(around: Crowd | number = MOST_WAITING) {
    this.#around = around instanceof Crowd ? around : undefined;
    this.#capacity = around instanceof Crowd ? 0 : around;
  }

  get size(): number {
    return this.#size;
  }

  has({ id }: Requester): boolean {
    return this.#requests.has(id);
  }

  hasRoomFor({ id, callerId }: Requester): boolean {
    if (this.#requests.size === 0) return this.#room() > 0;
    return this.#requests.has(id) || this.#callers.of(callerId) < this.#room() * CALLER_FACTOR;
  }

  enter({ id, callerId }: Requester): void {
    const known = this.#requests.size > 0 ? this.#requests.get(id) : undefined;
    if (known) return void (known.waits += 1);
    const isNoted = this.#size >= MOST_UNNOTED || this.#room() < AMPLE_ROOM;
    this.#grow(1);
    if (!isNoted) return;
    this.#requests.set(id, { callerId, waits: 1 });
    this.#callers.add(callerId, 1);
  }

  leave({ id }: Requester): void {
    const known = this.#requests.size > 0 ? this.#requests.get(id) : undefined;
    if (!known) return this.#grow(-1);
    if (--known.waits > 0) return;
    this.#requests.delete(id);
    this.#callers.add(known.callerId, -1);
    this.#grow(-1);
  }

  /** Counts the requester in for as long as `work` takes. */
  async during<T>(requester: Requester, refusal: () => Error, work: () => Promise<T>): Promise<T> {
    if (!this.hasRoomFor(requester)) throw refusal();
    this.enter(requester);
    try {
      return await work();
    } finally {
      this.leave(requester);
    }
  }

  #grow(change: number): void {
    this.#size += change;
    if (this.#around) this.#around.#grow(change);
  }

  #room(): number {
    return (this.#around ? this.#around.#room() : this.#capacity) - this.#size;
  }
}
