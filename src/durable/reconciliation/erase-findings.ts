import type { Run } from '../runs/run.ts';
import { keyOfTenant } from '../runs/tenancy.ts';
import type { Queryable } from '../storage/sql.ts';
import { asStored, erasedProblem, IS_ERASED, tenantOfLedger } from './findings.ts';

/** Removes the details of the findings about these workflows. An open finding stays open, because money may rest on it. */
export async function eraseFindings(
  db: Queryable,
  runs: readonly Pick<Run, 'reference' | 'tenant'>[],
): Promise<void> {
  const byReference = Map.groupBy(
    runs.filter(({ reference }) => reference !== null),
    ({ reference }) => asStored(reference!),
  );
  if (byReference.size === 0) return;
  const findings = await db.query<{ id: string; reference: string; provider: string }>(
    'select id, reference, provider from breakwater.finding where reference = any ($1::text[])',
    [[...byReference.keys()]],
  );
  const own = findings.filter(({ reference, provider }) => {
    const owner = tenantKeyOf(provider);
    return byReference
      .get(reference)!
      .some(({ tenant }) => owner === '' || tenant === '' || tenant === owner);
  });
  await eraseWhere(
    db,
    'id = any ($1::uuid[])',
    own.map(({ id }) => id),
  );
}

/** Removes the details of all the findings in one tenant's ledgers. */
export async function eraseFindingsOfTenant(db: Queryable, tenant: string): Promise<void> {
  const ledgers = await db.query<{ provider: string }>('select distinct provider from breakwater.finding');
  const own = ledgers.map(({ provider }) => provider).filter((provider) => tenantKeyOf(provider) === tenant);
  await eraseWhere(db, 'provider = any ($1::text[])', own);
}

async function eraseWhere(db: Queryable, condition: string, values: readonly string[]): Promise<void> {
  if (values.length === 0) return;
  await db.query(
    `update breakwater.finding set problem = ${erasedProblem('problem')} where ${condition} and not ${IS_ERASED}`,
    [values],
  );
}

function tenantKeyOf(ledger: string): string {
  const tenant = tenantOfLedger(ledger);
  return tenant === undefined ? '' : keyOfTenant(tenant);
}
