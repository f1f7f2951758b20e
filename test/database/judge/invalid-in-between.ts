import type { CallGenerator } from './call-generator.ts';
import type { CallKind } from './call.ts';
import type { Change } from './changes.ts';
import { update } from './single-calls.ts';

type Update = readonly [row: number, values: Record<string, number>];

/**
 * Plain SQL refuses the first update of each pair in either order, though the state after both is valid. Two updates of
 * one row name different columns, so that an engine can't reach the right answer by merging them wrongly.
 */
const PAIRS: readonly (readonly Update[])[] = [
  // A row takes another's unique value, and gives it up again.
  [
    [0, { code: 2 }],
    [0, { code: 4, n: 1 }],
  ],
  // Two rows swap their unique values.
  [
    [0, { code: 2 }],
    [1, { code: 1 }],
  ],
  // A row refers to a missing one, and then to one that exists.
  [
    [0, { link: 99 }],
    [0, { link: 2, n: 1 }],
  ],
];

function set(values: Record<string, number>): Change {
  const texts = Object.entries(values).map(([column, value]) => [column, String(value)] as const);
  return {
    text: texts.map((pair) => pair.join(' = ')).join('; '),
    apply: (entity) => void Object.assign(entity, values),
    assign: (row) => Object.fromEntries(texts.filter(([column, text]) => row[column] !== text)),
  };
}

export const INVALID_IN_BETWEEN = {
  name: 'invalid-in-between',
  oneTenant: true,
  plan: (generator: CallGenerator): CallKind[][] =>
    PAIRS[generator.schema.number % PAIRS.length]!.map(([row, values]) => [
      { name: 'update', make: () => update(generator.target(generator.schema.deferred, row), set(values)) },
    ]),
};
