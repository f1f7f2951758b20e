import type { Journal } from '../journal/journal.ts';

export interface Delivery {
  readonly journal: Journal;
  /** How long the run had been due. */
  readonly lagMs: number;
}

/** Takes the runs of one definition as far as they can go. */
export interface QueueConsumer {
  /** At once in this replica, and at once among those that wait for one thing. */
  readonly concurrency: number;
  readonly laneConcurrency: number;
  perform(delivery: Delivery, freeSlot?: () => void): Promise<'blocked' | undefined>;
}
