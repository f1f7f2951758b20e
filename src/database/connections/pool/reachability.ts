import { type Clock, sleep } from '../../../core/clock.ts';
import { DatabaseBusy } from '../failures.ts';
import type { Pool } from './pool.ts';

// This is below the one second that Kubernetes gives a probe.
const TIMEOUT_MS = 500;

/**
 * Answers readiness checks. Concurrent checks share one query, and a database that is merely busy counts as reachable.
 */
export class Reachability {
  readonly #clock: Clock;
  readonly #pool: Pool;
  #lastAnswer = true;
  #probe: Promise<void> | undefined;

  constructor(clock: Clock, pool: Pool) {
    this.#clock = clock;
    this.#pool = pool;
  }

  async check(): Promise<boolean> {
    await Promise.race([(this.#probe ??= this.#ask()), sleep(this.#clock, TIMEOUT_MS)]);
    return this.#lastAnswer && !this.#pool.isSilent;
  }

  async #ask(): Promise<void> {
    try {
      await this.#pool.read({ sql: 'select 1' });
      this.#lastAnswer = true;
    } catch (error) {
      if (!(error instanceof DatabaseBusy) || error.reason === 'connection') this.#lastAnswer = false;
    }
    this.#probe = undefined;
  }
}
