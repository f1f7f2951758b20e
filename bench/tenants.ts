// Whether one tenant's trouble delays the others. Each row times the small tenants alone, and then beside the trouble.
// With --million: the same behind a backlog of a million tasks, and what taking a task costs there.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { idempotentWrite, type Task, task, unwrap, upstream } from 'breakwater';
import pg from 'pg';
import { type Application, startApplication } from '../src/app/application.ts';
import { keyOfTenant } from '../src/durable/runs/tenancy.ts';
import { buildSchema } from '../src/gateway/schema/build-schema.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';
import { quantile } from './harness/load.ts';
import { printTable } from './harness/report.ts';

const CALLS_PER_SECOND = 5;
const ANSWER_MS = 50;
const WORK_MS = 150;
/** The trouble is well under way when the small tenants come. */
const HEAD_START_MS = 1_000;
const RATE_OVER_MS = 5_000;

/** The provider limits each account's calls in any second, and has two accounts that are broken. */
const callTimes = new Map<string, number[]>();
const provider = createServer((request, response) => {
  const account = request.headers.authorization!;
  if (account === 'hanging') return;
  if (account === 'failing') return void response.writeHead(500).end();
  const now = performance.now();
  const recent = (callTimes.get(account) ?? []).filter((time) => time > now - 1_000);
  if (request.url === '/entries' && recent.length >= CALLS_PER_SECOND)
    return void response.writeHead(429, { 'retry-after': '1' }).end();
  callTimes.set(account, [...recent, now]);
  void setTimeout(ANSWER_MS).then(() => response.writeHead(204).end());
});

const perTenant = { perTenant: true, auth: ({ tenant }: any) => ({ authorization: tenant }) } as const;
const books = upstream('books', {
  ...perTenant,
  bulkhead: { perSecond: CALLS_PER_SECOND },
  operations: { post: idempotentWrite('POST /entries') },
});
const hooks = upstream('hooks', { ...perTenant, operations: { send: idempotentWrite('POST /events') } });

let onDone = (_tenant: string): void => {};
const taskOf = (name: string, work: () => unknown) =>
  task<string>(name, {
    retry: { attempts: Infinity },
    async run(tenant) {
      await work();
      onDone(tenant);
    },
  });
const book = taskOf('book', async () => unwrap(await books.post()));
const notify = taskOf('notify', async () => unwrap(await hooks.send()));
const compute = taskOf('compute', () => setTimeout(WORK_MS));
const noop = taskOf('noop', () => {});

const cluster = await startPostgresCluster();
const client = new pg.Client(cluster.url);
await client.connect();
await once(provider.listen(0, '127.0.0.1'), 'listening');

/** A new replica for each measurement, so that none inherits a breaker's state or a backlog. */
async function withReplica<Result>(measure: (app: Application) => Promise<Result>): Promise<Result> {
  const url = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
  const schema = buildSchema(
    [{ name: 'empty.graphql', text: 'type Query { ok: Boolean }' }],
    [{ name: 'empty.ts', resolvers: { Query: { ok: () => true } } as never }],
  );
  const app = await startApplication(
    { schema, definitions: [books, hooks, book, notify, compute, noop] },
    {
      throwaway: true,
      environment: {
        NODE_ENV: 'test',
        PORT: '0',
        LOG_LEVEL: 'silent',
        SHUTDOWN_DELAY_MS: '0',
        JWT_SECRET: 's'.repeat(40),
        DATABASE_URL: cluster.url,
        BOOKS_URL: url,
        HOOKS_URL: url,
      },
    },
  );
  try {
    return await measure(app);
  } finally {
    provider.closeAllConnections();
    await app.stop();
    await client.query('truncate breakwater.run, breakwater.entry');
  }
}

function enqueue(app: Application, job: Task<string>, tenant: string, count: number, delay = 0) {
  return app.run(() =>
    app.db.with({ tenant }).unitOfWork((tx) => {
      for (let n = 0; n < count; n += 1) job.enqueue(tx, tenant, { delay });
    }),
  );
}

/** From before the enqueuing until the last of the small tenants' tasks has done its work. */
async function timeSmall(app: Application, job: Task<string>, tenants: number, each: number) {
  const { promise: done, resolve } = Promise.withResolvers<void>();
  let left = tenants * each;
  onDone = (tenant) => {
    if (tenant.startsWith('small')) left -= 1;
    if (left === 0) resolve();
  };
  const began = performance.now();
  await Promise.all(Array.from({ length: tenants }, (_, n) => enqueue(app, job, `small-${n}`, each)));
  await done;
  return performance.now() - began;
}

/** Copies one task, and makes all copies due in one commit. */
async function addBacklog(app: Application, job: Task<string>, count: number, tenants: number) {
  await enqueue(app, job, 'big', 1, 86_400_000);
  const keys = Array.from({ length: tenants }, (_, n) => keyOfTenant(`big-${n}`));
  await client.query(
    `insert into breakwater.run select copy.* from breakwater.run, generate_series(1, $1) as n,
       jsonb_populate_record(run, jsonb_build_object('id', gen_random_uuid(), 'ready', true, 'tenant', ($2::text[])[1 + n % $3],
         'due_at', now() - interval '1 hour' + n * interval '1 ms')) as copy
     where run.kind = 'task'`,
    [count, keys, tenants],
  );
}

interface Trouble {
  readonly name: string;
  readonly cause: (app: Application) => Promise<unknown>;
  readonly small: [job: Task<string>, tenants: number, each: number];
  readonly tries: number;
}

async function compare({ name, cause, small, tries }: Trouble) {
  async function time(app: Application) {
    await setTimeout(HEAD_START_MS);
    const times: number[] = [];
    while (times.length < tries) {
      times.push(await timeSmall(app, ...small));
      await setTimeout(100 + Math.random() * 200);
    }
    return times;
  }
  const alone = await withReplica(time);
  const beside = await withReplica((app) => cause(app).then(() => time(app)));
  const [usual, troubled] = [quantile(alone, 0.5), quantile(beside, 0.5)];
  return {
    trouble: name,
    'alone, ms': usual,
    'beside it, ms': troubled,
    ratio: troubled / usual,
    'the first, ms': beside[0]!,
    'the worst, ms': Math.max(...beside),
  };
}

const TROUBLES: Trouble[] = [
  {
    name: '1,539 rate-limited entries; 19 tenants book 19 each',
    cause: (app) => enqueue(app, book, 'big', 1_539),
    small: [book, 19, 19],
    tries: 1,
  },
  {
    name: '200 calls to an endpoint that answers 500; one tenant makes 5',
    cause: (app) => enqueue(app, notify, 'failing', 200),
    small: [notify, 1, 5],
    tries: 9,
  },
  {
    name: '200 calls to an endpoint that hangs; one tenant makes 5',
    cause: (app) => enqueue(app, notify, 'hanging', 200),
    small: [notify, 1, 5],
    tries: 9,
  },
  {
    name: `600 tasks of ${WORK_MS} ms; one tenant has 1`,
    cause: (app) => enqueue(app, compute, 'big', 600),
    small: [compute, 1, 1],
    tries: 9,
  },
];

function rateWith(count: number, tenants: number) {
  return withReplica(async (app) => {
    await addBacklog(app, noop, count, tenants);
    const { promise: started, resolve } = Promise.withResolvers<void>();
    let done = 0;
    onDone = () => {
      done += 1;
      if (done === count / 100) resolve();
    };
    await started;
    const [began, before] = [performance.now(), done];
    while (done < count && performance.now() < began + RATE_OVER_MS) await setTimeout(5);
    return {
      backlog: count,
      tenants,
      'tasks a second': ((done - before) / (performance.now() - began)) * 1_000,
    };
  });
}

try {
  if (process.argv.includes('--million')) {
    const cause = (app: Application) => addBacklog(app, compute, 1_000_000, 1);
    const name = `a million tasks of ${WORK_MS} ms; one tenant has 1`;
    printTable([await compare({ name, cause, small: [compute, 1, 1], tries: 9 })]);
    const rates = [];
    for (const count of [20_000, 1_000_000])
      for (const tenants of [1, 10_000]) rates.push(await rateWith(count, tenants));
    printTable(rates);
  } else {
    const rows = [];
    for (const trouble of TROUBLES) rows.push(await compare(trouble));
    printTable(rows);
  }
} finally {
  provider.close();
  await client.end();
  await cluster.destroy();
}
