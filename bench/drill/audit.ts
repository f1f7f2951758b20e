import type { Sandbox } from 'breakwater';
import type { Entry } from '../../sandbox/ledger.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';

export interface Books {
  query: (sql: string) => Promise<any[]>;
  sandbox: Sandbox;
  /** What each product's stock started with, by id. */
  startingStock: ReadonlyMap<string, number>;
  /** The status that a client was given for each order, by id. With it, any other order is a violation. */
  answers?: ReadonlyMap<string, string>;
  /** The orders that a failover lost, and that no client has been given again. Only these may be missing. */
  lostForGood?: ReadonlySet<string>;
  /** The orders whose PAID status a failover lost. Their buyers may have been notified before that. */
  oncePaid?: ReadonlySet<string>;
  /** The orders that a client has asked to cancel. No other order that was once PAID may end as CANCELLED. */
  askedToCancel?: ReadonlySet<string>;
}

/** Holds our tables against the upstreams' own ledgers, and lists every way in which they disagree. */
export async function audit(books: Books) {
  const { query, sandbox, startingStock, answers, lostForGood, oncePaid, askedToCancel } = books;
  const orders = await query('select *, product_id::text as product from orders');
  const ledgers = ledgersOf(sandbox);
  const deductions = appliedByReference(ledgers.deductions);
  const charges = appliedByReference(ledgers.charges);
  const notices = Map.groupBy(sandbox.state(notificationsStandIn).delivered.values(), (n) => n.reference);

  const violations: string[] = [];
  const expectSame = (what: string, found: unknown, wanted: unknown) => {
    const [a, b] = [JSON.stringify(found), JSON.stringify(wanted)];
    if (a !== b) violations.push(`${what}: ${a} instead of ${b}`);
  };

  const sold = new Map<string, number>();
  for (const { id, status, buyer_id: buyer, product, quantity, points, total } of orders) {
    const paid = status === 'PAID';
    if (!paid && status !== 'CANCELLED') {
      violations.push(`order ${id} is still ${status}`);
      continue;
    }
    const moved = (entries: Entry[] = []) =>
      entries.map(({ memberId, amount, status }) => [memberId, amount, status]);
    const owed = (amount: number) => (paid && amount > 0 ? [[buyer, amount, 'APPLIED']] : []);
    expectSame(`deductions of ${status} order ${id}`, moved(deductions.get(id)), owed(points));
    expectSame(`charges of ${status} order ${id}`, moved(charges.get(id)), owed(total - points));
    const notified = notices.get(id)?.map(({ memberId }) => memberId) ?? [];
    const isNotifiable = paid || (notified.length > 0 && oncePaid?.has(id));
    expectSame(`notifications of ${status} order ${id}`, notified, isNotifiable ? [buyer] : []);
    if (paid) sold.set(product, (sold.get(product) ?? 0) + quantity);

    if (oncePaid?.has(id) && !askedToCancel?.has(id)) expectSame(`once PAID order ${id}`, status, 'PAID');
    const answered = answers?.get(id);
    if (answers && !answered) violations.push(`order ${id} was made, but no client was given it`);
    if (answered && answered !== 'PENDING') expectSame(`status of order ${id}`, status, answered);
  }

  const ids = new Set(orders.map(({ id }) => id));
  for (const id of new Set([
    ...deductions.keys(),
    ...charges.keys(),
    ...notices.keys(),
    ...(answers?.keys() ?? []),
  ])) {
    if (ids.has(id)) continue;
    if (!lostForGood?.has(id)) violations.push(`order ${id} is known outside, but doesn't exist`);
    else if (notices.has(id) && !oncePaid?.has(id))
      violations.push(`lost order ${id} was notified, but never paid`);
  }
  for (const { id, stock } of await query('select id::text, stock from products')) {
    if (stock < 0) violations.push(`stock of product ${id} is ${stock}`);
    expectSame(`stock plus sales of product ${id}`, stock + (sold.get(id) ?? 0), startingStock.get(id));
  }
  return violations;
}

/** The entries of each provider. */
export function ledgersOf(sandbox: Sandbox) {
  return {
    deductions: [sandbox.state(pointsStandIn).ledger.entries],
    charges: sandbox.urls.payments!.map(
      (_, provider) => sandbox.state(paymentsStandIn, provider).ledger.entries,
    ),
  };
}

/** A pending charge counts, as it may yet be applied. */
export function appliedByReference(ledgers: Entry[][]) {
  const applied = ledgers.flat().filter(({ status }) => status === 'APPLIED' || status === 'PENDING');
  return Map.groupBy(applied, ({ reference }) => reference);
}
