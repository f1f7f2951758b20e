import { addResolversToSchema } from '@graphql-tools/schema';
import type { IResolvers } from '@graphql-tools/utils';
import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLSchema,
  isIntrospectionType,
  isObjectType,
} from 'graphql';
import { fieldAccess, guardedProperties } from '../auth/access-rules.ts';
import type { Context } from '../context.ts';
import { withOwnJournal } from '../execution/keyed-mutation.ts';
import { receiveExactly, sendExactly } from '../values/exact-scalars.ts';
import { useDefaultsAsWritten } from '../values/written-defaults.ts';
import { buildSubgraph, type SchemaSource } from './build-subgraph.ts';
import { entityResolvers } from './entity-resolvers.ts';
import { FEDERATION_FIELDS, mergeResolvers, type ResolverSource } from './merge-resolvers.ts';
import { printSubgraphSdl } from './print-schema.ts';
import { textCheck } from './storable-text.ts';

type Resolver = GraphQLFieldResolver<unknown, Context>;

/** The executable schema, with the SDL's access rules in force. It needs no database and no upstream. */
export function buildSchema(
  sources: readonly SchemaSource[],
  files: readonly ResolverSource[],
): GraphQLSchema {
  const subgraph = buildSubgraph(sources);
  const resolvers = mergeResolvers(subgraph, files);
  // Printed once: Apollo's resolver would print the whole schema again for anyone who asks.
  const service = { sdl: printSubgraphSdl(subgraph) };
  const federation = { [subgraph.getQueryType()!.name]: { _service: () => service } };

  let schema = subgraph;
  for (const map of [resolvers, entityResolvers(subgraph, resolvers), federation]) {
    schema = addResolversToSchema({ schema, resolvers: map as IResolvers });
  }
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields())) guard(schema, type, field);
  }
  receiveExactly(schema);
  sendExactly(schema);
  useDefaultsAsWritten(schema);
  return schema;
}

function guard(schema: GraphQLSchema, type: GraphQLObjectType, field: GraphQLField<unknown, Context>): void {
  // `_service` is for any router, and `_entities` checks each entity by itself.
  if (type === schema.getQueryType() && FEDERATION_FIELDS.includes(field.name)) return;
  const checkAccess = fieldAccess(schema, type, field as GraphQLField<unknown, unknown>);
  const checkText = textCheck(field.args);
  if (field.resolve) field.resolve = withOwnJournal(field.resolve);
  if (!checkAccess && !checkText) return;

  const guarded =
    (resolve: Resolver): Resolver =>
    (source, args, context, info) => {
      checkAccess?.(context.caller);
      checkText?.(args);
      return resolve(source, args, context, info);
    };
  const isProperty = !field.resolve && !checkText;
  field.resolve = guarded(field.resolve ?? defaultFieldResolver);
  if (isProperty) guardedProperties.set(field.resolve, checkAccess!);
  if (field.subscribe) field.subscribe = guarded(field.subscribe);
}
