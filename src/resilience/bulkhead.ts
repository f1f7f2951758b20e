import type { Cancellation } from '../core/cancellation.ts';
import type { Clock } from '../core/clock.ts';
import { type Admission, Slots } from './slots.ts';

/** A quarter is kept for requests. A single slot has to be shared. */
function backgroundLimit(limit: number): number {
  return Math.max(1, Math.floor(limit * 0.75));
}

/** Limits the calls in flight. Background work first passes a narrower gate, so that it can't take every slot. */
export class Bulkhead {
  readonly #clock: Clock;
  readonly #slots: Slots;
  readonly #backgroundGate: Slots;

  constructor(limit: number, queue: number, clock: Clock) {
    this.#clock = clock;
    this.#slots = new Slots(limit, queue, clock);
    this.#backgroundGate = new Slots(backgroundLimit(limit), queue, clock);
  }

  enter(waitMs: number, cancellation: Cancellation, background: boolean): Admission | Promise<Admission> {
    return background
      ? this.#enterFromBackground(waitMs, cancellation)
      : this.#slots.take(waitMs, cancellation);
  }

  /** Calls in flight beyond a lowered limit run to their end. */
  resize(limit: number): void {
    this.#slots.limit = limit;
    this.#backgroundGate.limit = backgroundLimit(limit);
  }

  status(): { limit: number; inUse: number; waiting: number } {
    const { limit, inUse, waiting } = this.#slots;
    return { limit, inUse, waiting: waiting + this.#backgroundGate.waiting };
  }

  async #enterFromBackground(waitMs: number, cancellation: Cancellation): Promise<Admission> {
    const giveUpAt = this.#clock.now() + waitMs;
    const leaveGate = await this.#backgroundGate.take(waitMs, cancellation);
    if (typeof leaveGate === 'string') return leaveGate;
    const release = await this.#slots.take(giveUpAt - this.#clock.now(), cancellation);
    if (typeof release === 'string') {
      leaveGate();
      return release;
    }
    return () => {
      release();
      leaveGate();
    };
  }
}
