import { copyData } from '../../core/values/plain-data.ts';
import { createScope, runInScope, type Scope } from '../../core/scope.ts';
import { type CallWaiters, Coalescer } from '../../resilience/coalescer.ts';
import { waitFor } from '../../resilience/wait.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { ResponseCache, Cached } from './response-cache.ts';
import { type OperationContext, tooManyWaiting } from '../calls/call.ts';
import type { ResponseCopier } from './response-copier.ts';
import type { AnsweredOutcome, CallResult } from '../calls/execute-call.ts';
import { SharedResponse } from './shared-response.ts';

export interface SharingOptions {
  readonly coalesce: boolean;
  readonly cache: ResponseCache | undefined;
  readonly copier: ResponseCopier;
  readonly bulkhead: UpstreamPolicy['bulkhead'];
}

export interface ReadRequest {
  readonly scope: Scope;
  /** The key under which the read is cached and coalesced. Undefined for a read that must not be shared. */
  readonly identity: string | undefined;
  readonly endsAt: number;
  readonly send: (audience: CallWaiters) => Promise<CallResult>;
}

interface Fetched {
  readonly outcome: AnsweredOutcome;
  readonly shared: SharedResponse;
}

/**
 * What has gone wrong since the last answer: a call is `overdue` (slower than usual), or one has `failed` by a timeout.
 */
type Degradation = 'overdue' | 'failed';

/**
 * Coalesces and caches the calls of one read operation. It keeps a call that hangs from collecting all later callers.
 */
export class SharedReads {
  readonly #context: OperationContext;
  readonly #sharing: SharingOptions;
  readonly #coalescer: Coalescer<Fetched>;
  readonly #cache: ResponseCache | undefined;
  readonly #copier: ResponseCopier;
  #degradation: Degradation | undefined;

  constructor(context: OperationContext, sharing: SharingOptions) {
    this.#context = context;
    this.#sharing = sharing;
    this.#coalescer = new Coalescer(context.runtime.clock);
    this.#cache = sharing.cache;
    this.#copier = sharing.copier;
  }

  get sharesAny(): boolean {
    return this.#sharing.coalesce || this.#cache !== undefined;
  }

  /** Called after a write, so that later reads don't join a call that started before the write. */
  stopSharing(): void {
    this.#coalescer.forget();
  }

  read(request: ReadRequest): AnsweredOutcome | Promise<AnsweredOutcome> {
    const { scope, identity } = request;
    if (identity === undefined || !this.#cache) return this.#call(request, this.#keyOf(request));
    const cached = this.#cache.fresh(identity);
    if (!cached) return this.#callOrStale(request, () => this.#cache!.stale(identity));
    this.#reportShared('cache');
    return this.#copier.copy(cached.answer, scope);
  }

  get #overdueMs(): number {
    const { policy, usualTime } = this.#context;
    return Math.max(policy.timeout.queueMs, usualTime.slowMs ?? 0);
  }

  /**
   * Returns the coalescing key. An overdue call is closed to new callers, so that one lost request doesn't hold them
   * all until its timeout.
   */
  #keyOf({ scope, identity }: ReadRequest): string | undefined {
    if (!this.#sharing.coalesce || identity === undefined) return undefined;
    // Background reads get their own key, so that a request never waits in the background's smaller share of the
    // bulkhead.
    const key = scope.background ? `\n${identity}` : identity;
    const startedAt = this.#coalescer.startedAt(key);
    if (startedAt !== undefined && this.#context.runtime.clock.now() - startedAt > this.#overdueMs) {
      this.#coalescer.forget(key);
      this.#degradation ??= 'overdue';
    }
    return key;
  }

  #isInFlight(key: string | undefined): boolean {
    return key !== undefined && this.#coalescer.startedAt(key) !== undefined;
  }

  /**
   * Calls the upstream, and returns a stale answer if the call fails or becomes overdue. An overdue call continues, and
   * refreshes the cache.
   */
  async #callOrStale(request: ReadRequest, findStale: () => Cached | undefined): Promise<AnsweredOutcome> {
    const { upstream, operation, runtime } = this.#context;
    const { scope } = request;
    const key = this.#keyOf(request);
    let error: UpstreamError | undefined;
    try {
      if (!findStale()) return await this.#call(request, key);
      if (!this.#degradation || !this.#isInFlight(key)) {
        const calling = this.#call(request, key);
        const answered = await waitFor(calling, runtime.clock, this.#overdueMs, scope.cancellation);
        if (answered) return answered;
        // The stale answer may have expired during the wait.
        if (!findStale()) return await calling;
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

  async #call(request: ReadRequest, key: string | undefined): Promise<AnsweredOutcome> {
    const { upstream, operation, policy, runtime } = this.#context;
    const { scope, endsAt } = request;
    const { id, callerId, db, background, cancellation } = scope;
    let { deadline } = scope;
    if (this.#isInFlight(key)) {
      // While the upstream is degraded, no more callers may wait than the bulkhead would have admitted without
      // coalescing.
      const { limit, queue } = this.#sharing.bulkhead;
      if (this.#degradation && this.#coalescer.waiting >= limit + queue) throw tooManyWaiting(this.#context);
      if (this.#degradation === 'failed')
        deadline = Math.min(deadline, runtime.clock.now() + this.#overdueMs);
      this.#reportShared('coalescing');
    }

    const ended = await this.#coalescer.run(
      key,
      { cancellation, deadline },
      policy.timeout.totalMs,
      (audience) => {
        const fetch = (): Promise<Fetched> => this.#fetch(request, audience);
        if (key === undefined) return fetch();
        const own = { id, callerId, db, background, cancellation: audience.cancellation, deadline: endsAt };
        return runInScope(createScope(runtime, own), fetch);
      },
    );
    if (ended) {
      const { outcome, shared } = ended.result;
      return ended.isShared ? this.#copier.copy(shared, scope) : outcome;
    }
    if (deadline < scope.deadline) throw tooManyWaiting(this.#context);
    runtime.events.emit('upstream.timeout', { upstream, operation, kind: 'deadline' });
    throw new UpstreamError(upstream, 'timeout', { timeout: 'deadline' });
  }

  async #fetch({ identity, send }: ReadRequest, audience: CallWaiters): Promise<Fetched> {
    const { clock } = this.#context.runtime;
    const askedAt = clock.now();
    let callResult: CallResult;
    try {
      callResult = await send(audience);
    } catch (error) {
      if (error instanceof UpstreamError && error.reason === 'timeout') this.#degradation = 'failed';
      throw error;
    }
    this.#degradation = undefined;
    const { outcome } = callResult;
    if (identity === undefined || !this.#cache) return { outcome, shared: new SharedResponse(callResult) };
    const shared = new SharedResponse({ ...callResult, outcome: copyData(outcome) });
    // A refusal drops the cached entry, so that data which the upstream now denies isn't served as a stale answer.
    if (outcome.kind === 'refused') this.#cache.drop(identity);
    else this.#cache.store(identity, shared, askedAt, this.#context.tenant);
    return { outcome, shared };
  }

  #reportShared(by: 'cache' | 'coalescing'): void {
    const { upstream, operation, runtime } = this.#context;
    runtime.events.emit('upstream.shared', { upstream, operation, by });
  }
}
