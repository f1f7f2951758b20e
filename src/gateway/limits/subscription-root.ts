import { type DocumentNode, Kind, type SelectionSetNode } from 'graphql';
import { conditionOf } from '../execution/jit/jit-eligibility.ts';
import { Refusal } from '../refusal.ts';
import { fragmentsOf } from './document-shape.ts';

/**
 * The specification forbids a condition on a subscription's root field. graphql 16 throws if it is a variable or
 * leaves no field.
 */
export function refuseConditionalSubscription(document: DocumentNode): void {
  const fragments = fragmentsOf(document);
  const roots = new Set<SelectionSetNode | undefined>();
  for (const node of document.definitions)
    if (node.kind === Kind.OPERATION_DEFINITION && node.operation === 'subscription')
      roots.add(node.selectionSet);
  for (const root of roots) {
    for (const node of root?.selections ?? []) {
      if (node.directives?.some(conditionOf))
        throw new Refusal(
          400,
          'GRAPHQL_VALIDATION_FAILED',
          "A subscription's root field cannot have @skip or @include.",
        );
      if (node.kind === Kind.INLINE_FRAGMENT) roots.add(node.selectionSet);
      if (node.kind === Kind.FRAGMENT_SPREAD) roots.add(fragments.get(node.name.value)?.selectionSet);
    }
  }
}
