import { describe, expect, it } from '@jest/globals';
import type { Db } from 'breakwater';
import { billingTask, later } from './billing-task.ts';
import { bank, credit, failing, Meter, useBilling, world } from './billing.ts';

type Work = (db: Db) => Promise<unknown>;

const COMMITS: [string, Work][] = [
  ['an update', (db) => credit(db, 1, 100)],
  ['a unit of work', (db) => db.unitOfWork(async (tx) => void ((await tx.get(Meter, 1))!.credit += 100))],
  [
    'a unit that uses em',
    (db) => db.unitOfWork(async ({ em }) => void ((await em.findOneOrFail(Meter, 1)).credit += 100)),
  ],
  ['a statement', (db) => db.query('update meter set credit = credit + $1 where id = 1', [100])],
  ['two statements', (db) => db.query('select 1; update meter set credit = credit + 100 where id = 1')],
  ['a function in a SELECT', (db) => db.query('select add_credit(100)')],
  ['a quoted function in a unit', (db) => db.unitOfWork((tx) => tx.query('select "add_credit"(100)'))],
  ['a WITH', (db) => db.query('with u as (update meter set credit = credit + 100 where id = 1) select 1')],
];

const NO_COMMITS: [string, Work][] = [
  ['a read', (db) => db.getOrFail(Meter, 1)],
  ['a SELECT', (db) => db.query('select lower(state) from meter where id = any ($1)', [[1]])],
  ['a WITH that reads', (db) => db.query('with m as (select * from meter) select count(*) from m;')],
  ['a volatile function that only reads', (db) => db.query('select random(), clock_timestamp()')],
  ['an UPDATE of no row', (db) => db.query('update meter set credit = 5 where id = 99')],
  [
    'a unit that reads',
    (db) => db.unitOfWork(async (tx) => [await tx.get(Meter, 1), await tx.get(Meter, 2)]),
  ],
  [
    'a unit that reads with SQL',
    (db) => db.unitOfWork(async (tx) => [await tx.get(Meter, 1), await tx.query('select 1')]),
  ],
  ['an update that changes nothing', (db) => credit(db, 1, 0)],
  [
    'a unit that is rolled back',
    (db) =>
      db
        .unitOfWork((tx) => tx.query('select add_credit(7)').then(() => Promise.reject(later())))
        .catch(String),
  ],
];

describe.each([
  ['the usual database', false],
  ['PGlite', true],
])('on %s', (_, embedded) => {
  const job = billingTask('job', () => suite);
  const suite = useBilling({ workflows: [job.definition], embedded });

  describe.each([
    ['without a tenant', {}],
    ["under a tenant's settings", { settings: { 'app.tenant': 'a' } }],
  ])('%s', (_, lens) => {
    const play = (work: Work) => job.play(work, suite.app.db.with(lens));

    it.each(COMMITS)('%s is the commit, after which a failure is a dead letter', async (_, commit) => {
      world.onRead = failing(1);
      expect(await play(async (db) => (await commit(db), bank.tariff(1)))).toBe('dead');
      expect(await job.problem()).toMatch(/made its commit.*UPSTREAM_UNAVAILABLE/);
      expect(await suite.credits()).toEqual([100, 0, 0, 0]);
    });

    it.each(COMMITS)('%s changes nothing as a second commit', async (_, commit) => {
      expect(await play(async (db) => (await credit(db, 2, 1), commit(db)))).toBe('dead');
      expect(await job.problem()).toMatch(/second commit.*workflow.*enqueue a task.*idempotent: true/);
      expect(await suite.credits()).toEqual([0, 1, 0, 0]);
    });

    it.each(NO_COMMITS)('%s is no commit, before the real one or after it', async (_, look) => {
      world.onRead = failing(1);
      const outcomes = await play(async (db) => {
        await look(db);
        await bank.tariff(1);
        await credit(db, 2, 1);
        await look(db);
      });
      expect([outcomes, await suite.credits()]).toEqual(['retrying done', [0, 1, 0, 0]]);
    });
  });

  it.each([
    ['VACUUM', 'vacuum meter'],
    ['a block that commits', 'do $$ begin perform add_credit(1); commit; end $$'],
    ['SQL with its own COMMIT', 'begin; update meter set credit = 1; commit'],
  ])('%s is refused before it does anything', async (_, sql) => {
    expect(await job.play((db) => db.query(sql))).toBe('dead');
    expect(await job.problem()).toMatch(/nothing could record.*idempotent: true/);
    expect(await suite.credits()).toEqual([0, 0, 0, 0]);
  });

  it("counts a commit through the application's own db", async () => {
    expect(await job.play(async () => (await credit(suite.app.db, 1, 1), Promise.reject(later())))).toBe(
      'dead',
    );
    expect(await suite.credits()).toEqual([1, 0, 0, 0]);
  });

  it('makes at most one of two commits that are asked for together', async () => {
    expect(await job.play((db) => Promise.allSettled([credit(db, 1, 1), credit(db, 2, 1)]))).toBe('dead');
    expect((await suite.credits()).filter(Boolean).length).toBeLessThan(2);
  });
});
