import type { Clock } from '../core/clock.ts';
import type { WaitOptions } from './fair-queue.ts';
import { type Grant, Slots } from './slots.ts';

/** Background work leaves a quarter of the slots to requests, unless there is only one slot. */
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
    this.#slots = new Slots(clock, limit, { maxWaiting: queue });
    this.#backgroundGate = new Slots(clock, backgroundLimit(limit), { maxWaiting: queue });
  }

  get inUse(): number {
    return this.#slots.inUse;
  }

  hasFreeSlot(background: boolean): boolean {
    const isFree = ({ inUse, waiting, limit }: Slots): boolean => inUse + waiting < limit;
    return isFree(this.#slots) && (!background || isFree(this.#backgroundGate));
  }

  enter(wait: WaitOptions & { readonly waitMs: number }, background: boolean): Grant | Promise<Grant> {
    return background ? this.#enterFromBackground(wait) : this.#slots.take(wait);
  }

  resize(limit: number): void {
    this.#slots.limit = limit;
    this.#backgroundGate.limit = backgroundLimit(limit);
  }

  status(): { limit: number; inUse: number; waiting: number } {
    const { limit, inUse, waiting } = this.#slots;
    return { limit, inUse, waiting: waiting + this.#backgroundGate.waiting };
  }

  async #enterFromBackground(wait: WaitOptions & { readonly waitMs: number }): Promise<Grant> {
    const giveUpAt = this.#clock.now() + wait.waitMs;
    const leaveGate = await this.#backgroundGate.take(wait);
    if (typeof leaveGate === 'string') return leaveGate;
    const release = await this.#slots.take({ ...wait, waitMs: giveUpAt - this.#clock.now() });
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
