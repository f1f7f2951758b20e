import { MapperKind, mapSchema } from '@graphql-tools/utils';
import {
  defaultFieldResolver,
  getNullableType,
  type GraphQLFieldResolver,
  type GraphQLOutputType,
  GraphQLScalarType,
  type GraphQLSchema,
  isListType,
  isSpecifiedScalarType,
} from 'graphql';

type Resolver = GraphQLFieldResolver<unknown, unknown>;

/**
 * A copy of the schema on which graphql-jit answers as graphql-js does. As it comes, it
 * - reads a field without a resolver as a bare property: it calls no method, awaits no promise, and never answers
 *   when a getter or an iterator throws;
 * - puts the null for a list's rejected item at the end of the list, not in the item's place;
 * - lets a scalar serialize to null without an error.
 */
export function adaptForJit(schema: GraphQLSchema): GraphQLSchema {
  return mapSchema(schema, {
    [MapperKind.OBJECT_FIELD]: (field) => {
      const resolve: Resolver = field.resolve ?? defaultFieldResolver;
      const settle = listSettler(field.type);
      return { ...field, resolve: settle ? (...given) => settle(resolve(...given)) : resolve };
    },
    [MapperKind.SCALAR_TYPE]: (type) => {
      if (isSpecifiedScalarType(type)) return type;
      // For undefined, graphql-jit does raise the error.
      return new GraphQLScalarType({
        ...type.toConfig(),
        serialize: (value) => type.serialize(value) ?? undefined,
      });
    },
  });
}

/** Turns a list into an array whose items never reject: an error as a value is handled in its place. */
function listSettler(type: GraphQLOutputType): ((list: unknown) => unknown) | undefined {
  const listType = getNullableType(type);
  if (!isListType(listType)) return undefined;
  const settleInner = listSettler(listType.ofType);

  function settleItem(item: unknown): unknown {
    try {
      const settled = settleInner ? settleInner(item) : item;
      return isThenable(settled) ? settled.then(undefined, asError) : settled;
    } catch (thrown) {
      return asError(thrown);
    }
  }

  return function settle(list: unknown): unknown {
    if (isThenable(list)) return list.then(settle);
    if (Array.isArray(list) && !settleInner && !list.some(isThenable)) return list;
    const iterable = typeof list === 'object' && list !== null && Symbol.iterator in list;
    return iterable ? Array.from(list as Iterable<unknown>, settleItem) : list;
  };
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error('A list item was rejected.', { cause: thrown });
}
