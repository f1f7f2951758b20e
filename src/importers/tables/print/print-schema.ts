import { camelCase } from '../../source/names.ts';
import { block, described, file, indent, LINE_WIDTH } from '../../source/source-text.ts';
import {
  type ApiModel,
  type FilterModel,
  isRequired,
  type Scalar,
  SCOPE,
  type ExposedTable,
  WRITE_SCOPE,
} from '../model/api-model.ts';
import { singular } from '../model/inflect.ts';
import type { ColumnModel, TableModel } from '../model/model.ts';
import { typeName } from '../model/type-names.ts';
import { keyArguments, relationFields } from './fields.ts';

const GUARD = `@scope(name: "${SCOPE}")`;
// A mutation returns its row, and `seen` reveals stored values, so it needs the read scope as well.
const WRITE_GUARD = `${GUARD} @scope(name: "${WRITE_SCOPE}")`;

const SCALARS: Readonly<Record<Scalar, string>> = {
  BigInt: 'A whole number of 64 bits, as a string of digits.',
  Decimal: 'An exact number, as a string such as "4.99".',
  Double: 'A floating-point number, or one of the strings "NaN", "Infinity" and "-Infinity".',
  UUID: 'A UUID, with its hyphens.',
  Date: 'A day, such as "2027-01-31".',
  DateTime:
    'A time to the microsecond, such as "2027-01-31T09:30:00.000Z". One that is stored without a zone is in UTC.',
  JSON: 'Any JSON value.',
  Bytes: 'Bytes, in Base64.',
};

const definition = (head: string, members: readonly string[]): string | false =>
  members.length > 0 && `${head} ${block(members, '')}`;

export function printTableSchema(served: ExposedTable, api: ApiModel, isSubgraph: boolean): string {
  const { table, columns, types, fields, given, changed, hasKey, isRemovable } = served;
  const { name } = table;
  const typed = (column: ColumnModel, nonNull = false): string =>
    `${column.name}: ${api.typeOf(column.type)}${nonNull ? '!' : ''}`;
  const key = keyArguments(table).map(([argument, column]) => `${argument}: ${api.typeOf(column.type)}!`);
  const seen = `seen: ${types.Values}`;
  const federated =
    isSubgraph && hasKey ? ` @key(fields: "${table.key.map((column) => column.name).join(' ')}")` : '';
  const own = [
    ...columns.map((column) =>
      described(
        [column.catalog.comment ?? undefined, columnOrigin(column)],
        typed(column, !column.nullable && !mayBeJsonNull(column)),
      ),
    ),
    ...relationFields(served, api).map((field) =>
      field.isList ? listField(field.name, field.other, api) : `${field.name}: ${field.other.table.name}`,
    ),
  ];
  const filters = served.filtered.map((column) => `${column.name}: ${api.filterOf(column.type)}`);
  const mutations = [
    given && withArguments(fields.create, given.length > 0 ? [`input: ${types.Input}!`] : [], name),
    changed.length > 0 && withArguments(fields.update, [...key, `set: ${types.Changes}!`, seen], name),
    isRemovable && withArguments(fields.delete, [...key, seen], name),
  ];
  return file([
    described(
      [table.catalog.comment ?? undefined, tableOrigin(table)],
      definition(`type ${name}${federated} ${GUARD}`, own) as string,
    ),
    definition(`type Query ${GUARD}`, [
      ...(hasKey ? [withArguments(fields.get, key, name)] : []),
      listField(fields.list, served, api),
    ]),
    definition(
      `type Mutation ${WRITE_GUARD}`,
      mutations.filter((field) => typeof field === 'string'),
    ),
    definition(`type ${types.Connection}`, [
      `nodes: [${name}!]!`,
      `edges: [${types.Edge}!]!`,
      `pageInfo: ${api.pageInfo}!`,
      'totalCount: Int!',
    ]),
    definition(`type ${types.Edge}`, ['cursor: String!', `node: ${name}!`]),
    filters.length > 0 &&
      definition(`input ${types.Filter}`, [...filters, `and: [${types.Filter}!]`, `or: [${types.Filter}!]`]),
    definition(
      `enum ${types.Order}`,
      served.sorted.map((column) => column.name),
    ),
    definition(
      `input ${types.Input}`,
      (given ?? []).map((column) => typed(column, isRequired(column))),
    ),
    definition(
      `input ${types.Changes}`,
      changed.map((column) => typed(column)),
    ),
    isRemovable &&
      described(
        ['As they were read. If one has changed since, the write is CONFLICT.'],
        definition(
          `input ${types.Values}`,
          columns.map((column) => typed(column)),
        ) as string,
      ),
  ]);
}

/** For a name like this, the GraphQL name differs only in case and underscores. */
const PLAIN_NAME = /^\w+$/;

/** Gives the column's own name wherever its field's name doesn't show it. */
function columnOrigin({ name, catalog }: ColumnModel): string | undefined {
  return PLAIN_NAME.test(catalog.name) && name === camelCase(catalog.name)
    ? undefined
    : `The column "${catalog.name}".`;
}

function tableOrigin({ name, title, catalog }: TableModel): string | undefined {
  return PLAIN_NAME.test(title) && name === singular(typeName(title, ''))
    ? undefined
    : `The ${catalog.kind} "${title}".`;
}

/** JSON's own null is a value to PostgreSQL, and null to GraphQL. */
function mayBeJsonNull({ type }: ColumnModel): boolean {
  return type.kind.startsWith('json') && type.dimensions === 0;
}

/** `first` is never null, so the gateway's cost limit always knows the size. */
function listField(name: string, { types, filtered, sorted }: ExposedTable, api: ApiModel): string {
  const order = [`orderBy: [${types.Order}!]`, `direction: ${api.direction}`];
  return withArguments(
    name,
    [
      'first: Int! = 20',
      'after: String',
      ...(filtered.length > 0 ? [`where: ${types.Filter}`] : []),
      ...(sorted.length > 0 ? order : []),
    ],
    `${types.Connection}!`,
  );
}

function withArguments(name: string, list: readonly string[], type: string): string {
  const line = `${name}${list.length > 0 ? `(${list.join(', ')})` : ''}: ${type}`;
  return line.length <= LINE_WIDTH - 2 ? line : `${name}(\n${indent(list.join('\n'))}\n): ${type}`;
}

/**
 * Prints the types that tables share. Call it after printing the tables' schemas, which is when those types are
 * collected.
 */
export function printSharedSchema(
  { pageInfo, direction, scalars, elements, enums, filters }: ApiModel,
  isSubgraph: boolean,
): string {
  return file([
    definition(`type ${pageInfo}${isSubgraph ? ' @shareable' : ''}`, [
      'hasNextPage: Boolean!',
      'hasPreviousPage: Boolean!',
      'startCursor: String',
      'endCursor: String',
    ]),
    described(['Null is the greatest value.'], definition(`enum ${direction}`, ['ASC', 'DESC']) as string),
    ...[...scalars].map(([scalar, name]) => described([SCALARS[scalar]], `scalar ${name}`)),
    ...[...elements.values()].map(({ name, type }) =>
      described(
        [`A value of the type ${type}. In an array of several dimensions, a list of such elements.`],
        `scalar ${name}`,
      ),
    ),
    ...[...enums.values()].map(({ name, catalog, values }) => {
      const members = values.map(([value, label]) => described([value === label ? undefined : label], value));
      const origin = PLAIN_NAME.test(catalog.name) ? undefined : `The type "${catalog.name}".`;
      return described([catalog.comment ?? undefined, origin], definition(`enum ${name}`, members) as string);
    }),
    ...[...filters.values()].map((filter) =>
      definition(`input ${filter.name}`, [...comparisons(filter), 'isNull: Boolean']),
    ),
  ]);
}

function comparisons({ type, form }: FilterModel): string[] {
  if (form === 'contained') return [`${type.startsWith('[') ? 'containsAll' : 'contains'}: ${type}`];
  return [
    ...['eq', 'ne', 'lt', 'lte', 'gt', 'gte'].map((name) => `${name}: ${type}`),
    ...['in', 'notIn'].map((name) => `${name}: [${type}!]`),
    ...(form === 'text' ? ['startsWith: String'] : []),
  ];
}
