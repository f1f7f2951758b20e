import type { Runtime } from '../core/runtime.ts';
import type { Database } from '../database/database.ts';
import type { Durable } from '../durable/durable.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Metrics } from '../observe/metrics/metrics.ts';
import type { Sandbox } from '../sandbox/public.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import type { DemoTraffic } from './demo/demo-traffic.ts';

/** The parts of the application that the admin port reports on and controls. */
export interface AdminDependencies {
  readonly runtime: Runtime;
  readonly metrics: Metrics;
  readonly upstreams: Upstreams;
  readonly fleet: Fleet;
  readonly database: Database | undefined;
  readonly durable: Durable | undefined;
  readonly sandbox: Sandbox | undefined;
  readonly demoTraffic: DemoTraffic | undefined;
  /** Undefined without a schema. It returns undefined early in the start-up, because the admin port opens before the public port. */
  readonly gateway: (() => Pick<Gateway, 'status'> | undefined) | undefined;
}
