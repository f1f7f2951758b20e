import { camelCase, pascalCase } from '../../source/names.ts';
import type { CatalogColumn, CatalogTable } from '../read/catalog-tables.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import { distinctNames } from './distinct-names.ts';
import { singular } from './inflect.ts';
import { latinize } from './latinize.ts';
import type { ColumnModel, LeftOut, TableModel } from './model.ts';
import { typeName, type TypeNames } from './type-names.ts';
import { valueTypeOf } from './value-type.ts';

/** A field can't have these names: every object has them already, an enum can't hold them, or a filter uses them. */
export const RESERVED_FIELDS = [
  ...Object.getOwnPropertyNames(Object.prototype),
  ...'prototype toJSON then true false null and or'.split(' '),
];

// MikroORM takes a dot for the end of a schema's or a table's name, and compiles code that a line break would end.
const UNMAPPABLE = /[.\n\r]|^\*$/;
const ODD_NAME = 'MikroORM cannot spell its name';

export function titleOf({ schema, name }: { schema: string; name: string }): string {
  return schema === 'public' ? name : `${schema}.${name}`;
}

/** Returns why the table can't have an entity, or undefined if it can. */
export function reasonAgainst(table: CatalogTable, { tables }: DatabaseCatalog): string | undefined {
  if (table.bounds)
    return `it is a partition, read and written through ${titleOf(tables.find(({ id }) => id === table.parentIds[0]) ?? table)}`;
  if (UNMAPPABLE.test(table.name) || UNMAPPABLE.test(table.schema)) return ODD_NAME;
  if (table.columns.length === 0) return 'it has no columns';
  const reasons = table.columns.map(reasonAgainstColumn);
  return reasons.includes(undefined) ? undefined : reasons[0];
}

function reasonAgainstColumn({ name, readable }: CatalogColumn): string | undefined {
  if (!readable) return 'this role may not read it';
  return UNMAPPABLE.test(name) ? ODD_NAME : undefined;
}

/**
 * Names the tables. If two want the same name, tables win over views, then `public` over other schemas, then the
 * shorter name.
 */
export function nameTables(tables: readonly CatalogTable[], names: TypeNames): Map<CatalogTable, string> {
  const isView = ({ query }: CatalogTable): number => Number(query !== null);
  const isElsewhere = ({ schema }: CatalogTable): number => Number(schema !== 'public');
  return new Map(
    tables
      .toSorted(
        (a, b) => isView(a) - isView(b) || isElsewhere(a) - isElsewhere(b) || a.name.length - b.name.length,
      )
      .map((table) => {
        const name = singular(typeName(table.name, 'Table'));
        const withSchema = table.schema === 'public' ? [] : [typeName(table.schema, 'Schema') + name];
        return [table, names.claim(name, ...withSchema, name + (isView(table) ? 'View' : 'Row'))];
      }),
  );
}

export function buildTable(
  catalog: CatalogTable,
  name: string,
  database: DatabaseCatalog,
  leftOut: LeftOut[],
  objection: (column: CatalogColumn) => string | undefined = reasonAgainstColumn,
): TableModel {
  const title = titleOf(catalog);
  const mapped = catalog.columns.filter((column) => {
    const reason = objection(column);
    if (reason) leftOut.push({ what: `${title}.${column.name}`, reason });
    return !reason;
  });
  // Every column gets a name, so that a column's name doesn't depend on which others the role may read.
  const names = distinctNames(
    catalog.columns.map((column) => column.name),
    fieldName,
  );
  const columns = mapped.map((column): ColumnModel => {
    const type = valueTypeOf(column, database.types);
    return {
      catalog: column,
      name: names[catalog.columns.indexOf(column)]!,
      type,
      nullable: !column.notNull && !(type.notNull && catalog.query === null),
      filledIn: type.hasDefault || isSetByTrigger(catalog, column),
    };
  });

  const keys = catalog.indexes
    .filter(({ unique }) => unique)
    .map(({ primary, columns: own }) => ({
      primary,
      parts: own.map((each) => columns.find(({ catalog }) => catalog.name === each)),
    }))
    .filter(({ parts }) => parts.every((column) => column && !column.nullable));
  const best =
    keys.find(({ primary }) => primary) ?? keys.toSorted((a, b) => a.parts.length - b.parts.length)[0];
  const key = [...new Set(best?.parts as ColumnModel[] | undefined)];
  return {
    catalog,
    title,
    name,
    file: name.replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, '-').toLowerCase(),
    columns: [...new Set([...key, ...columns])],
    key,
    writable: best?.primary ?? false,
    relations: [],
    referrers: [],
  };
}

function fieldName(columnName: string): string {
  const name = camelCase(latinize(columnName)).replace(/^\d.*/, (whole) => `column${pascalCase(whole)}`);
  return RESERVED_FIELDS.includes(name) ? `${name}Value` : name;
}

/**
 * Whether a trigger sets the column: by `new.total := …`, by `select … into new.total`, or as the first argument of a
 * built-in trigger.
 */
function isSetByTrigger({ beforeInsert }: CatalogTable, { name }: CatalogColumn): boolean {
  const own = name.replaceAll(
    /\W/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const field = `new\\."?${own}"?(?!\\w)`;
  const ways = [
    `${field}\\s*:=`,
    `(^|;|\\b(begin|then|else|loop))\\s*${field}\\s*=`,
    `\\binto\\s[^;]*${field}`,
    `FUNCTION \\S+\\('${own}'`,
  ];
  return new RegExp(ways.join('|'), 'im').test(beforeInsert ?? '');
}
