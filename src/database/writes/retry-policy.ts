import { backoff } from '../../core/backoff.ts';
import { sleep } from '../../core/clock.ts';
import type { Runtime } from '../../core/runtime.ts';
import { UsageError } from '../../core/usage-error.ts';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { DatabaseBusy, PlanOutdated, sqlState } from '../connections/failures.ts';

export interface RetryOptions {
  /** How many more attempts may follow the first. Default 2. */
  readonly retries?: number;
  /** The pause before the first retry. Default 100 ms. */
  readonly delay?: Duration;
  /** Each delay is this many times the one before. Default 1. */
  readonly multiplier?: number;
  /** Up to this much is added to each delay, or taken from it. Default 50 ms. */
  readonly jitter?: Duration;
}

export type RetryPolicy = { readonly [Name in keyof RetryOptions]-?: number };

const DEFAULT_POLICY: RetryPolicy = { retries: 2, delay: 100, multiplier: 1, jitter: 50 };

export function resolveRetryPolicy(options: RetryOptions | undefined, base = DEFAULT_POLICY): RetryPolicy {
  if (!options) return base;
  const {
    retries = base.retries,
    delay = base.delay,
    multiplier = base.multiplier,
    jitter = base.jitter,
  } = options;
  if (!Number.isInteger(retries) || retries < 0) {
    throw new UsageError(`retries must be a whole number from 0, but is ${retries}.`);
  }
  if (!(multiplier >= 1)) throw new UsageError(`multiplier must be 1 or more, but is ${multiplier}.`);
  return { retries, multiplier, delay: milliseconds(delay, 'delay'), jitter: milliseconds(jitter, 'jitter') };
}

/** A row was changed or removed by somebody else after we read it. */
export class RowChanged extends Error {
  override name = 'RowChanged';
}

/**
 * Makes the unit start over at once, without using up a retry. It is thrown where batching, and not a conflict, is the
 * cause.
 */
export class RunAgain extends Error {
  override name = 'RunAgain';
}

const SERIALIZATION_FAILURE = '40001';
const DEADLOCK = '40P01';

export function isConflict(error: unknown): boolean {
  const state = sqlState(error);
  if (state === SERIALIZATION_FAILURE || state === DEADLOCK) return true;
  if (error instanceof RowChanged || error instanceof PlanOutdated) return true;
  // MikroORM uses one error class both for a lost race and for a version that the program itself demanded.
  return error instanceof Error && error.name === 'OptimisticLockError' && error.message.endsWith('failed');
}

/** Waits after a conflict in attempt `number`. Throws if no retry is left, or the deadline would pass first. */
export async function pauseBeforeRetry(
  { clock, random, events }: Runtime,
  policy: RetryPolicy,
  deadline: number,
  number: number,
  conflict: unknown,
): Promise<void> {
  const { delay: delayMs, multiplier, jitter } = policy;
  // This policy's jitter is a duration, whereas that of `backoff` is a fraction, so it is added here.
  const delay = backoff({ delayMs, multiplier, jitter: 0 }, number, 0) + (2 * random() - 1) * jitter;
  const retrying = number <= policy.retries && clock.now() + delay < deadline;
  events.emit('database.conflict', { attempt: number, retrying });
  if (!retrying) throw new DatabaseBusy('conflicts', conflict);
  await sleep(clock, delay);
}
