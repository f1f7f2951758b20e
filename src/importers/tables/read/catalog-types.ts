export interface CatalogType {
  readonly id: string;
  readonly schema: string;
  readonly name: string;
  /** For a domain, the underlying type. The next four fields tell what the domain adds to it. */
  readonly baseId: string | null;
  readonly baseSqlType: string | null;
  readonly modifier: number;
  readonly notNull: boolean;
  readonly hasDefault: boolean;
  /** For an array whose delimiter is a comma, the type of its items. */
  readonly itemId: string | null;
  /** An enum's labels. Null for any other type. */
  readonly labels: readonly string[] | null;
  readonly comment: string | null;
}

export const TYPES_QUERY = `
  select type.oid::text as id, nspname as schema, typname as name, nullif(typbasetype, 0)::text as "baseId",
    case when typtype = 'd' then format_type(typbasetype, typtypmod) end as "baseSqlType",
    typtypmod as modifier, typnotnull as "notNull", typdefaultbin is not null as "hasDefault",
    (select oid::text from pg_type where oid = type.typelem and typarray = type.oid and typdelim = ',') as "itemId",
    case when typtype = 'e' then array(select enumlabel::text from pg_enum where enumtypid = type.oid order by enumsortorder) end as labels,
    case when typtype = 'e' then obj_description(type.oid, 'pg_type') end as comment
  from pg_type as type join pg_namespace on pg_namespace.oid = typnamespace
  order by nspname <> 'public', nspname collate "C", typname collate "C"`;
