import assert from 'node:assert/strict';
import type { SimulationOptions, TestApp } from 'breakwater/testing';
import { Member } from '../../datasources/database/member.ts';
import { Product } from '../../datasources/database/product.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';

const STOCK = 3;
const PRICE = 900;
/** The stand-ins treat a member by the start of their id. */
const BUYERS = ['member', 'declined', 'later', 'member', 'bounced', 'pending', 'poor'];
const PLACE_ORDER = 'mutation ($points: Int!) { placeOrder(productId: 1, points: $points) { id } }';

const buyerOf = (n: number) => BUYERS[n % BUYERS.length]!;
const order = (app: TestApp, n: number, headers?: Record<string, string>) =>
  app.request(PLACE_ORDER, { as: buyerOf(n), variables: { points: n % 3 === 0 ? 0 : 100 }, headers });

/** The example shop's simulation. */
export const shop: SimulationOptions = {
  setup: (app) =>
    app.db.unitOfWork((tx) => {
      for (const id of new Set(BUYERS)) tx.create(Member, { id, name: id });
      tx.create(Product, { name: 'Lamp', price: PRICE, stock: STOCK });
    }),

  actions: {
    buy: (app, n) => order(app, n),
    buyWithKey: (app, n) => order(app, n, { 'idempotency-key': `order-${n}` }),
    async cancel(app) {
      const [pending] = await app.db.query<{ id: string; buyer_id: string }>(
        `select id, buyer_id from orders where status = 'PENDING' order by id limit 1`,
      );
      return (
        pending &&
        app.request(`mutation { cancelOrder(id: "${pending.id}") { id } }`, { as: pending.buyer_id })
      );
    },
  },

  async check(app) {
    const orders = await app.db.query<{ id: string; status: string; points: number }>('select * from orders');
    const paid = orders.filter(({ status }) => status === 'PAID');
    const live = (...ledgers: { entries: { reference: string; amount: number; status: string }[] }[]) =>
      ledgers
        .flatMap(({ entries }) =>
          entries.filter(({ status }) => status === 'APPLIED' || status === 'PENDING'),
        )
        .map(({ reference, amount, status }) => `${reference} ${amount} ${status}`)
        .sort();
    const owed = (amountOf: (points: number) => number) =>
      paid
        .flatMap(({ id, points }) => (amountOf(points) > 0 ? `${id} ${amountOf(points)} APPLIED` : []))
        .sort();

    assert.deepEqual(
      orders.filter(({ status }) => status === 'PENDING').length,
      0,
      'An order is still pending.',
    );
    assert.equal((await app.db.getOrFail(Product, '1')).stock, STOCK - paid.length);
    assert.ok(paid.length <= STOCK, 'More was sold than was in stock.');
    assert.deepEqual(
      live(app.sandbox.state(pointsStandIn).ledger),
      owed((points) => points),
    );
    assert.deepEqual(
      live(...[0, 1].map((provider) => app.sandbox.state(paymentsStandIn, provider).ledger)),
      owed((points) => PRICE - points),
    );
    assert.deepEqual(
      new Set(app.sandbox.state(notificationsStandIn).delivered.keys()),
      new Set(paid.map(({ id }) => id)),
    );
  },
};
