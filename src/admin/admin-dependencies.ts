import type { Runtime } from '../core/runtime.ts';
import type { Database } from '../database/database.ts';
import type { Durable } from '../durable/durable.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Metrics } from '../observe/metrics/metrics.ts';
import type { Sandbox } from '../sandbox/public.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import type { DemoTraffic } from './demo/demo-traffic.ts';

/** What the admin port shows and acts on. */
export interface AdminDependencies {
  readonly runtime: Runtime;
  readonly metrics: Metrics;
  readonly upstreams: Upstreams;
  readonly fleet: Fleet;
  readonly database: Database | undefined;
  readonly durable: Durable | undefined;
  readonly sandbox: Sandbox | undefined;
  readonly demoTraffic: DemoTraffic | undefined;
  /** Undefined for a moment at the start: the admin port opens before the public one, and closes after it. */
  readonly gateway: () => Gateway | undefined;
}
