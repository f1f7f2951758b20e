import { UsageError } from '../../../core/usage-error.ts';
import { type Duration, milliseconds } from '../../../core/values/duration.ts';
import { isStorableText } from '../../../database/mapping/column-text.ts';

const MAX_NAME_LENGTH = 500;
/** This limit keeps every due time far inside the range of PostgreSQL's timestamps. */
const MAX_WAIT_YEARS = 1_000;

const OPTIONS = {
  step: ['run', 'timeout', 'pointOfNoReturn'],
  transaction: ['run', 'undo', 'timeout', 'pointOfNoReturn'],
  call: ['run', 'confirm', 'undo', 'timeout', 'confirmAfter', 'giveUpAfter', 'deadline', 'pointOfNoReturn'],
};

export function checkStepName(name: unknown, of = 'step'): void {
  if (typeof name !== 'string' || name === '' || name.length > MAX_NAME_LENGTH || !isStorableText(name))
    throw new UsageError(`A ${of}'s name must be text of 1 to ${MAX_NAME_LENGTH} characters.`);
}

/** Refuses unknown options. A misspelt `undo` would otherwise go unnoticed until a run failed and was not undone. */
export function checkedOptions<Options>(kind: keyof typeof OPTIONS, name: string, given: unknown): Options {
  const options = (typeof given === 'function' ? { run: given } : Object(given)) as Record<string, unknown>;
  const unknown = Object.keys(options).find((option) => !OPTIONS[kind].includes(option));
  if (unknown !== undefined)
    throw new UsageError(`The ${kind} '${name}' takes ${OPTIONS[kind].join(', ')}, but not "${unknown}".`);
  for (const option of ['run', 'confirm', 'undo'])
    if (typeof options[option] !== 'function' && (option === 'run' || options[option] !== undefined))
      throw new UsageError(`The ${option} of the ${kind} '${name}' must be a function.`);
  return options as Options;
}

/**
 * Converts a duration to whole milliseconds, as the journal stores it. A negative number counts as 0, because code
 * often computes the time that is left until a moment that has already passed.
 */
export function waitMsOf(duration: Duration, option: string): number {
  const ms = typeof duration === 'number' && duration < 0 ? 0 : Math.ceil(milliseconds(duration, option));
  if (ms <= MAX_WAIT_YEARS * 365 * 86_400_000) return ms;
  throw new UsageError(`${option} must be at most ${MAX_WAIT_YEARS} years, but is ${duration}.`);
}
