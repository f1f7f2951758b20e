import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { p } from '@mikro-orm/core';
import { createScope, runInScope } from '../../src/core/scope.ts';
import { WatchTarget } from '../../src/database/watches/watch-target.ts';
import { until } from '../support/until.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import {
  Account,
  batchesDuring,
  entity,
  Hooked,
  idsOf,
  insert,
  open,
  Seat,
  times,
  usePostgres,
} from './fixture.ts';

const next = async (watch: AsyncIterator<any>) => (await watch.next()).value;

test('watchers share a read only if it starts after they have asked, and a failed one is left to each', async () => {
  const reads: PromiseWithResolvers<any[]>[] = [];
  const read = () => reads[reads.push(Promise.withResolvers()) - 1]!.promise;
  const target = new WatchTarget({ read } as never);
  const served: unknown[] = [];
  const ask = () => target.enqueue({ serve: (rows: any) => served.push(rows?.[0].texts) } as never);
  times(1200, ask);
  await until(() => reads.length === 1);
  ask();
  reads[0]!.resolve([{ texts: 'old' }]);
  await until(() => reads.length === 2);
  ask();
  reads[1]!.resolve([{ texts: 'new' }]);
  await until(() => reads.length === 3);
  reads[2]!.reject(new Error('The read failed.'));
  await until(() => served.length === 1202);
  expect(served).toEqual([...times(1200, () => 'old'), 'new', undefined]);
});

describeOnPostgres('a watch', () => {
  const suite = usePostgres();
  const account = (values: object = {}) => insert(suite.db, 'account', { balance: 0, ...values });
  const deposit = (id: number) => suite.db.update(Account, id, (row) => void (row.balance += 1));

  test("gives the present row, our commits, other programs' writes, and null while it is hidden or gone", async () => {
    const id = await account();
    const watch = suite.db.watch(Account, id);
    expect(await next(watch)).toEqual(await suite.db.get(Account, id));
    await deposit(id);
    expect((await next(watch)).balance).toBe(1);
    for (const [statement, expected] of [
      ['update account set balance = 7 where id = $1', expect.objectContaining({ balance: 7 })],
      ['update account set closed_at = now() where id = $1', null],
      ['update account set closed_at = null where id = $1', expect.objectContaining({ balance: 7 })],
      ['delete from account where id = $1', null],
      ['insert into account (id, balance) values ($1, 9)', expect.objectContaining({ balance: 9 })],
    ] as const) {
      const [seen] = await Promise.all([next(watch), suite.sql(statement, [id])]);
      expect(seen).toEqual(expected);
    }
    await watch.return!();
    expect((await watch.next()).done).toBe(true);
  });

  test('is woken by a local commit, with no timer', async () => {
    const { database, runtime, db } = await open(suite.url);
    const id = await account();
    const { clock } = runtime;
    const after = clock.after.bind(clock);
    const [changed, created] = [db.watch(Account, id), db.watch(Account, id + 1000)];
    clock.after = (ms, callback) => (ms <= 300 ? () => {} : after(ms, callback));
    try {
      await Promise.all([next(changed), next(created)]);
      await db.update(Account, id, (row) => void (row.balance = 5));
      await db.unitOfWork((tx) => void tx.create(Account, { id: id + 1000, balance: 6 } as never));
      expect([(await next(changed)).balance, (await next(created)).balance]).toEqual([5, 6]);
    } finally {
      clock.after = after;
      await database.close();
    }
    expect((await changed.next()).done).toBe(true);
  });

  test('skips to the newest for a slow reader, and says nothing of a write that changed nothing', async () => {
    const id = await account();
    const watch = suite.db.watch(Account, id);
    await next(watch);
    for (const _ of times(5, String)) await deposit(id);
    expect((await next(watch)).balance).toBe(5);
    const waiting = next(watch);
    await suite.db.unitOfWork((tx) => tx.query('update account set balance = balance where id = $1', [id]));
    await suite.db.unitOfWork((tx) => tx.get(Account, id));
    await suite.db.get(Account, id);
    await deposit(id);
    expect((await waiting).balance).toBe(6);
    await watch.return!();
  });

  test('gives a newcomer the present row, and each watcher a copy of its own, from few queries', async () => {
    const id = await account({ tags: '["a"]' });
    const first = suite.db.watch(Account, id);
    await next(first);
    await suite.sql('update account set balance = 3 where id = $1', [id]);
    const many = times(1000, () => suite.db.watch(Account, id));
    const rows = await Promise.all(many.map(next));
    expect(new Set(rows.map(({ balance }) => balance))).toEqual(new Set([3]));
    expect(new Set(rows.map(({ tags }) => tags)).size).toBe(1000);
    const batches = await batchesDuring(suite, () => Promise.all([...many.map(next), deposit(id)]));
    expect(batches.length).toBeLessThan(30);
    await Promise.all([first, ...many].map((watch) => watch.return!()));
  });

  test("keeps to each tenant's filter, in a row and in a find", async () => {
    await suite.sql(`insert into owner values ('ann', 'Ann'), ('bob', 'Bob')`);
    const id = await account({ owner_id: 'ann', balance: 100 });
    const tenants = ['ann', 'bob'].map((owner) => suite.db.with({ filters: { ownedBy: { id: owner } } }));
    const rows = tenants.map((db) => db.watch(Account, id));
    const finds = tenants.map((db) =>
      db.watch(Account, { balance: { $gte: 100 } }, { orderBy: { id: 'asc' } }),
    );
    const look = async () => [
      ...(await Promise.all(rows.map(next))).map((row) => row?.id),
      ...(await Promise.all(finds.map(next))).map(idsOf),
    ];
    expect(await look()).toEqual([id, undefined, [id], []]);
    await suite.sql(`update account set owner_id = 'bob' where id = $1`, [id]);
    expect(await look()).toEqual([undefined, id, [], [id]]);
    const added = await account({ owner_id: 'bob', balance: 200 });
    expect(idsOf(await next(finds[1]!))).toEqual([id, added]);
    await Promise.all([...rows, ...finds].map((watch) => watch.return!()));
  });

  test('takes compound keys and load hooks, and an impossible key harms no other', async () => {
    await suite.sql(`insert into owner values ('cy', 'Cy'); insert into seat values ('cy', '2027-01-01', 0)`);
    const [seat, odd] = ['2027-01-01', 'no day'].map((day) => suite.db.watch(Seat, ['cy', day]));
    const hooked = suite.db.watch(Hooked, await insert(suite.db, 'hooked', { count: 1 }));
    const all = [seat!, hooked, odd!, suite.db.watch(Account, 'no number')];
    expect(await Promise.all(all.map(next))).toMatchObject([{ uses: 0 }, { doubled: 2 }, null, null]);
    await suite.sql('update seat set uses = 1; update hooked set count = 2');
    expect(await Promise.all([seat!, hooked].map(next))).toMatchObject([{ uses: 1 }, { doubled: 4 }]);
    await Promise.all(all.map((watch) => watch.return!()));
    await expect(suite.db.watch(Account, { balance: 'x' as never }).next()).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
    });
  });

  test('ends with its scope, and is refused in a unit of work and in a run', async () => {
    const scope = createScope(suite.runtime);
    const watch = runInScope(scope, () => suite.db.watch(Account, 1));
    await next(watch);
    const waiting = watch.next();
    scope.cancellation.cancel(new Error('Nobody waits.'));
    expect((await waiting).done).toBe(true);

    const outside = suite.db.watch(Account, 1);
    for (const use of [() => suite.db.watch(Account, 1), () => outside.next()])
      await expect(suite.db.unitOfWork<unknown>(use)).rejects.toThrow(
        'db.watch() cannot be used inside a unit of work',
      );
    const inRun = createScope(suite.runtime, { journal: {} as never });
    expect(() => runInScope(inRun, () => suite.db.watch(Account, 1))).toThrow(
      'db.watch() cannot be used in a workflow',
    );
  });

  test('outlives the loss of its connections', async () => {
    const id = await account();
    const watch = suite.db.watch(Account, id);
    await next(watch);
    const waiting = next(watch);
    await suite.sql(
      `select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid();
       update account set balance = 4 where id = ${id}`,
    );
    expect((await waiting).balance).toBe(4);
    await watch.return!();
  });
});

describeOnPostgres('a watch of what other rows, or the time, decide on', () => {
  const role = `watcher_${crypto.randomUUID().slice(0, 8)}`;
  let now = 0;
  const Secret = entity('Secret', { tenant: p.text() });
  const Total = entity('Total', { count: p.integer() });
  const Offer = entity(
    'Offer',
    { until: p.integer() },
    { filters: { valid: { cond: () => ({ until: { $gt: now } }), args: false, default: true } } },
  );
  let target: TestDatabase, opened: Awaited<ReturnType<typeof open>>;

  beforeAll(async () => {
    target = await createTestDatabase();
    await target.sql(`
      create role ${role}; create table secret (id int primary key, tenant text); insert into secret values (1, 'a');
      create table guest (name text); alter table secret enable row level security; grant select on secret, guest to ${role};
      create policy own on secret using (current_setting('app.tenant', true) in (select name from guest union select tenant));
      create table offer (id int primary key, until int); insert into offer values (1, 5);
      create view total as select 1 as id, count(*)::int as count from guest`);
    opened = await open(target.url, { entities: [Secret, Total, Offer], tables: '' });
  });
  afterAll(async () => {
    await opened.database.close();
    await target.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`);
  });

  test('follows a policy, a view and a filter', async () => {
    const [a, b] = ['a', 'b'].map((name) =>
      opened.db.with({ settings: { role, 'app.tenant': name } }).watch(Secret, 1),
    );
    const others = [b!, opened.db.watch(Total, 1), opened.db.watch(Offer, 1)];
    expect(await Promise.all([a!, ...others].map(next))).toMatchObject([
      { id: 1 },
      null,
      { count: 0 },
      { id: 1 },
    ]);
    now = 10;
    await target.sql(`insert into guest values ('b')`);
    expect(await Promise.all(others.map(next))).toMatchObject([{ id: 1 }, { count: 1 }, null]);
    await target.sql(`update secret set tenant = 'c'`);
    expect(await Promise.all([a!, b!].map(next))).toMatchObject([null, { tenant: 'c' }]);
  });
});
