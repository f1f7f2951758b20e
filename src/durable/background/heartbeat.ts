import type { CancelTimer } from '../../core/clock.ts';
import type { Runtime } from '../../core/runtime.ts';
import { inBackground } from './in-background.ts';

/** How long a dead replica's sagas and keys wait for another: three missed heartbeats and some slack. */
export const LEASE_SQL = `interval '8 seconds'`;
const HEARTBEAT_MS = 2_000;

/** Renews every lease that is held, in one statement. It costs nothing while none is. */
export class Heartbeat<Lease> {
  readonly #runtime: Runtime;
  readonly #renew: (leases: Lease[]) => Promise<unknown>;
  readonly #held = new Set<Lease>();
  #stopTimer: CancelTimer | undefined;

  constructor(runtime: Runtime, renew: (leases: Lease[]) => Promise<unknown>) {
    this.#runtime = runtime;
    this.#renew = renew;
  }

  /** Returns the function that stops renewing it. */
  hold(lease: Lease): () => void {
    this.#held.add(lease);
    if (this.#held.size === 1) this.#beatLater();
    return () => {
      if (this.#held.delete(lease) && this.#held.size === 0) this.#stopTimer?.();
    };
  }

  #beatLater(): void {
    this.#stopTimer = this.#runtime.clock.after(HEARTBEAT_MS, () => {
      this.#beatLater();
      void inBackground(this.#runtime, 'heartbeat', () => this.#renew([...this.#held]));
    });
  }
}
