import type { Events } from '../../core/events/events.ts';
import { CALL_SECONDS } from './buckets.ts';
import type { Instruments } from './instruments.ts';

const AT_PROVIDER = ['upstream', 'provider'] as const;

export function measureUpstreams(events: Events, make: Instruments, upstreams: readonly string[]): void {
  const attempts = make.counter('upstream_attempts_total', 'Attempts, by how they ended.', [
    ...AT_PROVIDER,
    'operation',
    'outcome',
  ]);
  const duration = make.histogram(
    'upstream_attempt_duration_seconds',
    'How long attempts took.',
    AT_PROVIDER,
    CALL_SECONDS,
  );
  events.on('upstream.attempt', ({ upstream, provider, operation, outcome, durationMs }) => {
    attempts([upstream, provider, operation, outcome]);
    duration([upstream, provider], durationMs / 1000);
  });

  const denials = make.counter(
    'upstream_denials_total',
    "Undeclared 401s and 403s to the gateway's credentials.",
    [...AT_PROVIDER, 'operation', 'denial'],
  );
  events.on('upstream.denied', ({ upstream, provider, operation, tenant, denial }) => {
    // A tenant's own key is not the operator's to renew, so it raises no alert.
    if (tenant === undefined) denials([upstream, provider, operation, denial]);
  });

  const timeouts = make.counter('upstream_timeouts_total', 'Timeouts, by kind.', ['upstream', 'kind']);
  events.on('upstream.timeout', ({ upstream, kind }) => timeouts([upstream, kind]));

  const retries = make.counter('upstream_retries_total', 'Attempts that repeated a failed one.', AT_PROVIDER);
  events.on('upstream.retry', ({ upstream, provider }) => retries([upstream, provider]));

  const overBudget = make.counter(
    'upstream_retries_refused_total',
    'Retries that the budget did not allow.',
    AT_PROVIDER,
  );
  events.on('upstream.budgetRefused', ({ upstream, provider }) => overBudget([upstream, provider]));

  const rejections = make.counter(
    'upstream_rejections_total',
    'Attempts that a breaker, bulkhead or rate limit turned away.',
    [...AT_PROVIDER, 'by'],
  );
  events.on('upstream.rejected', ({ upstream, provider, by }) => rejections([upstream, provider, by]));

  const waiterRejections = make.counter(
    'upstream_crowded_total',
    'Calls refused because too many waited for the upstream.',
    ['upstream'],
  );
  events.on('upstream.crowded', ({ upstream }) => waiterRejections([upstream]));

  const hedges = make.counter('upstream_hedges_total', 'Second attempts beside a slow read.', [
    ...AT_PROVIDER,
    'outcome',
  ]);
  events.on('upstream.hedge', ({ upstream, provider, won }) =>
    hedges([upstream, provider, won ? 'won' : 'lost']),
  );

  const changes = make.counter('upstream_breaker_changes_total', 'Changes of a breaker, by the new state.', [
    ...AT_PROVIDER,
    'state',
  ]);
  events.on('upstream.breaker', ({ upstream, provider, state }) => changes([upstream, provider, state]));

  const failovers = make.counter('upstream_failovers_total', 'Calls that moved on to another provider.', [
    'upstream',
    'from',
    'to',
  ]);
  events.on('upstream.failover', ({ upstream, from, to }) => failovers([upstream, from, to]));

  const unknown = make.counter(
    'upstream_unknown_outcomes_total',
    'Writes that may or may not have happened.',
    ['upstream'],
  );
  // Prometheus sees no increase in a series that begins at 1, and the first of these already matters.
  for (const upstream of upstreams) unknown([upstream], 0);
  events.on('upstream.outcomeUnknown', ({ upstream }) => unknown([upstream]));

  const spared = make.counter(
    'upstream_substitute_answers_total',
    'Reads answered by the cache, coalescing, a stale value or a fallback.',
    ['upstream', 'by'],
  );
  events.on('upstream.shared', ({ upstream, by }) => spared([upstream, by]));
  events.on('upstream.stale', ({ upstream }) => spared([upstream, 'stale']));
  events.on('upstream.fallback', ({ upstream }) => spared([upstream, 'fallback']));
}
