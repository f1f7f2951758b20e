import type { Events } from '../../core/events/events.ts';
import { CALL_SECONDS } from './buckets.ts';
import type { Instruments } from './instruments.ts';

export function measureRequests(events: Events, make: Instruments): void {
  const requests = make.counter(
    'requests_total',
    "Answered requests, by root field and first error's code.",
    ['operation', 'field', 'code'],
  );
  const duration = make.histogram(
    'request_duration_seconds',
    'From admission to the answer.',
    ['field'],
    CALL_SECONDS,
  );
  events.on('request.finished', ({ operation, field, code = 'OK', durationMs }) => {
    requests([operation, field, code]);
    duration([field], durationMs / 1000);
  });

  const abandoned = make.counter('requests_abandoned_total', 'Clients that left before their answer.', []);
  events.on('request.abandoned', () => abandoned([]));

  const shed = make.counter('requests_shed_total', 'Requests turned away with 503 in an overload.', []);
  events.on('request.shed', () => shed([]));

  const keyed = make.counter('keyed_requests_total', 'Mutations with an Idempotency-Key.', ['outcome']);
  events.on('idempotency.request', ({ outcome }) => keyed([outcome]));
}
