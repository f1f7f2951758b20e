import { createRuntime } from '../../core/runtime.ts';
import { SettingsReader } from '../../core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../../database/database-settings.ts';
import { readDurableSettings } from '../../durable/durable-settings.ts';
import { Durable } from '../../durable/durable.ts';
import { fleetTables } from '../../fleet/fleet-tables.ts';
import type { AssemblyOptions } from '../options.ts';
import { startDatabase } from '../start-database.ts';

/** Does all the DDL that a start would do. It needs no key and no upstream, and ignores DATABASE_MIGRATE. */
export async function migrate(options: AssemblyOptions, onRan: (name: string) => void): Promise<void> {
  const reader = new SettingsReader(options.environment ?? process.env);
  const settings = { ...readDatabaseSettings(reader, options.dataFolder !== undefined), mayMigrate: true };
  // The engine's tables don't depend on the project's workflows, so their settings aren't needed.
  const durableSettings = readDurableSettings(reader, []);
  reader.assertValid();

  const runtime = createRuntime();
  runtime.events.on('database.migrated', ({ name }) => onRan(name));
  const database = await startDatabase(runtime, options, settings);
  try {
    await database.migrateEngine(fleetTables);
    await Durable.migrate(runtime, database, durableSettings);
  } finally {
    await database.close();
  }
}
