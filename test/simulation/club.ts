// A right program that uses many features together. Each member's dues must reach the books of their own club, once.
import assert from 'node:assert/strict';
import {
  BreakwaterError,
  type Db,
  defineEntity,
  idempotentWrite,
  p,
  read,
  saga,
  schedule,
  signal,
  standIn,
  standardWebhooks,
  task,
  typed,
  unwrap,
  upstream,
  webhook,
  workflow,
  write,
} from 'breakwater';
import type { SimulationOptions, TestApp } from 'breakwater/testing';
import { z } from 'zod';

const Dues = defineEntity({
  name: 'Dues',
  tableName: 'dues',
  filters: { tenant: { name: 'tenant', cond: ({ id }) => ({ club: id }) } },
  properties: {
    id: p.text().primary(),
    club: p.text(),
    receipt: p.uuid().defaultRaw('gen_random_uuid()'),
    paidAt: p.datetime().defaultRaw('now()'),
    reminded: p.boolean().default(false),
  },
});

const booksStandIn = standIn('books', {
  state: () => ({ entries: new Map<string, { id: string; club: string; void?: boolean }>(), lookUps: 0 }),
  routes: {
    'PUT /entries/{id}': ({ params: { id }, headers, state }) => {
      if (id.endsWith('7 b')) return { status: 402 };
      if (!state.entries.has(id)) state.entries.set(id, { id, club: String(headers.authorization) });
      return { body: { id } };
    },
    'GET /entries/{id}': ({ params, state }) => {
      state.lookUps += 1;
      return state.entries.get(params.id)?.void === undefined && state.entries.has(params.id)
        ? { body: params }
        : { status: 404 };
    },
    'DELETE /entries/{id}': ({ params, state }) => ({
      body: Object.assign(state.entries.get(params.id) ?? {}, { void: true }),
    }),
    'GET /rate': ({ random }) => ({ body: random() }),
  },
});
const books = upstream('books', {
  perTenant: true,
  auth: async ({ tenant, db }) => (await db.query('select pg_sleep(0.002)')) && { authorization: tenant },
  bulkhead: { perSecond: 5 },
  operations: {
    post: write('PUT /entries/{id}', { refusals: { declined: 402 } }),
    find: read('GET /entries/{id}', { nullOn: [404] }),
    cancel: idempotentWrite('DELETE /entries/{id}', { keyLifetime: Infinity }),
    rate: read('GET /rate', { cache: { ttl: '1m' }, hedge: true }),
  },
});

const eventsStandIn = standIn('events', {
  state: () => ({ seen: new Map<unknown, unknown>() }),
  routes: {
    'POST /': ({ headers, body, state }) => ({ status: state.seen.set(headers['webhook-id'], body) && 204 }),
  },
});
const events = upstream('events', {
  perTenant: true,
  endpoint: ({ tenant }) => `https://${tenant}.example.com/`,
  auth: standardWebhooks(() => 'whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0'),
  operations: { send: idempotentWrite('POST', { keyLifetime: Infinity, body: typed<{ id: string }>() }) },
});

const announce = task('announce', {
  key: () => 'in order',
  retry: { attempts: 3 },
  run: async (id: string) => void unwrap(await events.send({ body: { id } })),
});

const postEntry = saga<{ id: string }>('post-entry').call('post', {
  run: ({ id }) => books.post({ id }),
  confirm: ({ id }) => books.find({ id }),
  undo: ({ id }) => books.cancel({ id }),
});

const approved = signal<boolean>('approved');
const pay = workflow(
  'pay',
  async (run, club: string) => {
    await run.step('rate', () => books.rate());
    await Promise.all(
      ['a', 'b'].map((part) => run.child(part, postEntry.workflow, { id: `${run.id} ${part}` } as never)),
    );
    if (
      (await run.patched('approval')) &&
      (await run.waitFor('approval', approved, { key: run.id, timeout: '2d' })) === false
    )
      throw new BreakwaterError('REFUSED', 'The committee said no.');
    await run.transaction('record', (tx) => announce.enqueue(tx, tx.create(Dues, { id: run.id, club }).id));
  },
  { key: (club) => club },
);

const membership = workflow('membership', async (run) => {
  for (let month = 1; ; month += 1) await run.sleep(`month ${month}`, '30d');
});

const votes = webhook('votes', {
  verify: 'github',
  event: z.object({ dues: z.string(), yes: z.boolean() }),
  run: ({ dues, yes }, { db }) => db.unitOfWork((tx) => approved.send(tx, dues, yes)),
});

const remind = schedule('remind', {
  cron: '0 9 * * *',
  run: ({ db }) => db.query(`update dues set reminded = true where paid_at < now() - interval '20 days'`),
});

/** `trace` gets what each history has left behind. */
export function club(trace: unknown[] = []): SimulationOptions {
  const clubs = ['north', 'south'];
  let dbs: Db[];
  const dbOf = (n: number) => dbs[n % 2]!;
  const started = new Set<number>();
  return {
    definitions: [
      Dues,
      books,
      booksStandIn,
      events,
      eventsStandIn,
      announce,
      postEntry,
      approved,
      pay,
      membership,
      votes,
      remind,
    ],
    allow: [membership],
    setup(app) {
      started.clear();
      dbs = clubs.map((id) => app.db.with({ tenant: id, filters: { tenant: { id } } }));
    },
    actions: {
      // This client repeats its id until it has an answer, so its run must exist in the end.
      async pay(_, n) {
        started.add(n);
        while (!(await pay.start(dbOf(n), clubs[n % 2]!, { id: `dues-${n}` }).catch(() => false)));
      },
      payInOwnTransaction: (app, n) =>
        app.within(
          (sql, parameters) => app.db.query(sql, parameters),
          (tx) => pay.enqueue(tx, clubs[n % 2]!, { id: `dues-${n}` }),
          { tenant: clubs[n % 2]!, filters: { tenant: { id: clubs[n % 2] } } },
        ),
      cancel: (_, n) => pay.cancel(dbOf(n - 1), `dues-${n - 1}`),
      vote: (app, n) => app.webhook(votes, { dues: `dues-${n - 1}`, yes: n % 3 > 0 }),
      approve: (app, n) => app.signal(approved, `dues-${n - 1}`, true),
      join: (app, n) => app.run(() => membership.start(dbOf(n), undefined)).then(() => app.skipTime('3d')),
    },
    async check(app: TestApp) {
      const dues = await app.db.query<{ id: string; club: string; reminded: boolean }>('select * from dues');
      const entries = [...app.sandbox.state(booksStandIn).entries.values()].filter((entry) => !entry.void);
      assert.deepEqual(
        entries.map(({ id, club }) => `${id} ${club}`).sort(),
        dues.flatMap(({ id, club }) => [`${id} a ${club}`, `${id} b ${club}`]).sort(),
      );
      assert.equal(app.sandbox.state(eventsStandIn).seen.size, dues.length);
      for (const n of started) assert.notEqual(await pay.get(dbOf(n), `dues-${n}`), null);
      trace.push(dues, await app.db.query('select id, updated_at, random() from breakwater.run'));
      trace.push(app.sandbox.requests('books').map(({ url, arrivedAt }) => `${url} ${arrivedAt}`));
    },
  };
}
