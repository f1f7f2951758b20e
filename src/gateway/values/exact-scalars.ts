import {
  GraphQLBoolean,
  GraphQLError,
  GraphQLFloat,
  GraphQLID,
  GraphQLInt,
  GraphQLScalarType,
  type GraphQLSchema,
  GraphQLString,
  isScalarType,
  Kind,
} from 'graphql';
import { literalValue } from '../../core/values/literal-value.ts';
import { encodable } from './encodable.ts';

// graphql 16's own scalars refuse a bigint, and a schema can't hold others of their names. So they are extended in
// place, once for the process.

type Convert = (value: unknown) => unknown;

const sending = new WeakSet<GraphQLScalarType>();
const receiving = new WeakSet<GraphQLScalarType>();
const DEFAULT_PARSE_LITERAL = String(new GraphQLScalarType({ name: 'Plain' }).parseLiteral);

/** Every scalar sends a bigint with all its digits, and a value that JSON can't hold fails its own field alone. */
export function sendExactly(schema: GraphQLSchema): void {
  for (const type of newScalars(schema, sending)) {
    const serialize: Convert = type.serialize.bind(type);
    const builtIn = builtInSerializer(type, serialize);
    type.serialize = builtIn
      ? (value) => (typeof value === 'bigint' ? builtIn(value) : serialize(value))
      : (value) => encodable(sendable(type, serialize(value)));
  }
}

function builtInSerializer(
  type: GraphQLScalarType,
  serialize: Convert,
): ((value: bigint) => unknown) | undefined {
  if (type === GraphQLID || type === GraphQLString) return String;
  if (type === GraphQLFloat) return (value) => encodable(asFloat(value));
  return type === GraphQLInt || type === GraphQLBoolean ? (value) => serialize(Number(value)) : undefined;
}

/** JSON.stringify would leave the field out, or make it null, with no error. */
function sendable({ name }: GraphQLScalarType, value: unknown): unknown {
  const lost = typeof value === 'number' ? !Number.isFinite(value) : /^(function|symbol)$/.test(typeof value);
  if (lost) throw new TypeError(`${name} gave a ${typeof value} that JSON cannot hold.`);
  return value;
}

/** A client's integer that a number would round reaches resolvers as a bigint, or as an ID's digits. */
export function receiveExactly(schema: GraphQLSchema): void {
  for (const type of newScalars(schema, receiving)) {
    const parseValue: Convert = type.parseValue.bind(type);
    const parseLiteral = type.parseLiteral.bind(type);
    if (type === GraphQLID) {
      type.parseValue = (value) => parseValue(asId(value));
    } else if (type === GraphQLFloat) {
      type.parseValue = (value) => (typeof value === 'bigint' ? asFloat(value) : parseValue(value));
      type.parseLiteral = (node) =>
        node.kind === Kind.INT ? type.parseValue(literalValue(node)) : parseLiteral(node);
    } else if (type === GraphQLInt) {
      type.parseValue = (value) => parseValue(typeof value === 'bigint' ? Number(value) : value);
    } else if (String(type.parseLiteral) === DEFAULT_PARSE_LITERAL) {
      type.parseLiteral = (node, variables) => parseValue(literalValue(node, variables));
    }
  }
}

function asId(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new GraphQLError('ID cannot represent a number that may have been rounded. Send it as a string.');
}

/** A number wherever that is written with the same digits, as any that a JavaScript client sends is. */
function asFloat(value: bigint): number | bigint {
  return String(Number(value)) === String(value) ? Number(value) : value;
}

function newScalars(schema: GraphQLSchema, seen: WeakSet<GraphQLScalarType>): GraphQLScalarType[] {
  const scalars = Object.values(schema.getTypeMap())
    .filter(isScalarType)
    .filter((type) => !seen.has(type));
  for (const type of scalars) seen.add(type);
  return scalars;
}
