import type { BreakerOverride } from '../../fleet/forced-breakers.ts';
import type { ProviderStatus } from '../../upstream/calls/provider.ts';
import type { UpstreamStatus } from '../../upstream/running-upstream.ts';
import type { TenantsStatus, TenantTrouble } from '../../upstream/tenants/tenant-health.ts';
import { type Incident, OUTAGE_FAILURES, type ProviderRecord } from './provider-record.ts';
import { counted, listOf, sentences, type Tone } from '../wording.ts';

const FAILING_SHARE = 0.1;
const SLOW_SHARE = 0.05;
// These say how long a condition is still shown after it was last observed, so that it doesn't flicker.
const RECOVERING_MS = 6_000;
const BUSY_MS = 5_000;
const SLOW_MS = 10_000;
/** Trouble that lasts no longer than this is not reported. */
const BLIP_MS = 2_000;
/** The failure rate is also computed over this short window, so that earlier successes don't hide a new outage. */
const LATEST_MS = 5_000;
/** A backup's failure is shown only for this long, because a backup that gets no calls can't show that it recovered. */
const BACKUP_FAILURE_MS = 30_000;
/** How long a slow answer counts while no other has followed it. */
const LAST_ANSWER_MS = 120_000;

const CONDITIONS = {
  'cut off': ['bad', 'Calls fail at once.'],
  down: ['bad', 'Its breaker is open: calls fail at once, until probes find it well.'],
  'rejecting our credentials': [
    'bad',
    'It does nothing that we ask, and workflows wait. Renew the credentials.',
  ],
  failing: ['warn', 'Calls that are safe to repeat are retried, within the budget.'],
  'denying access': [
    'warn',
    'These calls are refused, not retried. Check what the credentials are allowed to do.',
  ],
  'down for all tenants': ['bad', 'Several tenants keep failing, and none gets an answer.'],
  'troubled for some tenants': [
    'warn',
    'Each tenant has its own breaker and rate limit, so this holds up no other.',
  ],
  'at its limit': ['warn', 'Calls wait briefly for a slot, and are then turned away.'],
  slow: ['warn', 'Its bulkhead keeps it from holding up anything else.'],
  'perhaps recovering': ['warn', 'Its breaker is half-open, and the next calls will test it.'],
  recovering: ['warn', 'It is answering again.'],
  'on standby': ['plain', ''],
  healthy: ['good', ''],
} as const satisfies Record<string, readonly [Tone, string]>;

type Condition = keyof typeof CONDITIONS;

/** The cause of the present trouble, and when it was last seen. */
export interface Cause {
  readonly problem: string;
  readonly at: string;
}

export interface ProviderHealth {
  readonly name: string;
  readonly tone: Tone;
  readonly label: Condition;
  /** The fraction of its recent attempts that failed, whatever its breaker's mode. */
  readonly failureRate: number;
  readonly cause: Cause | null;
  /** The first of the tenants in trouble, on a `perTenant` upstream. */
  readonly tenants?: readonly (Omit<TenantTrouble, 'at'> & Cause)[];
}

export interface UpstreamHealth {
  readonly name: string;
  readonly tone: Tone;
  /** The condition, worded to follow the upstream's name and "is". */
  readonly label: string;
  /** What the gateway is doing about it. */
  readonly response: string;
  readonly cause: Cause | null;
  readonly providers: readonly ProviderHealth[];
}

/** `toIso` turns a time of the runtime's clock into a date. */
export function healthOf(
  { name, providers: all }: Pick<UpstreamStatus, 'name' | 'providers'>,
  recordOf: (provider: string) => ProviderRecord,
  now: number,
  toIso = (at: number): string => new Date(at).toISOString(),
): UpstreamHealth {
  let servedSince: number | undefined;
  const providers = all.map((status): ProviderHealth => {
    const record = recordOf(status.name);
    const label =
      servedSince === undefined
        ? leadingCondition(status, record, now)
        : backupCondition(status, record, now, servedSince);
    if (isAnswering(label)) servedSince ??= record.recoveredAt;
    const cause = causeOf(label, status, record, now);
    return {
      name: status.name,
      tone: CONDITIONS[label][0],
      label,
      failureRate: Math.max(record.failures(now).share, record.failures(now, LATEST_MS).share),
      cause: cause ? { problem: cause.problem, at: toIso(cause.at) } : null,
      tenants: status.tenants?.listed.map((trouble) => ({ ...trouble, at: toIso(trouble.at) })),
    };
  });
  const overall = withForcedOpen(overallOf(providers), providers);
  const forced = all.filter(({ breaker }) => breaker.mode === 'closed').map((provider) => provider.name);
  if (forced.length === 0) return { name, ...overall, providers };

  const isFailing = providers.some((each) => each.label === 'failing' && forced.includes(each.name));
  return {
    name,
    tone: isFailing && overall.label === 'failing' ? 'bad' : overall.tone === 'good' ? 'warn' : overall.tone,
    label: overall.tone === 'good' ? 'forced closed' : `${overall.label}, and forced closed`,
    response: sentences(
      `An operator forced the breaker of ${listOf(forced)} closed, so it is called however often it fails.`,
      overall.response,
    ),
    cause: overall.cause,
    providers,
  };
}

/** Says which breakers an operator has just set, and which of the upstream's others are still forced. */
export function breakersInWords(
  all: readonly UpstreamStatus[],
  { upstream, provider, mode }: BreakerOverride,
): string {
  const providers = all.find(({ name }) => name === upstream)?.providers ?? [];
  const { set = [], others = [] } = Object.groupBy(providers, ({ name }) =>
    name === (provider ?? name) ? 'set' : 'others',
  );
  return sentences(
    `The breaker of ${upstream} at ${listOf(set.map(({ name }) => name))} is now ${mode === 'automatic' ? '' : 'forced '}${mode}.`,
    ...others.map(
      ({ name, breaker }) => breaker.mode !== 'automatic' && `At ${name} it is still forced ${breaker.mode}.`,
    ),
  );
}

type Overall = Omit<UpstreamHealth, 'name' | 'providers'>;

/** Names the providers that an operator has cut off, so that no other trouble hides that. */
function withForcedOpen(overall: Overall, providers: readonly ProviderHealth[]): Overall {
  const forced = providers.filter(({ label }) => label === 'cut off').map(({ name }) => name);
  if (forced.length === 0) return overall;
  const notice = `An operator forced the breaker of ${listOf(forced)} open.`;
  if (forced.length === providers.length) return { ...overall, response: `${notice} ${overall.response}` };
  return {
    ...overall,
    label: `${overall.label}, with ${listOf(forced)} forced open`,
    response: `${notice} ${overall.response}`,
  };
}

function isAnswering(label: Condition): boolean {
  return [
    'healthy',
    'recovering',
    'slow',
    'at its limit',
    'denying access',
    'troubled for some tenants',
  ].includes(label);
}

function isAtLimit({ bulkhead }: ProviderStatus, record: ProviderRecord, now: number): boolean {
  return bulkhead.waiting > 0 || now - Math.max(record.lastBusyAt, record.lastWaiterRejection.at) < BUSY_MS;
}

function conditionOf(status: ProviderStatus, record: ProviderRecord, now: number): Condition {
  const { breaker, tenants } = status;
  const { failuresInRow, answersInRow, lastAnswerAt, lastSlow } = record;
  if (breaker.mode === 'open') return 'cut off';
  // The record mixes all tenants' attempts, so one busy tenant's failures would look like the provider's.
  if (tenants) {
    if (tenants.isProviderDown) return 'down for all tenants';
    if (tenants.inTrouble > 0) return 'troubled for some tenants';
    return isAtLimit(status, record, now) ? 'at its limit' : 'healthy';
  }
  if (failuresInRow > 0 && record.lastFailure?.denial === 'unauthorized') return 'rejecting our credentials';
  if (breaker.state === 'open') return 'down';
  if (breaker.state === 'half-open') return answersInRow > 0 ? 'recovering' : 'perhaps recovering';

  const { count, share } = record.failures(now);
  const shareBefore = count / (count / share - answersInRow);
  const keepsFailing =
    failuresInRow >= OUTAGE_FAILURES || (failuresInRow > 0 && now - lastAnswerAt > BLIP_MS);
  // The provider stops counting as failing once it has given too many answers in a row to be luck.
  const failsOften = count > 1 && share > FAILING_SHARE && answersInRow * shareBefore < 3;
  if (keepsFailing || failsOften) return 'failing';
  if (record.forbiddenRun()) return 'denying access';
  if (isAtLimit(status, record, now)) return 'at its limit';
  if (
    lastSlow &&
    now - lastSlow.at < (lastSlow.at >= lastAnswerAt ? LAST_ANSWER_MS : SLOW_MS) &&
    record.slowShare > SLOW_SHARE
  )
    return 'slow';
  return now - record.recoveredAt < RECOVERING_MS ? 'recovering' : 'healthy';
}

/**
 * The condition of a provider that gets calls first. If it hangs, hedges cancel each attempt early and hide that, so
 * many cancelled attempts count as slow. A backup is not judged this way, because it often loses such races.
 */
function leadingCondition(status: ProviderStatus, record: ProviderRecord, now: number): Condition {
  const label = conditionOf(status, record, now);
  return (label === 'healthy' || label === 'recovering') && silenceOf(record, now) ? 'slow' : label;
}

function silenceOf({ unanswered }: ProviderRecord, now: number): Incident | undefined {
  const { count = 0, since = 0, at = 0 } = unanswered ?? {};
  if (count < OUTAGE_FAILURES || at - since <= BLIP_MS || now - at >= LAST_ANSWER_MS) return undefined;
  return { at, problem: `its last ${count} attempts were cancelled before it answered` };
}

/**
 * The condition of a backup provider. It gets calls only while the providers before it fail, so its trouble counts only
 * if it was seen after they recovered.
 */
function backupCondition(
  status: ProviderStatus,
  record: ProviderRecord,
  now: number,
  servedSince: number,
): Condition {
  const label = conditionOf(status, record, now);
  if (label === 'healthy' || status.breaker.state === 'open' || status.bulkhead.waiting > 0) return label;
  const seenAt = Math.max(
    record.lastFailure?.at ?? -Infinity,
    label === 'slow' ? record.lastSlow!.at : -Infinity,
    record.forbiddenRun()?.at ?? -Infinity,
  );
  const isRecent = label !== 'recovering' && seenAt > servedSince && now - seenAt < BACKUP_FAILURE_MS;
  return isRecent ? label : 'on standby';
}

function causeOf(
  label: Condition,
  { bulkhead, tenants }: ProviderStatus,
  record: ProviderRecord,
  now: number,
): Incident | undefined {
  const { lastFailure, lastSlow: slow, lastAnswerAt, lastBusyAt, lastWaiterRejection } = record;
  if (label === 'healthy' || label === 'cut off') return undefined;
  if (label === 'troubled for some tenants') return tenantsCause(tenants!);
  if (label === 'failing' || label === 'rejecting our credentials' || label === 'down for all tenants')
    return lastFailure;
  if (label === 'denying access') return record.forbiddenRun();
  if (label === 'slow') return slow && now - slow.at < SLOW_MS ? slow : (silenceOf(record, now) ?? slow);
  if (label === 'at its limit') {
    if (slow && slow.at >= lastAnswerAt && now - slow.at < SLOW_MS) return slow;
    const { inUse, limit, waiting } = bulkhead;
    if (waiting > 0)
      return { at: now, problem: `${inUse} of ${limit} slots are in use, with ${waiting} waiting` };
    return lastWaiterRejection.at > lastBusyAt
      ? { at: lastWaiterRejection.at, problem: 'too many calls were waiting for it' }
      : { at: lastBusyAt, problem: 'a call found no free slot or turn' };
  }
  // A breaker also opens for slow calls, so the cause is whichever came last: a slow answer or a failure.
  return slow && slow.at > (lastFailure?.at ?? -Infinity) ? slow : lastFailure;
}

function tenantsCause({ active, inTrouble, listed }: TenantsStatus): Incident {
  const [{ tenant, problem, at }] = listed as [TenantTrouble];
  return {
    at,
    problem: `trouble for ${inTrouble} of ${counted(active, 'active tenant')} (${tenant}: ${problem})`,
  };
}

function overallOf(providers: readonly ProviderHealth[]): Overall {
  const asOne = ({ name, tone, label, cause }: ProviderHealth): Overall => {
    const isOfAll = providers.every((each) => each.label === label) || label === 'healthy';
    return {
      tone,
      label,
      response: sentences(!isOfAll && `${name} is ${label}.`, CONDITIONS[label][1]),
      cause,
    };
  };
  const [first] = providers as [ProviderHealth];
  const serving = providers.find(({ label }) => isAnswering(label));
  if (!serving) {
    const withLabel = (label: Condition): ProviderHealth | undefined =>
      providers.find((each) => each.label === label);
    return asOne(
      withLabel('rejecting our credentials') ??
        withLabel('failing') ??
        withLabel('perhaps recovering') ??
        withLabel('down') ??
        first,
    );
  }
  if (serving !== first) {
    // A write of unknown outcome never fails over, so only an open breaker sends all calls to the next provider.
    const response =
      first.label === 'failing'
        ? `${first.name} is failing. Calls that are safe to move go on to ${serving.name}.`
        : `${first.name} is ${first.label}. New calls go to ${serving.name}.`;
    const alsoTroubled = serving.label !== 'healthy' && `That one is ${serving.label}.`;
    return {
      tone: 'warn',
      label: 'failing over',
      response: sentences(response, alsoTroubled),
      cause: first.cause,
    };
  }
  const backup = providers.find(({ tone }) => tone === 'warn' || tone === 'bad');
  if (first.label !== 'healthy' || !backup) return asOne(first);
  const response = `${first.name} is answering, but ${backup.name} is ${backup.label}.`;
  return { tone: 'warn', label: 'short of a backup', response, cause: backup.cause };
}
