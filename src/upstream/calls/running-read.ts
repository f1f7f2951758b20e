import type { Scope } from '../../core/scope.ts';
import type { Audience } from '../../resilience/coalescer.ts';
import type { Operation } from '../definition/operation.ts';
import type { ReadOptions } from '../definition/operation-options.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';
import { unwrap } from '../outcome.ts';
import type { LiveOperation, ReadCallOptions } from '../upstream.ts';
import { UpstreamError } from '../upstream-error.ts';
import { type Call, type CallSite, tooManyWaiting } from './call.ts';
import { deliver, type Delivered, type Leg } from './execute-call.ts';
import type { Itinerary } from './failover-order.ts';
import { SharedReads } from '../sharing/shared-reads.ts';

/** A read, with what only reads may have: coalescing, a cache, stale answers and a fallback. */
export class LiveRead implements LiveOperation {
  readonly #site: CallSite;
  readonly #itinerary: Itinerary;
  readonly #shared: SharedReads;
  readonly #fallback: ReadOptions['fallback'];

  constructor(
    site: CallSite,
    itinerary: Itinerary,
    { options }: Operation,
    overHttp: boolean,
    bulkhead: UpstreamPolicy['bulkhead'],
  ) {
    this.#site = site;
    this.#itinerary = itinerary;
    this.#shared = new SharedReads(site, {
      coalesce: options.coalesce ?? overHttp,
      cache: options.cache,
      bulkhead,
    });
    this.#fallback = options.fallback;
  }

  call(scope: Scope, input: unknown, options?: ReadCallOptions): Promise<unknown> {
    return this.#value(scope, input, this.#termsOf(scope, options));
  }

  outcome(scope: Scope, input: unknown, options?: ReadCallOptions): Promise<Delivered> {
    return this.#read(scope, input, this.#termsOf(scope, options));
  }

  async #value(scope: Scope, input: unknown, terms: ReadCallOptions): Promise<unknown> {
    const { upstream, operation, runtime } = this.#site;
    try {
      return unwrap(await this.#read(scope, input, terms));
    } catch (error) {
      if (!this.#fallback || terms.fresh || !(error instanceof UpstreamError)) throw error;
      const value = await this.#fallback(input, error);
      scope.notices.push({ kind: 'fallback', upstream });
      runtime.events.emit('upstream.fallback', { upstream, operation, error });
      return value;
    }
  }

  stopSharing(): void {
    this.#shared.stopSharing();
  }

  #termsOf({ journal }: Scope, options: ReadCallOptions = {}): ReadCallOptions {
    const { upstream } = this.#site;
    const imposed = journal?.readTerms?.(upstream);
    if (!imposed) return options;
    const provider = imposed.provider ?? options.provider;
    journal!.beforeRead?.(upstream, provider);
    return { provider, fresh: imposed.fresh ?? options.fresh };
  }

  #read(scope: Scope, input: unknown, { provider, fresh }: ReadCallOptions): Promise<Delivered> {
    const { policy, runtime, crowd } = this.#site;
    const endsAt = runtime.clock.now() + policy.timeout.totalMs;
    return crowd.during(scope, this.#tooManyWaiting, async () => {
      const legs = await this.#itinerary.prepare(input, scope, provider);
      if (scope.cancellation.reason) throw scope.cancellation.reason;
      return await this.#shared.read({
        scope,
        identity: !fresh && this.#shared.sharesAny ? identityOf(legs) : undefined,
        endsAt,
        send: (audience) => deliver(this.#callOf(audience, endsAt, scope), legs),
      });
    });
  }

  readonly #tooManyWaiting = (): Error => tooManyWaiting(this.#site);

  #callOf(audience: Audience, endsAt: number, { callerId, background }: Scope): Call {
    return {
      site: this.#site,
      isWrite: false,
      timeout: this.#site.policy.timeout,
      endsAt,
      audience,
      callerId,
      cancellation: audience.cancellation,
      background,
      idempotencyKey: undefined,
      beforeSend: undefined,
      inDoubtAt: undefined,
    };
  }
}

/** Everything that would be sent, and to whom. */
function identityOf(legs: readonly Leg[]): string | undefined {
  let identity = '';
  for (const { provider, request } of legs) {
    const sent = request instanceof Promise ? undefined : request.identity();
    if (sent === undefined) return undefined;
    identity += `${provider.name} ${sent.length} ${sent}`;
  }
  return identity;
}
