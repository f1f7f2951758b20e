import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type ParserOptions, PGlite, types } from '@electric-sql/pglite';
import { createPostgreSqlTypeParsers } from '@mikro-orm/postgresql';
import { parse as parseArray } from 'postgres-array';
import type { Runtime } from '../../core/runtime.ts';
import type { Timeouts } from '../timeouts.ts';
import { lockDataFolder } from './data-folder-lock.ts';
import type { Connection, Result, Row, Statement } from './driver.ts';
import { refuseNul } from './failures.ts';
import { Pool } from './pool.ts';
import type { Server } from './server.ts';

// The same JavaScript values as `pg` gives.
const parsers: ParserOptions = {
  ...createPostgreSqlTypeParsers((text) => parseArray(text)),
  [types.INT8]: (text) => text,
  [types.BYTEA]: (text) => Buffer.from(text.slice(2), 'hex'),
};

/** PGlite, in `folder` or else in memory. It has one connection, which all the pools share. */
export async function openEmbeddedServer(
  runtime: Runtime,
  folder: string | undefined,
  timeouts: Timeouts,
): Promise<Server> {
  const unlock = folder === undefined ? undefined : lockDataFolder(folder);
  const pglite = await (folder === undefined ? PGlite.create({ parsers }) : openFolder(folder)).catch(
    (error: unknown) => {
      unlock?.();
      throw error;
    },
  );
  const connection: Connection = {
    serverEpoch: '',
    run: (statement) => run(pglite, statement),
    release() {},
  };
  const driver = {
    // PGlite answers without ever returning to the event loop, which would starve sockets and timers.
    connect: () => new Promise<Connection>((resolve) => void setImmediate(resolve, connection)),
    close: () => pglite.close(),
  };
  const pool = new Pool(runtime, driver, { name: 'requests', size: 1, waitMs: timeouts.poolWait });

  return {
    embedded: true,
    requests: pool,
    background: pool,
    fleet: pool,
    migrations: pool,
    async close() {
      const betweenTransactions = await pool.acquire();
      await pool.close().finally(unlock);
      betweenTransactions.release();
    },
  };
}

/** A new database is built aside and then moved, so that an interrupted first start leaves nothing half made. */
async function openFolder(folder: string): Promise<PGlite> {
  const dataDir = join(folder, 'postgres');
  if (!existsSync(dataDir)) {
    const unfinished = `${dataDir}.new`;
    await rm(unfinished, { recursive: true, force: true });
    await (await PGlite.create({ dataDir: unfinished })).close();
    await rename(unfinished, dataDir);
  }
  return PGlite.create({ dataDir, parsers });
}

async function run(pglite: PGlite, { sql, parameters }: Statement): Promise<Result> {
  refuseNul(sql);
  const answers = parameters?.length
    ? [await pglite.query<Row>(sql, [...parameters])]
    : await pglite.exec(sql);
  return { rows: answers.flatMap(({ rows }) => rows), count: answers.at(-1)?.affectedRows ?? 0 };
}
