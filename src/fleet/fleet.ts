import type { BreakerOverride } from './forced-breakers.ts';

export interface FleetStatus {
  /** Oldest first. */
  readonly replicas: readonly { readonly name: string; readonly self: boolean; readonly late: boolean }[];
  /** Heartbeats fail, so the share stays as it was. */
  readonly frozen: boolean;
}

export interface Fleet {
  /** Resolves when this replica knows its share, and the others have made room for it. It has the code for `queues`. */
  join(queues: readonly string[]): Promise<void>;
  /** Whether any live replica has the code for this queue's runs. */
  serves(queue: string): boolean;
  /** On every replica. False where there is no such upstream or provider. */
  forceBreaker(override: BreakerOverride): Promise<boolean>;
  status(): FleetStatus;
  /** Hands the share back, so call it after the last upstream call has ended. */
  leave(): Promise<void>;
}
