import { GraphQLError, GraphQLScalarType, Kind, type ValueNode, valueFromASTUntyped } from 'graphql';

/** Far beyond 64 bits, and short enough that reading it costs nothing. */
const WHOLE_NUMBER = /^-?\d{1,100}$/;

/** A number where that is exact. Beyond, it is a bigint inside and a string of digits to clients. */
export function bigIntScalar(name: string): GraphQLScalarType {
  const parseValue = (value: unknown): number | bigint => {
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return value as number | bigint;
    if (typeof value === 'string' && WHOLE_NUMBER.test(value)) return exactly(value);
    throw new GraphQLError(
      `${name} must be a whole number, given as a string of digits when it is beyond 2^53.`,
    );
  };
  return new GraphQLScalarType({
    name,
    parseValue,
    parseLiteral: (node) =>
      parseValue(node.kind === Kind.INT || node.kind === Kind.STRING ? node.value : undefined),
    serialize: (value) => withoutBigInts(parseValue(value)),
  });
}

export function jsonScalar(name: string): GraphQLScalarType {
  return new GraphQLScalarType({
    name,
    serialize: withoutBigInts,
    parseValue: (value) => value,
    parseLiteral: literalValue,
  });
}

function exactly(digits: string): number | bigint {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

function literalValue(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  if (node.kind === Kind.INT && WHOLE_NUMBER.test(node.value)) return exactly(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => literalValue(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables);
  return Object.fromEntries(
    node.fields.map(({ name, value }) => [name.value, literalValue(value, variables)]),
  );
}

function withoutBigInts(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return value.map(withoutBigInts);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, withoutBigInts(member)]));
}
