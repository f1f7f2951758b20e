import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  Kind,
  type SelectionSetNode,
  visit,
} from 'graphql';
import { type Limits, pastLimit } from './limits.ts';

export function fragmentsOf(document: DocumentNode): Map<string, FragmentDefinitionNode> {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map((fragment) => [fragment.name.value, fragment]));
}

/** A selection set, and the fragments that were spread on the way to it. */
interface Branch {
  readonly selectionSet: SelectionSetNode;
  readonly within: readonly string[];
}

/** Everything that is selected on one object, by response key. */
interface Level {
  readonly fields: Map<string, { count: number; readonly branches: Branch[] }>;
  spreads: number;
}

/**
 * Walks a document that isn't validated yet, with its fragments written out, and stops at the first limit passed.
 * So the walk itself is bounded, however the fragments multiply.
 */
export function checkDocumentShape(document: DocumentNode, limits: Limits): void {
  const fragments = fragmentsOf(document);
  const reached = new Set<unknown>();
  const used = { selections: 0, aliases: 0, comparisons: 0 };

  function count(limit: keyof typeof used, amount: number): void {
    if ((used[limit] += amount) <= limits[limit]) return;
    const problem =
      limit === 'comparisons'
        ? `The document repeats so many fields that checking them takes more than ${limits[limit]} comparisons`
        : `With its fragments written out, the document has more than ${limits[limit]} ${limit}`;
    throw pastLimit(limit, problem);
  }

  // The validator compares the fields of an inline fragment again for each one around it: hence `passes`.
  function collect({ selectionSet, within }: Branch, level: Level, passes: number): void {
    for (const selection of selectionSet.selections) {
      count('selections', 1);
      if (selection.kind === Kind.FIELD) {
        const key = (selection.alias ?? selection.name).value;
        const same = level.fields.get(key) ?? { count: 0, branches: [] };
        level.fields.set(key, same);
        if (selection.alias) count('aliases', 1);
        count('comparisons', same.count * passes * comparisonCost(selection));
        same.count += 1;
        if (selection.selectionSet) same.branches.push({ selectionSet: selection.selectionSet, within });
      } else if (selection.kind === Kind.INLINE_FRAGMENT) {
        collect({ selectionSet: selection.selectionSet, within }, level, passes + 1);
      } else {
        const name = selection.name.value;
        const fragment = fragments.get(name);
        count('comparisons', level.spreads++);
        // Unknown fragments and cycles are for the validator to report.
        if (!fragment || within.includes(name)) continue;
        reached.add(fragment);
        collect({ selectionSet: fragment.selectionSet, within: [...within, name] }, level, 1);
      }
    }
  }

  function walk(branches: readonly Branch[], depth: number): void {
    if (depth > limits.depth)
      throw pastLimit('depth', `The document nests fields more than ${limits.depth} deep`);
    const level: Level = { fields: new Map(), spreads: 0 };
    for (const branch of branches) collect(branch, level, 1);
    for (const same of level.fields.values()) if (same.branches.length > 0) walk(same.branches, depth + 1);
  }

  // Operations go first, so that of the fragments only the unused ones are walked by themselves.
  for (const kind of [Kind.OPERATION_DEFINITION, Kind.FRAGMENT_DEFINITION]) {
    for (const definition of document.definitions) {
      if (definition.kind !== kind || !('selectionSet' in definition) || reached.has(definition)) continue;
      walk([{ selectionSet: definition.selectionSet, within: [] }], 1);
    }
  }

  // The validator's error for a repeated argument or variable locates every repeat in the text.
  const countRepeats = (names: readonly string[] = []): void =>
    count('comparisons', (names.length - new Set(names).size) ** 2 * 100);
  visit(document, {
    Field: (node) => countRepeats(node.arguments?.map(({ name }) => name.value)),
    Directive: (node) => countRepeats(node.arguments?.map(({ name }) => name.value)),
    OperationDefinition: (node) => countRepeats(node.variableDefinitions?.map((v) => v.variable.name.value)),
  });
}

/** Comparing two fields prints their arguments, which takes far longer than comparing their names. */
function comparisonCost({ arguments: args = [] }: FieldNode): number {
  return args.reduce((cost, { loc }) => cost + 20 + (loc!.end - loc!.start), 1);
}
