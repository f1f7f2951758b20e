import { expect, test } from '@jest/globals';
import pg from 'pg';
import { describeOnPostgres } from '../support/postgres.ts';
import { Account, BigVersioned, insert, open, stored, times, Unversioned, usePostgres } from './fixture.ts';

const TABLES: [string, any][] = [
  ['account', Account],
  ['unversioned', Unversioned],
  ['big_versioned', BigVersioned],
];

describeOnPostgres('beside plain SQL that never bumps a version', () => {
  const suite = usePostgres();
  const addBySql = (table: string, id: number) =>
    suite.sql(`update ${table} set balance = balance + 100 where id = ${id}`);

  test.each(TABLES)('a write to %s between our read and our commit is kept', async (table, entity) => {
    const id = await insert(suite.db, table, { balance: 0 });
    let attempts = 0;
    await suite.db.unitOfWork(async (tx) => {
      const row: any = await tx.get(entity, id);
      if (++attempts < 3) await addBySql(table, id);
      row.balance += 1;
    });
    expect([attempts, (await stored(suite.db, table, id)).balance]).toEqual([3, 201]);
  });

  test.each(TABLES)(
    'two replicas and plain SQL, all busy on one row of %s, lose nothing',
    async (table, entity) => {
      const id = await insert(suite.db, table, { balance: 0 });
      const other = await open(suite.url);
      const outsider = new pg.Pool({ connectionString: suite.url, max: 3 });
      const writers = [suite, other].flatMap(({ db }) => [
        () => db.update(entity, id, (row: any) => void (row.balance += 1)),
        () => db.unitOfWork(async (tx) => void ((await tx.em.findOneOrFail<any>(entity, id)).balance += 1)),
      ]);
      writers.push(() => outsider.query(`update ${table} set balance = balance + 1 where id = ${id}`));
      const repeat = async (write: () => Promise<unknown>) => {
        for (let i = 0; i < 10; i++) await write();
      };
      await Promise.all(writers.flatMap((write) => times(4, () => repeat(write))));
      await Promise.all([other.database.close(), outsider.end()]);
      expect((await stored(suite.db, table, id)).balance).toBe(200);
    },
  );

  test('a second find, which refreshes the version, hides no conflict', async () => {
    const id = await insert(suite.db, 'account', { balance: 0 });
    let attempts = 0;
    await suite.db.unitOfWork(async (tx) => {
      const account = (await tx.get(Account, id))!;
      const seen = account.balance;
      if (++attempts === 1)
        await suite.sql(`update account set balance = 100, version = version + 1 where id = ${id}`);
      await tx.em.find(Account, { id: { $gte: id } });
      account.balance = seen + 1;
    });
    expect((await stored(suite.db, 'account', id)).balance).toBe(101);
  });

  test.each([
    ['delete', (tx, account) => tx.remove(account)],
    ['soft delete', (_tx, account) => (account.closedAt = new Date())],
    ['late lock', async (tx, account) => tx.remove(await tx.lock(Account, account.id))],
  ])('a %s decided on a stale row is decided again', async (_name, remove) => {
    const id = await insert(suite.db, 'account', { balance: 0 });
    await suite.db.unitOfWork(async (tx) => {
      const account = (await tx.get(Account, id))!;
      if (account.balance > 0) return;
      await addBySql('account', id);
      await remove(tx, account);
    });
    expect(await suite.db.get(Account, id)).toMatchObject({ balance: 100 });
  });

  test('the last attempt holds the rows of the earlier ones before it reads', async () => {
    const id = await insert(suite.db, 'account', { balance: 0 });
    const wasFree: boolean[] = [];
    await suite.db.unitOfWork(async (tx) => {
      const account = (await tx.get(Account, id))!;
      const free = await suite.sql(`select from account where id = ${id} for update skip locked`);
      wasFree.push(free.length > 0);
      if (free.length > 0) await addBySql('account', id);
      account.balance += 1;
    });
    expect(wasFree).toEqual([true, true, false]);
  });
});
