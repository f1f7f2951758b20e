import { astFromArg } from '@graphql-tools/utils';
import {
  __InputValue,
  astFromValue,
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLSchema,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  isSpecifiedDirective,
  print,
  validateSchema,
  valueFromAST,
} from 'graphql';
import { copyData } from '../../core/values/plain-data.ts';
import { ownTypes } from '../schema/copy-schema.ts';

type Input = GraphQLArgument | GraphQLInputField;

export type ReadDefault = (input: Input) => unknown;

/** graphql-js reads an SDL's defaults before the scalars are in place, which rounds long integers. */
export const readAsWritten: ReadDefault = ({ astNode, type }) => valueFromAST(astNode?.defaultValue, type);

const withUnprintableDefaults = new WeakSet<GraphQLSchema>();

/** graphql-js hands all requests one default list or object, which a resolver may change. This gives each its own. */
export function copyDefaultsOnUse(copy: GraphQLSchema, read?: ReadDefault): void {
  const inputs = inputsWithDefaults(copy);
  for (const input of inputs) {
    const { defaultValue } = input;
    // It is read at the first use, as an object's default takes in those of its fields.
    let value: unknown;
    const get = (): unknown => copyData((value ??= read?.(input) ?? defaultValue));
    Object.defineProperty(input, 'defaultValue', { get });
  }
  if (inputs.some((input) => printed(input) === undefined)) withUnprintableDefaults.add(copy);
}

/** Lets code that prints the schema go on. graphql-js fails on a bigint, and on a custom scalar's list or object. */
export function withPrintableDefaults<T>(schema: GraphQLSchema, work: () => T): T {
  // graphql-js caches this validation. It must come first, because an argument whose default is hidden might look
  // required.
  validateSchema(schema);
  const hidden = inputsWithDefaults(schema).filter((input) => printed(input) === undefined);
  const before = hidden.map((input) => Object.getOwnPropertyDescriptors(input));
  for (const input of hidden) Object.defineProperty(input, 'defaultValue', { value: undefined });
  try {
    return work();
  } finally {
    hidden.forEach((input, index) => Object.defineProperties(input, before[index]!));
  }
}

/**
 * Lets introspection show the defaults that graphql-js can't print. Its resolver belongs to the whole process, so it
 * is replaced only during this synchronous call, in which introspection runs to its end.
 */
export function introspectingDefaults<T>(schema: GraphQLSchema, execute: () => T): T {
  if (!withUnprintableDefaults.has(schema)) return execute();
  const field = __InputValue.getFields().defaultValue!;
  const { resolve } = field;
  field.resolve = (input: Input) => printed(input) ?? literalOf(schema, input);
  try {
    return execute();
  } finally {
    field.resolve = resolve;
  }
}

function printed({ type, defaultValue }: Input): string | undefined {
  try {
    const literal = astFromValue(defaultValue, type);
    return literal ? print(literal) : undefined;
  } catch {
    return undefined;
  }
}

/** The default as its SDL has it, or as an SDL would have it if the schema was made in code. */
export function literalOf(schema: GraphQLSchema, input: Input): string | undefined {
  const literal = input.astNode?.defaultValue ?? astFromArg(input as GraphQLArgument, schema).defaultValue;
  // An exact scalar serializes a bigint as a JSON.rawJSON object.
  return literal && print(literal).replaceAll(/\{rawJSON: "(-?\d+)"\}/g, '$1');
}

export function inputsWithDefaults(schema: GraphQLSchema): Input[] {
  const inputs = ownTypes(schema).flatMap((type): Input[] => {
    if (isInputObjectType(type)) return Object.values(type.getFields());
    if (!isObjectType(type) && !isInterfaceType(type)) return [];
    return Object.values(type.getFields()).flatMap(({ args }) => args);
  });
  const directives = schema.getDirectives().filter((directive) => !isSpecifiedDirective(directive));
  return [...inputs, ...directives.flatMap(({ args }) => args)].filter(
    ({ astNode, defaultValue }) => astNode?.defaultValue ?? defaultValue !== undefined,
  );
}
