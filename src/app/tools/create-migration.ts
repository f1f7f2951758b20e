import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createRuntime } from '../../core/runtime.ts';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { readDatabaseSettings } from '../../database/database-settings.ts';
import { draftMigration, type MigrationDraft } from '../../database/migrations/draft-migration.ts';
import { migrationFile } from '../../database/migrations/migration-file.ts';
import { openDatabase } from '../../database/open-database.ts';
import { isEntity } from '../definitions.ts';
import { loadProject, MIGRATIONS_FOLDER, type Project } from '../project/project.ts';
import { migrateProject } from '../start-database.ts';

export interface CreatedMigration {
  /** Undefined when there was nothing to do. */
  readonly file: string | undefined;
  readonly leftAlone: readonly string[];
}

export async function createMigration(
  root: string,
  environment: Environment,
  title: string,
): Promise<CreatedMigration> {
  const project = await loadProject(root, environment);
  const { sql, leftAlone } = await compareEntities(project, environment);
  if (sql === '') return { file: undefined, leftAlone };

  const { name, text } = migrationFile(title, sql, project.migrations.at(-1)?.name);
  const file = `${MIGRATIONS_FOLDER}/${name}.ts`;
  await mkdir(join(root, MIGRATIONS_FOLDER), { recursive: true });
  await writeFile(join(root, file), text, { flag: 'wx' });
  return { file, leftAlone };
}

/**
 * Compares the entities with DATABASE_URL's database, which is only read. Without that variable, it uses an in-memory
 * database after running the migrations.
 */
async function compareEntities(project: Project, environment: Environment): Promise<MigrationDraft> {
  const reader = new SettingsReader(environment);
  const settings = readDatabaseSettings(reader);
  reader.assertValid();
  const mayMigrate = settings.url === undefined;
  const database = await openDatabase(createRuntime(), {
    ...project.database,
    settings: { ...settings, mayMigrate },
    entities: project.definitions.filter(isEntity),
    extensions: project.extensions,
  });
  try {
    await migrateProject(database, project).catch((error: unknown) => {
      if (mayMigrate || !(error instanceof StartupError)) throw error;
      throw new StartupError(
        "DATABASE_URL's database has not had these migrations, which a new one would repeat. Run `breakwater migration up` first:",
        error.problems,
      );
    });
    return await draftMigration(database.em);
  } finally {
    await database.close();
  }
}
