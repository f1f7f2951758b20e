import type { Clock } from '../../core/clock.ts';

/** Permits, handed out in order of arrival to waiters who each have a time limit. */
export class Semaphore {
  readonly #clock: Clock;
  readonly #size: number;
  readonly #waiters = new Set<() => void>();
  #taken = 0;

  constructor(clock: Clock, size: number) {
    this.#clock = clock;
    this.#size = size;
  }

  get taken(): number {
    return this.#taken;
  }

  get waiting(): number {
    return this.#waiters.size;
  }

  tryAcquire(): boolean {
    if (this.#taken >= this.#size) return false;
    this.#taken += 1;
    return true;
  }

  /** False when the time ran out first. */
  acquire(limitMs: number): Promise<boolean> {
    if (this.tryAcquire()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const admit = (): void => {
        cancelTimer();
        resolve(true);
      };
      const cancelTimer = this.#clock.after(limitMs, () => {
        this.#waiters.delete(admit);
        resolve(false);
      });
      this.#waiters.add(admit);
    });
  }

  release(): void {
    const [next] = this.#waiters;
    if (!next) return void (this.#taken -= 1);
    this.#waiters.delete(next);
    next();
  }
}
