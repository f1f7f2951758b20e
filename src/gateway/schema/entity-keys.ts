import { getDirective } from '@graphql-tools/utils';
import {
  coerceInputValue,
  type FieldNode,
  getNamedType,
  type GraphQLInputType,
  type GraphQLInterfaceType,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isSpecifiedScalarType,
  Kind,
  type OperationDefinitionNode,
  parse,
  type SelectionSetNode,
} from 'graphql';
import { badInput } from '../../core/breakwater-error.ts';
import { StartupError } from '../../core/startup-error.ts';
import { federationName } from './federation-link.ts';

export type EntityType = GraphQLObjectType | GraphQLInterfaceType;
export type Reference = Record<string, unknown>;

/** The `fields` of each `@key` by which this subgraph can look the type up. */
function resolvableKeys(schema: GraphQLSchema, type: EntityType): string[] {
  const keys = getDirective(schema, type, federationName(schema, 'key')) ?? [];
  return keys.filter(({ resolvable }) => resolvable !== false).map(({ fields }) => String(fields));
}

export function isEntity(schema: GraphQLSchema, type: GraphQLNamedType): type is EntityType {
  return (isObjectType(type) || isInterfaceType(type)) && resolvableKeys(schema, type).length > 0;
}

/**
 * GraphQL checks nothing inside a representation. This gives a key's values the checks of an argument, so that
 * `{ id: { $ne: null } }` never reaches a query.
 */
export function referenceReader(schema: GraphQLSchema, type: EntityType): (given: Reference) => Reference {
  const keys = resolvableKeys(schema, type);
  const selections = keys.map((fields) => parseKey(type, fields));
  const readers = selections.map((selection) => keyReader(type, selection));
  const names = selections.map((selection) => fieldsOf(selection).map(({ name }) => name.value));
  return (given) => {
    if (!names.some((key) => key.every((name) => given[name] !== undefined))) {
      throw badInput('representations', `must give a key of ${type.name}: ${keys.join(', or ')}`);
    }
    return readers.reduce((reference, read) => read(reference), given);
  };
}

function parseKey(type: EntityType, fields: string): SelectionSetNode {
  try {
    return (parse(`{${fields}}`).definitions[0] as OperationDefinitionNode).selectionSet;
  } catch (cause) {
    throw new StartupError(`The @key of ${type.name} must list fields, but is "${fields}".`, [], { cause });
  }
}

function fieldsOf({ selections }: SelectionSetNode): FieldNode[] {
  return selections.filter((selection) => selection.kind === Kind.FIELD);
}

function keyReader(type: EntityType, key: SelectionSetNode): (given: Reference) => Reference {
  const fields = fieldsOf(key).map(({ name: { value: name }, selectionSet }) => {
    const fieldType = type.getFields()[name]?.type;
    if (!fieldType) throw new StartupError(`A @key names ${type.name}.${name}, which is not in the schema.`);
    const named = getNamedType(fieldType);
    const readNested = selectionSet && !isLeafType(named) && keyReader(named as EntityType, selectionSet);
    const refuse = (): never => {
      throw badInput(name, `must be a ${fieldType.toString()} in a key of ${type.name}`);
    };
    const read = (value: unknown): unknown => {
      if (isLeafType(named)) {
        const coerced = coerceInputValue(value, fieldType as GraphQLInputType, refuse);
        // As in any subgraph, enums and custom scalars stay as the router sent them.
        return isSpecifiedScalarType(named) ? coerced : value;
      }
      if (Array.isArray(value)) return value.map(read);
      if (typeof value !== 'object' || !readNested) return refuse();
      return value && readNested(value as Reference);
    };
    return { name, read };
  });
  return (given) => {
    const reference = { ...given };
    for (const { name, read } of fields) if (given[name] !== undefined) reference[name] = read(given[name]);
    return reference;
  };
}
