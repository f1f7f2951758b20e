import type { PostgresCluster } from '../../support/postgres-cluster.ts';
import { sql } from '../../support/sql.ts';
import { until } from '../../support/until.ts';

/** Stops the standby once it has all commits so far, so that it gets none of the later ones. */
export async function cutOff(standby: PostgresCluster, primary: PostgresCluster) {
  const [{ lsn }] = await sql(primary.url, 'select pg_current_wal_lsn() as lsn');
  const hasAll = 'select where pg_last_wal_replay_lsn() >= $1';
  await until(async () => (await sql(standby.url, hasAll, [lsn])).length > 0);
  await sql(standby.url, `alter system set primary_conninfo = ''`);
  await standby.stop();
  await standby.start();
}

/** Spares a test the seconds in which the leases of a lost primary run out. */
export function expireLeases(url: string, kind?: string) {
  const expire = `update breakwater.run set leased_until = now() - interval '1 ms'
    where lease is not null and kind = coalesce($1, kind)`;
  return sql(url, expire, [kind]);
}
