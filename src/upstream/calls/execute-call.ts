import { backoff } from '../../core/backoff.ts';
import type { UpstreamEvents } from '../../core/events/upstream-events.ts';
import { pause } from '../../resilience/wait.ts';
import { type Done, OTHER, type Refused } from '../outcome.ts';
import { UpstreamError } from '../upstream-error.ts';
import { type AttemptFailure, type Reparse, timedOut } from './attempt.ts';
import { type Call, timeLeft } from './call.ts';
import type { FailoverTarget } from './failover-order.ts';
import { hedged } from './hedge.ts';
import type { Provider, Rejection } from './provider.ts';

export type AnsweredOutcome = Done<unknown> | Refused;

export interface CallResult {
  readonly outcome: AnsweredOutcome;
  readonly reparse?: Reparse;
}

type FailedAttempt = AttemptFailure | Rejection;

const BACKGROUND_MAX_RETRY_AFTER_MS = 5_000;

/**
 * Tries each provider in order, with retries, and returns the first real answer. If there is none it throws, and
 * `call.inDoubtAt` then tells whether a write may have been done anyway.
 */
export async function executeCall(call: Call, targets: readonly FailoverTarget[]): Promise<CallResult> {
  const { upstream, operation, runtime } = call.context;
  const startedAt = runtime.clock.now();
  const report = (outcome: UpstreamEvents['upstream.call']['outcome']): void =>
    runtime.events.emit('upstream.call', {
      upstream,
      operation,
      outcome,
      durationMs: runtime.clock.now() - startedAt,
    });
  try {
    const callResult = await tryProviders(call, targets);
    report('answered');
    return callResult;
  } catch (error) {
    const isOurs =
      error instanceof UpstreamError && (error.reason === 'breaker-open' || error.reason === 'busy');
    if (!call.cancellation.reason) report(isOurs ? 'turnedAway' : 'failed');
    throw error;
  }
}

async function tryProviders(call: Call, targets: readonly FailoverTarget[]): Promise<CallResult> {
  const { upstream, operation, runtime, budget } = call.context;
  const failedAttempts: FailedAttempt[] = [];
  // Retries at one provider must leave a third of the call's time for the providers after it.
  const reserveMs = targets.length > 1 ? timeLeft(call) / 3 : 0;

  for (const [index, { provider, request: preparing }] of targets.entries()) {
    const request = preparing instanceof Promise ? await preparing : preparing;
    if (!request) continue;
    const next = targets[index + 1]?.provider.name;
    if (call.beforeSend && !provider.breaker.refusing && !stopped(call))
      await call.beforeSend(provider.name, call.account);

    for (let attempt = 1; ; attempt++) {
      if (stopped(call)) throw stopError(call);
      const startedAt = runtime.clock.now();
      const { result, by } =
        call.context.hedge && attempt === 1
          ? await hedged(call, { provider, request }, targets[index + 1])
          : { result: await provider.attempt(call, request), by: provider };
      if (attempt === 1 && result.kind !== 'rejected') budget.countCall(startedAt);
      if (result.kind !== 'rejected' && result.kind !== 'notSent' && result.kind !== 'cancelled') {
        call.afterSend?.({
          provider: by.name,
          outcome: result.kind === 'inProgress' ? 'unknown' : result.kind,
          status: result.status,
          durationMs: runtime.clock.now() - startedAt,
        });
      }

      if (result.kind === 'done') {
        const { value, reparse } = result;
        return { outcome: { kind: 'done', value, upstream, provider: by.name }, reparse };
      }
      if (result.kind === 'refused') {
        const { reason, status, body } = result;
        // An undeclared refusal, such as a 403 or 404, doesn't show what the earlier attempt did. The write stays
        // unknown.
        if (call.inDoubtAt && reason === OTHER)
          throw new Error(`A repeat was refused with status ${status}.`);
        return { outcome: { kind: 'refused', reason, status, body, upstream, provider: by.name } };
      }

      failedAttempts.push(result);
      if (result.kind === 'rejected') break;
      if (call.isWrite && (result.kind === 'unknown' || result.kind === 'inProgress'))
        call.inDoubtAt = provider.name;
      if (result.ownError) throw result.ownError.thrown;
      if (result.kind === 'cancelled') throw stopError(call);

      const mayMoveOn = next !== undefined && !call.inDoubtAt;
      if ((result.retryAfterMs ?? 0) > longestRetryAfterMs(call, mayMoveOn)) break;
      const keepMs = mayMoveOn ? reserveMs + (runtime.clock.now() - startedAt) : 0;
      const delayMs = retryDelay(call, provider, result, attempt, keepMs);
      if (delayMs === undefined) break;
      await pause(runtime.clock, delayMs, call.cancellation);
    }

    if (call.inDoubtAt || next === undefined) break;
    runtime.events.emit('upstream.failover', { upstream, operation, from: provider.name, to: next });
  }
  throw failureOf(upstream, failedAttempts);
}

/**
 * The longest Retry-After that a call waits for. It doesn't wait at all if it can fail over. Background work waits only
 * briefly, because it is rescheduled anyway.
 */
function longestRetryAfterMs({ background }: Call, mayMoveOn: boolean): number {
  if (mayMoveOn) return 0;
  return background ? BACKGROUND_MAX_RETRY_AFTER_MS : Infinity;
}

/**
 * Returns the delay before the next retry, or undefined if this provider gets no more. The delay must leave `keepMs` of
 * the call's time.
 */
function retryDelay(
  call: Call,
  provider: Provider,
  failure: AttemptFailure,
  retry: number,
  keepMs: number,
): number | undefined {
  const { upstream, operation, kind, policy, runtime, budget } = call.context;
  if ((kind === 'write' && call.inDoubtAt) || retry > policy.retry.retries || provider.breaker.refusing)
    return undefined;
  const delayMs = Math.max(backoff(policy.retry, retry, runtime.random()), failure.retryAfterMs ?? 0);
  if (delayMs + keepMs >= timeLeft(call)) return undefined;

  const where = { upstream, operation, provider: provider.name };
  if (!budget.spend(runtime.clock.now())) {
    runtime.events.emit('upstream.budgetRefused', where);
    return undefined;
  }
  runtime.events.emit('upstream.retry', { ...where, retry, delayMs });
  return delayMs;
}

function stopped(call: Call): boolean {
  return call.cancellation.reason !== undefined || timeLeft(call) <= 0;
}

function stopError({ context, cancellation, audience, endsAt }: Call): Error {
  if (cancellation.reason) return cancellation.reason;
  const { upstream, operation, runtime } = context;
  const kind = audience.deadline < endsAt ? 'deadline' : 'total';
  runtime.events.emit('upstream.timeout', { upstream, operation, kind });
  return failureOf(upstream, [timedOut('notSent', kind)]);
}

/**
 * Builds the error of a call that got no answer. The last real attempt decides it. The reason is `busy` or
 * `breaker-open` only if no attempt was made at all.
 */
function failureOf(upstream: string, failedAttempts: readonly FailedAttempt[]): UpstreamError {
  const failure = failedAttempts.findLast((failed) => failed.kind !== 'rejected');
  if (failure) {
    const cause = new Error(failure.problem);
    return new UpstreamError(upstream, failure.timeout ? 'timeout' : 'failed', { ...failure, cause });
  }
  const busy = failedAttempts.find((failed) => failed.kind === 'rejected' && failed.by !== 'breaker');
  if (busy) return new UpstreamError(upstream, 'busy', busy);
  const retryAfterMs = Math.min(...failedAttempts.map((failed) => failed.retryAfterMs ?? 0));
  return new UpstreamError(upstream, 'breaker-open', { retryAfterMs });
}
