import { type Duration, milliseconds } from '../core/values/duration.ts';
import { UsageError } from '../core/usage-error.ts';

const MAX_RUN_MS = 86_400_000;

export function positiveInteger(value: number, option: string): number {
  if (Number.isInteger(value) && value >= 1 && value < 2 ** 31) return value;
  throw new UsageError(`${option} must be a whole number of 1 or more, but is ${value}.`);
}

export function stepTimeout(step: string, timeout: Duration = 120_000): number {
  return timeLimit(timeout, `The timeout of step '${step}'`);
}

export function timeLimit(duration: Duration, option: string): number {
  const ms = milliseconds(duration, option);
  if (ms > 0 && ms <= MAX_RUN_MS) return ms;
  throw new UsageError(`${option} must be more than 0 and at most a day, but is ${duration}.`);
}

export function yesOrNo(value: unknown, option: string): boolean {
  if (value === undefined || typeof value === 'boolean') return value ?? false;
  throw new UsageError(`${option} must be true or false.`);
}

export function optionalFunction<Options>(options: Options, name: keyof Options, option: string): void {
  if (options[name] !== undefined && typeof options[name] !== 'function')
    throw new UsageError(`${option} must be a function.`);
}
