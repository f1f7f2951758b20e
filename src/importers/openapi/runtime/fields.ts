import { graphql } from '../../../core/values/load-graphql.ts';

type Fields = Readonly<Record<string, unknown>>;

/** Resolves a field whose name at the service is not a valid GraphQL name. */
export function field(name: string): (parent: Fields) => unknown {
  return (parent) => (Object.hasOwn(parent, name) ? parent[name] : undefined);
}

export function fieldsExcept(names: readonly string[]): (parent: Fields) => Fields {
  const known = new Set(names);
  return (parent) => Object.fromEntries(Object.entries(parent).filter(([name]) => !known.has(name)));
}

export function trueIfEmpty(answer: unknown): unknown {
  return answer === undefined ? true : answer;
}

interface InputRules {
  /** Maps GraphQL's field names to the service's. */
  readonly rename?: Readonly<Record<string, string>>;
  /** The conversions of the fields that hold nested inputs. */
  readonly convert?: Readonly<Record<string, (input: unknown) => unknown>>;
  /** The field whose own properties are sent beside the other fields. */
  readonly spread?: string;
}

/** Gives an input, or each one in a list, the form that the service expects. */
export function fromInput<Input>(input: Input, rules: InputRules): Input {
  if (Array.isArray(input)) return input.map((item: unknown) => fromInput(item, rules)) as Input;
  if (input == null) return input;
  const { rename, convert, spread } = rules;
  const fields = Object.entries(input)
    .filter(([name]) => name !== spread)
    .map(([name, value]) => [rename?.[name] ?? name, convert?.[name]?.(value) ?? value]);
  const others = spread === undefined ? undefined : (input as Fields)[spread];
  if (others != null && (typeof others !== 'object' || Array.isArray(others))) {
    throw new (graphql().GraphQLError)(`${spread} must be an object.`, {
      extensions: { code: 'BAD_USER_INPUT' },
    });
  }
  return { ...(others as Fields), ...Object.fromEntries(fields) } as Input;
}
