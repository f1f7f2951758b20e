import type { Scope } from '../../core/scope.ts';
import { waitFor } from '../../resilience/wait.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { PreparedRequest, Sender } from './attempt.ts';
import { ownError } from './classification.ts';
import type { FailoverTarget } from './execute-call.ts';
import type { Provider } from './provider.ts';

/** Enough for an auth function that looks a token up, and little beside a call that the first provider serves. */
const BACKUP_AUTH_WAIT_MS = 20;

export interface ProviderBinding {
  readonly provider: Provider;
  readonly sender: Sender;
  /** Set where the provider has an adapter. */
  readonly adapt: ((input: unknown) => unknown) | undefined;
}

/** The providers that serve one operation, in failover order. */
export class FailoverOrder {
  readonly #upstream: string;
  readonly #bindings: readonly ProviderBinding[];

  constructor(upstream: string, bindings: readonly ProviderBinding[]) {
    this.#upstream = upstream;
    this.#bindings = bindings;
  }

  /** Everything that depends on the caller is settled here, so that the rest can be shared and repeated. */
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
    // No other provider can stand in, but an operator can bring this one back.
    const cause = new Error(`The call is pinned to the provider '${pinned}', which is not configured.`);
    throw new UpstreamError(this.#upstream, 'failed', { cause });
  }
}

function prepareAt(
  { sender, adapt }: ProviderBinding,
  input: unknown,
  scope: Scope,
): Promise<PreparedRequest> {
  return sender.prepare(adapt ? adapt(input) : input, scope);
}

/** It neither fails nor holds up a call that may never get to it. Undefined where its auth function has failed. */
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

/** Keeps the error until the call really gets to this provider. */
function unsendable(error: unknown): PreparedRequest {
  return { identity: () => undefined, send: async () => ({ ...ownError(error), kind: 'notSent' }) };
}
