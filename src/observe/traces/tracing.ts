import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout } from 'node:timers/promises';
import type { Events } from '../../core/events/events.ts';
import type { Tracer } from '../../core/tracer.ts';
import { annotateSpans } from './annotate-spans.ts';
import {
  BatchSpanProcessor,
  defaultResource,
  detectResources,
  envDetector,
  JsonExporter,
  ParentBasedSampler,
  ProtobufExporter,
  resourceFromAttributes,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from './open-telemetry.ts';
import { SpanTracer } from './span-tracer.ts';
import type { TraceSettings } from './trace-settings.ts';

/** A collector that is down must not hold up a replica's exit. */
const LAST_EXPORT_MS = 2_000;

export interface Tracing {
  readonly tracer: Tracer;
  /** Sends the spans that are still waiting. */
  stop(): Promise<void>;
}

/** Import this file only where tracing is on: it loads OpenTelemetry. */
export function startTracing(events: Events, settings: TraceSettings): Tracing {
  const { serviceName, sampling, batching } = settings;
  const byRatio = new TraceIdRatioBasedSampler(sampling.ratio);
  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'breakwater' }))
      .merge(detectResources({ detectors: [envDetector] }))
      .merge(resourceFromAttributes({ 'service.name': serviceName })),
    sampler: sampling.parentBased ? new ParentBasedSampler({ root: byRatio }) : byRatio,
    spanProcessors: [new BatchSpanProcessor({ ...batching, exporter: openExporter(events, settings) })],
  });
  const tracer = new SpanTracer(provider.getTracer('breakwater'));
  annotateSpans(events, tracer);
  return {
    tracer,
    async stop() {
      // The exporter has already reported its failure.
      const flushed = provider.shutdown().catch(() => {});
      await Promise.race([flushed, setTimeout(LAST_EXPORT_MS, undefined, { ref: false })]);
    },
  };
}

/** Creates an exporter that logs its failures, because OpenTelemetry drops unsent spans silently. */
function openExporter(events: Events, { url, protocol }: TraceSettings): SpanExporter {
  const exporter = protocol === 'http/json' ? new JsonExporter({ url }) : new ProtobufExporter({ url });
  return {
    // The export is bound to the start-up context. The span that fills a batch may end inside a transaction, where HTTP
    // requests are refused.
    export: AsyncLocalStorage.bind<SpanExporter['export']>((spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error) events.emit('background.failed', { source: 'trace export', error: result.error });
        done(result);
      }),
    ),
    shutdown: () => exporter.shutdown(),
  };
}
