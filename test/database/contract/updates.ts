import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { raw } from '@mikro-orm/core';
import fc from 'fast-check';
import { createScope, runInScope } from '../../../src/core/scope.ts';
import { propertyOptions } from '../../support/property.ts';
import {
  Account,
  BigVersioned,
  hookCalls,
  Hooked,
  insert,
  Note,
  type Opened,
  Owner,
  Seat,
  stored,
  times,
} from '../fixture.ts';

export function updatesContract(opened: Opened) {
  const add = (id: number, amount: number) =>
    opened.db.update(Account, id, (account) => void (account.balance += amount));
  const inScope = <T>(id: string, work: () => T) => runInScope(createScope(opened.runtime, { id }), work);

  test('waiting updates of many rows run in order and are one commit', async () => {
    const { db } = opened;
    const ids = await Promise.all(times(3, () => insert(db, 'account', { balance: 0 })));
    const results = await Promise.all(times(30, (i) => add(ids[i % 3], 1)));
    expect(results.map(({ balance }) => balance)).toEqual(times(30, (i) => Math.floor(i / 3) + 1));

    const rows = await Promise.all(ids.map((id) => stored(db, 'account', id)));
    expect(rows).toMatchObject(
      times(3, () => ({ balance: 10, version: 11, written_by: rows[0].written_by })),
    );
    expect(results.map(({ version }) => version)).toEqual(times(30, (i) => Math.floor(i / 3) + 2));
  });

  test('a change that throws undoes only itself', async () => {
    const { db } = opened;
    const [owner, other] = await Promise.all(
      times(2, () => insert(db, 'owner', { id: randomUUID(), name: '' })),
    );
    const id = await insert(db, 'account', { owner_id: owner, tags: '{"list":[]}', seen_at: new Date(1000) });
    const results = await Promise.allSettled([
      db.update(Account, id, (account: any) => void account.tags.list.push('kept')),
      db.update(Account, id, (account: any) => {
        account.tags.list.push('undone');
        account.seenAt.setTime(0);
        Object.assign(account, { balance: 99, label: 'undone', owner: other });
        throw new Error('no');
      }),
      add(id, 1),
    ]);
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect(await db.get(Account, id)).toMatchObject({
      balance: 1,
      label: null,
      owner: { id: owner },
      seenAt: new Date(1000),
      tags: { list: ['kept'] },
    });
  });

  test('a relation can be set from a key or from a snapshot', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { balance: 0 });
    const owners = await Promise.all(times(2, () => insert(db, 'owner', { id: randomUUID(), name: '' })));
    for (const [i, given] of [owners[0], await db.get(Owner, owners[1])].entries()) {
      expect((await db.update(Account, id, (account) => (account.owner = given))).owner).toEqual({
        id: owners[i],
      });
      expect((await stored(db, 'account', id)).owner_id).toBe(owners[i]);
    }
  });

  test('an invariant is checked after each change, not only on the final state', async () => {
    const id = await insert(opened.db, 'account', { balance: 0 });
    expect(await Promise.allSettled([add(id, -5), add(id, 5)])).toMatchObject([
      { reason: { code: 'OVERDRAWN' } },
      { value: { balance: 5 } },
    ]);
  });

  test('an update that the database refuses fails alone, and is never cut to fit', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { balance: 0 });
    const label = (text: string) => db.update(Account, id, (account) => void (account.label = text));
    const results = await Promise.allSettled([
      add(id, 1),
      label('far too long for it'),
      add(id, 1),
      add(id, 2 ** 31),
      add(id, 1),
    ]);
    expect(results.map((result: any) => result.reason?.extensions ?? result.value.balance)).toEqual([
      1,
      { code: 'BAD_USER_INPUT', field: 'label' },
      2,
      { code: 'BAD_USER_INPUT', field: 'balance' },
      3,
    ]);
    expect(await stored(db, 'account', id)).toMatchObject({ balance: 3, label: null });
  });

  test('a missing row is NOT_FOUND, also right after a soft delete in the same batch', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { balance: 0 });
    const close = () => db.update(Account, id, (account) => void (account.closedAt = new Date()));
    const results = await Promise.allSettled([
      add(id, 1),
      close(),
      add(id, 1),
      close(),
      add(999_999, 1),
      add('x' as never, 1),
    ]);
    expect(results.map((result: any) => result.reason?.code)).toEqual([
      undefined,
      undefined,
      ...times(4, () => 'NOT_FOUND'),
    ]);
    expect((await stored(db, 'account', id)).balance).toBe(1);
  });

  test('a change that awaits, uses the database or reaches other rows is refused alone', async () => {
    const { db } = opened;
    const owner = await insert(db, 'owner', { id: randomUUID(), name: 'Kept' });
    const id = await insert(db, 'account', { owner_id: owner });
    let inner: Promise<unknown> | undefined;
    const results = await Promise.allSettled([
      db.update(Account, id, (async (account) => void (account.balance += 100)) as never),
      db.update(Account, id, (account) => void (account.owner!.name = 'Lost')),
      db.update(Account, id, () => void (inner = db.get(Owner, owner).catch((error) => error.message))),
      add(id, 1),
    ]);
    expect(results).toMatchObject([
      { reason: { message: expect.stringContaining('must be synchronous') } },
      { reason: { message: expect.stringContaining('Account.owner reaches others') } },
      { status: 'fulfilled' },
      { value: { balance: 1 } },
    ]);
    expect(await inner).toContain('cannot use the database');
  });

  test("onUpdate and hooks run in each caller's own scope", async () => {
    const { db } = opened;
    const note = await insert(db, 'note', { title: '', body: '' });
    const read = (name: string) => inScope(name, () => db.update(Note, note, (row) => void (row.reads += 1)));
    expect(await Promise.all(['a', 'b'].map(read))).toMatchObject([{ touchedBy: 'a' }, { touchedBy: 'b' }]);

    const id = await insert(db, 'hooked', { count: 0 });
    hookCalls.length = 0;
    const count = (name: string) =>
      inScope(name, () => db.update(Hooked, id, (row) => void (row.count += 1)));
    expect(await Promise.all(['a', 'b'].map(count))).toMatchObject([{ doubled: 2 }, { doubled: 4 }]);
    expect(hookCalls).toEqual(['load a', 'update to 1 a', 'load b', 'update to 2 b']);
  });

  test('compound keys, BIGINT versions past 2^53 and SQL expressions work', async () => {
    const { db } = opened;
    const owner = await insert(db, 'owner', { id: randomUUID(), name: '' });
    await db.query(`insert into seat values ($1, '2027-01-04'), ($1, '2027-01-05')`, [owner]);
    await Promise.all(
      times(3, () => db.update(Seat, [owner, '2027-01-05'], (seat) => void (seat.uses += 1))),
    );
    expect((await db.find(Seat, { owner }, { orderBy: { day: 'asc' } })).map(({ uses }) => uses)).toEqual([
      0, 3,
    ]);

    const big = await insert(db, 'big_versioned', { balance: 1 });
    expect((await db.update(BigVersioned, big, (row) => void (row.balance = 2))).version).toBe(
      9007199254740994n,
    );

    const stamp = db.update(
      Note,
      await insert(db, 'note', { title: '', body: '' }),
      (note) => void (note.reads = raw('6 * 7')),
    );
    expect((await stamp).reads).toBe(42);
  });

  test('any interleaving of updates and units of work, throwing ones included, equals some serial order', async () => {
    const { db } = opened;
    const operation = fc.record({
      row: fc.nat(2),
      throws: fc.boolean(),
      how: fc.constantFrom('update', 'update', 'update', 'optimistic', 'locking', 'nested'),
      after: fc.nat(4),
    });
    const property = fc.asyncProperty(
      fc.array(operation, { maxLength: 25, size: 'max' }),
      async (operations) => {
        const ids = await Promise.all(times(3, () => insert(db, 'account', { tags: '[]' })));
        const results = await Promise.allSettled(
          operations.map(async ({ row, throws, how, after }, name) => {
            for (let i = 0; i < after; i++) await db.get(Account, ids[row]);
            const change = (account) => {
              account.tags.push(name);
              if (throws) throw new Error('refused');
            };
            if (how === 'update') return db.update(Account, ids[row], change as never);
            return db.unitOfWork(async (tx) => {
              if (how === 'nested') return db.update(Account, ids[row], change as never);
              const account = await (how === 'locking'
                ? tx.lock(Account, ids[row])
                : tx.get(Account, ids[row]));
              change(account);
              return account;
            });
          }),
        );

        // Each row's log is the serial order: every success is in it once, and saw exactly what came before it.
        const logs = await Promise.all(ids.map(async (id) => (await stored(db, 'account', id)).tags));
        for (const [name, { row, throws }] of operations.entries()) {
          const seen = logs[row].slice(0, logs[row].indexOf(name) + 1);
          expect(results[name]).toMatchObject(
            throws ? { reason: { message: 'refused' } } : { value: { tags: seen } },
          );
        }
        expect(logs.flat()).toHaveLength(operations.filter(({ throws }) => !throws).length);
      },
    );
    await fc.assert(property, propertyOptions({ seed: 20270104, numRuns: 15 }));
  });
}
