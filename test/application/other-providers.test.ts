import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { TestApp } from '../../src/app/testing/test-app.ts';
import { startQuickApp } from '../admin/quick-app.ts';
import { signUp } from '../support/graphql-client.ts';

const SECRET = `whsec_${Buffer.from('key'.repeat(8)).toString('base64')}`;
let app: TestApp;

/** Written from the providers' description alone, and sharing nothing with the sandbox. */
function provider() {
  const self = {
    charges: new Map<string, any>(),
    sent: 0,
    mode: 'up',
    actionUrl: '',
    async settle(reference: string, status: string) {
      self.charges.get(reference).status = status;
      await self.announce(reference, status);
    },
    async announce(reference: string, status: string) {
      const [id, now] = [`msg_${(self.sent += 1)}`, new Date()];
      const body = JSON.stringify({ type: 'charge.settled', reference, status });
      const headers = {
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': new Webhook(SECRET).sign(id, now, body),
      };
      const answer = await fetch(new URL('/webhooks/payments', app.url), { method: 'POST', headers, body });
      expect(answer.status).toBe(200);
    },
    async serve(request: IncomingMessage, response: ServerResponse) {
      const [body, [, , reference, cancel]] = [await text(request), request.url!.split('/')];
      const answer = (status: number, value = {}) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
      if (self.mode === 'down') return answer(503);
      if (request.method === 'GET' && !reference)
        return answer(200, { items: [...self.charges.values()], nextCursor: null });
      if (!reference) {
        const { actionUrl } = self;
        const entry = { ...JSON.parse(body), status: 'PENDING', createdAt: new Date(), actionUrl };
        self.charges.set(entry.reference, entry);
        return self.mode === 'loses'
          ? response.destroy()
          : self.mode === '409'
            ? answer(409)
            : answer(202, entry);
      }
      const entry = self.charges.get(reference);
      if (entry && cancel) entry.status = 'CANCELLED';
      answer(entry ? 200 : 404, entry);
    },
    server: createServer((request, response): void => void self.serve(request, response)),
  };
  return self;
}

const providers = [provider(), provider()] as const;
const [main, backup] = providers;
let buyer: Awaited<ReturnType<typeof signUp>>;
let product: string;

beforeAll(async () => {
  await Promise.all(providers.map(({ server }) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const urls = providers.map(({ server }) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  app = new TestApp(
    await startQuickApp({
      PAYMENTS_URL: urls.join(),
      PAYMENTS_WEBHOOK_SECRET: `whsec_${'b2xk'.repeat(8)} , ${SECRET}`,
      PAYMENTS_BREAKER_OPEN_MS: '1',
      SHUTDOWN_DELAY_MS: '0',
    }),
  );
  buyer = await signUp(app.url, 'buyer', 'admin');
  product = (await buyer('mutation { createProduct(name: "Oar", price: 900, stock: 99) { id } }')).data
    .createProduct.id;
});
beforeEach(() => {
  for (const each of providers) Object.assign(each, { mode: 'up', actionUrl: 'https://bank.example/pay' });
});
afterAll(async () => {
  await app.stop();
  for (const { server } of providers) server.close().closeAllConnections();
});

const place = async () =>
  (await buyer(`mutation { placeOrder(productId: ${product}) { id status actionUrl } }`)).data.placeOrder;
async function statusOf(id: string, after: any = 0) {
  await app.skipTime(after);
  return (await buyer(`{ order(id: "${id}") { status } }`)).data.order.status;
}

it('answers a keyed cancel the same again, and a webhook after it changes nothing', async () => {
  const { id } = await place();
  const cancel = async () =>
    (await buyer(`mutation { cancelOrder(id: "${id}") { status } }`, {}, { 'idempotency-key': id })).data;
  main.charges.get(id).status = 'APPLIED';
  const first = await cancel();
  await main.announce(id, 'APPLIED');
  expect([first, await statusOf(id), await cancel(), main.charges.get(id).status]).toEqual([
    { cancelOrder: { status: 'CANCELLED' } },
    'CANCELLED',
    first,
    'CANCELLED',
  ]);
});

it.each([
  ['loses', 'APPLIED', 'PAID'],
  ['loses', 'FAILED', 'CANCELLED'],
  ['409', 'APPLIED', 'PAID'],
])('follows a charge that is in doubt (%s) and then %s', async (mode, status, ending) => {
  main.mode = mode;
  const { id } = await place();
  main.mode = 'up';
  await main.settle(id, status);
  expect([await statusOf(id, '5s'), backup.charges.has(id)]).toEqual([ending, false]);
});

it('cancels a charge whose answer was lost, and no order that does not exist', async () => {
  main.mode = 'loses';
  const { id } = await place();
  main.mode = 'up';
  const a = await buyer(`mutation { cancelOrder(id: "${id.toUpperCase()}") { status cancelReason } }`);
  expect([a.data, main.charges.get(id).status]).toEqual([
    { cancelOrder: { status: 'CANCELLED', cancelReason: 'The buyer cancelled it.' } },
    'CANCELLED',
  ]);
  for (const bad of ['', 'x', '\\u0000', 'a'.repeat(5000)])
    expect((await buyer(`mutation { cancelOrder(id: "${bad}") { status } }`)).code).toBe('NOT_FOUND');
});

it('leaves a pending charge alone when it reconciles', async () => {
  const { id } = await place();
  await app.skipTime('10m');
  await app.runSchedule('reconcile-charges');
  expect([await statusOf(id), main.charges.get(id).status]).toEqual(['PENDING', 'PENDING']);
});

it.each(['https://bank.example/\0', 'https://bank.example/\ud83d'])(
  'waits for a charge whose actionUrl cannot be stored: %j',
  async (actionUrl) => {
    main.actionUrl = actionUrl;
    const { id, status } = await place();
    await main.settle(id, 'APPLIED');
    expect([status, await statusOf(id)]).toEqual(['PENDING', 'PAID']);
  },
);

it('hears both providers, though each counts its webhooks by itself', async () => {
  for (const each of providers) each.sent = 1_000;
  const first = await place();
  main.mode = 'down';
  const second = await place();
  await main.settle(first.id, 'APPLIED');
  await backup.settle(second.id, 'APPLIED');
  expect([await statusOf(first.id), await statusOf(second.id)]).toEqual(['PAID', 'PAID']);
});

it('takes its last look, and cancels, at the provider that has the charge', async () => {
  main.mode = 'down';
  const [paid, unpaid] = [await place(), await place()];
  main.mode = 'up';
  backup.charges.get(paid.id).status = 'APPLIED';
  expect([await statusOf(paid.id, '31m'), await statusOf(unpaid.id)]).toEqual(['PAID', 'CANCELLED']);
  expect(backup.charges.get(unpaid.id).status).toBe('CANCELLED');
});
