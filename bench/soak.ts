// How soon a replica is ready, and its memory under a steady mix of all the compared work.
import { parseArgs } from 'node:util';
import { quantile, runLoad } from './harness/load.ts';
import { processUsage } from './harness/process-usage.ts';
import { describeMachine, figure, printTable } from './harness/report.ts';
import { onStage } from './harness/stage.ts';
import { workloads } from './harness/workloads.ts';

const { values: options } = parseArgs({ options: { seconds: { type: 'string', default: '300' } } });
const STARTS = 5;
const SAMPLES = 10;

await onStage(async (stage) => {
  const startsMs = [];
  for (let i = 0; i < STARTS; i++) {
    const startedAt = performance.now();
    const replica = await stage.startBreakwater({ SHUTDOWN_DELAY_MS: '0' });
    startsMs.push(performance.now() - startedAt);
    await replica.stop();
  }
  console.log(
    `\n${describeMachine()}\n\nReady after ${figure(quantile(startsMs, 0.5))} ms, the median of ${STARTS} starts.\n`,
  );

  const { port, pid } = await stage.startBreakwater();
  const { locked: _peersOnly, ...own } = workloads(stage);
  const mix = Object.values(own);
  const seconds = Number(options.seconds) / SAMPLES;
  const rows = [];
  for (let sample = 1, sent = 0; sample <= SAMPLES; sample++) {
    const { perSecond, bad } = await runLoad(port, 64, seconds, () => mix[sent++ % mix.length]!.next());
    rows.push({
      'after s': sample * seconds,
      'requests/s': perSecond,
      failed: bad,
      MB: processUsage(pid).megabytes,
    });
  }
  printTable(rows);
});
