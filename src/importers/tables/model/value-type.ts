import type { CatalogColumn } from '../read/catalog-tables.ts';
import type { CatalogType } from '../read/catalog-types.ts';

const KINDS = {
  bool: 'boolean',
  int2: 'smallint',
  int4: 'integer',
  int8: 'bigint',
  numeric: 'decimal',
  float4: 'float',
  float8: 'double',
  text: 'text',
  varchar: 'varchar',
  bpchar: 'character',
  uuid: 'uuid',
  date: 'date',
  timestamp: 'timestamp',
  timestamptz: 'timestamptz',
  json: 'json',
  jsonb: 'jsonb',
  bytea: 'bytes',
} as const;

/** Every type that has no kind of its own is `other`: text, as PostgreSQL spells it. */
export type ValueKind = (typeof KINDS)[keyof typeof KINDS] | 'enum' | 'other';

/** A column's base type, after unwrapping all its domains. */
export interface ValueType {
  /** For an array, this is the kind of its items. */
  readonly kind: ValueKind;
  readonly base: CatalogType;
  readonly dimensions: number;
  readonly sqlType: string;
  readonly modifier: number;
  /** `notNull` and `hasDefault` tell what the type's domains add. */
  readonly notNull: boolean;
  readonly hasDefault: boolean;
}

export function valueTypeOf(column: CatalogColumn, types: ReadonlyMap<string, CatalogType>): ValueType {
  const chainFrom = (id: string): CatalogType[] => {
    const type = types.get(id)!;
    return [type, ...(type.baseId ? chainFrom(type.baseId) : [])];
  };
  const chain = chainFrom(column.typeId);
  const domains = chain.slice(0, -1);
  const own = chain.at(-1)!;
  const base = own.itemId ? chainFrom(own.itemId).at(-1)! : own;
  const known = base.schema === 'pg_catalog' && Object.hasOwn(KINDS, base.name);
  return {
    kind: base.labels?.length ? 'enum' : known ? KINDS[base.name as keyof typeof KINDS] : 'other',
    base,
    dimensions: own.itemId ? Math.max(1, column.dimensions) : 0,
    sqlType: domains.at(-1)?.baseSqlType ?? column.sqlType,
    modifier: Math.max(column.modifier, ...domains.map(({ modifier }) => modifier)),
    notNull: domains.some(({ notNull }) => notNull),
    hasDefault: domains.some(({ hasDefault }) => hasDefault),
  };
}

export function isText({ kind, base }: ValueType): boolean {
  return ['text', 'varchar', 'character'].includes(kind) || base.name === 'citext';
}

/** Whether values of this type can certainly be sorted. */
export function isOrdered(type: ValueType): boolean {
  if (type.dimensions > 0 || type.kind === 'json' || type.kind === 'jsonb') return false;
  return (
    type.kind !== 'other' ||
    /^(citext|time|timetz|interval|money|inet|cidr|macaddr|ltree|oid|name|char)$/.test(type.base.name)
  );
}
