import type { Clock } from '../core/clock.ts';
import { isFailure } from '../core/events/upstream-events.ts';
import type { Runtime } from '../core/runtime.ts';
import { type Second, Timeline } from './timeline.ts';

/** The codes that say the gateway or something behind it failed, rather than the client. */
const OUR_FAILURES = new Set<string | undefined>([
  'INTERNAL_SERVER_ERROR',
  'UPSTREAM_BUSY',
  'UPSTREAM_UNAVAILABLE',
  'DATABASE_BUSY',
  'OUTCOME_UNKNOWN',
]);

export interface RecentHistory {
  readonly requests: readonly Second[];
  /** `ok` counts commits and queries that were shared; `refused`, conflicts; and `failed`, DATABASE_BUSY. */
  readonly database: readonly Second[];
  /** Those that have had traffic. */
  readonly upstreams: Readonly<
    Record<string, { seconds: readonly Second[]; lastProblem: string | undefined }>
  >;
}

/** What this replica saw lately, kept so that a console opened after the alarm still shows how it began. */
export class History {
  readonly #clock: Clock;
  readonly #requests = new Timeline();
  readonly #database = new Timeline();
  readonly #upstreams = new Map<string, { timeline: Timeline; lastProblem?: string }>();

  constructor({ events, clock }: Runtime) {
    this.#clock = clock;
    events.on('request.finished', ({ code, durationMs }) =>
      this.#requests.record(clock.now(), OUR_FAILURES.has(code) ? 'failed' : 'ok', durationMs),
    );
    events.on('request.shed', () => this.#requests.record(clock.now(), 'refused'));

    events.on('database.batch', () => this.#database.record(clock.now(), 'ok'));
    events.on('database.conflict', () => this.#database.record(clock.now(), 'refused'));
    events.on('database.busy', () => this.#database.record(clock.now(), 'failed'));

    events.on('upstream.rejected', ({ upstream }) =>
      this.#of(upstream).timeline.record(clock.now(), 'refused'),
    );
    events.on('upstream.attempt', ({ upstream, outcome, durationMs, problem }) => {
      if (outcome === 'cancelled') return;
      const history = this.#of(upstream);
      const failed = isFailure(outcome);
      history.timeline.record(clock.now(), failed ? 'failed' : 'ok', durationMs);
      if (failed) history.lastProblem = problem;
    });
  }

  read(): RecentHistory {
    const now = this.#clock.now();
    const upstreams = [...this.#upstreams].map(
      ([name, { timeline, lastProblem }]) => [name, { seconds: timeline.read(now), lastProblem }] as const,
    );
    return {
      requests: this.#requests.read(now),
      database: this.#database.read(now),
      upstreams: Object.fromEntries(upstreams),
    };
  }

  #of(upstream: string): { timeline: Timeline; lastProblem?: string } {
    if (!this.#upstreams.has(upstream)) this.#upstreams.set(upstream, { timeline: new Timeline() });
    return this.#upstreams.get(upstream)!;
  }
}
