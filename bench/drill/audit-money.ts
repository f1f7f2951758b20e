import { appliedByReference, type Books, ledgersOf } from './audit.ts';

/** Lists money that has moved twice, even if it was given back since, and money that nobody has been told about. */
export async function auditMoney({ query, sandbox }: Pick<Books, 'query' | 'sandbox'>) {
  const orders = new Set((await query('select id from orders')).map(({ id }) => id));
  const findings = await query(`select * from breakwater.finding where status = 'open'`);
  const violations: string[] = [];

  for (const [kind, ledgers] of Object.entries(ledgersOf(sandbox))) {
    for (const [id, { length }] of Map.groupBy(ledgers.flat(), ({ reference }) => reference)) {
      if (length > 1) violations.push(`order ${id} has had ${length} ${kind}`);
    }
    const ofKind = findings.filter(({ reconciliation }) => reconciliation === `reconcile-${kind}`);
    const reported = new Set(ofKind.map(({ reference }) => reference));
    for (const id of appliedByReference(ledgers).keys()) {
      if (!orders.has(id) && !reported.has(id))
        violations.push(`${id} has ${kind}, but no order and no finding`);
    }
  }
  return violations;
}
