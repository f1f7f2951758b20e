import { afterAll, expect, test } from '@jest/globals';
import { z } from 'zod';
import { read, signal, standIn, upstream, webhook, workflow } from '../../src/index.ts';
import { startTestApp } from '../../src/testing.ts';
import { createTestDatabase } from '../support/postgres.ts';

const prices = upstream('prices', {
  operations: { current: read('GET /price', { returns: z.object({ amount: z.number() }) }) },
});
const fakePrices = standIn('prices', { routes: { 'GET /price': () => ({ body: { amount: 7 } }) } });
const paid = signal<{ by: string }>('paid');
const sale = workflow('sale', async (run) => {
  const { amount } = await run.step('price', () => prices.current());
  return { amount, ...(await run.waitFor('payment', paid, { key: run.id, timeout: '1h' })) };
});
const bank = webhook('bank', {
  verify: 'stripe',
  event: z.object({ id: z.string(), sale: z.string() }),
  run: (event, { db }) => db.unitOfWork((tx) => paid.send(tx, event.sale, { by: event.id })),
});

const database = process.env.TEST_DATABASE_URL ? await createTestDatabase() : undefined;
const app = await startTestApp({
  definitions: [prices, fakePrices, paid, sale, bank],
  environment: { DATABASE_URL: database?.url },
});
afterAll(() => app.stop().finally(() => database?.drop()));

test('a list of definitions runs with its stand-ins and webhooks', async () => {
  const { id, status } = await app.run(() => sale.start(app.db, undefined));
  expect(status).toBe('pending');
  expect(await app.webhook(bank, { id: 'evt_1', sale: id })).toBe(200);
  expect(await app.run(() => sale.get(app.db, id))).toMatchObject({ result: { amount: 7, by: 'evt_1' } });
});

test('a GraphQL request needs a schema', async () => {
  await expect(app.request('{ ok }')).rejects.toThrow('Give startTestApp a `schema`');
});
