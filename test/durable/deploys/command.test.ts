import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { checkRuns, createBreakwater, workflow } from 'breakwater';
import { startPostgresCluster, startStandby } from '../../support/postgres-cluster.ts';
import { describeOnPostgres, describeWithOwnCluster } from '../../support/postgres.ts';
import { sql } from '../../support/sql.ts';
import { databaseWith, MINUTE } from '../format-1/opening.ts';
import { loadHotel, stay } from '../format-2/hotel.ts';
import { dumpOfAge } from '../format-2/restore.ts';
import { dunningProject } from './project.ts';

describeWithOwnCluster('check --runs, as a role that may only read, on a standby', () => {
  const cleanUps: (() => unknown)[] = [];
  let project: Awaited<ReturnType<typeof dunningProject>>;
  let urls: { reader: string; stranger: string };
  const dunning = workflow('dunning', async (run) => {
    await run.transaction('open', () => {});
    await run.sleep('grace', '1d');
  });

  beforeAll(async () => {
    const primary = await startPostgresCluster();
    cleanUps.push(() => primary.destroy());
    const environment = { DATABASE_URL: primary.url, LOG_LEVEL: 'silent' };
    const breakwater = await createBreakwater({ definitions: [dunning], environment, workers: false });
    for (const id of ['loops', 'exits', 'plain']) await dunning.start(breakwater.db, undefined, { id });
    expect(await breakwater.checkRuns()).toMatchObject({ ok: true, checked: { workflows: 3 } });
    await breakwater.stop();
    await sql(
      primary.url,
      `create role reader login; create role stranger login; grant usage on schema breakwater to reader;
       grant select on breakwater.run, breakwater.entry, breakwater.signal to reader;
       update breakwater.run set input = '[1000]'`,
    );
    const standby = await startStandby(primary.port);
    project = await dunningProject();
    cleanUps.push(() => standby.destroy(), project.remove);
    const as = (username: string) => Object.assign(new URL(standby.url), { username }).href;
    urls = { reader: as('reader'), stranger: as('stranger') };
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  const check = (CHANGE: string, ...flags: string[]) =>
    project.command(['check', '--runs', ...flags], { DATABASE_URL: urls.reader, CHANGE });

  it('fails for an added step, and passes with a patch', async () => {
    const [failed, passed] = await Promise.all([check('fee'), check('patch')]);
    expect(failed).toEqual({
      code: 1,
      output: expect.stringMatching(
        /^Would break: 3 runs of dunning, version 1, at "grace"\n.*asks for 'fee'.*\n {2}Example: \w+\n {2}Remedy: .*run\.patched/,
      ),
    });
    expect(passed).toEqual({ code: 0, output: expect.stringContaining('keep its old branch for 3 runs') });
  });

  it('goes on past a body that loops for ever, and one that ends its thread', async () => {
    const { code, output } = await check('mistakes', '--json');
    expect([code, JSON.parse(output.replaceAll('Noise on standard output.\n', ''))]).toMatchObject([
      1,
      { checked: { workflows: 3 }, problems: [{ cause: 'hangs', count: 2, example: 'loops' }] },
    ]);
  });

  it('says which rights are missing, and refuses to make a database of its own', async () => {
    const checking = (environment: Record<string, string>) =>
      checkRuns({ definitions: [dunning], environment });
    await expect(checking({ DATABASE_URL: urls.stranger })).rejects.toThrow('grant select on breakwater.run');
    await expect(checking({})).rejects.toThrow('DATABASE_URL');
  });
});

describeOnPostgres('checkRuns, before the migrations', () => {
  it("replays what 0.2.0 stored, and doesn't convert it", async () => {
    const { environment, sql } = await databaseWith(dumpOfAge(MINUTE));
    const { definitions } = await loadHotel();
    const same = await checkRuns({ definitions, environment });
    expect(same).toMatchObject({ ok: true, format: '0.2', problems: [] });
    expect(same.checked.workflows).toBeGreaterThan(5);
    expect(same.notes[0]).toContain('without being converted');

    const changed = workflow('stay', async (run, input: any) => {
      await run.step('new', () => {});
      return stay.body(run, input);
    });
    const { problems } = await checkRuns({
      definitions: definitions.map((each) => (each === stay ? changed : each)),
      environment,
    });
    expect(problems).toMatchObject([{ name: 'stay', cause: 'steps', step: 'open' }]);
    expect(await sql(`select from breakwater.engine_migrations where name = 'durable-4'`)).toEqual([]);
  });

  it("says that a database has no tables, and refuses one that it can't read", async () => {
    const { environment, sql } = await databaseWith('select');
    const options = { definitions: [], environment };
    expect(await checkRuns(options)).toMatchObject({
      ok: true,
      format: null,
      notes: [expect.stringContaining('none of')],
    });
    expect(await sql(`select from pg_namespace where nspname = 'breakwater'`)).toEqual([]);
    await sql('create schema breakwater; create table breakwater.saga ()');
    await expect(checkRuns(options)).rejects.toThrow('format of Breakwater 0.1');
  });
});
