import { type Attributes, SpanStatusCode } from '@opentelemetry/api';
import type { Events } from '../../core/events/events.ts';
import { isFailure } from '../../core/events/upstream-events.ts';
import type { SpanTracer } from './span-tracer.ts';

/** These events are decisions of the policies. They take no time, so they become span events instead of spans. */
const DECISIONS = [
  'upstream.retry',
  'upstream.budgetRefused',
  'upstream.rejected',
  'upstream.timeout',
  'upstream.failover',
  'upstream.outcomeUnknown',
  'upstream.shared',
  'database.conflict',
  'database.busy',
  'idempotency.request',
] as const;

/** Copies the layers' events onto the span that is current when they are emitted. */
export function annotateSpans(events: Events, tracer: SpanTracer): void {
  for (const name of DECISIONS)
    events.on(name, (event) => tracer.recording?.addEvent(name, event as Attributes));

  events.on('upstream.attempt', ({ outcome, status, problem }) => {
    const span = tracer.recording?.setAttributes({ outcome, 'http.response.status_code': status });
    if (!isFailure(outcome)) return;
    span?.setAttribute('error.type', outcome).setStatus({ code: SpanStatusCode.ERROR, message: problem });
  });

  events.on('subscription.event', ({ requestId, code }) => {
    const span = tracer.recording?.setAttributes({ 'breakwater.request_id': requestId, 'error.type': code });
    if (code === 'INTERNAL_SERVER_ERROR') span?.setStatus({ code: SpanStatusCode.ERROR });
  });

  events.on('request.finished', ({ requestId, operation, field, status, code }) => {
    const span = tracer.recording?.setAttributes({
      'breakwater.request_id': requestId,
      'graphql.operation.type': operation,
      'http.response.status_code': status,
      'error.type': code,
    });
    if (operation !== 'none') span?.updateName(`${operation} ${field}`);
    if (status >= 500 || code === 'INTERNAL_SERVER_ERROR') span?.setStatus({ code: SpanStatusCode.ERROR });
  });
}
