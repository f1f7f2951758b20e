/** Stripe keeps an idempotency key for 24 hours, and many providers do the same. */
export const USUAL_KEY_LIFETIME_MS = 86_400_000;

/** How an upstream write ended. Plain data, so that a journal can store it. */
export type WriteOutcome = { readonly upstream: string; readonly provider: string } & (
  | { readonly kind: 'done'; readonly value: unknown }
  | { readonly kind: 'refused'; readonly reason: string; readonly status?: number; readonly body: unknown }
  | { readonly kind: 'unknown' }
);

/** How one send of a write ended. Retries and failovers can make several sends of one write. */
export interface SendResult {
  readonly provider: string;
  readonly outcome: 'done' | 'refused' | 'nothingDone' | 'unknown';
  readonly status?: number | undefined;
  readonly durationMs: number;
}

/** Options that a journal sets for a write. Each one overrides the option that the calling code gave. */
export interface WriteOverrides {
  readonly idempotencyKey?: string;
  /** Only this provider is called. */
  readonly provider?: string;
  /** The hash of the only tenant's account that may be called. At any other, the write throws `AccountChanged`. */
  readonly account?: string;
  /**
   * An earlier attempt at `provider` may have done the work. A plain write is then not sent at all, and an
   * idempotent one stays unknown until a real answer comes.
   */
  readonly unknownBefore?: boolean;
  /**
   * Awaited before the first send to each provider. When it is called, every earlier provider has certainly done
   * nothing. If it throws, nothing is sent and the write throws the same error. It is awaited again before the first
   * send to each account of a tenant, with that account's hash.
   */
  readonly beforeSend?: (provider: string, account: string | undefined) => Promise<void>;
  /** Called after each attempt that may have reached its provider. */
  readonly afterSend?: (result: SendResult) => void;
}

/** A write that a resolver, task or step has asked for, and that has not been sent yet. */
export interface PendingWrite {
  readonly upstream: string;
  readonly operation: string;
  readonly idempotent: boolean;
  /** The tenant that `asTenant` chose for a write to a `perTenant` upstream. */
  readonly chosenTenant?: string | undefined;
  /** The call's argument. */
  readonly input: unknown;
  /** The key that the calling code gave, if any. */
  readonly idempotencyKey: string | undefined;
  /** How long a provider keeps the key. Undefined means for ever. */
  readonly keyLifetimeMs: number | undefined;
  /** The provider that the calling code asked for, if any. */
  readonly provider: string | undefined;
  /** All that it could go to, in failover order. */
  readonly providers: readonly string[];
  /** Sends the write. It throws only when certainly nothing was done. */
  send(terms?: WriteOverrides): Promise<WriteOutcome>;
}

export interface ReadOverrides {
  readonly provider?: string;
  /** The hash of the only tenant's account that may be called. It needs `fresh`. */
  readonly account?: string;
  /** Bypasses the cache, coalescing and the fallback. */
  readonly fresh?: boolean;
}

/**
 * Intercepts upstream calls such as `payments.charge(...)` during a run, so that repeating the run never repeats a
 * write. The durable layer implements it, and the upstream layer finds it in the scope.
 */
export interface WriteJournal {
  /** An undo is also sent for a write that may not have happened, and then has nothing to do. */
  readonly isUndo?: boolean;
  /** Stores the intent, sends and stores the outcome. In a repeat it may return a stored outcome instead. */
  write(write: PendingWrite): Promise<WriteOutcome>;
  /** Called before each read is sent. */
  beforeRead?(upstream: string, provider: string | undefined): void;
  readOverrides?(upstream: string): ReadOverrides | undefined;
  /**
   * Throws if no call is allowed here. A call in a workflow's body, outside a step, would be repeated at every resume.
   */
  refuseUnrecorded?(call: string): void;
}
