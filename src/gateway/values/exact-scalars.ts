import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  GraphQLBoolean,
  GraphQLError,
  type GraphQLField,
  type GraphQLFieldResolver,
  GraphQLFloat,
  GraphQLID,
  GraphQLInt,
  type GraphQLOutputType,
  GraphQLScalarType,
  type GraphQLScalarTypeConfig,
  type GraphQLSchema,
  GraphQLString,
  isListType,
  isObjectType,
  Kind,
} from 'graphql';
import { literalValue } from '../../core/values/literal-value.ts';
import { copySchema, ownTypes } from '../schema/copy-schema.ts';
import { encodable } from './encodable.ts';
import { isIterable, isThenable } from './resolved-values.ts';

type Convert = (value: unknown) => unknown;
type Resolver = GraphQLFieldResolver<unknown, unknown>;

const DEFAULT_PARSE_LITERAL = String(new GraphQLScalarType({ name: 'Plain' }).parseLiteral);

/**
 * Returns a copy of the schema that rounds no integer. A bigint is sent with all its digits, and a client's integer that
 * a number would round reaches resolvers as a bigint, or as an ID's digits.
 */
export function withExactScalars(schema: GraphQLSchema): GraphQLSchema {
  return convertBigints(replaceScalars(schema));
}

/** graphql 16's own scalars refuse a bigint. They belong to the whole process, so the copy gets others of their names. */
export function replaceScalars(schema: GraphQLSchema): GraphQLSchema {
  return copySchema(schema, (type) =>
    SHARED_SCALARS.has(type) ? type : new GraphQLScalarType({ ...type.toConfig(), ...exactMethods(type) }),
  );
}

function exactMethods(type: GraphQLScalarType): Partial<GraphQLScalarTypeConfig<unknown, unknown>> {
  const serialize: Convert = type.serialize.bind(type);
  const parseValue: Convert = type.parseValue.bind(type);
  const parseLiteral = type.parseLiteral.bind(type);
  if (type === GraphQLID)
    return { serialize: (value) => serialize(asText(value)), parseValue: (value) => parseValue(asId(value)) };
  if (type === GraphQLInt)
    return {
      serialize: (value) => serialize(asNumber(value)),
      parseValue: (value) => parseValue(asNumber(value)),
    };
  if (type === GraphQLFloat) {
    const parseFloat: Convert = (value) => (typeof value === 'bigint' ? asFloat(value) : parseValue(value));
    return {
      serialize: (value) => (typeof value === 'bigint' ? encodable(asFloat(value)) : serialize(value)),
      parseValue: parseFloat,
      parseLiteral: (node) => (node.kind === Kind.INT ? parseFloat(literalValue(node)) : parseLiteral(node)),
    };
  }
  return {
    // A value that JSON can't hold fails here, and so fails its own field alone.
    serialize: (value) => encodable(sendable(type, serialize(value))),
    parseValue,
    parseLiteral:
      String(type.parseLiteral) === DEFAULT_PARSE_LITERAL
        ? (node, variables) => parseValue(literalValue(node, variables))
        : parseLiteral,
  };
}

const asText: Convert = (value) => (typeof value === 'bigint' ? String(value) : value);
const asNumber: Convert = (value) => (typeof value === 'bigint' ? Number(value) : value);

/** Introspection uses these two, so no schema can hold others of their names. A bigint is converted before they see it. */
const SHARED_SCALARS = new Map<unknown, Convert>([
  [GraphQLString, asText],
  [GraphQLBoolean, asNumber],
]);

/** graphql-jit takes serializers by name, so a compiled operation needs no converting resolvers. */
export const SHARED_SERIALIZERS: Record<string, Convert> = {
  String: (value) => GraphQLString.serialize(asText(value)),
  Boolean: (value) => GraphQLBoolean.serialize(asNumber(value)),
};

const unconverted = new WeakMap<Resolver, Resolver | undefined>();

/** Wraps the resolver of each field of a shared scalar. It changes the schema, which must be a copy. */
export function convertBigints(copy: GraphQLSchema): GraphQLSchema {
  for (const type of ownTypes(copy).filter(isObjectType)) {
    for (const field of Object.values(type.getFields())) {
      if (!SHARED_SCALARS.has(getNamedType(field.type))) continue;
      const convert = resultConverter(field.type);
      const resolve = field.resolve ?? defaultFieldResolver;
      const converting: Resolver = (source, args, context, info) => {
        const value = resolve(source, args, context, info);
        // Nearly every value ends here, which saves a few percent of a large query that is not compiled.
        return typeof value === 'string' || typeof value === 'boolean' ? value : convert(value);
      };
      unconverted.set(converting, field.resolve);
      field.resolve = converting;
    }
  }
  return copy;
}

/** The field's resolver as it was before `convertBigints`. */
export function unconvertedResolver({ resolve }: GraphQLField<unknown, unknown>): Resolver | undefined {
  return resolve && unconverted.has(resolve) ? unconverted.get(resolve) : resolve;
}

const BUILT_IN_SCALARS = new Map<unknown, Convert>([
  ...SHARED_SCALARS,
  [GraphQLID, asText],
  [GraphQLInt, asNumber],
  // A bigint that a number would round is left for graphql to refuse.
  [GraphQLFloat, (value) => (typeof value === 'bigint' ? asFloat(value) : value)],
]);

/** Converts the bigints in a resolver's result to what graphql's own scalars accept, and each thenable to a promise. */
export function resultConverter(declared: GraphQLOutputType): Convert {
  const type = getNullableType(declared);
  const item = isListType(type) ? resultConverter(type.ofType) : undefined;
  const convert: Convert | undefined = item
    ? (list) => (isIterable(list) ? Array.from(list, item) : list)
    : BUILT_IN_SCALARS.get(type);
  if (!convert) return (value) => (isThenable(value) ? Promise.resolve(value) : value);
  return (value) => (isThenable(value) ? Promise.resolve(value).then(convert) : convert(value));
}

/** JSON.stringify would leave the field out, or make it null, with no error. */
function sendable({ name }: GraphQLScalarType, value: unknown): unknown {
  const lost =
    typeof value === 'number'
      ? !Number.isFinite(value)
      : typeof value === 'function' || typeof value === 'symbol';
  if (lost) throw new TypeError(`${name} gave a ${typeof value} that JSON cannot hold.`);
  return value;
}

function asId(value: unknown): unknown {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return asText(value);
  throw new GraphQLError('ID cannot represent a number that may have been rounded. Send it as a string.');
}

/** A number wherever that is written with the same digits, as any that a JavaScript client sends is. */
function asFloat(value: bigint): number | bigint {
  return String(Number(value)) === String(value) ? Number(value) : value;
}
