// Every schema has one table with deferred constraints, on which the engine batches writes. PostgreSQL checks such a
// constraint only at the commit, so a batch must take care that it also checks the state after each call.
import { INT_KEY } from './key-types.ts';
import { ONE_TABLE } from './layouts.ts';
import { defineTable, insertSeeds, type Table } from './table.ts';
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
