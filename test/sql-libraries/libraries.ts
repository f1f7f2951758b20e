import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PrismaPg } from '@prisma/adapter-pg';
import { sql as drizzleSql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { Kysely, PostgresDialect, sql as kyselySql } from 'kysely';
import type pg from 'pg';
import type { CallerClient } from '../../src/index.ts';
import { ROOT } from '../support/replica.ts';
import { inDrizzle } from './recipes/drizzle.ts';
import { inKysely } from './recipes/kysely.ts';
import { inPrisma } from './recipes/prisma.ts';

export type Isolation = 'read committed' | 'repeatable read' | 'serializable';

/** One library's open transaction. */
export interface Open {
  client: CallerClient;
  run: (sql: string) => Promise<unknown>;
}

export type InTransaction = <T>(work: (open: Open) => Promise<T>, isolation?: Isolation) => Promise<T>;

/** The schema engine is only for migrations. Naming a dummy keeps Prisma from downloading it. */
export async function generatePrismaClient() {
  await promisify(execFile)(
    process.execPath,
    [join(ROOT, 'node_modules/prisma/build/index.js'), 'generate', '--schema', 'schema.prisma'],
    {
      cwd: join(ROOT, 'test/sql-libraries'),
      env: { CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: process.execPath },
    },
  );
}

export async function prismaOn(pool: pg.Pool) {
  const { PrismaClient } = await import(join(ROOT, 'test/sql-libraries/generated/client.ts'));
  return new PrismaClient({ adapter: new PrismaPg(pool) });
}

const PRISMA_LEVELS = {
  'read committed': 'ReadCommitted',
  'repeatable read': 'RepeatableRead',
  serializable: 'Serializable',
};

export const LIBRARIES: Record<string, (pool: pg.Pool) => Promise<InTransaction>> = {
  pg:
    async (pool) =>
    async (work, isolation = 'read committed') => {
      const client = await pool.connect();
      try {
        await client.query(`begin isolation level ${isolation}`);
        const result = await work({ client, run: (sql) => client.query(sql) });
        await client.query('commit');
        return result;
      } catch (error) {
        await client.query('rollback');
        throw error;
      } finally {
        client.release();
      }
    },
  async Kysely(pool) {
    const db = new Kysely({ dialect: new PostgresDialect({ pool }) });
    return (work, isolation = 'read committed') =>
      db
        .transaction()
        .setIsolationLevel(isolation)
        .execute((trx) => work({ client: inKysely(trx), run: (sql) => kyselySql.raw(sql).execute(trx) }));
  },
  async Drizzle(pool) {
    const db = drizzle(pool);
    return (work, isolationLevel = 'read committed') =>
      db.transaction(
        (trx) => work({ client: inDrizzle(trx), run: (sql) => trx.execute(drizzleSql.raw(sql)) }),
        {
          isolationLevel,
        },
      );
  },
  async Prisma(pool) {
    const prisma = await prismaOn(pool);
    return (work, isolation = 'read committed') =>
      prisma.$transaction(
        (trx: any) => work({ client: inPrisma(trx), run: (sql) => trx.$executeRawUnsafe(sql) }),
        { isolationLevel: PRISMA_LEVELS[isolation], timeout: 90_000, maxWait: 90_000 },
      );
  },
};
