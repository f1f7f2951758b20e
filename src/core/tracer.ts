export type SpanAttributes = Readonly<Record<string, string | number | boolean>>;

/** W3C trace headers, such as `traceparent`. */
export type TraceCarrier = Readonly<Record<string, string | string[] | undefined>>;

export interface SpanOptions {
  readonly kind?: 'server' | 'client' | 'consumer';
  readonly attributes?: SpanAttributes;
  /** Continues a trace from another process, instead of the current trace. */
  readonly parent?: TraceCarrier;
}

export interface Tracer {
  span<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T>;
  /** Returns the headers with which another process can continue the current trace. */
  carrier(): Readonly<Record<string, string>> | undefined;
}

export const noTracer: Tracer = {
  span: (_name, _options, work) => work(),
  carrier: () => undefined,
};
