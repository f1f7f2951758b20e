import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { createScope, runInScope } from '../../../src/core/scope.ts';
import {
  Account,
  batchesDuring,
  hookCalls,
  Hooked,
  insert,
  Note,
  type Opened,
  Owner,
  Seat,
  times,
} from '../fixture.ts';

export function readsContract(opened: Opened) {
  const newOwner = () => insert(opened.db, 'owner', { id: randomUUID(), name: 'Owner' });

  test('reads that wait together are one query, and each gets its own row', async () => {
    const { db } = opened;
    const ids = await Promise.all(times(30, (balance) => insert(db, 'account', { balance })));
    let found: any[] = [];
    const sizes = await batchesDuring(opened, async () => {
      found = await Promise.all([...ids, 999_999].map((id) => db.get(Account, id)));
    });
    expect(sizes).toEqual([31]);
    expect(found.map((account) => account?.balance)).toEqual([...times(30, (i) => i), undefined]);
  });

  test("a list's look-up never joins one whose query has started", async () => {
    const { db, runtime } = opened;
    const [first, second] = await Promise.all(times(2, (balance) => insert(db, 'account', { balance })));
    const { promise: started, resolve } = Promise.withResolvers<unknown>();
    const stop = runtime.events.on('database.batch', resolve);
    const sizes = await batchesDuring(opened, async () => {
      const both = [db.get(Account, first), started.then(() => db.get(Account, second))];
      expect(await Promise.all(both)).toMatchObject([{ balance: 0 }, { balance: 1 }]);
    }).finally(stop);
    expect(sizes).toEqual([1, 1]);
  });

  test('callers share no object', async () => {
    const { db } = opened;
    const owner = await newOwner();
    const id = await insert(db, 'account', {
      owner_id: owner,
      tags: '{"list":[1]}',
      seen_at: new Date(5000),
    });
    const [mine, yours]: any[] = await Promise.all([db.get(Account, id), db.get(Account, id)]);
    mine.tags.list.push(2);
    mine.seenAt.setTime(0);
    mine.owner.id = 'other';
    expect(yours).toMatchObject({ tags: { list: [1] }, seenAt: new Date(5000), owner: { id: owner } });
  });

  test('an id of any shape that no row has gives null, and spoils no other read', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { balance: 7 });
    const owner = await newOwner();
    await db.query(`insert into seat values ($1, '2027-01-04')`, [owner]);
    const odd = [
      '',
      'x',
      '1.5',
      '1e3',
      ` ${id}`,
      '99999999999',
      '9'.repeat(40),
      '\0',
      '\ud800',
      "'; --",
      '{1,2}',
      'NULL',
    ];
    const [account, seat, ...others] = await Promise.all([
      db.get(Account, String(id)),
      db.get(Seat, [owner, '2027-01-04']),
      ...odd.flatMap((shape) => [
        db.get(Account, shape),
        db.get(Note, shape),
        db.get(Owner, shape),
        db.get(Seat, [owner, shape]),
      ]),
    ]);
    expect(account?.balance).toBe(7);
    expect(seat).toEqual({ owner: { id: owner }, day: '2027-01-04', uses: 0 });
    expect(new Set(others)).toEqual(new Set([null]));
  });

  test('a read sees every commit that came before it', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { balance: 0 });
    await Promise.all(
      times(10, async () => {
        for (let round = 0; round < 5; round++) {
          const { balance } = await db.update(Account, id, (account) => void (account.balance += 1));
          expect((await db.get(Account, id))?.balance).toBeGreaterThanOrEqual(balance);
        }
      }),
    );
  });

  test('reads combine only under the same filters', async () => {
    const { db } = opened;
    const [mine, other] = await Promise.all([newOwner(), newOwner()]);
    const id = await insert(db, 'account', { owner_id: mine, closed_at: new Date() });
    const as = (owner: string) => db.with({ filters: { open: false, ownedBy: { id: owner } } });
    const found = await Promise.all([
      db.get(Account, id),
      as(mine).get(Account, id),
      as(other).get(Account, id),
    ]);
    expect(found.map((account) => account?.id)).toEqual([undefined, id, undefined]);
    expect(await as(other).read((em) => em.count(Account, { id }))).toBe(0);
    expect(await as(mine).unitOfWork((tx) => tx.em.count(Account, { id }))).toBe(1);
    await expect(db.with({ filters: { ownedby: { id: mine } } }).get(Account, id)).rejects.toThrow(
      'no entity has',
    );
  });

  test('callers who share a row each get their own JSON', async () => {
    const { db } = opened;
    const id = await insert(db, 'account', { tags: '{"list": [1]}' });
    const found = await Promise.all([
      ...times(2, () => db.get(Account, id)),
      ...times(2, async () => (await db.find(Account, { id }))[0]),
    ]);
    const lists = found.map((account) => (account!.tags as any).list);
    expect(lists).toEqual(times(4, () => [1]));
    expect(new Set(lists).size).toBe(4);
  });

  test('different finds are one query, each in its own order, and a bad one fails alone', async () => {
    const { db } = opened;
    const owners = await Promise.all(times(5, newOwner));
    for (const owner of owners)
      for (const balance of [2, 3, 1]) await insert(db, 'account', { owner_id: owner, balance });
    const richest = (owner: string) =>
      db.find(Account, { owner }, { orderBy: { balance: 'desc' }, limit: 2 });

    expect(await batchesDuring(opened, () => Promise.all(owners.map(richest)))).toEqual([5]);
    const [bad, ...good] = await Promise.allSettled([richest('nul\0'), ...owners.map(richest)]);
    expect(bad).toMatchObject({ status: 'rejected', reason: { code: 'BAD_USER_INPUT' } });
    expect(good).toMatchObject(
      owners.map((id) => ({ value: [{ balance: 3, owner: { id } }, { balance: 2 }] })),
    );
  });

  test('text stays text in a find', async () => {
    const name = `a' or '1'='1 ? \\? $1 \\`;
    const id = await insert(opened.db, 'owner', { id: randomUUID(), name });
    expect(await opened.db.find(Owner, { name })).toEqual([{ id, name }]);
  });

  test('pages skip and repeat nothing, even among times that differ by microseconds', async () => {
    const { db } = opened;
    const title = randomUUID();
    await db.query(
      `insert into note (title, body, created_at)
       select $1, n, timestamptz '2027-01-01' + (n / 2) * interval '1 microsecond' from generate_series(1, 23) n`,
      [title],
    );
    const seen: string[] = [];
    for (let after: string | null = null, more = true; more;) {
      const { nodes, edges, pageInfo }: any = await db.page(Note, {
        where: { title },
        by: ['createdAt'],
        direction: 'desc',
        first: 5,
        after,
      });
      expect(pageInfo).toMatchObject({ hasPreviousPage: after !== null, endCursor: edges.at(-1).cursor });
      seen.push(...nodes.map((note) => note.body));
      [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
    }
    expect(new Set(seen).size).toBe(23);
    expect(seen.map((body) => Math.floor(Number(body) / 2))).toEqual(
      times(23, (i) => Math.floor((23 - i) / 2)),
    );
  });

  test('a bad cursor or size names its field', async () => {
    const cursor = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url');
    for (const after of [
      '',
      '!',
      cursor({}),
      cursor(['1']),
      cursor([1, 2]),
      cursor(['no time', randomUUID()]),
    ]) {
      const page = opened.db.page(Note, { by: ['createdAt'], after });
      await expect(page).rejects.toMatchObject({ extensions: { code: 'BAD_USER_INPUT', field: 'after' } });
    }
    for (const first of [-1, 101]) {
      await expect(opened.db.page(Note, { first })).rejects.toMatchObject({ extensions: { field: 'first' } });
    }
  });

  test("load hooks run in each reader's own scope", async () => {
    const { db, runtime } = opened;
    const id = await insert(db, 'hooked', { count: 1 });
    hookCalls.length = 0;
    await Promise.all(
      ['a', 'b'].map((name) => runInScope(createScope(runtime, { id: name }), () => db.get(Hooked, id))),
    );
    expect(hookCalls).toEqual(['load a', 'load b']);
  });

  test('db.read refuses to write', async () => {
    const id = await insert(opened.db, 'account', { balance: 1 });
    const write = opened.db.read(async (em) => {
      (await em.findOneOrFail(Account, id)).balance = 2;
      await em.flush();
    });
    await expect(write).rejects.toThrow('only be changed in db.update()');
  });
}
