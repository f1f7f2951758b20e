import { copyData } from '../../core/values/plain-data.ts';
import { createScope, runInScope, type Scope } from '../../core/scope.ts';
import { type Audience, Coalescer } from '../../resilience/coalescer.ts';
import { waitFor } from '../../resilience/wait.ts';
import type { ReadOptions } from '../definition/operation-options.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';
import { UpstreamError } from '../upstream-error.ts';
import { AnswerCache, type Cached } from './response-cache.ts';
import { type CallSite, tooManyWaiting } from '../calls/call.ts';
import { Copier } from './response-copier.ts';
import type { Delivered, Delivery } from '../calls/execute-call.ts';
import { SharedAnswer } from './shared-response.ts';

export interface Sharing {
  readonly coalesce: boolean;
  readonly cache: ReadOptions['cache'];
  readonly bulkhead: UpstreamPolicy['bulkhead'];
}

export interface Ask {
  readonly scope: Scope;
  /** Equal for reads that send the same. Undefined for one that is not to be shared. */
  readonly identity: string | undefined;
  readonly endsAt: number;
  readonly send: (audience: Audience) => Promise<Delivery>;
}

interface Fetched {
  readonly outcome: Delivered;
  readonly shared: SharedAnswer;
}

/** What is known of the calls since the last answer: that one is `overdue`, or that one has `failed` by a timeout. */
type Trouble = 'overdue' | 'failed';

/** Lets callers of one read share calls and cached answers, without letting a call that hangs gather them all. */
export class SharedReads {
  readonly #site: CallSite;
  readonly #sharing: Sharing;
  readonly #coalescer: Coalescer<Fetched>;
  readonly #cache: AnswerCache | undefined;
  readonly #copier: Copier;
  #trouble: Trouble | undefined;

  constructor(site: CallSite, sharing: Sharing) {
    this.#site = site;
    this.#sharing = sharing;
    this.#coalescer = new Coalescer(site.runtime.clock);
    this.#cache = sharing.cache && new AnswerCache(sharing.cache, site.runtime.clock);
    this.#copier = new Copier(site);
  }

  get sharesAny(): boolean {
    return this.#sharing.coalesce || this.#cache !== undefined;
  }

  /** After a write: whoever reads next must not be given an answer that was asked for before it. */
  stopSharing(): void {
    this.#coalescer.forget();
  }

  read(ask: Ask): Delivered | Promise<Delivered> {
    const { scope, identity } = ask;
    if (identity === undefined || !this.#cache) return this.#call(ask, this.#keyOf(ask));
    const cached = this.#cache.fresh(identity);
    if (!cached) return this.#callOrStale(ask, () => this.#cache!.stale(identity));
    this.#tell('cache');
    return this.#copier.copy(cached.answer, scope);
  }

  get #overdueMs(): number {
    const { policy, usualTime } = this.#site;
    return Math.max(policy.timeout.queueMs, usualTime.slowMs ?? 0);
  }

  /** An overdue call takes nobody new, so that one lost request doesn't hold up all who ask until its timeout. */
  #keyOf({ scope, identity }: Ask): string | undefined {
    if (!this.#sharing.coalesce || identity === undefined) return undefined;
    // A request must not wait in the background's narrower queue.
    const key = scope.background ? `\n${identity}` : identity;
    const startedAt = this.#coalescer.startedAt(key);
    if (startedAt !== undefined && this.#site.runtime.clock.now() - startedAt > this.#overdueMs) {
      this.#coalescer.forget(key);
      this.#trouble ??= 'overdue';
    }
    return key;
  }

  #isUnderWay(key: string | undefined): boolean {
    return key !== undefined && this.#coalescer.startedAt(key) !== undefined;
  }

  /** A caller who has a stale answer waits only until the call is overdue. The call goes on, and renews the cache. */
  async #callOrStale(ask: Ask, findStale: () => Cached | undefined): Promise<Delivered> {
    const { upstream, operation, runtime } = this.#site;
    const { scope } = ask;
    const key = this.#keyOf(ask);
    let error: UpstreamError | undefined;
    try {
      if (!findStale()) return await this.#call(ask, key);
      if (!this.#trouble || !this.#isUnderWay(key)) {
        const calling = this.#call(ask, key);
        const delivered = await waitFor(calling, runtime.clock, this.#overdueMs, scope.cancellation);
        if (delivered ?? !findStale()) return delivered ?? (await calling);
      }
    } catch (thrown) {
      if (!(thrown instanceof UpstreamError)) throw thrown;
      error = thrown;
    }
    error ??= new UpstreamError(upstream, 'timeout');
    const stale = findStale();
    if (!stale || scope.cancellation.reason) throw scope.cancellation.reason ?? error;
    scope.notices.push({ kind: 'stale', upstream, ageMs: stale.ageMs });
    runtime.events.emit('upstream.stale', { upstream, operation, ageMs: stale.ageMs, error });
    return this.#copier.copy(stale.answer, scope);
  }

  async #call(ask: Ask, key: string | undefined): Promise<Delivered> {
    const { upstream, operation, policy, runtime } = this.#site;
    const { scope, endsAt } = ask;
    const { id, callerId, background, cancellation } = scope;
    let { deadline } = scope;
    if (this.#isUnderWay(key)) {
      // In trouble, those who join are what they would be without sharing: the bulkhead's queue.
      const { limit, queue } = this.#sharing.bulkhead;
      if (this.#trouble && this.#coalescer.waiting >= limit + queue) throw tooManyWaiting(this.#site);
      if (this.#trouble === 'failed') deadline = Math.min(deadline, runtime.clock.now() + this.#overdueMs);
      this.#tell('coalescing');
    }

    const ended = await this.#coalescer.run(
      key,
      { cancellation, deadline },
      policy.timeout.totalMs,
      (audience) => {
        const fetch = (): Promise<Fetched> => this.#fetch(ask, audience);
        if (key === undefined) return fetch();
        const own = { id, callerId, background, cancellation: audience.cancellation, deadline: endsAt };
        return runInScope(createScope(runtime, own), fetch);
      },
    );
    if (ended) {
      const { outcome, shared } = ended.result;
      return ended.isShared ? this.#copier.copy(shared, scope) : outcome;
    }
    if (deadline < scope.deadline) throw tooManyWaiting(this.#site);
    runtime.events.emit('upstream.timeout', { upstream, operation, kind: 'deadline' });
    throw new UpstreamError(upstream, 'timeout', { timeout: 'deadline' });
  }

  async #fetch({ identity, send }: Ask, audience: Audience): Promise<Fetched> {
    const { clock } = this.#site.runtime;
    const askedAt = clock.now();
    let delivery: Delivery;
    try {
      delivery = await send(audience);
    } catch (error) {
      if (error instanceof UpstreamError && error.reason === 'timeout') this.#trouble = 'failed';
      throw error;
    }
    this.#trouble = undefined;
    const { outcome } = delivery;
    if (identity === undefined || !this.#cache) return { outcome, shared: new SharedAnswer(delivery) };
    const shared = new SharedAnswer({ ...delivery, outcome: copyData(outcome) });
    // What the upstream now denies must not come back as a stale answer.
    if (outcome.kind === 'refused') this.#cache.drop(identity);
    else this.#cache.store(identity, shared, askedAt);
    return { outcome, shared };
  }

  #tell(by: 'cache' | 'coalescing'): void {
    const { upstream, operation, runtime } = this.#site;
    runtime.events.emit('upstream.shared', { upstream, operation, by });
  }
}
