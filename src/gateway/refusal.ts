import { BreakwaterError, type BreakwaterErrorOptions } from '../core/breakwater-error.ts';

interface RefusalOptions extends BreakwaterErrorOptions {
  readonly headers?: Readonly<Record<string, string>>;
}

/** An error that refuses a whole request, with an HTTP status of its own. */
export class Refusal extends BreakwaterError {
  readonly status: number;
  readonly headers: RefusalOptions['headers'];

  constructor(status: number, code: string, message: string, options: RefusalOptions = {}) {
    super(code, message, options);
    this.status = status;
    this.headers = options.headers;
  }
}

export function badRequest(message: string, status = 400): Refusal {
  return new Refusal(status, 'BAD_REQUEST', message);
}

/** The error for a result that the response buffer had no room for. */
export function noRoomForResponse(hasChanged: boolean): BreakwaterError {
  const problem = 'Too many large answers are waiting to be read';
  return hasChanged
    ? new BreakwaterError('OUTCOME_UNKNOWN', `${problem}, so the mutation's was dropped. It has run.`)
    : new Refusal(503, 'OVERLOADED', `${problem}.`, { retryAfterMs: 1000 });
}

export function overloaded(problem = 'The server is overloaded'): Refusal {
  return new Refusal(503, 'OVERLOADED', `${problem}; nothing was done.`, { retryAfterMs: 1000 });
}
