import { AsyncResource } from 'node:async_hooks';
import type { InterceptedAttempt, InterceptedCall } from '../../core/upstream-interceptor.ts';
import { FunctionRelay } from '../../sandbox/function-relay.ts';
import type { StandIn } from '../../sandbox/stand-in.ts';
import { unwatched } from '../../upstream/functions/watch-requests.ts';
import { usesHttp } from '../../upstream/upstream-settings.ts';
import type { Settings } from '../settings.ts';

/** The relays of the upstreams that have only functions and no stand-in. */
export class FunctionRelays {
  readonly #byUpstream = new Map<string, FunctionRelay>();

  constructor({ upstreams }: Settings) {
    for (const { definition, providers } of upstreams) {
      const { name, options } = definition;
      if (providers && !usesHttp(options))
        this.#byUpstream.set(
          name,
          new FunctionRelay(name, Object.keys(options.operations), providers.length),
        );
    }
  }

  get standIns(): StandIn[] {
    return [...this.#byUpstream.values()].map(({ standIn }) => standIn);
  }

  has(upstream: string): boolean {
    return this.#byUpstream.has(upstream);
  }

  /** `urls` are the sandbox's. The upstream must be one that `has` a relay. */
  call<T>(
    urls: Readonly<Record<string, readonly string[]>>,
    { upstream, operation, providerIndex, signal }: InterceptedCall & InterceptedAttempt,
    send: () => Promise<T>,
  ): Promise<T> {
    const relay = this.#byUpstream.get(upstream)!;
    const watched = AsyncResource.bind(send);
    return unwatched(() => relay.call(urls[upstream]![providerIndex]!, operation, signal!, watched));
  }
}
