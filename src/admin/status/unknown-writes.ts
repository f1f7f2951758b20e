const MINUTE_MS = 60_000;
const MINUTES_KEPT = 60;
const MAX_LISTED = 20;

export interface UnknownWrite<Time = string> {
  readonly at: Time;
  readonly upstream: string;
  readonly operation: string;
  readonly provider: string;
  /** The client received this id in the `x-request-id` header. */
  readonly requestId: string;
}

export interface RecentUnknownWrites {
  readonly count: number;
  /** Newest first. */
  readonly latest: readonly UnknownWrite[];
}

/**
 * The last hour's writes of unknown outcome that requests made outside any workflow. No run will settle them, so they
 * are shown to an operator.
 */
export class UnknownWrites {
  readonly #byMinute = new Map<number, number>();
  #latest: UnknownWrite<number>[] = [];

  add(write: UnknownWrite<number>): void {
    const minute = minuteOf(write.at);
    this.#forgetOld(write.at);
    this.#byMinute.set(minute, (this.#byMinute.get(minute) ?? 0) + 1);
    this.#latest = [write, ...this.#latest.slice(0, MAX_LISTED - 1)];
  }

  read(now: number, toIso: (at: number) => string): RecentUnknownWrites {
    this.#forgetOld(now);
    return {
      count: [...this.#byMinute.values()].reduce((sum, count) => sum + count, 0),
      latest: this.#latest
        .filter(({ at }) => this.#byMinute.has(minuteOf(at)))
        .map((write) => ({ ...write, at: toIso(write.at) })),
    };
  }

  #forgetOld(now: number): void {
    for (const minute of this.#byMinute.keys()) {
      if (minute > minuteOf(now) - MINUTES_KEPT) return;
      this.#byMinute.delete(minute);
    }
  }
}

function minuteOf(ms: number): number {
  return Math.floor(ms / MINUTE_MS);
}
