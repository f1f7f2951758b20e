import { milliseconds } from '../../core/values/duration.ts';
import { type SettingsReader, wholeNumber } from '../../core/settings/settings-reader.ts';
import { UsageError } from '../../core/usage-error.ts';
import { type CronSettings, nextTick } from './cron.ts';
import type { Interval, Schedule } from './schedule.ts';

export type Timing = { readonly initialDelayMs: number } & (
  | ({ readonly kind: 'cron' } & CronSettings)
  | { readonly kind: 'fixedDelay' | 'fixedRate'; readonly intervalMs: number }
);

/** Times are the database's, in milliseconds since the epoch, so that replicas' clocks need not agree. */
export interface ScheduleHistory {
  readonly createdAt: number;
  readonly lastRun?: ScheduleTick;
  /** The few before `lastRun`, newest first. They are only shown to operators. */
  readonly earlierRuns?: readonly ScheduleTick[];
}

export interface ScheduleTick {
  readonly startedAt: number;
  readonly endedAt: number;
  readonly problem?: string;
}

export function nextRunAt(timing: Timing, { createdAt, lastRun }: ScheduleHistory): number {
  const earliest = lastRun?.endedAt ?? createdAt + timing.initialDelayMs;
  if (timing.kind === 'cron') return nextTick(timing, earliest);
  if (!lastRun) return earliest;
  return (timing.kind === 'fixedDelay' ? lastRun.endedAt : lastRun.startedAt) + timing.intervalMs;
}

export function describeTiming(timing: Timing): string {
  return timing.kind === 'cron'
    ? `cron ${timing.cron} (${timing.timeZone})`
    : `${timing.kind} ${timing.intervalMs} ms`;
}

export function readTiming(reader: SettingsReader, { name, when }: Schedule): Timing {
  const read = (option: 'fixedDelay' | 'fixedRate' | 'initialDelay', least: number): number =>
    readInterval(reader, when[option] ?? 0, least, `the ${option} of '${name}'`);

  const [kind, ...others] = (['cron', 'fixedDelay', 'fixedRate'] as const).filter(
    (k) => when[k] !== undefined,
  );
  if (!kind || others.length > 0) throw new UsageError('Give exactly one of cron, fixedDelay and fixedRate.');
  const initialDelayMs = read('initialDelay', 0);
  if (kind !== 'cron') return { kind, intervalMs: read(kind, 1), initialDelayMs };

  const timing = {
    kind,
    cron: when.cron!.trim(),
    timeZone: when.timeZone ?? 'UTC',
    hashSeed: name,
    initialDelayMs,
  };
  if (!/^(@\w+|\S+(\s+\S+){4,5})$/.test(timing.cron)) {
    throw new UsageError(`A cron expression has five or six fields, unlike '${timing.cron}'.`);
  }
  // This throws with the cause: an unknown time zone, or an expression that is wrong or never comes true.
  nextRunAt(timing, { createdAt: Date.now() });
  return timing;
}

export function readInterval(
  reader: SettingsReader,
  interval: Interval,
  least: number,
  purpose: string,
): number {
  if (typeof interval === 'object') {
    const { variable, fallback } = interval;
    if (fallback === undefined) return reader.required(variable, wholeNumber(least), purpose) ?? least;
    return reader.optional(variable, wholeNumber(least)) ?? readInterval(reader, fallback, least, purpose);
  }
  const ms = milliseconds(interval, 'An interval');
  if (ms < least) throw new UsageError(`An interval must be at least ${least} ms, but is ${interval}.`);
  return ms;
}
