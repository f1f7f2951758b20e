import type { Pipeline } from './connections/driver.ts';
import type { Result } from './connections/result.ts';

/** Sends a pipeline of statements in one round trip, and gives one result for each. */
export type Send = (pipeline: Pipeline) => Promise<Result[]>;
