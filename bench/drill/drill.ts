import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { until } from '../../test/support/until.ts';
import { audit } from './audit.ts';
import { injectFaults, planDisasters } from './mayhem.ts';
import { Shoppers } from './shoppers.ts';
import { setStage, type Stage } from './stage.ts';

const ORDERS_UNANSWERED_AT_MOST = 128;
const WAIT_FOR_SETTLING_MS = 60_000;

export interface DrillOptions {
  orders: number;
  /** Decides the orders, the faults' dice and the disasters. How they interleave is up to the machine. */
  seed: number;
  onProgress?: (line: string) => void;
}

export async function runDrill(options: DrillOptions) {
  const stage = await setStage(options.seed);
  try {
    await stage.startReplicas();
    return await perform(stage, options);
  } finally {
    await stage.strike();
  }
}

async function perform(stage: Stage, { orders, seed, onProgress = () => {} }: DrillOptions) {
  const { sandbox, query } = stage;
  const shoppers = new Shoppers(stage);
  await shoppers.openShop(orders);
  const books = { query, sandbox, startingStock: shoppers.startingStock, answers: shoppers.answers };

  const random = seededRandom(seed);
  const purchases = Array.from({ length: orders }, (_, number) => shoppers.plan(number, random));
  const disasters = planDisasters(stage, orders, random);
  for (const upstream of ['points', 'payments', 'notifications'] as const) injectFaults(sandbox, upstream);
  const shopping = pLimit(ORDERS_UNANSWERED_AT_MOST).map(purchases, (purchase) => purchase());
  for (const disaster of disasters) {
    await until(() => shoppers.sent >= disaster.at, 300_000);
    onProgress(`${String(shoppers.sent).padStart(6)} of ${orders} orders sent: ${disaster.name}`);
    await disaster.strike();
  }

  await sandbox.heal();
  const recoveredAt = performance.now();
  onProgress('Everything is healthy again. Waiting for the books to agree.');
  await shopping;
  while ((await audit(books)).length > 0 && performance.now() - recoveredAt < WAIT_FOR_SETTLING_MS) {
    await setTimeout(500);
  }
  const settledMs = performance.now() - recoveredAt;

  // The books must also stay as they are, through another whole run of each reconciliation.
  await untilReconciledAgain(stage);
  await stage.killReplicas();
  const violations = [...shoppers.surprises, ...(await audit(books))];
  const [counts] = await query(
    `select count(*) filter (where status = 'PAID')::int as paid,
       count(*) filter (where status = 'CANCELLED')::int as cancelled,
       (select count(*)::int from breakwater.finding where status = 'repaired') as repaired,
       (select count(*)::int from breakwater.finding where status = 'open') as "openFindings"
     from orders`,
  );

  await plantDoubleCharge(stage);
  const control = (await audit(books)).filter((violation) => !violations.includes(violation));
  return {
    ...(counts as { paid: number; cancelled: number; repaired: number; openFindings: number }),
    outOfStock: shoppers.outOfStock,
    answeredPending: [...shoppers.answers.values()].filter((status) => status === 'PENDING').length,
    repeats: shoppers.repeats,
    disasters: disasters.map(({ name }) => name),
    settledMs,
    violations,
    control,
  };
}

async function untilReconciledAgain({ query }: Stage) {
  const [{ now }] = await query('select now()::text');
  const behind = `select from breakwater.reconciliation_mark where updated_at < '${now}'`;
  await until(async () => (await query(behind)).length === 0);
}

/** Shows that the audit can fail: charges a paid order again, behind the application's back. */
async function plantDoubleCharge({ sandbox, query }: Stage) {
  const [charge] = await query(
    `select id as reference, buyer_id as "memberId", total - points as amount
     from orders where status = 'PAID' and total > points limit 1`,
  );
  const headers = { 'content-type': 'application/json' };
  await fetch(`${sandbox.urls.payments![1]}/charges`, {
    method: 'POST',
    headers,
    body: JSON.stringify(charge),
  });
}

function seededRandom(seed: number) {
  let draws = 0;
  return () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
}
