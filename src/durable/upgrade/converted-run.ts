import type { Entry } from '../runs/journal/entry.ts';
import type { Release, Run } from '../runs/run.ts';
import type { Format2Entry } from './format-2-journals.ts';

/** A row of an earlier format, as a run. */
export interface ConvertedRun {
  readonly run: Run;
  readonly entries: readonly (Entry | Format2Entry)[];
  readonly release: Release;
  /** When it was parked. */
  readonly updatedAt?: number;
  /** As text, to the microsecond: the next part of a router's request is found by it. */
  readonly expiry?: string;
}
