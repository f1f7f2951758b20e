import { describeFailure } from '../../failure.ts';
import { storableText } from '../../storage/stored-value.ts';
import type { Failure } from './step-options.ts';

const MAX_LENGTH = 200;

/** A line for operators, or a function that makes it. An error in that function never affects the run. */
export type Wording<Arguments extends unknown[] = []> = string | ((...given: Arguments) => string);

/** What an operator reads in place of a run's description, once the run has failed or been cancelled. */
export interface UndoDescription<Arguments extends unknown[] = [failure: Failure]> {
  /** From the failure until the last undo has ended. Some of the run's work may still stand. */
  readonly undoing?: Wording<Arguments> | undefined;
  /** Once every step has been undone. */
  readonly undone?: Wording<Arguments> | undefined;
}

/** Makes one storable line of bounded length. Money must not wait for a label, so a fault in it is only shown. */
export function lineOf<Arguments extends unknown[]>(
  wording: Wording<Arguments> | undefined,
  ...given: Arguments
): string {
  try {
    const text: unknown = typeof wording === 'function' ? wording(...given) : (wording ?? '');
    // The promise of an async function must not be left to reject unhandled.
    if (text instanceof Promise) text.catch(() => {});
    return shortened(typeof text === 'string' ? text : 'Its description must be text, and is not.');
  } catch (error) {
    return shortened(`Its description could not be made. ${describeFailure(error)}`);
  }
}

function shortened(text: string): string {
  const kept = text.length > MAX_LENGTH ? `${storableText(text, MAX_LENGTH - 1)}…` : text;
  return storableText(kept, MAX_LENGTH).replace(/\s+/g, ' ').trim();
}
