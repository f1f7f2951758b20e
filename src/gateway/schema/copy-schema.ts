import { rewireTypes } from '@graphql-tools/utils';
import {
  GraphQLDirective,
  GraphQLInputObjectType,
  GraphQLInterfaceType,
  type GraphQLNamedType,
  GraphQLObjectType,
  type GraphQLScalarType,
  GraphQLSchema,
  GraphQLUnionType,
  isInputObjectType,
  isInterfaceType,
  isIntrospectionType,
  isObjectType,
  isScalarType,
  isSpecifiedDirective,
  isUnionType,
} from 'graphql';

/**
 * A copy whose types, fields and arguments can be changed without touching the original. `mapSchema` won't do: it
 * shares the types that it doesn't map, can't replace a built-in scalar, and serializes and parses every default.
 */
export function copySchema(
  schema: GraphQLSchema,
  copyScalar: (type: GraphQLScalarType) => GraphQLScalarType,
): GraphQLSchema {
  function copyType(type: GraphQLNamedType): GraphQLNamedType {
    if (isScalarType(type)) return copyScalar(type);
    if (isObjectType(type)) return new GraphQLObjectType(type.toConfig());
    if (isInterfaceType(type)) return new GraphQLInterfaceType(type.toConfig());
    if (isUnionType(type)) return new GraphQLUnionType(type.toConfig());
    return isInputObjectType(type) ? new GraphQLInputObjectType(type.toConfig()) : type;
  }
  const { query, mutation, subscription, ...config } = schema.toConfig();
  const { typeMap, directives } = rewireTypes(
    Object.fromEntries(ownTypes(schema).map((type) => [type.name, copyType(type)])),
    config.directives.map((each) =>
      isSpecifiedDirective(each) ? each : new GraphQLDirective(each.toConfig()),
    ),
  );
  const root = (type: typeof query): typeof query => type && (typeMap[type.name] as GraphQLObjectType);
  return new GraphQLSchema({
    ...config,
    query: root(query),
    mutation: root(mutation),
    subscription: root(subscription),
    types: Object.values(typeMap),
    directives,
  });
}

/** Leaves out introspection's types, which every schema in the process shares. */
export function ownTypes(schema: GraphQLSchema): GraphQLNamedType[] {
  return Object.values(schema.getTypeMap()).filter((type) => !isIntrospectionType(type));
}

export function rootTypes(schema: GraphQLSchema): GraphQLObjectType[] {
  return [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()].filter(isObjectType);
}
