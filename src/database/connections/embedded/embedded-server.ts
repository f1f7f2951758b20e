import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Extensions, PGlite, type PGliteOptions } from '@electric-sql/pglite';
import pg from 'pg';
import type { Runtime } from '../../../core/runtime.ts';
import { allWaiters } from '../../../resilience/limiter.ts';
import type { Timeouts } from '../../timeouts.ts';
import { lockDataFolder } from './data-folder-lock.ts';
import { EmbeddedSocket } from './embedded-socket.ts';
import { emptyCluster } from './empty-cluster.ts';
import type { Driver } from '../driver.ts';
import { Pool } from '../pool/pool.ts';
import { PostgresDriver } from '../protocol/postgres-driver.ts';
import type { Server } from '../server.ts';

const SHARED_POOL_SIZE = 20;

/** The part of Emscripten's file system that is needed to replace a device. */
interface FileSystem {
  unlink(path: string): void;
  createDevice(folder: string, name: string, nextByte: () => number): void;
}

/** PGlite, in `folder` or else in memory. It has one connection, which all the pools share. */
export async function openEmbeddedServer(
  runtime: Runtime,
  folder: string | undefined,
  timeouts: Timeouts,
  extensionNames: readonly string[] = [],
): Promise<Server> {
  const extensions = await importExtensions(extensionNames);
  const unlock = folder === undefined ? undefined : lockDataFolder(folder);
  const pglite = await (
    folder === undefined ? createDatabase({ extensions }) : openFolder(folder, extensions)
  ).catch((error: unknown) => {
    unlock?.();
    throw error;
  });
  const client = new pg.Client({
    stream: () => new EmbeddedSocket(pglite),
    user: 'postgres',
    database: 'postgres',
    ssl: false,
  });
  await client.connect();
  // Its one session can't be replaced, so nothing ever discards it.
  const session = Object.assign(client, { release() {} });
  const onlySession = {
    idleCount: 1,
    waitingCount: 0,
    connect: async () => session,
    end: () => pglite.close(),
    on() {},
  };
  const driver = new PostgresDriver(onlySession, { clock: runtime.clock, statementMs: undefined });
  const server = serverOn(runtime, driver, 1, timeouts);
  let randomByte: (() => number) | undefined;
  return {
    ...server,
    embeddedServer: {
      connect: () => driver.connect(),
      through: (otherRuntime, otherDriver) => serverOn(otherRuntime, otherDriver, SHARED_POOL_SIZE, timeouts),
      drawRandomBytesFrom(nextByte) {
        const hasDevice = randomByte !== undefined;
        randomByte = nextByte;
        // Emscripten never forgets a device, so there is only one.
        if (hasDevice) return;
        const { FS } = pglite.Module as unknown as { FS: FileSystem };
        FS.unlink('/dev/urandom');
        FS.createDevice('/dev', 'urandom', () => randomByte!());
      },
    },
    close: () => server.close().finally(unlock),
  };
}

function serverOn(runtime: Runtime, driver: Driver, size: number, timeouts: Timeouts): Server {
  const waiters = allWaiters(runtime).child();
  const pool = new Pool(runtime, driver, {
    name: 'requests',
    size,
    timeouts,
    waiters,
    hasNoLockTimeout: true,
  });
  return {
    embedded: true,
    requests: pool,
    background: pool,
    fleet: pool,
    migrations: pool,
    close: () => pool.close(),
  };
}

async function importExtensions(names: readonly string[]): Promise<Extensions> {
  const modules = await Promise.all(
    names.map((name) => import(`@electric-sql/pglite/contrib/${name.replace('-', '_')}`)),
  );
  return Object.assign({}, ...modules) as Extensions;
}

async function createDatabase(options: PGliteOptions): Promise<PGlite> {
  return PGlite.create({ ...options, loadDataDir: await emptyCluster() });
}

/** A new database is built aside and then moved, so that an interrupted first start leaves nothing half made. */
async function openFolder(folder: string, extensions: Extensions): Promise<PGlite> {
  const dataDir = join(folder, 'postgres');
  if (!existsSync(dataDir)) {
    const unfinished = `${dataDir}.new`;
    await rm(unfinished, { recursive: true, force: true });
    await (await createDatabase({ dataDir: unfinished })).close();
    await rename(unfinished, dataDir);
  }
  return PGlite.create({ dataDir, extensions });
}
