import { describe, expect, it } from '@jest/globals';
import { type Db, task } from 'breakwater';
import { Product } from '../../datasources/database/product.ts';
import { currentScope, runInScope } from '../../src/core/scope.ts';
import { type Engine, useEngines } from './engine.ts';
import { failingDatabase } from './failing-database.ts';

const suite = useEngines();
const create = (db: Db) => db.unitOfWork((tx) => tx.create(Product, { name: 'Lamp', price: 1, stock: 0 }));
const products = async () => (await suite.sql('select from products')).length;

/** Runs `work` under a key, as the gateway does, and gives its answer or the code of its error. */
function request(engine: Engine, work: (db: Db) => Promise<unknown>) {
  const owner = { caller: { id: 'member-1' }, tenant: '', callerFields: undefined };
  const keyed = async () => {
    const claim = await engine.durable.keys.claim({ ...owner, key: 'key-1', name: '', fingerprint: 'a' });
    if ('answer' in claim) return claim.answer;
    const errors: unknown[] = [];
    const answer = await runInScope({ ...currentScope()!, journal: claim.journalAt() }, () =>
      work(engine.db),
    ).then(
      () => 'created',
      (error) => (errors.push(error), error.code),
    );
    await claim.finish(answer, errors);
    return answer;
  };
  return engine.run(keyed).catch((error) => error.code);
}

describe.each([
  ['the connection breaks', false],
  ['the replica dies', true],
])('where %s', (_, lasting) => {
  function breaking(when: 'before' | 'after') {
    const { control, database } = failingDatabase(suite.database);
    const work = (db: Db) => ((control.failure ??= { commit: 1, when, lasting }), create(db));
    return { control, database, work };
  }

  it.each(['before', 'after'] as const)("%s a task's commit, the task ends with one", async (when) => {
    const { control, database, work } = breaking(when);
    const job = task('job', { retry: { attempts: 2 }, run: (_: void, { db }) => work(db) });
    const [failing, healthy] = [await suite.start([job], { database }), await suite.start([job])];
    await healthy.unitOfWork((tx) => job.enqueue(tx));
    await failing.durable.runTasks();
    await suite.expireLeases();
    while (await healthy.durable.runTasks());
    expect([control.struck, await products(), await suite.sql('select from breakwater.run')]).toEqual([
      true,
      1,
      [],
    ]);
  });

  it.each([
    ['before', 'DATABASE_BUSY', 'created'],
    ['after', 'OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN'],
  ] as const)("%s a keyed request's commit, it gets %s and its repeat %s", async (when, first, second) => {
    const { database, work } = breaking(when);
    expect(await request(await suite.start([], { database }), work)).toBe(first);
    await suite.expireLeases();
    expect([await request(await suite.start([]), create), await products()]).toEqual([second, 1]);
  });
});
