// The shop's checkout for a workflow engine, in the fastest shape found: plain steps that are each one prepared statement
// or one call, and safe to repeat. A workflow of its own for the notification would cost more.
import { randomUUID } from 'node:crypto';
import { Pool } from 'undici';
import { found, prepared, serve } from './mercurius-server.ts';

export interface Cart {
  id: string;
  memberId: string;
  productId: string;
  quantity: number;
  spent: number;
}

const schema = `
  type Query { ready: Boolean }
  type Mutation { placeOrder(productId: ID!, quantity: Int! = 1, points: Int! = 0): Order! }
  type Order { id: ID!  status: String!  total: Int! }`;

const reserve = prepared(
  'reserve',
  `with earlier as (select total from orders where id = $1),
   product as (
     update products set stock = stock - $4, version = version + 1
     where id = $3 and stock >= $4 and price * $4 >= $5
       and exists (select from members where id = $2) and not exists (select from earlier)
     returning id, price),
   made as (
     insert into orders (id, buyer_id, product_id, quantity, points, total, status)
     select $1, $2, id, $4, $5, price * $4, 'PENDING' from product returning total)
   select total from made union all select total from earlier`,
);
const markPaid = prepared(
  'paid',
  `update orders set status = 'PAID', payment_provider = $2, version = version + 1 where id = $1 and status = 'PENDING'`,
);
const release = prepared(
  'release',
  `with cancelled as (
     update orders set status = 'CANCELLED', cancel_reason = $2, version = version + 1
     where id = $1 and status = 'PENDING' returning product_id, quantity)
   update products set stock = stock + quantity, version = version + 1 from cancelled where id = product_id`,
);

function service(urls: string) {
  const pool = new Pool(urls.split(',')[0]!);
  /** Null is a refusal. Any other failure throws, and the step is tried again. */
  return async (method: 'GET' | 'POST', path: string, sent?: object, headers = {}) => {
    const { statusCode, body } = await pool.request({
      method,
      path,
      headers: { 'content-type': 'application/json', ...headers },
      body: sent && JSON.stringify(sent),
    });
    const text = await body.text();
    if (statusCode >= 500) throw new Error(`${path} answered ${statusCode}.`);
    return statusCode >= 400 ? null : JSON.parse(text || '{}');
  };
}
const points = service(process.env.POINTS_URL!);
const payments = service(process.env.PAYMENTS_URL!);
const notifications = service(process.env.NOTIFICATIONS_URL!);

/** Orders begun in this process whose deduction was never sent. Any other must be looked up first. */
const unsent = new Set<string>();

export async function checkout(
  step: <T>(name: string, work: () => Promise<T>) => Promise<T>,
  { id, memberId, productId, quantity, spent }: Cart,
) {
  const { total } = found(await step('reserve', () => reserve([id, memberId, productId, quantity, spent])));
  const movement = (amount: number) => ({ reference: id, memberId, amount });
  const cancel = async (reason: string) => {
    await step('release', () => release([id, reason]));
    return { id, total, status: 'CANCELLED' };
  };

  const deduct = async () =>
    (!unsent.delete(id) && (await points('GET', `/deductions/${id}`))) ||
    points('POST', '/deductions', movement(spent));
  if (spent > 0 && !(await step('deduct points', deduct))) return cancel('There were too few points.');

  const charge = () => payments('POST', '/charges', movement(total - spent), { 'idempotency-key': id });
  if (total > spent && !(await step('charge', charge))) {
    if (spent > 0) await step('give points back', () => points('POST', `/deductions/${id}/cancel`));
    return cancel('The payment was declined.');
  }

  // Both halves are safe to repeat, so they share a step.
  await step('mark paid and notify', async () => {
    await markPaid([id, total > spent ? 'payments' : null]);
    const text = 'Your order is paid. Thank you.';
    await notifications('POST', '/notifications', { id, memberId, reference: id, text });
  });
  return { id, total, status: 'PAID' };
}

/** Serves `placeOrder` with Mercurius. `start` runs the checkout on the engine, and gives its result. */
export function serveOrders(start: (cart: Cart) => Promise<unknown>) {
  async function placeOrder(_, { productId, quantity, points: spent }, { callerId: memberId }) {
    if (quantity < 1 || spent < 0) throw new Error('Bad input.');
    const id = randomUUID();
    unsent.add(id);
    try {
      return await start({ id, memberId, productId, quantity, spent });
    } finally {
      unsent.delete(id);
    }
  }
  return serve({ Mutation: { placeOrder } }, undefined, schema);
}
