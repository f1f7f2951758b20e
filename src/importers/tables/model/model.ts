import type { CatalogColumn, CatalogForeignKey, CatalogTable } from '../read/catalog-tables.ts';
import type { ValueType } from './value-type.ts';

export interface ColumnModel {
  readonly catalog: CatalogColumn;
  /** Of its field in the API, and of its property unless a relation holds it. */
  readonly name: string;
  readonly type: ValueType;
  readonly nullable: boolean;
  /** Where a new row may leave it out although it has no default of its own. */
  readonly filledIn: boolean;
}

export interface TableModel {
  readonly catalog: CatalogTable;
  /** As in SQL, without quotes and without `public`. */
  readonly title: string;
  /** Of its entity, and of its type in the API. */
  readonly name: string;
  readonly file: string;
  /** The key's come first. */
  readonly columns: readonly ColumnModel[];
  /** The primary key, or else a unique one without nulls, or else nothing. */
  readonly key: readonly ColumnModel[];
  readonly writable: boolean;
  /** Its own foreign keys, and those that refer to it. */
  readonly relations: RelationModel[];
  readonly referrers: RelationModel[];
}

export interface RelationModel {
  readonly catalog: CatalogForeignKey;
  /** False for one that only the table's partitions have, or that is part of a wider one. */
  readonly isDeclared: boolean;
  readonly source: TableModel;
  readonly target: TableModel;
  readonly columns: readonly ColumnModel[];
  /** In the order of the target's key, where they are that. */
  readonly targetColumns: readonly ColumnModel[];
  readonly toKey: boolean;
  readonly isUnique: boolean;
  /** In the entity, it `holds` its column, stands `beside` its columns' own properties, or is `absent`. */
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
