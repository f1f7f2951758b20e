import type { Entry } from '../runs/journal/entry.ts';
import type { Release, Run } from '../runs/run.ts';
import type { Format2Entry } from './format-2-journals.ts';

/** A row of format 1, converted to a run. */
export interface ConvertedRun {
  readonly run: Run;
  readonly entries: readonly (Entry | Format2Entry)[];
  readonly release: Release;
  /** For a parked run, the time at which it was parked. */
  readonly updatedAt?: number;
  /**
   * A key's expiry. It is text to keep its microseconds, because the next part of a router's request is found by it.
   */
  readonly expiry?: string;
}
