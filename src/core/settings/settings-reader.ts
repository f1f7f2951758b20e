import { z } from 'zod';
import { StartupError } from '../startup-error.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Stands for an environment variable in a definition; it is read and checked at start. */
export interface FromEnv<Fallback = never> {
  readonly variable: string;
  readonly fallback: Fallback | undefined;
}

/** Refers to an environment variable. Without a fallback, the variable is required. */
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

/** Reads environment variables for every layer. It collects the problems, so that all are reported at once. */
export class SettingsReader {
  readonly #environment: Environment;
  readonly #problems = new Set<string>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /**
   * In production no setting falls back to a development default. Any NODE_ENV but `development` and `test` means
   * production. Without NODE_ENV, a DATABASE_URL does.
   */
  get production(): boolean {
    const mode = this.#mode;
    return mode ? mode !== 'development' && mode !== 'test' : this.has('DATABASE_URL');
  }

  /** True only if NODE_ENV is `development`. */
  get development(): boolean {
    return this.#mode === 'development';
  }

  /** Says why this is production, as the rest of a sentence that begins with "NODE_ENV". */
  get whyProduction(): string {
    if (this.#mode === 'production') return 'is production';
    const reason = this.#mode ? 'is neither development nor test' : 'is not set and DATABASE_URL is';
    return `${reason}, so this is production`;
  }

  get #mode(): string | undefined {
    return this.#environment.NODE_ENV?.trim().toLowerCase();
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

  /**
   * If there are problems and production was only inferred, adds a note that says why no development default applied.
   */
  explainProduction(): void {
    if (this.#problems.size === 0 || !this.production || this.#mode === 'production') return;
    this.report(
      'NODE_ENV',
      `${this.whyProduction}, where nothing falls back; to develop, set it to development`,
    );
  }

  assertValid(): void {
    if (this.#problems.size > 0) throw new StartupError('These settings need fixing:', [...this.#problems]);
  }
}
