import type { Runtime } from '../core/runtime.ts';
import type { Db } from '../database/db.ts';
import type { DatabaseClock } from './database-clock.ts';
import type { LossMonitor } from './failover/loss-monitor.ts';

/** What this layer stands on. */
export interface Host {
  readonly runtime: Runtime;
  readonly time: DatabaseClock;
  readonly losses: LossMonitor;
  /** For the application's code: what it does in a run goes through that run's journal. */
  readonly db: Db;
  /** Those that the environment sets, in milliseconds. */
  readonly durations: ReadonlyMap<object, number>;
  /** These three are the engine's own, on the pools for requests, for background work and for leases. */
  readonly foreground: Db;
  readonly background: Db;
  readonly reserved: Db;
}

/** A `Db` or a `Transaction`. */
export type Queryable = Pick<Db, 'query'>;

/** SQL for a time as a number, which no driver or session setting reads differently. */
export function epochMs(time: string): string {
  return `floor(extract(epoch from ${time}) * 1000)::float8`;
}

export function fromEpochMs(ms: string): string {
  return `to_timestamp(${ms} / 1000)`;
}
