// A sale through the real Stripe SDK. The mock has no payment intents, so a pending charge is one that is not captured yet.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll } from '@jest/globals';
import { BreakwaterError, idempotentWrite, read, signal, upstream, webhook, workflow } from 'breakwater';
import Stripe from 'stripe';
import { createExpressApp } from 'stripe-stateful-mock';
import { z } from 'zod';

export const STRIPE_WEBHOOK_SECRET = 'whsec_a_secret_for_tests_that_is_long_enough';

export function useStripe() {
  const app = createExpressApp();
  const posts: string[] = [];
  /** The paths whose next answer is replaced by a 500, once the mock has done the work. */
  const failsOnce = new Set<string>();
  const server = createServer((request, response) => {
    if (request.method === 'POST') posts.push(request.url!);
    if (request.method === 'POST' && failsOnce.delete(request.url!)) {
      response.write = () => true;
      response.end = (() =>
        request.socket.end(
          'HTTP/1.1 500 Lost\r\ncontent-length: 12\r\nconnection: close\r\n\r\n{"error":{}}',
        )) as never;
    }
    app(request, response);
  });
  let sdk: Stripe;
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    sdk = new Stripe('sk_test_1', {
      host: '127.0.0.1',
      port,
      protocol: 'http',
      maxNetworkRetries: 0,
      telemetry: false,
    });
  });
  afterAll(() => server.close().closeAllConnections());

  const chargesOf = async (order: string) =>
    (await sdk.charges.list({ limit: 100 })).data.filter(({ metadata }) => metadata.order === order);
  const stripe = upstream('stripe', {
    operations: {
      authorize: idempotentWrite((order: string, { idempotencyKey }) =>
        sdk.charges.create(
          { amount: 2490, currency: 'eur', source: 'tok_visa', capture: false, metadata: { order } },
          { idempotencyKey },
        ),
      ),
      find: read(async (order: string) => (await chargesOf(order))[0] ?? null),
      refund: idempotentWrite((charge: string, { idempotencyKey }) =>
        sdk.refunds.create({ charge }, { idempotencyKey }),
      ),
    },
  });
  const captured = signal('captured');
  const sale = workflow('sale', async (run) => {
    const charge = await run.call('charge', {
      run: () => stripe.authorize(run.id),
      confirm: () => stripe.find(run.id),
      undo: (made) => made && stripe.refund(made.id),
    });
    run.describe('Not charged yet: 24.90 awaits the buyer', { undone: 'Not charged: 24.90 is released' });
    if (!(await run.waitFor('payment', captured, { key: charge.id, timeout: '1h' })))
      throw new BreakwaterError('UNPAID', 'The payment was not completed.');
    run.describe('Paid: 24.90');
  });
  const events = webhook('stripe', {
    verify: 'stripe',
    event: z.object({
      type: z.literal('charge.captured'),
      data: z.object({ object: z.object({ id: z.string() }) }),
    }),
    run: ({ data }, { db }) => db.unitOfWork((tx) => captured.send(tx, data.object.id)),
  });

  return {
    definitions: [stripe, captured, sale, events],
    sale,
    posts,
    failsOnce,
    chargesOf,
    /** Captures the order's charge, and returns a function that delivers the signed event. */
    async capture(order: string, gateway: string) {
      const object = await sdk.charges.capture((await chargesOf(order))[0]!.id);
      const body = JSON.stringify({ id: `evt_${object.id}`, type: 'charge.captured', data: { object } });
      return async (secret = STRIPE_WEBHOOK_SECRET) => {
        const signature = sdk.webhooks.generateTestHeaderString({ payload: body, secret });
        const headers = { 'content-type': 'application/json', 'stripe-signature': signature };
        return (await fetch(new URL('/webhooks/stripe', gateway), { method: 'POST', headers, body })).status;
      };
    },
  };
}
