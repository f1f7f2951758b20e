import { Names, RESERVED_WORDS } from '../../source/names.ts';
import type { ApiModel, ExposedTable } from '../model/api-model.ts';
import type { ColumnModel, TableModel } from '../model/model.ts';

export interface RelationField {
  readonly name: string;
  readonly other: ExposedTable;
  readonly isList: boolean;
  /** Each of our columns, with the other table's that it matches. */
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

/** Named so that each can be a variable, beside those that a resolver has already. */
export function keyArguments({ key }: TableModel): [string, ColumnModel][] {
  const names = new Names([...RESERVED_WORDS, 'set', 'seen', 'db']);
  return key.map((column) => [
    names.claim(column.name.replace(/Table$/, 'TableKey'), `${column.name}Key`),
    column,
  ]);
}
