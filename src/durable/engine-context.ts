import type { Runtime } from '../core/runtime.ts';
import type { Db } from '../database/db.ts';
import type { TimeSlice } from './background/time-slice.ts';
import type { DatabaseClock } from './storage/database-clock.ts';
import type { LossMonitor } from './failover/loss-monitor.ts';
import type { Replicas } from '../core/replicas.ts';

/** The clock, connections and monitors that the parts of this layer share. `Durable.migrate` builds it. */
export interface EngineContext {
  readonly runtime: Runtime;
  readonly time: DatabaseClock;
  /** Shared by all the code that replays and executes workflows. */
  readonly slice: TimeSlice;
  readonly losses: LossMonitor;
  readonly replicas: Replicas;
  /** The `db` for the application's code. What that code does during a run goes through the run's journal. */
  readonly db: Db;
  /** The workflows' durations that come from environment variables, in milliseconds. */
  readonly durations: ReadonlyMap<object, number>;
  /** The engine's own access, past any journal, on the pool for requests. */
  readonly foreground: Db;
  /** The same on the pool for background work. */
  readonly background: Db;
  /** The same on connections that the application's code never uses, so that leases can always be renewed. */
  readonly reserved: Db;
}
