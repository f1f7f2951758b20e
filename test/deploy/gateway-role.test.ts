import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { signUp } from '../support/graphql-client.ts';
import { run, succeeds } from '../support/linked-project.ts';
import { type PostgresCluster, startPostgresCluster } from '../support/postgres-cluster.ts';
import { describeWithOwnCluster } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { findProgram } from '../support/programs.ts';
import { ROOT, runCommand, startReplica } from '../support/replica.ts';

const POSTGRES_PASSWORD = "it's-a-$$ecret";
const { services } = parse(readFileSync(join(ROOT, 'docker-compose.yml'), 'utf8'), { merge: true });
const SUPERUSER = services.postgres.environment.POSTGRES_USER;

describeWithOwnCluster("the compose file's database", () => {
  let cluster: PostgresCluster;
  const superuserUrl = () =>
    `postgres://${SUPERUSER}:${POSTGRES_PASSWORD}@127.0.0.1:${cluster.port}/${SUPERUSER}`;
  const replicaUrl = () =>
    services['replica-1'].environment.DATABASE_URL.replace(/\$\{.*\}/, () => POSTGRES_PASSWORD).replace(
      'postgres:5432',
      `127.0.0.1:${cluster.port}`,
    );
  const psql = (...args: string[]) =>
    succeeds(
      run(findProgram('psql')!, ['-X', ...args], ROOT, {
        PATH: process.env.PATH,
        PGHOST: cluster.folder,
        PGPORT: String(cluster.port),
        PGUSER: SUPERUSER,
        POSTGRES_PASSWORD,
      }),
    );
  const runInitScript = () => {
    const mount = services.postgres.volumes.find((volume: string) => volume.includes('initdb.d'));
    return psql('-f', mount.split(':')[0]);
  };

  async function placeOrder(productId: number) {
    const replica = await startReplica({ DATABASE_URL: replicaUrl() });
    try {
      const client = await signUp(replica.url, 'member-1', 'admin');
      await client('mutation { createProduct(name: "Lamp", price: 900, stock: 1) { id } }');
      const { data } = await client(
        `mutation { placeOrder(productId: ${productId}, quantity: 1) { status } }`,
      );
      return data.placeOrder.status;
    } finally {
      await replica.stop();
    }
  }

  // As the image leaves it: initdb's own role, its database, and passwords for all but the socket.
  beforeEach(async () => {
    cluster = await startPostgresCluster({ fsync: 'off' }, SUPERUSER);
    await sql(cluster.url, `create database ${SUPERUSER}`);
    await sql(cluster.url, `alter role ${SUPERUSER} password $password$${POSTGRES_PASSWORD}$password$`);
    await cluster.stop();
    writeFileSync(
      join(cluster.folder, 'data/pg_hba.conf'),
      'local all all trust\nhost all all all scram-sha-256\n',
    );
    await cluster.start();
  });
  afterEach(() => cluster.destroy());

  test('on an empty volume, serves a role that policies hold, whose password opens no other', async () => {
    await runInitScript();
    expect(await placeOrder(1)).toBe('PAID');
    await sql(replicaUrl(), 'alter table products enable row level security, force row level security');
    expect(await sql(replicaUrl(), 'select from products')).toEqual([]);
    await expect(sql(superuserUrl(), 'select 1')).rejects.toThrow('password authentication failed');
  });

  test('on a volume that the superuser filled, hands everything over, and may be run twice', async () => {
    await succeeds(runCommand(['migration', 'up'], { DATABASE_URL: superuserUrl() }));
    await sql(
      superuserUrl(),
      `create schema "Odd"; create type "Odd".pair as (a int); create domain word as text; create sequence free;
      create type span as range (subtype = int); create extension citext;
      create table "Odd".t (id int generated always as identity, n serial); insert into "Odd".t default values;
      create view seen as select 1; create materialized view kept as select 1;
      create procedure act(int) language sql as ''`,
    );
    await runInitScript();
    await runInitScript();

    expect(await placeOrder(1)).toBe('PAID');
    expect(await sql(replicaUrl(), 'select * from "Odd".t')).toEqual([{ id: 1, n: 1 }]);
    const theirs = `select relname from pg_class
      where relowner <> 'gateway'::regrole and relnamespace::regnamespace::text !~ '^(pg_|information_schema)'`;
    expect(await sql(replicaUrl(), theirs)).toEqual([]);
    await sql(
      replicaUrl(),
      'drop procedure act; drop domain word; drop type span; drop schema "Odd" cascade',
    );
  });
});
