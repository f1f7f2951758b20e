import { TableNotFoundException } from '@mikro-orm/core';
import type { Runtime } from '../core/runtime.ts';
import { StartupError } from '../core/startup-error.ts';
import type { DatabaseSettings } from '../database/database-settings.ts';
import type { Database } from '../database/database.ts';
import { isEntity } from './definitions.ts';
import type { AssemblyOptions } from './options.ts';

/** Connects, migrates, and checks the entities against their tables. */
export async function startDatabase(
  runtime: Runtime,
  options: AssemblyOptions,
  settings: DatabaseSettings,
): Promise<Database> {
  const { openDatabase } = await import('../database/open-database.ts');
  const database = await openDatabase(runtime, {
    ...options.database,
    settings,
    entities: [...new Set(options.definitions.filter(isEntity))],
    dataFolder: options.throwaway ? undefined : options.dataFolder,
    extensions: options.extensions,
  });
  try {
    await migrateProject(database, options);
    await database.mapEntities();
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** A migration may refer to a table that another program made, which the embedded database has never had. */
export async function migrateProject(
  database: Database,
  { migrations, definitions }: AssemblyOptions,
): Promise<void> {
  if (!migrations) {
    // A host's own migrations can't reach the embedded database, so its entities get their tables here.
    if (!database.embedded || !definitions.some(isEntity)) return;
    const { sql } = await (
      await import('../database/migrations/draft-migration.ts')
    ).draftMigration(database.em);
    if (sql) await database.em.execute(sql);
    return;
  }
  await database.migrateProject(migrations).catch((error: unknown) => {
    if (!database.embedded || !(error instanceof StartupError)) throw error;
    if (!(error.cause instanceof TableNotFoundException)) throw error;
    throw new StartupError(
      `${error.message}\nThe embedded database has only what the migrations make. If that table is another program's, see "Tables that exist already" in Breakwater's docs/guides/testing.md.`,
      [],
      { cause: error.cause },
    );
  });
}

/** Seeds an embedded database only once, so that demo rows which somebody deleted stay deleted. */
export async function seedDemoRows({ demo }: AssemblyOptions, database: Database): Promise<void> {
  const seed = demo?.seed;
  if (!seed || !database.embedded) return;
  await database.migrateEngine([
    { name: 'demo-seeded', sql: 'create table breakwater.demo_seeded (once boolean primary key)' },
  ]);
  await database.db.unitOfWork(async (tx) => {
    const first = await tx.query(
      'insert into breakwater.demo_seeded values (true) on conflict do nothing returning 1',
    );
    if (first.length > 0) await seed(database.db);
  });
}
