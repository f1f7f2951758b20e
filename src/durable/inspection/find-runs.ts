// One index serves every filter. It orders runs by kind, name and phase, and then by time. The runs with one kind,
// name and phase are a bucket. A search skips from bucket to bucket, takes a page from each that matches, and merges
// the pages. So its cost doesn't depend on the number of runs.
import { IS_STORED } from '../erasure/tombstone.ts';
import { IS_LISTED, PHASE } from '../storage/migrations.ts';
import type { Queryable } from '../storage/sql.ts';
import { isPossibleId } from '../workflows/storage/run-id.ts';
import { cursorOf, isAfterCursor, nextCursor, type Paging } from './paging.ts';
import { readSummaries } from './read-summaries.ts';
import type { RunFilter, RunPage } from './run-reports.ts';
import { HAS_DOUBT, IS_UNSETTLED, SqlParameters } from './sql.ts';
import { keysOfTenant } from './tenants.ts';

/** The index holds only the start of a name, because a request's name may be too long for an index. */
const LABEL = 'left(name, 80)';

const PHASES: Record<NonNullable<RunFilter['status']>, string[]> = {
  pending: ['pending', 'resting'],
  unsettled: ['pending', 'parked'],
  resting: ['resting'],
  'in-doubt': ['pending', 'parked'],
  declined: ['pending', 'resting', 'done', 'undone'],
  parked: ['parked'],
  dead: ['parked'],
  done: ['done'],
  undone: ['undone'],
};

/** What a status demands of a run beside its phase. */
const CONDITIONS: Partial<Record<keyof typeof PHASES, string>> = {
  'in-doubt': `(${IS_UNSETTLED} or run.kind = 'request') and ${HAS_DOUBT}`,
  declined: 'declined_by is not null',
};

/** SQL for the buckets of all runs, or of one tenant's runs. */
function bucketsOf(tenant?: string): string {
  const first = (condition: string): string =>
    `select kind, ${LABEL} as label, ${PHASE} as phase from breakwater.run where ${ofTenant(tenant)} ${condition}
     order by 1, 2, 3 limit 1`;
  const after = `and (kind, ${LABEL}, ${PHASE}) > (known.kind, known.label, known.phase)`;
  return `with recursive known as ((${first('')}) union all select next.* from known, lateral (${first(after)}) as next)
    select * from known`;
}

function ofTenant(tenant: string | undefined): string {
  return tenant ? `tenant = ${tenant} and tenant <> '' and ${IS_STORED}` : IS_LISTED;
}

/** SQL for the condition that a row named `bucket` matches the filter. */
function bucketMatches({ kind, name, status }: RunFilter, parameters: SqlParameters): string {
  const isWebhook = `bucket.kind = 'task' and starts_with(bucket.label, 'webhook.')`;
  const given = name && `lower(${parameters.add(name.trim())})`;
  return [
    kind && (kind === 'webhook' ? isWebhook : `bucket.kind = ${parameters.add(kind)}`),
    given &&
      `(lower(bucket.label) = left(${given}, 80) or (${isWebhook} and lower(bucket.label) = 'webhook.' || ${given}))`,
    status && `bucket.phase = any (${parameters.add(PHASES[status], 'text[]')})`,
    status === 'dead' && `bucket.kind = 'task'`,
    // A schedule is always pending, and a request waits only for its client, so neither counts as unsettled.
    status === 'unsettled' && `bucket.kind in ('workflow', 'task')`,
    'true',
  ]
    .filter(Boolean)
    .join(' and ');
}

function hasId(id: string, parameters: SqlParameters): string {
  const digits = id.trim().toLowerCase().replaceAll('-', '');
  const bound = (digit: string): string => parameters.add(digits.padEnd(32, digit), 'uuid');
  const byUuid = /^[\da-f]{8,32}$/.test(digits) ? `or id between ${bound('0')} and ${bound('f')}` : '';
  return `(reference = any (${parameters.add([id, id.trim()].filter(isPossibleId), 'text[]')}) ${byUuid})`;
}

function byTime(oldestFirst = false): string {
  return oldestFirst ? 'created_at, id' : 'created_at desc, id desc';
}

export interface MatchOptions {
  /** Further conditions on the `run`. */
  readonly where?: string;
  /** How many runs to take from each bucket. */
  readonly limit?: number;
  readonly oldestFirst?: boolean;
}

/** SQL for a subquery with the rows of the runs that match. */
export async function matchingRuns(
  db: Queryable,
  filter: RunFilter,
  parameters: SqlParameters,
  { where = 'true', limit, oldestFirst }: MatchOptions,
): Promise<string> {
  const tenants = filter.tenant && parameters.add(await keysOfTenant(db, filter.tenant), 'text[]');
  // A look-up among the few declined runs is cheaper than a search through every bucket.
  const among = filter.id
    ? hasId(filter.id, parameters)
    : filter.status === 'declined' && CONDITIONS.declined;
  const isWanted = `${where} and ${(filter.status && CONDITIONS[filter.status]) ?? 'true'}`;
  if (among) {
    return `(select run.* from (select * from breakwater.run where ${among} offset 0) as run,
        lateral (select run.kind, ${LABEL} as label, ${PHASE} as phase) as bucket
      where ${bucketMatches(filter, parameters)} and ${isWanted} ${tenants ? `and tenant = any (${tenants})` : ''})`;
  }
  const tenant = tenants ? 'wanted.key' : undefined;
  return `(select run.* from ${tenants ? `unnest(${tenants}) as wanted (key),` : ''}
      lateral (select * from (${bucketsOf(tenant)}) as bucket where ${bucketMatches(filter, parameters)} offset 0) as bucket,
      lateral (select * from breakwater.run
        where ${ofTenant(tenant)} and run.kind = bucket.kind and ${LABEL} = bucket.label and ${PHASE} = bucket.phase and ${isWanted}
        ${limit ? `order by ${byTime(oldestFirst)} limit ${limit}` : 'offset 0'}) as run)`;
}

export async function findRuns(
  db: Queryable,
  filter: RunFilter,
  paging: Paging,
  /** Leaves out the runs that have changed after this time. */
  asOf?: string,
): Promise<RunPage> {
  const { limit, oldestFirst } = paging;
  const parameters = new SqlParameters();
  const isUnchanged = asOf ? `updated_at <= ${parameters.add(asOf, 'text')}::timestamptz` : 'true';
  const source = await matchingRuns(db, filter, parameters, {
    where: `${isUnchanged} and ${isAfterCursor('created_at', paging, parameters)}`,
    limit: limit + 1,
    oldestFirst,
  });
  const found = await db.query<{ id: string; cursor: string }>(
    `select id, ${cursorOf('created_at')} as cursor from ${source} as run order by ${byTime(oldestFirst)} limit ${limit + 1}`,
    parameters.values,
  );
  const ids = found.slice(0, limit).map(({ id }) => id);
  return { runs: await readSummaries(db, ids), next: nextCursor(found, limit) };
}

/** Counts the runs that have the filter's id, but that its other conditions leave out. */
export async function countHidden(db: Queryable, filter: RunFilter): Promise<number> {
  const { id, ...others } = filter;
  if (!id || !Object.values(others).some(Boolean)) return 0;
  const parameters = new SqlParameters();
  const all = await matchingRuns(db, { id }, parameters, {});
  const shown = await matchingRuns(db, filter, parameters, {});
  const [row] = await db.query<{ count: number }>(
    `select ((select count(*) from ${all} as run) - (select count(*) from ${shown} as run))::int as count`,
    parameters.values,
  );
  return row!.count;
}
