import type { Scope } from '../../core/scope.ts';
import { waitFor } from '../../resilience/wait.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { PreparedRequest, Sender } from './attempt.ts';
import { ownError } from './classification.ts';
import type { Provider } from './provider.ts';

/**
 * How long a call waits for a backup's auth function before it starts. It is enough to look up a token, and delays the
 * first provider little.
 */
const BACKUP_AUTH_WAIT_MS = 20;

/** A provider that a call may try, with the request that is prepared for it. */
export interface FailoverTarget {
  readonly provider: Provider;
  /** This is a promise while a backup provider's auth function is still running. It resolves to null if that fails. */
  readonly request: PreparedRequest | Promise<PreparedRequest | null>;
}

/** How one provider serves one operation. */
export interface ProviderBinding {
  readonly provider: Provider;
  readonly sender: Sender;
  /** Converts the input, if the provider has an adapter. */
  readonly adapt: ((input: unknown) => unknown) | undefined;
}

/** The providers that serve one operation, in failover order. */
export class FailoverOrder {
  readonly providers: readonly string[];
  readonly #upstream: string;
  readonly #bindings: readonly ProviderBinding[];

  constructor(upstream: string, bindings: readonly ProviderBinding[]) {
    this.providers = bindings.map(({ provider }) => provider.name);
    this.#upstream = upstream;
    this.#bindings = bindings;
  }

  /**
   * Prepares the request for each provider, or only for the `pinned` one. Everything that depends on the caller happens
   * here, so that the rest of the call can be shared and retried.
   */
  async prepare(input: unknown, scope: Scope, pinned: string | undefined): Promise<FailoverTarget[]> {
    const targets: FailoverTarget[] = [];
    let authError: UpstreamError | undefined;
    for (const binding of this.#bindings) {
      if (pinned !== undefined && binding.provider.name !== pinned) continue;
      if (targets.length > 0) {
        const backup = await prepareBackup(binding, input, scope);
        if (backup) targets.push(backup);
        continue;
      }
      try {
        targets.push({ provider: binding.provider, request: await prepareAt(binding, input, scope) });
      } catch (error) {
        // One provider's auth function must not fail a call that another can serve.
        if (!(error instanceof UpstreamError)) throw error;
        authError ??= error;
      }
    }
    if (targets.length > 0) return targets;
    if (authError) throw authError;
    // A pinned call may not go to another provider. The error is a temporary one, as an operator can restore this
    // provider.
    const cause = new Error(`The call is pinned to the provider '${pinned}', which is not configured.`);
    const explanation =
      'no longer lists the provider that this call must go to; put it back in the list, under its old name';
    throw new UpstreamError(this.#upstream, 'failed', { cause, explanation });
  }
}

function prepareAt(
  { sender, adapt }: ProviderBinding,
  input: unknown,
  scope: Scope,
): Promise<PreparedRequest> {
  return sender.prepare(adapt ? adapt(input) : input, scope);
}

/**
 * Prepares a backup's request without failing or delaying the call, which may never need it. Returns undefined if the
 * backup's auth function has failed.
 */
async function prepareBackup(
  binding: ProviderBinding,
  input: unknown,
  scope: Scope,
): Promise<FailoverTarget | undefined> {
  const preparing = (async () => prepareAt(binding, input, scope))().catch((error: unknown) =>
    error instanceof UpstreamError ? null : unsendable(error),
  );
  const request = await waitFor(preparing, scope.runtime.clock, BACKUP_AUTH_WAIT_MS, scope.cancellation);
  return request === null ? undefined : { provider: binding.provider, request: request ?? preparing };
}

/** Returns a request that fails with `error` only if the call really fails over to it. */
function unsendable(error: unknown): PreparedRequest {
  return { identity: () => undefined, send: async () => ({ ...ownError(error), kind: 'notSent' }) };
}
