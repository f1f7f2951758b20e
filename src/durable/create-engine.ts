import type { Runtime } from '../core/runtime.ts';
import type { Database } from '../database/database.ts';
import { TimeSlice } from './background/time-slice.ts';
import type { DurableSettings } from './durable-settings.ts';
import { JournaledDb } from './effects/journaled-db.ts';
import type { EngineContext } from './engine-context.ts';
import { deploymentOf } from './failover/identity.ts';
import { LossMonitor } from './failover/loss-monitor.ts';
import { loneReplica, type Replicas } from '../core/replicas.ts';
import { DatabaseClock } from './storage/database-clock.ts';

/** Builds what the parts of this layer share. It sends nothing to the database. */
export function createEngine(
  runtime: Runtime,
  database: Database,
  { deploymentName, durations }: DurableSettings,
  replicas: Replicas = loneReplica(),
): EngineContext {
  const { db: foreground, background, fleet: reserved } = database;
  const time = new DatabaseClock(runtime.clock);
  const db = new JournaledDb(runtime, foreground);
  const losses = new LossMonitor(runtime, time, reserved, deploymentOf(deploymentName, database.addresses));
  const slice = new TimeSlice(runtime.clock);
  return { runtime, time, slice, losses, replicas, db, durations, foreground, background, reserved };
}
