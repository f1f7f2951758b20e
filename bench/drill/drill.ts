import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { graphqlClient } from '../../test/support/graphql-client.ts';
import { until } from '../../test/support/until.ts';
import { auditMoney } from './audit-money.ts';
import { auditTenants } from './audit-tenants.ts';
import { audit } from './audit.ts';
import { planFailovers } from './failover.ts';
import { type Loss, type ReplicatedDatabase, startReplicatedDatabase } from './replicated-database.ts';
import { injectCallFaults, planIncidents } from './faults.ts';
import { Clients, TENANTS } from './clients.ts';
import { startDeployment, type Deployment } from './deployment.ts';

const ORDERS_UNANSWERED_AT_MOST = 128;
const WAIT_FOR_SETTLING_MS = 60_000;

export interface DrillOptions {
  orders: number;
  /** Decides the orders, the faults' dice and the incidents. How they interleave is up to the machine. */
  seed: number;
  /** A control: the replicas don't look a write up before they send it after a failover. */
  withoutLookUps?: boolean;
  onProgress?: (line: string) => void;
}

export async function runDrill(options: DrillOptions) {
  const database = await startReplicatedDatabase();
  const deployment = await startDeployment(database, options);
  try {
    await deployment.startReplicas();
    return await drill(deployment, database, options);
  } finally {
    await deployment.stop();
  }
}

async function drill(
  deployment: Deployment,
  database: ReplicatedDatabase,
  { orders, seed, onProgress = () => {} }: DrillOptions,
) {
  const { sandbox, query } = deployment;
  const clients = new Clients(deployment, ORDERS_UNANSWERED_AT_MOST);
  await clients.openShop(orders);
  const { startingStock, answers, owners, lostForGood, oncePaid, askedToCancel } = clients;
  const books = { query, sandbox, startingStock, answers, owners, lostForGood, oncePaid, askedToCancel };
  const auditAll = async () => [
    ...clients.unexpectedAnswers,
    ...(await audit(books)),
    ...(await auditMoney(books)),
    ...(await auditTenants(books)),
  ];

  const random = seededRandom(seed);
  clients.plan(orders, random);
  const losses: Loss[] = [];
  const onLoss = (loss: Loss) => void losses.push(loss);
  const incidents = [
    ...planIncidents(deployment, orders, random),
    ...planFailovers({ deployment, database, clients, orders, onLoss }),
  ].sort((a, b) => a.at - b.at);
  for (const upstream of ['points', 'payments', 'notifications'] as const)
    injectCallFaults(sandbox, upstream);
  for (const [index, incident] of incidents.entries()) {
    void clients.sendUpTo(incidents.slice(index).find(({ holdsOrders }) => holdsOrders)?.at ?? orders);
    await until(() => clients.sent >= incident.at, 300_000);
    onProgress(`${String(clients.sent).padStart(6)} of ${orders} orders sent: ${incident.name}`);
    await incident.cause();
  }

  await sandbox.heal();
  const recoveredAt = performance.now();
  onProgress('Everything is healthy again. Waiting for the books to agree.');
  await clients.finished();
  while ((await audit(books)).length > 0 && performance.now() - recoveredAt < WAIT_FOR_SETTLING_MS) {
    await setTimeout(500);
  }
  const settledMs = performance.now() - recoveredAt;

  // The books must also stay as they are, through another whole run of each reconciliation.
  await untilReconciledAgain(deployment);
  const clockAheadMs = await measureSkew(deployment);
  await deployment.killReplicas();
  const violations = await auditAll();
  const [counts] = await query(
    `select count(*) filter (where status = 'PAID')::int as paid,
       count(*) filter (where status = 'CANCELLED')::int as cancelled,
       (select count(*)::int from breakwater.finding where status = 'repaired') as repaired,
       (select count(*)::int from breakwater.finding where status = 'open') as "openFindings"
     from orders`,
  );

  const stored = new Set((await query('select id from orders')).map(({ id }) => id));

  const known = new Set(violations);
  const caught = async (plant: (deployment: Deployment) => Promise<void>) => {
    await plant(deployment);
    return (await auditAll()).filter((violation) => !known.has(violation) && known.add(violation));
  };
  const controls = {
    'double charge': await caught(plantDoubleCharge),
    'charge without a finding': await caught(plantUnreportedCharge),
    "other tenant's notification": await caught(plantCrossedNotification),
    "other tenant's stock": await caught(plantCrossedStock),
    "other tenant's order": await caught(plantCrossedOrder),
  };
  return {
    ...(counts as { paid: number; cancelled: number; repaired: number; openFindings: number }),
    lost: new Set(answers.keys()).difference(stored).size,
    outOfStock: clients.outOfStock,
    notTheirProduct: clients.notTheirProduct,
    answeredPending: clients.answeredPending,
    pendingCharges: clients.pendingCharges,
    cancels: clients.cancels,
    repeats: clients.repeats,
    incidents: incidents.map(({ name }) => name),
    failovers: losses.map(({ lagMs, commits, orders, paid }) => ({
      lagMs,
      commits,
      orders: orders.size,
      paid: paid.size,
    })),
    madeAgain: clients.madeAgain.size,
    settledMs,
    violations,
    controls,
    clockAheadMs,
  };
}

async function untilReconciledAgain({ query }: Deployment) {
  const [{ now }] = await query('select now()::text');
  const behind = `select from breakwater.reconciliation_mark where updated_at < '${now}'`;
  await until(async () => (await query(behind)).length === 0);
}

async function measureSkew({ replicas }: Deployment) {
  const askedAt = Date.now();
  return (await graphqlClient(replicas[1]!.url)('{ now }')).data.now - askedAt;
}

// Each of these shows that the audit can fail, by a change behind the application's back.

async function plantDoubleCharge({ sandbox, query }: Deployment) {
  const [charge] = await query(
    `select id as reference, buyer_id as "memberId", total - points as amount
     from orders where status = 'PAID' and total > points limit 1`,
  );
  sandbox.state(paymentsStandIn, 1).ledger.apply(charge);
}

async function plantUnreportedCharge({ sandbox }: Deployment) {
  sandbox.state(paymentsStandIn).ledger.apply({ reference: 'unreported', memberId: 'rich-0', amount: 1 });
}

async function plantCrossedNotification({ sandbox }: Deployment) {
  const [notification] = sandbox.state(notificationsStandIn).delivered.values();
  notification!.text = TENANTS.find((tenant) => tenant !== notification!.text)!;
}

/** As if a cancelled order's item had gone back to the other tenant. */
async function plantCrossedStock({ query }: Deployment) {
  await query(
    `update products set stock = stock + case tenant when '${TENANTS[0]}' then 1 else -1 end
     where id in (select max(id) from products group by tenant)`,
  );
}

async function plantCrossedOrder({ query }: Deployment) {
  await query(
    `update orders set tenant = '${TENANTS[0]}'
     where id = (select id from orders where tenant = '${TENANTS[1]}' and status = 'CANCELLED' limit 1)`,
  );
}

function seededRandom(seed: number) {
  let draws = 0;
  return () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
}
