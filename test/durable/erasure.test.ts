import { beforeEach, describe, expect, it } from '@jest/globals';
import {
  BreakwaterError,
  type Db,
  eraseTenant,
  saga,
  signal,
  task,
  unwrap,
  webhook,
  workflow,
} from 'breakwater';
import { TO_TOMBSTONE } from '../../src/durable/erasure/tombstone.ts';
import { recordFindings } from '../../src/durable/reconciliation/findings.ts';
import { bank, failing, useBilling, world } from './billing.ts';

const EMAIL = 'ada@example.com';

const confirmed = signal<string>('confirmed');
const neverAwaited = signal<string>('never-awaited');
const dies = (email: string) => {
  throw new BreakwaterError('BOUNCED', `No mailbox ${email}.`);
};
const bounce = task('bounce', { key: (email) => email, retry: { attempts: 1 }, run: dies });
const relay = task('relay', {
  idempotent: true,
  retry: { attempts: 1 },
  run: (email: string, { db }) => db.unitOfWork((tx) => bounce.enqueue(tx, email)),
});
const letter = task('letter', {
  retry: { attempts: 1 },
  run: async (email: string) => unwrap(await bank.post(email)),
});
const greet = workflow('greet', async (run, email: string) => {
  // More tasks than a step's history lists, and one that is deleted after it has enqueued another.
  await run.transaction('mail', (tx) => {
    for (let n = 0; n < 22; n++) bounce.enqueue(tx, email);
    relay.enqueue(tx, email);
  });
  return email;
});
const signUp = workflow(
  'sign-up',
  async (run, email: string) => {
    await run.transaction(`note ${email}`, (tx) => (bounce.enqueue(tx, email), email));
    await run.call('post', () => bank.post(email));
    await run.transaction('refused', () => dies(email)).catch(() => {});
    await run.child('greet', greet, email);
    await run.waitFor('by address', confirmed, { key: email });
    await run.waitFor('by id', confirmed, { key: run.id });
    run.describe(`Signed up ${email}`);
    return email;
  },
  { key: (email) => email },
);
const mailEvents = webhook('mail', {
  verify: 'unverified',
  id: ({ id }: any) => id,
  run: ({ id, email }: any, { db }) => db.unitOfWork((tx) => confirmed.send(tx, id, email)),
});

type Way = 'plain' | 'undone' | 'waits' | 'delayed task' | 'letter' | 'late write' | 'child' | 'child, waits';
const body = async (run: any, way: Way) => {
  await run.call('debit', {
    run: () => (way === 'late write' ? bank.post(1) : bank.debit(1)),
    confirm: async () => null,
    undo: () => bank.debit(-1),
  });
  if (way === 'undone') dies(EMAIL);
  if (way === 'delayed task')
    await run.transaction('task', (tx: any) => bounce.enqueue(tx, EMAIL, { delay: '1h' }));
  if (way === 'letter') await run.transaction('task', (tx: any) => letter.enqueue(tx, EMAIL));
  if (way.startsWith('child')) await run.child('child', brief, 'plain');
  if (way.endsWith('waits')) await run.waitFor('confirmation', confirmed, { key: 'shared' });
  return EMAIL;
};
const bill = workflow<Way, string>('bill', body);
const brief: any = workflow('brief', body, { retention: '1h' });
const short = saga<{ email: string }>('short').transaction('note', { run: () => ({}) });
const forget = task('forget', { retry: { attempts: 1 }, run: (id: string, { db }) => bill.erase(db, id) });
const open = task('open', {
  retry: { attempts: 1 },
  run: (id: string, { db }) => bill.start(db, 'plain', { id }),
});
const orderEvents = webhook('orders', {
  verify: 'unverified',
  id: ({ id }: any) => id,
  run: ({ id }: any, { db }) => db.unitOfWork((tx) => open.enqueue(tx, id)),
});

let requests = 0;
const suite = useBilling({
  workflows: [
    confirmed,
    neverAwaited,
    bounce,
    relay,
    letter,
    greet,
    signUp,
    mailEvents,
    bill,
    brief,
    short,
    forget,
    open,
    orderEvents,
  ],
  sdl: 'type Mutation { signUp(id: ID!, email: String!): String, twice: String, later: String, confirm: String }',
  gateway: {
    context: ({ db }: any) => ({ db: db.with({ tenant: 'north', settings: { 'app.user': EMAIL } }) }),
  },
  resolvers: {
    Mutation: {
      async signUp(_: unknown, { id, email }: any, { db }: any) {
        requests += 1;
        await signUp.start(db, email, { id });
        return email;
      },
      later: (_: unknown, __: unknown, { db }: any) =>
        db.unitOfWork((tx: any) => (bill.enqueue(tx, 'waits', { id: 'later' }), EMAIL)),
      confirm: (_: unknown, __: unknown, { db }: any) =>
        db.unitOfWork((tx: any) => (confirmed.send(tx, 'shared', EMAIL), EMAIL)),
      async twice(_: unknown, __: unknown, { db }: any) {
        await bill.start(db, 'plain', { id: 'first' });
        return (await bill.start(db, 'plain', { id: 'second' })).result;
      },
    },
  },
});

const as = <T>(work: (db: Db) => Promise<T>, tenant?: string) =>
  suite.first.run(() => work(tenant ? suite.first.db.with({ tenant }) : suite.first.db));
const start = (way: Way, id?: string, tenant?: string) => as((db) => bill.start(db, way, { id }), tenant);
const erase = (id: string, tenant?: string) => as((db) => bill.erase(db, id), tenant);
const send = (key: string, tenant?: string, which = confirmed) =>
  as((db) => db.unitOfWork((tx) => which.send(tx, key, EMAIL)), tenant);
const keyed = (fields: string, key = 'k') =>
  suite.app.request(`mutation { ${fields} }`, { as: { id: 'ada' }, headers: { 'idempotency-key': key } });
const find = (reference: string, tenant?: string) =>
  recordFindings(
    { background: suite.first.database!.db, runtime: suite.first.runtime } as never,
    { reconciliation: 'books', provider: 'bank', tenant },
    [{ reference, problem: `${EMAIL} paid twice.`, repaired: false }],
  );
async function cleanUpAfter(duration: `${number}${'h' | 'd'}`) {
  await suite.app.skipTime(duration);
  for (let round = 0; round < 3; round += 1) await suite.app.runSchedule('breakwater.clean-up');
}

/** Searches every column of every table of the engine's schema, and names those that hold the address. */
async function placesOfEmail() {
  const columns = await suite.sql(
    `select table_name as table, column_name as column from information_schema.columns join pg_tables
     on (schemaname, tablename) = (table_schema, table_name) where table_schema = 'breakwater'`,
  );
  const searches = columns.map(
    ({ table, column }) =>
      `select '${table}.${column}' as place from breakwater.${table} where strpos("${column}"::text, $1) > 0`,
  );
  return (await suite.sql(`${searches.join(' union ')} order by 1`, [EMAIL])).map(({ place }) => place);
}

beforeEach(async () => {
  requests = 0;
  await suite.sql('delete from breakwater.finding');
});

describe('erasing', () => {
  const SIGN_UP = `signUp(id: "s-1", email: "${EMAIL}")`;
  const deliver = (name = 'mail') =>
    fetch(new URL(`/webhooks/${name}`, suite.first.gateway!.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ id: 's-1', email: EMAIL }),
    });

  it.each([
    ['a run', (db: Db) => signUp.erase(db, 's-1')],
    ['its tenant', eraseTenant],
  ])('%s leaves no copy of an address, and nothing runs again', async (_, eraseAll) => {
    await keyed(SIGN_UP);
    await send(EMAIL, 'north');
    await send(EMAIL, 'north');
    await deliver();
    await suite.app.skipTime(0);
    await send('s-1', 'north', neverAwaited);
    await find('s-1', 'north');
    expect(await placesOfEmail()).toEqual([
      'entry.facts',
      'entry.name',
      'entry.value',
      'finding.problem',
      'run.description',
      'run.input',
      'run.lens',
      'run.problem',
      'run.result',
      'signal.value',
    ]);

    await as<unknown>(eraseAll, 'north');
    expect(await placesOfEmail()).toEqual([]);
    expect(await suite.sql('select from breakwater.run where ordering_key is not null or parked')).toEqual(
      [],
    );
    expect((await keyed(SIGN_UP)).code).toBe('OUTCOME_UNKNOWN');
    expect((await deliver()).status).toBe(200);
    await find('s-1', 'north');
    await cleanUpAfter('29d');
    expect((await keyed(SIGN_UP)).code).toBe('OUTCOME_UNKNOWN');
    expect([requests, world.letters.length, await placesOfEmail()]).toEqual([1, 1, []]);
    expect(await suite.sql('select status from breakwater.finding')).toEqual([{ status: 'open' }]);

    await cleanUpAfter('7d');
    expect(
      await suite.sql('select reference from breakwater.run union all select name from breakwater.entry'),
    ).toEqual([{ reference: 's-1' }]);
  });

  it('has judged every column of a run', async () => {
    const [{ columns }] = await suite.sql(
      `select array_agg(column_name::text order by column_name) as columns from information_schema.columns
       where (table_schema, table_name) = ('breakwater', 'run') and data_type in ('text', 'json', 'jsonb', 'bytea', 'ARRAY')`,
    );
    const holdNoData = ['kind', 'name', 'reference', 'status', 'tenant'];
    expect(
      columns.filter((name: string) => !holdNoData.includes(name) && !TO_TOMBSTONE.includes(name)),
    ).toEqual([]);
  });

  it('reaches the answer of a request that started the same workflow twice', async () => {
    await keyed('twice');
    await erase('second', 'north');
    expect((await keyed('twice')).code).toBe('OUTCOME_UNKNOWN');
  });

  it('reaches the answers of the requests that enqueued and signalled it', async () => {
    for (const field of ['later', 'confirm']) await keyed(field, field);
    await suite.app.skipTime(0);
    await erase('later', 'north');
    expect(await placesOfEmail()).toEqual([]);
    for (const field of ['later', 'confirm'])
      expect((await keyed(field, field)).code).toBe('OUTCOME_UNKNOWN');
  });

  it('reaches a webhook event that started it through a task', async () => {
    await deliver('orders');
    await suite.app.skipTime(0);
    await suite.app.runTasks();
    expect(await erase('s-1')).toMatchObject({ erased: 2 });
    expect(await placesOfEmail()).toEqual([]);
  });

  it("works from a task, is safe to repeat, and touches no other tenant's run or finding", async () => {
    for (const tenant of ['north', 'south'])
      await Promise.all([start('plain', 'a', tenant), find('a', tenant)]);
    expect(await erase('a', 'west')).toBeNull();
    await as((db) => db.unitOfWork((tx) => [forget.enqueue(tx, 'a'), forget.enqueue(tx, 'a')]), 'north');
    await suite.app.runTasks();
    expect(await as((db) => bill.get(db, 'a'), 'north')).toEqual({ id: 'a', status: 'done', erased: true });
    expect(await as((db) => bill.get(db, 'a'), 'south')).toMatchObject({ result: EMAIL });
    expect(
      await suite.sql(`select provider from breakwater.finding where strpos(problem, $1) > 0`, [EMAIL]),
    ).toEqual([{ provider: 'bank for south' }]);
    expect(await suite.sql(`select from breakwater.run where kind = 'task'`)).toEqual([]);
  });

  it('keeps the signals that other runs are to receive', async () => {
    await start('waits', 'a');
    await send('shared');
    await suite.app.skipTime(0);
    await send('shared');
    await erase('a');
    expect(await start('waits', 'b')).toMatchObject({ status: 'done' });

    await start('waits', 'c');
    await start('plain', 'shared');
    await send('shared');
    await erase('shared');
    await suite.app.skipTime(0);
    expect(await as((db) => bill.get(db, 'c'))).toMatchObject({ status: 'done' });
  });

  it.each<[Way, RegExp]>([
    ['waits', /It has not ended\. Wait for its end, or cancel it/],
    ['delayed task', /Its task 'bounce' \S+ has not ended/],
    ['letter', /Its task 'letter' \S+ is a dead letter with a write that may have happened/],
    ['late write', /It still watches for a write/],
  ])('is refused, whole, for a run with: %s', async (way, reason) => {
    world.afterWrite = (sent) =>
      (way === 'letter' ? sent === (EMAIL as never) : way === 'late write' && sent === 1) && failing(1)(0);
    await start(way, 'a');
    await suite.app.skipTime('1m');
    const before = await suite.sql('select * from breakwater.entry order by run, name');
    await expect(erase('a')).rejects.toMatchObject({
      code: 'RUN_IN_USE',
      message: expect.stringMatching(reason),
    });
    expect(await suite.sql('select * from breakwater.entry order by run, name')).toEqual(before);
    expect(await suite.sql('select from breakwater.run where erased_at is not null')).toEqual([]);
  });

  it("takes a child only once its parent has ended, and then with the parent's copy of its result", async () => {
    await start('child, waits', 'a');
    await suite.app.skipTime(0);
    const [{ id }] = await suite.sql(`select id from breakwater.run where name = 'brief'`);
    const eraseChild = () => as((db) => brief.erase(db, id));
    await expect(eraseChild()).rejects.toThrow("It is part of the workflow 'bill'");
    await send('shared');
    await suite.app.skipTime(0);
    await eraseChild();
    expect(await suite.sql(`select value from breakwater.entry where name = 'run child'`)).toEqual([
      { value: null },
    ]);
  });

  it('a tenant goes through all its batches, and says what it left', async () => {
    await as(
      (db) =>
        db.unitOfWork((tx) =>
          Array.from({ length: 230 }, () => bounce.enqueue(tx, `${EMAIL} ${Math.random()}`)),
        ),
      'north',
    );
    await suite.app.runTasks();
    await Promise.all([
      start('waits', 'a', 'north'),
      start('plain', 'b', 'north'),
      start('plain', 'b', 'south'),
    ]);
    await send('for later', 'north');
    expect(await as(eraseTenant, 'north')).toEqual({
      erased: 231,
      leftCount: 1,
      left: [{ id: expect.any(String), name: 'bill', reason: expect.stringContaining('has not ended') }],
    });
    expect(await suite.sql('select from breakwater.signal where value is not null')).toHaveLength(1);
    await as((db) => bill.cancel(db, 'a'), 'north');
    expect(await as(eraseTenant, 'north')).toEqual({ erased: 1, leftCount: 0, left: [] });
    expect(await suite.sql('select from breakwater.signal where value is not null')).toEqual([]);
    expect(await as((db) => bill.get(db, 'b'), 'south')).toMatchObject({ result: EMAIL });
    await expect(as(eraseTenant)).rejects.toThrow("needs a tenant's db");
  });
});

describe('retention', () => {
  const left = async () =>
    (await suite.sql('select name from breakwater.run where erased_at is null order by 1')).map(
      ({ name }) => name,
    );

  it('is 30 days, after which a chosen id still starts nothing and keeps its status', async () => {
    await Promise.all([start('plain', 'done'), start('undone', 'undone'), start('plain')]);
    await as((db) => short.start(db, { email: EMAIL }, { id: 'saga' }));
    await cleanUpAfter('29d');
    expect(await left()).toHaveLength(4);
    await cleanUpAfter('2d');
    expect([await left(), await placesOfEmail()]).toEqual([[], []]);
    expect(await suite.sql('select from breakwater.run')).toHaveLength(3);

    world.debits = [];
    await cleanUpAfter('4000d');
    await as((db) => db.unitOfWork((tx) => bill.enqueue(tx, 'plain', { id: 'done' })));
    await suite.app.skipTime(0);
    for (const ask of [
      (db: Db) => bill.start(db, 'plain', { id: 'done' }),
      (db: Db) => bill.get(db, 'done'),
      (db: Db) => bill.cancel(db, 'done'),
    ]) {
      const answer = (await as(ask))!;
      expect(answer).toEqual({ id: 'done', status: 'done', erased: true });
      expect(() => answer.result).toThrow(expect.objectContaining({ code: 'RUN_ERASED' }));
    }
    expect(await start('plain', 'undone')).toEqual({
      id: 'undone',
      status: 'undone',
      erased: true,
      failure: { step: '', reason: 'erased' },
    });
    const again = await as((db) => short.start(db, { email: EMAIL }, { id: 'saga' }));
    expect(again).toEqual({ id: 'saga', status: 'done', erased: true });
    expect(() => again.state).toThrow('no longer stored');
    expect(world.debits).toEqual([]);
  });

  it("follows the option, takes a run's signals along, and waits for a parent and for a late write", async () => {
    await as((db) => brief.start(db, 'waits'));
    await send('shared');
    await suite.app.skipTime(0);
    await cleanUpAfter('2h');
    expect([await left(), await placesOfEmail()]).toEqual([[], []]);

    await start('child, waits');
    await suite.app.skipTime(0);
    world.afterWrite = failing(1, 1);
    await as((db) => brief.start(db, 'late write'));
    await cleanUpAfter('2d');
    expect(await left()).toEqual(['bill', 'brief', 'brief']);
    await cleanUpAfter('2d');
    expect(await left()).toEqual(['bill', 'brief']);
  });

  it('that is raised applies to ended runs, and one that is lowered does not', async () => {
    await as((db) => brief.start(db, 'plain', { id: 'raised' }));
    await start('plain', 'lowered');
    await suite.sql(`update breakwater.run set name = case name when 'bill' then 'brief' else 'bill' end`);
    await cleanUpAfter('29d');
    expect(await left()).toEqual(['bill', 'brief']);
    await cleanUpAfter('2d');
    expect(await left()).toEqual([]);
  });

  it("refuses what it can't keep", async () => {
    for (const retention of [-1, 'a year', Infinity])
      expect(() => workflow('w', body, { retention } as never)).toThrow("The retention of 'w'");
    await expect(
      as((db) => db.unitOfWork((tx) => bounce.enqueue(tx, '', { id: 'x' } as never))),
    ).rejects.toThrow('A task takes no id');
  });
});
