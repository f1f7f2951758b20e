import {
  type ASTNode,
  type BooleanValueNode,
  type DirectiveNode,
  type DocumentNode,
  getNamedType,
  getNullableType,
  type GraphQLSchema,
  isAbstractType,
  isIntrospectionType,
  isLeafType,
  isObjectType,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
  TypeInfo,
  type ValueNode,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { fragmentsOf } from '../limits/document-shape.ts';
import type { OperationPlan } from './operation-plan.ts';

/** Compiling more than this would hold up other requests for tens of milliseconds. */
const MOST_FIELDS = 500;

export interface Fitness {
  /** With the fragments written out. */
  readonly fieldCount: number;
  /** The variables that `@skip` and `@include` read. */
  readonly conditions: readonly string[];
  /** Those, and variables inside a list or an input object, where graphql-jit mistreats a null or missing one. */
  readonly neededVariables: readonly string[];
  /** graphql-jit neither checks `@oneOf` nor bounds the errors of a long list, so graphql-js checks these first. */
  readonly hasStructuredVariables: boolean;
}

/** Undefined for an operation that is left to graphql-js. */
export function assessFitness(
  schema: GraphQLSchema,
  { document, operation }: OperationPlan,
): Fitness | undefined {
  const typeInfo = new TypeInfo(schema);
  const conditions = new Set<string>();
  const nested = new Set<string>();
  let fit = true;
  let hasStructuredVariables = false;

  visit(
    document,
    visitWithTypeInfo(typeInfo, {
      Field({ alias }) {
        const type = getNamedType(typeInfo.getType());
        // graphql-jit can't await a type's test or survive one that throws. `_Entity` has our own, which does neither.
        if (isAbstractType(type) ? type.name !== '_Entity' : isObjectType(type) && type.isTypeOf) fit = false;
        // It runs on a copy of the schema, which lists the types in another order.
        if (type && isIntrospectionType(type)) fit = false;
        // It builds objects from literals, where this key would set the prototype.
        if (alias?.value === '__proto__') fit = false;
      },
      Directive(directive) {
        const condition = conditionOf(directive);
        if (condition?.kind === Kind.VARIABLE) conditions.add(condition.name.value);
      },
      VariableDefinition() {
        if (!isLeafType(getNullableType(typeInfo.getInputType()))) hasStructuredVariables = true;
      },
      Variable({ name }, _key, parent) {
        if (Array.isArray(parent) || (parent as ASTNode).kind === Kind.OBJECT_FIELD) nested.add(name.value);
      },
    }),
  );

  const fragments = fragmentsOf(document);
  const countFields = (selectionSet: SelectionSetNode | undefined): number =>
    (selectionSet?.selections ?? []).reduce((sum, node) => {
      const inner = node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value)! : node;
      return sum + 1 + countFields(inner.selectionSet);
    }, 0);
  const fieldCount = countFields(operation.selectionSet);

  if (!fit || fieldCount > MOST_FIELDS) return undefined;
  return {
    fieldCount,
    conditions: [...conditions],
    neededVariables: [...conditions, ...nested],
    hasStructuredVariables,
  };
}

/**
 * The document as it reads for these values of the conditions. Given `@skip` and `@include` themselves, graphql-jit
 * would order an object's keys as if nothing were skipped.
 */
export function applyConditions(document: DocumentNode, isTrue: (variable: string) => boolean): DocumentNode {
  function excludes(directive: DirectiveNode): boolean {
    const condition = conditionOf(directive);
    if (!condition) return false;
    const value =
      condition.kind === Kind.VARIABLE ? isTrue(condition.name.value) : (condition as BooleanValueNode).value;
    return value === (directive.name.value === 'skip');
  }
  const dropIfExcluded = (node: SelectionNode): null | undefined =>
    node.directives?.some(excludes) ? null : undefined;
  return visit(document, {
    Field: dropIfExcluded,
    InlineFragment: dropIfExcluded,
    FragmentSpread: dropIfExcluded,
    Directive: (directive) => (conditionOf(directive) ? null : undefined),
  });
}

function conditionOf({ name, arguments: args }: DirectiveNode): ValueNode | undefined {
  return name.value === 'skip' || name.value === 'include' ? args?.[0]?.value : undefined;
}
