import { Names, RESERVED_WORDS } from '../../source/names.ts';
import type { ApiModel, ExposedTable } from '../model/api-model.ts';
import type { ColumnModel, TableModel } from '../model/model.ts';

export interface RelationField {
  readonly name: string;
  readonly other: ExposedTable;
  readonly isList: boolean;
  /** Pairs each of this table's columns with the other table's column that it matches. */
  readonly pairs: readonly (readonly [own: ColumnModel, other: ColumnModel])[];
}

export function relationFields({ table }: ExposedTable, { served }: ApiModel): RelationField[] {
  const field = (
    name: string,
    to: TableModel,
    isList: boolean,
    own: readonly ColumnModel[],
    others: readonly ColumnModel[],
  ): RelationField[] => {
    const other = served.get(to);
    return other ? [{ name, other, isList, pairs: own.map((column, i) => [column, others[i]!]) }] : [];
  };
  return [
    ...table.relations.flatMap((each) =>
      field(each.name, each.target, false, each.columns, each.targetColumns),
    ),
    ...table.referrers.flatMap((each) =>
      field(each.inverseName, each.source, !each.isUnique, each.targetColumns, each.columns),
    ),
  ];
}

/** Names the key's arguments so that each is a valid variable that doesn't collide with a resolver's own. */
export function keyArguments({ key }: TableModel): [string, ColumnModel][] {
  const names = new Names([...RESERVED_WORDS, 'set', 'seen', 'db']);
  return key.map((column) => [
    names.claim(column.name.replace(/Table$/, 'TableKey'), `${column.name}Key`),
    column,
  ]);
}
