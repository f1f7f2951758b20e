import { NOT_NULL_HAS_GAPS } from '../../../database/catalog/table-facts.ts';
import { USER_TABLES } from './user-objects.ts';

export interface CatalogColumn {
  readonly name: string;
  readonly number: number;
  readonly typeId: string;
  /** The type as in SQL, with its schema and its length. */
  readonly sqlType: string;
  readonly modifier: number;
  readonly dimensions: number;
  /** True if the column certainly holds no null. */
  readonly notNull: boolean;
  /** The column's default, or its expression if it is generated. */
  readonly expression: string | null;
  readonly expressionId: string | null;
  readonly generated: 'stored' | 'virtual' | null;
  readonly identity: 'always' | 'by default' | null;
  /** The name and the options of an identity's sequence. */
  readonly sequence: string | null;
  /** Null unless the collation differs from the type's. */
  readonly collation: string | null;
  /** False if the column is only inherited. */
  readonly isLocal: boolean;
  readonly readable: boolean;
  readonly comment: string | null;
}

export interface CatalogIndex {
  readonly name: string;
  /** An expression in the index appears as null. */
  readonly columns: readonly (string | null)[];
  readonly method: string;
  readonly primary: boolean;
  /** True only if the index is unique over all rows, and not partial. */
  readonly unique: boolean;
}

export interface CatalogForeignKey {
  readonly name: string;
  readonly columns: readonly string[];
  readonly targetId: string;
  readonly targetColumns: readonly string[];
  readonly onDelete: string;
  readonly onUpdate: string;
  readonly deferred: 'immediate' | 'deferred' | null;
  /** True if the key's last column is a period, which the target's rows must cover rather than equal. */
  readonly hasPeriod: boolean;
}

export interface CatalogTable {
  readonly id: string;
  readonly schema: string;
  readonly name: string;
  /** The quoted name, with its schema. */
  readonly sqlName: string;
  readonly kind: 'table' | 'view' | 'materialized view' | 'foreign table';
  readonly comment: string | null;
  readonly columns: readonly CatalogColumn[];
  readonly indexes: readonly CatalogIndex[];
  readonly foreignKeys: readonly CatalogForeignKey[];
  readonly parentIds: readonly string[];
  /** A partition's bounds. Null for any other table. */
  readonly bounds: string | null;
  readonly partitionKey: string | null;
  readonly populated: boolean;
  /** A view's query. Null for a table. */
  readonly query: string | null;
  /** A view's query, as the parse tree that PostgreSQL stores. */
  readonly tree: string | null;
  /** The tables and views that a view names, and whether it reads each under the caller's policies. */
  readonly reads: readonly { readonly tableId: string; readonly obeysPolicies: boolean }[];
  /** True if row-level security is on, and either has a policy or binds the owner too. */
  readonly isProtected: boolean;
  readonly options: readonly string[] | null;
  /** The sources and the arguments of the triggers that may fill in a new row. */
  readonly beforeInsert: string | null;
}

export const SEQUENCE_OPTIONS = `format('increment by %s minvalue %s maxvalue %s start with %s%s',
  seqincrement, seqmin, seqmax, seqstart, case when seqcycle then ' cycle' end)`;

const namesOf = (table: string, numbers: string): string => `array(
  select attname from unnest(${numbers}) with ordinality as listed(number, place)
  left join pg_attribute on attrelid = ${table} and attnum = number order by place)`;

const ruleOf = (code: string): string =>
  `case ${code} when 'c' then 'cascade' when 'n' then 'set null' when 'd' then 'set default' when 'r' then 'restrict' else 'no action' end`;

const listOf = (query: string): string => `(select coalesce(json_agg(item), '[]') from (${query}) as item)`;

const COLUMNS = `
  select attname as name, attnum as number, atttypid::text as "typeId", format_type(atttypid, atttypmod) as "sqlType",
    atttypmod as modifier, attndims as dimensions, attnotnull and not ${NOT_NULL_HAS_GAPS} as "notNull",
    pg_get_expr(adbin, adrelid) as expression, pg_attrdef.oid::text as "expressionId",
    case attgenerated when 's' then 'stored' when 'v' then 'virtual' end as generated,
    case attidentity when 'a' then 'always' when 'd' then 'by default' end as identity,
    case when attidentity <> '' then (
      select format('sequence name %s %s', seqrelid::regclass, ${SEQUENCE_OPTIONS}) from pg_depend join pg_sequence on seqrelid = objid
      where classid = 'pg_class'::regclass and refobjid = attrelid and refobjsubid = attnum and deptype = 'i') end as sequence,
    (select attcollation::regcollation::text from pg_type where oid = atttypid and typcollation <> attcollation and attcollation <> 0) as collation,
    attislocal as "isLocal", col_description(attrelid, attnum) as comment,
    has_schema_privilege(class.relnamespace, 'usage') and has_column_privilege(attrelid, attnum, 'select') as readable
  from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
  where attrelid = class.oid and attnum > 0 and not attisdropped order by attnum`;

const INDEXES = `
  select ${namesOf('indrelid', '(indkey::int2[])[:indnkeyatts - 1]')} as columns, own.relname as name, amname as method,
    indisprimary as primary, indisunique and indpred is null as unique
  from pg_index join pg_class as own on own.oid = indexrelid join pg_am on pg_am.oid = own.relam
  where indrelid = class.oid and (indisvalid or indisprimary) order by own.relname collate "C"`;

// Only PostgreSQL 18 and later have conperiod, so it is read from the row as JSON.
const FOREIGN_KEYS = `
  select conname as name, ${namesOf('conrelid', 'conkey')} as columns, confrelid::text as "targetId",
    ${namesOf('confrelid', 'confkey')} as "targetColumns", ${ruleOf('confdeltype')} as "onDelete", ${ruleOf('confupdtype')} as "onUpdate",
    case when condeferred then 'deferred' when condeferrable then 'immediate' end as deferred,
    coalesce((to_jsonb(pg_constraint) -> 'conperiod')::boolean, false) as "hasPeriod"
  from pg_constraint where conrelid = class.oid and contype = 'f' and conparentid = 0 order by conkey, conname collate "C"`;

const VIEW_RULE = `pg_rewrite where ev_class = class.oid and ev_type = '1'`;

// A view reads its tables as its owner, unless it says otherwise. That gives the caller's own rows only if the policies bind
// the owner, and are the same for every role.
const READS = `
  select distinct base.oid::text as "tableId",
    coalesce((select option_value::boolean from pg_options_to_table(class.reloptions) where option_name = 'security_invoker'), false)
    or not (rolsuper or rolbypassrls or (pg_has_role(class.relowner, base.relowner, 'usage') and not base.relforcerowsecurity)
      or exists (select from pg_policy where polrelid = base.oid and polroles <> '{0}')) as "obeysPolicies"
  from pg_depend join pg_class as base on base.oid = refobjid join pg_roles on pg_roles.oid = class.relowner
  where classid = 'pg_rewrite'::regclass and objid = (select oid from ${VIEW_RULE})
    and refclassid = 'pg_class'::regclass and refobjid <> class.oid`;

// The bits of tgtype say: for each row, before, on insert.
const BEFORE_INSERT = `
  select string_agg(concat(prosrc, ' ', substring(pg_get_triggerdef(pg_trigger.oid) from 'EXECUTE FUNCTION.*')), ' ')
  from pg_trigger join pg_proc on pg_proc.oid = tgfoid where tgrelid = class.oid and tgtype & 7 = 7 and tgenabled <> 'D'`;

export const TABLES_QUERY = `
  select class.oid::text as id, nspname as schema, relname as name, class.oid::regclass::text as "sqlName",
    case relkind when 'v' then 'view' when 'm' then 'materialized view' when 'f' then 'foreign table' else 'table' end as kind,
    obj_description(class.oid, 'pg_class') as comment, ${listOf(COLUMNS)} as columns, ${listOf(INDEXES)} as indexes,
    ${listOf(FOREIGN_KEYS)} as "foreignKeys",
    array(select inhparent::text from pg_inherits where inhrelid = class.oid order by inhseqno) as "parentIds",
    pg_get_expr(relpartbound, class.oid) as bounds, pg_get_partkeydef(class.oid) as "partitionKey", relispopulated as populated,
    case when relkind in ('v', 'm') then pg_get_viewdef(class.oid) end as query, reloptions as options,
    (select ev_action::text from ${VIEW_RULE}) as tree, ${listOf(READS)} as reads,
    relrowsecurity and (relforcerowsecurity or exists (select from pg_policy where polrelid = class.oid)) as "isProtected",
    (${BEFORE_INSERT}) as "beforeInsert"
  from pg_class as class join pg_namespace on pg_namespace.oid = relnamespace
  where class.oid in (${USER_TABLES}) order by nspname <> 'public', nspname collate "C", relname collate "C"`;
