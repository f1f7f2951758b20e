import type { OperationDescription, UpstreamDescription } from '../../upstream/describe-upstream.ts';
import { aligned } from './aligned.ts';

const HEADINGS = [
  'operation',
  'kind',
  'target',
  'queue',
  'connect',
  'read',
  'total',
  'retries',
  'after silence',
  '',
];

const AFTER_SILENCE: Record<OperationDescription['kind'], string> = {
  read: 'retry, fail over',
  idempotentWrite: 'retry with its key',
  write: 'unknown, never resent',
};

/** What is in effect for one upstream, once defaults and the environment have been applied. */
export function policyReport({
  name,
  providers,
  bulkhead,
  breaker,
  retryBudget,
  operations,
}: UpstreamDescription): string {
  const rate = bulkhead.perSecond ? `, ${bulkhead.perSecond} a second` : '';
  const slow = breaker.slow
    ? ` or ${percent(breaker.slow.rate)} slower than ${time(breaker.slow.afterMs)}`
    : '';
  const policies = [
    ['providers', providers.join(', ') || 'its stand-in'],
    ['bulkhead', `${bulkhead.limit} at once, ${bulkhead.queue} waiting${rate}`],
    [
      'breaker',
      `opens for ${time(breaker.openMs)} above ${percent(breaker.failureRate)} failed${slow}, ` +
        `after at least ${breaker.minimumCalls} calls; ${breaker.probes} probes`,
    ],
    ['retry budget', `${percent(retryBudget.ratio)} of calls, with a floor of ${retryBudget.floor}`],
  ];
  return [name, ...aligned(policies), '', ...aligned([HEADINGS, ...operations.map(operationRow)])].join('\n');
}

function operationRow({
  name,
  kind,
  target,
  timeout,
  retry,
  cached,
  fallback,
}: OperationDescription): string[] {
  return [
    name,
    kind,
    target,
    ...[timeout.queueMs, timeout.connectMs, timeout.readMs, timeout.totalMs].map(time),
    retry.retries === 0 ? 'none' : `${retry.retries}, from ${time(retry.delayMs)}`,
    AFTER_SILENCE[kind],
    [cached && 'cached', fallback && 'has a fallback'].filter(Boolean).join(', '),
  ];
}

function time(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${ms / 1000} s`;
}

function percent(share: number): string {
  return `${Math.round(share * 1000) / 10}%`;
}
