import { BreakwaterError } from '../../core/breakwater-error.ts';
import { runInScope, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import { waitFor } from '../../resilience/wait.ts';
import {
  type AttemptFailure,
  type AttemptOptions,
  type Authorized,
  cancelled,
  labelOf,
} from '../calls/attempt.ts';
import type { RequestToSign } from '../definition/auth.ts';
import { UpstreamError } from '../upstream-error.ts';
import { BadTenantAddress } from './tenant-address.ts';

/**
 * Runs the functions that give a tenant's address and credentials for one attempt. They run outside the run's journal,
 * so that nothing they read is stored. Their failure is a result in which nothing was sent.
 */
export async function authorize(
  scope: Scope,
  { timeout, endsAt, cancellation }: AttemptOptions,
  ask: () => Promise<Authorized>,
): Promise<Authorized | AttemptFailure> {
  const { clock } = scope.runtime;
  const deadline = Math.min(clock.now() + timeout.readMs, endsAt);
  // A shared read outlives its first caller, so the functions get the call's cancellation and not that caller's.
  const asking = runInScope({ ...scope, journal: undefined, cancellation, deadline }, ask);
  try {
    const authorized = await waitFor(asking, clock, deadline - clock.now(), cancellation);
    if (cancellation.reason) return cancelled;
    return authorized ?? { kind: 'notSent', problem: "the tenant's credentials were not found in time" };
  } catch (thrown) {
    if (cancellation.reason) return cancelled;
    const problem =
      thrown instanceof BadTenantAddress
        ? thrown.problem
        : `looking up the tenant's credentials failed (${labelOf(thrown)})`;
    // Any other error may quote a secret, so only its label is kept.
    const isOurs = thrown instanceof UsageError || thrown instanceof BreakwaterError;
    const ownError = isOurs && !(thrown instanceof UpstreamError) ? { thrown } : undefined;
    return { kind: 'notSent', problem, ownError };
  }
}

/** Completes what an auth function gets on a `perTenant` upstream. */
export function tenantRequest(request: Omit<RequestToSign, 'clientHeaders'>): RequestToSign {
  return withUnavailable(
    request,
    ['clientHeaders'],
    "is not available on a perTenant upstream, where a tenant's callers share reads. Use forwardHeaders.",
  );
}

/** Completes what an auth function gets on any other upstream. */
export function callerRequest(
  request: Omit<RequestToSign, 'tenant' | 'db' | 'idempotencyKey'>,
): RequestToSign {
  return withUnavailable(
    request,
    ['tenant', 'db', 'idempotencyKey'],
    'needs perTenant: true on the upstream.',
  );
}

/** An auth function has read something that its upstream doesn't give. */
export class UnavailableToAuth extends UsageError {}

function withUnavailable(request: object, names: readonly string[], why: string): RequestToSign {
  for (const name of names) {
    const get = (): never => {
      throw new UnavailableToAuth(`An auth function's ${name} ${why}`);
    };
    Object.defineProperty(request, name, { get });
  }
  return request as RequestToSign;
}
