import { randomUUID } from 'node:crypto';
import { expect, jest, test } from '@jest/globals';
import { LockMode } from '@mikro-orm/core';
import { badInput } from '../../../src/core/breakwater-error.ts';
import { createScope, runInScope } from '../../../src/core/scope.ts';
import { Account, insert, type Opened, Owner, Seat, stored, times } from '../fixture.ts';

const raise = (code: string) => `do $$ begin raise exception 'planted' using errcode = '${code}'; end $$`;

export function unitOfWorkContract(opened: Opened) {
  const newAccount = (balance = 0) => insert(opened.db, 'account', { balance });
  const balanceOf = async (id: number) => (await stored(opened.db, 'account', id)).balance;

  test('50 at once that change the same two rows, in either order, lose nothing', async () => {
    const ids = [await newAccount(), await newAccount()];
    await Promise.all(
      times(50, (i) =>
        opened.db.unitOfWork(async (tx) => {
          for (const id of i % 2 ? ids : ids.toReversed()) (await tx.get(Account, id))!.balance += 1;
        }),
      ),
    );
    expect(await Promise.all(ids.map(balanceOf))).toEqual([50, 50]);
  });

  test.each(['40001', '40P01'])(
    '%s is retried in a new transaction, then gives DATABASE_BUSY',
    async (code) => {
      const id = await newAccount();
      const managers = new Set();
      const work = opened.db.unitOfWork(async (tx) => {
        managers.add(tx.em);
        await opened.db.update(Account, id, (account) => void (account.balance += 1));
        await tx.query(raise(code));
      });
      await expect(work).rejects.toMatchObject({ code: 'DATABASE_BUSY', retryAfterMs: expect.any(Number) });
      expect(managers.size).toBe(3);
      expect(await balanceOf(id)).toBe(0);
    },
  );

  test("no retry starts past the request's deadline", async () => {
    const { db, runtime } = opened;
    const work = jest.fn((tx: any) => tx.query(raise('40001')));
    const scope = createScope(runtime, { deadline: runtime.clock.now() + 30_000 });
    await expect(runInScope(scope, () => db.unitOfWork(work, { delay: '1m' }))).rejects.toMatchObject({
      code: 'DATABASE_BUSY',
    });
    expect(work).toHaveBeenCalledTimes(1);
  });

  test('domain, validation, constraint and programming errors are never retried', async () => {
    const id = await newAccount();
    const failures = [
      () => Promise.reject(badInput('name', 'is wrong')),
      (tx) => tx.nothing(),
      (tx) => tx.query(raise('23505')),
      (tx) => void tx.create(Owner, { id: 'no name' }),
      (tx) => tx.em.findOne(Account, id, { lockMode: LockMode.OPTIMISTIC, lockVersion: 7 }),
    ];
    for (const failure of failures) {
      const work = jest.fn(failure);
      await expect(opened.db.unitOfWork(work)).rejects.not.toMatchObject({ code: 'DATABASE_BUSY' });
      expect(work).toHaveBeenCalledTimes(1);
    }
  });

  test('a nested call joins the outer one, and only the outer one retries', async () => {
    const { db } = opened;
    const id = await newAccount();
    const calls: string[] = [];
    await db.unitOfWork(async (outer) => {
      calls.push('outer');
      (await outer.get(Account, id))!.balance += 1;
      await db.unitOfWork(async (inner) => {
        calls.push('inner');
        expect(inner).toBe(outer);
        expect((await db.get(Account, id))?.balance).toBe(1);
        if (calls.length === 2) await inner.query(raise('40001'));
      });
    });
    expect(calls).toEqual(['outer', 'inner', 'outer', 'inner']);
    expect(await balanceOf(id)).toBe(1);
  });

  test('a swallowed failure, of SQL or of a nested call, commits nothing and says so', async () => {
    const { db } = opened;
    const id = await newAccount();
    const failures = [
      (tx) => tx.query(raise('23505')),
      () => db.unitOfWork(() => Promise.reject(new Error('planted'))),
    ];
    for (const failure of failures) {
      const work = db.unitOfWork(async (tx) => {
        await db.update(Account, id, (account) => void (account.balance += 1));
        await failure(tx).catch(() => {});
      });
      await expect(work).rejects.toThrow('planted');
    }
    expect(await balanceOf(id)).toBe(0);
  });

  test('nothing of a failed attempt can be used or saved later', async () => {
    const { db } = opened;
    const id = await newAccount();
    const ended = Promise.withResolvers<void>();
    let kept: any;
    const work = db.unitOfWork(async (tx) => {
      const account = (await tx.get(Account, id))!;
      account.balance = 99;
      const straggler = ended.promise.then(() => db.update(Account, id, (row) => void (row.balance = 98)));
      kept = { tx, em: tx.em, straggler };
      throw new Error('planted');
    });
    await expect(work).rejects.toThrow('planted');
    ended.resolve();

    for (const use of [
      () => kept.straggler,
      () => kept.em.flush(),
      () => kept.tx.get(Account, id),
      () => kept.tx.query('select 1'),
    ]) {
      await expect(use()).rejects.toThrow('has ended');
    }
    expect(() => kept.tx.create(Account, {})).toThrow('has ended');
    await db.unitOfWork((tx) => tx.get(Account, id));
    expect(await balanceOf(id)).toBe(0);
  });

  test('only changed columns are written, and an unchanged row not at all', async () => {
    const { db } = opened;
    const id = await newAccount();
    await db.query(`
      create function refuse() returns trigger language plpgsql as $$ begin raise exception 'label was written'; end $$;
      create trigger refuse before update of label on account for each row when (old.id = ${id}) execute function refuse()`);
    await db.unitOfWork(async (tx) => void ((await tx.get(Account, id))!.balance = 1));
    await db.update(Account, id, (account) => void (account.balance = 2));
    await db.update(Account, id, (account) => void (account.balance = 2));
    await expect(db.update(Account, id, (account) => void (account.label = 'x'))).rejects.toThrow(
      'label was written',
    );
    expect(await stored(db, 'account', id)).toMatchObject({ balance: 2, version: 3 });
  });

  test('of many who insert the same row if absent, one does', async () => {
    const { db } = opened;
    const owner = await insert(db, 'owner', { id: randomUUID(), name: '' });
    const results = await Promise.all(
      times(12, () =>
        db.unitOfWork(async (tx) => {
          const seat = await tx.insertIfAbsent(Seat, { owner, day: '2027-02-01' });
          if (seat) seat.uses += 1;
          return seat;
        }),
      ),
    );
    expect(results.filter(Boolean)).toHaveLength(1);
    expect(await db.find(Seat, { owner })).toMatchObject([{ uses: 1 }]);
  });

  test('hooks run before the commit, inside it, and after it, once', async () => {
    const { db } = opened;
    const calls: unknown[] = [];
    let attempts = 0;
    await db.unitOfWork(async (tx) => {
      const account = tx.create(Account, { balance: 5 });
      tx.beforeCommit(async () => calls.push((await stored(db, 'account', account.id)).balance));
      tx.afterCommit(() => calls.push('after'));
      if (++attempts === 1) await tx.query(raise('40001'));
    });
    expect(calls).toEqual([5, 'after']);
  });

  test('what a hook changes before the commit is written too', async () => {
    const id = await newAccount();
    await opened.db.unitOfWork(async (tx) => {
      const account = (await tx.get(Account, id))!;
      tx.beforeCommit(async () => (account.balance = 7));
    });
    expect(await balanceOf(id)).toBe(7);
  });

  test('a row that the work has created or removed is found, or not, at once', async () => {
    const id = randomUUID();
    await opened.db.unitOfWork(async (tx) => {
      const owner = tx.create(Owner, { id, name: '' });
      expect(await tx.lock(Owner, id)).toBe(owner);
      tx.remove(owner);
      expect(await tx.get(Owner, id)).toBeNull();
    });
  });

  test('an invariant also guards a unit of work', async () => {
    const work = opened.db.unitOfWork((tx) => tx.create(Account, { balance: -1 }));
    await expect(work).rejects.toMatchObject({ code: 'OVERDRAWN' });
  });

  test('settings hold for their own transactions only', async () => {
    const { db } = opened;
    const ask = `select current_setting('app.tenant', true) as tenant`;
    const tenant = db.with({ settings: { 'app.tenant': "o'clock" } });
    expect(await tenant.read((em) => em.execute(ask))).toEqual([{ tenant: "o'clock" }]);
    expect(await tenant.unitOfWork((tx) => tx.query(ask))).toEqual([{ tenant: "o'clock" }]);
    expect((await db.query(ask))[0]?.tenant).toBeFalsy();
    await expect(db.unitOfWork(() => tenant.get(Account, 1))).rejects.toThrow('other settings');
  });
}
