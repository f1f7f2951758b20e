import type { Runtime } from '../core/runtime.ts';
import type { Db } from '../database/db.ts';
import type { DatabaseClock } from './storage/database-clock.ts';
import type { LossMonitor } from './failover/loss-monitor.ts';

/** What this layer stands on. */
export interface EngineContext {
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
