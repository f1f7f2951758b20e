import type { DurableStatus, ScheduleStatus } from '../../durable/operator/durable-status.ts';
import type { TrafficSeries } from './traffic-history.ts';
import type { ReplicaStatus } from './replica-status.ts';
import type { Cause, UpstreamHealth } from './upstream-health.ts';
import { amount, counted, duration, listOf, sentences, type Tone } from '../wording.ts';

/** A working run is also pending while its calls take time, so only older runs are reported as waiting. */
const WAITING_AFTER_MS = 2_000;
const AGED_MS = 3_000;
/** The labels of an upstream that has some trouble, but still answers its callers. */
const MILD = new Set([
  'recovering',
  'failing over',
  'short of a backup',
  'forced closed',
  'troubled for some tenants',
]);

/** One of the summaries at the top of the console and of `breakwater admin status`. */
export interface Tile {
  readonly subject: 'Upstreams' | 'Money' | 'Gateway' | 'Service';
  readonly tone: Tone;
  readonly headline: string;
  readonly detail: string;
  readonly cause?: Cause | null;
}

export function upstreamsTile(all: readonly UpstreamHealth[]): Tile {
  const subject = 'Upstreams';
  const rank = ({ tone, label }: UpstreamHealth): number => (tone === 'bad' ? 0 : MILD.has(label) ? 2 : 1);
  const [worst, ...others] = all.filter(({ tone }) => tone !== 'good').toSorted((a, b) => rank(a) - rank(b));
  const phrase = ({ name, label }: UpstreamHealth): string => `${name} is ${label}`;
  if (worst) {
    const detail = sentences(worst.response, others.length > 0 && `Also, ${listOf(others.map(phrase))}.`);
    return { subject, tone: worst.tone, headline: phrase(worst), detail, cause: worst.cause };
  }
  const idle = all.flatMap(({ name, providers }) =>
    providers.filter(({ label }) => label === 'on standby').map((provider) => `${provider.name} of ${name}`),
  );
  const detail = sentences(
    `${counted(all.length, 'upstream')}, and no trouble in their latest calls.`,
    idle.length > 0 && `On standby, and not proven since an outage: ${listOf(idle)}.`,
  );
  return { subject, tone: 'good', headline: 'All healthy', detail };
}

/** Summarizes the last run of each reconciliation. A ledger is said to agree only after a run that succeeded. */
export function reconciled({ schedules, openFindings }: DurableStatus): { tone: Tone; says: string } {
  const all = schedules.filter(({ reconciles }) => reconciles !== null);
  const phrase = (some: ScheduleStatus[], words: string): string | false =>
    some.length > 0 && `${listOf(some.map(({ name }) => name))} ${words}.`;
  const failed = phrase(
    all.filter(({ lastRun }) => lastRun && lastRun.problem !== null),
    'could not be checked, so a mismatch may have been missed',
  );
  const unchecked = phrase(
    all.filter(({ lastRun }) => !lastRun),
    'still to be checked for the first time',
  );
  const agreed = openFindings === 0 && all.filter(({ lastRun }) => lastRun?.problem === null);
  if (all.length === 0 && openFindings === 0)
    return { tone: 'plain', says: 'This application has no reconciliation.' };
  return {
    tone: openFindings > 0 ? 'bad' : failed ? 'warn' : unchecked ? 'plain' : 'good',
    says: sentences(
      openFindings > 0 && `${counted(openFindings, 'open finding')}.`,
      failed,
      unchecked,
      agreed && phrase(agreed, 'left no mismatch open'),
    ),
  };
}

export function strandedInWords({
  kind,
  name,
  version,
  count,
  example,
  problem,
}: DurableStatus['stranded'][number]): string {
  const code = kind === 'task' ? `the task ${name}` : `version ${version} of ${name}`;
  const runs = counted(count, 'run');
  if (problem === null) return `No replica has ${code}, so ${runs} can't go on until one does.`;
  return `No live replica's code can continue ${runs} of ${code}, such as ${example}. ${problem}`;
}

export function moneyTile(status: DurableStatus | undefined, ageMs = 0, requestDoubts = 0): Tile {
  const subject = 'Money';
  if (!status)
    return {
      subject,
      tone: 'bad',
      headline: 'Not known',
      detail: 'Runs are kept in the database, which is not answering.',
    };
  const { sagaTotals, openFindings, queues, writesInDoubt, schedules, hold, stranded } = status;
  const sum = (counts: number[]): number => counts.reduce((all, count) => all + count, 0);

  const forPerson = (
    [
      [sum(sagaTotals.map(({ parked }) => parked)), 'parked run'],
      [openFindings, 'open finding'],
      [sum(queues.map(({ deadLetters }) => deadLetters)), 'dead letter'],
    ] as const
  ).flatMap(([count, noun]) => (count > 0 ? counted(count, noun) : []));
  const strandedCount = counted(sum(stranded.map(({ count }) => count)), 'run');
  const served = sagaTotals.filter(
    ({ name, version }) =>
      !stranded.some((each) => each.kind === 'workflow' && each.name === name && each.version === version),
  );
  const waiting = sum(served.map((totals) => totals.waiting));
  const oldestMs = Math.max(
    0,
    ...served.filter((totals) => totals.waiting > 0).map((totals) => totals.oldestMs),
  );
  const unchecked = listOf(
    schedules
      .filter(({ reconciles, lastRun }) => reconciles && lastRun && lastRun.problem !== null)
      .map(({ name }) => name),
  );
  const doubt = `${counted(writesInDoubt, 'write')} in doubt`;

  const troubles: (false | [Tone, headline: string, detail: string])[] = [
    Boolean(hold) && ['bad', 'Work is held', 'The database may be a copy.'],
    forPerson.length > 0 && ['bad', 'Needs an operator', `${listOf(forPerson)}.`],
    stranded.length > 0 && [
      'bad',
      `${strandedCount} without code`,
      sentences(...stranded.map(strandedInWords)),
    ],
    writesInDoubt > 0 && ['warn', doubt, `The outcome of ${counted(writesInDoubt, 'write')} is unknown.`],
    oldestMs >= WAITING_AFTER_MS && [
      'warn',
      `${counted(waiting, 'run')} waiting`,
      `${counted(waiting, 'waiting run')} will be tried again unaided; the oldest began ${duration(oldestMs)} ago.`,
    ],
    requestDoubts > 0 && [
      'warn',
      `${counted(requestDoubts, 'write')} left unknown`,
      `In the last hour, requests to this replica made ${counted(requestDoubts, 'write')} of unknown outcome, which no run looks into.`,
    ],
    unchecked !== '' && [
      'warn',
      'Not checked',
      `${unchecked} could not be checked: the last reconciliation failed.`,
    ],
  ];
  const found = troubles.filter((trouble) => trouble !== false);
  const [tone, headline] = found[0] ?? ['good', 'Nothing in doubt'];
  const detail = sentences(
    ...found.map((trouble) => trouble[2]),
    found.length === 0 && 'No workflow is held up, and no finding is open.',
    ageMs > AGED_MS && `The database is slow, and this is ${duration(ageMs)} old.`,
  );
  return { subject, tone: ageMs > AGED_MS && tone === 'good' ? 'warn' : tone, headline, detail };
}

export function gatewayTile(
  { gateway, database }: Pick<ReplicaStatus, 'gateway' | 'database'>,
  { rate, refused, errorShare, p95Ms }: TrafficSeries['recently'],
): Tile {
  const tile = (tone: Tone, headline: string, detail: string): Tile => ({
    subject: gateway === null ? 'Service' : 'Gateway',
    tone,
    headline,
    detail,
  });
  if (database?.reachable === false)
    return tile('bad', 'Database unreachable', 'Readiness fails until it is back. Nothing needs restarting.');
  if (gateway === null) return tile('good', 'Running', 'Breakwater runs inside it, and serves no GraphQL.');
  if (!gateway) return tile('warn', 'Starting', 'It takes no requests yet.');
  if (gateway.draining)
    return tile('warn', 'Draining', `${counted(gateway.inFlight, 'request')} left to answer.`);
  if (refused > 0)
    return tile('warn', 'Shedding load', `${amount(refused)} requests a second get 503 and Retry-After.`);
  if (p95Ms === undefined) return tile('good', 'Ready', 'No request has ended in the last few seconds.');
  const answers = `${Math.floor((1 - errorShare) * 100)}% are answered in full, and 95% within ${duration(p95Ms)}.`;
  return tile(errorShare > 0.05 ? 'warn' : 'good', `${amount(rate)} requests a second`, answers);
}
