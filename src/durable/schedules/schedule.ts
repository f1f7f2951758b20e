import type { Duration } from '../../core/values/duration.ts';
import type { FromEnv } from '../../core/settings/settings-reader.ts';
import type { Db } from '../../database/db.ts';
import { Definition } from '../definition.ts';
import { timeLimit, yesOrNo } from '../option-checks.ts';

/** A duration, or an environment variable that holds milliseconds. */
export type Interval = Duration | FromEnv<Duration>;

interface Triggers {
  /** Five fields, or six with seconds first. */
  readonly cron: string;
  /** An IANA name, such as 'Asia/Seoul'. Default 'UTC'. */
  readonly timeZone?: string;
  /** From the end of one run to the start of the next. */
  readonly fixedDelay: Interval;
  /** From the start of one run to the start of the next. */
  readonly fixedRate: Interval;
}

type Only<Keys extends keyof Triggers> = Pick<Triggers, Keys> & {
  readonly [Other in Exclude<keyof Triggers, Keys>]?: never;
};

export type When = (Only<'cron' | 'timeZone'> | Only<'fixedDelay'> | Only<'fixedRate'>) & {
  /** Before the very first run. Restarts don't repeat it. Default 0. */
  readonly initialDelay?: Interval;
  /** For each run. Default one hour, at most a day. */
  readonly timeout?: Duration;
};

export interface ScheduleContext {
  readonly db: Db;
  /** Fires at the timeout, and when another replica has taken the run over. */
  readonly signal: AbortSignal;
}

export type ScheduleOptions = When & {
  readonly run: (context: ScheduleContext) => unknown;
  /** As for a task: `run` is safe to run again from its start, and may then do anything. Default false. */
  readonly idempotent?: boolean;
};

export class Schedule extends Definition {
  readonly when: When;
  readonly timeoutMs: number;
  readonly run: ScheduleOptions['run'];
  readonly idempotent: boolean;

  constructor(name: string, { run, idempotent, ...when }: ScheduleOptions) {
    super(name);
    this.when = when;
    this.timeoutMs = timeLimit(when.timeout ?? '1h', `The timeout of '${name}'`);
    this.run = run;
    this.idempotent = yesOrNo(idempotent, `The idempotent of '${name}'`);
  }
}

/** Calls a function again and again, one run at a time across all replicas. */
export function schedule(name: string, options: ScheduleOptions): Schedule {
  return new Schedule(name, options);
}
