import { afterAll, expect, test } from '@jest/globals';
import { z } from 'zod';
import { defineEntity, p, read, signal, standIn, upstream, webhook, workflow } from '../../src/index.ts';
import { startTestApp } from '../../src/testing.ts';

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

const Note = defineEntity({ name: 'Note', properties: { id: p.integer().primary(), text: p.text() } });

const app = await startTestApp({ definitions: [prices, fakePrices, paid, sale, bank, Note] });
afterAll(() => app.stop());

test('a list of definitions runs with its stand-ins and webhooks', async () => {
  const { id, status } = await app.run(() => sale.start(app.db, undefined));
  expect(status).toBe('pending');
  expect(await app.webhook(bank, { id: 'evt_1', sale: id })).toBe(200);
  expect(await app.run(() => sale.get(app.db, id))).toMatchObject({ result: { amount: 7, by: 'evt_1' } });
});

test('a listed entity gets its table', async () => {
  await app.db.unitOfWork((tx) => tx.create(Note, { id: 1, text: 'Hello.' }));
  expect(await app.db.get(Note, 1)).toMatchObject({ text: 'Hello.' });
});

test('a GraphQL request needs a schema', async () => {
  await expect(app.request('{ ok }')).rejects.toThrow('Give startTestApp a `schema`');
});
