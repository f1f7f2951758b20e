import {
  badInput,
  BreakwaterError,
  type Failure,
  fromEnv,
  notFound,
  type Snapshot,
  type Transaction,
  workflow,
  type WorkflowRun,
} from 'breakwater';
import { z } from 'zod';
import { Order } from '../datasources/database/order.ts';
import { Product } from '../datasources/database/product.ts';
import type { Entry } from '../datasources/ledger.ts';
import { payments } from '../datasources/payments.ts';
import { points } from '../datasources/points.ts';
import { notifyBuyer } from './notify-buyer.ts';
import { chargeSettled } from './payment-events.ts';

const LARGEST_INT = 2 ** 31 - 1;
const ACTION_TIMEOUT = fromEnv('PAYMENT_ACTION_TIMEOUT_MS', '30m');

const Cart = z.object({
  buyerId: z.string(),
  productId: z.string(),
  quantity: z.int().min(1),
  points: z.int().min(0),
});
export type Cart = z.infer<typeof Cart>;

export const checkout = workflow('checkout', buy, { schema: Cart, settings: [ACTION_TIMEOUT] });

async function buy(
  run: WorkflowRun,
  cart: Cart,
): Promise<{ order: Snapshot<Order>; product: Snapshot<Product> }> {
  const { id: reference } = run;
  const { order, product } = await run.transaction('reserve', {
    run: (tx) => reserve(tx, reference, cart),
    async undo(tx, _, { failure }) {
      const product = (await tx.lock(Product, cart.productId))!;
      const order = (await tx.lock(Order, reference))!;
      product.stock += cart.quantity;
      order.status = 'CANCELLED';
      order.actionUrl = null;
      order.cancelReason = explain(failure);
    },
  });

  const price = ((order.total - order.points) / 100).toFixed(2);
  run.describe(`Not charged yet: ${order.points} points are being deducted`, {
    undoing: `Being cancelled: ${price} and ${order.points} points are returned, if they were taken`,
    undone: (failure) => `Not charged: the order is cancelled. ${explain(failure)}`,
  });
  if (order.points > 0) {
    await run.call('deduct points', {
      run: () => points.deduct({ body: { reference, memberId: cart.buyerId, amount: order.points } }),
      confirm: async () => unlessVoid(await points.find({ reference })),
      undo: () => points.cancel({ reference }),
    });
  }
  if (order.total > order.points) {
    run.describe(`Charging ${price}: the provider has not confirmed it yet`);
    const charge = await run.call('charge', {
      run: () =>
        payments.charge({ body: { reference, memberId: cart.buyerId, amount: order.total - order.points } }),
      confirm: async () => unlessVoid(await payments.find({ reference })),
      undo: () => payments.cancel({ reference }),
    });
    if (unlessVoid(charge)?.status === 'PENDING') await awaitPayment(run, charge, price);
  }
  const payment = `${price} charged, and ${order.points} points deducted`;
  run.describe(`Not marked as paid yet: ${payment}`);

  const paid = await run.transaction('mark paid', {
    pointOfNoReturn: true,
    async run(tx) {
      const order = (await tx.lock(Order, reference))!;
      order.status = 'PAID';
      order.actionUrl = null;
      order.paymentProvider = run.providerOf('charge') ?? null;
      notifyBuyer.enqueue(tx, { orderId: reference, buyerId: cart.buyerId });
      return { order };
    },
  });
  run.describe(`Paid: ${payment}`);
  return { order: paid.order, product };
}

/** The buyer has something to do at the provider, which tells us by a webhook how that ended, or never does. */
async function awaitPayment(run: WorkflowRun, { actionUrl }: Entry, price: string): Promise<void> {
  const { id: reference } = run;
  run.describe(`Not charged yet: ${price} awaits the buyer`);
  await run.transaction('ask the buyer', async (tx) => {
    (await tx.lock(Order, reference))!.actionUrl = actionUrl ?? null;
  });
  const settled = await run.waitFor('payment', chargeSettled, { key: reference, timeout: ACTION_TIMEOUT });
  if (settled?.applied) return;
  if (settled) throw new BreakwaterError('PAYMENT_FAILED', 'The payment failed.');
  run.describe(`No word in time: asking the provider whether ${price} was charged`);
  const provider = run.providerOf('charge');
  const last = await run.step('last look', async () =>
    unlessVoid(await payments.find({ reference }, { provider })),
  );
  if (last?.status !== 'APPLIED')
    throw new BreakwaterError('UNPAID', 'The payment was not completed in time.');
}

async function reserve(
  tx: Transaction,
  id: string,
  { buyerId, productId, quantity, points }: Cart,
): Promise<{ order: Order; product: Product }> {
  const product = await tx.lock(Product, productId);
  if (!product) throw notFound('The product');
  const total = product.price * quantity;
  if (total > LARGEST_INT) throw badInput('quantity', `must keep the total within ${LARGEST_INT} cents`);
  if (points > total) throw badInput('points', `must be at most the total of ${total}`);
  if (product.stock < quantity) throw new BreakwaterError('OUT_OF_STOCK', 'Too few are in stock.');

  product.stock -= quantity;
  const order = tx.create(Order, { id, buyer: buyerId, product, quantity, points, total, status: 'PENDING' });
  return { order, product };
}

/** An entry that has failed, or that somebody has cancelled at the provider, pays for nothing, so the order is undone. */
function unlessVoid(entry: Entry | null): Entry | null {
  if (entry?.status === 'FAILED') throw new BreakwaterError('PAYMENT_FAILED', 'The payment failed.');
  if (entry?.status === 'CANCELLED')
    throw new BreakwaterError('CANCELLED', 'The provider cancelled the entry.');
  return entry;
}

/** The buyer reads this, so it doesn't name the operator. The audit trail does. */
function explain({ step, reason, by }: Failure): string {
  if (by?.kind === 'application') return 'The buyer cancelled it.';
  if (reason === 'cancelled')
    return by && by.kind !== 'unknown' ? "One of the shop's operators cancelled it." : 'It was cancelled.';
  if (reason === 'UNPAID') return 'The payment was not completed in time.';
  if (reason === 'tooFewPoints') return 'There were too few points.';
  if (reason === 'declined' || reason === 'PAYMENT_FAILED') return 'The payment was declined.';
  return step === 'deduct points' ? 'The points could not be deducted.' : 'The payment could not be made.';
}
