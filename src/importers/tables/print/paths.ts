import type { TableModel } from '../model/model.ts';

/** The importer's files have folders of their own, so that it can tell them from the project's. */
export const FOLDERS = {
  entities: 'datasources/database/tables',
  schema: 'schema/tables',
  resolvers: 'resolvers/tables',
};

/** The migration that recreates the imported tables. Its name sorts before every other migration. */
export const COPY_FILE = 'datasources/database/migrations/00000000000000-existing-tables.ts';

/** The name of the shared files. It can't collide, because no table's file has this name. */
export const SHARED = '_shared';

export const entityFile = ({ file }: TableModel): string => `${FOLDERS.entities}/${safe(file)}.ts`;
export const schemaFile = ({ file }: TableModel): string => `${FOLDERS.schema}/${safe(file)}.graphql`;
export const resolverFile = ({ file }: TableModel): string => `${FOLDERS.resolvers}/${safe(file)}.ts`;
export const neighbour = ({ file }: TableModel): string => `./${safe(file)}.ts`;

/** Avoids names that Windows reserves for devices, and names that Node's test runner would run as tests. */
function safe(name: string): string {
  return /^(con|prn|aux|nul|(com|lpt)\d)$|(^|-)test$|^test-/.test(name) ? `_${name}_` : name;
}
