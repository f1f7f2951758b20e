import type { Clock } from '../core/clock.ts';
import { type Grant, Slots, type SlotWait } from './slots.ts';

type TimedWait = SlotWait & { readonly waitMs: number };

/** Background work leaves a quarter of the slots to requests, unless there is only one slot. */
function backgroundLimit(limit: number): number {
  return Math.max(1, Math.floor(limit * 0.75));
}

function hangingLimit(limit: number): number {
  return Math.max(1, Math.floor(limit / 2));
}

/**
 * Limits the calls in flight. Background work first passes a narrower gate, so that it can't take every slot. Calls
 * that are likely to hang pass another, because each would hold its slot until its timeout.
 */
export class Bulkhead {
  readonly #clock: Clock;
  readonly #slots: Slots;
  readonly #backgroundGate: Slots;
  readonly #hangingGate: Slots;

  constructor(limit: number, queue: number, clock: Clock) {
    this.#clock = clock;
    this.#slots = new Slots(clock, limit, { maxWaiting: queue });
    this.#backgroundGate = new Slots(clock, backgroundLimit(limit), { maxWaiting: queue });
    this.#hangingGate = new Slots(clock, hangingLimit(limit), { maxWaiting: queue });
  }

  get inUse(): number {
    return this.#slots.inUse;
  }

  hasFreeSlot(background: boolean): boolean {
    const isFree = ({ inUse, waiting, limit }: Slots): boolean => inUse + waiting < limit;
    return isFree(this.#slots) && (!background || isFree(this.#backgroundGate));
  }

  enter(wait: TimedWait, background: boolean, mayHang = false): Grant | Promise<Grant> {
    if (mayHang) return this.#through(this.#hangingGate, wait, (rest) => this.enter(rest, background));
    if (background) return this.#through(this.#backgroundGate, wait, (rest) => this.#slots.take(rest));
    return this.#slots.take(wait);
  }

  resize(limit: number): void {
    this.#slots.limit = limit;
    this.#backgroundGate.limit = backgroundLimit(limit);
    this.#hangingGate.limit = hangingLimit(limit);
  }

  status(): { limit: number; inUse: number; waiting: number } {
    const { limit, inUse, waiting } = this.#slots;
    return { limit, inUse, waiting: waiting + this.#backgroundGate.waiting + this.#hangingGate.waiting };
  }

  async #through(
    gate: Slots,
    wait: TimedWait,
    next: (rest: TimedWait) => Grant | Promise<Grant>,
  ): Promise<Grant> {
    const giveUpAt = this.#clock.now() + wait.waitMs;
    const leaveGate = await gate.take(wait);
    if (typeof leaveGate === 'string') return leaveGate;
    const release = await next({ ...wait, waitMs: giveUpAt - this.#clock.now() });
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
