import type { GraphQLScalarType } from 'graphql';
import { graphql } from '../../../core/values/load-graphql.ts';
import { literalValue, wholeNumberIn } from '../../../core/values/literal-value.ts';
import { isPlainObject } from '../../../core/values/plain-data.ts';

/**
 * A scalar for integers of any size. A safe integer is a number. A larger one is a bigint in resolvers, and a string of
 * digits to clients.
 */
export function bigIntScalar(name: string): GraphQLScalarType {
  const { Kind } = graphql();
  const parseValue = (value: unknown): number | bigint => {
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return value as number | bigint;
    const whole = typeof value === 'string' ? wholeNumberIn(value) : undefined;
    if (whole !== undefined) return whole;
    throw new (graphql().GraphQLError)(
      `${name} must be a whole number, given as a string of digits when it is beyond 2^53.`,
    );
  };
  return new (graphql().GraphQLScalarType)({
    name,
    parseValue,
    parseLiteral: (node) =>
      parseValue(node.kind === Kind.INT || node.kind === Kind.STRING ? node.value : undefined),
    serialize: (value) => withoutBigInts(parseValue(value)),
  });
}

export function jsonScalar(name: string): GraphQLScalarType {
  return new (graphql().GraphQLScalarType)({
    name,
    serialize: withoutBigInts,
    parseValue: (value) => value,
    parseLiteral: literalValue,
  });
}

function withoutBigInts(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return value.map(withoutBigInts);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, withoutBigInts(member)]));
}
