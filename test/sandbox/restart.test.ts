import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { standIn, type StandIn, startSandbox } from 'breakwater';
import { TestApp } from '../../src/app/testing/test-app.ts';
import { startReferenceApp } from '../support/application.ts';
import { call } from './http.ts';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'restart-'))));
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

const desk = (more = {}) =>
  standIn('desk', {
    state: () => ({ tickets: [] as number[], ...more }),
    routes: {
      'POST /tickets': ({ state, random }) => ({ body: state.tickets.push(random()) }),
    },
  });

async function visit<State>(served: StandIn<State>, route = 'POST /tickets') {
  const sandbox = await startSandbox([served], { folder });
  const url = sandbox.urls.desk![0]!;
  await call(url, route);
  await sandbox.stop();
  return { url, state: sandbox.state(served) };
}

test('a stand-in keeps its port and state, gains new fields, and draws new numbers', async () => {
  const first = await visit(desk());
  const second = await visit(desk({ added: 1 }));
  expect(second).toEqual({
    url: first.url,
    state: { tickets: [...first.state.tickets, expect.any(Number)], added: 1 },
  });
  expect(new Set(second.state.tickets).size).toBe(2);
});

test('the state is saved before the answer, and a port that is taken is replaced', async () => {
  const running = await startSandbox([desk()], { folder });
  await call(running.urls.desk![0]!, 'POST /tickets');
  const next = await visit(desk()).finally(() => running.stop());
  expect(next.state.tickets).toHaveLength(2);
  expect(next.url).not.toBe(running.urls.desk![0]);
});

test('a state that no call has changed follows the code', async () => {
  await visit(desk({ price: 1 }), 'GET /nothing');
  expect((await visit(desk({ price: 2 }))).state).toMatchObject({ price: 2 });
});

test.each([
  [new (class Till {})(), 'It holds a Till, so the stand-in needs the option `restore`'],
  [() => 1, 'could not be cloned'],
])('a state that holds %p starts afresh, and says why', async (held, reason) => {
  const warn = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
  await visit(desk({ held }));
  expect((await visit(desk({ held }))).state.tickets).toHaveLength(1);
  expect(warn.mock.calls).toEqual([[expect.stringContaining(reason)], [expect.stringContaining(reason)]]);
});

test('a damaged file is named', async () => {
  writeFileSync(join(folder, 'desk-0'), 'nonsense');
  await expect(visit(desk())).rejects.toThrow(/desk-0.*Delete that file/s);
});

test("the shop's pending orders can be paid and cancelled after a restart", async () => {
  const start = async () =>
    new TestApp(await startReferenceApp({ DATA_DIR: folder }, { throwaway: false, workers: false }));
  const as = 'pending-1';
  const FIELDS = '{ id status actionUrl }';
  let app = await start();
  try {
    await app.request('mutation { signUp(name: "Buyer", identityCode: "123456") { id } }', { as });
    const place = async () =>
      (await app.request(`mutation { placeOrder(productId: 1, points: 100) ${FIELDS} }`, { as })).data
        .placeOrder;
    const [paid, cancelled] = [await place(), await place()];
    await app.stop();
    app = await start();

    const page = await fetch(paid.actionUrl, { method: 'POST', body: new URLSearchParams('choice=approve') });
    expect(await page.text()).toContain('It is paid.');
    await app.request(`mutation { cancelOrder(id: "${cancelled.id}") { id } }`, { as });
    await app.skipTime(0);
    const status = async ({ id }: { id: string }) =>
      (await app.request(`{ order(id: "${id}") { status } }`, { as })).data.order.status;
    expect([await status(paid), await status(cancelled)]).toEqual(['PAID', 'CANCELLED']);
    expect((await call(app.sandbox.urls.points![0]!, `GET /balances/${as}`)).body).toEqual({ balance: 9900 });
  } finally {
    await app.stop();
  }
});
