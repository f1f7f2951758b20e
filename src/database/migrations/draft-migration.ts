import {
  type Column,
  type ColumnDifference,
  type EntityManager,
  type ForeignKey,
  SchemaComparator,
  type SchemaDifference,
  SqlSchemaGenerator,
  type TableDifference,
} from '@mikro-orm/postgresql';
import pg from 'pg';
import { ExistingObjects } from './existing-objects.ts';
import { readFoundSchema } from './found-schema.ts';
import { matchSpellings } from './match-spellings.ts';
import { bareName, yieldToExisting } from './yield-to-existing.ts';

export interface MigrationDraft {
  /** Empty when the database has all that the entities map. */
  readonly sql: string;
  /**
   * Differences that the draft leaves for a person to judge, because removing them could lose data or break another
   * program.
   */
  readonly leftAlone: readonly string[];
}

/**
 * MikroORM's own "safe" mode still drops indexes, constraints, defaults and row security, and takes an unmapped
 * column for the old name of a new one. So only the parts of its comparison that are named here become SQL.
 */
export async function draftMigration(em: EntityManager): Promise<MigrationDraft> {
  const generator = new SqlSchemaGenerator(em);
  const comparator = new SchemaComparator(em.getPlatform());
  const wanted = generator.getTargetSchema();
  const existing = await ExistingObjects.read(em, wanted.getNamespaces());
  const found = await readFoundSchema(em, wanted, existing);
  matchSpellings(wanted, found, existing, em.getPlatform().getSchemaHelper()!);
  const yielded = yieldToExisting({ wanted, found, existing, comparator });
  const difference = comparator.compare(found, wanted);

  const tables = Object.entries(difference.changedTables);
  const changedTables = Object.fromEntries(tables.map(([name, table]) => [name, additionsTo(table)]));
  const sql = generator.diffToSQL(
    {
      ...difference,
      changedTables,
      newNamespaces: new Set(),
      newNativeEnums: usedNewEnums(difference),
      // MikroORM would drop the view, and with it its grants, its triggers and the views that read it.
      changedViews: {},
    },
    { safe: true, dropTables: false, wrap: false },
  );
  return {
    sql: [...[...difference.newNamespaces].map(createSchema), sql].join('\n').trim(),
    leftAlone: [
      ...yielded,
      ...Object.keys(difference.changedViews).map((name) => `${name} is defined otherwise by its entity`),
      ...tables.flatMap(([, table]) => leftAloneIn(table)),
    ],
  };
}

/** IF NOT EXISTS would demand the right to create schemas even where an administrator has made this one. */
function createSchema(name: string): string {
  const identifier = pg.escapeIdentifier(name);
  return `do $$ begin if to_regnamespace(${pg.escapeLiteral(identifier)}) is null then create schema ${identifier}; end if; end $$;`;
}

/** A column that exists keeps its type, so an enum is made only for new ones. */
function usedNewEnums(difference: SchemaDifference): SchemaDifference['newNativeEnums'] {
  const newColumns = [
    ...Object.values(difference.newTables).flatMap((table) => table.getColumns()),
    ...Object.values(difference.changedTables).flatMap(newColumnsOf),
  ];
  const used = new Set(newColumns.map(({ nativeEnumName }) => bareName(nativeEnumName)));
  return difference.newNativeEnums.filter(({ name }) => used.has(name));
}

function newColumnsOf({ fromTable, toTable }: TableDifference): Column[] {
  return toTable.getColumns().filter((column) => !fromTable.hasColumn(column.name));
}

function additionsTo(table: TableDifference): TableDifference {
  const { name, fromTable, toTable } = table;
  const hasLikeOf = ({ columnNames }: ForeignKey): boolean =>
    Object.values(fromTable.getForeignKeys()).some((key) => String(key.columnNames) === String(columnNames));
  return {
    name,
    fromTable,
    toTable,
    addedColumns: Object.fromEntries(newColumnsOf(table).map((column) => [column.name, column])),
    changedColumns: Object.fromEntries(
      Object.entries(table.changedColumns)
        .map(([column, change]) => [column, statedPartOf(change)] as const)
        .filter(([, change]) => change.changedProperties.size > 0),
    ),
    addedIndexes: only(table.addedIndexes, ({ keyName }) => !fromTable.hasIndex(keyName)),
    changedIndexes: only(table.changedIndexes, ({ primary }) => !primary),
    addedForeignKeys: only(table.addedForeignKeys, (key) => !hasLikeOf(key)),
    addedChecks: table.addedChecks,
    changedChecks: table.changedChecks,
    addedTriggers: table.addedTriggers,
    changedTriggers: table.changedTriggers,
    addedPolicies: table.addedPolicies,
    // A changed policy comes as a removal and an addition.
    removedPolicies: only(table.removedPolicies, (_, policy) => policy in table.addedPolicies),
    changedRlsEnabled: table.changedRlsEnabled || undefined,
    changedRlsForced: table.changedRlsForced || undefined,
    changedForeignKeys: {},
    removedForeignKeys: {},
    removedColumns: {},
    renamedColumns: {},
    removedIndexes: {},
    renamedIndexes: {},
    removedChecks: {},
    removedTriggers: {},
  };
}

/** Keeps the changes that the entity states. An entity that names no default or comment does not ask to remove one. */
function statedPartOf(change: ColumnDifference): ColumnDifference {
  const { column, changedProperties } = change;
  const stated = {
    nullable: true,
    default: column.default != null,
    comment: column.comment != null,
    enumItems: Boolean(column.nativeEnumName),
  };
  const kept = Object.entries(stated).filter(
    ([property, isStated]) => isStated && changedProperties.has(property),
  );
  return { ...change, changedProperties: new Set(kept.map(([property]) => property)) };
}

function leftAloneIn({ name, fromTable, toTable, ...table }: TableDifference): string[] {
  const unmapped = fromTable.getColumns().filter((column) => !toTable.hasColumn(column.name));
  const retyped = Object.values(table.changedColumns).filter((change) =>
    change.changedProperties.has('type'),
  );
  const redefined = [
    ...Object.keys(table.changedForeignKeys),
    ...Object.keys(only(table.changedIndexes, ({ primary }) => primary)),
    ...Object.keys(only(table.addedIndexes, ({ keyName }) => fromTable.hasIndex(keyName))),
    ...(table.changedPartitioning?.to ? ['the partitioning'] : []),
  ];
  return [
    ...unmapped.map((column) => `${name}.${column.name} is mapped by no entity`),
    ...retyped.map(
      ({ fromColumn, column }) =>
        `${name}.${column.name} is ${fromColumn.type}, but mapped as ${column.type}`,
    ),
    ...redefined.map((part) => `${part} of ${name} is defined otherwise by its entity`),
  ];
}

function only<T>(parts: Record<string, T>, keep: (part: T, name: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(parts).filter(([name, part]) => keep(part, name)));
}
