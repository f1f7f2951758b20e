import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import {
  asTenant,
  type Breakwater,
  type BreakwaterOptions,
  createBreakwater,
  defineEntity,
  p,
  read,
  signal,
  standIn,
  task,
  upstream,
  workflow,
  write,
} from '../../src/index.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { json, serve } from '../upstream/stage.ts';

const bank = upstream('bank', {
  bulkhead: { limit: 10 },
  operations: {
    balance: read('GET /balance', { returns: z.number() }),
    pay: write('POST /payments', { returns: z.number() }),
  },
});
const noop = task('noop', { run() {}, retry: { attempts: 1 } });
const note = () => defineEntity({ name: 'Note', properties: { id: p.integer().primary() } });

const started: Breakwater[] = [];
afterEach(() => Promise.all(started.splice(0).map((each) => each.stop())));

async function start(options: BreakwaterOptions) {
  const environment = { NODE_ENV: 'test', LOG_LEVEL: 'silent', ...options.environment };
  const breakwater = await createBreakwater({ ...options, environment });
  started.push(breakwater);
  return breakwater;
}
const openBank = async () => ({ BANK_URL: (await serve((response) => json(response, 7))).url });

describe('what is refused at the start', () => {
  const fake = () => standIn('bank', { routes: {} });
  test.each<[string, object, RegExp]>([
    ['no list', {}, /`definitions` must be an array/],
    ['a missing import', { definitions: [noop, undefined] }, /definitions\[1\] is undefined/],
    ['a nested list', { definitions: [[noop]] }, /definitions\[0\] is an array/],
    ['a plain object', { definitions: [{ name: 'noop' }] }, /definitions\[0\] is another object/],
    [
      'two tasks of one name',
      { definitions: [noop, task('noop', { run() {}, retry: { attempts: 1 } })] },
      /'noop' is defined more/,
    ],
    ['two entities of one name', { definitions: [note(), note()] }, /entity 'Note' is defined more/],
    ['two stand-ins of one name', { definitions: [bank, fake(), fake()] }, /stand-in 'bank' is defined more/],
    ['an unknown option', { definitions: [], upstreams: [bank] }, /Unrecognized key: "upstreams"/],
    ['a task without a database', { definitions: [noop] }, /DATABASE_URL is not set/],
    ['a task with the database off', { definitions: [noop], database: false }, /`database` is false/],
    ['an admin port without a number', { definitions: [], admin: true }, /ADMIN_PORT is not set/],
    ['a port without a schema', { definitions: [], listen: true }, /`listen` needs a `schema`/],
  ])('%s', async (_, options, message) => {
    await expect(start(options as never)).rejects.toThrow(message);
  });
});

describe('with upstreams alone', () => {
  test("there is no database, even if the host's DATABASE_URL names one of another kind", async () => {
    const environment = { ...(await openBank()), DATABASE_URL: 'mysql://127.0.0.1/shop' };
    const { run, db } = await start({ definitions: [bank, bank], environment });
    expect(await run(() => bank.balance())).toBe(7);
    expect(() => db.query('select 1')).toThrow('Set DATABASE_URL');
    await expect(async () => bank.balance()).rejects.toThrow('breakwater.run()');
  });

  test('an upstream that was not listed says where to list it', async () => {
    const { run } = await start({ definitions: [] });
    await expect(run(async () => bank.balance())).rejects.toThrow('List it in `definitions`');
  });

  test('stop waits for a run() in flight, whose later calls still go through', async () => {
    const { run, stop } = await start({ definitions: [bank], environment: await openBank() });
    const twice = run(async () => (await bank.balance()) + (await bank.balance()));
    await stop();
    expect(await Promise.race([twice, Promise.resolve('still running')])).toBe(14);
  });

  test('stop can be called inside run()', async () => {
    const { run, stop } = await start({ definitions: [] });
    await expect(run(() => Promise.resolve().then(stop))).resolves.toBeUndefined();
  });

  test('a run() inside another keeps its tenant', async () => {
    const books = upstream('books', {
      perTenant: true,
      auth: ({ tenant }) => ({ authorization: String(tenant) }),
      url: (await serve((response, { headers }) => json(response, headers.authorization))).url,
      operations: { account: read('GET /', { returns: z.string() }) },
    });
    const { run, db } = await start({ definitions: [books] });
    expect(await run(() => asTenant(db.with({ tenant: 'north' }), () => run(() => books.account())))).toBe(
      'north',
    );
  });
});

describeOnPostgres('with a database', () => {
  let one: TestDatabase, other: TestDatabase;
  beforeAll(async () => {
    [one, other] = [await createTestDatabase(), await createTestDatabase()];
  });
  afterAll(() => Promise.all([one.drop(), other.drop()]));
  const startOn = async (database: TestDatabase, definitions: BreakwaterOptions['definitions'], more = {}) =>
    start({
      definitions,
      environment: { ...(await openBank()), DATABASE_URL: database.url, ADMIN_PORT: '0' },
      ...more,
    });

  test('run() is no way out of a transaction, or of a journal', async () => {
    const pay = () => breakwater.run(() => bank.pay());
    const inBody = workflow('in-body', pay);
    const breakwater = await startOn(one, [bank, inBody]);
    await expect(breakwater.db.unitOfWork(pay)).rejects.toThrow('inside a database transaction');
    await expect(inBody.start(breakwater.db, undefined)).rejects.toThrow("in a workflow's body");
  });

  test('a task or a signal that was not listed says where to list it', async () => {
    const { db } = await startOn(one, []);
    const remedy = 'List it in `definitions`';
    await expect(db.unitOfWork((tx) => noop.enqueue(tx, undefined))).rejects.toThrow(remedy);
    await expect(workflow('stray', async () => {}).start(db, undefined)).rejects.toThrow(remedy);
    await expect(db.get(note(), 1)).rejects.toThrow(remedy);
  });

  test("work goes to the instance whose db it was given, and never into another's run", async () => {
    const never = signal('never');
    const wait = workflow('wait', (run) => run.waitFor('it', never, { key: 'k' }), { wait: 0 });
    const first = await startOn(one, [never, wait, noop], { workers: false });
    const second = await startOn(other, [never, wait, noop], { workers: false });
    await first.run(() => wait.start(second.db, undefined));
    await first.run(() => second.db.unitOfWork((tx) => noop.enqueue(tx, undefined)));
    const names = "select name from breakwater.run where name in ('wait', 'noop')";
    expect([(await one.sql(names)).length, (await other.sql(names)).length]).toEqual([0, 2]);
    await expect(first.db.unitOfWork(() => second.run(() => 1))).rejects.toThrow('of another');
  });

  test('stop waits for a running step, and stores its result', async () => {
    const [begun, gate] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const slow = workflow('slow', (run) => run.step('work', () => (begun.resolve(), gate.promise)));
    const { db, stop, events } = await startOn(one, [slow]);
    await db.unitOfWork((tx) => slow.enqueue(tx, undefined, { id: 'slow' }));
    await begun.promise;
    events.on('replica.stopping', () => void one.sql('select 1').then(() => gate.resolve()));
    await stop();
    expect(await one.sql("select status from breakwater.run where reference = 'slow'")).toEqual([
      { status: 'done' },
    ]);
  });

  test('stop lets the queries that wait for a connection finish, and refuses later ones', async () => {
    const { db, stop } = await startOn(one, [noop]);
    const queries = Array.from({ length: 40 }, () => db.query('select pg_sleep(0.1)'));
    await Promise.all([...queries, stop()]);
    await expect(db.query('select 1')).rejects.toThrow('after Breakwater had stopped');
    await expect(db.unitOfWork((tx) => tx.query('select 1'))).rejects.toThrow('after Breakwater had stopped');
  });

  test('two instances share the limits, which the admin port shows without a gateway', async () => {
    const { adminUrl } = await startOn(other, [bank], { admin: true });
    await startOn(other, [bank]);
    const get = (path: string) => fetch(new URL(path, adminUrl));
    await until(async () =>
      /^breakwater_upstream_bulkhead_limit\{.*\} 5$/m.test(await (await get('/metrics')).text()),
    );
    expect(await (await get('/api/status')).json()).toMatchObject({
      tiles: expect.arrayContaining([expect.objectContaining({ subject: 'Service', tone: 'good' })]),
    });
    expect((await get('/')).status).toBe(200);
  });
});
