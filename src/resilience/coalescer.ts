import { Cancellation } from '../core/cancellation.ts';
import type { Clock } from '../core/clock.ts';

export interface Caller {
  readonly cancellation: Cancellation;
  readonly deadline: number;
}

/** The work's view of everyone who waits for it: cancelled when the last has left, and due when the last is. */
export interface Flight {
  readonly cancellation: Cancellation;
  deadline: number;
}

interface SharedWork<T> extends Flight {
  result: Promise<T> | undefined;
  joined: number;
  left: number;
}

const abandoned = new Error('Nobody waits for this call any more.');

/** Runs identical work once for all who ask while it is in flight. One caller's leaving fails no other. */
export class Coalescer<T> {
  readonly #inFlight = new Map<string, SharedWork<T>>();
  readonly #clock: Clock;
  readonly #copy: (result: T) => T;

  /** Where several callers get one result, each gets its own `copy`. */
  constructor(clock: Clock, copy: (result: T) => T) {
    this.#clock = clock;
    this.#copy = copy;
  }

  has(key: string): boolean {
    return this.#inFlight.has(key);
  }

  /** Later callers start anew instead of joining what is in flight now. */
  forget(): void {
    this.#inFlight.clear();
  }

  /**
   * Gives undefined at the caller's deadline, and throws the reason if the caller is cancelled. Work without a
   * key is not shared. `work` must end by itself within `longestMs`, which saves most callers a timer.
   */
  run(
    key: string | undefined,
    caller: Caller,
    longestMs: number,
    work: (flight: Flight) => Promise<T>,
  ): Promise<T | undefined> {
    const flight = (key === undefined ? undefined : this.#inFlight.get(key)) ?? this.#open(key);
    flight.joined += 1;
    flight.deadline = Math.max(flight.deadline, caller.deadline);

    return new Promise((resolve, reject) => {
      let waiting = true;
      const leave = (): void => {
        if (!waiting) return;
        waiting = false;
        stopListening();
        stopTimer?.();
        if (++flight.left < flight.joined) return;
        this.#close(key, flight);
        if (flight.result) flight.cancellation.cancel(abandoned);
      };
      const fail = (error: unknown): void => {
        leave();
        reject(error);
      };
      const finish = (result?: T): void => {
        leave();
        resolve(result);
      };
      const stopListening = caller.cancellation.onCancel(fail);
      const timeLeft = caller.deadline - this.#clock.now();
      const stopTimer = timeLeft < longestMs ? this.#clock.after(timeLeft, finish) : undefined;
      const ended = (): void => {
        flight.result = undefined;
        this.#close(key, flight);
      };

      (flight.result ??= work(flight)).then(
        (result) => {
          ended();
          if (waiting) finish(flight.joined > 1 ? this.#copy(result) : result);
        },
        (error: unknown) => {
          ended();
          fail(error);
        },
      );
    });
  }

  #open(key: string | undefined): SharedWork<T> {
    const flight = { cancellation: new Cancellation(), deadline: 0, result: undefined, joined: 0, left: 0 };
    if (key !== undefined) this.#inFlight.set(key, flight);
    return flight;
  }

  #close(key: string | undefined, flight: SharedWork<T>): void {
    if (key !== undefined && this.#inFlight.get(key) === flight) this.#inFlight.delete(key);
  }
}
