import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { describeWithOwnCluster } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { type PostgresCluster, startPostgresCluster } from '../support/postgres-cluster.ts';
import { until } from '../support/until.ts';
import { startCommitCutter } from './commit-cutter.ts';
import { Account, insert, open, type Opened, stored, times } from './fixture.ts';

describeWithOwnCluster('when the database fails', () => {
  let cluster: PostgresCluster;
  let cutter: Awaited<ReturnType<typeof startCommitCutter>>;
  let opened: Opened;
  beforeAll(async () => {
    cluster = await startPostgresCluster();
    cutter = await startCommitCutter(cluster.url);
    opened = await open(cutter.url, { timeouts: { idleInTransaction: '5m' } });
  });
  afterAll(async () => {
    await opened.database.close();
    cutter.close();
    await cluster.destroy();
  });

  const newAccount = () => insert(opened.db, 'account', { balance: 0 });
  const balanceOf = async (id: number) => (await opened.db.get(Account, id))?.balance;
  const addOne = () => jest.fn((account: any): undefined => void (account.balance += 1));
  const fillPool = () => Promise.all(times(10, () => opened.db.query('select pg_sleep(0.05)')));

  test('a commit whose answer was lost is found to have happened', async () => {
    const [id, change] = [await newAccount(), addOne()];
    cutter.cutNextCommit({ when: 'after' });
    const results = await Promise.all(times(3, () => opened.db.update(Account, id, change)));
    expect(results.map(({ balance }) => balance)).toEqual([1, 2, 3]);
    expect(change).toHaveBeenCalledTimes(3);
    expect(await balanceOf(id)).toBe(3);
  });

  test('a commit that never arrived is DATABASE_BUSY, and its locks are freed', async () => {
    const [id, change] = [await newAccount(), addOne()];
    cutter.cutNextCommit({ when: 'before' });
    const work = opened.db.unitOfWork(async (tx) => change(await tx.get(Account, id)));
    await expect(work).rejects.toMatchObject({ code: 'DATABASE_BUSY' });
    expect(change).toHaveBeenCalledTimes(1);
    expect((await opened.db.update(Account, id, change)).balance).toBe(1);
  });

  const killBackend = async () => {
    const [{ pid }] = await sql(
      cluster.url,
      `select pid from pg_stat_activity where backend_type = 'checkpointer'`,
    );
    process.kill(pid, 'SIGKILL');
    const ask = `select from pg_stat_activity where backend_type = 'checkpointer' and pid <> ${pid}`;
    await until(async () => (await sql(cluster.url, ask).catch(() => [])).length > 0);
  };
  test.each([
    ['a restart', () => cluster.crash().then(cluster.start)],
    ['a crash that the postmaster survives', killBackend],
  ])('after %s, a lost commit is OUTCOME_UNKNOWN and is not run again', async (_name, meanwhile) => {
    await until(() => opened.db.query('select 1').catch(() => undefined));
    const [id, change] = [await newAccount(), addOne()];
    cutter.cutNextCommit({ when: 'after', meanwhile });
    const results = await Promise.allSettled(times(2, () => opened.db.update(Account, id, change)));
    expect(results).toMatchObject(times(2, () => ({ reason: { code: 'OUTCOME_UNKNOWN' } })));
    expect(change).toHaveBeenCalledTimes(2);
    expect(await balanceOf(id)).toBe(2);
  });

  test('a restart costs only the requests made while it is down', async () => {
    const { db, database } = opened;
    const id = await newAccount();
    await fillPool();
    await cluster.stop();
    await expect(db.get(Account, id)).rejects.toMatchObject({ code: 'DATABASE_BUSY' });
    await expect(db.update(Account, id, addOne())).rejects.toMatchObject({ code: 'DATABASE_BUSY' });
    await until(async () => !(await database.isReachable()));

    await cluster.start();
    await Promise.all(times(20, () => db.unitOfWork(async (tx) => addOne()(await tx.lock(Account, id)))));
    expect(await balanceOf(id)).toBe(20);
    await until(() => database.isReachable());
  });

  test('a primary that turns read-only still reads, and writes again unaided', async () => {
    const { db } = opened;
    const id = await newAccount();
    const setReadOnly = async (value: string) => {
      await sql(cluster.url, `alter system set default_transaction_read_only = ${value}`);
      await sql(cluster.url, 'select pg_reload_conf()');
      await until(
        async () => (await sql(cluster.url, 'show transaction_read_only'))[0].transaction_read_only === value,
      );
    };
    await setReadOnly('on');
    const refusal = await until(() =>
      db
        .update(Account, id, () => undefined)
        .then(
          () => undefined,
          (error) => error,
        ),
    );
    expect(refusal).toMatchObject({ code: 'DATABASE_BUSY', reason: 'read-only' });
    expect(await balanceOf(id)).toBe(0);

    await setReadOnly('off');
    await until(() => db.update(Account, id, addOne()).catch(() => undefined));
    expect((await stored(db, 'account', id)).balance).toBe(1);
  });

  test("another replica's migration doesn't break statements that were prepared before it", async () => {
    const id = await newAccount();
    await Promise.all([balanceOf(id), opened.db.update(Account, id, addOne())]);
    await sql(cluster.url, 'alter table account add column added text');
    expect((await opened.db.update(Account, id, addOne())).balance).toBe(2);
    expect((await opened.db.unitOfWork((tx) => tx.get(Account, id)))?.balance).toBe(2);
    expect(await balanceOf(id)).toBe(2);
  });
});
