// oxlint-disable typescript/no-misused-promises, typescript/await-thenable -- these bodies misuse promises on purpose
import { afterAll, expect, test } from '@jest/globals';
import { BreakwaterError, workflow, type WorkflowRun } from '../../src/index.ts';
import { startTestApp } from '../../src/testing.ts';
import { createTestDatabase } from '../support/postgres.ts';

const refuse = () => Promise.reject(new BreakwaterError('REFUSED', 'No.'));
const fail = (run: WorkflowRun, name = 'pay') => run.step(name, refuse);
const failInFunction = async (run: WorkflowRun, name?: string) => await fail(run, name);
/** A step that ends after `pay` has failed. */
const later = async (run: WorkflowRun) => {
  await run.sleep('later', '1h');
};
const ignore = async (work: () => unknown) => {
  try {
    await work();
  } catch {
    // The body has chosen to go on.
  }
};

type Body = (run: WorkflowRun) => unknown;
const careless: Record<string, Body> = {
  'a step': (run) => void fail(run),
  'a then': (run) => void fail(run).then(() => 1),
  'a finally': (run) => void fail(run).finally(() => 1),
  'a Promise.all': (run) => void Promise.all([fail(run), Promise.resolve(1)]),
  'forEach(async …)': (run) => ['pay'].forEach(async (name) => await fail(run, name)),
  'a function that first awaits a plain value': (run) =>
    void (async () => {
      await (1 as unknown);
      await fail(run);
    })(),
  'a function that returns the step': (run) => void (async () => fail(run))(),
  'a function begun after another step': async (run) => {
    await run.step('first', () => 1);
    void failInFunction(run);
  },
  "a function's own error": (run) => void run.step('look', () => 1).then(refuse),
};
const careful: Record<string, Body> = {
  'a catch': (run) => fail(run).catch(() => {}),
  'try and await': (run) => ignore(() => failInFunction(run)),
  'two failures in Promise.all': (run) =>
    ignore(() => Promise.all([failInFunction(run, 'a'), failInFunction(run, 'b')])),
  'Promise.allSettled': (run) => Promise.allSettled([fail(run, 'a'), failInFunction(run, 'b')]),
  'the loser of a race': (run) => Promise.race([Promise.resolve(1), failInFunction(run)]),
  'an await that comes later': async (run) => {
    const payment = failInFunction(run);
    await run.sleep('first', '1m');
    await ignore(() => payment);
  },
  'for await': (run) =>
    ignore(async () => {
      for await (const _ of [run.sleep('first', '1m'), fail(run)]);
    }),
  'an async generator': (run) =>
    ignore(async () => {
      const results = async function* () {
        yield fail(run);
      };
      for await (const _ of results());
    }),
  "another library's thenable": (run) =>
    // oxlint-disable-next-line unicorn/no-thenable
    ignore(() => ({ then: (done: never, failed: never) => fail(run).then(done, failed) })),
};

const bodies = { ...careless, ...careful };
const errand = workflow(
  'errand',
  async (run, name: string) => {
    await bodies[name]!(run);
    await later(run);
  },
  { wait: 0 },
);
const database = process.env.TEST_DATABASE_URL ? await createTestDatabase() : undefined;
const app = await startTestApp({
  definitions: [errand],
  environment: { DATABASE_URL: database?.url, LOG_LEVEL: 'silent' },
});
afterAll(() => app.stop().finally(() => database?.drop()));

async function play(name: string) {
  await errand.start(app.db, name, { id: name });
  await app.skipTime('2h');
  const sql = 'select status, parked, problem from breakwater.run where reference = $1';
  return (await app.db.query(sql, [name]))[0];
}

test.each(Object.keys(careless))('a failure that nothing awaits parks the run: %s', async (name) => {
  expect(await play(name)).toMatchObject({
    parked: true,
    problem: expect.stringMatching(/which failed.*No\./s),
  });
});

test.each(Object.keys(careful))('a failure that is handled lets the run finish: %s', async (name) => {
  expect(await play(name)).toMatchObject({ status: 'done' });
});
