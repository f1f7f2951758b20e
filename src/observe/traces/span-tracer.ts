import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer as SpanSource,
} from '@opentelemetry/api';
import { ownStorage } from '../../core/own-storage.ts';
import type { SpanOptions, Tracer } from '../../core/tracer.ts';
import { describeError } from '../describe-error.ts';
import { W3CTraceContextPropagator } from './open-telemetry.ts';

const KINDS = { server: SpanKind.SERVER, client: SpanKind.CLIENT, consumer: SpanKind.CONSUMER };

/** Keeps its own context rather than OpenTelemetry's global one, as several applications may share a process. */
export class SpanTracer implements Tracer {
  readonly #source: SpanSource;
  readonly #context = ownStorage<Context>();
  readonly #propagator = new W3CTraceContextPropagator();

  constructor(source: SpanSource) {
    this.#source = source;
  }

  /** The current span. Undefined if there is none, if it is not sampled, or if it has ended. */
  get recording(): Span | undefined {
    const span = trace.getSpan(this.#current);
    return span?.isRecording() ? span : undefined;
  }

  async span<T>(name: string, { kind, attributes, parent }: SpanOptions, work: () => Promise<T>): Promise<T> {
    const outer = parent
      ? this.#propagator.extract(ROOT_CONTEXT, parent, defaultTextMapGetter)
      : this.#current;
    const span = this.#source.startSpan(name, { kind: kind && KINDS[kind], attributes }, outer);
    try {
      return await this.#context.run(trace.setSpan(outer, span), work);
    } catch (error) {
      if (span.isRecording()) {
        const { type, code, message } = describeError(error, 0);
        span.setAttribute('error.type', code ?? type).setStatus({ code: SpanStatusCode.ERROR, message });
      }
      throw error;
    } finally {
      span.end();
    }
  }

  carrier(): Record<string, string> | undefined {
    const headers: Record<string, string> = {};
    this.#propagator.inject(this.#current, headers, defaultTextMapSetter);
    return headers.traceparent ? headers : undefined;
  }

  get #current(): Context {
    return this.#context.getStore() ?? ROOT_CONTEXT;
  }
}
