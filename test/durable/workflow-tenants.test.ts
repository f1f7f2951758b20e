import { beforeEach, describe, expect, it } from '@jest/globals';
import { type Db, defineEntity, p, saga, task, type Transaction, workflow } from 'breakwater';
import { bankA, refuse, returned, useLibrary } from './generated/library.ts';

const properties = { id: p.integer().primary(), tenant: p.text(), balance: p.integer() };
const Filtered = defineEntity({
  name: 'Filtered',
  tableName: 'filtered',
  filters: { tenant: { name: 'tenant', cond: ({ id }) => ({ tenant: id }) } },
  properties,
});
const Guarded = defineEntity({ name: 'Guarded', tableName: 'guarded', properties });
const tables = `create table filtered (id serial primary key, tenant text, balance int);
  create table guarded (like filtered including all);
  alter table guarded enable row level security;
  create policy own on guarded using (tenant = current_setting('app.tenant', true))`;

describe.each([
  ['PostgreSQL', false],
  ['the embedded database', true],
])('on %s', (_, embedded) => {
  const { suite, open } = useLibrary({ embedded, entities: [Filtered, Guarded], tables });

  describe.each<[string, any, (db: Db, tenant: string) => Db]>([
    ['filtered', Filtered, (db, id) => db.with({ filters: { tenant: { id } } })],
    ['guarded', Guarded, (db, id) => db.with({ settings: { 'app.tenant': id } })],
  ])('a run on %s wallets', (table, Wallet, of) => {
    const fill = () =>
      suite.sql(`delete from ${table}; insert into ${table} values (1, 'b', 0), (2, 'a', 0)`);
    const balances = async () =>
      Object.fromEntries(
        (await suite.sql(`select * from ${table}`)).map(({ tenant, balance }) => [tenant, balance]),
      );
    const add = (amount: number) => async (tx: Transaction) => {
      for (const wallet of await tx.em.find<any>(Wallet, {})) wallet.balance += amount;
    };
    const addThrough = (db: Db, amount: number) => db.unitOfWork(add(amount));
    beforeEach(fill);

    it("is its starter's in every step, undo, child and task, wherever it crashes", async () => {
      const bonus = task('bonus', { retry: { attempts: 3 }, run: (_, { db }) => addThrough(db, 1) });
      const extra = workflow('extra', (run) => run.transaction('add', add(10)));
      const part = workflow('part', (run) => run.transaction('add', { run: add(100), undo: add(1_000) }));
      const payment = bankA.payment('fee');
      const rent = workflow('rent', async (run) => {
        await run.transaction('first', {
          run: (tx) => (bonus.enqueue(tx), extra.enqueue(tx), add(10_000)(tx)),
          undo: (tx) => (bonus.enqueue(tx), add(100_000)(tx)),
        });
        await run.child('part', part);
        await run.transaction('through db', { run() {}, undo: (_, __, { db }) => addThrough(db, 1_000_000) });
        await run.call('pay', {
          ...payment,
          undo: async (_, { db }) => ((await db.count(Wallet)) === 1 ? payment.undo() : refuse()),
        });
        const seen = await run.step('look', ({ db }) => db.find<any>(Wallet, {}));
        if (seen.map(({ tenant }) => tenant).join() === 'a') refuse();
      });
      const library = await open([rent, part, extra, bonus]);
      const endings = await library.durable.testDriver.crashAtEveryPoint(async () => {
        await fill();
        bankA.reset();
        const a = library.as(of(library.db, 'a'));
        const { id } = await a.start();
        await library.skip('10s');
        return JSON.stringify([(await a.get(id)).status, (await balances()).a, (await balances()).b]);
      });
      expect(endings.length).toBeGreaterThan(20);
      expect(new Set(endings.map(({ ending }) => ending))).toEqual(new Set(['["undone",1111112,0]']));
    });

    it("can't give a row to another tenant", async () => {
      const give = workflow('give', (run) =>
        run
          .transaction('create', (tx) => void tx.create<any>(Wallet, { id: 3, tenant: 'b', balance: 5 }))
          .catch(({ code }) => code),
      );
      const library = await open([give]);
      const a = library.as(of(library.db, 'a'));
      const { id } = await a.start();
      await library.skip('10s');
      expect(JSON.stringify(await a.get(id))).toContain('FORBIDDEN');
      expect(await balances()).toEqual({ a: 0, b: 0 });
    });

    it("is its starter's as a saga too, at another replica", async () => {
      const pay = saga('pay')
        .transaction('one', { run: add(1) })
        .call('fee', bankA.payment('fee'))
        .transaction('two', { run: add(10) });
      const [first, second] = [await open([pay]), await open([pay])];
      bankA.down = true;
      await first.as(of(first.db, 'a')).start({});
      bankA.down = false;
      await second.skip('5s');
      expect(await balances()).toEqual({ a: 11, b: 0 });
    });

    it('shares neither its id nor its signals with another tenant', async () => {
      const rent = workflow('rent', async (run, amount: number) => {
        await run.transaction('add', { run: add(amount), undo: add(-amount) });
        await run.call('pay', bankA.payment(`fee ${amount}`));
        return [
          await run.waitFor('own', returned, { key: 'k' }),
          await run.waitFor('all', returned, { key: 'k' }),
        ];
      });
      const library = await open([rent]);
      const [a, b, c] = ['a', 'b', 'c'].map((tenant) => library.as(of(library.db, tenant)));
      await c!.send('k', "c's");
      await Promise.all([a!.start(1, { id: 'one' }), b!.start(2, { id: 'one' })]);
      expect([await balances(), bankA.standing().length]).toEqual([{ a: 1, b: 2 }, 2]);
      expect([await c!.get('one'), await c!.cancel('one')]).toEqual([null, null]);
      await expect(library.cancel('one')).rejects.toThrow(/Several tenants/);

      await a!.send('k', "a's");
      await b!.send('k', "b's");
      await library.send('k', "everyone's");
      expect([await a!.get('one'), await b!.get('one')]).toMatchObject([
        { result: ["a's", "everyone's"] },
        { result: ["b's", "everyone's"] },
      ]);
    });
  });
});
