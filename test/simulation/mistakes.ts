// Small programs, each with one mistake that users make. `wrong` switches between the mistake and its right twin.
import assert from 'node:assert/strict';
import { makeExecutableSchema } from '@graphql-tools/schema';
import {
  BreakwaterError,
  type Context,
  defineEntity,
  idempotentWrite,
  p,
  read,
  schedule,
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
import { walletMistakes } from './wallet-mistakes.ts';

const PRICE = 25;
const Payment = z.object({ reference: z.string(), amount: z.number() });
type Payment = z.infer<typeof Payment> & { cancelled?: boolean };

const Sale = defineEntity({ name: 'Sale', tableName: 'sales', properties: { id: p.text().primary() } });

/** It counts and logs its calls, as a right stand-in may. */
const bankKeepingKeys = (lifetimeMs: number) =>
  standIn('bank', {
    webhook: { scheme: 'standard-webhooks' },
    state: () => ({
      payments: [] as Payment[],
      keys: new Map<unknown, number>(),
      calls: 0,
      log: [] as unknown[],
    }),
    routes: {
      'POST /payments': ({ body, headers, state, query, sendWebhook }) => {
        const key = headers['idempotency-key'];
        state.calls += 1;
        state.log.push(body);
        if (key === undefined || Date.now() > (state.keys.get(key) ?? 0)) {
          if (key !== undefined) state.keys.set(key, Date.now() + lifetimeMs);
          state.payments.push({ ...(body as Payment) });
          if (query.notify) sendWebhook({ id: (body as Payment).reference });
        }
        return { status: 201, body };
      },
      'GET /payments/{reference}': ({ params, state }) => {
        const body = state.payments.find(
          ({ reference, cancelled }) => reference === params.reference && !cancelled,
        );
        return body ? { body } : { status: 404 };
      },
      'POST /payments/{reference}/cancel': ({ params, state }) => {
        state.calls += 1;
        for (const payment of state.payments)
          if (payment.reference === params.reference) payment.cancelled = true;
        return {};
      },
    },
  });

const bankStandIn = bankKeepingKeys(Infinity);

const operations = {
  pay: write('POST /payments', { body: Payment, returns: Payment }),
  payOnce: idempotentWrite('POST /payments', {
    body: Payment,
    query: z.object({ notify: z.boolean().optional() }),
    returns: Payment,
  }),
  payWithoutKey: idempotentWrite('POST /payments', {
    body: Payment,
    returns: Payment,
    idempotencyHeader: 'X-Request-Id',
  }),
  find: read('GET /payments/{reference}', { returns: Payment, nullOn: [404] }),
  cancel: idempotentWrite('POST /payments/{reference}/cancel', { keyLifetime: Infinity }),
};
const bank = upstream('bank', { operations });

const paymentFor = (reference: string, amount = PRICE) => ({ body: { reference, amount } });

const takings = (app: TestApp) =>
  app.sandbox
    .state(bankStandIn)
    .payments.filter(({ cancelled }) => !cancelled)
    .reduce((sum, { amount }) => sum + amount, 0);

async function booksBalance(app: TestApp) {
  const [taken, sold] = [takings(app), (await app.db.count(Sale)) * PRICE];
  assert.ok(taken === sold, `The bank has taken ${taken}, but tickets were sold for ${sold}.`);
}

type Run = Parameters<Parameters<typeof workflow<string, unknown>>[1]>[0];

const recordSale = (run: Run) => run.transaction('sell', (tx) => void tx.create(Sale, { id: run.id }));

const charge = (run: Run, changes = {}) =>
  run.call('charge', {
    run: () => bank.pay(paymentFor(run.id)),
    confirm: () => bank.find({ reference: run.id }),
    undo: () => bank.cancel({ reference: run.id }),
    ...changes,
  });

/** A program whose one action starts one workflow, which sells a ticket. */
function selling(
  body: (run: Run, n: number) => Promise<unknown>,
  more: Partial<SimulationOptions> = {},
): SimulationOptions {
  const sell = workflow('sell', body);
  const given = more.definitions ?? [bank];
  return {
    actions: { buy: (app, n) => sell.start(app.db, n, { id: `ticket-${n}` }) },
    check: booksBalance,
    ...more,
    definitions: [...given, bankStandIn, Sale, sell],
  };
}

function serving(buy: (id: string, context: Context) => Promise<unknown>) {
  return makeExecutableSchema({
    typeDefs: 'type Query { ok: Boolean } type Mutation { buy(id: ID!): Boolean }',
    resolvers: {
      Query: { ok: () => true },
      Mutation: { buy: (_, { id }, context) => buy(id, context).then(() => true) },
    },
  });
}

const requestBuy = (app: TestApp, n: number, headers?: Record<string, string>) =>
  app.request(`mutation { buy(id: "ticket-${n}") }`, { as: 'buyer', headers });

const paid = signal<true>('paid');
const bankEvents = webhook('bank', {
  verify: 'standard-webhooks',
  event: z.object({ id: z.string() }),
  run: ({ id }, { db }) => db.unitOfWork((tx) => paid.send(tx, id, true)),
});

/** Calls the bank as an SDK would. */
async function post(url: string, payment: Payment, key?: string) {
  const headers = { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
  const answer = await fetch(`${url}/payments`, { method: 'POST', headers, body: JSON.stringify(payment) });
  if (!answer.ok) throw Object.assign(new Error('The bank failed.'), { status: answer.status });
  return payment;
}

export const mistakes: Record<string, Mistake> = {
  ...walletMistakes,

  'an undo that pays an amount back instead of cancelling': {
    says: /The bank has taken -25, but tickets were sold for 0/,
    program: (wrong) =>
      selling(async (run) => {
        await charge(run, wrong ? { undo: () => bank.payOnce(paymentFor(`refund-${run.id}`, -PRICE)) } : {});
        await recordSale(run);
      }),
  },

  'a confirm that looks in the wrong place': {
    says: /that was on its way arrives[^]*The bank has taken 25, but tickets were sold for 0/,
    program: (wrong) =>
      selling(async (run, n) => {
        await charge(run, wrong ? { confirm: () => bank.find({ reference: `order-${n}` }) } : {});
        await recordSale(run);
      }),
  },

  'a payment in a bare resolver': {
    says: /The bank has taken 25, but tickets were sold for 0/,
    program(wrong) {
      const sell = workflow('sell', (run) => charge(run).then(() => recordSale(run)));
      const schema = serving(async (id, { db }) => {
        if (!wrong) return sell.start(db, undefined, { id });
        unwrap(await bank.pay(paymentFor(id)));
        return db.unitOfWork((tx) => tx.create(Sale, { id }));
      });
      return {
        definitions: [bank, bankStandIn, Sale, sell],
        schema,
        actions: { buy: requestBuy },
        check: booksBalance,
      };
    },
  },

  'a client that sends no key with a request that it repeats': {
    isExtra: true,
    says: /The bank has taken 50, but tickets were sold for 25/,
    program(wrong) {
      const schema = serving(async (id, { db }) => {
        unwrap(await bank.payOnce(paymentFor(id)));
        return db.query('insert into sales values ($1) on conflict do nothing', [id]);
      });
      const repeating = async (app: TestApp, n: number) => {
        while ((await requestBuy(app, n).catch(() => ({ code: 'lost' }))).code) await app.skipTime('1m');
      };
      const buy = wrong
        ? repeating
        : (app: TestApp, n: number) => requestBuy(app, n, { 'idempotency-key': `key-${n}` });
      return { definitions: [bank, bankStandIn, Sale], schema, actions: { buy }, check: booksBalance };
    },
  },

  'a wait with no timeout': {
    says: /the webhook bank is lost[^]*'sell' never ends: it waits at 'payment'/,
    program: (wrong) =>
      selling(
        async (run) => {
          await charge(run, { run: () => bank.payOnce({ ...paymentFor(run.id), query: { notify: true } }) });
          const settled = await run.waitFor('payment', paid, {
            key: run.id,
            timeout: wrong ? undefined : '30m',
          });
          if (!settled) throw new BreakwaterError('UNPAID', 'The payment was not completed.');
          await recordSale(run);
        },
        { definitions: [bank, paid, bankEvents] },
      ),
  },

  'a check outside its transaction': {
    says: /starts meanwhile[^]*2 tickets were sold for one seat/,
    program(wrong) {
      const soldOut = new BreakwaterError('SOLD_OUT', 'The seat is taken.');
      return selling(
        async (run) => {
          if (wrong && (await run.step('look', ({ db }) => db.count(Sale))) > 0) throw soldOut;
          await run.transaction('sell', async (tx) => {
            await tx.query('lock table sales');
            if (!wrong && (await tx.query('select from sales')).length > 0) throw soldOut;
            tx.create(Sale, { id: run.id });
          });
        },
        {
          async check(app) {
            const sold = await app.db.count(Sale);
            assert.ok(sold <= 1, `${sold} tickets were sold for one seat.`);
          },
        },
      );
    },
  },

  'a branch on Date.now()': {
    says: /'sell' is not deterministic/,
    program: (wrong) =>
      selling(async (run) => {
        const hour = new Date(wrong ? Date.now() : await run.step('time', Date.now)).getUTCHours();
        if (hour < 12) await run.sleep('until noon', '1s');
        await charge(run).then(() => recordSale(run));
      }),
  },

  'a rare branch on Math.random()': {
    isExtra: true,
    says: /'sell' is not deterministic.*the step 'charge'.*asks for 'audit' instead/,
    program: (wrong) =>
      selling(async (run) => {
        if ((wrong ? Math.random() : await run.step('draw', Math.random)) < 0.002)
          await run.step('audit', () => {});
        await charge(run).then(() => recordSale(run));
      }),
  },

  'a reference that the body draws at random': {
    isExtra: true,
    says: /The bank has taken 25, but tickets were sold for 0|had other input/,
    program: (wrong) =>
      selling(async (run) => {
        const reference = wrong
          ? crypto.randomUUID()
          : await run.step('reference', () => crypto.randomUUID());
        await run.call('charge', {
          run: () => bank.pay(paymentFor(reference)),
          confirm: () => bank.find({ reference }),
          undo: () => bank.cancel({ reference }),
        });
        await recordSale(run);
      }),
  },

  'a raw request in the first step': {
    says: /A step makes a network request to bank outside any upstream/,
    program(wrong) {
      let url: string;
      const setup = (app: TestApp) => void (url = app.sandbox.urls.bank![0]!);
      return selling(
        async (run) => {
          await (wrong
            ? run.step('charge', () => post(url, { reference: run.id, amount: PRICE }))
            : charge(run));
          await recordSale(run);
        },
        { setup },
      );
    },
  },

  'an operation that is declared idempotent, and is not': {
    says: /succeeds again with the same key[^]*bank.payWithoutKey is declared idempotent/,
    program: (wrong) =>
      selling(
        async (run) => {
          const pay = wrong ? bank.payWithoutKey : bank.payOnce;
          await charge(run, { run: () => pay(paymentFor(run.id)) });
          await run.step('receipt', () => {
            throw new BreakwaterError('NO_RECEIPT', 'The printer is empty.');
          });
        },
        { check: undefined, histories: 12 },
      ),
  },

  "an SDK's every error taken for 'not sent'": {
    says: /the answer is lost[^]*The bank has taken 50, but tickets were sold for 25/,
    program(wrong) {
      const classifyError = () => (wrong ? 'notSent' : undefined);
      const pay = write(({ body }: { body: Payment }, { url }) => post(url!, body), { classifyError });
      const sdk = upstream('bank', { operations: { ...operations, pay } });
      return selling(
        async (run) => {
          await run.call('charge', {
            run: () => sdk.pay(paymentFor(run.id)),
            confirm: () => sdk.find({ reference: run.id }),
            undo: () => sdk.cancel({ reference: run.id }),
          });
          await recordSale(run);
        },
        { definitions: [sdk] },
      );
    },
  },

  'a plain write in a task': {
    says: /The task 'collect' is a dead letter/,
    program(wrong) {
      const collect = task('collect', {
        retry: { attempts: 3 },
        run: async (id: string) => void unwrap(await (wrong ? bank.pay : bank.payOnce)(paymentFor(id))),
      });
      const buy = (app: TestApp, n: number) =>
        app.db.unitOfWork((tx) => collect.enqueue(tx, tx.create(Sale, { id: `ticket-${n}` }).id));
      return { definitions: [bank, bankStandIn, Sale, collect], actions: { buy }, check: booksBalance };
    },
  },

  'a key lifetime that is longer than the service keeps its keys': {
    isExtra: true,
    says: /bank goes down for 18 hours[^]*The bank has taken 50, but tickets were sold for 25/,
    program(wrong) {
      const pay = idempotentWrite('POST /payments', { body: Payment, keyLifetime: wrong ? '24h' : '6h' });
      const forgetful = upstream('bank', { operations: { pay } });
      const collect = task('collect', {
        retry: { attempts: Infinity },
        run: async (id: string) => void unwrap(await forgetful.pay(paymentFor(id))),
      });
      const buy = (app: TestApp, n: number) =>
        app.db.unitOfWork((tx) => collect.enqueue(tx, tx.create(Sale, { id: `ticket-${n}` }).id));
      const definitions = [forgetful, bankKeepingKeys(6 * 3_600_000), Sale, collect];
      return { definitions, actions: { buy }, check: booksBalance };
    },
  },

  'a loop that polls for a payment that may never come': {
    isExtra: true,
    says: /'sell' never ends: it keeps waking up/,
    program: (wrong) =>
      selling(async (run) => {
        for (let round = 0; wrong || round < 3; round += 1) {
          if (await run.step(`look ${round}`, () => bank.find({ reference: run.id }))) return recordSale(run);
          await run.sleep(`pause ${round}`, '1m');
        }
      }),
  },

  'a transaction with no undo': {
    says: /The bank has taken 0, but tickets were sold for 25/,
    program: (wrong) =>
      selling(async (run) => {
        await run.transaction('sell', {
          run: (tx) => void tx.create(Sale, { id: run.id }),
          undo: wrong ? undefined : (tx) => tx.query('delete from sales where id = $1', [run.id]),
        });
        await charge(run);
      }),
  },

  'a schedule that is said to be safe to run again, and is not': {
    isExtra: true,
    says: /The bank has taken 50, but tickets were sold for 25/,
    program(wrong) {
      const bill = schedule('bill', {
        fixedDelay: '1h',
        idempotent: true,
        async run({ db }) {
          const due = await db.query<{ id: string }>(
            'select id from orders except select id from sales order by id',
          );
          for (const { id } of due) {
            unwrap(
              await (wrong ? bank.pay(paymentFor(id)) : bank.payOnce(paymentFor(id), { idempotencyKey: id })),
            );
            await db.query('insert into sales values ($1)', [id]);
          }
        },
      });
      return {
        definitions: [bank, bankStandIn, Sale, bill],
        setup: (app) => app.db.query('create table orders (id text primary key)'),
        actions: { order: (app, n) => app.db.query('insert into orders values ($1)', [`ticket-${n}`]) },
        check: booksBalance,
      };
    },
  },
};
