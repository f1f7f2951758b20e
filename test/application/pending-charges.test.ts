import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import { TestApp } from '../../src/app/testing/test-app.ts';
import { act } from '../admin/admin-http.ts';
import { startQuickApp } from '../admin/quick-app.ts';

let app: TestApp;
let adminUrl: string;
let buyers = 0;
beforeAll(async () => {
  const started = await startQuickApp({ PAYMENT_ACTION_TIMEOUT_MS: '600000', SHUTDOWN_DELAY_MS: '0' });
  app = new TestApp(started);
  adminUrl = started.admin.url;
});
afterEach(() => app.heal());
afterAll(() => app.stop());

const FIELDS = '{ id status actionUrl cancelReason product { stock } }';

async function order(kind: string) {
  const as = `${kind}-${(buyers += 1)}`;
  const admin = { as: { id: 'admin', scopes: ['admin'] } };
  const { id: product } = (
    await app.request('mutation { createProduct(name: "Oar", price: 900, stock: 3) { id } }', admin)
  ).data.createProduct;
  await app.request('mutation { signUp(name: "Buyer", identityCode: "123456") { id } }', { as });
  const placed = (
    await app.request(`mutation { placeOrder(productId: ${product}, points: 100) ${FIELDS} }`, { as })
  ).data.placeOrder;
  return {
    placed,
    choose: async (choice: string) =>
      (await fetch(placed.actionUrl, { method: 'POST', body: new URLSearchParams({ choice }) })).text(),
    cancel: (caller = as) =>
      app.request(`mutation { cancelOrder(id: "${placed.id}") ${FIELDS} }`, { as: caller }),
    /** The order, its stock, and what the providers' books say. */
    books: async () => {
      const {
        status,
        product: left,
        actionUrl,
      } = (await app.request(`{ order(id: "${placed.id}") ${FIELDS} }`, { as })).data.order;
      const entries = [pointsStandIn, paymentsStandIn].map(
        (standIn) =>
          app.sandbox.state(standIn as typeof pointsStandIn).ledger.find(placed.id)?.status ?? 'none',
      );
      expect(actionUrl !== null).toBe(status === 'PENDING');
      return `${status} ${left.stock} ${entries.join(' ')}`;
    },
  };
}

describe('a pending charge', () => {
  it.each([
    ['approve', 'It is paid.', 'PAID 2 APPLIED APPLIED'],
    ['refuse', 'It was refused.', 'CANCELLED 3 CANCELLED FAILED'],
  ])('is answered at once, and settles when the buyer chooses to %s', async (choice, shown, ending) => {
    const { placed, choose, books } = await order('pending');
    expect([placed.status, await books()]).toEqual(['PENDING', 'PENDING 2 APPLIED PENDING']);
    expect(await (await fetch(placed.actionUrl)).text()).toContain('A payment of 8.00');
    expect(await choose(choice)).toContain(shown);
    await app.skipTime(0);
    expect(await books()).toBe(ending);
  });

  it.each(['early', 'twice'] as const)('is paid once when its webhook comes %s', async (delivery) => {
    app.sandbox.inject('payments', { kind: 'webhook', delivery });
    const { books } = await order('later');
    await app.skipTime(0);
    expect(await books()).toBe('PAID 2 APPLIED APPLIED');
  });

  it.each([
    ['later', 'PAID 2 APPLIED APPLIED'],
    ['bounced', 'CANCELLED 3 CANCELLED FAILED'],
    ['pending', 'CANCELLED 3 CANCELLED CANCELLED'],
  ])(
    'of a %s buyer is looked up at the timeout, and a late webhook changes nothing',
    async (kind, ending) => {
      app.sandbox.inject('payments', { kind: 'webhook', delivery: 'late' });
      const { books } = await order(kind);
      await app.skipTime('9m');
      expect(await books()).toMatch(/^PENDING/);
      await app.skipTime('2m');
      expect(await books()).toBe(ending);
      await app.heal();
      await app.skipTime(0);
      expect(await books()).toBe(ending);
    },
  );

  it('is found after its 202 was lost', async () => {
    app.sandbox.inject('payments', { kind: 'drop', when: 'after', route: 'POST /charges' });
    const { placed, books } = await order('pending');
    expect(placed).toMatchObject({ status: 'PENDING', actionUrl: null });
    await app.heal();
    await app.recoverSagas();
    expect(await books()).toBe('PENDING 2 APPLIED PENDING');
  });
});

it("an operator's cancel doesn't blame the buyer", async () => {
  const { placed, cancel } = await order('pending');
  expect((await act(adminUrl, 'cancel-run', { id: placed.id })).status).toBe(200);
  // The buyer's own cancel comes second, while the run has yet to be undone.
  expect((await cancel()).data.cancelOrder).toMatchObject({
    status: 'CANCELLED',
    cancelReason: "One of the shop's operators cancelled it.",
  });
});

describe('cancelOrder', () => {
  it("gives everything back, twice changes nothing, and is its buyer's alone", async () => {
    const { cancel, choose, books } = await order('pending');
    const other = await order('pending');
    expect((await cancel(`pending-${buyers}`)).code).toBe('NOT_FOUND');
    for (let times = 0; times < 2; times += 1)
      expect((await cancel()).data.cancelOrder).toMatchObject({
        status: 'CANCELLED',
        cancelReason: 'The buyer cancelled it.',
      });
    expect(await choose('approve')).toContain('cancelled');
    expect([await books(), await other.books()]).toEqual([
      'CANCELLED 3 CANCELLED CANCELLED',
      'PENDING 2 APPLIED PENDING',
    ]);
  });

  it('refunds a charge that was applied before we heard of it', async () => {
    app.sandbox.inject('payments', { kind: 'webhook', delivery: 'never' });
    const { cancel, books } = await order('later');
    await cancel();
    expect(await books()).toBe('CANCELLED 3 CANCELLED CANCELLED');
  });

  it('answers PENDING while the provider is down, and finishes later', async () => {
    const { cancel, books } = await order('pending');
    app.sandbox.inject('payments', { kind: 'dead' });
    expect((await cancel()).data.cancelOrder.status).toBe('PENDING');
    await app.heal();
    await app.recoverSagas();
    expect(await books()).toBe('CANCELLED 3 CANCELLED CANCELLED');
  });

  it('is a CONFLICT for a paid order, wherever its replica has died', async () => {
    const passes = await app.crashAtEveryPoint(async () => {
      const { cancel, books } = await order('member');
      const { code = 'cancelled' } = await cancel();
      await app.skipTime('1m');
      return `${code} ${(await books()).replaceAll('none', 'CANCELLED')}`;
    });
    const endings = [...new Set(passes.map(({ ending }) => ending))];
    expect(endings.sort()).toEqual([
      'CONFLICT PAID 2 APPLIED APPLIED',
      'cancelled CANCELLED 3 CANCELLED CANCELLED',
    ]);
  });
});
