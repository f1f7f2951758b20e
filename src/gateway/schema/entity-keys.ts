import { getDirective } from '@graphql-tools/utils';
import {
  coerceInputValue,
  type FieldNode,
  getNamedType,
  getNullableType,
  type GraphQLInterfaceType,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLOutputType,
  type GraphQLSchema,
  isInterfaceType,
  isLeafType,
  isListType,
  isNonNullType,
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

interface KeyReader {
  readonly isIn: (given: Reference) => boolean;
  readonly read: (given: Reference) => Reference;
}

/** The `fields` of each `@key` by which this subgraph can look the type up. */
function resolvableKeys(schema: GraphQLSchema, type: EntityType): string[] {
  const keys = getDirective(schema, type, federationName(schema, 'key')) ?? [];
  return keys.filter(({ resolvable }) => resolvable !== false).map(({ fields }) => String(fields));
}

export function hasKey(schema: GraphQLSchema, type: GraphQLNamedType): boolean {
  return getDirective(schema, type, federationName(schema, 'key')) !== undefined;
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
  const readers = keys.map((fields) => keyReader(type, parseKey(type, fields)));
  return (given) => {
    if (!readers.some(({ isIn }) => isIn(given))) {
      throw badInput('representations', `must give a key of ${type.name}: ${keys.join(', or ')}`);
    }
    return readers.reduce((reference, { read }) => read(reference), given);
  };
}

function parseKey(type: EntityType, fields: string): SelectionSetNode {
  try {
    return (parse(`{${fields}}`).definitions[0] as OperationDefinitionNode).selectionSet;
  } catch (cause) {
    throw new StartupError(`The @key of ${type.name} must list fields, but is "${fields}".`, [], { cause });
  }
}

function keyReader(type: EntityType, { selections }: SelectionSetNode): KeyReader {
  const fields = selections
    .filter((selection) => selection.kind === Kind.FIELD)
    .map((field) => ({ name: field.name.value, read: valueReader(type, field) }));
  return {
    isIn: (given) => fields.every(({ name }) => given[name] !== undefined),
    read(given) {
      const reference = { ...given };
      for (const { name, read } of fields) if (given[name] !== undefined) reference[name] = read(given[name]);
      return reference;
    },
  };
}

function valueReader(
  owner: EntityType,
  { name: { value: name }, selectionSet }: FieldNode,
): (value: unknown) => unknown {
  const declared = owner.getFields()[name]?.type;
  if (!declared) throw new StartupError(`A @key names ${owner.name}.${name}, which is not in the schema.`);
  const named = getNamedType(declared);
  const nested =
    selectionSet && !isLeafType(named) ? keyReader(named as EntityType, selectionSet) : undefined;
  // As in any subgraph, enums and custom scalars stay as the router sent them.
  const isCoerced = isSpecifiedScalarType(named);
  const refuse = (): never => {
    throw badInput(name, `must fit the type ${declared.toString()} in a key of ${owner.name}`);
  };

  function read(value: unknown, type: GraphQLOutputType): unknown {
    if (value === null) return isNonNullType(type) ? refuse() : null;
    const nullable = getNullableType(type);
    if (isListType(nullable))
      return Array.isArray(value) ? value.map((item) => read(item, nullable.ofType)) : refuse();
    if (!isLeafType(named))
      return nested?.isIn(value as Reference) ? nested.read(value as Reference) : refuse();
    const coerced = coerceInputValue(value, named, refuse);
    return isCoerced ? coerced : value;
  }
  return (value) => read(value, declared);
}
