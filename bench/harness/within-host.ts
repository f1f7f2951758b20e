// A service's process with a workflow engine inside it, which measures itself for bench/within.ts.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';

export interface Sale {
  id: string;
  lines: { item: string; note: string; cents: number }[];
}

/** Its workflow calls `onStart`, adds the sale's lines up in one step, and runs `RECORD` in a second. */
export interface Engine {
  enqueue(client: pg.PoolClient, sale: Sale): Promise<unknown>;
  /** SQL for the engine's own record: one row for each workflow, with a boolean `done`. */
  workflows: string;
  /** How often an idle engine looks for work. */
  pollMs: number;
}

export interface Job {
  /** For `cost`, the engine must run nothing, so that only the caller's transaction is timed. */
  measure: keyof typeof MEASURES;
  /** Each line is about 100 bytes of JSON. */
  lines: number;
  count: number;
}

const CALLERS = 10;
const LATE_COMMIT_MS = 1_000;

export const RECORD = 'update sale set total = $2 where id = $1';
export const totalOf = ({ lines }: Sale) => lines.reduce((sum, { cents }) => sum + cents, 0);

let started = () => {};
export const onStart = () => started();

async function createShop(engine: Engine, job: Job) {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: CALLERS });
  await pool.query('create table sale (id uuid primary key, total int)');
  // Random text, because PostgreSQL would compress a repeated one to nothing.
  const lines = Array.from({ length: job.lines }, () => ({
    item: randomUUID(),
    note: randomUUID(),
    cents: 1,
  }));
  let enqueued = 0;

  /** Returns the time at which it sent COMMIT. Either engine may do work during that statement. */
  async function sell({ enqueues = true, openMs = 0 } = {}) {
    const [client, id] = [await pool.connect(), randomUUID()];
    await client.query('begin');
    await client.query('insert into sale (id) values ($1)', [id]);
    if (enqueues) await engine.enqueue(client, { id, lines });
    if (openMs > 0) await setTimeout(openMs);
    const committingAt = performance.now();
    await client.query('commit');
    client.release();
    if (enqueues) enqueued += 1;
    return committingAt;
  }

  const count = async (rows: string) => (await pool.query(`select count(*)::int from ${rows}`)).rows[0].count;
  const workflows = `(${engine.workflows}) as workflows`;
  return {
    sell,
    async allDone() {
      while ((await count(`${workflows} where done`)) < enqueued) await setTimeout(20);
    },
    async check(ran: boolean) {
      assert.equal(await count(workflows), enqueued);
      assert.equal(await count(`sale where total = ${job.lines}`), ran ? enqueued : 0);
    },
  };
}

type Shop = Awaited<ReturnType<typeof createShop>>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Transactions with and without a workflow take turns, so that both meet the same disk and the same noise. */
async function cost({ sell }: Shop, count: number) {
  const [plain, enqueuing]: [number[], number[]] = [[], []];
  for (let i = 0; i < count * 2; i += 1)
    for (const enqueues of [false, true]) {
      const began = performance.now();
      await sell({ enqueues });
      (enqueues ? enqueuing : plain).push(performance.now() - began);
    }
  // The first half is the warm-up.
  return { withoutMs: median(plain.slice(count)), withMs: median(enqueuing.slice(count)) };
}

async function delay(shop: Shop, count: number, { pollMs }: Engine) {
  async function sample(openMs: number) {
    const delays: number[] = [];
    for (let i = 0; i < count; i += 1) {
      await shop.allDone();
      // A commit right after the previous start would always have just missed a poll.
      await setTimeout(Math.random() * pollMs);
      const start = new Promise<number>((resolve) => (started = () => resolve(performance.now())));
      const committingAt = await shop.sell({ openMs });
      delays.push((await start) - committingAt);
    }
    return delays;
  }
  await runMany(shop, count * 10);
  const [prompt, late] = [await sample(0), await sample(LATE_COMMIT_MS)];
  await shop.allDone();
  return {
    promptMs: median(prompt),
    longestPromptMs: Math.max(...prompt),
    lateMs: median(late),
    longestLateMs: Math.max(...late),
  };
}

async function runMany(shop: Shop, count: number) {
  let [unsold, unstarted] = [count, count];
  const allStarted = new Promise<void>((resolve) => {
    started = () => {
      if ((unstarted -= 1) === 0) resolve();
    };
  });
  await Promise.all(
    Array.from({ length: CALLERS }, async () => {
      while ((unsold -= 1) >= 0) await shop.sell();
    }),
  );
  // Asking the database any earlier would take time from the engine.
  await allStarted;
  await shop.allDone();
}

async function rate(shop: Shop, count: number) {
  await runMany(shop, count / 2);
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  await runMany(shop, count);
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    perSecond: (count * 1000) / (performance.now() - began),
    cpuMicroseconds: (user + system) / count,
  };
}

const MEASURES = { cost, delay, rate };
export type Figures<Measure extends Job['measure']> = Awaited<ReturnType<(typeof MEASURES)[Measure]>>;

/** Does the job in this process's first argument, sends the figures to the parent, and exits. */
export async function host(start: (options: { workers: boolean }) => Promise<Engine>) {
  const job: Job = JSON.parse(process.argv[2]!);
  const workers = job.measure !== 'cost';
  const engine = await start({ workers });
  const shop = await createShop(engine, job);
  const figures = await MEASURES[job.measure](shop, job.count, engine);
  await shop.check(workers);
  process.send!(figures, () => process.exit());
}
