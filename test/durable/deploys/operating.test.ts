import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type Breakwater, createBreakwater, workflow } from 'breakwater';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../../support/postgres.ts';
import { runCommand } from '../../support/replica.ts';
import { until } from '../../support/until.ts';

describeOnPostgres('an operator', () => {
  let database: TestDatabase;
  let breakwater: Breakwater;
  let flag = 'a';
  let isFixed = false;
  const fickle = workflow(
    'fickle',
    async (run) => {
      await run.step(`look ${flag}`, () => {});
      await run.sleep('rest', '1d');
    },
    { key: () => 'one' },
  );
  const buggy = (name: string) =>
    workflow(name, async (run) => {
      await run.step('look', () => {});
      if (!isFixed) throw new TypeError('A bug.');
    });
  const [first, second] = [buggy('first'), buggy('second')];

  beforeAll(async () => {
    database = await createTestDatabase();
    const environment = { DATABASE_URL: database.url, LOG_LEVEL: 'silent', ADMIN_PORT: '0' };
    breakwater = await createBreakwater({ definitions: [fickle, first, second], environment, admin: true });
  });
  afterAll(async () => {
    await breakwater.stop();
    await database.drop();
  });
  const read = async (path: string): Promise<any> =>
    (await fetch(new URL(`/api/${path}`, breakwater.adminUrl))).json();
  const act = async (action: string, input: object) => {
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(input),
    };
    return (await fetch(new URL(`/api/actions/${action}`, breakwater.adminUrl), request)).status;
  };
  const stranded = (id: string) =>
    until(async () => ((run) => run.stranded && !run.running && run)(await read(`run?id=${id}`)));

  it("sees why a run that isn't deterministic is stranded, and can try it again or discard it", async () => {
    for (const id of ['one', 'two', 'three']) await fickle.start(breakwater.db, undefined, { id });
    expect(await act('discard-dead-letter', { id: 'one' })).toBe(409);
    flag = 'b';
    await fickle.cancel(breakwater.db, 'one');
    const run = await stranded('one');
    expect(run.says).toMatch(/cancel is waiting.*holds up 2.*'look a'.*asks for 'look b'/);
    expect(run.remedies.map(({ name }: any) => name)).toEqual(['resume', 'discard']);
    expect((await read('runs?status=declined')).runs).toMatchObject([{ reference: 'one', label: 'no code' }]);

    flag = 'a';
    expect(await act('resume-run', { id: 'one' })).toBe(200);
    await until(async () => (await read('run?id=two')).step === 'rest');
    expect(await fickle.get(breakwater.db, 'one')).toMatchObject({ failure: { reason: 'cancelled' } });

    flag = 'b';
    await fickle.cancel(breakwater.db, 'two');
    const { state } = await stranded('two');
    expect([
      await act('discard-dead-letter', { id: 'two' }),
      await act('discard-dead-letter', { id: 'two', state }),
    ]).toEqual([409, 200]);
    expect(await fickle.get(breakwater.db, 'two')).toMatchObject({
      failure: { step: 'rest', reason: 'discarded' },
    });
    await until(async () => (await read('run?id=three')).step === 'rest');
    expect((await read('status')).stranded).toEqual([]);
  });

  it('resumes all parked runs that match', async () => {
    for (const each of [first, first, second]) await each.start(breakwater.db, undefined);
    isFixed = true;
    const resume = (...flags: string[]) =>
      runCommand(['admin', '--url', breakwater.adminUrl!, 'resume', '--all', ...flags]);
    expect((await resume('--dry-run')).output).toContain('3 parked runs');
    expect(await resume('--name', 'first')).toEqual({ code: 0, output: '2 parked runs resumed.\n' });
    await until(async () => (await read('runs?status=done&name=first')).runs.length === 2);
    expect((await read('runs?status=parked')).runs).toMatchObject([{ name: 'second' }]);
  });
});
