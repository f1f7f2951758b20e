import type { CatalogColumn, CatalogForeignKey, CatalogTable } from '../read/catalog-tables.ts';
import type { ValueType } from './value-type.ts';

export interface ColumnModel {
  readonly catalog: CatalogColumn;
  /**
   * The name of the column's field in the API. It also names the entity's property, unless a relation maps the column.
   */
  readonly name: string;
  readonly type: ValueType;
  readonly nullable: boolean;
  /** True if a domain's default or a trigger fills in the column, so that a new row may leave it out. */
  readonly filledIn: boolean;
}

export interface TableModel {
  readonly catalog: CatalogTable;
  /** The table's name for messages: as in SQL, but without quotes and without `public`. */
  readonly title: string;
  /** The name of the table's entity, and of its type in the API. */
  readonly name: string;
  readonly file: string;
  /** The key's columns come first. */
  readonly columns: readonly ColumnModel[];
  /** The primary key, or else a unique key without nullable columns. Empty if there is neither. */
  readonly key: readonly ColumnModel[];
  readonly writable: boolean;
  /** `relations` are the table's own foreign keys, and `referrers` are the foreign keys that refer to it. */
  readonly relations: RelationModel[];
  readonly referrers: RelationModel[];
}

export interface RelationModel {
  readonly catalog: CatalogForeignKey;
  /** False if only the table's partitions have this foreign key, or if it is part of a wider one. */
  readonly isDeclared: boolean;
  readonly source: TableModel;
  readonly target: TableModel;
  readonly columns: readonly ColumnModel[];
  /** If these columns are the target's key (`toKey`), they are in the key's order. */
  readonly targetColumns: readonly ColumnModel[];
  readonly toKey: boolean;
  readonly isUnique: boolean;
  /**
   * How the entity maps the relation. With `holds`, the relation replaces its column's property. With `beside`, the
   * columns keep their properties too. With `absent`, only the API has the relation.
   */
  readonly form: 'holds' | 'beside' | 'absent';
  readonly name: string;
  readonly inverseName: string;
}

export interface LeftOut {
  readonly what: string;
  readonly reason: string;
}

export function lineOf({ what, reason }: LeftOut): string {
  return `${what}: ${reason}`;
}

export function holderOf({ relations }: TableModel, column: ColumnModel): RelationModel | undefined {
  return relations.find(({ form, columns }) => form === 'holds' && columns[0] === column);
}
