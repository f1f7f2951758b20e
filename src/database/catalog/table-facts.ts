import type { Statement } from '../connections/driver.ts';
import { CatalogChanged, failWhere, whenFailed } from '../connections/failures.ts';
import { arrayText } from '../connections/protocol/parameters.ts';

/** What PostgreSQL's catalog says of a column. */
export interface ColumnFacts {
  readonly name: string;
  /**
   * The base type under any domains. It has no length, because a cast to `varchar(n)` would cut text instead of
   * refusing it.
   */
  readonly type: string;
  readonly modifier: number;
  readonly declaredType: string;
  readonly isEnum: boolean;
  /** Whether the column refuses a new null. It may still hold old ones: see `mayHoldNull`. */
  readonly notNull: boolean;
  readonly mayHoldNull: boolean;
  readonly generated: boolean;
  /** Whether the database fills it in where an insert leaves it out. */
  readonly hasDefault: boolean;
  /** The SQL of the default, or null if we may not evaluate it ourselves. */
  readonly defaultSql: string | null;
  /** True for GENERATED ALWAYS AS IDENTITY, which refuses a value that an insert gives. */
  readonly isAlwaysIdentity: boolean;
  readonly mayInsert: boolean;
  readonly isDomain: boolean;
  /** Whether the collation never treats two different texts as equal. */
  readonly deterministic: boolean;
  /** True if a constraint, an index or a policy uses the column, and so may refuse a value that its type allows. */
  readonly constrained: boolean;
  readonly inPolicy: boolean;
  readonly unique: boolean;
  /** True if a foreign key refers to the column, so that a change may cascade. */
  readonly referenced: boolean;
  /** The oids of the tables that the column's foreign keys refer to. */
  readonly parents: readonly string[];
}

/** What PostgreSQL's catalog says of a table or a view. */
export interface TableFacts {
  readonly name: string;
  readonly oid: string;
  /** A fingerprint of the table's catalog rows, which changes when the table is altered. */
  readonly stamp: string;
  /**
   * True if another program held an exclusive lock on the table. Its expressions were then not read, and the worst is
   * assumed.
   */
  readonly wasLocked: boolean;
  /**
   * True if a write only stores or refuses its row, judging by that row and by keys. Triggers, rules, inheritance and
   * users' functions all make it false.
   */
  readonly ordinary: boolean;
  /** True if other tables inherit from this one. */
  readonly hasChildren: boolean;
  readonly isView: boolean;
  /** True if a rule runs instead of an INSERT. Such a rule may forbid RETURNING. */
  readonly replacesInserts: boolean;
  /** Whether we may read each row's `xmin`, and every write changes it. */
  readonly showsXmin: boolean;
  readonly mayLock: boolean;
  readonly policies: boolean;
  readonly checks: boolean;
  readonly deferrable: boolean;
  readonly readsSettings: boolean;
  /** The columns of each unique index. Null for one that is more than a list of columns. */
  readonly uniqueKeys: readonly (readonly string[] | null)[];
  readonly foreignKeys: readonly ForeignKey[];
  readonly columns: readonly ColumnFacts[];
}

export interface ForeignKey {
  readonly columns: readonly string[];
  /** The oid of the table that it refers to. */
  readonly parent: string;
  readonly parentColumns: readonly string[];
}

// A row of the catalog gets a new xmin when it is altered, but not when it is vacuumed or analyzed.
const sumOf = (catalog: string, key: string): string =>
  `(select sum(xmin::text::bigint) from ${catalog} where ${key} = class.oid)`;

const STAMP = `concat_ws('/', class.oid, class.xmin, ${sumOf('pg_attribute', 'attrelid')},
  ${sumOf('pg_trigger', 'tgrelid')}, ${sumOf('pg_index', 'indrelid')}, ${sumOf('pg_policy', 'polrelid')})`;

const usedBy = (catalog: string, id: string): string =>
  `exists (select from pg_depend where classid = '${catalog}'::regclass and objid = ${id}
     and refclassid = 'pg_class'::regclass and refobjid = class.oid and refobjsubid = attnum)`;

const IN_INDEX = `indrelid = class.oid and (attnum = any (indkey) or ${usedBy('pg_class', 'indexrelid')})`;
const IN_POLICY = `exists (select from pg_policy where polrelid = class.oid and ${usedBy('pg_policy', 'pg_policy.oid')})`;

// Finds the tables that others have locked exclusively. Printing their expressions would wait, and hold up the whole
// snapshot.
const LOCKED = `array(select relation from pg_locks where mode = 'AccessExclusiveLock' and relation is not null
  and pid is distinct from pg_backend_pid() and database = (select oid from pg_database where datname = current_database()))`;

/**
 * SQL about a row of `pg_attribute`. Since PostgreSQL 18, NOT NULL may be NOT VALID, which keeps the nulls that were there, or
 * NO INHERIT, which lets a child's rows have them. `attnotnull` is true all the same.
 */
export const NOT_NULL_HAS_GAPS = `exists (select from pg_constraint
  where conrelid = attrelid and contype = 'n' and conkey = array[attnum] and (not convalidated or connoinherit))`;

const COLUMNS = `
  select json_agg(facts order by attnum) as facts, array_agg(domains::text) as domains
  from pg_attribute
  left join pg_attrdef on adrelid = attrelid and adnum = attnum,
  lateral (
    with recursive chain (id, modifier, kind, base, inner_modifier, domains) as (
      select oid, atttypmod, typtype, typbasetype, typtypmod, '{}'::oid[] from pg_type where oid = atttypid
      union all
      select oid, greatest(modifier, inner_modifier), typtype, typbasetype, typtypmod, domains || id
      from chain join pg_type on oid = base)
    select * from chain where base = 0) as base,
  lateral (select case when attidentity <> '' and has_schema_privilege(class.relnamespace, 'usage')
    then pg_get_serial_sequence(class.oid::regclass::text, attname) end as sequence) as own,
  lateral (select attname as name, format_type(base.id, -1) as type, modifier,
    format_type(atttypid, atttypmod) as "declaredType", kind = 'e' as "isEnum", attnotnull as "notNull",
    not attnotnull or ${NOT_NULL_HAS_GAPS} as "mayHoldNull", has_column_privilege(attrelid, attnum, 'insert') as "mayInsert",
    attgenerated <> '' as generated, atthasdef or attidentity <> '' or domains <> '{}' as "hasDefault",
    case when has_sequence_privilege(sequence, 'usage, update') then format('nextval(%L)', sequence)
      when attgenerated = '' and not held.locked then pg_get_expr(adbin, adrelid) end as "defaultSql",
    attidentity = 'a' as "isAlwaysIdentity", domains <> '{}' as "isDomain",
    coalesce((select collisdeterministic from pg_collation where oid = attcollation), true) as deterministic,
    domains <> '{}' or ${IN_POLICY} or (attlen < 0 and getdatabaseencoding() <> 'UTF8')
      or exists (select from pg_constraint where conrelid = class.oid and contype <> 'n' and attnum = any (conkey))
      or exists (select from pg_index where ${IN_INDEX}
        and (attlen < 0 or indisunique or indexprs is not null or indpred is not null)) as constrained,
    ${IN_POLICY} as "inPolicy",
    exists (select from pg_index where ${IN_INDEX} and (indisunique or indisexclusion)) as "unique",
    exists (select from pg_constraint where confrelid = class.oid and attnum = any (confkey)) as referenced,
    array(select confrelid::text from pg_constraint where conrelid = class.oid and contype = 'f' and attnum = any (conkey)) as parents
  ) as facts
  where attrelid = class.oid and attnum > 0 and not attisdropped`;

// Lists every expression that a write to the table evaluates.
const EXPRESSIONS = `
  select tableoid as catalog, oid, adbin::text as tree, case when not held.locked then pg_get_expr(adbin, adrelid) end as source
  from pg_attrdef where adrelid = class.oid
  union all
  select tableoid, oid, conbin::text, case when not held.locked then pg_get_constraintdef(oid) end
  from pg_constraint where conrelid = class.oid and contype = 'c'
  union all
  select tableoid, oid, null, pg_get_constraintdef(oid) from pg_constraint where contypid = any (domain.ids)
  union all
  select tableoid, oid, null, typdefault from pg_type where oid = any (domain.ids)
  union all
  select tableoid, oid, concat(polqual, polwithcheck), null from pg_policy where polrelid = class.oid
  union all
  select 'pg_class'::regclass, indexrelid, concat(indexprs, indpred), null from pg_index where indrelid = class.oid`;

// A user's function may read or write anything. PostgreSQL's built-in functions have no entry in pg_depend.
const MAY_READ_MORE = `tree like '%:varattno 0 %' or exists (
  select from pg_depend as used where classid = expression.catalog and objid = expression.oid and (
    (refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass) and not exists (
      select from pg_depend where classid = used.refclassid and objid = used.refobjid and deptype = 'e'))
    or (classid = 'pg_policy'::regclass and refclassid = 'pg_class'::regclass and refobjid <> class.oid)))`;

// to_regclass fails for a schema that the role may not use, and one such table would fail the whole snapshot.
const TABLE_ID = `case cardinality(parse_ident(wanted.name)) when 1 then to_regclass(wanted.name)::oid else (
  select own.oid from pg_class as own join pg_namespace on pg_namespace.oid = own.relnamespace
  where nspname = (parse_ident(wanted.name))[1]::name and own.relname = (parse_ident(wanted.name))[2]::name) end`;

const columnNames = (table: string, numbers: string): string =>
  `array(select attname from unnest(${numbers}) with ordinality as listed(number, place)
     join pg_attribute on attrelid = ${table} and attnum = number order by place)`;

const FACTS = `
  with locked as materialized (select ${LOCKED} as tables)
  select wanted.name, class.oid::text, ${STAMP} as stamp, columns.facts as columns, held.locked as "wasLocked",
    relkind = 'r' and not held.locked and not relhassubclass and not relhasrules and not expressions.may_read_more
      and not exists (select from pg_inherits where inhrelid = class.oid)
      and not exists (select from pg_trigger where tgrelid = class.oid and not tgisinternal) as ordinary,
    relkind = 'r' and relhassubclass as "hasChildren", relkind = 'v' as "isView",
    exists (select from pg_rewrite where ev_class = class.oid and ev_type = '3' and is_instead) as "replacesInserts",
    relkind = 'r' and not relhassubclass and has_table_privilege(class.oid, 'select') as "showsXmin",
    relkind in ('r', 'p', 'v') and has_any_column_privilege(class.oid, 'update') as "mayLock",
    relrowsecurity as policies, relchecks > 0 as checks,
    exists (select from pg_constraint where conrelid = class.oid and condeferrable) as deferrable,
    relrowsecurity or held.locked or expressions.read_settings as "readsSettings",
    (select coalesce(json_agg(case when indisunique and indisvalid and indimmediate and indexprs is null and indpred is null then array(
        select attname from pg_attribute where attrelid = class.oid and attnum = any ((indkey::int2[])[:indnkeyatts - 1])) end), '[]')
      from pg_index where indrelid = class.oid and (indisunique or indisexclusion)) as "uniqueKeys",
    (select coalesce(json_agg(json_build_object('columns', ${columnNames('conrelid', 'conkey')},
        'parent', confrelid::text, 'parentColumns', ${columnNames('confrelid', 'confkey')})), '[]')
      from pg_constraint where conrelid = class.oid and contype = 'f') as "foreignKeys"
  from unnest($1::text[]) as wanted(name)
  join pg_class as class on class.oid = ${TABLE_ID},
  lateral (select class.oid = any (tables) as locked from locked) as held,
  lateral (${COLUMNS}) as columns,
  lateral (select array(select unnest(each::oid[]) from unnest(columns.domains) as each) as ids) as domain,
  lateral (
    select coalesce(bool_or(${MAY_READ_MORE}), false) as may_read_more,
      coalesce(bool_or(source like '%current_setting(%'), false) as read_settings
    from (${EXPRESSIONS}) as expression) as expressions`;

/** Gives a row of `TableFacts` for each name that exists. */
export function factsPipeline(names: readonly string[]): Statement[] {
  // JIT is turned off, because compiling this query would take far longer than running it.
  return [{ sql: `select set_config('jit', 'off', true)` }, { sql: FACTS, parameters: [arrayText(names)] }];
}

const STILL_UNALTERED = failWhere(
  'pg_class as class',
  `class.oid = to_regclass($1) and ${STAMP} <> $2`,
  'Breakwater will look at this table again',
);

/**
 * The statement fails if the table has been altered. It is sent after a write, whose lock holds off any further ALTER
 * until the commit.
 */
export function assertFacts({ name, stamp }: TableFacts): Statement {
  return {
    sql: STILL_UNALTERED,
    parameters: [name, stamp],
    reused: true,
    explain: whenFailed(() => new CatalogChanged(`${name} was altered.`)),
  };
}
