import { addResolversToSchema } from '@graphql-tools/schema';
import type { IResolvers } from '@graphql-tools/utils';
import type { GraphQLSchema } from 'graphql';
import { readAsWritten } from '../values/default-values.ts';
import { buildSubgraph, type SchemaSource } from './build-subgraph.ts';
import { mergeResolvers, type ResolverSource } from './merge-resolvers.ts';
import { prepareSchema } from './prepare-schema.ts';

/** Joins a project's SDL and resolvers, and prepares the result. It needs no database and no upstream. */
export function buildSchema(
  sources: readonly SchemaSource[],
  files: readonly ResolverSource[],
): GraphQLSchema {
  const subgraph = buildSubgraph(sources);
  const resolvers = mergeResolvers(subgraph, files);
  const schema = addResolversToSchema({ schema: subgraph, resolvers: resolvers as IResolvers });
  for (const [name, { __resolveReference: resolveReference }] of Object.entries(resolvers)) {
    const type = schema.getType(name)!;
    if (resolveReference)
      type.extensions = { ...type.extensions, apollo: { subgraph: { resolveReference } } };
  }
  return prepareSchema(schema, { readDefault: readAsWritten });
}
