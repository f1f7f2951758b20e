import { type Clock, sleep } from '../../core/clock.ts';
import { DatabaseBusy } from './failures.ts';
import type { Pool } from './pool.ts';

// Under the one second that Kubernetes gives a probe.
const PATIENCE_MS = 500;
const SILENCE_MS = 3000;

/** For readiness checks, which never pile up. A database that is merely busy counts as reachable. */
export class Reachability {
  readonly #clock: Clock;
  readonly #pool: Pool;
  #lastAnswer = true;
  #probe: { readonly since: number; readonly ended: Promise<void> } | undefined;

  constructor(clock: Clock, pool: Pool) {
    this.#clock = clock;
    this.#pool = pool;
  }

  async check(): Promise<boolean> {
    this.#probe ??= { since: this.#clock.now(), ended: this.#ask() };
    await Promise.race([this.#probe.ended, sleep(this.#clock, PATIENCE_MS)]);
    const unansweredMs = this.#clock.now() - (this.#probe?.since ?? Infinity);
    const silent = unansweredMs > SILENCE_MS && this.#pool.status().waiting === 0;
    return this.#lastAnswer && !silent;
  }

  async #ask(): Promise<void> {
    try {
      await this.#pool.read({ sql: 'select 1' });
      this.#lastAnswer = true;
    } catch (error) {
      if (!(error instanceof DatabaseBusy && error.reason === 'pool')) this.#lastAnswer = false;
    }
    this.#probe = undefined;
  }
}
