import type { ValueNode } from 'graphql';
import { graphql } from './load-graphql.ts';

/** The limit of 1,000 digits is far beyond 64 bits, and still cheap to parse. */
const WHOLE_NUMBER = /^-?\d{1,1000}$/;

/** Parses a whole number: as a number where that is exact, or else as a bigint. Returns undefined for other text. */
export function wholeNumberIn(text: string): number | bigint | undefined {
  if (!WHOLE_NUMBER.test(text)) return undefined;
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

/** Returns the value of a GraphQL literal as graphql-js would, except that no integer is rounded. */
export function literalValue(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  const { Kind } = graphql();
  if (node.kind === Kind.INT) return wholeNumberIn(node.value) ?? Number(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => literalValue(item, variables));
  if (node.kind !== Kind.OBJECT) return graphql().valueFromASTUntyped(node, variables);
  return Object.fromEntries(
    node.fields.map(({ name, value }) => [name.value, literalValue(value, variables)]),
  );
}
