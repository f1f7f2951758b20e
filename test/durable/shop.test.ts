import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import pLimit from 'p-limit';
import { audit } from '../../bench/drill/audit.ts';
import type { Application } from '../../src/app/application.ts';
import { startReferenceApp } from '../support/application.ts';
import { type GraphqlClient, graphqlClient, signUp, tokenFor } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';

const PLACE_ORDER = `mutation ($productId: ID!, $quantity: Int! = 1, $points: Int! = 0) {
  placeOrder(productId: $productId, quantity: $quantity, points: $points) {
    id status cancelReason total points product { stock }
  }
}`;

function useShop(onPostgres: boolean) {
  const startingStock = new Map<string, number>();
  let database: TestDatabase | undefined;
  const shop = {
    app: undefined as unknown as Application,
    buyer: undefined as unknown as GraphqlClient,
    as: async (id: string, scope?: string) => graphqlClient(shop.app.gateway.url, await tokenFor(id, scope)),
    member: (id: string) => signUp(shop.app.gateway.url, id),
    async product(price: number, stock: number): Promise<string> {
      const admin = await shop.as('admin', 'admin');
      const { data } = await admin(
        `mutation { createProduct(name: "Lamp", price: ${price}, stock: ${stock}) { id } }`,
      );
      startingStock.set(data.createProduct.id, stock);
      return data.createProduct.id;
    },
  };
  beforeAll(async () => {
    database = onPostgres ? await createTestDatabase() : undefined;
    shop.app = await startReferenceApp({ DATABASE_URL: database?.url, PAYMENTS_BREAKER_OPEN_MS: '200' });
    shop.buyer = await shop.member('rich-1');
  });
  // Whatever a test did, the books must come to agree with the upstreams.
  afterEach(async () => {
    const { db, sandbox } = shop.app;
    await sandbox!.heal();
    const books = { query: (text: string) => db.query(text), sandbox: sandbox!, startingStock };
    await until(async () => (await audit(books)).length === 0).catch(() => {});
    expect(await audit(books)).toEqual([]);
  });
  afterAll(async () => {
    await shop.app.stop();
    await database?.drop();
  });
  return shop;
}

function describeShop(shop: ReturnType<typeof useShop>) {
  it.each([0, 300, 1_000])(
    'answers PAID in the request itself, with %i of 1000 in points',
    async (points) => {
      const { data } = await shop.buyer(PLACE_ORDER, {
        productId: await shop.product(500, 5),
        quantity: 2,
        points,
      });
      expect(data.placeOrder).toMatchObject({ status: 'PAID', total: 1_000, points, product: { stock: 3 } });
    },
  );

  it.each([
    ['declined-1', 'The payment was declined.'],
    ['poor-1', 'There were too few points.'],
  ])('cancels the order of %s and gives everything back', async (id, cancelReason) => {
    const { data } = await (
      await shop.member(id)
    )(PLACE_ORDER, { productId: await shop.product(500, 5), points: 100 });
    expect(data.placeOrder).toMatchObject({ status: 'CANCELLED', cancelReason, product: { stock: 5 } });
  });

  it('answers PENDING when an answer is lost, and finishes unaided', async () => {
    shop.app.sandbox!.inject('points', { kind: 'drop', when: 'after', times: 1, route: 'POST /deductions' });
    const { data } = await shop.buyer(PLACE_ORDER, { productId: await shop.product(500, 5), points: 100 });
    expect(data.placeOrder.status).toBe('PENDING');
    await until(
      async () =>
        (await shop.buyer(`{ order(id: "${data.placeOrder.id}") { status } }`)).data.order.status === 'PAID',
    );
  });

  it('makes one order of any number of requests with one key', async () => {
    const productId = await shop.product(500, 1);
    const send = (quantity = 1) =>
      shop.buyer(PLACE_ORDER, { productId, quantity }, { 'idempotency-key': productId });
    const together = await Promise.all([send(), send(), send(), send()]);
    const first = together.find(({ data }) => data)!;
    for (const { data, code } of together)
      expect(data ?? code).toEqual(data ? first.data : 'IDEMPOTENCY_KEY_IN_USE');
    const repeat = await send();
    expect([repeat.data, repeat.headers.get('idempotent-replayed')]).toEqual([first.data, 'true']);
    expect((await send(2)).code).toBe('IDEMPOTENCY_KEY_REUSED');
  });

  it("lists a member's keyed orders newest first, although their ids follow from their keys", async () => {
    const [productId, buyer] = [await shop.product(500, 8), await shop.member('rich-keyed')];
    const placed: { id: string }[] = [];
    for (let order = 0; order < 8; order += 1) {
      const { data } = await buyer(PLACE_ORDER, { productId }, { 'idempotency-key': `order-${order}` });
      placed.unshift({ id: data.placeOrder.id });
    }
    const { data } = await buyer('{ me { orders(first: 8) { edges { node { id } } } } }');
    expect(data.me.orders.edges.map(({ node }: any) => node)).toEqual(placed);
  });
}

describe('the shop on the embedded database', () => {
  const shop = useShop(false);
  describeShop(shop);

  it.each([
    [{ quantity: 0 }, 'BAD_USER_INPUT'],
    [{ quantity: -1 }, 'BAD_USER_INPUT'],
    [{ points: -1 }, 'BAD_USER_INPUT'],
    [{ points: 501 }, 'BAD_USER_INPUT'],
    [{ quantity: 2 ** 31 - 1 }, 'BAD_USER_INPUT'],
    [{ quantity: 6 }, 'OUT_OF_STOCK'],
    [{ productId: '404' }, 'NOT_FOUND'],
    [{ productId: "'; --\0" }, 'NOT_FOUND'],
  ])('refuses %j with %s', async (variables, code) => {
    expect(
      (await shop.buyer(PLACE_ORDER, { productId: await shop.product(500, 5), ...variables })).code,
    ).toBe(code);
  });

  it('lets only members order, and only admins make products, with sound numbers', async () => {
    const make = (price: number, stock: number) =>
      `mutation { createProduct(name: "A", price: ${price}, stock: ${stock}) { id } }`;
    const admin = await shop.as('admin', 'admin');
    const productId = await shop.product(0, 1);
    const answers = await Promise.all([
      admin(PLACE_ORDER, { productId }),
      shop.buyer(make(1, 1)),
      admin(make(-1, 1)),
      admin(make(1, -1)),
    ]);
    expect(answers.map(({ code }) => code)).toEqual([
      'FORBIDDEN',
      'FORBIDDEN',
      'BAD_USER_INPUT',
      'BAD_USER_INPUT',
    ]);
  });

  it('shows orders, newest first, to their buyer alone', async () => {
    const [buyer, productId] = [await shop.member('rich-2'), await shop.product(0, 5)];
    const ids: string[] = [];
    for (let count = 0; count < 3; count += 1)
      ids.unshift((await buyer(PLACE_ORDER, { productId })).data.placeOrder.id);
    const page =
      'query ($after: String) { me { orders(first: 2, after: $after) { nodes { id } pageInfo { endCursor } } } }';
    const { nodes, pageInfo } = (await buyer(page)).data.me.orders;
    const rest = (await buyer(page, { after: pageInfo.endCursor })).data.me.orders.nodes;
    expect([...nodes, ...rest].map(({ id }) => id)).toEqual(ids);

    const look = `{
      order(id: "${ids[0]}") { product { name } }
      odd: order(id: "odd") { id }
      _entities(representations: [
        { __typename: "Order", id: "${ids[0]}" }, { __typename: "Product", id: "${productId}" }, { __typename: "Member", id: "rich-2" }
      ]) { ... on Order { status } ... on Product { stock } ... on Member { orders(first: 1) { nodes { id } } } }
    }`;
    expect((await buyer(look)).data).toEqual({
      order: { product: { name: 'Lamp' } },
      odd: null,
      _entities: [{ status: 'PAID' }, { stock: 2 }, { orders: { nodes: [{ id: ids[0] }] } }],
    });
    const others = await shop.buyer(look);
    expect(others.data).toEqual({
      order: null,
      odd: null,
      _entities: [null, { stock: 2 }, { orders: null }],
    });
    expect(others.errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
  });
});

describeOnPostgres('the shop on PostgreSQL', () => {
  const shop = useShop(true);
  describeShop(shop);

  it('sells 100 items to exactly 100 of 1,000 buyers, with the first provider down', async () => {
    const productId = await shop.product(500, 100);
    await shop.app.db.query(
      `insert into members (id, name) select 'buyer-' || n, 'Buyer' from generate_series(0, 999) n`,
    );
    shop.app.sandbox!.inject('payments', { kind: 'dead', provider: 0 });
    const answers = await pLimit(200).map(Array(1_000).keys(), async (number) =>
      (await shop.as(`buyer-${number}`))(PLACE_ORDER, { productId }),
    );
    expect(answers.filter(({ code }) => code === 'OUT_OF_STOCK')).toHaveLength(900);
    const paid = `select from orders where product_id = ${productId} and status = 'PAID'`;
    await until(async () => (await shop.app.db.query(paid)).length === 100);
  });
});
