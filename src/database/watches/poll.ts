import type { AsyncResource } from 'node:async_hooks';
import type { CancelTimer, Clock } from '../../core/clock.ts';

/** This period leaves time to read and send a change within half a second of its commit. */
const PERIOD_MS = 300;
/** However often a poll is hurried, it rests this many times as long as its last run took. */
const HURRIED_REST = 4;

/** Repeats one piece of work. Runs never overlap, and take up at most half of the time. */
export class Poll {
  readonly #clock: Clock;
  readonly #work: () => Promise<unknown>;
  readonly #ownContext: AsyncResource;
  /** Cancels the timer of the next run. It is undefined during a run. */
  #cancel: CancelTimer | undefined;
  #dueAt = 0;
  #restedAt = 0;
  #hurried = false;
  #stopped = false;

  /** `work` must never reject. */
  constructor(clock: Clock, ownContext: AsyncResource, work: () => Promise<unknown>) {
    this.#clock = clock;
    this.#work = work;
    this.#ownContext = ownContext;
    this.#runAt(clock.now() + PERIOD_MS);
  }

  hurry(): void {
    if (this.#hurried) return;
    this.#hurried = true;
    if (this.#cancel) this.#runAt(Math.min(this.#restedAt, this.#dueAt));
  }

  stop(): void {
    this.#stopped = true;
    this.#cancel?.();
  }

  #runAt(time: number): void {
    if (this.#stopped) return;
    this.#cancel?.();
    this.#dueAt = time;
    this.#cancel = this.#ownContext.runInAsyncScope(() =>
      this.#clock.after(time - this.#clock.now(), () => void this.#run()),
    );
  }

  async #run(): Promise<void> {
    this.#cancel = undefined;
    this.#hurried = false;
    const began = this.#clock.now();
    await this.#work();
    const ended = this.#clock.now();
    const dueAt = Math.max(began + PERIOD_MS, ended + (ended - began));
    this.#restedAt = ended + (ended - began) * HURRIED_REST;
    this.#runAt(this.#hurried ? Math.min(this.#restedAt, dueAt) : dueAt);
  }
}
