import {
  badInput,
  BreakwaterError,
  type Context,
  type Db,
  notFound,
  signedIn,
  type Snapshot,
} from 'breakwater';
import { Order } from '../datasources/database/order.ts';
import { Product } from '../datasources/database/product.ts';
import { checkout } from '../workflows/checkout.ts';
import { requiredText } from './checked-text.ts';
import { assertCallerIs, callingMember } from './membership.ts';
import type { Resolvers } from './types.generated.ts';

function atLeast(field: string, value: number, least: number): number {
  if (value < least) throw badInput(field, `must be ${least} or more, but is ${value}`);
  return value;
}

async function callersOrder(id: string, { db, caller }: Context): Promise<Snapshot<Order> | null> {
  const order = await db.get(Order, id);
  return order?.buyer.id === signedIn(caller).id ? order : null;
}

/** A read's own error would tell the client that nothing was changed. */
async function readOrder(
  db: Db,
  id: string,
): Promise<{ order: Snapshot<Order>; product: Snapshot<Product> }> {
  try {
    const order = await db.getOrFail(Order, id);
    return { order, product: await db.getOrFail(Product, order.product.id) };
  } catch (cause) {
    throw new BreakwaterError('OUTCOME_UNKNOWN', 'The order may have changed, and could not be read.', {
      cause,
      details: { orderId: id },
    });
  }
}

export const resolvers: Resolvers = {
  Query: {
    product: (_, { id }, { db }) => db.get(Product, id),
    order: (_, { id }, context) => callersOrder(id, context),
  },

  Mutation: {
    createProduct(_, { name, price, stock }, { db }) {
      const values = {
        name: requiredText('name', name, 255),
        price: atLeast('price', price, 0),
        stock: atLeast('stock', stock, 0),
      };
      return db.unitOfWork((tx) => tx.create(Product, values));
    },

    async placeOrder(_, { productId, quantity, points }, context) {
      const buyer = await callingMember(context);
      const { id, result } = await checkout.start(context.db, {
        buyerId: buyer.id,
        productId,
        quantity: atLeast('quantity', quantity, 1),
        points: atLeast('points', points, 0),
      });
      const { order, product } = result ?? (await readOrder(context.db, id));
      return { ...order, product };
    },

    async cancelOrder(_, { id }, context) {
      await callingMember(context);
      const seen = await callersOrder(id, context);
      if (!seen) throw notFound('The order');
      if (seen.status === 'PENDING') await checkout.cancel(context.db, seen.id);
      const { order, product } = await readOrder(context.db, seen.id);
      if (order.status === 'PAID')
        throw new BreakwaterError('CONFLICT', 'The order is paid, and can no longer be cancelled.');
      return { ...order, product };
    },
  },

  Member: {
    orders(member, { first, after }, context) {
      assertCallerIs(member.id, context);
      return context.db.page(Order, {
        where: { buyer: member.id },
        by: ['placedAt'],
        direction: 'desc',
        first,
        after,
      });
    },
  },

  Product: {
    __resolveReference: ({ id }, { db }) => db.get(Product, id),
  },

  Order: {
    __resolveReference: ({ id }, context) => callersOrder(id, context),
    product: ({ product }, _, { db }) =>
      'stock' in product ? (product as Snapshot<Product>) : db.getOrFail(Product, product.id),
  },
};
