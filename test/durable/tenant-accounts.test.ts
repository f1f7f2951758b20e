import { describe, expect, test } from '@jest/globals';
import {
  asTenant,
  BreakwaterError,
  idempotentWrite,
  read,
  reconciliation,
  task,
  unwrap,
  upstream,
  workflow,
  write,
} from 'breakwater';
import { createScope, currentScope, runInScope } from '../../src/core/scope.ts';
import type { KeyedRun } from '../../src/durable/idempotency/keyed-run.ts';
import { type Handler, json, reset, serve } from '../upstream/stage.ts';
import { useEngines } from './engine.ts';

const suite = useEngines({
  tables: `create table lab_key (tenant text, key text); insert into lab_key values ('a', 'sk_a'), ('b', 'sk_b')`,
});

const lab = upstream('lab', {
  perTenant: true,
  async auth({ tenant, db }) {
    const [row] = await db.query<{ key: string }>('select key from lab_key where tenant = $1', [tenant]);
    return { authorization: row!.key };
  },
  retry: { retries: 0 },
  operations: {
    order: write('POST /order'),
    find: read('GET /find'),
    cancel: idempotentWrite('POST /cancel'),
  },
});

async function open(definitions: any[], handler: Handler) {
  const { url, seen } = await serve(handler);
  const engine = await suite.start(definitions, { upstreams: [lab], environment: { LAB_URL: url } });
  const inUnit = (tenant: string | undefined, work: (tx: any) => unknown) =>
    engine.run(() => engine.db.with({ tenant }).unitOfWork(work));
  const calls = () => seen.map(({ url, headers }) => `${headers.authorization} ${url}`);
  return { ...engine, inUnit, calls, seen };
}

const stored = async () =>
  JSON.stringify(
    await Promise.all(
      ['run', 'entry'].map((table) => suite.sql(`select row::text from breakwater.${table} as row`)),
    ),
  );

test("a workflow's call, confirm and undo use its tenant's account", async () => {
  const examine = workflow('examine', async (run) => {
    await run.call('order', { run: () => lab.order(), confirm: () => lab.find(), undo: () => lab.cancel() });
    await run.step('check', () => Promise.reject(new BreakwaterError('CONFLICT', 'The sample is spoilt.')));
  });
  const { inUnit, durable, calls } = await open([examine], (response, request, count) =>
    request.url === '/order' ? reset(response, request, count) : json(response, {}),
  );
  await inUnit('b', (tx) => examine.enqueue(tx));
  await durable.testDriver.skipTime(3_600_000);
  expect(calls()).toEqual(['sk_b /order', 'sk_b /find', 'sk_b /cancel']);
  expect(await stored()).not.toContain('sk_');
});

test("a task stores neither auth's key nor a header's, and a tenant's runs are one caller", async () => {
  const callers: string[] = [];
  const cancel = task('cancel', {
    retry: { attempts: 3 },
    async run() {
      callers.push(currentScope()!.callerId);
      unwrap(await lab.cancel({ headers: { 'x-api-key': 'sk_header' } }));
    },
  });
  const { inUnit, durable, calls } = await open([cancel], (response) => json(response, {}, 500));
  for (const tenant of 'aab') await inUnit(tenant, (tx) => cancel.enqueue(tx));
  await durable.runTasks();
  expect(calls().sort()).toEqual(['sk_a /cancel', 'sk_a /cancel', 'sk_b /cancel']);
  expect([callers.length, new Set(callers).size]).toEqual([3, 2]);
  expect(await stored()).toMatch(/intent/);
  expect(await stored()).not.toContain('sk_');
});

test('a write in doubt is not repeated at the account of another tenant that asTenant chose', async () => {
  const tenants = ['a', 'b'];
  const cancel = task('cancel', {
    retry: { attempts: 3 },
    run: (_, { db }) =>
      asTenant(db.with({ tenant: tenants.shift() }), async () => unwrap(await lab.cancel())),
  });
  const { inUnit, durable, calls } = await open([cancel], reset);
  await inUnit(undefined, (tx) => cancel.enqueue(tx));
  await durable.runTasks();
  await durable.runTasks();
  expect([tenants, calls()]).toEqual([[], ['sk_a /cancel']]);
});

test("a reconciliation compares each tenant's account by itself", async () => {
  const ledger = {
    fixedDelay: '1h' as const,
    upstream: lab,
    list: async () => ({ items: [await lab.find()] as any[] }),
    identify: () => ({ reference: 'same', createdAt: new Date() }),
    compare: () => ({ problem: 'It is unknown to us.', repair: () => lab.cancel() }),
  };
  expect(() => reconciliation('orders', ledger)).toThrow(/needs tenants/);
  const orders = reconciliation('orders', {
    ...ledger,
    tenants: ({ db }) => ['keyless', 'a', 'b'].map((tenant) => db.with({ tenant })),
  });
  const waiting = workflow('waiting', (run) => run.sleep('wait', '1d'));
  const { inUnit, durable, calls } = await open([orders, waiting], (response) => json(response, {}));
  await inUnit('a', (tx) => waiting.enqueue(tx, undefined, { id: 'same' }));
  await expect(durable.runSchedule(orders)).rejects.toThrow(/lab is unavailable/);
  // Only the tenant whose own run is unfinished is left alone.
  expect(calls().sort()).toEqual(['sk_a /find', 'sk_b /cancel', 'sk_b /find']);
  const tenantsIn = async (table: string) =>
    (await suite.sql(`select provider from breakwater.${table} order by 1`)).map(({ provider }) =>
      provider.at(-1),
    );
  expect([await tenantsIn('reconciliation_mark'), await tenantsIn('finding')]).toEqual([['a', 'b'], ['b']]);
});

describe('a tenant that moves to another account', () => {
  /** The first request is answered by `answer`, and the tenant moves meanwhile. */
  async function moving(define: (bank: any) => any, { answer = reset, retries = 0 } = {}) {
    const tenant = { account: 'old-label', key: 'k1' };
    const bank = upstream('bank', {
      perTenant: true,
      account: () => tenant.account,
      auth: () => ({ authorization: `${tenant.account} ${tenant.key}` }),
      retry: { retries },
      operations: {
        pay: idempotentWrite('POST /pay'),
        viaSdk: idempotentWrite(async (_: undefined, { headers }) => {
          await fetch(`${url}/pay`, { method: 'POST', headers });
        }),
        find: read('GET /find'),
        refund: idempotentWrite('POST /refund'),
      },
    });
    let hasMoved = false;
    const { url, seen } = await serve((response, request, count) => {
      if (hasMoved) return json(response, {});
      hasMoved = true;
      tenant.account = 'new-label';
      return answer(response, request, count);
    });
    const work = define(bank);
    const { durable, db, run } = await suite.start([work], {
      upstreams: [bank],
      environment: { BANK_URL: url },
    });
    await run(() => db.with({ tenant: 'a' }).unitOfWork((tx) => work.enqueue(tx)));
    const settle = () => durable.testDriver.skipTime(3_600_000);
    await settle();
    const [{ id, reference, parked, problem } = {} as any] = await suite.sql('select * from breakwater.run');
    const calls = () => seen.map((request) => `${request.headers.authorization} ${request.url}`);
    return { tenant, operator: durable.operator, settle, calls, id, reference, stop: parked && problem };
  }
  const CHANGED = /account has changed.*Give the tenant that account back/;
  const paying =
    (options = {}, operation = 'pay') =>
    (bank: any) =>
      task('pay', {
        retry: { attempts: 3 },
        ...options,
        run: async () => void unwrap(await bank[operation]()),
      });

  test.each([
    ["a task's next attempt", paying(), 0],
    ["a call's own retry", paying(), 2],
    ['an idempotent task', paying({ idempotent: true }), 0],
    ['an SDK', paying({}, 'viaSdk'), 0],
  ])('gets no repeat there from %s, but a new key at the old account counts', async (_, define, retries) => {
    const { tenant, operator, settle, calls, id, stop } = await moving(define, { retries });
    expect(calls()).toEqual(['old-label k1 /pay']);
    expect(stop).toMatch(CHANGED);
    expect(await stored()).not.toContain('-label');
    Object.assign(tenant, { account: 'OLD-label', key: 'k2' });
    await operator.retryDeadLetter(id);
    await settle();
    expect(calls()).toEqual(['old-label k1 /pay', 'OLD-label k2 /pay']);
  });

  test.each([false, true])(
    'gets the write there once an operator resends it (idempotent: %s)',
    async (idempotent) => {
      const { operator, settle, calls, id } = await moving(paying({ idempotent }));
      expect(calls()).toHaveLength(1);
      await operator.retryDeadLetter(id, { resend: true });
      await settle();
      expect(calls()).toEqual(['old-label k1 /pay', 'new-label k1 /pay']);
    },
  );

  test.each([0, 1])('gets a write there that the old account turned away (retries: %i)', async (retries) => {
    const answer: Handler = (response) => json(response, {}, 429);
    const { calls } = await moving(paying(), { answer, retries });
    expect(calls()).toEqual(['old-label k1 /pay', 'new-label k1 /pay']);
  });

  test('gets no repeat of a keyed request there', async () => {
    let account = 'old-label';
    const bank = upstream('bank', {
      perTenant: true,
      account: () => account,
      retry: { retries: 0 },
      operations: { pay: idempotentWrite('POST /pay') },
    });
    const { url, seen } = await serve(reset);
    const { durable, db, runtime } = await suite.start([], {
      upstreams: [bank],
      environment: { BANK_URL: url },
    });
    const request = async () => {
      const keyed = (await durable.keys.claim({
        caller: { id: 'ann' },
        key: 'k',
        name: 'pay',
        fingerprint: 'f',
        tenant: '',
      } as any)) as KeyedRun;
      const scope = { ...createScope(runtime), journal: keyed.journalAt(['pay']) };
      await runInScope(scope, () => asTenant(db.with({ tenant: 'a' }), () => bank.pay())).catch(() => {});
      await keyed.finish('{}', []);
    };
    await request();
    account = 'new-label';
    await expect(request()).rejects.toThrow();
    expect(seen).toHaveLength(1);
    expect(await stored()).toMatch(CHANGED);
    account = 'old-label';
    await request();
    expect(seen).toHaveLength(2);
  });

  const done: Handler = (response) => json(response, {});
  test.each([
    ['repeat', false, reset, ['/pay', '/refund']],
    ['confirm', true, reset, ['/find', '/refund']],
    ['undo', false, done, ['/refund']],
  ])("gets no workflow's %s there", async (_, confirms, answer, rest) => {
    const define = (bank: any) =>
      workflow('buy', async (run) => {
        const confirm = confirms ? () => bank.find() : undefined;
        await run.call('pay', { run: () => bank.pay(), confirm, undo: () => bank.refund() });
        await run.step('check', () => Promise.reject(new BreakwaterError('CONFLICT', 'It is sold out.')));
      });
    const { tenant, operator, settle, calls, reference, stop } = await moving(define, { answer });
    expect(calls()).toEqual(['old-label k1 /pay']);
    expect(stop).toMatch(CHANGED);
    tenant.account = 'old-label';
    await operator.resumeWorkflow(reference);
    await settle();
    expect(calls()).toEqual(['/pay', ...rest].map((path) => `old-label k1 ${path}`));
  });
});
