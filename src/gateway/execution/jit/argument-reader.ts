import {
  type FieldNode,
  getArgumentValues,
  getNullableType,
  type GraphQLField,
  Kind,
  specifiedScalarTypes,
  valueFromAST,
} from 'graphql';
import type { Variables } from '../../limits/operation-cost.ts';

type Field = GraphQLField<unknown, unknown>;
type Arguments = Record<string, unknown>;

const STANDARD_SCALARS = new Set(specifiedScalarTypes.map(({ name }) => name));

/** An argument's value is either a variable's, or a primitive that is the same in every request. */
interface Argument {
  readonly name: string;
  readonly variable?: string;
  readonly value?: unknown;
}

/**
 * Gives what `getArgumentValues` gives, which costs as much as a small resolver. Where each argument is a bare variable
 * or a constant, they are looked up only once. Anything else, such as a variable without a value, is left to graphql-js.
 */
export function argumentReader(field: Field): (node: FieldNode, variables: Variables) => Arguments {
  const known = new WeakMap<FieldNode, readonly Argument[] | null>();
  return (node, variables) => {
    let simple = known.get(node);
    if (simple === undefined) known.set(node, (simple = simpleArguments(field, node)));
    return (simple && valuesOf(simple, variables)) ?? getArgumentValues(field, node, variables);
  };
}

function simpleArguments(field: Field, node: FieldNode): Argument[] | null {
  const simple: Argument[] = [];
  for (const { name, type, defaultValue } of field.args) {
    const given = node.arguments?.find((argument) => argument.name.value === name)?.value;
    if (given?.kind === Kind.VARIABLE) simple.push({ name, variable: given.name.value });
    else if (given || defaultValue !== undefined) {
      // A list or an object must be each call's own, and a custom scalar's parser may give something new each time.
      if (!STANDARD_SCALARS.has(String(getNullableType(type)))) return null;
      simple.push({ name, value: given ? valueFromAST(given, type) : defaultValue });
    }
  }
  return simple;
}

function valuesOf(simple: readonly Argument[], variables: Variables): Arguments | undefined {
  const values: Arguments = {};
  for (const { name, variable, value } of simple) {
    const given =
      variable === undefined ? value : Object.hasOwn(variables, variable) ? variables[variable] : null;
    if (given == null) return undefined;
    values[name] = given;
  }
  return values;
}
