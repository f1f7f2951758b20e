import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { payments } from '../../datasources/payments.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import type { Application } from '../../src/app/application.ts';
import { TestApp } from '../../src/app/testing/test-app.ts';
import { askAdmin, statusAt } from '../admin/admin-http.ts';
import { startQuickApp } from '../admin/quick-app.ts';

let running: Application;
let app: TestApp;
const logs: any[] = [];
// A new application for each test, as the status remembers the last minute's trouble.
beforeEach(async () => {
  const logTo = { write: (line: string) => void logs.push(JSON.parse(line)) };
  running = await startQuickApp({ LOG_LEVEL: 'info', SHUTDOWN_DELAY_MS: '0' }, { logTo });
  app = new TestApp(running);
});
afterEach(() => app.stop());

const answering = (upstream: string, status: number, more = {}) =>
  app.sandbox.inject(upstream, { kind: 'status', status, ...more });
const healthOf = async (upstream: string) =>
  (await statusAt(running.admin.url)).health.find(({ name }: any) => name === upstream);

async function recover() {
  await app.heal();
  await app.recoverSagas();
}

async function order(as = 'member') {
  const admin = { as: { id: 'admin', scopes: ['admin'] } };
  const created = await app.request(
    'mutation { createProduct(name: "Oar", price: 900, stock: 3) { id } }',
    admin,
  );
  await app.request('mutation { signUp(name: "Buyer", identityCode: "123456") { id } }', { as });
  const place = `mutation { placeOrder(productId: ${created.data.createProduct.id}, points: 100) { id } }`;
  const { id } = (await app.request(place, { as })).data.placeOrder;
  /** The order's status, its deduction's, and its charge's at each provider. */
  return async () => {
    const { status } = (await app.request(`{ order(id: "${id}") { status } }`, { as })).data.order;
    const ledgers = [
      app.sandbox.state(pointsStandIn),
      ...[0, 1].map((at) => app.sandbox.state(paymentsStandIn, at)),
    ];
    return [status, ...ledgers.map(({ ledger }) => ledger.find(id)?.status ?? 'none')].join(' ');
  };
}

it('an order waits while payments answers 401, which the status, the log and the metrics name', async () => {
  answering('payments', 401);
  const books = await order();
  await app.skipTime('5s');
  expect(await books()).toBe('PENDING APPLIED none none');
  expect((await statusAt(running.admin.url)).tiles[0]).toMatchObject({
    tone: 'bad',
    headline: 'payments is rejecting our credentials',
    cause: { problem: expect.stringContaining('401') },
  });
  expect(logs).toContainEqual(
    expect.objectContaining({ level: 'error', upstream: 'payments', denial: 'unauthorized' }),
  );
  expect((await askAdmin(running.admin.url, '/metrics')).body).toMatch(
    /upstream_denials_total\{.*"unauthorized"/,
  );

  await recover();
  expect(await books()).toBe('PAID APPLIED APPLIED none');
  expect((await healthOf('payments')).label).not.toBe('rejecting our credentials');
});

it('an order is paid at the backup while the first provider answers 401', async () => {
  answering('payments', 401, { provider: 0 });
  expect(await (await order())()).toBe('PAID APPLIED none APPLIED');
  expect(await healthOf('payments')).toMatchObject({
    label: 'failing over',
    response: expect.stringContaining('is rejecting our credentials'),
  });
});

it('a confirm that gets 401 waits, and the write is not sent twice', async () => {
  app.sandbox.inject('points', { kind: 'drop', when: 'after', times: 1, route: 'POST /deductions' });
  answering('points', 401);
  const books = await order();
  for (let tries = 0; tries < 6; tries += 1) await app.recoverSagas();
  expect(await books()).toBe('PENDING APPLIED none none');
  await recover();
  expect(await books()).toBe('PAID APPLIED APPLIED none');
});

it('an undo that gets 401 waits, and is not parked', async () => {
  answering('points', 401, { route: 'POST /deductions/{reference}/cancel' });
  const books = await order('declined');
  for (let tries = 0; tries < 6; tries += 1) await app.recoverSagas();
  expect(await books()).toBe('PENDING APPLIED none none');
  await recover();
  expect(await books()).toBe('CANCELLED CANCELLED none none');
});

it('a reconciliation that gets 401 fails as in an outage', async () => {
  answering('payments', 401);
  await expect(app.runSchedule('reconcile-charges')).rejects.toThrow(/payments is unavailable/);
});

it('a run of 403s to one operation shows, though others are answered, until that one is answered', async () => {
  answering('payments', 403, { route: 'POST /charges' });
  const charge = () => app.run(() => payments.charge({ body: { reference: 'r', memberId: 'm', amount: 1 } }));
  const labels = [];
  for (let calls = 0; calls < 3; calls += 1) {
    expect(await charge()).toMatchObject({ kind: 'refused', status: 403 });
    await app.run(() => payments.find({ reference: 'r' }));
    labels.push((await healthOf('payments')).label);
  }
  expect(labels).toEqual(['healthy', 'healthy', 'denying access']);
  expect((await healthOf('payments')).cause.problem).toBe('the last 3 calls of charge were forbidden (403)');
  await app.heal();
  await charge();
  expect((await healthOf('payments')).label).toBe('healthy');
});
