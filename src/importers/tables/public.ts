// What the resolvers made by `breakwater import database` call. The importer itself is not loaded.
export { columnScalar } from './runtime/column-scalar.ts';
export { elementScalar } from './runtime/element-scalar.ts';
export { type ListArguments, type TableApi, tableApi, type TableApiOptions } from './runtime/table-api.ts';
