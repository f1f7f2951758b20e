import { DEFAULT_DEADLINE_MS } from '../core/scope.ts';
import { backoff } from '../core/backoff.ts';
import type { OperationKind } from './definition/operation.ts';
import type { CallPolicy, UpstreamPolicy } from './definition/policy.ts';
import type { UpstreamSettings } from './upstream-settings.ts';

export interface OperationDescription extends CallPolicy {
  readonly name: string;
  readonly kind: OperationKind;
  /** The operation's route, or `function`. */
  readonly target: string;
  readonly cached: boolean;
  readonly fallback: boolean;
}

export interface UpstreamDescription extends UpstreamPolicy {
  readonly name: string;
  /** Empty if a stand-in will supply the providers. */
  readonly providers: readonly string[];
  readonly operations: readonly OperationDescription[];
  readonly warnings: readonly string[];
}

const SHORTEST_SENSIBLE_WRITE_MS = 3_000;

/** The policies in effect, as plain data without secrets. */
export function describeUpstream({
  definition,
  policy,
  callPolicies,
  providers = [],
}: UpstreamSettings): UpstreamDescription {
  const { name } = definition;
  const operations = Object.entries(definition.options.operations).map(
    ([key, { kind, target, options }]) => ({
      name: key,
      kind,
      target: typeof target === 'string' ? target : 'function',
      cached: options.cache !== undefined,
      fallback: options.fallback !== undefined,
      ...callPolicies.get(key)!,
    }),
  );
  const warnings = [
    ...upstreamWarnings(policy).map((warning) => `${name}: ${warning}`),
    ...operations.flatMap((operation) =>
      operationWarnings(operation, policy).map((warning) => `${name}.${operation.name}: ${warning}`),
    ),
  ];
  return { name, providers: providers.map((provider) => provider.name), ...policy, operations, warnings };
}

function upstreamWarnings({ breaker }: UpstreamPolicy): string[] {
  const { minimumCalls, lastCalls } = breaker;
  if (minimumCalls <= lastCalls) return [];
  return [
    `breaker.minimumCalls (${minimumCalls}) is above breaker.lastCalls (${lastCalls}), so light traffic never opens the breaker.`,
  ];
}

function operationWarnings(
  { kind, timeout, retry }: OperationDescription,
  { breaker }: UpstreamPolicy,
): string[] {
  const { connectMs, readMs, queueMs, totalMs } = timeout;
  const read = `the read timeout (${readMs} ms)`;
  const total = `the total timeout (${totalMs} ms)`;
  return [
    kind !== 'read' &&
      readMs < SHORTEST_SENSIBLE_WRITE_MS &&
      `${read} is under 3 s, so a write that is merely slow ends as unknown.`,
    kind === 'read' &&
      readMs >= DEFAULT_DEADLINE_MS &&
      `${read} outlasts a request's deadline (${DEFAULT_DEADLINE_MS} ms), so a hang never counts against the breaker.`,
    totalMs < readMs && `${total} is shorter than ${read}.`,
    totalMs <= connectMs &&
      `${total} ends before the connect timeout (${connectMs} ms) can lead to a retry or failover.`,
    totalMs <= queueMs && `${total} can be used up by the wait for a slot (${queueMs} ms).`,
    retry.retries > 0 &&
      backoff(retry, retry.retries, 0.5) >= totalMs &&
      `${total} leaves no time for retry ${retry.retries} after its back-off.`,
    breaker.slow &&
      breaker.slow.afterMs >= readMs &&
      `${read} ends a call before it counts as slow (${breaker.slow.afterMs} ms).`,
  ].filter((warning) => typeof warning === 'string');
}
