import type { Runtime } from '../core/runtime.ts';
import { Tally } from '../core/collections/tally.ts';
import { LIMIT_DEFAULTS } from './limit-defaults.ts';

const { waiters } = LIMIT_DEFAULTS;

/** Gives back what was taken. It must be called exactly once. */
export type Release = () => void;

/** Whom an entry is charged to. A `Requester` is one. */
export interface Holder {
  /** Without it, only the total is limited. */
  readonly callerId?: string | undefined;
  /** Entries with the same id count as one. */
  readonly id?: string | undefined;
  /** Background work has no limit for one caller. Its caller is a whole tenant, and its workers bound it already. */
  readonly background?: boolean;
}

export interface LimiterOptions {
  /** The most entries in all. */
  readonly max?: number;
  /** The most entries of one caller. By default it is a multiple of the room that is left. */
  readonly maxPerCaller?: number;
  /** This many entries count only towards the total, as long as there is ample room. That is cheaper. */
  readonly untracked?: number;
}

/**
 * Counts the requests that wait for one thing or hold it open, and says when there is no room for another. It queues
 * nobody: that is the job of `Slots` and `FairQueue`.
 *
 * Limiters form a tree, such as process, database, table and row. A child grows only while it is smaller than the room
 * that is left in its parent. So however many things are in trouble at once, there is room for the others.
 */
export class Limiter {
  readonly #parent: Limiter | undefined;
  readonly #max: number;
  readonly #maxPerCaller: number | undefined;
  readonly #untracked: number;
  readonly #requests = new Map<string, { entries: number; readonly leave: Release }>();
  readonly #callers = new Tally<string>();
  #size = 0;

  constructor({ max = Infinity, maxPerCaller, untracked = 0 }: LimiterOptions, parent?: Limiter) {
    this.#parent = parent;
    this.#max = max;
    this.#maxPerCaller = maxPerCaller;
    this.#untracked = untracked;
  }

  /** Includes the entries of its children. */
  get size(): number {
    return this.#size;
  }

  child(): Limiter {
    return new Limiter({ untracked: waiters.untracked }, this);
  }

  /** Whether this request is known to have entered already. */
  has({ id }: Holder): boolean {
    return id !== undefined && this.#requests.size > 0 && this.#requests.has(id);
  }

  hasRoomFor(holder: Holder): boolean {
    if (this.has(holder)) return true;
    const room = this.#room();
    if (room <= 0) return false;
    const callerMax = this.#maxPerCaller ?? room * waiters.callerFactor;
    // No caller can be at its limit while the total is below that, which saves a look-up.
    if (this.#size < callerMax || holder.callerId === undefined || holder.background) return true;
    return this.#callers.of(holder.callerId) < callerMax;
  }

  /** Counts the holder in, even if there is no room: ask `hasRoomFor` first. */
  enter(holder: Holder): Release {
    const { id, callerId } = holder;
    if (!this.has(holder)) {
      const isTracked = this.#size >= this.#untracked || this.#room() < waiters.ampleRoom;
      this.#grow(1);
      if (!isTracked) return this.#leaveUntracked;
      if (callerId !== undefined) this.#callers.add(callerId, 1);
      if (id === undefined) return () => this.#leave(callerId);
      this.#track(id, callerId);
    }
    const request = this.#requests.get(id!)!;
    request.entries += 1;
    return request.leave;
  }

  /** Counts the holder in for as long as `work` takes, or throws the refusal if there is no room. */
  async during<T>(holder: Holder, refusal: () => Error, work: () => Promise<T>): Promise<T> {
    if (!this.hasRoomFor(holder)) throw refusal();
    const leave = this.enter(holder);
    try {
      return await work();
    } finally {
      leave();
    }
  }

  #track(id: string, callerId: string | undefined): void {
    const request = {
      entries: 0,
      leave: (): void => {
        request.entries -= 1;
        if (request.entries > 0) return;
        this.#requests.delete(id);
        this.#leave(callerId);
      },
    };
    this.#requests.set(id, request);
  }

  readonly #leaveUntracked = (): void => this.#grow(-1);

  #leave(callerId: string | undefined): void {
    if (callerId !== undefined) this.#callers.add(callerId, -1);
    this.#grow(-1);
  }

  #grow(change: 1 | -1): void {
    this.#size += change;
    if (this.#parent) this.#parent.#grow(change);
  }

  #room(): number {
    return (this.#parent ? this.#parent.#room() : this.#max) - this.#size;
  }
}

const roots = new WeakMap<Runtime, Limiter>();

/** The limiter of all requests that wait for anything in one application. Each thing to wait for makes a child of it. */
export function allWaiters(runtime: Runtime): Limiter {
  let root = roots.get(runtime);
  if (!root) {
    root = new Limiter({ max: runtime.maxWaiters ?? waiters.max });
    roots.set(runtime, root);
  }
  return root;
}
