// One reconciliation run over the charges of paid orders, among which one in a thousand was cancelled too late.
// The sandbox, which gives 50 entries a page, runs in this process and is part of the figures.
import { paymentsStandIn } from '../sandbox/payments.ts';
import { startReferenceApp } from '../test/support/application.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';

const SIZES = [10_000, 100_000].slice(0, process.argv.includes('--quick') ? 1 : 2);

async function measure(entries: number) {
  const cluster = await startPostgresCluster();
  const app = await startReferenceApp({ DATABASE_URL: cluster.url }, { workers: false });
  try {
    await app.db.query(`insert into members (id, name) values ('member-1', 'Demo member');
      insert into products (name, price, stock) values ('Lamp', 500, 0)`);
    const orders = await app.db.query<{ id: string }>(
      `insert into orders (id, buyer_id, product_id, quantity, points, total, status)
       select gen_random_uuid(), 'member-1', 1, 1, 0, 500, case when n % 1000 = 0 then 'CANCELLED' else 'PAID' end
       from generate_series(1, $1::int) n returning id`,
      [entries],
    );
    const { ledger } = app.sandbox!.state(paymentsStandIn);
    for (const { id } of orders) ledger.apply({ reference: id, memberId: 'member-1', amount: 500 });

    const began = performance.now();
    await app.durable!.runSchedule('reconcile-charges');
    const seconds = (performance.now() - began) / 1_000;
    const repaired = ledger.entries.filter(({ status }) => status === 'CANCELLED').length;
    if (repaired !== entries / 1_000)
      throw new Error(`${repaired} entries were repaired, not ${entries / 1_000}.`);
    return {
      entries,
      repaired,
      seconds: Number(seconds.toFixed(2)),
      'entries a second': Math.round(entries / seconds),
      'peak MB': Math.round(process.resourceUsage().maxRSS / 1_024),
    };
  } finally {
    await app.stop();
    await cluster.destroy();
  }
}

const rows = [];
for (const entries of SIZES) rows.push(await measure(entries));
console.table(rows);
