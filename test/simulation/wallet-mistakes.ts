// More mistakes and their right twins, in a service for wallets, payouts and room bookings.
import assert from 'node:assert/strict';
import { makeExecutableSchema } from '@graphql-tools/schema';
import {
  BreakwaterError,
  type Context,
  type Db,
  idempotentWrite,
  read,
  signal,
  standIn,
  task,
  unwrap,
  upstream,
  webhook,
  workflow,
  write,
} from 'breakwater';
import type { SimulationOptions, TestApp } from 'breakwater/testing';
import { z } from 'zod';
import type { Mistake } from './mistake.ts';

const Transfer = z.object({ reference: z.string(), account: z.string().optional() });
type Transfer = z.infer<typeof Transfer>;

/** What happens to a transfer depends on its account. */
const railStandIn = standIn('rail', {
  webhook: { scheme: 'standard-webhooks' },
  state: () => ({ sent: [] as Transfer[], keys: new Set<unknown>(), bounced: new Set<string>() }),
  routes: {
    'POST /transfers': ({ body, headers, state, sendWebhook }) => {
      const { reference, account } = body as Transfer;
      const key = headers['idempotency-key'];
      if (account === 'closed') return { status: 422 };
      if (key !== undefined && state.keys.has(key)) return { body };
      state.keys.add(key);
      if (account === 'bouncing') state.bounced.add(reference);
      else state.sent.push({ reference });
      if (account === 'bouncing' || account === 'slow') sendWebhook({ reference, paid: account === 'slow' });
      if (account === 'chatty')
        for (const id of ['a', 'b']) sendWebhook({ reference, paid: true }, { id: reference + id });
      return { body };
    },
    'GET /transfers/{reference}': ({ params, state }) =>
      state.sent.some(({ reference }) => reference === params.reference) ? { body: params } : { status: 404 },
    'DELETE /transfers/{reference}': ({ params, state }) => {
      state.sent = state.sent.filter(({ reference }) => reference !== params.reference);
      return {};
    },
  },
});
const rail = upstream('rail', {
  operations: {
    send: write('POST /transfers', { body: Transfer, refusals: { closed: 422 } }),
    sendOnce: idempotentWrite('POST /transfers', { body: Transfer, refusals: { closed: 422 } }),
    find: read('GET /transfers/{reference}', { nullOn: [404] }),
    recall: idempotentWrite('DELETE /transfers/{reference}', { keyLifetime: Infinity }),
  },
});

const transfer = (reference: string, account?: string) => ({
  run: () => rail.sendOnce({ body: { reference, account } }),
  confirm: () => rail.find({ reference }),
  undo: () => rail.recall({ reference }),
});
const book = (db: Pick<Db, 'query'>, id: string) => db.query('insert into entries values ($1)', [id]);
const bookOnce = (db: Pick<Db, 'query'>, id: string) =>
  db.query('insert into entries select $1 except select id from entries', [id]);
const entriesOf = async ({ db }: TestApp) =>
  (await db.query<{ id: string }>('select id from entries')).map(({ id }) => id);

async function booksMatch(app: TestApp) {
  const sent = app.sandbox.state(railStandIn).sent.map(({ reference }) => reference);
  const booked = await entriesOf(app);
  assert.ok(`${sent.toSorted()}` === `${booked.toSorted()}`, `Sent ${sent.length}, booked ${booked.length}.`);
}

/** Clients also do things that have nothing to do with the mistake, and that have many places for faults. */
const routine = workflow('routine', async (run) => {
  await run.call('send', transfer(run.id));
  await run.transaction('book', (tx) => book(tx, run.id));
});

function program(
  definitions: NonNullable<SimulationOptions['definitions']>,
  actions: SimulationOptions['actions'],
  more?: Partial<SimulationOptions>,
): SimulationOptions {
  return {
    definitions: [rail, railStandIn, routine, ...definitions],
    setup: ({ db }) =>
      db.query(`create table entries (id text);
        create table wallets as select 0 as balance;
        create table holds (id text, until timestamptz)`),
    actions: { ...actions, routine: (app, n) => routine.start(app.db, undefined, { id: `routine-${n}` }) },
    check: booksMatch,
    ...more,
  };
}

const RailEvent = z.object({ reference: z.string(), paid: z.boolean() });

export const walletMistakes: Record<string, Mistake> = {
  "a wait's timeout taken for success": {
    says: /the webhook rail is (lost|held up)[^]*times out at 'settlement'[^]*Sent 0, booked 1/,
    program(wrong) {
      const settlement = signal<{ paid: boolean }>('settlement');
      const events = webhook('rail', {
        verify: 'standard-webhooks',
        event: RailEvent,
        run: ({ reference, paid }, { db }) => db.unitOfWork((tx) => settlement.send(tx, reference, { paid })),
      });
      const payout = workflow('payout', async (run, account: string) => {
        await run.call('send', transfer(run.id, account));
        if (account !== 'plain') {
          const settled = await run.waitFor('settlement', settlement, { key: run.id, timeout: '2h' });
          if (wrong ? settled?.paid === false : !settled?.paid)
            throw new BreakwaterError('BOUNCED', 'It bounced.');
        }
        await run.transaction('book', (tx) => book(tx, run.id));
      });
      const accountOf = (n: number) =>
        ['plain', 'slow', 'plain', 'slow', 'plain', 'plain', 'bouncing'][n % 7]!;
      return program([settlement, events, payout], {
        pay: (app, n) => payout.start(app.db, accountOf(n), { id: `payout-${n}` }),
      });
    },
  },

  'a field that an old message lacks': {
    says: /'receipt' is a dead letter. TypeError: Cannot read properties of undefined \(reading 'name'\)/,
    program(wrong) {
      const receipt = task('receipt', {
        retry: { attempts: 2 },
        run: async ({ owner }: { owner?: { name: string } }) =>
          void (wrong ? owner!.name : owner?.name)?.trim(),
      });
      return program([receipt], { send: ({ db }) => db.unitOfWork((tx) => receipt.enqueue(tx, {})) });
    },
  },

  'a call with no undo before a step that may be refused': {
    isExtra: true,
    says: /Sent 1, booked 0|is parked/,
    program(wrong) {
      const split = workflow('split', async (run, account: string) => {
        const { undo, ...fee } = transfer(`${run.id} fee`);
        await run.call('fee', wrong ? fee : { ...fee, undo });
        await run.call('rest', transfer(run.id, account));
        await run.transaction('book', (tx) => book(tx, run.id).then(() => book(tx, `${run.id} fee`)));
      });
      return program([split], {
        pay: (app, n) => split.start(app.db, n % 5 === 0 ? 'closed' : 'open', { id: `split-${n}` }),
      });
    },
  },

  'a refund with a fresh key on each try': {
    isExtra: true,
    says: /Sent 2, booked 1/,
    program(wrong) {
      const refund = task('refund', {
        retry: { attempts: 10 },
        idempotent: true,
        async run(reference: string, { db }) {
          unwrap(
            await rail.sendOnce(
              { body: { reference } },
              { idempotencyKey: wrong ? crypto.randomUUID() : reference },
            ),
          );
          await bookOnce(db, reference);
        },
      });
      return program([refund], {
        refund: (app, n) => app.db.unitOfWork((tx) => refund.enqueue(tx, `refund-${n}`)),
      });
    },
  },

  'a webhook handler that books one payment twice under two event ids': {
    isExtra: true,
    says: /Sent 1, booked 3/,
    program(wrong) {
      const events = webhook('rail', {
        verify: 'standard-webhooks',
        event: RailEvent,
        run: ({ reference }, { db }) => (wrong ? book : bookOnce)(db, reference),
      });
      const topUp = task('top-up', {
        retry: { attempts: 10 },
        async run(reference: string, { db }) {
          unwrap(
            await rail.sendOnce({
              body: { reference, account: reference.endsWith('3') ? 'chatty' : 'plain' },
            }),
          );
          await bookOnce(db, reference);
        },
      });
      return program([events, topUp], {
        topUp: (app, n) => app.db.unitOfWork((tx) => topUp.enqueue(tx, `top-up-${n}`)),
      });
    },
  },

  'a read-modify-write over two transactions': {
    isExtra: true,
    says: /The balance is 1 after 2 deposits/,
    program(wrong) {
      const balanceIn = async (db: Pick<Db, 'query'>) =>
        (await db.query<{ balance: number }>('select balance from wallets for update'))[0]!.balance;
      const deposit = workflow('deposit', async (run) => {
        const seen = await run.transaction('read', balanceIn);
        await run.transaction('write', async (tx) => {
          await tx.query('update wallets set balance = $1', [(wrong ? seen : await balanceIn(tx)) + 1]);
          await tx.query('insert into holds values ($1)', [run.id]);
        });
      });
      return program(
        [deposit],
        { deposit: (app, n) => deposit.start(app.db, undefined, { id: `deposit-${n}` }) },
        {
          async check({ db }) {
            const [balance, { length }] = [await balanceIn(db), await db.query('select from holds')];
            assert.ok(balance === length, `The balance is ${balance} after ${length} deposits.`);
          },
        },
      );
    },
  },

  'a task that is said to be safe to run again, and is not': {
    isExtra: true,
    says: /Sent 1, booked 2/,
    program(wrong) {
      const payout = task('payout', {
        retry: { attempts: 10 },
        idempotent: true,
        async run(reference: string, { db }) {
          unwrap(await rail.sendOnce({ body: { reference } }, { idempotencyKey: reference }));
          await (wrong ? book : bookOnce)(db, reference);
        },
      });
      return program([payout], {
        pay: (app, n) => app.db.unitOfWork((tx) => payout.enqueue(tx, `payout-${n}`)),
      });
    },
  },

  'a mutation that ignores the id which its client repeats': {
    isExtra: true,
    says: /One withdrawal was paid 2 times/,
    program(wrong) {
      const withdraw = workflow('withdraw', (run, id: string) =>
        run.call('send', transfer(`${id} ${run.id}`)),
      );
      const schema = makeExecutableSchema({
        typeDefs: 'type Query { ok: Boolean } type Mutation { withdraw(id: ID!): Boolean }',
        resolvers: {
          Query: { ok: () => true },
          Mutation: {
            withdraw: (_, { id }, { db }: Context) =>
              withdraw.start(db, id, wrong ? {} : { id }).then(() => true),
          },
        },
      });
      const ask = (app: TestApp, n: number) =>
        app.request(`mutation { withdraw(id: "w${n}") }`, { as: 'owner' });
      return program(
        [withdraw],
        { withdraw: (app, n) => ask(app, n).catch(() => ask(app, n)) },
        {
          schema,
          check(app) {
            const { sent } = app.sandbox.state(railStandIn);
            for (const { length } of Map.groupBy(sent, ({ reference }) => reference.split(' ')[0]).values())
              assert.ok(length === 1, `One withdrawal was paid ${length} times.`);
          },
        },
      );
    },
  },

  'an expiry that ignores a jump in time': {
    isExtra: true,
    says: /pass[^]*An expired hold was confirmed/,
    program: (wrong) =>
      program(
        [],
        {
          hold: ({ db }, n) =>
            db.query(`insert into holds values ($1, now() + interval '2 days')`, [`hold-${n}`]),
          confirm: ({ db }) =>
            db.query(`insert into entries select case when until < now() then 'late' else id end from holds
              where ${wrong} or until >= now()`),
        },
        {
          check: async (app) =>
            assert.ok(!(await entriesOf(app)).includes('late'), 'An expired hold was confirmed.'),
        },
      ),
  },

  'a rate that is used after it has expired during an outage': {
    isExtra: true,
    says: /A stale rate was booked/,
    program(wrong) {
      const exchange = workflow('exchange', async (run) => {
        const quotedAt = await run.step('quote', Date.now);
        await run.call('send', transfer(run.id));
        await run.transaction('book', (tx) => {
          const isStale = Date.now() > quotedAt + 900_000;
          if (isStale && !wrong) throw new BreakwaterError('STALE', 'The rate has expired.');
          return book(tx, isStale ? 'stale' : run.id);
        });
      });
      return program(
        [exchange],
        { exchange: (app, n) => exchange.start(app.db, undefined, { id: `exchange-${n}` }) },
        {
          check: async (app) =>
            assert.ok(!(await entriesOf(app)).includes('stale'), 'A stale rate was booked.'),
        },
      );
    },
  },

  'a task that is enqueued after its commit': {
    isExtra: true,
    says: /Sent 0, booked 1/,
    program(wrong) {
      const send = task('send', {
        retry: { attempts: 10 },
        run: async (reference: string) => void unwrap(await rail.sendOnce({ body: { reference } })),
      });
      const pay = async ({ db }: TestApp, n: number) => {
        await db.unitOfWork((tx) =>
          book(tx, `payout-${n}`).then(() => wrong || send.enqueue(tx, `payout-${n}`)),
        );
        if (wrong) await db.unitOfWork((tx) => send.enqueue(tx, `payout-${n}`));
      };
      return program([send], { pay });
    },
  },

  'an undo of a transaction that restores an old balance': {
    isExtra: true,
    says: /The balance is/,
    program(wrong) {
      const spend = workflow('spend', async (run, account: string) => {
        await run.transaction('debit', {
          run: async (tx) =>
            (
              await tx.query<{ balance: number }>(
                'update wallets set balance = balance - 1 returning balance',
              )
            )[0]!.balance + 1,
          undo: (tx, old) => tx.query(`update wallets set balance = ${wrong ? old : 'balance + 1'}`),
        });
        await run.call('send', transfer(run.id, account));
      });
      return program(
        [spend],
        { spend: (app, n) => spend.start(app.db, n % 4 === 0 ? 'closed' : 'open', { id: `spend-${n}` }) },
        {
          async check(app) {
            const spent = app.sandbox
              .state(railStandIn)
              .sent.filter(({ reference }) => reference.startsWith('spend'));
            const [wallet] = await app.db.query<{ balance: number }>('select balance from wallets');
            assert.ok(
              wallet!.balance + spent.length === 0,
              `The balance is ${wallet!.balance} after ${spent.length} payments.`,
            );
          },
        },
      );
    },
  },
};
