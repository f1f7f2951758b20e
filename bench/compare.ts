// Breakwater beside its peers, on one database, in one run.
import { parseArgs } from 'node:util';
import { quantile, runLoad } from './harness/load.ts';
import { processUsage } from './harness/process-usage.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { onStage, type Server, type Stage } from './harness/stage.ts';
import { type Workload, workloads } from './harness/workloads.ts';

const { values: options } = parseArgs({
  options: {
    work: { type: 'string', default: 'post,feed,hot,random,points,typename' },
    peers: { type: 'string', default: 'a,b,c' },
    connections: { type: 'string', default: '64' },
    rounds: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '2' },
  },
});
const WARM_UP_SECONDS = 3;

const PEERS: Record<string, [name: string, file: string]> = {
  a: ['(a) Mercurius', 'mercurius.ts'],
  b: ['(b) Apollo and MikroORM', 'apollo.ts'],
  c: ['(c) Mercurius, batched by hand', 'mercurius-batched.ts'],
};

async function measure(stage: Stage, server: Server, workload: Workload, seconds: number) {
  const views = async () => Number((await stage.sql('select sum(view_count) from posts'))[0].sum);
  // No contender inherits another's dead rows.
  if (workload.countsViews) await stage.sql('vacuum posts');
  const [viewsBefore, before] = [await views(), processUsage(server.pid)];
  const load = await runLoad(server.port, Number(options.connections), seconds, workload.next);
  const after = processUsage(server.pid);

  const added = (await views()) - viewsBefore;
  if (added !== (workload.countsViews ? load.good : 0))
    throw new Error(`${load.good} good answers added ${added} views.`);
  if (load.good === 0) throw new Error(`No answer was correct, such as: ${load.firstBad}`);
  return {
    ...load,
    cpu: (after.cpuMicroseconds - before.cpuMicroseconds) / load.good,
    megabytes: after.megabytes,
  };
}

await onStage(async (stage) => {
  const { urls } = await stage.startUpstreams('balances-process.ts');
  const servers: [name: string, Server][] = [['Breakwater', await stage.startBreakwater(urls)]];
  for (const [name, file] of options.peers.split(',').map((id) => PEERS[id]!))
    servers.push([name, await stage.startPeer(file, urls)]);
  const all = workloads(stage);
  const rows = [];

  for (const id of options.work.split(',') as (keyof typeof all)[]) {
    const entries = servers.flatMap(([name, server]) => [
      { name, server, workload: all[id] },
      ...(id === 'random' && name === PEERS.a![0]
        ? [{ name: `${name}, FOR UPDATE`, server, workload: all.locked }]
        : []),
    ]);
    const runs = entries.map((): Awaited<ReturnType<typeof measure>>[] => []);
    for (let round = 0; round <= Number(options.rounds); round++) {
      for (const [i, { server, workload }] of entries.entries()) {
        const run = await measure(
          stage,
          server,
          workload,
          round === 0 ? WARM_UP_SECONDS : Number(options.seconds),
        );
        if (round > 0) runs[i]!.push(run);
      }
    }

    const median = (i: number, name: 'perSecond' | 'p50' | 'p99' | 'cpu' | 'megabytes') =>
      quantile(
        runs[i]!.map((run) => run[name]),
        0.5,
      );
    const total = (i: number, name: 'good' | 'bad') => runs[i]!.reduce((sum, run) => sum + run[name], 0);
    for (const [i, { name }] of entries.entries()) {
      rows.push({
        work: i === 0 ? all[id].name : '',
        server: name,
        'requests/s': median(i, 'perSecond'),
        'Breakwater is': i === 0 ? '' : `${(median(0, 'perSecond') / median(i, 'perSecond')).toFixed(2)}×`,
        'p50 ms': median(i, 'p50'),
        'p99 ms': median(i, 'p99'),
        'CPU µs': median(i, 'cpu'),
        MB: median(i, 'megabytes'),
        failed:
          total(i, 'bad') === 0
            ? '0'
            : `${((100 * total(i, 'bad')) / (total(i, 'bad') + total(i, 'good'))).toFixed(1)}%`,
      });
    }
    console.error(`${all[id].name}: done`);
  }
  console.log(
    `\n${describeMachine()}, ${options.connections} connections, medians of ${options.rounds} × ${options.seconds} s\n`,
  );
  printTable(rows);
});
