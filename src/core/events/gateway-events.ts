export interface GatewayEvents {
  /** Emitted for each request to /graphql that was not shed. No field holds text that the client chose. */
  'request.finished': {
    requestId: string;
    /** `none` where the request was refused before an operation was found. */
    operation: 'query' | 'mutation' | 'subscription' | 'none';
    /** The name of the root field as the schema has it, or `several` or `none` if there isn't exactly one. */
    field: string;
    status: number;
    /** The code of the first error. */
    code: string | undefined;
    durationMs: number;
  };
  /** A request hit an unexpected error. The client saw only the request's id. */
  'request.failed': { requestId: string; error: unknown; path: readonly (string | number)[] | undefined };
  /** The client left before its answer. */
  'request.abandoned': { requestId: string };
  /** A request was answered with 503 before any work was done. */
  'request.shed': Record<string, never>;
  /** The host's server read a request's body before it passed the request to a handler. */
  'gateway.bodyConsumed': { remedy: string };
  /** A client stopped reading a large response, and its connection was closed. */
  'gateway.readerCutOff': { unsentBytes: number };
  /** Emitted for each event sent to a subscriber. The start of a subscription is reported as a request. */
  'subscription.event': { requestId: string; field: string; code: string | undefined; durationMs: number };
  /** `requestId` is the id of the request that started the subscription. */
  'subscription.ended': {
    requestId: string;
    field: string;
    transport: 'sse' | 'websocket';
    reason: 'completed' | 'failed' | 'left' | 'expired' | 'draining';
    code: string | undefined;
  };
  /** A subscriber was rejected by the named limit. */
  'subscription.refused': { limit: string };
  /** Emitted only when load shedding starts or stops. */
  'gateway.overloaded': { overloaded: boolean };
  /** What Apollo Server or one of its plugins wrote to its logger. */
  'gateway.logged': { level: 'debug' | 'info' | 'warn' | 'error'; message: string };
}
