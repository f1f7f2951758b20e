import type { EntityMetadata, EntityProperty } from '@mikro-orm/core';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { ForeignKey } from '../../catalog/table-facts.ts';
import type { Table } from '../../catalog/table.ts';
import { isToOne } from '../../orm/entities.ts';

/** One way in which the rows of a table point at other rows. */
export interface Reference {
  /** The name by which a client knows it. */
  readonly field: string;
  readonly columns: readonly string[];
  readonly target: Table;
  readonly targetColumns: readonly string[];
  /** It is undefined for a foreign key that no relation maps. */
  readonly relation: EntityProperty | undefined;
  /** True for a relation of an embeddable that is stored as JSON. `columns` then has the JSON column. */
  readonly isInJson?: boolean;
  /** For a polymorphic relation, the value of its type column that means this target. */
  readonly when?: { readonly column: string; readonly value: string };
}

const known = new WeakMap<Table, Reference[]>();

/** Gives the entity's relations, and the foreign keys that only the database knows of. */
export function referencesOf(catalogSnapshot: CatalogSnapshot, table: Table): readonly Reference[] {
  let references = known.get(table);
  if (references) return references;
  const { tables } = catalogSnapshot;
  const relations = table.meta.relations
    .filter((prop) => isToOne(prop) && prop.owner && !prop.formula)
    .flatMap((relation) => ofRelation(tables, relation))
    // An entity that spans several tables also lists the relations that the others hold.
    .filter(({ columns }) => columns.every((name) => table.columns.has(name)));
  const others = table.facts.foreignKeys.flatMap((key) => ofForeignKey(tables, table, key, relations));
  known.set(table, (references = [...relations, ...others]));
  return references;
}

function ofForeignKey(
  tables: readonly Table[],
  table: Table,
  { columns, parent, parentColumns: targetColumns }: ForeignKey,
  relations: readonly Reference[],
): Reference[] {
  const mapped = columns.filter((name) => table.mapped.some((column) => column.name === name));
  const isCovered = relations.some(
    (each) => each.target.facts.oid === parent && mapped.every((name) => each.columns.includes(name)),
  );
  // A write can't set a column that no property maps.
  if (isCovered || mapped.length === 0) return [];
  const field =
    table.meta.props.find(({ fieldNames }) => fieldNames?.includes(mapped.at(-1)!))?.name ?? 'A value';
  return (
    tables
      .filter(({ facts, meta }) => facts.oid === parent && hasOwnTable(meta))
      // A subtype's table refers to its supertype's, but the two hold one entity.
      .filter(
        ({ meta }) =>
          meta !== table.meta.tptParent || !table.keyColumns.every(({ name }) => columns.includes(name)),
      )
      .map((target) => ({ field, columns, target, targetColumns, relation: undefined }))
  );
}

/** Gives false for a subtype in single-table inheritance. */
export function hasOwnTable(meta: EntityMetadata): boolean {
  return meta.root === meta || meta.tptParent !== undefined;
}

function ofRelation(tables: readonly Table[], relation: EntityProperty): Reference[] {
  const { name: field, fieldNames, polymorphic, targetKey } = relation;
  const types = polymorphic
    ? Object.entries(relation.discriminatorMap!)
    : [['', relation.targetMeta!.class] as const];
  return types.flatMap(([value, type]): Reference[] => {
    const target = tables.find(({ meta }) => meta.class === type);
    if (!target) return [];
    const targetColumns = targetKey
      ? target.meta.properties[targetKey]!.fieldNames
      : polymorphic
        ? target.keyColumns.map(({ name }) => name)
        : relation.referencedColumnNames;
    const reference = { field, columns: fieldNames, target, targetColumns, relation };
    if (relation.object) return [{ ...reference, columns: [relation.embeddedPath![0]!], isInJson: true }];
    if (!polymorphic) return [reference];
    return [{ ...reference, columns: fieldNames.slice(1), when: { column: fieldNames[0]!, value } }];
  });
}

/** Gives every column whose value decides which row is meant. */
export function columnsOf({ columns, when }: Reference): readonly string[] {
  return when ? [when.column, ...columns] : columns;
}
