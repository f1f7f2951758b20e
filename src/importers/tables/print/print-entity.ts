import { block, comment, file, indent, LINE_WIDTH, list, quote } from '../../source/source-text.ts';
import { type ColumnModel, holderOf, type RelationModel, type TableModel } from '../model/model.ts';
import type { ValueKind, ValueType } from '../model/value-type.ts';
import { neighbour } from './paths.ts';

/** The project's defaults, which an entity needn't repeat. */
export interface Conventions {
  readonly publicIsDefault: boolean;
  readonly underscores: boolean;
}

// A type modifier includes the four bytes of a value's header.
const HEADER = 4;

const ITEMS: Partial<Record<ValueKind, string>> = {
  boolean: 'boolean',
  smallint: 'number',
  integer: 'number',
  float: 'number',
  double: 'number',
  timestamp: 'time',
  timestamptz: 'time',
  json: 'json',
  jsonb: 'json',
  bytes: 'bytes',
};
const ITEM_TYPES: Readonly<Record<string, string>> = {
  text: 'string',
  time: 'Date',
  json: 'unknown',
  bytes: 'Buffer',
};

export function printEntity(table: TableModel, conventions: Conventions): string {
  const { catalog, name, columns, key, relations, referrers } = table;
  const isMapped = ({ form }: RelationModel): boolean => form !== 'absent';
  const properties = [
    ...columns.map((column) => {
      const holder = holderOf(table, column);
      return comment(
        column.catalog.comment ?? undefined,
        holder ? owningSide(holder) : scalar(table, column, conventions),
      );
    }),
    ...relations.filter(({ form }) => form === 'beside').map(owningSide),
    ...referrers.filter(isMapped).map(inverseSide),
  ];
  const options = [
    `name: ${quote(name)}`,
    (catalog.schema !== 'public' || !conventions.publicIsDefault) && `schema: ${quote(catalog.schema)}`,
    `tableName: ${quote(catalog.name)}`,
    key.length === 0 ? '...keyless()' : !table.writable && 'readonly: true',
    `properties: ${block(properties)}`,
  ].filter((option) => option !== false);

  const builders = columns
    .filter((column) => !holderOf(table, column))
    .map(({ type }) => /^\w+/.exec(builderOf(type)[0]!)![0]);
  const imports = new Set(['defineEntity', ...builders, ...(key.length === 0 ? ['keyless'] : [])]);
  const others = new Set([
    ...relations.filter(isMapped).map(({ target }) => target),
    ...referrers.filter(isMapped).map(({ source }) => source),
  ]);
  if (others.size > 0) imports.add('p');
  others.delete(table);
  return file([
    [
      `import { ${[...imports].sort().join(', ')} } from 'breakwater';`,
      ...[...others].map((other) => `import { ${other.name} } from ${quote(neighbour(other))};`).sort(),
    ].join('\n'),
    comment(catalog.comment ?? undefined, `export const ${name} = defineEntity(${block(options)});`),
  ]);
}

function scalar(table: TableModel, column: ColumnModel, { underscores }: Conventions): string {
  const { catalog, name, type } = column;
  const isKey = table.key.includes(column);
  const isUsual = underscores && name.replaceAll(/([a-z])([A-Z])/g, '$1_$2').toLowerCase() === catalog.name;
  const isTargetKey = table.referrers.some(
    ({ form, toKey, targetColumns }) => form === 'beside' && !toKey && targetColumns[0] === column,
  );
  const isNumber =
    type.dimensions === 0 &&
    ['smallint', 'integer', 'bigint', 'decimal', 'float', 'double'].includes(type.kind);
  const isCounted =
    isNumber &&
    isKey &&
    (catalog.identity !== null || /^nextval\('[^()]*'::regclass\)$/.test(catalog.expression ?? ''));
  const isOnlyKey = isKey && table.key.length === 1;
  return chain(`${name}:`, [
    ...builderOf(type),
    isKey && 'primary()',
    isCounted ? 'autoincrement()' : isNumber && isOnlyKey && 'autoincrement(false)',
    !isUsual && `fieldName(${quote(catalog.name)})`,
    isTargetKey &&
      `unique(${quote(table.catalog.indexes.find(({ unique, columns }) => unique && String(columns) === catalog.name)!.name)})`,
    ...(isCounted ? [] : absence(column)),
  ]);
}

/**
 * Prints whether the column is nullable, and its default. A default is always raw, because MikroORM would send any
 * other itself, which needs the right to insert into that column.
 */
function absence({ catalog, nullable, filledIn }: ColumnModel): (string | false)[] {
  const { generated, identity, expression } = catalog;
  if (identity) return ['autoincrement()'];
  // Such a column has no default in SQL, but a new row may still leave it out.
  const isOptional = !nullable && (generated !== null || (filledIn && expression === null));
  return [
    nullable && 'nullable()',
    generated
      ? `generated(${quote(`(${expression}) ${generated}`)})`
      : expression !== null && `defaultRaw(${quote(expression)})`,
    isOptional && "defaultRaw('null')",
  ];
}

function builderOf({ kind, base, dimensions, sqlType: qualified, modifier }: ValueType): string[] {
  const sqlType = qualified.replace(/^public\./, '');
  const labels = (base.labels ?? []).map(quote);
  if (dimensions > 0) {
    const items = ITEMS[kind] ?? 'text';
    const item = kind === 'enum' ? `(${labels.join(' | ')})` : (ITEM_TYPES[items] ?? items);
    const stated = kind === 'enum' || (dimensions > 1 && items !== 'json');
    return [
      `arrayColumn(${quote(sqlType)}${items === 'text' ? '' : `, '${items}'`})`,
      ...(stated ? [`$type<${item}${'[]'.repeat(dimensions)}>()`] : []),
    ];
  }
  const size = modifier - HEADER;
  const columnType = `columnType(${quote(sqlType)})`;
  switch (kind) {
    case 'enum':
      return [
        `p.enum(${list(labels, 90)})`,
        `nativeEnumName(${quote(base.schema === 'public' ? base.name : `${base.schema}.${base.name}`)})`,
      ];
    case 'bigint':
      return ["p.bigint('string')"];
    case 'decimal':
      return [
        'p.decimal()',
        ...(size < 0 ? [columnType] : [`precision(${size >> 16})`, `scale(${size & 0xffff})`]),
      ];
    case 'varchar':
      return ['p.string()', ...(size === 255 ? [] : [size < 0 ? columnType : `length(${size})`])];
    case 'character':
      return ['p.character()', size < 0 ? columnType : `length(${size})`];
    case 'timestamptz':
      return [`p.datetime(${modifier < 0 ? '' : modifier})`];
    case 'timestamp':
      return ['p.datetime()', `columnType('timestamp${modifier < 0 ? '' : `(${modifier})`}')`];
    case 'jsonb':
      return ['p.json()'];
    case 'json':
      return ['p.json()', columnType];
    case 'bytes':
      return ['p.blob()'];
    case 'other':
      return [`textColumn(${quote(sqlType)})`];
    default:
      return [`p.${kind}()`];
  }
}

function owningSide(relation: RelationModel): string {
  const { catalog, form, name, source, target, columns, targetColumns, isUnique, toKey } = relation;
  const holds = form === 'holds';
  const isCompound = columns.length > 1;
  const code = chain(`${name}: () =>`, [
    `p.${isUnique ? 'oneToOne' : 'manyToOne'}(${target.name})`,
    isUnique && 'owner()',
    holds && source.key.includes(columns[0]!) && 'primary()',
    `${isCompound ? 'fieldNames' : 'fieldName'}(${columns.map((column) => quote(column.catalog.name)).join(', ')})`,
    holds &&
      columns[0]!.type.sqlType !== targetColumns[0]!.type.sqlType &&
      `columnType(${quote(columns[0]!.type.sqlType)})`,
    !toKey && `targetKey(${quote(targetColumns[0]!.name)})`,
    ...(holds
      ? absence(columns[0]!)
      : [(isCompound || columns[0]!.nullable) && 'nullable()', !isCompound && 'persist(false)']),
    // These options are stated because MikroORM would otherwise assume other rules, or add constraints that the table
    // lacks.
    isUnique && 'unique(false)',
    holds &&
      relation.isDeclared &&
      (catalog.onDelete !== 'no action' || columns[0]!.nullable) &&
      `deleteRule(${quote(catalog.onDelete)})`,
    holds &&
      relation.isDeclared &&
      catalog.onUpdate !== 'no action' &&
      `updateRule(${quote(catalog.onUpdate)})`,
    holds && catalog.deferred !== null && `deferMode(${quote(catalog.deferred)})`,
    (holds ? !relation.isDeclared : isCompound) && 'createForeignKeyConstraint(false)',
  ]);
  return holds
    ? code
    : comment(`To change it, set ${columns.map((column) => column.name).join(' and ')}.`, code);
}

function inverseSide({ name, inverseName, source, isUnique }: RelationModel): string {
  return chain(`${inverseName}: () =>`, [
    `p.${isUnique ? 'oneToOne' : 'oneToMany'}(${source.name})`,
    `mappedBy(${quote(name)})`,
    isUnique && 'nullable()',
  ]);
}

/** Prints a chain of calls. If it doesn't fit on one line, it is broken as Prettier would break it. */
function chain(start: string, given: readonly (string | false)[]): string {
  const calls = given.filter((call) => call !== false);
  const line = calls.join('.');
  const room = LINE_WIDTH - 5;
  const isArrow = start.endsWith('=>');
  if (!line.includes('\n') && start.length + line.length < room) return `${start} ${line}`;
  if (isArrow && line.length + 2 <= room) return `${start}\n  ${line}`;
  const [first, ...rest] = calls.flatMap((call, i) =>
    i === 0 && call.startsWith('p.') ? ['p', call.slice(2)] : call,
  );
  const broken = [first, ...rest.map((call) => indent(`.${call}`))].join('\n');
  return isArrow ? `${start}\n${indent(broken)}` : `${start} ${broken}`;
}
