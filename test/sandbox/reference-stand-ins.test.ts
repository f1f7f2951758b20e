import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { type Sandbox, startSandbox } from 'breakwater';
import { identityStandIn } from '../../sandbox/identity.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import { until } from '../support/until.ts';
import { call } from './http.ts';

let sandbox: Sandbox;
const order = { reference: 'order-1', memberId: 'member-1', amount: 300 };
const ask = (upstream: string, route: string, body?: unknown) =>
  call(sandbox.urls[upstream]![0]!, route, { body });
const balance = async () => (await ask('points', 'GET /balances/member-1')).body.balance;
const charge = (key: string, body = order, provider = 0) =>
  call(sandbox.urls.payments![provider]!, 'POST /charges', { body, headers: { 'idempotency-key': key } });
const charges = (provider = 0) => sandbox.state(paymentsStandIn, provider).ledger.entries;

beforeEach(async () => {
  sandbox = await startSandbox([identityStandIn, pointsStandIn, paymentsStandIn, notificationsStandIn]);
});
afterEach(() => sandbox.stop());

test('identity knows one right code', async () => {
  expect((await ask('identity', 'POST /verifications', { code: '123456' })).body).toEqual({ verified: true });
  expect((await ask('identity', 'POST /verifications', { code: '654321' })).body).toEqual({
    verified: false,
  });
  expect((await ask('identity', 'POST /verifications', {})).status).toBe(400);
});

test('points refuses unknown members and overdrafts', async () => {
  expect((await ask('points', 'GET /balances/unknown-1')).status).toBe(404);
  expect((await ask('points', 'POST /deductions', { ...order, amount: 10_001 })).status).toBe(422);
  expect((await ask('points', 'POST /deductions', { ...order, memberId: 'poor-1' })).status).toBe(422);
  expect(await balance()).toBe(10_000);
});

test('a deduction sent twice deducts twice, and cancelling reaches only the first', async () => {
  await ask('points', 'POST /deductions', order);
  await ask('points', 'POST /deductions', { ...order, amount: 5 });
  expect(await balance()).toBe(9_695);
  await ask('points', 'POST /deductions/order-1/cancel');
  await ask('points', 'POST /deductions/order-1/cancel');
  expect((await ask('points', 'GET /deductions/order-1')).body).toMatchObject({
    ...order,
    status: 'CANCELLED',
  });
  expect(await balance()).toBe(9_995);
});

test("a cancel's 404 does not stop a later arrival", async () => {
  sandbox.inject('points', { kind: 'late', route: 'POST /deductions' });
  const deduction = ask('points', 'POST /deductions', order);
  await until(() => sandbox.traffic('points').inFlight);
  expect((await ask('points', 'POST /deductions/order-1/cancel')).status).toBe(404);
  await sandbox.heal();
  expect((await deduction).body.status).toBe('APPLIED');
});

test('a charge is idempotent by its key, within one provider', async () => {
  expect(await charge('key-1')).toEqual(await charge('key-1'));
  await charge('key-1', order, 1);
  await charge('key-2', order, 1);
  expect([charges(0).length, charges(1).length]).toEqual([1, 2]);
});

test('a key in progress gets 409, and other keys do not', async () => {
  sandbox.inject('payments', { kind: 'slow', ms: 600_000, times: 1 });
  const first = charge('key-1');
  await until(() => sandbox.traffic('payments').inFlight);
  expect([(await charge('key-1')).status, (await charge('key-2')).status]).toEqual([409, 201]);
  await sandbox.heal();
  expect(await first).toEqual(await charge('key-1'));
  expect(charges()).toHaveLength(2);
});

test('a declined charge leaves no entry', async () => {
  expect((await charge('key-1', { ...order, memberId: 'declined-1' })).status).toBe(402);
  expect((await charge('key-2', { ...order, amount: 1_000_001 })).status).toBe(402);
  expect(charges()).toEqual([]);
});

test('a listing gives each entry since a time once, over pages of which some are empty', async () => {
  const { ledger } = sandbox.state(pointsStandIn);
  ledger.apply(order);
  const since = await until(() => {
    const now = new Date().toISOString();
    return now > ledger.entries[0]!.createdAt && now;
  });
  for (let n = 0; n < 1000; n++) ledger.apply({ ...order, reference: `order-${n}` });

  const pages = [(await ask('points', `GET /deductions?since=${since}`)).body];
  while (pages.at(-1).nextCursor !== null) {
    pages.push(
      (await ask('points', `GET /deductions?since=${since}&cursor=${pages.at(-1).nextCursor}`)).body,
    );
  }
  expect(pages.flatMap(({ items }) => items)).toEqual(ledger.entries.slice(1));
  expect(pages.some(({ items }) => items.length === 0)).toBe(true);
});

test('notifications drops duplicates by id', async () => {
  const notification = { id: 'n-1', memberId: 'member-1', reference: 'order-1', text: 'Paid' };
  await ask('notifications', 'POST /notifications', notification);
  expect((await ask('notifications', 'POST /notifications', { ...notification, text: 'Again' })).status).toBe(
    202,
  );
  expect((await ask('notifications', 'GET /notifications')).body.items).toEqual([notification]);
});
