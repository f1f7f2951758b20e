import type { Cancellation } from '../../core/cancellation.ts';
import type { Denial, TimeoutKind } from '../../core/events/upstream-events.ts';
import type { Scope } from '../../core/scope.ts';
import type { CallTimeouts } from '../definition/policy.ts';

/** Parses a read's result again from the bytes that were received. This is how class instances are copied. */
export interface Reparse {
  readonly bytes: number;
  run(): Promise<AttemptResult>;
}

/** The result of an attempt that the upstream really answered, with success or with a refusal. */
export type AttemptAnswer = { readonly status?: number; readonly denial?: Denial } & (
  | { readonly kind: 'done'; readonly value: unknown; readonly reparse?: Reparse }
  | { readonly kind: 'refused'; readonly reason: string; readonly body: unknown }
);

export interface AttemptFailure {
  /**
   * After `notSent` and `nothingDone`, any call may be repeated at any provider. After the others, the work may have
   * been done.
   */
  readonly kind: 'notSent' | 'nothingDone' | 'inProgress' | 'unknown' | 'cancelled';
  /** A few words for the logs, with no URL and no body. */
  readonly problem: string;
  readonly status?: number;
  readonly timeout?: TimeoutKind;
  readonly retryAfterMs?: number;
  readonly denial?: Denial;
  /** True if any client could cause this failure by leaving out its credentials. It must then not open the breaker. */
  readonly mayBeClientsFault?: boolean;
  /** Set if the application's own code threw. That is not retried, and doesn't count against the upstream. */
  readonly ownError?: { readonly thrown: unknown };
  /** Work that we stopped waiting for but couldn't stop. It keeps its bulkhead slot until it has really ended. */
  readonly stillRunning?: Promise<unknown>;
}

export type AttemptResult = AttemptAnswer | AttemptFailure;

export const cancelled: AttemptFailure = { kind: 'cancelled', problem: 'cancelled' };

export function timedOut(kind: 'notSent' | 'unknown', timeout: TimeoutKind): AttemptFailure {
  return { kind, problem: `${timeout} timeout`, timeout };
}

/**
 * Returns a third party's error's code or name. Nothing else may be logged, as it can hold a URL, a body or
 * credentials.
 */
export function labelOf(error: unknown): string {
  const { code, name } = Object(error) as Record<string, unknown>;
  const label = code ?? name;
  return typeof label === 'string' && /^[\w/]{1,64}$/.test(label) ? label : 'an error';
}

/** The timeouts, the cancellation and the key that apply to one attempt. */
export interface AttemptOptions {
  /** Once a write is sent, neither cancellation nor `endsAt` stops it. */
  readonly isWrite: boolean;
  readonly timeout: CallTimeouts;
  readonly endsAt: number;
  readonly cancellation: Cancellation;
  readonly idempotencyKey: string | undefined;
}

/** How long the next stage may take, and what the timeout is called if it doesn't end by then. */
export function timeLimit(
  { isWrite, timeout, endsAt }: AttemptOptions,
  stage: 'connect' | 'read',
  now: number,
): { ms: number; kind: TimeoutKind } {
  const ms = stage === 'read' ? timeout.readMs : timeout.connectMs;
  return now + ms <= endsAt || (isWrite && stage === 'read')
    ? { ms, kind: stage }
    : { ms: endsAt - now, kind: 'total' };
}

/** Makes one attempt. It never rejects: a failure is a result. */
export type Send = (attemptOptions: AttemptOptions) => Promise<AttemptResult>;

/** An attempt for a tenant. `account` is what the upstream's `account` function gave, if it has one. */
export interface Authorized {
  readonly send: Send;
  readonly account: string | undefined;
}

/** A request that is ready to be sent to one provider. */
export type PreparedRequest = {
  /**
   * Returns a key that is equal only for identical requests, credentials included, or undefined if there is no such
   * key.
   */
  identity(): string | undefined;
} & (
  | { readonly send: Send }
  | {
      /** Looks up the tenant's address and credentials for one attempt. They are no part of `identity`. */
      authorize(attemptOptions: AttemptOptions): Promise<Authorized | AttemptFailure>;
    }
);

/** Prepares the requests of one operation for one provider. */
export interface Sender {
  /** Runs in the caller's scope, and throws if the input can't be sent. */
  prepare(input: unknown, scope: Scope): Promise<PreparedRequest>;
}
