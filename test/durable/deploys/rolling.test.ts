import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { graphqlClient } from '../../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../../support/postgres.ts';
import { type Replica, startReplica } from '../../support/replica.ts';
import { until } from '../../support/until.ts';
import { dunningProject } from './project.ts';

const DAY = 86_400_000;

describeOnPostgres('a rolling deploy that adds a step without a patch', () => {
  let project: Awaited<ReturnType<typeof dunningProject>>;
  let database: TestDatabase;
  const replicas: Replica[] = [];
  beforeAll(async () => {
    [project, database] = await Promise.all([dunningProject(), createTestDatabase()]);
    await database.sql('create table notes (run text, line text, id serial)');
  });
  afterAll(async () => {
    await Promise.all(replicas.map((each) => each.kill()));
    await database.drop();
    project.remove();
  });

  async function deploy(CHANGE = '') {
    const environment = { DATABASE_URL: database.url, SHUTDOWN_DELAY_MS: '0', LOG_LEVEL: 'info', CHANGE };
    const replica = await startReplica(environment, project.root);
    replicas.push(replica);
    const admin = (path: string) => fetch(replica.adminUrl + path);
    return {
      ...replica,
      dun: (id: string, ms: number) => graphqlClient(replica.url)(`mutation { dun(id: "${id}", ms: ${ms}) }`),
      status: async (): Promise<any> => (await admin('/api/status')).json(),
      metrics: async () => (await admin('/metrics')).text(),
    };
  }
  const count = async (condition: string) =>
    (await database.sql(`select from breakwater.run where kind = 'workflow' and ${condition}`)).length;

  it('parks nothing under load, tells of the runs that the old replica leaves behind, and heals by a rollback', async () => {
    const old = await deploy();
    await old.dun('early', DAY);
    const changed = await deploy('fee');
    await until(() => changed.output().includes("This code can't continue 1 of them"));
    await old.dun('late', DAY);

    await Promise.all(
      Array.from({ length: 8 }, async (_, client) => {
        const [name, replica] = client % 2 ? ['old', old] : ['new', changed];
        for (let n = 0; n < 30; n += 1) await replica.dun(`${name} ${client} ${n}`, 100);
      }),
    );
    await until(async () => (await count(`status = 'done'`)) === 240);
    expect(
      await database.sql(`select lines, count(*)::int from (
        select left(run, 3) || ': ' || string_agg(line, ' ' order by id) as lines from notes where run ~ '^(old|new)' group by run
      ) as runs group by 1 order by 1`),
    ).toEqual([
      { lines: 'new: open fee close', count: 120 },
      { lines: 'old: open close', count: 120 },
    ]);
    expect(await count('takes > 2')).toBeGreaterThan(0);
    expect(await count('revision > 0 or interruptions > 0 or takes > 4')).toBe(0);
    expect((await changed.status()).stranded).toEqual([]);

    await old.stop();
    await until(() => changed.output().includes("No live replica's code can continue 2 runs"));
    await until(async () =>
      /breakwater_runs_stranded\{[^}]*name="dunning"[^}]*\} 2\n/.test(await changed.metrics()),
    );
    expect((await changed.status()).tiles).toContainEqual(
      expect.objectContaining({ tone: 'bad', headline: '2 runs without code' }),
    );

    await fetch(`${changed.adminUrl}/api/actions/cancel-run`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ id: 'late' }),
    });
    await until(async () => (await count(`cancelled and lane like '%/not-%'`)) === 1);
    await deploy();
    await until(async () => (await count(`status = 'undone'`)) === 1);
    await until(async () => (await changed.status()).stranded.length === 0);
  });
});
