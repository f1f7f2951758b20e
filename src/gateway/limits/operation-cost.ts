import {
  type DocumentNode,
  type FieldNode,
  getNamedType,
  getNullableType,
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLSchema,
  isListType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionSetNode,
  TypeMetaFieldDef,
  valueFromASTUntyped,
} from 'graphql';
import { fragmentsOf } from './document-shape.ts';
import { type Limits, pastLimit } from './limits.ts';

export type Variables = Readonly<Record<string, unknown>>;

const SIZE_ARGUMENTS = ['first', 'last', 'limit', 'representations'];
const ASSUMED_LIST_SIZE = 10;

/**
 * Estimates the values in one object of the result. `pageSize` sizes the lists of a connection, whose `first` is one
 * level up.
 */
type Estimate = (variables: Variables, pageSize: number | undefined) => number;

/** Prepares, for a valid operation, the check that each request's variables keep it within the limits. */
export function costCheck(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  limits: Limits,
): (variables: Variables) => void {
  const fragments = fragmentsOf(document);
  const defaults = variableDefaults(operation);

  function estimateSelections({ selections }: SelectionSetNode, parent: GraphQLCompositeType): Estimate {
    const parts = selections.map((selection) => {
      if (selection.kind === Kind.FIELD) return estimateField(selection, parent);
      const { typeCondition, selectionSet } =
        selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value)!;
      const type = typeCondition
        ? (schema.getType(typeCondition.name.value) as GraphQLCompositeType)
        : parent;
      return estimateSelections(selectionSet, type);
    });
    return (variables, pageSize) => {
      let total = 0;
      for (const part of parts) total += part(variables, pageSize);
      return total;
    };
  }

  function estimateField(node: FieldNode, parent: GraphQLCompositeType): Estimate {
    if (!node.selectionSet) return oneValue;
    const field = fieldOf(parent, node.name.value);
    const inner = estimateSelections(node.selectionSet, getNamedType(field.type) as GraphQLCompositeType);
    const sizeOf = statedSize(node, field);
    if (!isListType(getNullableType(field.type)))
      return (variables) => 1 + inner(variables, sizeOf(variables));
    return (variables, pageSize) =>
      1 + (sizeOf(variables) ?? pageSize ?? ASSUMED_LIST_SIZE) * (1 + inner(variables, undefined));
  }

  function statedSize(node: FieldNode, field: Field): (variables: Variables) => number | undefined {
    const sizing = field.args
      .filter(({ name }) => SIZE_ARGUMENTS.includes(name))
      .map(({ name, defaultValue }) => {
        const given = node.arguments?.find((argument) => argument.name.value === name)?.value;
        if (given?.kind !== Kind.VARIABLE)
          return { name, fixed: given ? valueFromASTUntyped(given) : defaultValue };
        return { name, variable: given.name.value, fixed: defaults[given.name.value] ?? defaultValue };
      });
    return (variables) => {
      let largest: number | undefined;
      for (const { name, variable, fixed } of sizing) {
        const value = (variable === undefined ? undefined : variables[variable]) ?? fixed;
        const size = Array.isArray(value) ? value.length : typeof value === 'bigint' ? Number(value) : value;
        if (typeof size !== 'number' || size < 0) continue;
        if (size > limits.listSize) throw pastLimit('listSize', `${name} is above ${limits.listSize}`, name);
        largest = Math.max(largest ?? 0, size);
      }
      return largest;
    };
  }

  const estimate = estimateSelections(operation.selectionSet, schema.getRootType(operation.operation)!);
  return (variables) => {
    const cost = estimate(variables, undefined);
    if (cost > limits.cost)
      throw pastLimit('cost', `The answer could hold ${cost} values, above ${limits.cost}`);
  };
}

function variableDefaults({ variableDefinitions = [] }: OperationDefinitionNode): Variables {
  return Object.fromEntries(
    variableDefinitions.map(({ variable, defaultValue }) => [
      variable.name.value,
      defaultValue && valueFromASTUntyped(defaultValue),
    ]),
  );
}

type Field = GraphQLField<unknown, unknown>;

const oneValue: Estimate = () => 1;

function fieldOf(parent: GraphQLCompositeType, name: string): Field {
  if (name === '__schema') return SchemaMetaFieldDef;
  if (name === '__type') return TypeMetaFieldDef;
  return (parent as GraphQLObjectType).getFields()[name]!;
}
