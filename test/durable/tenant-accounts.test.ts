import { expect, test } from '@jest/globals';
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
import { currentScope } from '../../src/core/scope.ts';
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
