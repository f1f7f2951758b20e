import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../support/free-port.ts';
import { runCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { startTroubledApp, type TroubledApp } from './troubled-app.ts';
import { world } from './troubled-project/workflows/troubles.ts';

const ADMIN_TOKEN = 'an-admin-token-for-tests-long-enough';

let app: TroubledApp;
beforeAll(async () => void (app = await startTroubledApp({ ADMIN_TOKEN })));
afterAll(() => app.stop());

const admin = (...args: string[]) =>
  runCommand(['admin', ...args], { ADMIN_TOKEN, ADMIN_PORT: new URL(app.admin.url).port });

test('an operator finds a parked saga and a dead letter, and settles both', async () => {
  const [saga, letter] = [await app.parkSaga('one'), await app.failTask('two\u001B[2J')];
  const { output } = await admin('status');
  expect(output).toMatch(new RegExp(`${saga} +refund +parked +pay back`));
  expect(output).toMatch(new RegExp(`${letter} +send-letter .*Not mended`));
  expect(output).not.toContain('\u001B');

  world.mended.add('two\u001B[2J');
  expect(await admin('retry', letter)).toEqual({ code: 0, output: 'Done.\n' });
  expect((await admin('resolve', saga.toUpperCase(), 'not-done')).code).toBe(0);
  await until(() => world.done.length === 2);
  expect(world.done.toSorted()).toEqual(['two\u001B[2J', 'undid one']);
  expect(app.logs.filter(({ event }) => event === 'operator.acted')).toMatchObject([
    { action: 'retry-dead-letter', input: { id: letter }, from: '127.0.0.1', outcome: 'done' },
    { action: 'resolve-saga', input: { id: saga, verdict: 'not-done' }, outcome: 'done' },
  ]);
});

test('each failure has a message and an exit code', async () => {
  expect(await admin('run', 'nothing')).toEqual({ code: 1, output: 'There is no such schedule.\n' });
  expect(await admin('breaker', 'points', 'ajar')).toMatchObject({
    code: 2,
    output: expect.stringContaining('automatic'),
  });
  expect(await runCommand(['admin', 'status', '--url', app.admin.url])).toMatchObject({
    code: 1,
    output: expect.stringContaining('ADMIN_TOKEN'),
  });
  expect(await admin('status', '--url', `http://127.0.0.1:${await freePort()}`)).toMatchObject({
    code: 1,
    output: expect.stringContaining('Nothing answers'),
  });
});
