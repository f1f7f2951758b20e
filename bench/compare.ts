// Breakwater beside its peers, on one database, in one run.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Environment } from '../test/support/replica.ts';
import { setBank } from './harness/bank-stage.ts';
import { Scores } from './harness/contest.ts';
import { setOrders } from './harness/order-workloads.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { shopWorkloads } from './harness/shop-workloads.ts';
import { PEER_A, type Row, startDelayedLink } from './harness/site.ts';
import { onStage, type Server, type Stage } from './harness/stage.ts';
import { bankRows, delayedBankRows } from './rows/bank.ts';
import { delayedShopRows } from './rows/delayed-shop.ts';
import { DBOS, delayedOrderRows, orderRows, RESTATE } from './rows/orders.ts';
import { shopRows } from './rows/shop.ts';

const { values: options } = parseArgs({
  options: {
    // Groups or single rows, with commas between them. All by default.
    work: { type: 'string' },
    peers: { type: 'string', default: 'a,b,c,d,e' },
    connections: { type: 'string', default: '64' },
    rounds: { type: 'string', default: '3' },
    seconds: { type: 'string', default: '1.5' },
    // A folder for a profile of each of Breakwater's replicas.
    'cpu-prof': { type: 'string' },
    // Another checkout of this repository, with its packages installed, to run Breakwater from.
    checkout: { type: 'string' },
  },
});

type PeerFiles = Record<string, [name: string, file: string]>;
const SHOP_PEERS: PeerFiles = {
  a: [PEER_A, 'mercurius.ts'],
  b: ['(b) Apollo and MikroORM', 'apollo.ts'],
  c: ['(c) Mercurius, batched by hand', 'mercurius-batched.ts'],
};
const BANK_PEERS: PeerFiles = { a: [PEER_A, 'mercurius-bank.ts'] };
const ORDER_PEERS: PeerFiles = { d: [DBOS, 'dbos.ts'], e: [RESTATE, 'restate.ts'] };

const allRows = [
  ...shopRows,
  ...bankRows,
  ...delayedBankRows,
  ...orderRows,
  ...delayedOrderRows,
  ...delayedShopRows,
];
const wanted = options.work?.split(',');
const unknown = wanted?.find((name) => !allRows.some(({ id, group }) => name === id || name === group));
if (unknown !== undefined) {
  console.error(`There is no work "${unknown}". The groups and their rows are:`);
  for (const [group, rows] of Map.groupBy(allRows, (row) => row.group))
    console.error(`  ${group}: ${rows.map(({ id }) => id).join(', ')}`);
  process.exit(2);
}
const isWanted = ({ id, group }: Row<never>) => !wanted || wanted.includes(id) || wanted.includes(group);

const pace = {
  connections: Number(options.connections),
  rounds: Number(options.rounds),
  seconds: Number(options.seconds),
};
const scores = new Scores();

function profiling(name: string): Environment {
  const folder = options['cpu-prof'];
  if (!folder) return {};
  return {
    NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${JSON.stringify(resolve(folder))} --cpu-prof-name=${name}.cpuprofile`,
  };
}

/** One site runs at a time, so that no replica takes over another's background work. */
async function runSite<Props>(
  stage: Stage,
  name: string,
  rows: Row<Props>[],
  peerFiles: PeerFiles,
  prepare: () => Promise<Props & { environment: Environment; project?: string }>,
) {
  if (!rows.some(isWanted)) return;
  const props = await prepare();
  const breakwater = await stage.startBreakwater(
    { ...props.environment, ...profiling(name), SHUTDOWN_DELAY_MS: '0' },
    props.project,
  );
  const peers = new Map<string, Server>();
  for (const [id, [peer, file]] of Object.entries(peerFiles))
    if (options.peers.split(',').includes(id))
      peers.set(peer, await stage.startPeer(file, props.environment));

  for (const { id, run } of rows.filter(isWanted)) {
    await run({ ...props, stage, scores, pace, breakwater, peers });
    console.error(`${id}: done`);
  }
  await Promise.all([breakwater, ...peers.values()].map((server) => server.stop()));
}

async function runSites(stage: Stage) {
  const work = shopWorkloads(stage);
  let bankSet: ReturnType<typeof setBank> | undefined;

  await runSite(stage, 'shop', shopRows, SHOP_PEERS, async () => ({
    work,
    environment: (await stage.startUpstreams('balances-process.ts')).urls,
  }));
  await runSite(stage, 'bank', bankRows, BANK_PEERS, async () => {
    const bank = await (bankSet ??= setBank(stage));
    return { bank, project: bank.project, environment: { DATABASE_URL: bank.databaseUrl } };
  });
  await runSite(stage, 'delayed-bank', delayedBankRows, BANK_PEERS, async () => {
    const bank = await (bankSet ??= setBank(stage));
    return { bank, project: bank.project, ...(await startDelayedLink(stage, bank.databaseUrl)) };
  });
  await runSite(stage, 'orders', orderRows, ORDER_PEERS, async () => {
    const orders = await setOrders(stage);
    return { orders, environment: orders.environment };
  });
  await runSite(stage, 'delayed-orders', delayedOrderRows, {}, async () => {
    const [orders, link] = [await setOrders(stage), await startDelayedLink(stage, stage.databaseUrl)];
    return { orders, ...link, environment: { ...orders.environment, ...link.environment } };
  });
  await runSite(stage, 'delayed-shop', delayedShopRows, { a: SHOP_PEERS.a! }, async () => ({
    work,
    ...(await startDelayedLink(stage, stage.databaseUrl)),
  }));
}

try {
  await onStage(runSites, options.checkout && resolve(options.checkout));
} finally {
  // A check that fails late doesn't cost the figures before it.
  console.log(
    `\n${describeMachine()}, ${pace.connections} connections, medians of ${pace.rounds} × ${pace.seconds} s`,
  );
  for (const table of [scores.rates, scores.goals].filter(({ length }) => length > 0)) {
    console.log();
    printTable(table);
  }
}
