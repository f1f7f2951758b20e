import { setTimeout } from 'node:timers/promises';
import { startPostgresCluster, startStandby } from '../../test/support/postgres-cluster.ts';
import { sql } from '../../test/support/sql.ts';
import { startTcpProxy } from '../../test/support/tcp-proxy.ts';
import { until } from '../../test/support/until.ts';

/** What a promoted standby lacks of the primary that it replaces. */
export interface Loss {
  readonly commits: number;
  readonly lagMs: number;
  /** The orders that it doesn't have. */
  readonly orders: ReadonlySet<string>;
  /** The orders that were PAID, and that it doesn't have as PAID. */
  readonly paid: ReadonlySet<string>;
  /** The status of each order that it has. */
  readonly kept: ReadonlyMap<string, string>;
}

export type ReplicatedDatabase = Awaited<ReturnType<typeof startReplicatedDatabase>>;

/** PostgreSQL with its default durability, behind one address that follows the primary, as at a hosted service. */
export async function startReplicatedDatabase() {
  let primary = await startPostgresCluster();
  const address = await startTcpProxy(primary.port);
  const [servers, proxies] = [[primary], [address]];

  return {
    url: Object.assign(new URL(primary.url), { port: address.port }).href,
    start: () => primary.start(),
    crash: () => primary.crash(),
    async destroy() {
      for (const proxy of proxies) proxy.close();
      for (const server of servers) await server.destroy();
    },

    /** An asynchronous standby, for one failover. */
    async addStandby() {
      const link = await startTcpProxy(primary.port);
      proxies.push(link);
      const standby = await startStandby(link.port);
      servers.push(standby);
      let cutAt = 0;

      return {
        /** The standby keeps all that was committed before this call, and little of what comes later. */
        async cutReplication() {
          const [{ lsn }] = await sql(primary.url, 'select pg_current_wal_flush_lsn() as lsn');
          const caughtUp = `select where pg_last_wal_replay_lsn() >= '${lsn}'`;
          await until(async () => (await sql(standby.url, caughtUp)).length > 0);
          link.close();
          cutAt = performance.now();
        },

        /** The two servers are compared while no replica can reach either. */
        async promote(downMs: number): Promise<Loss> {
          address.cut();
          const lagMs = performance.now() - cutAt;
          await Promise.all([standby.promote(), setTimeout(downMs)]);
          const loss = { lagMs, ...(await compare(primary, standby)) };
          await primary.destroy();
          primary = standby;
          address.pointAt(primary.port);
          return loss;
        },
      };
    },
  };
}

async function compare(old: { url: string }, promoted: { url: string }) {
  const statuses = async (server: { url: string }) =>
    new Map<string, string>(
      (await sql(server.url, 'select id, status from orders')).map((o) => [o.id, o.status]),
    );
  const [had, kept] = [await statuses(old), await statuses(promoted)];
  const nextXid = 'pg_snapshot_xmax(pg_current_snapshot())::text::bigint';
  const [{ firstLost }] = await sql(promoted.url, `select ${nextXid} as "firstLost"`);
  const [{ commits }] = await sql(
    old.url,
    `select count(*)::int as commits from generate_series(${firstLost}, ${nextXid} - 1) as xid
     where pg_xact_status(xid::text::xid8) = 'committed'`,
  );
  return {
    commits: commits as number,
    orders: new Set(had.keys().filter((id) => !kept.has(id))),
    paid: new Set(had.keys().filter((id) => had.get(id) === 'PAID' && kept.get(id) !== 'PAID')),
    kept,
  };
}
