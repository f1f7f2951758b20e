import type { GraphQLRequestExecutionListener } from '@apollo/server';
import { defaultFieldResolver, type GraphQLFieldResolver, type GraphQLSchema, isObjectType } from 'graphql';
import { ownTypes } from '../gateway/schema/copy-schema.ts';
import { resultConverter } from '../gateway/values/exact-scalars.ts';

type Resolver = GraphQLFieldResolver<unknown, unknown>;

const wrapped = new WeakSet<GraphQLSchema>();
/** The server's `fieldResolver` option, or graphql's default, by each operation's context. */
const fieldResolvers = new WeakMap<object, Resolver>();

/**
 * Lets one server's resolvers return a bigint for graphql's own scalars. Those belong to the whole process, so the
 * schema's resolvers are wrapped instead, as Apollo Server wraps them for its own plugins.
 */
export class BigintResults {
  #fieldResolver: Resolver | undefined;

  /** Call it before each execution, and give Apollo Server what it returns. */
  prepare(schema: GraphQLSchema, context: object): GraphQLRequestExecutionListener<object> {
    if (!wrapped.has(schema)) wrapResolvers(schema);
    if (this.#fieldResolver) {
      fieldResolvers.set(context, this.#fieldResolver);
      return {};
    }
    // Apollo Server reveals its `fieldResolver` only while a plugin listens to fields. That is slow, so we listen once.
    return { willResolveField: () => void (this.#fieldResolver = fieldResolverOf(context)) };
  }
}

/**
 * Fields of every type are wrapped. While a plugin listens, Apollo Server awaits each result a second time, which would
 * run a lazy query such as Knex's twice. The wrapper makes it a promise first.
 */
function wrapResolvers(schema: GraphQLSchema): void {
  wrapped.add(schema);
  for (const type of ownTypes(schema).filter(isObjectType)) {
    for (const field of Object.values(type.getFields())) {
      const { resolve } = field;
      const convert = resultConverter(field.type);
      field.resolve = (source, args, context, info) =>
        convert((resolve ?? fieldResolverOf(context))(source, args, context, info));
    }
  }
}

function fieldResolverOf(context: unknown): Resolver {
  if (typeof context !== 'object' || context === null) return defaultFieldResolver;
  let resolver = fieldResolvers.get(context);
  if (!resolver) {
    const key = Object.getOwnPropertySymbols(context).find(
      ({ description }) => description === 'apolloServerUserFieldResolver',
    );
    resolver = key ? (context as Record<symbol, Resolver>)[key]! : defaultFieldResolver;
    fieldResolvers.set(context, resolver);
  }
  return resolver;
}
