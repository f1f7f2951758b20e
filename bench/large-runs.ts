// What a step costs in runs of growing size, and for how long such a run keeps the process from other work.
// Name steps or children to run only those.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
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
import { describeMachine, printTable } from './harness/report.ts';

const named = process.argv.slice(2);
const FEW = 100;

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

async function table(name: string, endingName: string, jobs: Job[]) {
  if (named.length > 0 && !named.includes(name)) return;
  const rows = [];
  for (const job of jobs) {
    const { kind, count, together, ending } = job;
    await runAndEnd({ ...job, count: FEW });
    const [few, many] = [await runAndEnd({ ...job, count: FEW }), await runAndEnd(job)];
    rows.push({
      [name]: `${kind}, ${together ? 'all at once' : 'in sequence'}${ending === 'return' ? '' : `, ${ending}`}`,
      n: count,
      [`ms each of ${FEW}`]: few.forward.ms / FEW,
      'of n': many.forward.ms / count,
      [`${endingName}, ms each of ${FEW}`]: few.ending.ms / FEW,
      [`${endingName} of n`]: many.ending.ms / count,
      'longest stall, ms': Math.max(many.forward.stallMs, many.ending.stallMs),
    });
  }
  console.log();
  printTable(rows);
}

// The runs that commit once for each step are shorter, because they wait for the disk.
try {
  console.log(describeMachine());
  await table('steps', 'replay', [
    { kind: 'step', count: 9_000, together: false, ending: 'return' },
    { kind: 'step', count: 9_000, together: true, ending: 'return' },
    { kind: 'transaction', count: 3_000, together: false, ending: 'return' },
    { kind: 'transaction', count: 9_000, together: true, ending: 'return' },
    { kind: 'call', count: 3_000, together: false, ending: 'return' },
    { kind: 'call', count: 9_000, together: true, ending: 'return' },
  ]);
  await table('children', 'undo', [
    { kind: 'child', count: 1_000, together: true, ending: 'failure' },
    { kind: 'child', count: 500, together: false, ending: 'cancel' },
  ]);
} finally {
  await breakwater.stop();
  await cluster.destroy();
}
