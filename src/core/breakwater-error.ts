import type { ErrorCode } from './error-codes.ts';

export interface BreakwaterErrorOptions {
  /** Shown to the client under `extensions`. */
  readonly details?: Readonly<Record<string, unknown>>;
  /** Set when nothing was changed and the same request may succeed after this long. */
  readonly retryAfterMs?: number;
  /** The underlying error. It is logged, and never sent to the client. */
  readonly cause?: unknown;
}

/** An error whose code, message and details are meant for the client. Every other error is masked. */
export class BreakwaterError extends Error {
  override name = 'BreakwaterError';
  readonly code: ErrorCode | (string & {});
  readonly retryAfterMs: number | undefined;
  readonly extensions: Readonly<Record<string, unknown>>;

  constructor(code: ErrorCode | (string & {}), message: string, options: BreakwaterErrorOptions = {}) {
    const { details, retryAfterMs, cause } = options;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.retryAfterMs = retryAfterMs;
    this.extensions = { ...details, code, ...(retryAfterMs !== undefined && { retryAfterMs }) };
  }
}

const clientErrors = new WeakMap<object, BreakwaterError>();

/** Sets the error that a client sees in place of `error`. Application code still catches the original. */
export function showAs(error: object, shown: BreakwaterError): void {
  clientErrors.set(error, shown);
}

/** Returns the error that a client may see, or undefined if `error` must be masked. */
export function forClients(error: unknown): BreakwaterError | undefined {
  return error instanceof BreakwaterError ? error : clientErrors.get(error as object);
}

export function badInput(field: string, problem: string): BreakwaterError {
  return new BreakwaterError('BAD_USER_INPUT', `${field} ${problem}.`, { details: { field } });
}

export function forbidden(message: string): BreakwaterError {
  return new BreakwaterError('FORBIDDEN', message);
}

export function notFound(what: string): BreakwaterError {
  return new BreakwaterError('NOT_FOUND', `${what} was not found.`);
}
