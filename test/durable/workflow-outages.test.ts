import { randomBytes } from 'node:crypto';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { saga, workflow } from 'breakwater';
import { payments } from '../../datasources/payments.ts';
import { points } from '../../datasources/points.ts';
import { systemClock } from '../../src/core/clock.ts';
import { startPostgresCluster } from '../support/postgres-cluster.ts';
import { describeWithOwnCluster } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { connect, gate } from './engine.ts';
import { bank } from './generated/bank.ts';
import { bankA, bankB, logged, useLibrary } from './generated/library.ts';

const { suite, open, log } = useLibrary();
afterEach(() => void jest.restoreAllMocks());

const paying = (options: any) =>
  workflow('lend', async (run) => {
    await run.transaction('reserve', logged('reserve'));
    await run.call('pay', options);
  });
const movement = { body: { reference: 'fee', memberId: 'rich', amount: 10 } };

it.each(['saga', 'workflow'])("undoes a %s's write that got 200 and is refused by its step", async (kind) => {
  const pay = {
    run: () => payments.charge(movement).then(() => ({ kind: 'refused', reason: 'unpaid' }) as const),
    undo: () => payments.cancel({ reference: 'fee' }),
  };
  const rent =
    kind === 'saga'
      ? saga('lend')
          .transaction('reserve', logged('reserve') as any)
          .call('pay', pay)
      : paying(pay);
  expect(await (await open([rent])).start({})).toMatchObject({
    status: 'undone',
    failure: { step: 'pay', reason: 'unpaid' },
  });
  expect([await log(), suite.charges().entries]).toMatchObject([
    ['reserve', 'undo reserve'],
    [{ status: 'CANCELLED' }],
  ]);
});

describe('an unknown charge whose key the provider has forgotten', () => {
  async function afterTwoDays(options: object) {
    const library = await open([paying(options)]);
    const { id } = await library.start();
    bankA.down = true;
    await library.skip('2d');
    Object.assign(bankA, { down: false }).answers.clear();
    await library.skip('1m');
    return { ...(await library.get(id)), parked: library.parked, bookings: bankA.bookings.length };
  }

  it('is looked up', async () => {
    expect(await afterTwoDays(bankA.payment('fee', 'loses the answer'))).toMatchObject({
      status: 'done',
      bookings: 1,
    });
  });

  it('is not sent again if it is not found', async () => {
    const ending = await afterTwoDays(bankA.payment('fee', 'loses the request'));
    expect(ending).toMatchObject({ failure: { reason: 'unconfirmed' }, bookings: 0 });
  });

  it('parks if it cannot be looked up', async () => {
    const ending = await afterTwoDays({ run: bankA.payment('fee', 'loses the answer').run });
    expect(ending).toMatchObject({
      parked: [{ problem: expect.stringMatching(/forgotten the key/) }],
      bookings: 1,
    });
  });
});

describe('a write that lands after its undo', () => {
  it('is found by a later look-up, and undone', async () => {
    const deduct = {
      run: () => points.deduct(movement),
      confirm: () => points.find({ reference: 'fee' }),
      undo: () => points.cancel({ reference: 'fee' }),
    };
    const hasty = await open([paying(deduct)], { environment: { POINTS_READ_TIMEOUT_MS: '300' } });
    const library = await open([paying(deduct)]);
    suite.sandbox.inject('points', { kind: 'late', times: 1, route: 'POST /deductions' });
    const { id } = await hasty.start();
    await library.skip('1h');
    expect(await library.get(id)).toMatchObject({ failure: { reason: 'unconfirmed' } });
    await suite.sandbox.heal();
    await until(() => suite.deductions().entries.length);
    await library.skip('1h');
    expect(suite.deductions().entries).toMatchObject([{ status: 'CANCELLED' }]);
  });

  it('is undone too where the run went on and paid elsewhere, wherever it crashes', async () => {
    const rent = workflow('lend', async (run) => {
      await run
        .call('a', bankA.payment('fee', 'is late', { plain: true }))
        .catch(() => run.call('b', bankB.payment('fee')));
    });
    const library = await open([rent]);
    const endings = await library.durable.testDriver.crashAtEveryPoint(async () => {
      for (const each of [bankA, bankB]) each.reset();
      const { id } = await library.start();
      await library.skip('20s');
      for (const land of bankA.late) land();
      await library.skip('20s');
      const ending = [(await library.get(id)).status, bankA.standing(), bankB.standing()];
      await suite.sql('update breakwater.run set ready = false, due_at = null, timer_at = null');
      return JSON.stringify(ending);
    });
    expect(new Set(endings.map(({ ending }) => ending))).toEqual(new Set(['["done",[],["fee"]]']));
  });
});

it('is not hurried by a replica whose clock is ahead, in a lease, a doubt, a sleep or a deadline', async () => {
  const slow = gate();
  const rent = workflow(
    'lend',
    async (run, kind: string) => {
      await run.transaction('reserve', logged(kind));
      if (kind === 'held') await run.step('slow', slow.pass);
      if (kind === 'asleep') await run.sleep('loan', '10m');
      if (kind === 'unsure')
        await run.call('pay', { ...bankA.payment('fee', 'is late', { plain: true }), giveUpAfter: '10m' });
    },
    { deadline: '20m' },
  );
  const library = await open([rent]);
  for (const id of ['asleep', 'unsure']) await library.start(id, { id });
  const held = library.start('held');
  await slow.reached;

  const realNow = Date.now;
  jest.spyOn(Date, 'now').mockImplementation(() => realNow() + 3_600_000);
  const ahead = await open([rent], {
    runtime: { clock: { ...systemClock, now: () => systemClock.now() + 3_600_000 } },
  });
  await suite.sql('update breakwater.run set due_at = now()');
  await ahead.skip();
  expect([await ahead.get('asleep'), await ahead.get('unsure')]).toMatchObject([
    { status: 'pending' },
    { status: 'pending' },
  ]);
  bankA.late[0]!();
  slow.open();
  await held;
  await ahead.skip('10m');
  expect(
    await suite.sql('select status, takes > 1 as moved from breakwater.run order by created_at'),
  ).toEqual([true, true, false].map((moved) => ({ status: 'done', moved })));
});

it.each(['upstreams', 'providers'])(
  'lets a retry pass the runs that wait for a dead bank, as two %s',
  async (kind) => {
    const WAITING = 1_000;
    const both = bank('both', { a: {}, b: {} });
    const [dead, healthy] = kind === 'upstreams' ? [bankA, bankB] : [both, both];
    const rent = workflow('lend', async (run, at: 'a' | 'b') => {
      const provider = kind === 'providers' ? at : undefined;
      await run.call('pay', (at === 'a' ? dead : healthy).payment(run.id, 'pays', { provider }));
    });
    const library = await open([rent], { upstreams: [bankA.api, bankB.api, both.api] });
    dead.down = healthy.down = true;
    for (let i = 0; i < WAITING; i += 100)
      await Promise.all(Array.from({ length: 100 }, () => library.start('a')));
    const { id } = await library.start('b');
    // All are due, and ours is the last.
    await suite.sql(`update breakwater.run set due_at = due_at - interval '1 minute'`);
    healthy.down = kind === 'providers' && 'a';

    const tries = library.record('workflow.waiting');
    const finished = new Promise((resolve) =>
      library.runtime.events.on('workflow.finished', () => resolve(tries.length)),
    );
    library.durable.start();
    expect(await finished).toBeLessThan(WAITING / 5);
    expect([(await library.get(id)).status, healthy.standing()]).toEqual(['done', [id]]);
  },
);

// On a server of its own, as the log is the whole server's.
describeWithOwnCluster('big runs that wait', () => {
  it('write almost nothing to the log', async () => {
    const [RUNS, BYTES, TRIES] = [10, 500_000, 10];
    const cluster = await startPostgresCluster({ fsync: 'off', autovacuum: 'off' });
    const database = await connect(cluster.url);
    const logSize = async () =>
      (await database.db.query<any>(`select (pg_current_wal_insert_lsn() - '0/0')::float8 as bytes`))[0]
        .bytes;
    const rent = workflow('lend', async (run, text: string) => {
      await run.step('copy', () => text);
      await run.call('pay', bankA.payment(run.id));
    });
    try {
      const library = await open([rent], { database });
      bankA.down = true;
      const empty = await logSize();
      for (let i = 0; i < RUNS; i += 1) await library.start(randomBytes(BYTES / 2).toString('hex'));
      const stored = await logSize();
      for (let i = 0; i < TRIES; i += 1) await library.durable.recoverSagas();
      await library.stop();
      expect(bankA.requests).toBe(RUNS * (TRIES + 1));
      expect(stored - empty).toBeGreaterThan(2 * RUNS * BYTES);
      expect(((await logSize()) - stored) / RUNS / TRIES).toBeLessThan(BYTES / 100);
    } finally {
      await database.close();
      await cluster.destroy();
    }
  });
});

it('keeps the steps in the timeline through a long outage', async () => {
  const library = await open([paying(bankA.payment('fee'))]);
  bankA.down = true;
  await library.start();
  for (let i = 0; i < 205; i += 1) await library.durable.recoverSagas();
  const [{ id }] = (await library.durable.status()).sagas as any;
  expect((await library.durable.inspector.read(id, { from: 0, limit: 10 }))!.steps).toMatchObject([
    { name: 'reserve', outcome: 'done' },
    { name: 'pay', outcome: 'waiting', waits: 206 },
  ]);
});
