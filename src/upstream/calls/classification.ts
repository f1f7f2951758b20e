import type { Classification, DeclaredRefusal, Refusals } from '../definition/operation-options.ts';
import { placesOf, type Schema, validate } from '../definition/schema.ts';
import { OTHER } from '../outcome.ts';
import { type AttemptResult, type AttemptFailure, labelOf } from './attempt.ts';
import { withDenial } from './denial.ts';

interface Expectations {
  readonly returns?: Schema;
  readonly refusals?: Refusals;
}

export interface Received {
  readonly body: unknown;
  readonly status?: number;
  readonly retryAfterMs?: number;
  readonly cause?: unknown;
}

function declared(refusal: number | DeclaredRefusal | undefined): DeclaredRefusal | undefined {
  return typeof refusal === 'number' ? { status: refusal } : refusal;
}

/** The name of the first declared refusal that matches. */
export function findRefusal(
  refusals: Refusals = {},
  matches: (refusal: DeclaredRefusal) => boolean,
): string | undefined {
  return Object.keys(refusals).find((reason) => matches(declared(refusals[reason])!));
}

/** Turns a classified response into an attempt's result, after validating its body against the matching schema. */
export async function resultOf(
  classification: NonNullable<Classification>,
  { body, status, retryAfterMs, cause }: Received,
  { returns, refusals }: Expectations,
): Promise<AttemptResult> {
  if (classification === 'done') {
    const checked = await validate(returns, body);
    if (!checked.issues) return { kind: 'done', value: checked.value, status };
    return {
      kind: 'unknown',
      problem: `the answer doesn't fit its schema at ${placesOf(checked.issues)}`,
      status,
    };
  }
  if (classification === 'unauthorized')
    return withDenial({ kind: 'refused', reason: OTHER, body, status }, classification, 'gateway');
  if (typeof classification === 'string') {
    const kind = classification === 'notSent' ? 'nothingDone' : classification;
    const problem = status ? `an answer with status ${status}` : `the function failed (${labelOf(cause)})`;
    return { kind, problem, status, retryAfterMs };
  }
  const { refused: reason, body: given = body } = classification;
  const checked = await validate(declared(refusals?.[reason])?.body, given);
  // A declared reason promises the caller a typed body, so a body that doesn't fit makes the refusal an undeclared one.
  if (checked.issues) return { kind: 'refused', reason: OTHER, body: given, status };
  return { kind: 'refused', reason, body: checked.value, status };
}

/**
 * The failure for a classifier or validator that threw. Its outcome is unknown, because the request was already sent.
 */
export function ownError(thrown: unknown): AttemptFailure {
  return { kind: 'unknown', problem: "an error in the application's own code", ownError: { thrown } };
}
