import type { Queryable } from '../host.ts';
import { LEASE_SQL } from './heartbeat.ts';

interface LeasedTable {
  readonly name: string;
  readonly idType: 'text' | 'uuid';
  /** The column that says when a lease runs out. */
  readonly until: string;
}

/** A row that is locked is being written, so it is skipped rather than waited for. */
export async function extendLeases(
  db: Queryable,
  { name, idType, until }: LeasedTable,
  held: readonly { readonly id: string; readonly lease: string }[],
): Promise<void> {
  await db.query(
    `update ${name} set ${until} = now() + ${LEASE_SQL}
     where id = any (array(
       select id from ${name} where id = any ($1::${idType}[]) and lease = any ($2::uuid[])
       for update skip locked))`,
    [held.map(({ id }) => id), held.map(({ lease }) => lease)],
  );
}
