/** What the resolvers made by `breakwater import openapi` call. The importer itself is not loaded. */
export * as openapi from './runtime/support.ts';
