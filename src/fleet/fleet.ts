import type { Replicas } from '../core/replicas.ts';
import type { BreakerOverride } from './forced-breakers.ts';

export interface FleetStatus {
  /** The live replicas, oldest first. */
  readonly replicas: readonly { readonly name: string; readonly self: boolean; readonly late: boolean }[];
  /** True while heartbeats fail. This replica's share then stays as it was. */
  readonly frozen: boolean;
}

/** Runs `store` in a transaction, to which it may add writes of its own. */
export type Commit = (store?: () => Promise<void>) => Promise<void>;

export const commitAlone: Commit = async (store) => store?.();

export interface Fleet extends Replicas {
  /**
   * Joins the fleet, and announces the `queues` that this replica has code for, and whether it takes their runs.
   * Resolves once it knows its share and the others have made room, or after a short timeout.
   */
  join(queues: readonly string[], takesRuns?: boolean): Promise<void>;
  /**
   * Forces a breaker on every replica, unless `commit` fails. Returns false if there is no such upstream or provider.
   */
  forceBreaker(override: BreakerOverride, commit?: Commit): Promise<boolean>;
  status(): FleetStatus;
  /** Gives this replica's share back to the others. Call it after the last upstream call has ended. */
  leave(): Promise<void>;
}
