// What a step costs in runs of growing size, and for how long such a run keeps the process from other work.
// Name steps or children to run only those.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import {
  BreakwaterError,
  createBreakwater,
  idempotentWrite,
  signal,
  upstream,
  workflow,
  type WorkflowRun,
} from 'breakwater';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';
import { describeMachine, figure, printTable } from './harness/report.ts';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const [FEW, STEPS, CHILDREN] = values.quick ? [20, 900, 100] : [100, 9_000, 1_000];

interface Job {
  kind: keyof typeof KINDS;
  count: number;
  together: boolean;
  /** What becomes of the run once its steps are done and it has been told to go on. */
  ending: 'return' | 'failure' | 'cancel';
}

const ledger = upstream('ledger', {
  operations: { post: idempotentWrite(async (n: number) => n) },
});
const goOn = signal('go-on');
let undone = 0;

const part = workflow('part', (run, n: number) =>
  run.transaction('book', { run: () => n, undo: () => void (undone += 1) }),
);

const KINDS = {
  step: (run: WorkflowRun, n: number) => run.step(`${n}`, () => n),
  transaction: (run: WorkflowRun, n: number) => run.transaction(`${n}`, () => n),
  call: (run: WorkflowRun, n: number) => run.call(`${n}`, { run: () => ledger.post(n) }),
  child: (run: WorkflowRun, n: number) => run.child(`${n}`, part, n),
};

let onStepsDone = () => {};

const large = workflow('large', async (run, { kind, count, together, ending }: Job) => {
  const numbers = Array.from({ length: count }, (_, n) => n);
  if (together) await Promise.all(numbers.map((n) => KINDS[kind](run, n)));
  else for (const n of numbers) await KINDS[kind](run, n);
  await run.step('report', () => onStepsDone());
  await run.waitFor('go on', goOn, { key: run.id });
  if (ending === 'failure') throw new BreakwaterError('REFUSED', 'The last step has failed.');
});

const cluster = await startPostgresCluster();
const start = () =>
  createBreakwater({
    definitions: [ledger, goOn, part, large],
    environment: { DATABASE_URL: cluster.url, LOG_LEVEL: 'error' },
  });
let breakwater = await start();

/** A stall is the CPU time between two turns of the event loop, so other programs on the machine don't add to it. */
async function measure(work: () => Promise<unknown>) {
  const cpuMs = () => {
    const { user, system } = process.threadCpuUsage();
    return (user + system) / 1000;
  };
  let [turnAt, stallMs] = [cpuMs(), 0];
  const turn = () => {
    const now = cpuMs();
    [turnAt, stallMs] = [now, Math.max(stallMs, now - turnAt)];
  };
  const [began, timer] = [performance.now(), setInterval(turn, 1)];
  await work().finally(() => clearInterval(timer));
  turn();
  return { ms: performance.now() - began, stallMs };
}

async function until(id: string, condition: string) {
  const sql = `select from breakwater.run where reference = $1 and ${condition}`;
  while ((await breakwater.db.query(sql, [id])).length === 0) await setTimeout(5);
}

/** Runs the steps, and then ends the run in a replica that has started afresh and must replay them. */
async function runAndEnd(job: Job) {
  const stepsDone = new Promise<void>((resolve) => (onStepsDone = resolve));
  let id = '';
  const forward = await measure(async () => {
    id = await breakwater.db.unitOfWork((tx) => large.enqueue(tx, job));
    await stepsDone;
    await breakwater.stop();
  });
  breakwater = await start();
  undone = 0;
  const ending = await measure(async () => {
    if (job.ending === 'cancel') await large.cancel(breakwater.db, id);
    else await breakwater.db.unitOfWork((tx) => goOn.send(tx, id));
    await until(id, `status = '${job.ending === 'return' ? 'done' : 'undone'}'`);
  });
  assert.equal(undone, job.ending === 'return' ? 0 : job.count);
  return { forward, ending };
}

async function table(name: string, count: number, endingName: string, jobs: Omit<Job, 'count'>[]) {
  if (positionals.length > 0 && !positionals.includes(name)) return;
  const rows = [];
  for (const job of jobs) {
    await runAndEnd({ ...job, count: FEW });
    const [few, many] = [await runAndEnd({ ...job, count: FEW }), await runAndEnd({ ...job, count })];
    rows.push({
      [name]: `${job.kind}, ${job.together ? 'all at once' : 'in sequence'}${job.ending === 'return' ? '' : `, ${job.ending}`}`,
      [`ms each of ${figure(FEW)}`]: few.forward.ms / FEW,
      [`of ${figure(count)}`]: many.forward.ms / count,
      [`${endingName}, ms each of ${figure(FEW)}`]: few.ending.ms / FEW,
      [`${endingName} of ${figure(count)}`]: many.ending.ms / count,
      'longest stall, ms': Math.max(many.forward.stallMs, many.ending.stallMs),
    });
  }
  console.log();
  printTable(rows);
}

try {
  console.log(describeMachine());
  await table(
    'steps',
    STEPS,
    'replay',
    (['step', 'transaction', 'call'] as const).flatMap((kind) =>
      [false, true].map((together) => ({ kind, together, ending: 'return' as const })),
    ),
  );
  await table('children', CHILDREN, 'undo', [
    { kind: 'child', together: true, ending: 'failure' },
    { kind: 'child', together: false, ending: 'cancel' },
  ]);
} finally {
  await breakwater.stop();
  await cluster.destroy();
}
