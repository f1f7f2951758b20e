import { Cancellation } from '../core/cancellation.ts';
import type { Clock } from '../core/clock.ts';

/** The callers who wait for one call. */
export interface CallWaiters {
  /** Fires when the last of them has left. */
  readonly cancellation: Cancellation;
  /** The latest of their deadlines. */
  readonly deadline: number;
  /** How many callers have joined. It is undefined for a call that can't be shared. */
  readonly joined?: number;
}

interface SharedWork<T> extends CallWaiters {
  readonly startedAt: number;
  result: Promise<T> | undefined;
  deadline: number;
  joined: number;
  left: number;
}

const abandoned = new Error('Nobody waits for this call any more.');

/** Runs identical work once for all who ask while it is in flight. A caller who leaves doesn't make the others fail. */
export class Coalescer<T> {
  readonly #inFlight = new Map<string, SharedWork<T>>();
  readonly #clock: Clock;
  #waiting = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The callers who are waiting, over all keys. */
  get waiting(): number {
    return this.#waiting;
  }

  /** When the work in flight for this key began, or undefined if there is none. */
  startedAt(key: string): number | undefined {
    return this.#inFlight.get(key)?.startedAt;
  }

  /** Later callers start anew instead of joining what is in flight now, for one key or for all. */
  forget(key?: string): void {
    if (key === undefined) this.#inFlight.clear();
    else this.#inFlight.delete(key);
  }

  /**
   * Gives undefined at the caller's deadline, and throws the reason if the caller is cancelled. Work without a
   * key is not shared. `work` must end by itself within `longestMs`, which saves most callers a timer.
   */
  run(
    key: string | undefined,
    caller: CallWaiters,
    longestMs: number,
    work: (waiters: CallWaiters) => Promise<T>,
  ): Promise<{ result: T; isShared: boolean } | undefined> {
    const now = this.#clock.now();
    const shared = (key === undefined ? undefined : this.#inFlight.get(key)) ?? this.#open(key, now);
    shared.joined += 1;
    shared.deadline = Math.max(shared.deadline, caller.deadline);
    this.#waiting += 1;

    return new Promise((resolve, reject) => {
      let waiting = true;
      const leave = (): void => {
        if (!waiting) return;
        waiting = false;
        this.#waiting -= 1;
        stopListening();
        stopTimer?.();
        if (++shared.left < shared.joined) return;
        this.#close(key, shared);
        if (shared.result) shared.cancellation.cancel(abandoned);
      };
      const fail = (error: unknown): void => {
        leave();
        reject(error);
      };
      const stopListening = caller.cancellation.onCancel(fail);
      const timeLeft = caller.deadline - now;
      const timeOut = (): void => {
        leave();
        resolve(undefined);
      };
      const stopTimer = timeLeft < longestMs ? this.#clock.after(timeLeft, timeOut) : undefined;
      const ended = (): void => {
        shared.result = undefined;
        this.#close(key, shared);
      };

      (shared.result ??= work(shared)).then(
        (result) => {
          ended();
          leave();
          resolve({ result, isShared: shared.joined > 1 });
        },
        (error: unknown) => {
          ended();
          fail(error);
        },
      );
    });
  }

  #open(key: string | undefined, startedAt: number): SharedWork<T> {
    const cancellation = new Cancellation();
    const shared = { cancellation, startedAt, deadline: 0, result: undefined, joined: 0, left: 0 };
    if (key !== undefined) this.#inFlight.set(key, shared);
    return shared;
  }

  #close(key: string | undefined, shared: SharedWork<T>): void {
    if (key !== undefined && this.#inFlight.get(key) === shared) this.#inFlight.delete(key);
  }
}
