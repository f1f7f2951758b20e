import type { Runtime } from '../core/runtime.ts';
import type { Database } from '../database/database.ts';
import { loneReplica } from '../core/replicas.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import { fleetTables } from './fleet-tables.ts';
import { commitAlone, type Fleet } from './fleet.ts';
import { hasBreaker } from './forced-breakers.ts';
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
    ...loneReplica(() => own),
    join: async (queues) => void (own = queues),
    async forceBreaker(override, commit = commitAlone) {
      if (!hasBreaker(upstreams, override)) return false;
      await commit();
      return upstreams.forceBreaker(override.upstream, override.provider, override.mode);
    },
    status: () => ({ replicas: [{ name: replicaName(), self: true, late: false }], frozen: false }),
    leave: async () => {},
  };
}
