import type { EngineContext } from '../engine-context.ts';
import { digest } from '../storage/digest.ts';
import { storableText } from '../storage/stored-value.ts';

const MAX_REFERENCE_LENGTH = 255;

/** One provider's ledger, as one reconciliation sees it. */
export interface LedgerSource {
  readonly reconciliation: string;
  readonly provider: string;
  /** Set if the ledger is that of one tenant's account. */
  readonly tenant?: string;
}

/** The name under which a ledger's mark and findings are stored and shown. A provider's own name holds no space. */
export function ledgerName({ provider, tenant }: LedgerSource): string {
  return tenant === undefined ? provider : `${provider} for ${tenant}`;
}

/** The inverse of `ledgerName`, for the tenant. */
export function tenantOfLedger(name: string): string | undefined {
  return /^\S+ for (.*)$/s.exec(name)?.[1];
}

export interface Finding {
  readonly reference: string;
  readonly problem: string;
  readonly repaired: boolean;
}

const ERASED = 'Its details were erased. Their fingerprint: ';

export const IS_ERASED = `starts_with(problem, '${ERASED}')`;

/** SQL for what is left of an erased problem. Its hash keeps the next reconciliation from storing the same text again. */
export function erasedProblem(problem: string): string {
  return `'${ERASED}' || left(encode(sha256(convert_to(${problem}, 'UTF8')), 'hex'), 16)`;
}

const IS_SAME_PROBLEM = `known.problem in (excluded.problem, ${erasedProblem('excluded.problem')})`;

/** A reference has one finding, its latest. One that an operator dismissed comes back only if it changes. */
export async function recordFindings(
  engine: EngineContext,
  source: LedgerSource,
  findings: readonly Finding[],
): Promise<void> {
  if (findings.length === 0) return;
  const distinct = [...new Map(findings.map((finding) => [asStored(finding.reference), finding]))];
  const changed = await engine.background.query<Finding>(
    `insert into breakwater.finding as known (reconciliation, provider, reference, problem, status)
     select $1, $2, * from unnest($3::text[], $4::text[], $5::text[])
     on conflict (reconciliation, provider, reference) do update
     set problem = case when ${IS_SAME_PROBLEM} then known.problem else excluded.problem end,
       status = excluded.status, updated_at = now()
     where not ${IS_SAME_PROBLEM} or known.status not in (excluded.status, 'dismissed')
     returning reference, problem, status = 'repaired' as repaired`,
    [
      source.reconciliation,
      ledgerName(source),
      distinct.map(([reference]) => reference),
      distinct.map(([, { problem }]) => storableText(problem, 1_000)),
      distinct.map(([, { repaired }]) => (repaired ? 'repaired' : 'open')),
    ],
  );
  for (const finding of changed)
    engine.runtime.events.emit('reconciliation.finding', { ...source, ...finding });
}

/** Resolves the open findings of references that now agree with our records. */
export async function closeFindings(
  engine: EngineContext,
  source: LedgerSource,
  references: readonly string[],
): Promise<void> {
  await engine.background.query(
    `update breakwater.finding set status = 'resolved', updated_at = now()
     where reconciliation = $1 and provider = $2 and reference = any ($3::text[]) and status = 'open'`,
    [source.reconciliation, ledgerName(source), references.map(asStored)],
  );
}

/** A long reference is cut short, and ends in a hash of the whole, so that two references never share a finding. */
export function asStored(reference: string): string {
  if (reference.length <= MAX_REFERENCE_LENGTH) return storableText(reference, MAX_REFERENCE_LENGTH);
  return `${storableText(reference, MAX_REFERENCE_LENGTH)}… ${digest(reference)}`;
}
