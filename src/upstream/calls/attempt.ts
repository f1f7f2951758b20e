import type { Cancellation } from '../../core/cancellation.ts';
import type { Denial, TimeoutKind } from '../../core/events/upstream-events.ts';
import type { Scope } from '../../core/scope.ts';
import type { CallTimeouts } from '../definition/policy.ts';

/** Makes a read's result anew from the bytes that were received. */
export interface Reparse {
  readonly bytes: number;
  run(): Promise<AttemptResult>;
}

/** The upstream's real answer. */
export type AttemptAnswer = { readonly status?: number; readonly denial?: Denial } & (
  | { readonly kind: 'done'; readonly value: unknown; readonly reparse?: Reparse }
  | { readonly kind: 'refused'; readonly reason: string; readonly body: unknown }
);

export interface AttemptFailure {
  /** After `notSent` and `nothingDone` anything may be repeated anywhere. After the others the work may be done. */
  readonly kind: 'notSent' | 'nothingDone' | 'inProgress' | 'unknown' | 'cancelled';
  /** A few words for the logs, with no URL and no body. */
  readonly problem: string;
  readonly status?: number;
  readonly timeout?: TimeoutKind;
  readonly retryAfterMs?: number;
  readonly denial?: Denial;
  /** Any client could cause it by leaving its credentials out, so it must not open the breaker. */
  readonly mayBeClientsFault?: boolean;
  /** The application's own code threw: nothing to retry, and not the upstream's fault. */
  readonly ownError?: { readonly thrown: unknown };
  /** The work that we stopped waiting for. It keeps its slot until it has really ended. */
  readonly stillRunning?: Promise<unknown>;
}

export type AttemptResult = AttemptAnswer | AttemptFailure;

export const cancelled: AttemptFailure = { kind: 'cancelled', problem: 'cancelled' };

export function timedOut(kind: 'notSent' | 'unknown', timeout: TimeoutKind): AttemptFailure {
  return { kind, problem: `${timeout} timeout`, timeout };
}

/** All of a foreign error that may be logged: its message and fields can hold a URL, a body or credentials. */
export function labelOf(error: unknown): string {
  const { code, name } = Object(error) as Record<string, unknown>;
  const label = code ?? name;
  return typeof label === 'string' && /^[\w/]{1,64}$/.test(label) ? label : 'an error';
}

/** What an attempt must keep to. */
export interface AttemptOptions {
  /** Once it is sent, neither cancellation nor `endsAt` stops it. */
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

/** A call made ready for one provider. Every attempt sends the same. */
export interface PreparedRequest {
  /** Equal only for requests that send the same, credentials included. Undefined if that can't be told. */
  identity(): string | undefined;
  /** Never rejects. */
  send(attemptOptions: AttemptOptions): Promise<AttemptResult>;
}

/** One operation at one provider. */
export interface Sender {
  /** Runs in the caller's scope, and throws if the input can't be sent. */
  prepare(input: unknown, scope: Scope): Promise<PreparedRequest>;
}
