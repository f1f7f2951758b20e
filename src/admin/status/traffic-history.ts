import type { Clock } from '../../core/clock.ts';
import { isFailure } from '../../core/events/upstream-events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import { ProviderRecord } from './provider-record.ts';
import { UnknownWrites } from './unknown-writes.ts';
import { type Second, Timeline } from './timeline.ts';

const RECENT_SECONDS = 5;

/** These error codes mean that the gateway or something behind it failed. The others blame the client. */
const OUR_FAILURES = new Set<string | undefined>([
  'INTERNAL_SERVER_ERROR',
  'UPSTREAM_BUSY',
  'UPSTREAM_UNAVAILABLE',
  'DATABASE_BUSY',
  'OUTCOME_UNKNOWN',
]);

const RESULTS = { answered: 'ok', failed: 'failed', turnedAway: 'refused' } as const;

export interface TrafficSeries {
  readonly seconds: readonly Second[];
  /** The averages per second over the last few seconds. */
  readonly recently: Second & { readonly rate: number; readonly errorShare: number };
}

export interface RecentHistory {
  readonly requests: TrafficSeries;
  /** Here `ok` counts batched commits and queries, `refused` counts conflicts, and `failed` counts DATABASE_BUSY. */
  readonly database: TrafficSeries;
  /** Counts whole calls, so a call that succeeded through a retry or another provider is not an error. */
  readonly upstreams: Readonly<Record<string, TrafficSeries>>;
}

interface OfUpstream {
  readonly calls: Timeline;
  readonly providers: Map<string, ProviderRecord>;
  readonly lastWaiterRejection: { at: number };
}

/**
 * This replica's recent traffic. It is kept so that a console opened after an alarm still shows how the trouble began.
 */
export class TrafficHistory {
  readonly requestDoubts = new UnknownWrites();
  readonly #clock: Clock;
  readonly #requests = new Timeline();
  readonly #database = new Timeline();
  readonly #upstreams = new Map<string, OfUpstream>();

  constructor({ events, clock }: Pick<Runtime, 'events' | 'clock'>) {
    this.#clock = clock;
    events.on('request.finished', ({ code, durationMs }) =>
      this.#requests.record(clock.now(), OUR_FAILURES.has(code) ? 'failed' : 'ok', durationMs),
    );
    events.on('request.shed', () => this.#requests.record(clock.now(), 'refused'));

    events.on('database.batch', () => this.#database.record(clock.now(), 'ok'));
    events.on('database.conflict', () => this.#database.record(clock.now(), 'refused'));
    events.on('database.busy', () => this.#database.record(clock.now(), 'failed'));

    events.on('upstream.call', ({ upstream, outcome, durationMs }) =>
      this.#of(upstream).calls.record(
        clock.now(),
        RESULTS[outcome],
        outcome === 'turnedAway' ? undefined : durationMs,
      ),
    );
    events.on('upstream.attempt', (attempt) => {
      const { upstream, provider, operation, outcome, durationMs, problem = 'it failed', denial } = attempt;
      const record = this.recordOf(upstream, provider);
      if (outcome === 'cancelled') return record.abandoned(clock.now(), durationMs);
      record.attempted(clock.now(), durationMs, isFailure(outcome) ? problem : undefined, denial);
      if (!isFailure(outcome)) record.answered(clock.now(), operation, denial);
    });
    events.on('upstream.crowded', ({ upstream }) => {
      const { calls, lastWaiterRejection } = this.#of(upstream);
      calls.record(clock.now(), 'refused');
      lastWaiterRejection.at = clock.now();
    });
    events.on('upstream.outcomeUnknown', ({ upstream, operation, provider }) => {
      // Only a request's own scope has `answered`. A workflow has its own scope, and tracks its unknown writes itself.
      const scope = currentScope();
      if (scope?.answered)
        this.requestDoubts.add({ at: clock.now(), upstream, operation, provider, requestId: scope.id });
    });
    events.on('upstream.rejected', ({ upstream, provider, tenant, by }) => {
      // A tenant's own rate limit says nothing about the provider.
      if (by === 'bulkhead' || (by === 'rate' && tenant === undefined))
        this.recordOf(upstream, provider).lastBusyAt = clock.now();
    });
    events.on('upstream.breaker', ({ upstream, provider, state, mode }) =>
      this.recordOf(upstream, provider).breakerChanged(clock.now(), mode === 'automatic' ? state : undefined),
    );
  }

  recordOf(upstream: string, provider: string): ProviderRecord {
    const { providers, lastWaiterRejection } = this.#of(upstream);
    if (!providers.has(provider)) providers.set(provider, new ProviderRecord(lastWaiterRejection));
    return providers.get(provider)!;
  }

  read(upstreams: readonly string[]): RecentHistory {
    const trafficOf = (timeline: Timeline): TrafficSeries => {
      const seconds = timeline.read(this.#clock.now());
      return { seconds, recently: recently(seconds.slice(-RECENT_SECONDS)) };
    };
    return {
      requests: trafficOf(this.#requests),
      database: trafficOf(this.#database),
      upstreams: Object.fromEntries(upstreams.map((name) => [name, trafficOf(this.#of(name).calls)])),
    };
  }

  #of(upstream: string): OfUpstream {
    if (!this.#upstreams.has(upstream))
      this.#upstreams.set(upstream, {
        calls: new Timeline(),
        providers: new Map(),
        lastWaiterRejection: { at: -Infinity },
      });
    return this.#upstreams.get(upstream)!;
  }
}

function recently(seconds: readonly Second[]): TrafficSeries['recently'] {
  const [ok, failed, refused] = (['ok', 'failed', 'refused'] as const).map(
    (result) => seconds.reduce((sum, second) => sum + second[result], 0) / seconds.length,
  ) as [number, number, number];
  const rate = ok + failed + refused;
  const p95Ms = seconds.findLast((second) => second.p95Ms !== undefined)?.p95Ms;
  return { ok, failed, refused, rate, p95Ms, errorShare: rate && (failed + refused) / rate };
}
