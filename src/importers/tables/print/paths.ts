import type { TableModel } from '../model/model.ts';

/** The importer's files have folders of their own, so that it can tell them from the project's. */
export const FOLDERS = {
  entities: 'datasources/database/tables',
  schema: 'schema/tables',
  resolvers: 'resolvers/tables',
};

/** It sorts before any other. */
export const COPY_FILE = 'datasources/database/migrations/00000000000000-existing-tables.ts';

/** No table's file starts with an underscore. */
export const SHARED = '_shared';

export const entityFile = ({ file }: TableModel): string => `${FOLDERS.entities}/${safe(file)}.ts`;
export const schemaFile = ({ file }: TableModel): string => `${FOLDERS.schema}/${safe(file)}.graphql`;
export const resolverFile = ({ file }: TableModel): string => `${FOLDERS.resolvers}/${safe(file)}.ts`;
export const neighbour = ({ file }: TableModel): string => `./${safe(file)}.ts`;

/** Windows has devices of these names, and Node's test runner would run a file of the last. */
function safe(name: string): string {
  return /^(con|prn|aux|nul|(com|lpt)\d)$|(^|-)test$|^test-/.test(name) ? `_${name}_` : name;
}
