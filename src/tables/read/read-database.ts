import { createRuntime } from '../../core/runtime.ts';
import { openPostgresServer, type PostgresOptions } from '../../database/connections/postgres-server.ts';
import { SET_EXACT_OUTPUT } from '../../database/connections/transaction-settings.ts';
import { askDatabaseName } from '../../database/open-database.ts';
import { resolveTimeouts } from '../../database/timeouts.ts';
import {
  DEPENDENCIES,
  type Dependency,
  FOUND_OBJECTS,
  type FoundObject,
  type Membership,
  MEMBERSHIPS,
} from './found-objects.ts';
import { FOUND_TABLES, type FoundTable } from './found-tables.ts';
import { FOUND_TYPES, type FoundType } from './found-types.ts';

/** What the catalog says, at one moment. */
export interface FoundDatabase {
  /** Where a name without a schema leads. */
  readonly defaultSchema: string | null;
  /** Each column's expression by its id, as the search path lets it be spelled. */
  readonly usualDefaults: ReadonlyMap<string, string>;
  readonly tables: readonly FoundTable[];
  readonly types: ReadonlyMap<string, FoundType>;
  readonly objects: readonly FoundObject[];
  readonly dependencies: readonly Dependency[];
  readonly memberships: readonly Membership[];
}

const AS_USUAL = `select current_schema() as schema,
  (select json_object_agg(oid, pg_get_expr(adbin, adrelid)) from pg_attrdef) as defaults`;

// With no search path, PostgreSQL names each thing with its schema. The others decide how a constant is spelled.
const SETTINGS = `select set_config('search_path', '', true), set_config('jit', 'off', true), set_config('timezone', 'UTC', true),
  set_config('quote_all_identifiers', 'off', true),
  set_config('standard_conforming_strings', 'on', true), set_config('lock_timeout', '10s', true)`;

/** In one read-only transaction, and from the catalog alone. */
export async function readDatabase(options: PostgresOptions): Promise<FoundDatabase> {
  const runtime = createRuntime();
  const server = openPostgresServer(runtime, options, resolveTimeouts(undefined));
  try {
    await askDatabaseName(runtime, server);
    const questions = [FOUND_TABLES, FOUND_TYPES, FOUND_OBJECTS, DEPENDENCIES, MEMBERSHIPS];
    const [, , usual, , ...answers] = await server.migrations.readAll(
      [
        'begin isolation level repeatable read, read only',
        `select set_config('statement_timeout', '0', true), ${SET_EXACT_OUTPUT}`,
        AS_USUAL,
        SETTINGS,
        ...questions,
        'rollback',
      ].map((sql) => ({ sql })),
    );
    const [tables, types, objects, dependencies, memberships] = answers.map(({ rows }) => rows) as never as [
      FoundTable[],
      FoundType[],
      FoundObject[],
      Dependency[],
      Membership[],
    ];
    return {
      defaultSchema: usual!.rows[0]!.schema as string | null,
      usualDefaults: new Map(Object.entries(usual!.rows[0]!.defaults ?? {})),
      tables,
      types: new Map(types.map((type) => [type.id, type])),
      objects,
      dependencies,
      memberships,
    };
  } finally {
    await server.close();
  }
}
