import { camelCase, isGraphqlName, Names } from '../../source/names.ts';
import type { CatalogTable } from '../read/catalog-tables.ts';
import type { CatalogType } from '../read/catalog-types.ts';
import { distinctNames } from './distinct-names.ts';
import { plural } from './inflect.ts';
import { latinize } from './latinize.ts';
import type { ColumnModel, LeftOut, TableModel } from './model.ts';
import type { Secrets } from './secrets.ts';
import { typeName, type TypeNames } from './type-names.ts';
import { isOrdered, isText, type ValueKind, type ValueType } from './value-type.ts';

export const SCOPE = 'database';
export const WRITE_SCOPE = 'database:write';

export type Scalar = 'BigInt' | 'Decimal' | 'Double' | 'UUID' | 'Date' | 'DateTime' | 'JSON' | 'Bytes';

const BUILT_IN: Partial<Record<ValueKind, string>> = {
  boolean: 'Boolean',
  smallint: 'Int',
  integer: 'Int',
};
const SCALARS: Partial<Record<ValueKind, Scalar>> = {
  bigint: 'BigInt',
  decimal: 'Decimal',
  float: 'Double',
  double: 'Double',
  uuid: 'UUID',
  date: 'Date',
  timestamp: 'DateTime',
  timestamptz: 'DateTime',
  json: 'JSON',
  jsonb: 'JSON',
  bytes: 'Bytes',
};

/** What the generated API exposes of one table. */
export interface ExposedTable {
  readonly table: TableModel;
  readonly columns: readonly ColumnModel[];
  /** False if the table has no key, or if its key looks like a secret. */
  readonly hasKey: boolean;
  readonly filtered: readonly ColumnModel[];
  readonly sorted: readonly ColumnModel[];
  /** The columns of the create mutation's input. Undefined if rows can't be created. */
  readonly given: readonly ColumnModel[] | undefined;
  readonly changed: readonly ColumnModel[];
  readonly isRemovable: boolean;
  readonly types: Readonly<
    Record<'Connection' | 'Edge' | 'Filter' | 'Order' | 'Input' | 'Changes' | 'Values', string>
  >;
  readonly fields: Readonly<Record<'get' | 'list' | 'create' | 'update' | 'delete', string>>;
}

export interface EnumModel {
  readonly name: string;
  readonly catalog: CatalogType;
  /** Each value's name in GraphQL, and its label in the database. */
  readonly values: readonly (readonly [string, string])[];
}

export interface FilterModel {
  readonly name: string;
  readonly type: string;
  readonly form: 'ordered' | 'text' | 'contained';
}

/** The scalar for the elements of an array, each of which is a value or, in an array of more dimensions, a list. */
export interface ElementModel {
  readonly name: string;
  /** `type` is the name of the values' type in the schema, and `of` is the scalar or enum behind it. */
  readonly type: string;
  readonly of: string | EnumModel;
}

/** What clients may reach. */
export interface ApiAccess {
  readonly secrets: Secrets;
  /** The tables that get mutations. */
  readonly written: ReadonlySet<CatalogTable>;
}

/** The generated API of the imported tables. Types that tables share are named when they are first needed. */
export class ApiModel {
  readonly served = new Map<TableModel, ExposedTable>();
  readonly scalars = new Map<Scalar, string>();
  readonly enums = new Map<CatalogType, EnumModel>();
  readonly elements = new Map<string, ElementModel>();
  readonly filters = new Map<string, FilterModel>();
  readonly pageInfo: string;
  readonly direction: string;
  readonly #names: TypeNames;

  constructor(
    tables: readonly TableModel[],
    { secrets, written }: ApiAccess,
    names: TypeNames,
    takenFields: readonly string[],
    leftOut: LeftOut[],
  ) {
    this.#names = names;
    this.pageInfo = this.#shared('PageInfo');
    this.direction = this.#shared('SortDirection');
    const fields = new Names([...takenFields, ...Object.getOwnPropertyNames(Object.prototype)]);
    for (const table of tables) {
      const hidden = table.columns.filter(({ catalog }) => secrets.has(catalog));
      for (const { catalog } of hidden)
        leftOut.push({ what: `${table.title}.${catalog.name}`, reason: secrets.get(catalog)! });
      const served = serve(table, new Set(hidden), written.has(table.catalog), names, fields, leftOut);
      if (served) this.served.set(table, served);
    }
  }

  /**
   * Returns a column's GraphQL type, without the final `!`. An array's elements get a custom scalar, because PostgreSQL
   * ignores an array's declared dimensions, so no list type fits every value.
   */
  typeOf(valueType: ValueType): string {
    const { kind, base, dimensions } = valueType;
    const type = this.#itemTypeOf(valueType);
    if (dimensions === 0) return type;
    if (SCALARS[kind] === 'JSON') return `[${type}]`;
    if (!this.elements.has(type)) {
      const of = this.enums.get(base) ?? SCALARS[kind] ?? type;
      this.elements.set(type, { name: this.#shared(`${type}Element`), type, of });
    }
    return `[${this.elements.get(type)!.name}]`;
  }

  filterOf(valueType: ValueType): string {
    const item = this.#itemTypeOf(valueType);
    const form = isContainer(valueType) ? 'contained' : isText(valueType) ? 'text' : 'ordered';
    const isList = valueType.dimensions > 0;
    const candidate = `${form === 'ordered' && item === 'String' ? 'Value' : item}${isList ? 'List' : ''}Filter`;
    if (!this.filters.has(candidate))
      this.filters.set(candidate, {
        name: this.#shared(candidate),
        type: isList ? `[${item}!]` : item,
        form,
      });
    return this.filters.get(candidate)!.name;
  }

  #itemTypeOf({ kind, base }: ValueType): string {
    if (kind === 'enum') {
      const name = typeName(base.name, 'Enum');
      if (!this.enums.has(base))
        this.enums.set(base, {
          name: this.#names.claim(name, `${name}Enum`),
          catalog: base,
          values: enumValues(base.labels!),
        });
      return this.enums.get(base)!.name;
    }
    const scalar = SCALARS[kind];
    if (!scalar) return BUILT_IN[kind] ?? 'String';
    if (!this.scalars.has(scalar))
      this.scalars.set(scalar, this.#shared(scalar === 'Date' ? 'LocalDate' : scalar));
    return this.scalars.get(scalar)!;
  }

  #shared(name: string): string {
    return this.#names.claim(name, `Database${name}`);
  }
}

export function isRequired({ catalog, nullable, filledIn }: ColumnModel): boolean {
  return !nullable && !filledIn && catalog.expression === null && catalog.identity === null;
}

function isContainer({ kind, dimensions }: ValueType): boolean {
  return dimensions === 0 ? kind === 'jsonb' : dimensions === 1 && !kind.startsWith('json');
}

function serve(
  table: TableModel,
  secrets: ReadonlySet<ColumnModel>,
  isWritten: boolean,
  names: TypeNames,
  fields: Names,
  leftOut: LeftOut[],
): ExposedTable | undefined {
  const { name, title, key, catalog } = table;
  const leaveOut = (what: string, reason: string): undefined => void leftOut.push({ what, reason });
  const columns = table.columns.filter((column) => !secrets.has(column));
  if (columns.length === 0) return leaveOut(title, 'all its columns are left out');
  const hasKey = key.length > 0 && !key.some((column) => secrets.has(column));
  if (key.length > 0 && !hasKey) leaveOut(`look-ups and writes of ${title}`, 'its key looks like a secret');
  if (isWritten && !table.writable)
    leaveOut(`writes of ${title}`, catalog.query === null ? 'it has no primary key' : 'it is a view');
  const isWritable = isWritten && table.writable && hasKey;
  const lacking = catalog.columns.find((each) => {
    const column = table.columns.find((mapped) => mapped.catalog === each);
    return column
      ? secrets.has(column) && isRequired(column)
      : each.notNull && !each.expression && !each.identity;
  });
  if (isWritable && lacking) leaveOut(`creating a row of ${title}`, `it needs ${lacking.name}`);

  const indexedBy = (column: ColumnModel): string[] =>
    catalog.indexes
      .filter((index) => index.columns.includes(column.catalog.name))
      .map(({ method }) => method);
  // The catalog can't say which of a view's columns an index serves.
  const isOfView = catalog.kind === 'view';
  const sorted = columns.filter(
    (column) => isOrdered(column.type) && (isOfView || indexedBy(column).includes('btree')),
  );
  const settable = columns.filter(
    (column) => !column.catalog.generated && column.catalog.identity !== 'always',
  );
  const type = (end: string): string => names.claim(name + end, `${name}Row${end}`);
  const field = (candidate: string): string => fields.claim(candidate, `${candidate}Row`);
  const own = camelCase(name);
  return {
    table,
    columns,
    hasKey,
    filtered: columns.filter(
      (column) =>
        (isOrdered(column.type) || isContainer(column.type)) && (isOfView || indexedBy(column).length > 0),
    ),
    sorted,
    given: isWritable && !lacking ? settable : undefined,
    changed: isWritable ? settable.filter((column) => !key.includes(column)) : [],
    isRemovable: isWritable,
    types: {
      Connection: type('Connection'),
      Edge: type('Edge'),
      Filter: type('Filter'),
      Order: type('OrderBy'),
      Input: type('Input'),
      Changes: type('Changes'),
      Values: type('Values'),
    },
    fields: {
      get: field(own),
      list: fields.claim(plural(own), `${own}List`),
      create: field(`create${name}`),
      update: field(`update${name}`),
      delete: field(`delete${name}`),
    },
  };
}

function enumValues(labels: readonly string[]): [string, string][] {
  return distinctNames(labels, valueName).map((name, i) => [name, labels[i]!]);
}

/** A label keeps its spelling wherever GraphQL allows it. */
function valueName(label: string): string {
  if (isGraphqlName(label) && !/^(true|false|null)$/.test(label) && !(label in Object.prototype))
    return label;
  const words = latinize(label.replaceAll('+', ' plus ')).match(/[a-z\d]+/gi) ?? ['empty'];
  return words
    .join('_')
    .toUpperCase()
    .replace(/^(?=\d)/, '_');
}
