export interface InterceptedCall {
  readonly upstream: string;
  readonly operation: string;
  readonly kind: 'read' | 'write' | 'idempotentWrite';
}

export interface InterceptedAttempt {
  /** The provider's place in the failover order, from 0. */
  readonly providerIndex: number;
  readonly idempotencyKey: string | undefined;
  /** Set only for an operation that is a function. It fires when the attempt is given up. */
  readonly signal?: AbortSignal;
}

/** Lets a test wrap every upstream call, to keep it from real services and to inject faults. */
export interface UpstreamInterceptor {
  /** Wraps a whole call, with its credentials and all its attempts. */
  call<T>(call: InterceptedCall, work: () => Promise<T>): Promise<T>;
  /** Wraps one HTTP request, or one call of an operation's function. It is called inside `call`. */
  attempt<T>(attempt: InterceptedAttempt, send: () => Promise<T>): Promise<T>;
}
