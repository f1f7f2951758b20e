import { StartupError } from '../../core/startup-error.ts';
import { ApiModel } from './model/api-model.ts';
import { planCopy } from './model/copy.ts';
import { type LeftOut, lineOf, type TableModel } from './model/model.ts';
import { pickTables } from './model/pick-tables.ts';
import { relate } from './model/relations.ts';
import { findSecrets } from './model/secrets.ts';
import { buildTable, nameTables, reasonAgainst, titleOf } from './model/tables.ts';
import { TypeNames } from './model/type-names.ts';
import { findUnprotected } from './model/unprotected.ts';
import { COPY_FILE, entityFile, FOLDERS, resolverFile, schemaFile, SHARED } from './print/paths.ts';
import { printCopy } from './print/print-copy.ts';
import { printEntity } from './print/print-entity.ts';
import { printSharedResolvers, printTableResolvers } from './print/print-resolvers.ts';
import { printSharedSchema, printTableSchema } from './print/print-schema.ts';
import type { CatalogTable } from './read/catalog-tables.ts';
import type { DatabaseCatalog } from './read/read-database.ts';

/** What the project already has, apart from the importer's own files. */
export interface ExistingProject {
  /** The names of the project's types, entities and root fields. */
  readonly takenNames: readonly string[];
  readonly entities: readonly {
    readonly name: string;
    readonly schema: string | undefined;
    readonly table: string;
  }[];
  readonly defaultSchema: string | undefined;
  readonly hasNamingStrategy: boolean;
  readonly isSubgraph: boolean;
}

export interface TableImportOptions {
  /**
   * The tables to import, each as `table` or `schema.table`, where `*` stands for any text. By default, those on the
   * search path.
   */
  readonly only: readonly string[] | undefined;
  readonly api: boolean;
  /** The tables that get mutations, named as in `only`. Default: none. */
  readonly write: readonly string[] | undefined;
}

export interface ImportedTables {
  readonly files: Readonly<Record<string, string>>;
  readonly tables: readonly TableModel[];
  /** A root field to try first. */
  readonly example: string | undefined;
  readonly leftOut: Readonly<Record<'entities' | 'api' | 'copy', readonly LeftOut[]>>;
}

/** The source files for a database's tables. The same database always gives the same files. */
export function importTables(
  database: DatabaseCatalog,
  project: ExistingProject,
  options: TableImportOptions,
): ImportedTables {
  const leftOut = { entities: [] as LeftOut[], api: [] as LeftOut[], copy: [] as LeftOut[] };
  const { searchPath } = database;
  const defaultSchema = project.defaultSchema ?? searchPath[0];
  const entityOf = (table: CatalogTable): string | undefined =>
    project.entities.find((own) => own.table === table.name && (own.schema ?? defaultSchema) === table.schema)
      ?.name;
  const reasons = new Map(
    database.tables.map((table) => [
      table,
      entityOf(table) ? `the project maps it already, as ${entityOf(table)}` : reasonAgainst(table, database),
    ]),
  );
  const picked = options.only
    ? pickTables({ option: '--only', patterns: options.only, tables: database.tables, schemas: searchPath })
    : database.tables.filter(({ schema }) => searchPath.includes(schema));
  for (const table of picked)
    if (reasons.get(table)) leftOut.entities.push({ what: titleOf(table), reason: reasons.get(table)! });

  // Every table gets a name, so that a table's name doesn't depend on which others are imported.
  const typeNames = new TypeNames(project.takenNames);
  const names = nameTables(
    database.tables.filter((table) => !reasons.get(table)),
    typeNames,
  );
  const tables = picked
    .filter((table) => names.has(table))
    .map((table) => buildTable(table, names.get(table)!, database, leftOut.entities));
  leftOut.entities.push(...notImported(database, tables, options));
  if (tables.length === 0)
    throw new StartupError("DATABASE_URL's database has no table to import.", leftOut.entities.map(lineOf));
  relate(tables, database.tables);
  for (const { source, name, form, target } of tables.flatMap(({ relations }) => relations))
    if (form === 'absent' && source.key.length > 0)
      leftOut.entities.push({
        what: `the relation ${source.name}.${name}`,
        reason: `MikroORM cannot refer to these columns of ${target.title}; the API can`,
      });

  const conventions = {
    publicIsDefault: defaultSchema === 'public',
    underscores: !project.hasNamingStrategy,
  };
  const files = Object.fromEntries(
    tables.map((table) => [entityFile(table), printEntity(table, conventions)]),
  );
  const own = database.tables.filter((table) => entityOf(table));
  files[COPY_FILE] = printCopy(
    planCopy(
      database,
      picked.filter((table) => !own.includes(table)),
      own,
      !options.only,
      leftOut.copy,
    ),
  );
  if (!options.api) return { files, tables, example: undefined, leftOut };

  const imported = tables.map(({ catalog }) => catalog);
  const schemas = [...new Set([...searchPath, ...imported.map(({ schema }) => schema)])];
  const written = new Set(
    options.write && pickTables({ option: '--write', patterns: options.write, tables: imported, schemas }),
  );
  const unprotected = findUnprotected(database);
  for (const { title, catalog } of tables)
    if (unprotected.has(catalog)) leftOut.api.push({ what: title, reason: unprotected.get(catalog)! });
  const api = new ApiModel(
    tables.filter(({ catalog }) => !unprotected.has(catalog)),
    { secrets: findSecrets(database), written },
    typeNames,
    project.takenNames,
    leftOut.api,
  );
  if (api.served.size === 0) throw new StartupError('No table is left for the API.', leftOut.api.map(lineOf));
  for (const [table, served] of api.served) {
    files[schemaFile(table)] = printTableSchema(served, api, project.isSubgraph);
    files[resolverFile(table)] = printTableResolvers(served, api, project.isSubgraph);
  }
  files[`${FOLDERS.schema}/${SHARED}.graphql`] = printSharedSchema(api, project.isSubgraph);
  files[`${FOLDERS.resolvers}/${SHARED}.ts`] = printSharedResolvers(api);
  return { files, tables, example: [...api.served.values()][0]?.fields.list, leftOut };
}

/** Lists what was not imported although a user may expect it: other schemas, period foreign keys and functions. */
function notImported(
  database: DatabaseCatalog,
  tables: readonly TableModel[],
  { only }: TableImportOptions,
): LeftOut[] {
  const { searchPath } = database;
  const otherSchemas = only ? [] : database.tables.filter(({ schema }) => !searchPath.includes(schema));
  const schemas = new Set([...(only ? [] : searchPath), ...tables.map(({ catalog }) => catalog.schema)]);
  return [
    ...[...new Set(otherSchemas.map(({ schema }) => schema))].map((schema) => ({
      what: `the schema ${schema}`,
      reason: `it is not on the role's search path. To import it too, use --only '*,${schema}.*'`,
    })),
    ...tables.flatMap(({ title, catalog }) =>
      catalog.foreignKeys
        .filter(({ hasPeriod }) => hasPeriod)
        .map(({ name }) => ({
          what: `the relation ${name} of ${title}`,
          reason: 'a foreign key with a period may refer to several rows, so its columns stay columns',
        })),
    ),
    ...[...database.functions.values()]
      .filter(({ isCallable, schema }) => isCallable && schemas.has(schema))
      .map(({ kind, title }) => ({
        what: `the ${kind} ${title}`,
        reason: 'only tables and views are imported. Call it with db.query',
      })),
  ];
}
