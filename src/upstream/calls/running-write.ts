import { randomUUID } from 'node:crypto';
import type { Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { WriteOutcome, WriteTerms } from '../../core/write-journal.ts';
import { headerValue } from '../http/headers.ts';
import type { LiveOperation, WriteCallOptions } from '../upstream.ts';
import { type Call, type CallSite, tooManyWaiting } from './call.ts';
import { deliver, type Delivery } from './execute-call.ts';
import type { Itinerary } from './failover-order.ts';

interface Setup {
  readonly site: CallSite;
  readonly itinerary: Itinerary;
  readonly keyHeader: string | undefined;
  readonly keyLifetimeMs: number | undefined;
  /** Lets the upstream know of a write from its start to its end. */
  readonly track: <T>(write: Promise<T>) => Promise<T>;
}

/** A write. It throws only when certainly nothing was done; any doubt makes its outcome unknown. */
export class LiveWrite implements LiveOperation {
  readonly #setup: Setup;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  call(scope: Scope, input: unknown, options: WriteCallOptions = {}): Promise<WriteOutcome> {
    const { upstream, operation, kind } = this.#setup.site;
    const idempotencyKey = options.idempotencyKey ?? this.#keyAmongHeaders(input);
    const send = (terms: WriteTerms = {}): Promise<WriteOutcome> =>
      this.#send(scope, input, {
        ...terms,
        provider: terms.provider ?? options.provider,
        idempotencyKey: terms.idempotencyKey ?? idempotencyKey,
      });
    if (!scope.journal) return send();
    return scope.journal.write({
      upstream,
      operation,
      idempotent: kind === 'idempotentWrite',
      input,
      idempotencyKey,
      keyLifetimeMs: this.#setup.keyLifetimeMs,
      provider: options.provider,
      send,
    });
  }

  async #send(scope: Scope, input: unknown, terms: WriteTerms): Promise<WriteOutcome> {
    const { site, itinerary, keyHeader, track } = this.#setup;
    const { upstream, operation, policy, runtime } = site;
    const { provider: pinned, unknownBefore = false } = terms;
    if (unknownBefore) {
      if (pinned === undefined) throw new UsageError('A write that was unknown before needs its provider.');
      if (site.kind === 'write') return { kind: 'unknown', upstream, provider: pinned };
    }

    const key = terms.idempotencyKey ?? randomUUID();
    const call: Call = {
      site,
      isWrite: true,
      timeout: policy.timeout,
      endsAt: runtime.clock.now() + policy.timeout.totalMs,
      audience: scope,
      callerId: scope.callerId,
      cancellation: scope.cancellation,
      background: scope.background,
      idempotencyKey: key,
      beforeSend: terms.beforeSend,
      inDoubtAt: unknownBefore ? pinned : undefined,
    };
    try {
      if (keyHeader) headerValue(keyHeader, key);
      const send = async (): Promise<Delivery> =>
        track(deliver(call, await itinerary.prepare(input, scope, pinned)));
      return (await site.crowd.during(scope, () => tooManyWaiting(site), send)).outcome;
    } catch (error) {
      const provider = call.inDoubtAt;
      if (provider === undefined) throw error;
      runtime.events.emit('upstream.outcomeUnknown', { upstream, operation, provider, error });
      return { kind: 'unknown', upstream, provider };
    }
  }

  /** A key given as a header parameter is as good as one given as an option. */
  #keyAmongHeaders(input: unknown): string | undefined {
    const { headers } = (input ?? {}) as { headers?: Record<string, string | null | undefined> };
    const [, key] =
      Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === this.#setup.keyHeader) ?? [];
    return key ?? undefined;
  }
}
