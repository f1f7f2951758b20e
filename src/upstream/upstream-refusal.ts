import { BreakwaterError } from '../core/breakwater-error.ts';
import type { ErrorCode } from '../core/error-codes.ts';

interface Refusal {
  readonly upstream: string;
  readonly reason: string;
  readonly status?: number;
  readonly body: unknown;
}

const codeByStatus: Readonly<Record<number, ErrorCode>> = {
  400: 'BAD_USER_INPUT',
  404: 'NOT_FOUND',
  409: 'CONFLICT',
  410: 'NOT_FOUND',
  412: 'CONFLICT',
  422: 'BAD_USER_INPUT',
};

function codeOf({ status = 0, reason }: Refusal): ErrorCode {
  // A client can't fix an undeclared refusal, such as a 403 for the gateway's own credentials, so it is told of an
  // outage.
  return codeByStatus[status] ?? (reason === 'other' ? 'UPSTREAM_UNAVAILABLE' : 'BAD_USER_INPUT');
}

/** The upstream answered, and said no. Asking again would not help. */
export class UpstreamRefusal extends BreakwaterError {
  override name = 'UpstreamRefusal';
  readonly upstream: string;
  readonly reason: string;
  readonly status: number | undefined;
  readonly #body: unknown;

  constructor(refusal: Refusal) {
    const { upstream, reason, status, body } = refusal;
    const code = codeOf(refusal);
    const message =
      code === 'NOT_FOUND' ? `${upstream} has no such record.` : `${upstream} refused the call.`;
    super(code, message, { details: reason === 'other' ? { upstream } : { upstream, reason } });
    this.upstream = upstream;
    this.reason = reason;
    this.status = status;
    this.#body = body;
  }

  /** The body is behind a getter, so that logging the error doesn't log it. */
  get body(): unknown {
    return this.#body;
  }
}
