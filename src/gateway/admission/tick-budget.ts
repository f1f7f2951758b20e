import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../core/clock.ts';
import { drained } from '../../core/drained.ts';

/** An operation that runs for longer than this before the next one starts counts as heavy. */
const HEAVY_MS = 1;
/** How long the heavy operations of one kind may run in one tick of the event loop. */
const BUDGET_MS = 10;

/**
 * Admission starts many operations in one tick. If those of one kind turn out to be heavy, as they are with a huge
 * result, this puts the rest of that kind off until the next tick. An operation is charged the time until the next starts.
 */
export class TickBudget {
  readonly #clock: Clock;
  readonly #spentMs = new Map<string, number>();
  #lastKind: string | undefined;
  #lastStartedAt = 0;
  #nextTick: Promise<void> | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns undefined if an operation of this kind may start now. Otherwise await the promise, and ask again. */
  delayFor(kind: string): Promise<void> | undefined {
    const now = this.#clock.now();
    const spent = this.#spentMs;
    const lastMs = now - this.#lastStartedAt;
    if (this.#lastKind === undefined) void drained().then(this.#reset);
    else if (lastMs > HEAVY_MS) spent.set(this.#lastKind, (spent.get(this.#lastKind) ?? 0) + lastMs);
    this.#lastKind = kind;
    this.#lastStartedAt = now;
    if ((spent.get(kind) ?? 0) < BUDGET_MS) return undefined;
    return (this.#nextTick ??= setImmediate().then(() => (this.#nextTick = undefined)));
  }

  readonly #reset = (): void => {
    this.#lastKind = undefined;
    if (this.#spentMs.size > 0) this.#spentMs.clear();
  };
}
