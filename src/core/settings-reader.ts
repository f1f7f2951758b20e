import { z } from 'zod';
import { StartupError } from './startup-error.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Stands for an environment variable in a definition; it is read and checked at start. */
export interface FromEnv<Fallback = never> {
  readonly variable: string;
  readonly fallback: Fallback | undefined;
}

/** Without a fallback, the variable is required. */
export function fromEnv<const Fallback = never>(variable: string, fallback?: Fallback): FromEnv<Fallback> {
  return { variable, fallback };
}

export function wholeNumber(min: number, max = 2 ** 31 - 1): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z
    .string()
    .trim()
    .regex(/^\d+$/, { error })
    .transform(Number)
    .pipe(z.number().min(min, { error }).max(max, { error }));
}

export const flag: z.ZodType<boolean> = z
  .string()
  .trim()
  .pipe(z.stringbool({ error: 'must be true or false' }));

/** Reads variables for every layer, and collects what is wrong so that it is all reported at once. */
export class SettingsReader {
  readonly #environment: Environment;
  readonly #problems = new Set<string>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** Nothing falls back in production. */
  get production(): boolean {
    return this.#environment.NODE_ENV?.trim().toLowerCase() === 'production';
  }

  has(variable: string): boolean {
    return Boolean(this.#environment[variable]?.trim());
  }

  /** Undefined when the variable is unset, empty or wrong. Messages never quote the value: it may be a secret. */
  optional<T>(variable: string, schema: z.ZodType<T>): T | undefined {
    if (!this.has(variable)) return undefined;
    const result = schema.safeParse(this.#environment[variable]);
    for (const issue of result.error?.issues ?? []) this.report(variable, issue.message);
    return result.data;
  }

  required<T>(variable: string, schema: z.ZodType<T>, purpose: string): T | undefined {
    if (!this.has(variable)) this.report(variable, `is not set; it is ${purpose}`);
    return this.optional(variable, schema);
  }

  report(variable: string, problem: string): void {
    this.#problems.add(`${variable} ${problem}`);
  }

  assertValid(): void {
    if (this.#problems.size > 0) throw new StartupError('These settings need fixing:', [...this.#problems]);
  }
}
