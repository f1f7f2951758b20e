import { createRuntime } from '../../core/runtime.ts';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../../database/database-settings.ts';
import { readDurableSettings } from '../../durable/durable-settings.ts';
import { Durable } from '../../durable/durable.ts';
import { fleetTables } from '../../fleet/fleet-tables.ts';
import { loadProject } from '../project/project.ts';
import { startDatabase } from '../start-database.ts';

/** Does all the DDL that a start would do. It needs no key and no upstream, and ignores DATABASE_MIGRATE. */
export async function migrate(
  root: string,
  environment: Environment,
  onRan: (name: string) => void,
): Promise<'current' | 'absent'> {
  const project = await loadProject(root, environment);
  if (!project.database) return 'absent';
  const reader = new SettingsReader(environment);
  const settings = { ...readDatabaseSettings(reader), mayMigrate: true };
  // The engine's tables don't depend on the project's workflows, so their settings aren't needed.
  const durableSettings = readDurableSettings(reader, []);
  reader.assertValid();

  const runtime = createRuntime();
  runtime.events.on('database.migrated', ({ name }) => onRan(name));
  const database = await startDatabase(runtime, project, settings);
  try {
    await database.migrateEngine(fleetTables);
    await Durable.migrate(runtime, database, durableSettings);
    return 'current';
  } finally {
    await database.close();
  }
}
