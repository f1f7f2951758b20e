import { BreakwaterError } from '../../core/breakwater-error.ts';

export function keyInUse(): BreakwaterError {
  return new BreakwaterError(
    'IDEMPOTENCY_KEY_IN_USE',
    'A request with this Idempotency-Key is still running. Try again with the same key.',
    { retryAfterMs: 1_000 },
  );
}

export function keyReused(): BreakwaterError {
  return new BreakwaterError(
    'IDEMPOTENCY_KEY_REUSED',
    'This Idempotency-Key was used for another request. Use a new key for each action.',
  );
}

export function responseLost(): BreakwaterError {
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    'An earlier request with this Idempotency-Key applied some or all of the work, and its answer was lost or erased. ' +
      'It will not run again. Query the data to see what was done.',
  );
}

export function partlyApplied(cause: unknown): BreakwaterError {
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    'An earlier request with this Idempotency-Key may have applied some of the work, and this repeat could not finish it. ' +
      'Try again with the same key.',
    { cause },
  );
}

export function otherCaller(): BreakwaterError {
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    'This Idempotency-Key was used by the same user with a token that says something else about them. ' +
      'That request may have been this one, so nothing was done now.',
  );
}

export function databaseHeld(): BreakwaterError {
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    'An earlier request with this Idempotency-Key may have applied some of the work, and waits until an operator has ' +
      'confirmed the database. Try again later with the same key.',
  );
}
