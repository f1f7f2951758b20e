import { asStored, tenantOfLedger } from '../reconciliation/findings.ts';
import { keyOfTenant } from '../runs/tenancy.ts';
import type { Queryable } from '../storage/sql.ts';
import type { FindingFilter, FindingPage, FindingStatus } from './finding-reports.ts';
import { cursorOf, isAfterCursor, nextCursor, type Paging } from './paging.ts';
import type { RunSummary } from './run-reports.ts';
import { isoOf, SqlParameters } from './sql.ts';

export const FINDING_COLUMNS = `id, reconciliation, provider, reference, problem, status, ${isoOf('updated_at')} as at`;

/** SQL for the condition that a finding matches the filter. */
export function findingMatches(
  { search, reconciliation, status, ids, asOf }: FindingFilter,
  parameters: SqlParameters,
): string {
  const text = `concat_ws(chr(10), id, reference, problem, provider, reconciliation)`;
  return [
    search && `strpos(lower(${text}), lower(${parameters.add(search.trim())})) > 0`,
    reconciliation && `lower(reconciliation) = lower(${parameters.add(reconciliation.trim())})`,
    status && `status = ${parameters.add(status)}`,
    ids && `id = any (${parameters.add(ids, 'uuid[]')})`,
    asOf && `updated_at <= ${parameters.add(asOf)}::timestamptz`,
    'true',
  ]
    .filter(Boolean)
    .join(' and ');
}

export async function findFindings(
  db: Queryable,
  filter: FindingFilter,
  paging: Paging,
): Promise<FindingPage> {
  const parameters = new SqlParameters();
  const matches = findingMatches(filter, parameters);
  // The count comes first, so that its time is never later than what the page shows.
  const [counted] = await db.query<Pick<FindingPage, 'open' | 'asOf'>>(
    `select count(*)::int as open, ${isoOf('now()', 'US')} as "asOf" from breakwater.finding where status = 'open' and ${matches}`,
    [...parameters.values],
  );
  const found = await db.query<{ finding: FindingStatus; cursor: string }>(
    `select (select to_json(shown) from (select ${FINDING_COLUMNS}) as shown) as finding,
       ${cursorOf('updated_at')} as cursor from breakwater.finding
     where ${matches} and ${isAfterCursor('updated_at', paging, parameters)}
     order by updated_at desc, id desc limit ${paging.limit + 1}`,
    parameters.values,
  );
  return {
    findings: found.slice(0, paging.limit).map(({ finding }) => finding),
    next: nextCursor(found, paging.limit),
    open: counted!.open,
    asOf: filter.asOf ?? counted!.asOf,
  };
}

/**
 * Reads the open findings whose reference is this workflow's id. As in a reconciliation, a tenant's ledger is never
 * matched with another tenant's run.
 */
export async function openFindingsOf(
  db: Queryable,
  { reference, tenant }: RunSummary,
): Promise<FindingStatus[]> {
  const found = await db.query<FindingStatus>(
    `select ${FINDING_COLUMNS} from breakwater.finding where reference = $1 and status = 'open' order by updated_at desc`,
    [asStored(reference)],
  );
  return found.filter(({ provider }) => {
    const owner = tenantOfLedger(provider);
    return !tenant || owner === undefined || keyOfTenant(owner) === tenant.key;
  });
}
