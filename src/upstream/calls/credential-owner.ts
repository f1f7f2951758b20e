import type { Scope } from '../../core/scope.ts';
import type { HeaderMap } from '../http/headers.ts';

/**
 * Whose credentials a 401 or a 403 is about. It is `either` where we sent ours, and the client left out a header
 * that would have been passed on with them.
 */
export type CredentialOwner = 'gateway' | 'client' | 'either';

/** These standard headers never hold a credential. Any other header might. */
const NO_CREDENTIAL =
  /^(accept(-\w+)?|baggage|content-\w+|forwarded|idempotency-key|if-[\w-]+|traceparent|tracestate|user-agent|x-(correlation-id|forwarded-(for|host|proto)|real-ip|request-id))$/;

interface ForwardedCredentials {
  /** The lower-case names of the client's headers that the call forwards, or builds its credentials from. */
  readonly names: readonly string[];
  readonly hasOwnCredentials: boolean;
}

export function credentialOwner(
  { names, hasOwnCredentials }: ForwardedCredentials,
  { headers }: Scope,
): CredentialOwner {
  const candidates = names.filter((name) => !NO_CREDENTIAL.test(name));
  // Work that has no client, such as a workflow's step, has no headers at all.
  if (candidates.length === 0 || Object.keys(headers).length === 0) return 'gateway';
  return hasOwnCredentials && candidates.every((name) => headers[name] === undefined) ? 'either' : 'client';
}

/** Returns the names of the call's own headers whose values the resolver copied from the client's request. */
export function copiedFromClient(given: HeaderMap, { headers }: Scope): string[] {
  return Object.keys(given).filter((name) => given[name] === headers[name]);
}
