import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../core/clock.ts';

const HEAVY_MS = 1;
/** For the heavy operations of one kind, in one turn of the event loop. */
const MOST_MS = 10;

/** Operations start many at a time, which is wrong for those that turn out to be heavy, as one with a huge answer is. */
export class TickBudget {
  readonly #clock: Clock;
  readonly #spentMs = new Map<string, number>();
  #lastKind: string | undefined;
  #lastAt = 0;
  #nextTurn: Promise<void> | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Undefined if an operation of this kind may start now. Otherwise it is to ask again after this. */
  delayFor(kind: string): Promise<void> | undefined {
    const now = this.#clock.now();
    const [spent, lastMs] = [this.#spentMs, now - this.#lastAt];
    if (this.#lastKind === undefined) queueMicrotask(() => process.nextTick(this.#forget));
    else if (lastMs > HEAVY_MS) spent.set(this.#lastKind, (spent.get(this.#lastKind) ?? 0) + lastMs);
    this.#lastKind = kind;
    this.#lastAt = now;
    if ((spent.get(kind) ?? 0) < MOST_MS) return undefined;
    return (this.#nextTurn ??= setImmediate().then(() => (this.#nextTurn = undefined)));
  }

  readonly #forget = (): void => {
    this.#lastKind = undefined;
    if (this.#spentMs.size > 0) this.#spentMs.clear();
  };
}
