import {
  type DocumentNode,
  type FieldNode,
  type GraphQLSchema,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  visit,
} from 'graphql';
import { fragmentsOf } from '../limits/document-shape.ts';
import type { Limits } from '../limits/limits.ts';
import { costCheck, type Variables } from '../limits/operation-cost.ts';

/** What is worked out once for a valid operation, and kept for as long as its document is. */
export interface OperationPlan {
  readonly document: DocumentNode;
  readonly operation: OperationDefinitionNode;
  readonly kind: 'query' | 'mutation' | 'subscription';
  /** The schema's name of each root field, by its key in the answer. */
  readonly rootFields: ReadonlyMap<string, string>;
  /** The only root field's name, or `several`. */
  readonly label: string;
  /** Equal for operations with the same root fields. */
  readonly fieldNames: string;
  readonly hasAliases: boolean;
  readonly checkCost: (variables: Variables) => void;
}

export function planOperation(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  limits: Limits,
): OperationPlan {
  const rootFields = rootFieldsOf(document, operation);
  const [first = '__typename'] = rootFields.values();

  let hasAliases = false;
  visit(document, {
    Field({ alias }) {
      if (alias) hasAliases = true;
    },
  });

  return {
    document,
    operation,
    kind: operation.operation,
    rootFields,
    label: rootFields.size > 1 ? 'several' : first,
    fieldNames: [operation.operation, ...new Set([...rootFields.values()].sort())].join(),
    hasAliases,
    checkCost: costCheck(schema, document, operation, limits),
  };
}

export function rootFieldsOf(
  document: DocumentNode,
  operation: OperationDefinitionNode,
): OperationPlan['rootFields'] {
  const fragments = fragmentsOf(document);
  const fieldsOf = ({ selections }: SelectionSetNode): FieldNode[] =>
    selections.flatMap((node) => {
      if (node.kind === Kind.FIELD) return node;
      return fieldsOf(
        (node.kind === Kind.INLINE_FRAGMENT ? node : fragments.get(node.name.value)!).selectionSet,
      );
    });
  return new Map(
    fieldsOf(operation.selectionSet)
      // Clients and routers add __typename by themselves, so it doesn't count as a root field.
      .filter(({ name }) => name.value !== '__typename')
      .map(({ alias, name }) => [(alias ?? name).value, name.value]),
  );
}
