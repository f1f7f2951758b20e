import { camelCase } from '../../source/names.ts';
import { block, file, LINE_WIDTH, list, literal, property, quote } from '../../source/source-text.ts';
import type { ApiModel, ExposedTable } from '../model/api-model.ts';
import { type ColumnModel, holderOf, type TableModel } from '../model/model.ts';
import { keyArguments, type RelationField, relationFields } from './fields.ts';
import { entityFile, neighbour } from './paths.ts';

const apiOf = ({ name }: TableModel): string => `${camelCase(name)}Table`;

export function printTableResolvers(served: ExposedTable, api: ApiModel, isSubgraph: boolean): string {
  const { table, columns, fields, hasKey, given, changed, isRemovable } = served;
  const own = apiOf(table);
  const keyNames = keyArguments(table).map(([name]) => name);
  const names = keyNames.join(', ');
  const key = keyOf(keyNames);
  const relations = relationFields(served, api);
  const held = table.columns.flatMap((column) => holderOf(table, column) ?? []);

  const query = [
    hasKey && resolver(fields.get, `_, { ${names} }, { db }`, `${own}.get(db, ${key})`),
    resolver(fields.list, '_, args, { db }', `${own}.list(db, args)`),
  ];
  const mutation = [
    given?.length === 0 && resolver(fields.create, '_, __, { db }', `${own}.create(db, {})`),
    Boolean(given?.length) && resolver(fields.create, '_, { input }, { db }', `${own}.create(db, input)`),
    changed.length > 0 &&
      resolver(fields.update, `_, { ${names}, set, seen }, { db }`, `${own}.update(db, ${key}, set, seen)`),
    isRemovable &&
      resolver(fields.delete, `_, { ${names}, seen }, { db }`, `${own}.delete(db, ${key}, seen)`),
  ];
  const type = [
    isSubgraph &&
      hasKey &&
      resolver(
        '__resolveReference',
        'row, { db }',
        `${own}.get(db, ${keyOf(table.key.map(({ name }) => `row.${name}`))})`,
      ),
    ...columns
      .filter((column) => holderOf(table, column))
      .map((column) =>
        resolver(column.name, 'row', valueIn(table, column) + (column.nullable ? ' ?? null' : '')),
      ),
    ...relations.map((field) => relationResolver(table, field)),
  ];
  const groups = Object.entries({ Query: query, Mutation: mutation, [table.name]: type })
    .map(([name, members]) => [name, members.filter((member) => member !== false)] as const)
    .filter(([, members]) => members.length > 0);

  const hidesOrder = !hasKey && columns.length < table.columns.length;
  const options = [
    held.length > 0 &&
      `properties: ${literal(
        held.map(({ name, columns: [column] }) => property(column!.name, quote(name))),
        90,
      )}`,
    hidesOrder &&
      `// Neither the order of rows nor a cursor may tell of the other columns.\nshown: ${list(
        columns.map(({ name }) => quote(name)),
        90,
      )}`,
  ].filter((option) => option !== false);
  const others = [...new Set(relations.map(({ other }) => other.table))].filter((other) => other !== table);
  return file([
    [
      "import { tableApi } from 'breakwater';",
      `import { ${table.name} } from ${quote(`../../${entityFile(table)}`)};`,
      "import type { Resolvers } from '../types.generated.ts';",
      ...others.map((other) => `import { ${apiOf(other)} } from ${quote(neighbour(other))};`).sort(),
    ].join('\n'),
    `export const ${own} = tableApi(${table.name}${options.length > 0 ? `, ${block(options)}` : ''});`,
    `export const resolvers: Resolvers = ${block([groups.map(([name, members]) => `${name}: ${block(members)}`).join(',\n\n')])};`,
  ]);
}

function relationResolver(table: TableModel, { name, other, isList, pairs }: RelationField): string {
  const own = apiOf(other.table);
  const match = literal(
    pairs.map(([column, to]) => `${to.name}: ${valueIn(table, column)}`),
    Infinity,
  );
  if (isList) return resolver(name, 'row, args, { db }', `${own}.list(db, args, ${match})`);
  const key = other.table.key.flatMap((part) =>
    pairs.filter(([, to]) => to === part).map(([column]) => valueIn(table, column)),
  );
  const isByKey = key.length === other.table.key.length && key.length === pairs.length;
  return resolver(
    name,
    'row, _, { db }',
    isByKey ? `${own}.get(db, ${keyOf(key)})` : `${own}.one(db, ${match})`,
  );
}

function valueIn(table: TableModel, column: ColumnModel): string {
  const holder = holderOf(table, column);
  return holder
    ? `row.${holder.name}${column.nullable ? '?' : ''}.${holder.targetColumns[0]!.name}`
    : `row.${column.name}`;
}

function keyOf(parts: readonly string[]): string {
  return parts.length === 1 ? parts[0]! : `[${parts.join(', ')}]`;
}

function resolver(name: string, parameters: string, body: string): string {
  const head = `${name}: (${parameters}) =>`;
  return head.length + body.length + 6 <= LINE_WIDTH ? `${head} ${body}` : `${head}\n  ${body}`;
}

export function printSharedResolvers({ scalars, elements, enums }: ApiModel): string {
  const renamed = [...enums.values()].flatMap(({ name, values }) => {
    const members = values
      .filter(([value, label]) => value !== label)
      .map(([value, label]) => property(value, quote(label)));
    return members.length > 0 ? [`${name}: ${literal(members, 80)}`] : [];
  });
  const members = [
    ...[...scalars].map(
      ([scalar, name]) => `${name}: columnScalar('${scalar}'${name === scalar ? '' : `, '${name}'`})`,
    ),
    ...[...elements.values()].map(({ name, of }) => {
      const values =
        typeof of === 'string'
          ? quote(of)
          : literal(of.values.map(([value, label]) => property(value, quote(label))));
      return `${name}: elementScalar('${name}', ${values})`;
    }),
    ...renamed,
  ];
  const imports = [scalars.size > 0 && 'columnScalar', elements.size > 0 && 'elementScalar'].filter(Boolean);
  return file([
    imports.length > 0 && `import { ${imports.join(', ')} } from 'breakwater';`,
    `export const resolvers = ${literal(members, 0)};`.replace('{\n\n}', '{}'),
  ]);
}
