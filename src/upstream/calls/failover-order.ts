import type { Scope } from '../../core/scope.ts';
import { waitFor } from '../../resilience/wait.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { PreparedRequest, Sender } from './attempt.ts';
import { ownError } from './classification.ts';
import type { Leg } from './execute-call.ts';
import type { Provider } from './provider.ts';

/** Enough for an auth function that looks a token up, and little beside a call that the first provider serves. */
const BACKUP_PATIENCE_MS = 20;

export interface Stop {
  readonly provider: Provider;
  readonly sender: Sender;
  /** Set where the provider has an adapter. */
  readonly adapt: ((input: unknown) => unknown) | undefined;
}

/** The providers that serve one operation, in failover order. */
export class Itinerary {
  readonly #upstream: string;
  readonly #stops: readonly Stop[];

  constructor(upstream: string, stops: readonly Stop[]) {
    this.#upstream = upstream;
    this.#stops = stops;
  }

  /** Everything that depends on the caller is settled here, so that the rest can be shared and repeated. */
  async prepare(input: unknown, scope: Scope, pinned: string | undefined): Promise<Leg[]> {
    const legs: Leg[] = [];
    let unsigned: UpstreamError | undefined;
    for (const stop of this.#stops) {
      if (pinned !== undefined && stop.provider.name !== pinned) continue;
      if (legs.length > 0) {
        const backup = await prepareBackup(stop, input, scope);
        if (backup) legs.push(backup);
        continue;
      }
      try {
        legs.push({ provider: stop.provider, request: await prepareAt(stop, input, scope) });
      } catch (error) {
        // One provider's auth function must not fail a call that another can serve.
        if (!(error instanceof UpstreamError)) throw error;
        unsigned ??= error;
      }
    }
    if (legs.length > 0) return legs;
    if (unsigned) throw unsigned;
    // No other provider can stand in, but an operator can bring this one back.
    const cause = new Error(`The call is pinned to the provider '${pinned}', which is not configured.`);
    throw new UpstreamError(this.#upstream, 'failed', { cause });
  }
}

function prepareAt({ sender, adapt }: Stop, input: unknown, scope: Scope): Promise<PreparedRequest> {
  return sender.prepare(adapt ? adapt(input) : input, scope);
}

/** It neither fails nor holds up a call that may never get to it. Undefined where its auth function has failed. */
async function prepareBackup(stop: Stop, input: unknown, scope: Scope): Promise<Leg | undefined> {
  const preparing = (async () => prepareAt(stop, input, scope))().catch((error: unknown) =>
    error instanceof UpstreamError ? null : unsendable(error),
  );
  const request = await waitFor(preparing, scope.runtime.clock, BACKUP_PATIENCE_MS, scope.cancellation);
  return request === null ? undefined : { provider: stop.provider, request: request ?? preparing };
}

/** Keeps the error until the call really gets to this provider. */
function unsendable(error: unknown): PreparedRequest {
  return { identity: () => undefined, send: async () => ({ ...ownError(error), kind: 'notSent' }) };
}
