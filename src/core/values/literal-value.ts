import { Kind, type ValueNode, valueFromASTUntyped } from 'graphql';

/** Far beyond 64 bits, and short enough that reading it costs nothing. */
const WHOLE_NUMBER = /^-?\d{1,1000}$/;

/** A number where that is exact, and else a bigint. Undefined for text that is no whole number. */
export function wholeNumberIn(text: string): number | bigint | undefined {
  if (!WHOLE_NUMBER.test(text)) return undefined;
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

/** What a literal in a GraphQL document says, as graphql-js reads it but with no integer rounded. */
export function literalValue(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  if (node.kind === Kind.INT) return wholeNumberIn(node.value) ?? Number(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => literalValue(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables);
  return Object.fromEntries(
    node.fields.map(({ name, value }) => [name.value, literalValue(value, variables)]),
  );
}
