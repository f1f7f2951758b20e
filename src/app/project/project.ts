import { readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import type { Constructor } from '@mikro-orm/core';
import { Migration } from '@mikro-orm/migrations';
import type { GraphQLSchema } from 'graphql';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { extensionsIn } from '../../database/migrations/embedded-extensions.ts';
import type { ProjectMigration } from '../../database/migrations/migrations.ts';
import { isDefinition } from '../../durable/definition.ts';
import { buildSchema } from '../../gateway/schema/build-schema.ts';
import type { SchemaSource } from '../../gateway/schema/build-subgraph.ts';
import type { ResolverSource } from '../../gateway/schema/merge-resolvers.ts';
import { prepareSchema } from '../../gateway/schema/prepare-schema.ts';
import type { StandIn } from '../../sandbox/stand-in.ts';
import { isUpstream } from '../../upstream/upstream.ts';
import { isEntity, isStandIn } from '../definitions.ts';
import type { AssemblyOptions } from '../options.ts';
import { readDataFolder } from '../settings.ts';
import type { Config } from './config.ts';
import {
  exportsOf,
  importModule,
  importModules,
  listModules,
  loadCodeFirstConfig,
  loadConfig,
  type ProjectModule,
  readSchemaFiles,
} from './project-files.ts';

export const MIGRATIONS_FOLDER = 'datasources/database/migrations';

/** The options that a project's folder stands for. Nothing has been started. */
export type Project = AssemblyOptions & Required<Pick<AssemblyOptions, 'root' | 'schema' | 'migrations'>>;

export async function loadProject(root: string, environment: Environment = {}): Promise<Project> {
  const sources = await readSchemaFiles(root);
  const config = (await loadCodeFirstConfig(root)) ?? (await loadConfig(root));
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
  const reader = new SettingsReader(environment);
  const standIns = reader.production ? [] : await loadStandIns(root);

  return {
    root,
    environment,
    definitions: [...upstreams, ...entities, ...workflows, ...standIns],
    schema: schemaOf(config, sources, resolvers),
    gateway: config.gateway,
    demo: config.demo,
    database: entities.length + migrations.length + workflows.length > 0 && (config.database ?? {}),
    dataFolder: readDataFolder(reader, root),
    listen: true,
    admin: true,
    traces: true,
    migrations,
    extensions: extensionsIn(
      await Promise.all(migrationFiles.map((name) => readFile(join(root, name), 'utf8'))),
    ),
  };
}

function schemaOf(
  { schema, gateway }: Config,
  sources: readonly SchemaSource[],
  resolvers: readonly ResolverSource[],
): GraphQLSchema {
  if (!schema) return buildSchema(sources, resolvers);
  const unused = [...sources, ...resolvers].map(({ name }) => name);
  if (unused.length === 0) return prepareSchema(schema, { subgraph: gateway?.subgraph });
  throw new StartupError(
    'breakwater.config.ts has a `schema`, so the types and resolvers in these files would not be served. Remove them, or the option:',
    unused,
  );
}

export function loadEntityModules(root: string, exceptIn = MIGRATIONS_FOLDER): Promise<ProjectModule[]> {
  const names = listModules(root, 'datasources/database/**/*');
  return importModules(
    root,
    names.filter((name) => ![MIGRATIONS_FOLDER, exceptIn].some((folder) => name.startsWith(`${folder}/`))),
  );
}

export async function loadStandIns(root: string): Promise<StandIn[]> {
  const modules = await importModules(root, listModules(root, 'sandbox/**/*'));
  return exportsOf(modules, isStandIn);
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
