import type { FormattedExecutionResult } from 'graphql';
import type { CancelTimer } from '../../core/clock.ts';
import type { Runtime } from '../../core/runtime.ts';

const VISIT_EVERY_MS = 100;
const MAX_VISITS_AT_ONCE = 100;
/** Demo traffic fills the database, so it stops by itself in case it was forgotten. */
const MAX_RUN_MS = 10 * 60_000;

/** Sends an operation to the gateway as the demo caller, or `as` the caller with that id. */
export type SendOperation = (
  query: string,
  options?: { readonly variables?: object; readonly as?: string },
) => Promise<FormattedExecutionResult>;

/** What one simulated visitor does. */
export type DemoVisit = (send: SendOperation) => Promise<unknown>;

/** Starts ten visits a second, however slowly they are answered, as real visitors would. */
export class DemoTraffic {
  readonly #runtime: Runtime;
  readonly #visit: () => Promise<unknown>;
  #cancelNext: CancelTimer | undefined;
  #visiting = 0;

  constructor(runtime: Runtime, visit: () => Promise<unknown>) {
    this.#runtime = runtime;
    this.#visit = visit;
  }

  get running(): boolean {
    return this.#cancelNext !== undefined;
  }

  start(): void {
    this.stop();
    this.#tick(this.#runtime.clock.now() + MAX_RUN_MS);
  }

  stop(): void {
    this.#cancelNext?.();
    this.#cancelNext = undefined;
  }

  #tick(endsAt: number): void {
    const { clock } = this.#runtime;
    if (clock.now() > endsAt) return this.stop();
    this.#cancelNext = clock.after(VISIT_EVERY_MS, () => this.#tick(endsAt));
    if (this.#visiting < MAX_VISITS_AT_ONCE) void this.#visitOnce();
  }

  async #visitOnce(): Promise<void> {
    this.#visiting += 1;
    try {
      await this.#visit();
    } catch (error) {
      if (this.running) this.#runtime.events.emit('background.failed', { source: 'demo traffic', error });
    } finally {
      this.#visiting -= 1;
    }
  }
}
