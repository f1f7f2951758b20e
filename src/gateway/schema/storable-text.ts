import {
  getNamedType,
  type GraphQLArgument,
  type GraphQLInputType,
  isEnumType,
  isInputObjectType,
} from 'graphql';
import { badInput } from '../../core/breakwater-error.ts';
import { isPlainObject } from '../../core/values/plain-data.ts';

// An ID is left alone: one that could never be stored is simply an id that doesn't exist.
const WITHOUT_TEXT: readonly string[] = ['ID', 'Int', 'Float', 'Boolean'];

/** PostgreSQL refuses a NUL, and UTF-8 would silently turn a lone surrogate into U+FFFD. */
export function isStorable(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0');
}

/** Refuses text that can't be stored, naming its field; undefined where the arguments hold no text. */
export function textCheck(
  definitions: readonly GraphQLArgument[],
): ((args: Record<string, unknown>) => void) | undefined {
  const withText = definitions.filter(({ type }) => mayHoldText(type));
  if (withText.length === 0) return undefined;
  return (args) => {
    for (const { name, type } of withText) checkValue(args[name], type, name);
  };
}

function mayHoldText(type: GraphQLInputType): boolean {
  const named = getNamedType(type);
  return !isEnumType(named) && !WITHOUT_TEXT.includes(named.name);
}

function checkValue(value: unknown, type: GraphQLInputType, field: string): void {
  if (typeof value === 'string') {
    if (!isStorable(value)) throw badInput(field, 'must not contain a NUL character or a lone surrogate');
  } else if (Array.isArray(value)) {
    for (const item of value) checkValue(item, type, field);
  } else if (isPlainObject(value)) {
    const named = getNamedType(type);
    for (const [name, member] of Object.entries(value)) {
      const definition = isInputObjectType(named) ? named.getFields()[name] : undefined;
      // Without a definition, this is the inside of a scalar such as JSON.
      if (!definition) checkValue([name, member], type, field);
      else if (mayHoldText(definition.type)) checkValue(member, definition.type, name);
    }
  }
}
