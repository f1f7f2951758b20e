import type { Runtime } from '../core/runtime.ts';
import type { Database } from '../database/database.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import { fleetTables } from './fleet-tables.ts';
import type { Fleet } from './fleet.ts';
import { Membership } from './membership.ts';
import { replicaName } from './replica-table.ts';

/** Opens the fleet. Without a database that other replicas can reach, it is a fleet of one. */
export async function openFleet(
  runtime: Runtime,
  upstreams: Upstreams,
  database: Database | undefined,
): Promise<Fleet> {
  if (database && !database.embedded) {
    await database.migrateEngine(fleetTables);
    return new Membership(runtime, upstreams, database.fleet);
  }
  let own: readonly string[] = [];
  return {
    join: async (queues) => void (own = queues),
    serves: (queue) => own.includes(queue),
    forceBreaker: async ({ upstream, provider, mode }) => upstreams.forceBreaker(upstream, provider, mode),
    status: () => ({ replicas: [{ name: replicaName(), self: true, late: false }], frozen: false }),
    leave: async () => {},
  };
}
