import pg from 'pg';
import type { CatalogObject } from '../read/catalog-objects.ts';
import type { CatalogColumn, CatalogTable } from '../read/catalog-tables.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import type { LeftOut } from './model.ts';
import { titleOf } from './tables.ts';

interface CopyContext {
  readonly database: DatabaseCatalog;
  /** Whether the copy lacks the object with this id. */
  readonly isMissing: (id: string) => boolean;
  /** True for a view whose query can't be copied. It is replaced by an empty view with the same columns. */
  readonly isStandIn: boolean;
  readonly leftOut: LeftOut[];
}

const quoted = pg.escapeIdentifier;

export function tableObject(table: CatalogTable): CatalogObject {
  const { id, name, query, bounds, parentIds } = table;
  const partOf = bounds ? `pg_class ${parentIds[0]}` : null;
  return {
    id: `pg_class ${id}`,
    kind: query ? 'view' : 'table',
    name,
    title: titleOf(table),
    sql: '',
    partOf,
    roles: [],
  };
}

/** Returns the column defaults that are set after the table is created. */
export function defaultsOf(table: CatalogTable, database: DatabaseCatalog): CatalogObject[] {
  return table.columns
    .filter((column) => isSetLater(table, column, database))
    .map(({ name, expression, expressionId }) => ({
      id: `pg_attrdef ${expressionId}`,
      kind: 'default',
      name: '',
      title: `of ${titleOf(table)}.${name}`,
      sql: `alter table only ${table.sqlName} alter column ${quoted(name)} set default ${expression}`,
      partOf: `pg_class ${table.id}`,
      roles: [],
    }));
}

/**
 * Whether a default must be set after the table is created. A user's function in it may need the table first, or be
 * missing. Such a function is recognized by its schema prefix.
 */
function isSetLater(table: CatalogTable, column: CatalogColumn, database: DatabaseCatalog): boolean {
  const { expression, generated } = column;
  if (expression === null || generated) return false;
  if (
    table.query ||
    /\.("[^"]+"|\w+)\(|::[^ )]+\./.test(expression.replace(/^nextval\('.*'::regclass\)$/, ''))
  )
    return true;
  return !column.isLocal && inherited(table, column, database)?.expression !== expression;
}

function parentsOf({ parentIds }: CatalogTable, { tables }: DatabaseCatalog): CatalogTable[] {
  return parentIds.flatMap((id) => tables.find((table) => table.id === id) ?? []);
}

function inherited(
  table: CatalogTable,
  { name }: CatalogColumn,
  database: DatabaseCatalog,
): CatalogColumn | undefined {
  return parentsOf(table, database)
    .flatMap(({ columns }) => columns)
    .find((column) => column.name === name);
}

/** Returns the SQL that creates the table or view. A foreign table becomes an ordinary table. */
export function tableSql(table: CatalogTable, context: CopyContext): string {
  const { sqlName, columns, bounds, partitionKey } = table;
  const { database } = context;
  if (table.query) return viewSql(table, context);
  const parents = parentsOf(table, database)
    .map((parent) => parent.sqlName)
    .join(', ');
  const own = columns
    .filter(({ isLocal }) => isLocal)
    .map((column) => `\n  ${columnSql(table, column, context)}`);
  const body = bounds
    ? `partition of ${parents} ${bounds}`
    : `(${own.join()}\n)${parents && ` inherits (${parents})`}`;
  const stricter = columns.filter(
    (column) => !column.isLocal && column.notNull && !inherited(table, column, database)?.notNull,
  );
  return [
    `create table ${sqlName} ${body}${partitionKey ? ` partition by ${partitionKey}` : ''}`,
    ...stricter.map(({ name }) => `alter table ${sqlName} alter column ${quoted(name)} set not null`),
  ].join(';\n');
}

function viewSql(
  { kind, sqlName, options, query, columns }: CatalogTable,
  { isStandIn, isMissing }: CopyContext,
): string {
  const nulls = columns.map((column) => `null::${typeSql(column, isMissing)} as ${quoted(column.name)}`);
  const select = isStandIn ? `select ${nulls.join(', ')} where false` : query!.trim().replace(/;$/, '');
  if (kind === 'view')
    return `create view ${sqlName}${options && !isStandIn ? ` with (${options.join(', ')})` : ''} as\n${select}`;
  return `create materialized view ${sqlName} as\n${select}${isStandIn ? '' : '\nwith no data'}`;
}

function typeSql({ typeId, sqlType }: CatalogColumn, isMissing: CopyContext['isMissing']): string {
  return isMissing(`pg_type ${typeId}`) ? `text${sqlType.endsWith('[]') ? '[]' : ''}` : sqlType;
}

function columnSql(
  table: CatalogTable,
  column: CatalogColumn,
  { database, isMissing, leftOut }: CopyContext,
): string {
  const { name, sqlType, collation, expression, generated, identity, sequence, notNull } = column;
  const what = `${titleOf(table)}.${name}`;
  const type = typeSql(column, isMissing);
  if (type !== sqlType)
    leftOut.push({
      what: `the type of ${what}`,
      reason: `the embedded database lacks ${sqlType}, so it is text`,
    });
  const isComputable = (): boolean =>
    type === sqlType &&
    !database.dependencies.some(({ id, on }) => id === `pg_attrdef ${column.expressionId}` && isMissing(on));
  const isLost = generated && !isComputable();
  if (isLost)
    leftOut.push({ what: `the value of ${what}`, reason: 'the embedded database cannot compute it' });
  return [
    `${quoted(name)} ${type}`,
    collation && `collate ${collation}`,
    generated && !isLost && `generated always as (${expression}) ${generated}`,
    !generated && expression !== null && !isSetLater(table, column, database) && `default ${expression}`,
    identity && `generated ${identity} as identity${sequence ? ` (${sequence})` : ''}`,
    notNull && !isLost && 'not null',
  ]
    .filter(Boolean)
    .join(' ');
}
