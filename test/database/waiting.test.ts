import { expect, test } from '@jest/globals';
import pg from 'pg';
import { createScope, runInScope } from '../../src/core/scope.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { Account, insert, open, stored, times, usePostgres } from './fixture.ts';

const busy = (reason: string) => ({ code: 'DATABASE_BUSY', reason });

async function holdRows(url: string, ids: number[]) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`begin; select from account where id in (${ids.join()}) for update`);
  return () => client.end();
}

describeOnPostgres('while rows are locked elsewhere', () => {
  const suite = usePostgres({ poolSize: 2, timeouts: { lock: '1m', poolWait: '1m' } });
  const add = (id: number) => suite.db.update(Account, id, (account) => void (account.balance += 1));
  const lockAndAdd = (id: number) =>
    suite.db.unitOfWork(async (tx) => void ((await tx.lock(Account, id))!.balance += 1));

  test('more of them than there are connections hold up no other row, and lose nothing', async () => {
    const [free, ...locked] = await Promise.all(times(6, () => insert(suite.db, 'account', { balance: 0 })));
    const release = await holdRows(suite.url, locked);
    const waiting = Promise.all(
      locked.flatMap((id) => [...times(10, () => add(id)), ...times(10, () => lockAndAdd(id))]),
    );

    await Promise.all([add(free), lockAndAdd(free)]);
    expect((await suite.db.get(Account, free))?.balance).toBe(2);
    await release();
    await waiting;
    for (const id of locked) expect((await stored(suite.db, 'account', id)).balance).toBe(20);
  });

  test('a popular row takes one connection', async () => {
    const id = await insert(suite.db, 'account', { balance: 0 });
    const inUse = await Promise.all(
      times(100, () =>
        suite.db.unitOfWork(async (tx) => {
          (await tx.lock(Account, id))!.balance += 1;
          return suite.database.status().pools.requests.inUse;
        }),
      ),
    );
    expect(new Set(inUse)).toEqual(new Set([1]));
  });
});

describeOnPostgres('one write path', () => {
  const suite = usePostgres({ poolSize: 1 });

  test('updates and units of work share one prepared statement', async () => {
    const { db } = suite;
    const id = await insert(db, 'account', { balance: 0 });
    await db.update(Account, id, (account) => void (account.balance += 1));
    await db.unitOfWork(async (tx) => void ((await tx.get(Account, id))!.balance += 1));
    const runs = `select (generic_plans + custom_plans)::int as runs from pg_prepared_statements where statement like 'update%'`;
    expect(await db.query(runs)).toEqual([{ runs: 2 }]);
  });
});

describeOnPostgres('every wait ends', () => {
  const suite = usePostgres();
  const withTimeouts = async (
    timeouts: object,
    work: (opened: Awaited<ReturnType<typeof open>>) => Promise<void>,
  ) => {
    const opened = await open(suite.url, { poolSize: 1, timeouts });
    await work(opened).finally(() => opened.database.close());
  };

  test('by default', async () => {
    const names = ['lock_timeout', 'statement_timeout', 'idle_in_transaction_session_timeout'];
    const ask = `select ${names.map((name) => `current_setting('${name}') as ${name}`).join()}`;
    expect(Object.values((await suite.db.unitOfWork((tx) => tx.query(ask)))[0]!)).toEqual([
      '3s',
      '10s',
      '10s',
    ]);
    expect(await suite.db.query('show statement_timeout')).toEqual([{ statement_timeout: '10s' }]);
  });

  test('for a lock', () =>
    withTimeouts({ lock: 150 }, async ({ db }) => {
      const id = await insert(db, 'account', { balance: 0 });
      const release = await holdRows(suite.url, [id]);
      const results = await Promise.allSettled([
        db.update(Account, id, (account) => void (account.balance += 1)),
        db.unitOfWork((tx) => tx.lock(Account, id)),
        db.unitOfWork(async (tx) => void ((await tx.get(Account, id))!.balance += 1)),
      ]);
      await release();
      expect(results).toMatchObject(times(3, () => ({ reason: busy('lock') })));
    }));

  test('for a connection, and background work has its own', () =>
    withTimeouts({ poolWait: 400 }, async ({ db, runtime, database }) => {
      const done = Promise.withResolvers<void>();
      const holder = db.unitOfWork((tx) => tx.query('select 1').then(() => done.promise));
      await until(() => database.status().pools.requests.inUse === 1);
      for (const call of [
        db.get(Account, 1),
        db.read((em) => em.count(Account)),
        db.unitOfWork((tx) => tx.em.count(Account)),
      ].map((promise) => promise.catch((error) => error))) {
        expect(await call).toMatchObject(busy('pool'));
      }
      expect(
        await runInScope(createScope(runtime, { background: true }), () => db.get(Account, -1)),
      ).toBeNull();
      done.resolve();
      await holder;
    }));

  test('for a statement', () =>
    withTimeouts({ statement: 500 }, async ({ db }) => {
      await expect(db.read((em) => em.execute('select pg_sleep(60)'))).rejects.toMatchObject(
        busy('statement'),
      );
    }));

  test('for work that stalls inside its transaction, which then commits nothing', () =>
    withTimeouts({ idleInTransaction: 300 }, async ({ db }) => {
      const id = await insert(db, 'account', { balance: 0 });
      const [stalled, resume] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      const work = db.unitOfWork(async (tx) => {
        await tx.query(`update account set balance = 1 where id = ${id}`);
        stalled.resolve();
        await resume.promise;
        await tx.query(`update account set balance = 2 where id = ${id}`).catch(() => {});
      });
      await stalled.promise;
      expect((await db.get(Account, id))?.balance).toBe(0);
      resume.resolve();
      await expect(work).rejects.toMatchObject({ code: 'DATABASE_BUSY' });
      expect((await db.get(Account, id))?.balance).toBe(0);
    }));
});
