import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLOutputType,
  type GraphQLResolveInfo,
  GraphQLScalarType,
  GraphQLSchema,
  isListType,
  isObjectType,
  isSpecifiedScalarType,
} from 'graphql';
import { copySchema, ownTypes } from '../../schema/copy-schema.ts';
import { unconvertedResolver } from '../../values/exact-scalars.ts';
import { isIterable, isThenable } from '../../values/resolved-values.ts';
import { argumentReader } from './argument-reader.ts';
import { asError, isProperty, leafReader, Leaves, type ReadLeaves } from './leaf-reader.ts';

type Resolver = GraphQLFieldResolver<unknown, unknown>;

const NO_INDEXES: readonly number[] = [];

/** graphql-jit is told that every variable has this type, so that it passes on the value that graphql-js has coerced. */
export const COERCED = new GraphQLScalarType({ name: '__Coerced' });

/**
 * A copy of the schema on which graphql-jit answers as graphql-js does. As it comes, it
 * - has its own reading of arguments and variables, which loses a variable inside a custom scalar's literal;
 * - reads a field without a resolver as a bare property: it calls no method, awaits no promise, and never answers
 *   when a getter or an iterator throws;
 * - puts the null for a list's rejected item at the end of the list, not in the item's place;
 * - lets a scalar serialize to null without an error, and keeps only the message of an error that it throws.
 *
 * With `readsAhead`, an object's properties are read by the field that gives it, and have no resolvers.
 */
export function adaptForJit(schema: GraphQLSchema, readsAhead: boolean): GraphQLSchema {
  const adapted = copySchema(schema, (type) =>
    isSpecifiedScalarType(type)
      ? type
      : new GraphQLScalarType({ ...type.toConfig(), serialize: (value) => serializeForJit(type, value) }),
  );
  for (const owner of ownTypes(schema).filter(isObjectType)) {
    const fields = (adapted.getType(owner.name) as GraphQLObjectType).getFields();
    for (const own of Object.values(owner.getFields())) {
      const isReadAhead = readsAhead && isProperty(schema, owner, own);
      const resolve = isReadAhead ? undefined : resolverForJit(schema, own, readsAhead);
      Object.assign(fields[own.name]!, { args: [], resolve });
    }
  }
  const config = adapted.toConfig();
  return new GraphQLSchema({ ...config, types: [...config.types, COERCED] });
}

function resolverForJit(
  schema: GraphQLSchema,
  own: GraphQLField<unknown, unknown>,
  readsAhead: boolean,
): Resolver {
  const resolveOwn = withOwnArguments(own);
  const type = getNamedType(own.type);
  const complete = completer(
    own.type,
    readsAhead && isObjectType(type) ? leafReader(schema, type) : undefined,
  );
  return (source, args, context, info) => {
    const value = resolveOwn(Leaves.sourceOf(source), args, context, info);
    if (!complete) return value;
    if (value instanceof Promise) return new Completion(value, complete, context, info);
    return complete(value, context, info, NO_INDEXES);
  };
}

/**
 * Stands for `promise.then(complete)`, and saves that second promise for each item of a list. Only graphql-jit sees it,
 * which calls `then` once and ignores the result.
 */
class Completion {
  readonly #promise: Promise<unknown>;
  readonly #complete: ReadLeaves;
  readonly #context: unknown;
  readonly #info: GraphQLResolveInfo;

  constructor(promise: Promise<unknown>, complete: ReadLeaves, context: unknown, info: GraphQLResolveInfo) {
    this.#promise = promise;
    this.#complete = complete;
    this.#context = context;
    this.#info = info;
  }

  // oxlint-disable-next-line unicorn/no-thenable
  then(resolve: (value: unknown) => void, reject: (error: unknown) => void): void {
    this.#promise.then((value) => {
      let completed: unknown;
      try {
        completed = this.#complete(value, this.#context, this.#info, NO_INDEXES);
      } catch (error) {
        return reject(error);
      }
      if (isThenable(completed)) completed.then(resolve, reject);
      else resolve(completed);
    }, reject);
  }
}

function withOwnArguments(field: GraphQLField<unknown, unknown>): Resolver {
  const resolve = unconvertedResolver(field) ?? defaultFieldResolver;
  if (field.args.length === 0) return resolve;
  const readArguments = argumentReader(field);
  return (source, _, context, info) =>
    resolve(source, readArguments(info.fieldNodes[0]!, info.variableValues), context, info);
}

function serializeForJit(type: GraphQLScalarType, value: unknown): unknown {
  try {
    // graphql-jit raises an error for undefined but not for null, where graphql-js raises one for both.
    return type.serialize(value) ?? undefined;
  } catch (error) {
    throw Object.assign(new Error(), { message: error });
  }
}

/**
 * Prepares a resolver's value for graphql-jit. It reads each object's leaves, and turns a list into an array whose
 * items never reject, because graphql-jit handles an error in the right position only if it is a value.
 */
function completer(type: GraphQLOutputType, readLeaves: ReadLeaves | undefined): ReadLeaves | undefined {
  const listType = getNullableType(type);
  const completeValue = isListType(listType)
    ? listCompleter(completer(listType.ofType, readLeaves))
    : readLeaves;
  if (!completeValue) return undefined;
  return (value, context, info, indexes) =>
    isThenable(value)
      ? value.then((later) => completeValue(later, context, info, indexes))
      : completeValue(value, context, info, indexes);
}

function listCompleter(completeInner: ReadLeaves | undefined): ReadLeaves {
  function completeItem(
    item: unknown,
    context: unknown,
    info: GraphQLResolveInfo,
    indexes: readonly number[],
  ): unknown {
    try {
      const completed = completeInner ? completeInner(item, context, info, indexes) : item;
      return isThenable(completed) ? completed.then(undefined, asError) : completed;
    } catch (thrown) {
      return asError(thrown);
    }
  }

  return (list, context, info, indexes) => {
    if (Array.isArray(list) && !completeInner && !list.some(isThenable)) return list;
    if (!isIterable(list)) return list;
    const completed: unknown[] = [];
    for (const item of list)
      completed.push(
        completeItem(
          item,
          context,
          info,
          indexes.length === 0 ? [completed.length] : [...indexes, completed.length],
        ),
      );
    return completed;
  };
}
