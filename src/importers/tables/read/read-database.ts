import { createRuntime } from '../../../core/runtime.ts';
import { openPostgresServer, type PostgresOptions } from '../../../database/connections/postgres-server.ts';
import { SET_EXACT_OUTPUT } from '../../../database/connections/transaction-settings.ts';
import { STANDARD_SPELLING } from '../../../database/migrations/standard-spelling.ts';
import { askDatabaseName } from '../../../database/open-database.ts';
import { resolveTimeouts } from '../../../database/timeouts.ts';
import {
  DEPENDENCIES,
  type Dependency,
  OBJECTS_QUERY,
  type CatalogObject,
  type RoleMembership,
  MEMBERSHIPS,
} from './catalog-objects.ts';
import { FUNCTIONS_QUERY, type CatalogFunction } from './catalog-functions.ts';
import { TABLES_QUERY, type CatalogTable } from './catalog-tables.ts';
import { TYPES_QUERY, type CatalogType } from './catalog-types.ts';
import { lineageOf, type ViewLineage } from './view-lineage.ts';

/** A consistent snapshot of the database's catalog. */
export interface DatabaseCatalog {
  /** The role's schemas that exist, in the order in which a name is looked up. */
  readonly searchPath: readonly string[];
  readonly tables: readonly CatalogTable[];
  /** Each view's lineage, by the view's id. */
  readonly views: ReadonlyMap<string, ViewLineage>;
  readonly functions: ReadonlyMap<string, CatalogFunction>;
  readonly types: ReadonlyMap<string, CatalogType>;
  readonly objects: readonly CatalogObject[];
  readonly dependencies: readonly Dependency[];
  readonly memberships: readonly RoleMembership[];
}

const SEARCH_PATH = `select current_schemas(false)::text[] as schemas`;

const SETTINGS = `${STANDARD_SPELLING}, set_config('jit', 'off', true), set_config('lock_timeout', '10s', true)`;

/** Reads the catalog in one read-only transaction. No table's rows are read. */
export async function readDatabase(options: PostgresOptions): Promise<DatabaseCatalog> {
  const runtime = createRuntime();
  const server = openPostgresServer(runtime, options, resolveTimeouts(undefined));
  try {
    await askDatabaseName(runtime, server);
    const questions = [TABLES_QUERY, FUNCTIONS_QUERY, TYPES_QUERY, OBJECTS_QUERY, DEPENDENCIES, MEMBERSHIPS];
    const [, , path, , ...answers] = await server.migrations.readAll(
      [
        'begin isolation level repeatable read, read only',
        `select set_config('statement_timeout', '0', true), ${SET_EXACT_OUTPUT}`,
        SEARCH_PATH,
        SETTINGS,
        ...questions,
        'rollback',
      ].map((sql) => ({ sql })),
    );
    const [tables, functions, types, objects, dependencies, memberships] = answers.map(
      ({ rows }) => rows,
    ) as never as [
      CatalogTable[],
      CatalogFunction[],
      CatalogType[],
      CatalogObject[],
      Dependency[],
      RoleMembership[],
    ];
    return {
      searchPath: path!.rows[0]!.schemas as string[],
      tables,
      views: new Map(tables.flatMap(({ id, tree }) => (tree === null ? [] : [[id, lineageOf(tree)]]))),
      functions: new Map(functions.map((each) => [each.id, each])),
      types: new Map(types.map((type) => [type.id, type])),
      objects,
      dependencies,
      memberships,
    };
  } finally {
    await server.close();
  }
}
