import { assemble, type Assembly } from '../app/assemble.ts';
import type { AssemblyOptions } from '../app/options.ts';
import type { Clock } from '../core/clock.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Sandbox, SandboxOptions } from '../sandbox/sandbox.ts';
import type { UpstreamFaults } from './faults/upstream-faults.ts';
import type { SimulatedDatabase } from './simulated-database.ts';
import { isStopped } from './world/stopped-runtimes.ts';
import { adoptTimers } from './world/watch-event-loop.ts';
import type { World } from './world/world.ts';

/** It renews a lease of 8 s in time, with a fraction of the statements. */
const HEARTBEAT_MS = 3_000;

export interface ReplicaOptions {
  readonly options: AssemblyOptions;
  readonly world: World;
  readonly database: SimulatedDatabase | undefined;
  readonly upstreams: UpstreamFaults;
  readonly sandbox: (options: SandboxOptions) => Promise<Sandbox | undefined>;
}

/**
 * Starts the whole application afresh, with its own breakers, caches, locks and leases. Only the database and the
 * stand-ins outlive it. It is never stopped: a crash or the end of the history freezes it.
 */
export async function startReplica({
  options,
  world,
  database,
  upstreams,
  sandbox,
}: ReplicaOptions): Promise<Assembly> {
  let replica: Assembly | undefined;
  const runtime = (): Runtime => replica!.runtime;
  const clock: Clock = {
    now: () => world.now,
    after: (ms, callback) => world.after(ms, () => isStopped(replica?.runtime) || callback()),
    adopt: adoptTimers,
  };
  replica = await assemble({
    ...options,
    admin: false,
    traces: false,
    workers: false,
    harness: {
      runtime: {
        clock,
        random: () => world.random('jitter'),
        heartbeatMs: HEARTBEAT_MS,
        interceptor: upstreams.interceptor(runtime),
      },
      // The simulation has guarded the network for all its replicas.
      guardNetwork: () => () => {},
      startSandbox: sandbox,
      openDatabase: database && ((own) => database.open(own)),
    },
  });
  return replica;
}
