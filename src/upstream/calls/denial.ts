import type { Denial } from '../../core/events/upstream-events.ts';
import { OTHER } from '../outcome.ts';
import type { AttemptResult } from './attempt.ts';
import type { CredentialOwner } from './credential-owner.ts';

export const UNAUTHORIZED = 401;

export function denialOf(status: number | undefined): Denial | undefined {
  if (status === UNAUTHORIZED) return 'unauthorized';
  return status === 403 ? 'forbidden' : undefined;
}

/**
 * Marks a result in which the provider denied the gateway's own credentials. An undeclared 401 says nothing about this
 * call and will hit every other, so it is treated as an outage in which nothing was done.
 */
export function withDenial(
  result: AttemptResult,
  denial: Denial | undefined,
  owner: CredentialOwner,
): AttemptResult {
  if (!denial || owner === 'client' || result.kind === 'done') return result;
  if (result.kind === 'refused' && result.reason !== OTHER) return result;
  if (denial === 'forbidden') return owner === 'gateway' ? { ...result, denial } : result;
  return {
    kind: result.kind === 'refused' ? 'nothingDone' : result.kind,
    problem: "it rejected the gateway's credentials as unauthorized (401)",
    status: result.status,
    retryAfterMs: result.kind === 'refused' ? undefined : result.retryAfterMs,
    denial,
    mayBeClientsFault: owner === 'either',
  };
}
