import { backoff } from '../core/backoff.ts';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { describeError } from '../observe/describe-error.ts';
import { UpstreamError } from '../upstream/upstream-error.ts';
import { UpstreamRefusal } from '../upstream/upstream-refusal.ts';
import { StepFailure } from './storage/stored-error.ts';
import { storableText } from './storage/stored-value.ts';

export function hasCode(error: unknown, ...codes: string[]): error is BreakwaterError {
  return error instanceof BreakwaterError && codes.includes(error.code);
}

/** Whether trying again later may help. */
export function isTransient(error: unknown): boolean {
  return retryAfterMs(error) !== undefined || hasCode(error, 'DATABASE_BUSY', 'OUTCOME_UNKNOWN');
}

export function retryAfterMs(error: unknown): number | undefined {
  return error instanceof BreakwaterError ? error.retryAfterMs : undefined;
}

/**
 * Whether our own circuit breaker or bulkhead rejected the call. That says nothing about the work, so it costs no
 * attempt.
 */
export function wasRejectedLocally(error: unknown): boolean {
  return error instanceof UpstreamError && (error.reason === 'breaker-open' || error.reason === 'busy');
}

/** Lists an error together with all the errors that it wraps. */
export function causesOf(error: unknown): unknown[] {
  const causes = new Set([error]);
  for (const each of causes) {
    const { cause, errors } = Object(each) as Partial<AggregateError>;
    for (const inner of [cause ?? [], Array.isArray(errors) ? errors : []].flat()) causes.add(inner);
  }
  return [...causes];
}

/** The reason that is reported for a run which is undone because of this error. */
export function reasonOf(error: unknown): string {
  return error instanceof UpstreamRefusal || error instanceof StepFailure
    ? error.reason
    : (error as BreakwaterError).code;
}

const ENGINE_REASONS = new Map([
  ['operator', 'an operator said that it did not happen'],
  ['unconfirmed', 'its write could not be confirmed'],
  ['deadline', 'it ran out of time'],
  ['other', 'the upstream refused it'],
]);

/** Puts a failure's reason in words for an operator, so that `notFound` and `NOT_FOUND` both read "not found". */
export function reasonInWords(reason: string): string {
  if (!/^\w+$/.test(reason)) return reason;
  return ENGINE_REASONS.get(reason) ?? reason.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
}

/** Describes an upstream's refusal, or the error of a step, by its reason and its HTTP status. */
export function describeRefusal({ reason, status }: { reason: string; status?: number | undefined }): string {
  return `${reasonInWords(reason)}${status ? ` (status ${status})` : ''}`;
}

/** Describes an error for an operator. It reveals no more of users' values than the logs do. */
export function describeFailure(error: unknown): string {
  const { type, message } = describeError(error);
  return storableText(`${error instanceof BreakwaterError ? error.code : type}: ${message}`, 500);
}

/** The delay before a retry. It doubles from `delayMs` up to `longestMs`, and jitter takes off up to a quarter. */
export function backoffMs(failures: number, delayMs: number, longestMs: number, random: number): number {
  return backoff({ delayMs, longestMs, multiplier: 2, jitter: 0.25 }, failures, (1 - random) / 2);
}
