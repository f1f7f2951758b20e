// The shop's postChanged over WebSockets, beside Mercurius. Needs `npm run prebench`, and over 10,000 open files.
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { graphqlClient } from '../test/support/graphql-client.ts';
import { processUsage } from './harness/process-usage.ts';
import { onStage, type Server, type Stage } from './harness/stage.ts';
import { openSubscribers } from './harness/subscribers.ts';

const { values } = parseArgs({
  options: { work: { type: 'string', default: 'sockets,shared,idle' }, quick: { type: 'boolean' } },
});
const work = values.work.split(',');
const SUBSCRIBERS = 10_000;
const [ROUNDS, CHANGES, IDLE_MS, SAMPLES] = values.quick ? [3, 5, 20_000, 20] : [5, 20, 60_000, 100];
const QUERY = 'subscription ($id: ID!) { postChanged(id: $id) { id title viewCount likeCount } }';

const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b);
const median = (numbers: number[]) => sorted(numbers)[numbers.length >> 1]!;
const rounded = (value: number) => Number(value.toFixed(1));
const view = ({ port }: Server, id: number) =>
  graphqlClient(`http://127.0.0.1:${port}/graphql`)(`mutation { viewPost(id: ${id}) { id } }`);

function subscribersAt(
  stage: Stage,
  { port }: Server,
  sockets: number,
  post: (subscriber: number) => number,
) {
  const variables = (subscriber: number) => ({ id: post(subscriber) });
  const { authorization } = stage;
  return openSubscribers({
    port,
    sockets,
    each: SUBSCRIBERS / sockets,
    query: QUERY,
    variables,
    authorization,
  });
}

/** A change is made only when all have seen the last, so that skipping states wins nothing. */
async function fanOut(stage: Stage, server: Server, sockets: number) {
  await stage.sql('update posts set view_count = 0 where id = 1');
  const clients = await subscribersAt(stage, server, sockets, () => 1);
  let views = 0;
  const change = () =>
    Promise.all([clients.hear(`"viewCount":${(views += 1)},`, SUBSCRIBERS), view(server, 1)]);
  // Mercurius doesn't say when a subscription has begun.
  while (!(await Promise.race([change(), setTimeout(3_000)])));
  const changes = async () => {
    const [began, before] = [performance.now(), processUsage(server.pid)];
    for (let i = 0; i < CHANGES; i += 1) await change();
    const { cpuMicroseconds, megabytes } = processUsage(server.pid);
    const events = CHANGES * SUBSCRIBERS;
    const cpu = (cpuMicroseconds - before.cpuMicroseconds) / events;
    return { rate: (events / (performance.now() - began)) * 1000, cpu, megabytes };
  };
  const rounds = [];
  await changes();
  while (rounds.length < ROUNDS) rounds.push(await changes());
  clients.close();
  await server.stop();
  return {
    'events a second': Math.round(median(rounds.map(({ rate }) => rate))),
    'µs of CPU an event': rounded(median(rounds.map(({ cpu }) => cpu))),
    MB: Math.round(rounds.at(-1)!.megabytes),
  };
}

async function postgresMicroseconds(stage: Stage) {
  const backends = await stage.sql(`select pid from pg_stat_activity where backend_type = 'client backend'`);
  return backends.reduce((sum, { pid }) => sum + processUsage(pid).cpuMicroseconds, 0);
}

async function idle(stage: Stage) {
  const [near, far] = [await stage.startBreakwater(), await stage.startBreakwater()];
  await stage.sql('update posts set view_count = 0 where view_count > 0');
  const clients = await subscribersAt(stage, near, SUBSCRIBERS, (subscriber) => subscriber + 1);
  await setTimeout(5_000);
  const usage = async () =>
    [processUsage(near.pid).cpuMicroseconds, await postgresMicroseconds(stage)] as const;
  const before = await usage();
  await setTimeout(IDLE_MS);
  const [gateway, postgres] = (await usage()).map((used, i) => rounded((used - before[i]!) / IDLE_MS / 10));
  console.table({ [`${SUBSCRIBERS} idle on distinct rows, % of a core`]: { gateway, postgres } });

  let id = 0;
  const timeToSee = async (writer: Server) => {
    const times = [];
    while (times.length < SAMPLES + 5) {
      await setTimeout(Math.random() * 300);
      const heard = clients.hear('"viewCount":1,', 1).then(() => performance.now());
      await view(writer, (id += 1));
      const answered = performance.now();
      times.push(Math.max(0, (await heard) - answered));
    }
    const warm = sorted(times.slice(5));
    return {
      median: rounded(median(warm)),
      p95: rounded(warm[Math.floor(SAMPLES * 0.95)]!),
      longest: rounded(warm.at(-1)!),
    };
  };
  console.table({
    "ms from a mutation's answer to its event, same replica": await timeToSee(near),
    'the same, other replica': await timeToSee(far),
  });
  clients.close();
}

await onStage(async (stage) => {
  for (const [name, sockets] of [
    ['sockets', SUBSCRIBERS],
    ['shared', 100],
  ] as const) {
    if (!work.includes(name)) continue;
    const Breakwater = await fanOut(stage, await stage.startBreakwater(), sockets);
    const Mercurius = await fanOut(stage, await stage.startPeer('mercurius-live.ts', {}), sockets);
    const ratio = Breakwater['events a second'] / Mercurius['events a second'];
    console.log(`${SUBSCRIBERS} subscribers on one row, over ${sockets} sockets: ${ratio.toFixed(2)}×`);
    console.table({ Breakwater, Mercurius });
  }
  if (work.includes('idle')) await idle(stage);
});
