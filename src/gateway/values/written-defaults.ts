import {
  __InputValue,
  astFromValue,
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLSchema,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  print,
  validateSchema,
  valueFromAST,
} from 'graphql';
import { copyData } from '../../core/values/plain-data.ts';

type Input = GraphQLArgument | GraphQLInputField;

/**
 * Each request gets a default as if it had sent that literal. graphql-js reads defaults before the scalars are in
 * place, which rounds long integers, and hands all requests one list or object, which a resolver may change.
 */
export function useDefaultsAsWritten(schema: GraphQLSchema): void {
  for (const input of inputsWithDefaults(schema)) {
    const { astNode, type, defaultValue } = input;
    // Read at the first use, as an object's default takes in those of its fields.
    let value: unknown;
    const get = (): unknown =>
      copyData((value ??= valueFromAST(astNode!.defaultValue, type) ?? defaultValue));
    Object.defineProperty(input, 'defaultValue', { get });
  }
  __InputValue.getFields().defaultValue!.resolve = (input: Input) => printed(input) ?? written(input);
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

function printed({ type, defaultValue }: Input): string | undefined {
  try {
    const literal = astFromValue(defaultValue, type);
    return literal ? print(literal) : undefined;
  } catch {
    return undefined;
  }
}

function written({ astNode }: Input): string | undefined {
  return astNode?.defaultValue && print(astNode.defaultValue);
}

export function inputsWithDefaults(schema: GraphQLSchema): Input[] {
  const inputs = Object.values(schema.getTypeMap()).flatMap((type): Input[] => {
    if (isInputObjectType(type)) return Object.values(type.getFields());
    if (!isObjectType(type) && !isInterfaceType(type)) return [];
    return Object.values(type.getFields()).flatMap(({ args }) => args);
  });
  return [...inputs, ...schema.getDirectives().flatMap(({ args }) => args)].filter(written);
}
