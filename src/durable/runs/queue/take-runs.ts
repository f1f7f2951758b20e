import { SERVER_IDENTITY } from '../../failover/identity.ts';
import type { LossMonitor } from '../../failover/loss-monitor.ts';
import { BY_INDEX, epochMs, fromEpochMs, type Queryable } from '../../storage/sql.ts';
import { IS_READY } from './lanes.ts';
import type { Claim } from './tenant-shares.ts';
import { type Run, RUN_COLUMNS } from '../run.ts';
import { LEASE_INTERVAL } from '../journal/lease.ts';

/** A run that has just been leased. `lagMs` is how long it had been due. */
export type TakenRun = Run & { readonly dueAt: number; readonly lagMs: number };

/**
 * The assignments that lease a run to $1. A leased run has no due time: its owner sets the next one when it releases
 * the run.
 */
const TAKE_LEASE = `lease = $1, leased_until = now() + ${LEASE_INTERVAL}, takes = takes + 1, ready = false, due_at = null, timer_at = null`;

/**
 * SQL that is true, and lets its statement commit without waiting for the disk. A lease that a crash loses is like one that
 * has expired, and the journal's first write flushes the lease together with itself.
 */
const WITHOUT_FLUSH = `(select set_config('synchronous_commit', 'off', true)) = 'off'`;

/**
 * SQL for whether a run may execute. A database that looks like a restored copy is held until an operator confirms it,
 * and meanwhile only runs that were created in that copy execute. `parameter` is `LossMonitor.heldKey`, or null.
 */
export function isNotHeld(parameter: string): string {
  return `(${parameter}::text is null or facts->>'madeInCopy' = ${parameter})`;
}

/**
 * Leases the oldest ready runs of some tenants in one lane, up to each claim's limit. It stops at the run
 * whose input uses up `bytes`. It takes nothing if the database is no longer the `server` that this replica has
 * checked, and no run that is held.
 */
export function takeReadyRuns(
  db: Queryable,
  lease: string,
  claims: readonly Claim[],
  bytes: number,
  { server, heldKey }: Pick<LossMonitor, 'server' | 'heldKey'>,
): Promise<TakenRun[]> {
  return take(
    db,
    `select id, due_at from (
     select oldest.*, sum(bytes) over (order by place, due_at, id) - bytes as bytes_before
     from unnest($3::text[], $4::float8[], $5::int[]) with ordinality as head (tenant, since, most, place), lateral (
       select id, due_at, octet_length(input) as bytes from breakwater.run
       where ${IS_READY} and lane = $2 and run.tenant = head.tenant and due_at >= ${fromEpochMs('since')}
         and ${isNotHeld('$8')}
       order by due_at limit most for update skip locked) as oldest) as sized
     where bytes_before < $6::bigint and ${SERVER_IDENTITY} = $7 and ${WITHOUT_FLUSH}`,
    [
      lease,
      claims[0]!.lane,
      claims.map(({ tenant }) => tenant),
      claims.map(({ dueAt }) => dueAt),
      claims.map(({ limit }) => limit),
      bytes,
      server,
      heldKey ?? null,
    ],
  );
}

/** For tests: leases the runs that wait in a lane, whatever their tenants. */
export function takeWaitingRuns(
  db: Queryable,
  lease: string,
  lane: string,
  includeNotDue: boolean,
): Promise<TakenRun[]> {
  return take(
    db,
    `select id, due_at from breakwater.run
     where lane = $2 and lease is null and not parked and due_at is not null and ($3 or due_at <= now())
     order by due_at limit 10000 for update skip locked`,
    [lease, lane, includeNotDue],
  );
}

function take(db: Queryable, selection: string, parameters: readonly unknown[]): Promise<TakenRun[]> {
  return db.query<TakenRun>(
    `with due as materialized (${selection}),
     taken as (update breakwater.run set ${TAKE_LEASE} where id = any (array(select id from due)) returning ${RUN_COLUMNS})
     select taken.*, ${epochMs('due_at')} as "dueAt", greatest(extract(epoch from now() - due_at) * 1000, 0)::float8 as "lagMs"
     from due join taken using (id) order by due_at`,
    parameters,
    BY_INDEX,
  );
}

/** Pieces of SQL that a caller adds to an update of the run table. */
export interface RunUpdate {
  /** Further assignments, each followed by a comma. */
  readonly set?: string;
  readonly where: string;
  readonly parameters?: readonly unknown[];
}

/** Leases one run that has no owner, whether it is due or not. The caller's parameters begin at $3. */
export async function takeRun(
  db: Queryable,
  lease: string,
  id: string,
  { set = '', where, parameters = [] }: RunUpdate,
): Promise<Run | undefined> {
  const [run] = await db.query<Run>(
    `update breakwater.run set ${set} ${TAKE_LEASE} where id = $2 and lease is null and ${where} returning ${RUN_COLUMNS}`,
    [lease, id, ...parameters],
  );
  return run;
}
