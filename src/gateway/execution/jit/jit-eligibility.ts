import {
  type DirectiveNode,
  getNamedType,
  type GraphQLSchema,
  isAbstractType,
  isIntrospectionType,
  isLeafType,
  isObjectType,
  Kind,
  type SelectionSetNode,
  TypeInfo,
  type ValueNode,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { fragmentsOf } from '../../limits/document-shape.ts';
import type { OperationPlan } from '../operation-plan.ts';

/** Compiling more than this would hold up other requests for tens of milliseconds. */
const MAX_FIELDS = 500;

export interface JitEligibility {
  /** The number of fields once every fragment is expanded. */
  readonly fieldCount: number;
  /** The variables that `@skip` and `@include` read. */
  readonly conditions: readonly string[];
  /** Whether the field that returns an object can also read its leaf fields. See `Leaves`. */
  readonly readsAhead: boolean;
}

/** Gives undefined for an operation that must be left to graphql-js. */
export function assessEligibility(
  schema: GraphQLSchema,
  { document, operation }: OperationPlan,
): JitEligibility | undefined {
  const typeInfo = new TypeInfo(schema);
  const conditions = new Set<string>();
  let isEligible = true;
  let readsAhead = true;

  visit(
    document,
    visitWithTypeInfo(typeInfo, {
      Field({ alias }) {
        const type = getNamedType(typeInfo.getType());
        // graphql-jit can't await a type's test or survive one that throws. `_Entity` has our own, which does neither.
        if (isAbstractType(type) ? type.name !== '_Entity' : isObjectType(type) && type.isTypeOf)
          isEligible = false;
        if (isAbstractType(type) || (alias && isLeafType(type))) readsAhead = false;
        // graphql-jit runs on a copy of the schema, whose introspection lists the types in another order.
        if (type && isIntrospectionType(type)) isEligible = false;
        // graphql-jit builds objects from literals, where this key would set the prototype.
        if (alias?.value === '__proto__') isEligible = false;
      },
      Directive(directive) {
        const condition = conditionOf(directive);
        if (condition?.kind === Kind.VARIABLE) conditions.add(condition.name.value);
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

  if (!isEligible || fieldCount > MAX_FIELDS) return undefined;
  return { fieldCount, conditions: [...conditions], readsAhead };
}

export function conditionOf({ name, arguments: args }: DirectiveNode): ValueNode | undefined {
  return name.value === 'skip' || name.value === 'include' ? args?.[0]?.value : undefined;
}
