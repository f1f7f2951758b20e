// A sailing club's office. Each piece of its work follows a script, so that one failover can meet many cases.
import {
  BreakwaterError,
  type Db,
  idempotentWrite,
  read,
  reconciliation,
  schedule,
  signal,
  task,
  upstream,
  workflow,
  type WorkflowRun,
  write,
} from 'breakwater';
import { z } from 'zod';
import { startApplication } from '../../../src/app/application.ts';
import { TestApp } from '../../../src/app/testing/test-app.ts';
import { buildSchema } from '../../../src/gateway/schema/build-schema.ts';
import { ROOT } from '../../support/replica.ts';
import { until } from '../../support/until.ts';

const body = z.object({ who: z.string(), reference: z.string() });
const returns = z.object({ isRefunded: z.boolean() });
const keyed = { idempotencyHeader: 'Idempotency-Key', body, returns };
const find = read('GET /find', { query: body.extend({ of: z.string() }), returns, nullOn: [404] });
const policies = { nothingDone: [503], retry: { retries: 0 }, timeout: { read: '60s' } } as const;

export const bank = upstream('bank', {
  ...policies,
  operations: {
    pay: idempotentWrite('POST /pay', keyed),
    refund: idempotentWrite('POST /refund', { ...keyed, refusals: { notFound: 404 } }),
    find,
    list: read('GET /list', { returns: z.object({ items: z.array(body) }) }),
  },
});

export const post = upstream('post', {
  ...policies,
  operations: {
    stamp: idempotentWrite('POST /stamp', keyed),
    parcel: write('POST /parcel', { body, returns }),
    letter: write('POST /letter', { body, returns }),
    find,
  },
});

export const GIVE_UP_AFTER_MS = 1_500;

/** What the club's code takes from outside its database. */
export const outside = {
  /** May hold a member's work at a step named 'gate'. */
  gate: (_who: string, _step: string): unknown => undefined,
  /** The order in which a step enqueues its jobs. */
  crew: ['ann', 'bob', 'ann'],
};

export interface Script {
  who: string;
  /** Names with spaces between them. A digit at the end tells two of a kind apart. */
  steps: string;
}

export const approved = signal('approved');

/** Makes its writes directly, as a task or a resolver does. */
async function act({ who, steps }: Script, db: Db, reference: string) {
  for (const step of steps.split(' ')) {
    const input = { body: { who, reference } };
    if (step === 'gate') await outside.gate(who, step);
    else if (step === 'enqueue') await db.unitOfWork((tx) => voyage.enqueue(tx, { who, steps: 'pay' }));
    else if (step === 'delegate') await db.unitOfWork((tx) => job.enqueue(tx, { who, steps: 'letter' }));
    else if (step === 'start') await voyage.start(db, { who, steps: 'letter' });
    else {
      const outcome = await (step === 'pay' ? bank.pay(input) : post[step as 'stamp' | 'letter'](input));
      if (outcome.kind !== 'done') throw new BreakwaterError('OUTCOME_UNKNOWN', 'Nobody knows.');
    }
  }
  return 'done';
}

export const job = task<Script>('job', {
  retry: { attempts: 3, delay: 10 },
  concurrency: 50,
  run: (script, { db, id }) => act(script, db, id),
});

function stepsOf(run: WorkflowRun, who: string, name: string): Record<string, () => Promise<unknown>> {
  const body = { who, reference: run.id };
  const giveUpAfter = GIVE_UP_AFTER_MS;
  return {
    pay: () =>
      run.call(name, {
        giveUpAfter,
        run: () => bank.pay({ body }),
        async confirm() {
          const found = await bank.find({ query: { ...body, of: 'pay' } });
          if (found?.isRefunded) throw new BreakwaterError('CONFLICT', 'The payment was refunded.');
          return found;
        },
        undo: () => bank.refund({ body }),
      }),
    parcel: () =>
      run.call(name, {
        giveUpAfter,
        run: () => post.parcel({ body }),
        confirm: () => post.find({ query: { ...body, of: 'parcel' } }),
        undo: () => {},
      }),
    stamp: () => run.call(name, () => post.stamp({ body })),
    letter: () => run.call(name, () => post.letter({ body })),
    gate: () => run.step(name, () => outside.gate(who, name)),
    note: () => run.transaction(name, () => {}),
    wait: () => run.waitFor(name, approved, { key: who }),
    sleep: () => run.sleep(name, '1h'),
    child: () => run.child(name, voyage, { who, steps: 'pay parcel' }),
    delegate: () => run.transaction(name, (tx) => job.enqueue(tx, { who, steps: 'letter' })),
    remind: () => run.transaction(name, (tx) => job.enqueue(tx, { who, steps: 'letter' }, { delay: '1h' })),
    crew: () =>
      run.transaction(name, (tx) =>
        outside.crew.map((member) => job.enqueue(tx, { who: `${who}/${member}`, steps: 'stamp' })),
      ),
  };
}

export const voyage = workflow('voyage', async (run, { who, steps }: Script): Promise<void> => {
  for (const name of steps.split(' ')) await stepsOf(run, who, name)[name.replace(/\d$/, '')]!();
});

const dues = schedule('dues', {
  fixedDelay: '7d',
  initialDelay: '7d',
  run: ({ db }) => act({ who: 'dues', steps: 'gate letter' }, db, 'dues'),
});

const books = reconciliation('books', {
  fixedDelay: '1d',
  initialDelay: '1d',
  upstream: bank,
  list: () => bank.list(),
  identify: ({ reference }) => ({ reference, createdAt: new Date() }),
  compare: () => undefined,
});

const sdl = `type Query { ok: Boolean }
  type Mutation { start(who: String!, steps: String!): String, act(who: String!, steps: String!): String }`;
const resolvers = {
  Query: { ok: () => true },
  Mutation: {
    start: async (_: unknown, script: Script, { db }: any) => (await voyage.start(db, { ...script })).id,
    act: (_: unknown, script: Script, { db }: any) => act(script, db, script.who),
  },
};

export type Club = Awaited<ReturnType<typeof startClub>>;

/** One replica. Without workers it doesn't look at its database by itself. */
export async function startClub(environment: Record<string, string>, workers = true) {
  const project = {
    root: ROOT,
    schema: buildSchema([{ name: 'club.graphql', text: sdl }], [{ name: 'club.ts', resolvers } as never]),
    definitions: [bank, post, voyage, job, approved, dues, books],
  };
  const logs: string[] = [];
  const app = await startApplication(project, {
    workers,
    dataFolder: environment.DATA_DIR,
    logTo: { write: (line: string) => void logs.push(line) },
    environment: {
      NODE_ENV: 'test',
      PORT: '0',
      LOG_LEVEL: 'warn',
      SHUTDOWN_DELAY_MS: '0',
      JWT_SECRET: 's'.repeat(40),
      ...environment,
    },
  });
  // The providers' refusals are part of the scripts, and must not open a breaker.
  await app.fleet.forceBreaker({ upstream: 'bank', mode: 'closed' });
  const [client, durable, { db }] = [new TestApp(app), app.durable!, app];
  const commit = <T>(work: Parameters<typeof db.unitOfWork<T>>[0]) => app.run(() => db.unitOfWork(work));
  const club = {
    app,
    durable,
    logs,
    stop: () => app.stop(),
    status: () => durable.status(),
    /** The member's name is the request's key. */
    request: (field: 'start' | 'act', who: string, steps: string, hasKey = true) =>
      client.request(`mutation ($who: String!, $steps: String!) { ${field}(who: $who, steps: $steps) }`, {
        as: 'purser',
        variables: { who, steps },
        headers: hasKey ? { 'idempotency-key': who } : {},
      }),
    /** The member's name is the run's chosen id. */
    start: (who: string, steps: string) => app.run(() => voyage.start(db, { who, steps }, { id: who })),
    cancel: (who: string) => app.run(() => voyage.cancel(db, who)),
    enqueue: (who: string, steps: string) => commit((tx) => voyage.enqueue(tx, { who, steps }, { id: who })),
    enqueueJob: (who: string, steps: string, delay = 0) =>
      commit((tx) => job.enqueue(tx, { who, steps }, { delay })),
    approve: (who: string) => commit((tx) => approved.send(tx, who, undefined)),
    /** The member's workflows and tasks, and those of their crew. A task that is done is gone. */
    runsOf: (who: string) =>
      db.query<{ id: string; status: string; problem: string }>(
        `select id, case when parked then 'parked' else status end as status, problem
         from breakwater.run where kind in ('workflow', 'task') and input ~ $1 order by created_at`,
        [`"${who}["/]`],
      ),
    /** Waits until none of them can go on by itself, and gives their statuses. */
    async ending(who: string) {
      const statuses = await until(async () => {
        const found = (await club.runsOf(who)).map(({ status }) => status);
        return found.includes('pending') ? undefined : found;
      }, 30_000);
      return statuses.join(' ');
    },
    collectDues: () => until(() => durable.operator.runScheduleNow('dues')),
    duesCollected: () => until(() => durable.operator.lastRunOf('dues'), 30_000),
  };
  return club;
}
