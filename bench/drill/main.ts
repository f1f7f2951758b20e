import { parseArgs } from 'node:util';
import { z } from 'zod';
import { runDrill } from './drill.ts';

const SETTLE_WITHIN_MS = 30_000;

const { values } = parseArgs({
  options: { orders: { type: 'string' }, seed: { type: 'string' }, 'without-look-ups': { type: 'boolean' } },
});
const { data: options, error } = z
  .object({
    orders: z.coerce.number().int().min(100).max(100_000).default(10_000),
    seed: z.coerce.number().int().default(1),
  })
  .safeParse(values);
if (error) {
  console.error(
    `${z.prettifyError(error)}\nUsage: npm run drill -- [--orders 10000] [--seed 1] [--without-look-ups]`,
  );
  process.exit(2);
}

console.log(`${options.orders} orders of two tenants on two replicas, with seed ${options.seed}.`);
const withoutLookUps = values['without-look-ups'] ?? false;
const report = await runDrill({ ...options, withoutLookUps, onProgress: console.log });
const incidents = Object.entries(Object.groupBy(report.incidents, (name) => name));
const rows = [
  ['orders sent', options.orders],
  ['  paid', report.paid],
  ['  cancelled', report.cancelled],
  ['  lost in a failover, and not made again', report.lost],
  ['  out of stock', report.outOfStock],
  ["  refused: the other tenant's product", report.notTheirProduct],
  ["seconds that one replica's clock is ahead", (report.clockAheadMs / 1_000).toFixed(0)],
  ['first answered PENDING', report.answeredPending],
  ['  with a charge that waits for the buyer', report.pendingCharges],
  ...Object.entries(report.cancels).map(([said, count]) => [`cancels that were answered ${said}`, count]),
  ['requests repeated with their key', report.repeats],
  ...incidents.map(([name, all]) => [name, all!.length]),
  ...report.failovers.flatMap(({ lagMs, commits, orders, paid }, index) => [
    [`  failover ${index + 1}: seconds behind`, (lagMs / 1_000).toFixed(1)],
    ['    commits lost', commits],
    ['    whole orders lost', orders],
    ['    PAID statuses lost', paid],
  ]),
  ['lost orders that a repeat made again', report.madeAgain],
  ['findings that reconciliation repaired', report.repaired],
  ['findings left open', report.openFindings],
  ['seconds from recovery to settled', (report.settledMs / 1_000).toFixed(1)],
  ['violations', report.violations.length],
  ...Object.entries(report.controls).map(([name, found]) => [
    `control: ${name}`,
    found.length > 0 ? 'caught' : 'MISSED',
  ]),
];
console.log(
  `\n${rows.map(([name, value]) => String(name).padEnd(44) + String(value).padStart(8)).join('\n')}`,
);
for (const violation of report.violations.slice(0, 20)) console.error(violation);

const lostEnough =
  report.failovers.every(({ orders }) => orders > 0) && report.madeAgain > 0 && report.lost > 0;
if (!lostEnough)
  console.error('The failovers lost too little to prove anything. Run the drill with more orders.');

const passed =
  lostEnough &&
  report.violations.length === 0 &&
  report.settledMs <= SETTLE_WITHIN_MS &&
  Object.values(report.controls).every((found) => found.length > 0);
process.exitCode = passed ? 0 : 1;
