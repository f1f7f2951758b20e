import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Breakwater, createBreakwater, signal, task, workflow } from 'breakwater';
import pg from 'pg';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { runCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { act, askAdmin } from './admin-http.ts';

const EMAIL = 'ada@example.com';
const paid = signal('paid');
let starts = 0;
const invoice = workflow('invoice', async (run, { email, waits }: { email: string; waits?: boolean }) => {
  await run.transaction('book', () => void (starts += 1));
  if (waits) await run.waitFor('payment', paid, { key: run.id });
  return email;
});
const remind = task('remind', {
  retry: { attempts: 1 },
  run: (id: string, { db }) => invoice.start(db, { email: EMAIL }, { id }),
});
const subscribe = workflow('subscribe', (run) =>
  run.transaction('plan', (tx) => {
    invoice.enqueue(tx, { email: EMAIL, waits: true }, { id: 'enqueued' });
    remind.enqueue(tx, 'by a task');
  }),
);

describeOnPostgres('erasing, for an operator and a host service', () => {
  let database: TestDatabase;
  let breakwater: Breakwater;
  beforeAll(async () => {
    database = await createTestDatabase();
    const environment = {
      NODE_ENV: 'test',
      ADMIN_PORT: '0',
      LOG_LEVEL: 'silent',
      DATABASE_URL: database.url,
    };
    breakwater = await createBreakwater({
      definitions: [invoice, paid, remind, subscribe],
      environment,
      admin: true,
    });
  });
  afterAll(() => breakwater.stop().finally(() => database.drop()));

  const start = (id: string, lens = {}, waits = false) =>
    invoice.start(breakwater.db.with(lens), { email: EMAIL, waits }, { id });
  const send = async (action: string, input: object) => {
    const { status, body } = await act(breakwater.adminUrl!, action, input);
    return { status, body };
  };
  const read = async (path: string) =>
    JSON.parse((await askAdmin(breakwater.adminUrl!, `/api/${path}`)).body);
  const command = (...args: string[]) => runCommand(['admin', '--url', breakwater.adminUrl!, ...args]);

  test('a run is erased once it has ended, is still found by its id, and is in the audit trail', async () => {
    await start('may', {}, true);
    expect(await send('erase-run', { id: 'may' })).toEqual({
      status: 409,
      body: expect.stringContaining('has not ended'),
    });
    expect((await send('erase-run', { id: 'june' })).status).toBe(404);
    const logged: unknown[] = [];
    breakwater.events.on('operator.acted', ({ input }) => logged.push(input));
    await send('signal-run', { id: 'may', signal: 'paid', key: EMAIL, value: JSON.stringify(EMAIL) });
    expect(logged).toEqual([{ id: 'may', signal: 'paid' }]);
    await invoice.cancel(breakwater.db, 'may');
    expect(await command('erase', 'may', '--reason', 'Request 7')).toEqual({
      code: 0,
      output: "The run's data is erased.\n",
    });

    const shown = await read('run?id=may');
    expect(shown).toMatchObject({
      status: 'undone',
      says: expect.stringContaining('erased'),
      steps: [],
      remedies: [],
    });
    expect(JSON.stringify(shown)).not.toContain(EMAIL);
    const { output } = await command('show', 'may');
    expect(output).toMatch(/erased +20/);
    expect(output).not.toMatch(/kept until|tracing was off|Steps/);
    expect([
      (await read('runs')).runs.filter(({ kind }: any) => kind === 'workflow'),
      (await read('runs?id=may')).runs.length,
    ]).toEqual([[], 1]);
    expect((await read('audit?run=may')).entries).toMatchObject([
      { what: "Erased the run's data", reason: 'Request 7' },
    ]);
  });

  test('a tenant without a name is erased through several batches, but never by one of its values', async () => {
    const lens = { settings: { 'app.org': '7', 'app.role': 'clerk' } };
    await Promise.all(Array.from({ length: 205 }, (_, n) => start(`n-${n}`, lens)));
    await start('open', lens, true);
    expect(JSON.parse((await send('erase-tenant', { tenant: 'clerk' })).body)).toMatchObject({ erased: 0 });
    const { code, output } = await command('erase', '--tenant', 'app.org=7, app.role=clerk');
    expect([code, output]).toEqual([
      1,
      expect.stringMatching(/^Left invoice \S+ It has not ended.*\n205 runs erased\.\n1 run had to be left/),
    ]);
    expect(JSON.stringify(await read('audit'))).not.toContain('app.org');
  });

  test('an erased id starts nothing, even in a transaction whose snapshot is older than the run', async () => {
    const client = new pg.Client(database.url);
    await client.connect();
    await using _ = { [Symbol.asyncDispose]: () => client.end() };
    await client.query('begin isolation level repeatable read; select 1');
    await start('july');
    await start('july', { tenant: 'acme' });
    await expect(breakwater.erase('july')).rejects.toThrow('Several runs have this id');
    expect(await breakwater.eraseTenant('acme')).toEqual({ erased: 1, leftCount: 0, left: [] });
    await start('august');
    expect([await breakwater.erase('august'), await breakwater.erase('never')]).toEqual([
      { erased: 1, leftCount: 0, left: [], unreceivedSignals: 0 },
      null,
    ]);

    starts = 0;
    await breakwater.within(client, (tx) =>
      ['august', 'fresh'].map((id) => invoice.enqueue(tx, { email: EMAIL }, { id })),
    );
    await client.query('commit');
    await until(async () => (await invoice.get(breakwater.db, 'fresh'))?.status === 'done');
    expect([starts, await invoice.get(breakwater.db, 'august')]).toEqual([
      1,
      { id: 'august', status: 'done', erased: true },
    ]);
  });

  test('the answer names the workflows that came from the run, and counts the signals that nobody received', async () => {
    const db = breakwater.db.with({ tenant: 'west' });
    await subscribe.start(db, undefined, { id: 'plan' });
    for (const tenant of ['west', 'east'])
      await breakwater.db.with({ tenant }).unitOfWork((tx) => paid.send(tx, EMAIL));
    await until(async () => (await db.query(`select from breakwater.run where kind = 'task'`)).length === 0);

    expect((await command('erase', 'plan')).output).toMatch(
      /^The run's data is erased\. Not erased: 2 separate runs .* Not erased: 1 signal .*\n(Left invoice \S+ It came from the workflow 'subscribe'.*\n){2}$/,
    );
    const { left } = (await subscribe.erase(db, 'plan'))!;
    await expect(breakwater.erase(left[0]!.id)).rejects.toThrow('has not ended');
    await breakwater.erase(left[1]!.id);
    expect(await invoice.get(db, 'by a task')).toMatchObject({ erased: true });
    expect(await subscribe.erase(db, 'plan')).toMatchObject({ erased: 0, leftCount: 1, left: [left[0]] });
  });
});
