import { BreakwaterError } from '../../core/breakwater-error.ts';
import { UpstreamRefusal } from '../../upstream/upstream-refusal.ts';
import { decode, encodeLoosely, isStorable } from './stored-value.ts';

/**
 * A call step failed without an upstream's refusal: its own code said so, its write was never confirmed, or an
 * operator said so.
 */
export class StepFailure extends BreakwaterError {
  override name = 'StepFailure';
  readonly reason: string;

  constructor(step: string, reason: string) {
    super('STEP_FAILED', `The step '${step}' failed.`, { details: { reason } });
    this.reason = reason;
  }
}

interface StoredError {
  readonly message: string;
  readonly name: string;
  readonly retryAfterMs?: number | undefined;
  readonly extensions: BreakwaterError['extensions'];
  readonly refusal?: ConstructorParameters<typeof UpstreamRefusal>[0];
  readonly failure?: { readonly step: string; readonly reason: string };
  readonly fields?: object;
}

/**
 * Encodes the error with which a step failed. It keeps what a workflow may branch on: the code, the details and plain
 * fields.
 */
export function encodeError(error: BreakwaterError, step: string): string {
  const { name, message, retryAfterMs, extensions } = error;
  return encodeLoosely({ name, message, retryAfterMs, extensions, ...ownPartsOf(error, step) });
}

function ownPartsOf(error: BreakwaterError, step: string): Partial<StoredError> {
  if (error instanceof StepFailure) return { failure: { step, reason: error.reason } };
  if (!(error instanceof UpstreamRefusal))
    return { fields: Object.fromEntries(Object.entries(error).filter(([, value]) => isStorable(value))) };
  const { upstream, reason, status, body } = error;
  return { refusal: { upstream, reason, status, body } };
}

export function decodeError(text: string): BreakwaterError {
  const { name, message, retryAfterMs, extensions, refusal, failure, fields } = decode<StoredError>(text);
  if (refusal) return new UpstreamRefusal(refusal);
  if (failure) return new StepFailure(failure.step, failure.reason);
  const error = new BreakwaterError(String(extensions.code), message, { details: extensions, retryAfterMs });
  return Object.assign(error, { name }, fields);
}
