import type { Journal } from '../journal/journal.ts';

/** A run that has just been leased from a queue. */
export interface Delivery {
  readonly journal: Journal;
  /** How long the run had been due. */
  readonly lagMs: number;
}

/** Executes the runs of one queue. There is one for each task, schedule and version of a workflow. */
export interface QueueConsumer {
  /** How many runs this replica executes at once, in all lanes of the queue together. */
  readonly concurrency: number;
  /** How many runs of one retry lane it executes at once. */
  readonly laneConcurrency: number;
  /**
   * Takes a run as far as it can go, and releases it. Returns 'blocked' if an outage stopped it. It may call
   * `freeSlot` once only the release is left to do.
   */
  perform(delivery: Delivery, freeSlot?: () => void): Promise<'blocked' | undefined>;
}
