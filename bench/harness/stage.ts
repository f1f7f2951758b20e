import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { freePort } from '../../test/support/free-port.ts';
import { JWT_SECRET, tokenFor } from '../../test/support/graphql-client.ts';
import { startPostgresCluster } from '../../test/support/postgres-cluster.ts';
import { type Environment, ROOT } from '../../test/support/replica.ts';
import { until } from '../../test/support/until.ts';

export const MEMBERS = 2000;
export const POSTS = 20_000;

export interface Server {
  readonly port: number;
  readonly pid: number;
  readonly stop: () => Promise<unknown>;
}

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** As `createPost` stores them. */
export function insertPosts(from: number, to: number) {
  const revision = (field: string) =>
    `'${field}', jsonb_build_array(1, left(translate(encode(sha256(to_json(${field})::text::bytea), 'base64'), '+/', '-_'), 16))`;
  return `insert into posts (author_id, title, body, field_revisions)
    select 'rich-' || (n % ${MEMBERS}), title, body, jsonb_build_object(${revision('title')}, ${revision('body')})
    from generate_series(${from}, ${to}) n, concat('Post ', n) title, concat('<p>', repeat('Some words. ', 16), '</p>') body`;
}

/** Gives `work` PostgreSQL with its default durability, the upstreams and rows to read, and then removes it all. Breakwater runs from `checkout`. */
export async function onStage(work: (stage: Stage) => Promise<void>, checkout = ROOT) {
  const cleanUps: (() => unknown)[] = [];
  try {
    await work(await setStage((cleanUp) => cleanUps.unshift(cleanUp), checkout));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function setStage(defer: (cleanUp: () => unknown) => void, checkout: string) {
  const { startReplica }: typeof import('../../test/support/replica.ts') = await import(
    pathToFileURL(join(checkout, 'test/support/replica.ts')).href
  );
  const cluster = await startPostgresCluster();
  defer(() => cluster.destroy());
  const startUpstreams = async (file: string, ...args: string[]) => {
    const child = fork(join(import.meta.dirname, file), args);
    defer(() => child.disconnect());
    return { child, urls: (await once(child, 'message'))[0] as Environment };
  };
  const { child: sandbox, urls } = await startUpstreams('sandbox-process.ts');
  const environment = { ...urls, NODE_ENV: 'production', DATABASE_URL: cluster.url, JWT_SECRET };

  const startBreakwater = async (overrides: Environment = {}, project?: string) => {
    const replica = await startReplica({ ...environment, ...overrides }, project);
    defer(replica.stop);
    return { ...replica, port: Number(new URL(replica.origin).port), pid: replica.child.pid! };
  };
  const startPeer = async (file: string, overrides: Environment): Promise<Server> => {
    const port = await freePort();
    const env = { ...environment, ...overrides, PORT: String(port) };
    const peer = spawn(
      process.execPath,
      ['--disable-warning=FAST_JWT_CACHE_KEY_BUILDER_SECURITY_RISK', join(ROOT, 'bench/peers', file)],
      { env, stdio: 'inherit' },
    );
    const exited = once(peer, 'exit');
    const stop = () => (peer.kill(), exited);
    defer(stop);
    await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined));
    return { port, pid: peer.pid!, stop };
  };

  await (await startBreakwater({ SHUTDOWN_DELAY_MS: '0' })).stop();
  const connect = async (url: string) => {
    const client = new pg.Client(url);
    await client.connect();
    defer(() => client.end());
    return async (text: string) => (await client.query(text)).rows;
  };
  const sql = await connect(cluster.url);
  await sql(
    `insert into members (id, name) select 'rich-' || n, 'Member ' || n from generate_series(0, ${MEMBERS - 1}) n`,
  );
  await sql(insertPosts(1, POSTS));
  await sql('vacuum analyze');

  const tokens = await Promise.all(Array.from({ length: MEMBERS }, (_, n) => tokenFor(`rich-${n}`, 'admin')));
  return {
    databaseUrl: cluster.url,
    checkout,
    defer,
    connect,
    /** Undefined where the server has no connection left. */
    async tryToConnect() {
      const client = new pg.Client(cluster.url);
      return client.connect().catch((error) => (error.code === '53300' ? undefined : Promise.reject(error)));
    },
    sql,
    startBreakwater,
    startPeer,
    startUpstreams,
    authorization: (member: number) => ({ authorization: `Bearer ${tokens[member % MEMBERS]}` }),
    /** Without a fault, heals. */
    steer: (upstream: string, fault?: object) => (
      sandbox.send({ upstream, fault }),
      once(sandbox, 'message')
    ),
  };
}
