import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { sleep } from '../../core/clock.ts';
import type { Runtime } from '../../core/runtime.ts';
import { createScope, runInScope } from '../../core/scope.ts';
import { read, upstream } from '../../upstream/public.ts';
import { Upstreams } from '../../upstream/upstreams.ts';

/** How long a withdrawn key can stay trusted while the provider is up. */
const REFRESH_AFTER_MS = 60_000;
/** The least time between fetches, so that tokens with invented key ids can't flood the provider. */
const BETWEEN_FETCHES_MS = 1_000;

/** An identity provider's keys. While it is down, the last ones it gave stay in use. */
export class RemoteKeySet {
  readonly #runtime: Runtime;
  readonly #fetch: () => Promise<unknown>;
  readonly #upstreams: Upstreams;
  #keys: { readonly text: string; readonly find: JWTVerifyGetKey } | undefined;
  #version = 0;
  #reachable = true;
  #fetchedAt = -Infinity;
  #fetching: Promise<void> | undefined;

  constructor(runtime: Runtime, url: string) {
    const jwks = upstream('jwks', { url, timeout: { read: '3s' }, operations: { keys: read('GET') } });
    this.#runtime = runtime;
    this.#upstreams = Upstreams.standalone(runtime, jwks);
    // Many requests wait for one fetch, so it runs in none of their scopes.
    this.#fetch = () => runInScope(createScope(runtime), () => jwks.keys());
  }

  readonly getKey: JWTVerifyGetKey = async (header, token) => {
    try {
      if (this.#keys) return await this.#keys.find(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
    }
    await this.#refresh();
    if (this.#keys && this.#reachable) return this.#keys.find(header, token);
    // The code is not UNAUTHENTICATED, because a client would then throw away a token that may be good.
    throw new BreakwaterError('UPSTREAM_UNAVAILABLE', 'The keys that verify tokens could not be fetched.', {
      retryAfterMs: BETWEEN_FETCHES_MS,
    });
  };

  version(): number {
    const age = this.#runtime.clock.now() - this.#fetchedAt;
    if (age > REFRESH_AFTER_MS) void this.#refresh();
    return this.#version;
  }

  async close(): Promise<void> {
    await this.#fetching;
    await this.#upstreams.close();
  }

  /**
   * Waits until the next fetch is allowed instead of refusing, so that a token signed with a key just published is
   * accepted.
   */
  #refresh(): Promise<void> {
    const { clock } = this.#runtime;
    const pauseMs = this.#fetchedAt + BETWEEN_FETCHES_MS - clock.now();
    return (this.#fetching ??= (pauseMs > 0 ? sleep(clock, pauseMs) : Promise.resolve())
      .then(this.#fetch)
      .then((keySet) => this.#adopt(keySet as JSONWebKeySet))
      .catch((error: unknown) => {
        if (this.#reachable) this.#runtime.events.emit('background.failed', { source: 'JWKS_URL', error });
        this.#reachable = false;
      })
      .finally(() => {
        this.#fetchedAt = clock.now();
        this.#fetching = undefined;
      }));
  }

  #adopt(keySet: JSONWebKeySet): void {
    const text = JSON.stringify(keySet);
    if (!this.#keys || text !== this.#keys.text) {
      this.#keys = { text, find: createLocalJWKSet(keySet) };
      this.#version += 1;
    }
    this.#reachable = true;
  }
}
