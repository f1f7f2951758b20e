import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { Application } from '../../src/app/application.ts';
import { loadStandIns } from '../../src/app/project/project.ts';
import { type Sandbox, startSandbox } from '../../src/sandbox/public.ts';
import { act } from '../admin/admin-http.ts';
import { startReferenceApp } from '../support/application.ts';
import { signUp } from '../support/graphql-client.ts';
import { startPostgresCluster } from '../support/postgres-cluster.ts';
import {
  createTestDatabase,
  describeOnPostgres,
  describeWithOwnCluster,
  type TestDatabase,
} from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { type Environment, ROOT, startReplica } from '../support/replica.ts';
import { until } from '../support/until.ts';

let sandbox: Sandbox;
let apps: Application[];

beforeEach(async () => {
  apps = [];
  sandbox = await startSandbox(await loadStandIns(ROOT));
});

async function stopAll() {
  await sandbox.heal();
  await Promise.all(apps.map((app) => app.stop()));
  await sandbox.stop();
}

const settings = (DATABASE_URL: string) => ({
  ...sandbox.environment,
  DATABASE_URL,
  POINTS_MAX_CONCURRENT: '30',
  // A hung call must keep its slot until the test lets go, also on a slow machine.
  POINTS_READ_TIMEOUT_MS: '60000',
});

async function join(url: string, environment: Environment = {}) {
  const app = await startReferenceApp({ ...settings(url), ...environment }, { workers: false });
  apps.push(app);
  return app;
}

const providersOf = (app: Application, name: string) =>
  app.upstreams.status().find((each) => each.name === name)!.providers;
const shareOf = (app: Application) => providersOf(app, 'points')[0]!.bulkhead.limit;
const modesOf = (app: Application) =>
  providersOf(app, 'payments')
    .map(({ breaker }) => breaker.mode)
    .join();

describeOnPostgres('a fleet', () => {
  let database: TestDatabase;
  beforeEach(async () => void (database = await createTestDatabase()));
  afterEach(() => stopAll().then(() => database.drop()));

  test('three busy replicas send as many at once as the limit allows, and no more', async () => {
    await Promise.all([1, 2, 3].map(() => join(database.url)));
    await until(() => apps.every((app) => shareOf(app) === 10));
    const members = await Promise.all(
      Array.from({ length: 60 }, (_, n) => signUp(apps[n % 3]!.gateway.url, `member-${n}`)),
    );

    sandbox.inject('points', { kind: 'hang' });
    const calls = members.map((member) => member('{ me { pointBalance } }'));
    let turnedAway = 0;
    for (const call of calls) void call.then(({ code }) => (turnedAway += Number(code === 'UPSTREAM_BUSY')));
    await until(() => turnedAway === 30);
    expect(sandbox.traffic('points').peak).toBe(30);
    await sandbox.heal();
    await Promise.all(calls);
  });

  test('the others have made room before a replica serves, and take it back when it has left', async () => {
    const first = await join(database.url, { PAYMENTS_MAX_CONCURRENT: '1' });
    expect(shareOf(first)).toBe(30);
    const second = await join(database.url, { PAYMENTS_MAX_CONCURRENT: '1' });
    expect(apps.map(shareOf)).toEqual([15, 15]);
    expect(apps.map((app) => providersOf(app, 'payments')[0]!.bulkhead.limit)).toEqual([1, 1]);

    await first.stop();
    expect(await database.sql('select from breakwater.replica')).toHaveLength(1);
    await until(() => shareOf(second) === 30);
  });

  test('a replica has not made room while its calls in flight exceed its new share', async () => {
    const busy = await join(database.url, { POINTS_MAX_CONCURRENT: '2' });
    const members = [await signUp(busy.gateway.url, 'member-1'), await signUp(busy.gateway.url, 'member-2')];
    sandbox.inject('points', { kind: 'hang' });
    const calls = Promise.all(members.map((member) => member('{ me { pointBalance } }')));
    await until(() => sandbox.traffic('points').inFlight === 2);

    await join(database.url);
    const roomMadeFor = async () =>
      (await database.sql('select cardinality(counts) from breakwater.replica order by joined_at'))[0]
        .cardinality;
    await until(() => shareOf(busy) === 1);
    expect(await roomMadeFor()).toBe(1);
    await sandbox.heal();
    await calls;
    await until(async () => (await roomMadeFor()) === 2);
  });

  test('a replica that joins while the primary is read-only takes a share, and both recover', async () => {
    const setReadOnly = (value: boolean) => {
      const name = new URL(database.url).pathname.slice(1);
      return sql(
        process.env.TEST_DATABASE_URL!,
        `alter database ${name} set default_transaction_read_only = ${value}`,
      );
    };
    const first = await join(database.url);
    await setReadOnly(true);
    await database.sql(
      'select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()',
    );
    await until(() => first.fleet.status().frozen);
    const second = await join(database.url);
    expect(apps.map(shareOf)).toEqual([30, 15]);

    await setReadOnly(false);
    await until(() => apps.every((app) => shareOf(app) === 15 && !app.fleet.status().frozen));
    await until(() => signUp(second.gateway.url, 'member-1').catch(() => undefined));
  });

  test('heartbeats go on while other work holds every connection', async () => {
    const app = await join(database.url, { DATABASE_POOL_SIZE: '1', DATABASE_BACKGROUND_POOL_SIZE: '1' });
    const { db, background } = app.database!;
    const sleeping = [db, background].map((each) => each.query('select pg_sleep(60)').catch(() => {}));
    const sleepers = `from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`;
    await until(async () => (await database.sql(`select ${sleepers}`)).length === 2);

    await database.sql('delete from breakwater.replica');
    await until(async () => (await database.sql('select from breakwater.replica')).length === 1);
    expect(await database.sql(`select pg_cancel_backend(pid) ${sleepers}`)).toHaveLength(2);
    await Promise.all(sleeping);
  });

  test("a killed replica's share comes back", async () => {
    const survivor = await join(database.url);
    const victim = await startReplica(settings(database.url));
    await until(() => shareOf(survivor) === 15).finally(victim.kill);
    await until(() => shareOf(survivor) === 30);
  });

  test('a forced breaker holds everywhere, also at later replicas, while a tripped one stays local', async () => {
    const [first, second] = [
      await join(database.url),
      await join(database.url, { POINTS_BREAKER_OPEN_MS: '600000' }),
    ];
    await act(first.admin.url, 'force-breaker', { upstream: 'payments', mode: 'open' });
    expect(modesOf(first)).toBe('open,open');
    await until(() => modesOf(second) === 'open,open');

    const member = await signUp(second.gateway.url, 'member-1');
    sandbox.inject('points', { kind: 'status', status: 500 });
    await until(async () => {
      await member('{ me { pointBalance } }');
      return providersOf(second, 'points')[0]!.breaker.state === 'open';
    });

    const provider = providersOf(first, 'payments')[1]!.name;
    await act(second.admin.url, 'force-breaker', { upstream: 'payments', provider, mode: 'closed' });
    expect(modesOf(await join(database.url))).toBe('open,closed');
    await act(second.admin.url, 'force-breaker', { upstream: 'payments', mode: 'automatic' });
    await until(() => apps.every((app) => modesOf(app) === 'automatic,automatic'));
    expect(apps.map((app) => providersOf(app, 'points')[0]!.breaker.state)).toEqual([
      'closed',
      'open',
      'closed',
    ]);
  });
});

describeWithOwnCluster('a fleet whose database fails', () => {
  let cluster: Awaited<ReturnType<typeof startPostgresCluster>>;
  beforeEach(async () => void (cluster = await startPostgresCluster({ fsync: 'off' })));
  afterEach(() => stopAll().finally(() => cluster.destroy()));

  test('keeps its shares through the outage and after it, as a role that may change no table', async () => {
    await (await join(cluster.url)).stop();
    await sql(cluster.url, 'create role guest login in role pg_read_all_data, pg_write_all_data');
    const url = cluster.url.replace('postgres@', 'guest@');
    const pair = [
      await join(url, { DATABASE_MIGRATE: 'false' }),
      await join(url, { DATABASE_MIGRATE: 'false' }),
    ];
    const changes: unknown[] = [];
    for (const { runtime } of pair) runtime.events.on('fleet.changed', (change) => changes.push(change));

    await sql(cluster.url, 'alter role guest nologin');
    await cluster.stop();
    await until(() => pair.every(({ fleet }) => fleet.status().frozen));
    expect(await (await fetch(`${pair[0]!.admin.url}/metrics`)).text()).toContain(
      'breakwater_fleet_frozen 1',
    );
    await cluster.start();
    // As after an outage of an hour.
    await sql(
      cluster.url,
      `update breakwater.replica set seen_at = seen_at - interval '1 hour'; alter role guest login`,
    );

    await until(() => pair.every(({ fleet }) => !fleet.status().frozen));
    expect(changes).toEqual([]);
    expect(pair.map(shareOf)).toEqual([15, 15]);
  });
});
