import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { Shutdown } from '../../src/app/shutdown.ts';
import { buildSchema } from '../../src/gateway/schema/build-schema.ts';
import { BreakwaterError, task, workflow } from '../../src/index.ts';
import { startTestApp, type TestAppOptions } from '../../src/testing.ts';
import { startPooler } from '../deploy/pooler.ts';
import { startPostgresCluster, startStandby } from '../support/postgres-cluster.ts';
import { createTestDatabase, describeOnPostgres, describeWithOwnCluster } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { describeWithProgram } from '../support/programs.ts';
import { NODE_FLAGS, ROOT } from '../support/replica.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { until } from '../support/until.ts';
import { LIBRARIES } from './libraries.ts';
import { kyselyOn } from './recipes/kysely.ts';

let noted: string[];
const note = task<string>('note', { retry: { attempts: 1 }, run: (text) => void noted.push(text) });
const sale = workflow('sale', (run) =>
  run.transaction('sell', (tx) =>
    kyselyOn<any>(tx)
      .transaction()
      .execute((trx) => trx.insertInto('sale').values({ id: run.id }).returningAll().execute()),
  ),
);

let cleanUp: Shutdown;
beforeEach(() => {
  [cleanUp, noted] = [new Shutdown(), []];
});
afterEach(() => cleanUp.run());

async function newDatabase() {
  const database = await createTestDatabase();
  cleanUp.defer(() => database.drop());
  return database;
}

async function start(DATABASE_URL: string, { environment, ...options }: TestAppOptions = {}) {
  const app = await startTestApp({
    definitions: [note, sale],
    environment: { DATABASE_URL, LOG_LEVEL: 'silent', ...environment },
    ...options,
  });
  cleanUp.defer(() => app.stop());
  async function commitNote(text: string, url = DATABASE_URL) {
    const pool = new pg.Pool({ connectionString: url });
    const transaction = await LIBRARIES.pg!(pool);
    await transaction(({ client }) => app.within(client, (tx) => note.enqueue(tx, text))).finally(() =>
      pool.end(),
    );
  }
  return { app, commitNote };
}

describeOnPostgres('within', () => {
  test('another replica runs what a killed process had committed, and nothing else', async () => {
    const { url } = await newDatabase();
    const { app } = await start(url, { workers: true });
    const caller = spawn(
      process.execPath,
      [...NODE_FLAGS, join(ROOT, 'test/sql-libraries/killed-caller.ts')],
      {
        env: { NODE_ENV: 'test', LOG_LEVEL: 'error', DATABASE_URL: url },
        stdio: ['ignore', 'ignore', 'inherit'],
      },
    );
    expect(await once(caller, 'exit')).toEqual([null, 'SIGKILL']);
    await until(() => noted.length > 0);
    await app.skipTime(0);
    expect(noted).toEqual(['committed']);
  });

  test('in a held copy of the database, only what was enqueued there runs', async () => {
    const { url } = await newDatabase();
    const original = await start(url);
    await original.commitNote('copied');
    await original.app.stop();
    const copy = await start(url, { workers: true, environment: { DEPLOYMENT_NAME: 'staging' } });
    await copy.commitNote('new');
    await until(() => noted.length > 0);
    await copy.app.stop();
    expect(noted).toEqual(['new']);
  });

  test('a keyed request that has used it never runs again', async () => {
    const { url } = await newDatabase();
    const order = async () => {
      await commitNote('ordered');
      throw new BreakwaterError('DATABASE_BUSY', 'Try again.', { retryAfterMs: 1 });
    };
    const schema = buildSchema(
      [{ name: 'shop.graphql', text: 'type Query { ok: Boolean } type Mutation { order: Boolean }' }],
      [{ name: 'shop.ts', resolvers: { Query: { ok: () => true }, Mutation: { order } } } as never],
    );
    const { app, commitNote } = await start(url, { schema });
    for (let i = 0; i < 2; i += 1)
      await app.request('mutation { order }', { as: 'ada', headers: { 'idempotency-key': 'one' } });
    await app.skipTime(0);
    expect(noted).toEqual(['ordered']);
  });

  describeWithProgram('pgbouncer', 'pgbouncer', 'behind PgBouncer', (pgbouncer) => {
    test('starts workflows whose steps use tx.client', async () => {
      const database = await newDatabase();
      await database.sql('create table sale (id text)');
      const url = await startPooler(pgbouncer, new URL(database.url), cleanUp);
      const { app } = await start(url);
      const pool = new pg.Pool({ connectionString: url });
      cleanUp.defer(() => pool.end());
      const transaction = await LIBRARIES.Kysely!(pool);
      const ids = await Promise.all(
        Array.from({ length: 20 }, () =>
          transaction(({ client }) => app.within(client, (tx) => sale.enqueue(tx, undefined))),
        ),
      );
      await app.skipTime(0);
      expect(await database.sql('select id from sale order by id::uuid')).toEqual(
        ids.sort().map((id) => ({ id })),
      );
    });
  });
});

describeWithOwnCluster('within at a failover', () => {
  test('refuses a promoted clone, and follows the engine to it', async () => {
    const primary = await startPostgresCluster({ fsync: 'off' });
    cleanUp.defer(() => primary.destroy());
    const address = await startTcpProxy(primary.port);
    cleanUp.defer(address.close);
    const { app, commitNote } = await start(`postgres://postgres@127.0.0.1:${address.port}/postgres`);
    await commitNote('before');
    const standby = await startStandby(primary.port, { fsync: 'off' });
    cleanUp.defer(() => standby.destroy());
    await standby.promote();
    await expect(commitNote('in a clone', standby.url)).rejects.toThrow('another database');

    address.cut();
    address.pointAt(standby.port);
    await expect(commitNote('unnoticed')).rejects.toMatchObject({ code: 'DATABASE_BUSY' });
    await commitNote('after');
    const stored = `select facts->'losses' as losses from breakwater.run where name = 'note' order by created_at`;
    expect(await sql(standby.url, stored)).toEqual([{ losses: null }, { losses: 1 }]);
    await app.skipTime(0);
    expect(noted.sort()).toEqual(['after', 'before']);
  });
});
