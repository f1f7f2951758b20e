import pLimit, { type LimitFunction } from 'p-limit';
import type { Cancellation } from '../core/cancellation.ts';
import type { Clock } from '../core/clock.ts';
import { limitWait } from './wait.ts';

export type Release = () => void;

/** `full`: not even a place in the queue. `gaveUp`: the wait timed out or was cancelled. */
export type Admission = Release | 'full' | 'gaveUp';

/**
 * p-limit hands out the slots. Its own queue is unbounded and can't forget a waiter, so it only holds tickets:
 * each goes to whoever has waited longest by then, and one that a waiter left behind serves the next.
 */
export class Slots {
  readonly #limit: LimitFunction;
  readonly #queue: number;
  readonly #clock: Clock;
  readonly #waiters = new Set<(release: Release) => void>();
  #tickets = 0;
  #inUse = 0;

  constructor(limit: number, queue: number, clock: Clock) {
    this.#limit = pLimit(limit);
    this.#queue = queue;
    this.#clock = clock;
  }

  get limit(): number {
    return this.#limit.concurrency;
  }

  set limit(limit: number) {
    this.#limit.concurrency = limit;
  }

  get inUse(): number {
    return this.#inUse;
  }

  get waiting(): number {
    return this.#waiters.size;
  }

  /** Answers without a promise unless there is something to wait for. */
  take(waitMs: number, cancellation: Cancellation): Admission | Promise<Admission> {
    if (this.#limit.activeCount < this.limit && this.#tickets === 0) {
      const { promise, resolve } = Promise.withResolvers<void>();
      void this.#limit(() => promise);
      return this.#occupy(resolve);
    }
    if (this.#inUse + this.waiting >= this.limit + this.#queue) return 'full';
    return new Promise((resolve) => {
      const disarm = limitWait(this.#clock, waitMs, cancellation, () => {
        this.#waiters.delete(admit);
        resolve('gaveUp');
      });
      const admit = (release: Release): void => {
        disarm();
        resolve(release);
      };
      this.#waiters.add(admit);
      if (this.#tickets >= this.waiting) return;
      this.#tickets += 1;
      void this.#limit(this.#redeemTicket);
    });
  }

  readonly #redeemTicket = (): Promise<void> | undefined => {
    this.#tickets -= 1;
    const [admit] = this.#waiters;
    if (!admit) return undefined;
    this.#waiters.delete(admit);
    return new Promise((free) => admit(this.#occupy(free)));
  };

  #occupy(free: () => void): Release {
    this.#inUse += 1;
    return () => {
      this.#inUse -= 1;
      free();
    };
  }
}
