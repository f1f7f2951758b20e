// Each trouble in turn, beside traffic that doesn't need the troubled thing. Arguments choose troubles by their ids.
import { once } from 'node:events';
import { join } from 'node:path';
import { startSilentLink } from '../../test/database/silent-link.ts';
import { quantile } from '../harness/load.ts';
import { processUsage } from '../harness/process-usage.ts';
import { describeMachine, printTable } from '../harness/report.ts';
import { shopWith } from '../harness/shop-with.ts';
import { onStage } from '../harness/stage.ts';
import { clientOf, type Outcome } from './clients.ts';
import type { Errand } from './innocents-process.ts';
import { measurePolicies } from './policies.ts';
import { startService } from './service.ts';
import { type Innocent, type Scene, type Trouble, troubles } from './troubles.ts';

const SECONDS = 10;
const CALM_SECONDS = 2;
const MAX_MB = 600;
const isChosen = (id: string) => process.argv.length === 2 || process.argv.includes(id);

function describeCodes(outcomes: readonly Outcome[]) {
  return [...Map.groupBy(outcomes, ({ code }) => code)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([code, { length }]) => `${code} ${Math.round((100 * length) / outcomes.length)}%`)
    .join(', ');
}

await onStage(async (stage) => {
  const project = await shopWith(join(import.meta.dirname, 'project'));
  stage.defer(project.remove);
  const [service, link] = [await startService(), await startSilentLink(stage.databaseUrl)];
  stage.defer(() => link.close());
  const { child: innocents } = await stage.startUpstreams('../troubles/innocents-process.ts');
  const products = await stage.sql(
    `insert into products (name, price, stock)
     select 'Lantern', 1000, case n when 0 then 100 else 1000000 end from generate_series(0, 200) n returning id`,
  );
  const [soldOut, ...inStock] = products.map(({ id }) => id);
  const as = (member: number, query: string) => ({ query, ...stage.authorization(member) });
  const queries: Record<Innocent, (n: number) => string> = {
    product: (n) => `{ product(id: "${inStock[n]}") { name } }`,
    order: (n) => `mutation { placeOrder(productId: "${inStock[n]}") { id } }`,
    points: () => '{ me { pointBalance } }',
    view: (n) => `mutation { viewPost(id: ${10_000 + n}) { id } }`,
    slow: (n) => `{ slow(id: ${n}) }`,
  };

  async function onReplica<T>(
    throughLink: boolean,
    seconds: number,
    work: (scene: Scene, pid: number) => Promise<T>,
  ) {
    const settings = {
      RATES_URL: service.url,
      SCARCE_URL: service.url,
      NODE_OPTIONS: '--max-old-space-size=512',
    };
    const database = throughLink ? { DATABASE_URL: link.url } : {};
    const { origin, port, pid, kill } = await stage.startBreakwater(
      { ...settings, ...database },
      project.root,
    );
    const client = clientOf(origin);
    return work({ stage, service, link, client, port, seconds, soldOut, as }, pid).finally(() =>
      Promise.all([client.close(), kill()]),
    );
  }

  async function measure(trouble: Trouble, scene: Scene, pid: number) {
    const kinds = trouble.innocents;
    const asks = inStock.map((_, n) => as(n, queries[kinds[n % kinds.length]!](n)));
    const askInnocently = async (seconds: number) => {
      const errand: Errand = { origin: `http://127.0.0.1:${scene.port}`, seconds, clients: 20, asks };
      innocents.send(errand);
      return (await once(innocents, 'message'))[0] as Outcome[];
    };
    await askInnocently(CALM_SECONDS);
    const calm = (await askInnocently(CALM_SECONDS)).length / CALM_SECONDS;

    let peakMb = 0;
    const sampling = setInterval(() => (peakMb = Math.max(peakMb, processUsage(pid).megabytes)), 20);
    const [beside, troubled] = await Promise.all([askInnocently(scene.seconds), trouble.cause(scene)]);
    clearInterval(sampling);

    const failed = beside.filter(({ code }) => code !== 'ok');
    const kept = (beside.length - failed.length) / scene.seconds / calm;
    const met =
      failed.length === 0 &&
      kept >= 0.9 &&
      peakMb < MAX_MB &&
      troubled.every(({ code }) => trouble.codes.includes(code));
    if (!met) process.exitCode = 1;
    const timesOf = (outcomes: Outcome[]) => outcomes.map(({ ms }) => ms);
    return {
      trouble: trouble.name,
      'others failed': failed.length > 0 ? `${failed.length}: ${describeCodes(failed)}` : '0',
      'kept %': Math.round(100 * kept),
      'their p99 ms': quantile(timesOf(beside), 0.99),
      'the troubled got': describeCodes(troubled),
      'p50 ms': quantile(timesOf(troubled), 0.5),
      'p99 ms': quantile(timesOf(troubled), 0.99),
      'peak MB': peakMb,
      met: met ? 'yes' : 'NO',
    };
  }

  const rows = [];
  for (const trouble of troubles.filter(({ id }) => isChosen(id))) {
    const { throughLink = false, seconds = SECONDS } = trouble;
    rows.push(await onReplica(throughLink, seconds, (scene, pid) => measure(trouble, scene, pid)));
  }
  console.log(`\n${describeMachine()}\n`);
  if (rows.length > 0) printTable(rows);
  if (!isChosen('policies')) return;
  const figures = await onReplica(false, SECONDS, measurePolicies);
  if (figures.some(({ met }) => !met)) process.exitCode = 1;
  console.log();
  printTable(figures.map((row) => ({ ...row, met: row.met ? 'yes' : 'NO' })));
});
