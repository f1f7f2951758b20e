import type { GraphQLLeafType, GraphQLScalarType, ValueNode } from 'graphql';
import { graphql } from '../../../core/values/load-graphql.ts';
import { columnScalar, type ScalarKind } from './column-scalar.ts';

const BUILT_IN = { Boolean: 'GraphQLBoolean', Int: 'GraphQLInt', String: 'GraphQLString' } as const;

/** The name of a scalar, or an enum's labels by their names in GraphQL. */
type Values = keyof typeof BUILT_IN | ScalarKind | Readonly<Record<string, string>>;

/** A scalar for the elements of an array column. Any such column may hold more dimensions, and an element is then a list. */
export function elementScalar(name: string, values: Values): GraphQLScalarType {
  const { Kind } = graphql();
  const leaf = leafType(name, values);
  const eachValue = (convert: (value: unknown) => unknown) =>
    function nested(value: unknown): unknown {
      return Array.isArray(value) ? value.map(nested) : value == null ? null : convert(value);
    };
  const parseValue = eachValue((value) => leaf.parseValue(value));
  const parseLiteral = (node: ValueNode): unknown => {
    if (node.kind === Kind.LIST) return node.values.map(parseLiteral);
    if (node.kind === Kind.VARIABLE)
      throw new (graphql().GraphQLError)(`Give a whole ${name} as a variable, not a part of one.`);
    return node.kind === Kind.NULL ? null : leaf.parseLiteral(node, undefined);
  };
  return new (graphql().GraphQLScalarType)({
    name,
    serialize: eachValue((value) => leaf.serialize(value)),
    parseValue,
    parseLiteral,
  });
}

function leafType(name: string, values: Values): GraphQLLeafType {
  if (typeof values === 'string')
    return values in BUILT_IN
      ? graphql()[BUILT_IN[values as keyof typeof BUILT_IN]]
      : columnScalar(values as ScalarKind);
  const members = Object.entries(values).map(([member, value]) => [member, { value }] as const);
  return new (graphql().GraphQLEnumType)({ name, values: Object.fromEntries(members) });
}
