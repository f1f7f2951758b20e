// Every schema has one table with deferred constraints, on which the engine batches writes. PostgreSQL checks such a
// constraint only at the commit, so a batch must take care that it also checks the state after each call.
import type { CallKind } from './call.ts';
import type { Change } from './changes.ts';
import { INT_KEY } from './key-types.ts';
import { ONE_TABLE } from './layouts.ts';
import { update } from './single-calls.ts';
import type { CallGenerator } from './call-generator.ts';
import { defineTable, insertSeeds, type Table } from './table.ts';
import type { Assignments } from './sql-reference.ts';
import { TYPES } from './value-types.ts';

export function defineDeferredTable(name: string): { table: Table; sql: string } {
  const more = ['code', 'link'].map((column) => ({ name: column, type: TYPES.int, seeds: ['1', '2', '3'] }));
  const table = defineTable(name, { key: INT_KEY, amounts: ['0', '40', '90'], more, versioned: false });
  const sql = [
    ONE_TABLE.build(table).sql.trim(),
    insertSeeds(table, name),
    `alter table ${name} add unique (code) deferrable initially deferred,
      add foreign key (link) references ${name} deferrable initially deferred;`,
  ];
  return { table, sql: sql.join('\n') };
}

type Step = readonly [row: number, column: string, value: number];

/** In each story, plain SQL refuses the first update whatever the order, though the state after both is valid. */
const STORIES: readonly (readonly Step[])[] = [
  // A row takes another's unique value, and gives it up again.
  [
    [0, 'code', 2],
    [0, 'code', 4],
  ],
  // Two rows swap their unique values.
  [
    [0, 'code', 2],
    [1, 'code', 1],
  ],
  // A row refers to a missing one, and then to one that exists.
  [
    [0, 'link', 99],
    [0, 'link', 2],
  ],
];

function set(column: string, value: number): Change {
  return {
    text: `${column} = ${value}`,
    apply: (entity) => void (entity[column] = value),
    assign: (row): Assignments => (row[column] === `${value}` ? {} : { [column]: `${value}` }),
  };
}

export const INVALID_IN_BETWEEN = {
  name: 'invalid-in-between',
  oneTenant: true,
  plan: (generator: CallGenerator): CallKind[][] =>
    STORIES[generator.schema.number % STORIES.length]!.map(([row, column, value]) => [
      {
        name: 'update',
        make: () => update(generator.target(generator.schema.deferred, row), set(column, value)),
      },
    ]),
};
