// What a hanging points service costs the readers of posts, while 200 members keep asking it for their balances.
import { quantile, runLoad } from './harness/load.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { onStage } from './harness/stage.ts';
import { workloads } from './harness/workloads.ts';

const ROUNDS = 5;
// Short of the read timeout, after which the breaker would open and nothing would hang any more.
const SECONDS = 3;
const ASKING = 200;

await onStage(async (stage) => {
  const { port } = await stage.startBreakwater();
  const { post, points } = workloads(stage);
  const readPosts = () => runLoad(port, 64, SECONDS, post.next);
  const runs: Record<string, Awaited<ReturnType<typeof readPosts>>[]> = {
    'points is idle': [],
    'points hangs': [],
  };
  await runLoad(port, 64, SECONDS, points.next);
  await readPosts();

  for (let round = 0; round < ROUNDS; round++) {
    runs['points is idle']!.push(await readPosts());
    await stage.steer('points', { kind: 'hang' });
    const asking = runLoad(port, ASKING, SECONDS, points.next);
    runs['points hangs']!.push(await readPosts());
    await stage.steer('points');
    await asking;
  }

  const median = (name: string, figure: 'perSecond' | 'p99') =>
    quantile(
      runs[name]!.map((run) => run[figure]),
      0.5,
    );
  console.log(`\n${describeMachine()}, medians of ${ROUNDS} × ${SECONDS} s\n`);
  printTable(
    Object.entries(runs).map(([name, results]) => ({
      while: name,
      'posts/s': median(name, 'perSecond'),
      'kept %': (100 * median(name, 'perSecond')) / median('points is idle', 'perSecond'),
      'p99 ms': median(name, 'p99'),
      failed: results.reduce((sum, { bad }) => sum + bad, 0),
    })),
  );
});
