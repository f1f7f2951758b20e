import { readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { type Constructor, EntitySchema } from '@mikro-orm/core';
import { Migration } from '@mikro-orm/migrations';
import type { GraphQLSchema } from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { extensionsIn } from '../../database/migrations/embedded-extensions.ts';
import type { ProjectMigration } from '../../database/migrations/migrations.ts';
import { type Definition, isDefinition } from '../../durable/definition.ts';
import { buildSchema } from '../../gateway/schema/build-schema.ts';
import { StandIn } from '../../sandbox/stand-in.ts';
import { isUpstream, type Upstream } from '../../upstream/upstream.ts';
import type { Config } from './config.ts';
import {
  exportsOf,
  importModule,
  importModules,
  listModules,
  type ProjectModule,
  readSchemaFiles,
} from './project-files.ts';

export const MIGRATIONS_FOLDER = 'datasources/database/migrations';

/** A project's parts, found by folder. Nothing has been started. */
export interface Project {
  readonly root: string;
  readonly config: Config;
  readonly schema: GraphQLSchema;
  readonly upstreams: readonly Upstream[];
  readonly entities: readonly EntitySchema[];
  readonly migrations: readonly ProjectMigration[];
  /** The extensions of the embedded database that the migrations create. */
  readonly extensions: readonly string[];
  readonly workflows: readonly Definition[];
  readonly needsDatabase: boolean;
}

export async function loadProject(root: string): Promise<Project> {
  const sources = await readSchemaFiles(root);
  const [configModule] = await importModules(root, listModules(root, 'breakwater.config.*'));
  const entities = exportsOf(await loadEntityModules(root), isEntity);
  const datasources = listModules(root, 'datasources/**/*').filter(
    (name) => !name.startsWith('datasources/database/'),
  );
  const upstreams = exportsOf(await importModules(root, datasources), isUpstream);
  const workflows = exportsOf(await importModules(root, listModules(root, 'workflows/**/*')), isDefinition);
  const resolvers = (await importModules(root, listModules(root, 'resolvers/**/*')))
    .filter(({ exports }) => 'resolvers' in exports)
    .map(({ name, exports }) => ({ name, resolvers: exports.resolvers as never }));
  const migrationFiles = listModules(root, `${MIGRATIONS_FOLDER}/*`);
  const migrations = migrationFiles.map((name) => migrationIn(root, name));

  return {
    root,
    config: (configModule?.exports.default ?? {}) as Config,
    schema: buildSchema(sources, resolvers),
    upstreams,
    entities,
    migrations,
    extensions: extensionsIn(
      await Promise.all(migrationFiles.map((name) => readFile(join(root, name), 'utf8'))),
    ),
    workflows,
    needsDatabase: entities.length + migrations.length + workflows.length > 0,
  };
}

export function loadEntityModules(root: string, exceptIn = MIGRATIONS_FOLDER): Promise<ProjectModule[]> {
  const names = listModules(root, 'datasources/database/**/*');
  return importModules(
    root,
    names.filter((name) => ![MIGRATIONS_FOLDER, exceptIn].some((folder) => name.startsWith(`${folder}/`))),
  );
}

export function isEntity(value: unknown): value is EntitySchema {
  return value instanceof EntitySchema;
}

export async function loadStandIns(root: string): Promise<StandIn[]> {
  const modules = await importModules(root, listModules(root, 'sandbox/**/*'));
  return exportsOf(modules, (value): value is StandIn => value instanceof StandIn);
}

function migrationIn(root: string, file: string): ProjectMigration {
  return {
    name: parse(file).name,
    async load() {
      const isMigration = (value: unknown): value is Constructor<Migration> =>
        typeof value === 'function' && value.prototype instanceof Migration;
      const [migration] = exportsOf([await importModule(root, file)], isMigration);
      if (migration) return migration;
      throw new StartupError(`${file} must export a class that extends Migration.`);
    },
  };
}
