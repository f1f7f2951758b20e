import type { CancelTimer, Clock } from '../core/clock.ts';

const SWEEP_MS = 10_000;

export interface IdleMapOptions<Value> {
  create(key: string): Value;
  /** How long this value is kept after its last use. */
  keepMs(value: Value): number;
  dispose(value: Value): unknown;
}

/** Creates a value for a key at its first use, and disposes of it once it has been idle for a while. */
export class IdleMap<Value> {
  readonly #clock: Clock;
  readonly #options: IdleMapOptions<Value>;
  readonly #entries = new Map<string, { readonly value: Value; users: number; usedAt: number }>();
  #stopTimer: CancelTimer | undefined;
  #isClosed = false;

  constructor(clock: Clock, options: IdleMapOptions<Value>) {
    this.#clock = clock;
    this.#options = options;
  }

  values(): Value[] {
    return Array.from(this.#entries.values(), ({ value }) => value);
  }

  /** The value is not idle while `work` runs. */
  async use<T>(key: string, work: (value: Value) => Promise<T>): Promise<T> {
    let entry = this.#entries.get(key);
    if (!entry) this.#entries.set(key, (entry = { value: this.#options.create(key), users: 0, usedAt: 0 }));
    entry.users += 1;
    try {
      return await work(entry.value);
    } finally {
      entry.users -= 1;
      entry.usedAt = this.#clock.now();
      this.#scheduleSweep();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stopTimer?.();
    await Promise.all(this.values().map(async (value) => this.#options.dispose(value)));
  }

  #scheduleSweep(): void {
    if (!this.#isClosed && this.#entries.size > 0)
      this.#stopTimer ??= this.#clock.after(SWEEP_MS, this.#sweep);
  }

  readonly #sweep = (): void => {
    this.#stopTimer = undefined;
    const now = this.#clock.now();
    for (const [key, { value, users, usedAt }] of this.#entries) {
      if (users > 0 || now - usedAt < this.#options.keepMs(value)) continue;
      this.#entries.delete(key);
      this.#options.dispose(value);
    }
    this.#scheduleSweep();
  };
}
