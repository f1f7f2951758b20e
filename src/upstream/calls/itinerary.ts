import type { Scope } from '../../core/scope.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { PreparedRequest, Sender } from './attempt.ts';
import { ownError } from './classification.ts';
import type { Leg } from './deliver.ts';
import type { Provider } from './provider.ts';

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
    for (const { provider, sender, adapt } of this.#stops) {
      if (pinned !== undefined && provider.name !== pinned) continue;
      try {
        legs.push({ provider, request: await sender.prepare(adapt ? adapt(input) : input, scope) });
      } catch (error) {
        // One provider's auth function or adapter must not fail a call that another can serve.
        if (error instanceof UpstreamError) unsigned ??= error;
        else if (legs.length > 0) legs.push({ provider, request: unsendable(error) });
        else throw error;
      }
    }
    if (legs.length > 0) return legs;
    if (unsigned) throw unsigned;
    // No other provider can stand in, but an operator can bring this one back.
    const cause = new Error(`The call is pinned to the provider '${pinned}', which is not configured.`);
    throw new UpstreamError(this.#upstream, 'failed', { cause });
  }
}

/** Keeps the error until the call really gets to this provider. */
function unsendable(error: unknown): PreparedRequest {
  return { identity: () => undefined, send: async () => ({ ...ownError(error), kind: 'notSent' }) };
}
