/** Stripe's, and that of many who follow it. */
export const USUAL_KEY_LIFETIME_MS = 86_400_000;

/** How an upstream write ended. Plain data, so that a journal can store it. */
export type WriteOutcome = { readonly upstream: string; readonly provider: string } & (
  | { readonly kind: 'done'; readonly value: unknown }
  | { readonly kind: 'refused'; readonly reason: string; readonly status?: number; readonly body: unknown }
  | { readonly kind: 'unknown' }
);

/** What a journal imposes on a write. Each term wins over what the call site asked for. */
export interface WriteOverrides {
  readonly idempotencyKey?: string;
  /** Only this provider is called. */
  readonly provider?: string;
  /**
   * An earlier attempt at `provider` may have done the work. A plain write is then not sent at all, and an
   * idempotent one stays unknown until a real answer comes.
   */
  readonly unknownBefore?: boolean;
  /**
   * Awaited before the first send to each provider, which also proves that the earlier ones did nothing.
   * If it throws, nothing is sent and the write throws the same error.
   */
  readonly beforeSend?: (provider: string) => Promise<void>;
}

/** A write that a resolver, task or step has asked for, and that has not been sent yet. */
export interface PendingWrite {
  readonly upstream: string;
  readonly operation: string;
  readonly idempotent: boolean;
  /** The call's argument. */
  readonly input: unknown;
  /** The call site's own key, if it gave one. */
  readonly idempotencyKey: string | undefined;
  /** How long a provider keeps the key. Undefined is for ever. */
  readonly keyLifetimeMs: number | undefined;
  /** The one that the call site has asked for. */
  readonly provider: string | undefined;
  /** Throws only when certainly nothing was done. */
  send(terms?: WriteOverrides): Promise<WriteOutcome>;
}

export interface ReadOverrides {
  readonly provider?: string;
  /** Past any cache, coalescing and fallback. */
  readonly fresh?: boolean;
}

/**
 * Stands between plain calls such as `payments.charge(...)` and the network, in a run of any
 * kind, so that a repeat of that work never repeats a write.
 */
export interface WriteJournal {
  /** Stores the intent, sends and stores the outcome. In a repeat it may return a stored outcome instead. */
  write(write: PendingWrite): Promise<WriteOutcome>;
  /** Hears of each read before it is sent. */
  beforeRead?(upstream: string, provider: string | undefined): void;
  readOverrides?(upstream: string): ReadOverrides | undefined;
  /** Throws where no call has a place, as it would be repeated at every resume of a workflow. */
  refuseUnrecorded?(call: string): void;
}
