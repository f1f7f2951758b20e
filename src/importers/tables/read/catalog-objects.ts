import { SEQUENCE_OPTIONS } from './catalog-tables.ts';
import { FIRST_USER_ID, isOwn, isUserSchema, USER_TABLES } from './user-objects.ts';

/** Objects are created in this order of kinds, unless a dependency requires another. */
export const OBJECT_KINDS = [
  'schema',
  'extension',
  'collation',
  'type',
  'domain check',
  'function',
  'operator',
  'text search',
  'sequence',
  'table',
  'default',
  'constraint',
  'index',
  'view',
  'foreign key',
  'trigger',
  'rule',
  'policy',
  'setting',
  'grant',
] as const;

/** Any database object that one statement creates. */
export interface CatalogObject {
  /** The object's catalog and its id there, as in `pg_proc 16400`. */
  readonly id: string;
  readonly kind: (typeof OBJECT_KINDS)[number];
  /** The name by which a function's source would refer to the object. */
  readonly name: string;
  readonly title: string;
  /** The statement that creates the object. Null if it can't be recreated in another database. */
  readonly sql: string | null;
  /** The id of the object that this one is copied with, such as an index's table. */
  readonly partOf: string | null;
  /** The roles that the object's SQL names. */
  readonly roles: readonly string[];
}

export interface Dependency {
  readonly id: string;
  readonly on: string;
  /** True if creating the other object also creates this one, as a type creates its array type. */
  readonly comesWith: boolean;
}

interface ObjectQuery {
  readonly kind: CatalogObject['kind'] | { sql: string };
  readonly id: string;
  readonly name?: string;
  readonly title: string;
  readonly sql: string;
  readonly partOf?: string;
  readonly roles?: string;
  readonly from: string;
}

function select({
  kind,
  id,
  name = `''`,
  title,
  sql,
  partOf = 'null',
  roles = `'{}'`,
  from,
}: ObjectQuery): string {
  return `select ${typeof kind === 'string' ? `'${kind}'` : kind.sql} as kind, ${id} as id, (${name})::text as name,
    (${title})::text as title, ${sql} as sql, ${partOf} as "partOf", (${roles})::text[] as roles from ${from}`;
}

/** Selects, as `own`, the rows of a catalog that are in the user's schemas and belong to no extension. */
const owned = (catalog: string, schema: string): Pick<ObjectQuery, 'id' | 'from'> => ({
  id: `'${catalog} ' || own.oid`,
  from: `(select * from ${catalog} as own where ${isUserSchema(schema)} and ${isOwn(catalog, 'own.oid')}) as own`,
});

/** The rows of a catalog that belong to the user's tables. */
const onTables = (
  catalog: string,
  table: string,
  name: string,
  where = 'true',
): Omit<ObjectQuery, 'kind' | 'sql'> => ({
  id: `'${catalog} ' || own.oid`,
  title: `format('%s of %s', ${name}, ${table}::regclass)`,
  partOf: `'pg_class ' || ${table}`,
  from: `${catalog} as own where ${table} in (${USER_TABLES}) and ${where}`,
});

/** Builds SQL for an option's text. The result is null if the value is null, so `concat_ws` skips it. */
const option = (text: string, value: string): string => `'${text} ' || ${value}::text`;
const qualified = (schema: string, name: string): string =>
  `format('%s.%I', ${schema}::regnamespace, ${name})`;
const routine = (column: string): string => `nullif(${column}::oid, 0)::regproc`;
const GRANTEE = `case grantee when 0 then 'public' else grantee::regrole::text end`;

const TYPE = `case typtype
  when 'e' then format('create type %s as enum (%s)', own.oid::regtype,
    (select string_agg(quote_literal(enumlabel), ', ' order by enumsortorder) from pg_enum where enumtypid = own.oid))
  when 'd' then concat_ws(' ', format('create domain %s as %s', own.oid::regtype, format_type(typbasetype, typtypmod)),
    (select ${option('collate', 'own.typcollation::regcollation')} from pg_type where oid = own.typbasetype and typcollation <> own.typcollation),
    ${option('default', 'pg_get_expr(typdefaultbin, 0)')}, case when typnotnull then 'not null' end)
  when 'c' then format('create type %s as (%s)', own.oid::regtype, (
    select string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' order by attnum)
    from pg_attribute where attrelid = typrelid and not attisdropped))
  when 'r' then (select format('create type %s as range (%s)', own.oid::regtype,
    concat_ws(', ', ${option('subtype =', 'rngsubtype::regtype')}, ${option('subtype_diff =', routine('rngsubdiff'))}))
    from pg_range where rngtypid = own.oid) end`;

const AGGREGATE = `(select format('create aggregate %s(%s) (%s)', ${qualified('pronamespace', 'proname')},
    coalesce(nullif(pg_get_function_arguments(own.oid), ''), '*'),
    concat_ws(', ', ${option('sfunc =', routine('aggtransfn'))}, ${option('stype =', 'aggtranstype::regtype')},
      ${option('finalfunc =', routine('aggfinalfn'))}, case when aggfinalextra then 'finalfunc_extra' end,
      ${option('initcond =', 'quote_literal(agginitval)')}))
  from pg_aggregate where aggfnoid = own.oid)`;

// The locale's column has had three names across versions, so it is read from the row as JSON.
const COLLATION = `format('create collation %s (provider = %s, locale = %L, deterministic = %s)', own.oid::regcollation,
  case collprovider when 'i' then 'icu' else 'libc' end,
  case collprovider when 'i' then coalesce(to_json(own) ->> 'colllocale', to_json(own) ->> 'colliculocale', collcollate) else 'C' end,
  collisdeterministic::text)`;

const SEARCH_CONFIGURATION = `concat_ws(E';\\n',
  format('create text search configuration %s (parser = %s)', own.oid::regconfig,
    (select ${qualified('prsnamespace', 'prsname')} from pg_ts_parser where oid = cfgparser)),
  (select string_agg(format('alter text search configuration %s add mapping for %I with %s', own.oid::regconfig, alias, dictionaries), E';\\n' order by alias)
    from (select alias, string_agg(mapdict::regdictionary::text, ', ' order by mapseqno) as dictionaries
      from pg_ts_config_map join ts_token_type(cfgparser) on tokid = maptokentype where mapcfg = own.oid group by alias) as mapping))`;

const POLICY = `concat_ws(' ', format('create policy %I on %s', polname, polrelid::regclass),
  case when not polpermissive then 'as restrictive' end,
  case polcmd when 'r' then 'for select' when 'a' then 'for insert' when 'w' then 'for update' when 'd' then 'for delete' end,
  (select 'to ' || string_agg(role::regrole::text, ', ') from unnest(polroles) as role where role <> 0),
  'using (' || pg_get_expr(polqual, polrelid) || ')', 'with check (' || pg_get_expr(polwithcheck, polrelid) || ')')`;

/** Rights that later versions have added, such as MAINTAIN, are left out. */
const grants = (catalog: string, target: string, source: string): string =>
  select({
    kind: 'grant',
    id: `format('grant %s %s %s', '${catalog}', object, grantee)`,
    title: `format('rights of %s on %s', ${GRANTEE}, ${target})`,
    sql: `format('grant %s on %s to %s', string_agg(distinct lower(privilege_type) || columns, ', '), ${target}, ${GRANTEE})`,
    partOf: `'${catalog} ' || object`,
    roles: `array_remove(array[nullif(grantee, 0)::regrole::text], null)`,
    from: `(${source}) as own(object, owner, acl, columns), aclexplode(acl)
      where grantee <> owner and privilege_type in ('SELECT', 'INSERT', 'UPDATE', 'DELETE', 'USAGE') group by object, grantee`,
  });

const OBJECT_QUERIES = [
  select({
    kind: 'schema',
    ...owned('pg_namespace', 'own.oid'),
    title: 'nspname',
    sql: `case nspname when 'public' then '' else format('create schema if not exists %I', nspname) end`,
  }),
  select({
    kind: 'extension',
    id: `'pg_extension ' || oid`,
    name: 'extname',
    title: 'extname',
    sql: `format('create extension if not exists %I with schema %s', extname, extnamespace::regnamespace)`,
    from: `pg_extension where extname <> 'plpgsql'`,
  }),
  select({
    kind: 'collation',
    ...owned('pg_collation', 'collnamespace'),
    name: 'collname',
    title: 'own.oid::regcollation',
    sql: COLLATION,
  }),
  select({
    kind: 'type',
    ...owned('pg_type', 'typnamespace'),
    name: 'typname',
    title: 'own.oid::regtype',
    sql: TYPE,
  }),
  select({
    kind: 'function',
    ...owned('pg_proc', 'pronamespace'),
    name: 'proname',
    title: 'own.oid::regprocedure',
    sql: `case when prokind = 'a' then ${AGGREGATE}
      when probin is null then regexp_replace(rtrim(pg_get_functiondef(own.oid), E'\\n'), '^CREATE OR REPLACE', 'CREATE') end`,
  }),
  select({
    kind: 'operator',
    ...owned('pg_operator', 'oprnamespace'),
    title: 'own.oid::regoperator',
    sql: `format('create operator %s.%s (%s)', oprnamespace::regnamespace, oprname, concat_ws(', ', ${option('function =', routine('oprcode'))},
      ${option('leftarg =', 'nullif(oprleft, 0)::regtype')}, ${option('rightarg =', 'oprright::regtype')}))`,
  }),
  select({
    kind: 'operator',
    id: `'pg_cast ' || own.oid`,
    title: `format('from %s to %s', castsource::regtype, casttarget::regtype)`,
    sql: `format('create cast (%s as %s) %s%s', castsource::regtype, casttarget::regtype,
      case castmethod when 'f' then 'with function ' || castfunc::regprocedure when 'i' then 'with inout' else 'without function' end,
      case castcontext when 'a' then ' as assignment' when 'i' then ' as implicit' end)`,
    partOf: `'pg_type ' || greatest(castsource, casttarget)`,
    from: `pg_cast as own where oid >= ${FIRST_USER_ID} and ${isOwn('pg_cast', 'own.oid')}`,
  }),
  select({
    kind: 'text search',
    ...owned('pg_ts_dict', 'dictnamespace'),
    name: 'dictname',
    title: 'own.oid::regdictionary',
    sql: `format('create text search dictionary %s (%s)', own.oid::regdictionary, concat_ws(', ',
      (select 'template = ' || ${qualified('tmplnamespace', 'tmplname')} from pg_ts_template where oid = dicttemplate), dictinitoption))`,
  }),
  select({
    kind: 'text search',
    ...owned('pg_ts_config', 'cfgnamespace'),
    name: 'cfgname',
    title: 'own.oid::regconfig',
    sql: SEARCH_CONFIGURATION,
  }),
  select({
    kind: 'sequence',
    id: `'pg_class ' || own.oid`,
    name: 'relname',
    title: 'own.oid::regclass',
    sql: `format('create sequence %s as %s %s', own.oid::regclass, seqtypid::regtype, ${SEQUENCE_OPTIONS})`,
    from: `${owned('pg_class', 'relnamespace').from} join pg_sequence on seqrelid = own.oid`,
  }),
  select({
    kind: 'setting',
    id: `'owner ' || objid`,
    title: 'objid::regclass',
    sql: `format('alter sequence %s owned by %s.%I', objid::regclass, attrelid::regclass, attname)`,
    partOf: `'pg_class ' || attrelid`,
    from: `pg_depend join pg_sequence on seqrelid = objid join pg_attribute on attrelid = refobjid and attnum = refobjsubid
      where classid = 'pg_class'::regclass and deptype = 'a'`,
  }),
  // Inherited constraints are created with the parent's, and a plain NOT NULL with its column, so both are skipped.
  select({
    kind: { sql: `case contype when 'f' then 'foreign key' else 'constraint' end` },
    ...onTables(
      'pg_constraint',
      'conrelid',
      'conname',
      `(contype in ('p', 'u', 'x', 'c', 'f') or contype = 'n' and (not convalidated or connoinherit))
        and conislocal and conparentid = 0`,
    ),
    sql: `format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(own.oid))`,
  }),
  select({
    kind: 'domain check',
    id: `'pg_constraint ' || oid`,
    title: `format('%s of %s', conname, contypid::regtype)`,
    sql: `format('alter domain %s add constraint %I %s', contypid::regtype, conname, pg_get_constraintdef(oid))`,
    partOf: `'pg_type ' || contypid`,
    from: `pg_constraint where contypid >= ${FIRST_USER_ID} and contype = 'c' and ${isOwn('pg_type', 'contypid')}`,
  }),
  select({
    kind: 'index',
    ...onTables(
      'pg_index',
      'indrelid',
      'indexrelid::regclass',
      'indisvalid and not exists (select from pg_inherits where inhrelid = indexrelid)',
    ),
    id: `'pg_class ' || indexrelid`,
    sql: `replace(pg_get_indexdef(indexrelid), ' ON ONLY ' || indrelid::regclass, ' ON ' || indrelid::regclass)`,
  }),
  select({
    kind: 'trigger',
    ...onTables('pg_trigger', 'tgrelid', 'tgname', 'not tgisinternal and tgparentid = 0'),
    sql: `concat(pg_get_triggerdef(own.oid), format(E';\\nalter table %s ', tgrelid::regclass) ||
      case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' when 'A' then 'enable always' end || format(' trigger %I', tgname))`,
  }),
  select({
    kind: 'rule',
    ...onTables('pg_rewrite', 'ev_class', 'rulename', `rulename <> '_RETURN' and ev_enabled in ('O', 'A')`),
    sql: `rtrim(pg_get_ruledef(own.oid), ';')`,
  }),
  select({
    kind: 'policy',
    ...onTables('pg_policy', 'polrelid', 'polname'),
    sql: POLICY,
    roles: 'array(select role::regrole from unnest(polroles) as role where role <> 0)',
  }),
  select({
    kind: 'setting',
    ...onTables('pg_class', 'own.oid', `'row-level security'`, '(relrowsecurity or relforcerowsecurity)'),
    id: `'security ' || own.oid`,
    sql: `format('alter table %s %s', own.oid::regclass, concat_ws(', ',
      case when relrowsecurity then 'enable row level security' end, case when relforcerowsecurity then 'force row level security' end))`,
  }),
  grants(
    'pg_namespace',
    `'schema ' || object::regnamespace`,
    `select oid, nspowner, nspacl, '' from pg_namespace where nspname <> 'public' and ${isUserSchema('oid')}`,
  ),
  grants(
    'pg_class',
    'object::regclass',
    `select oid, relowner, relacl, '' from pg_class as own where ${isUserSchema('relnamespace')} and ${isOwn('pg_class', 'own.oid')} union all
     select oid, relowner, attacl, format(' (%I)', attname) from pg_attribute join pg_class on oid = attrelid
     where attacl is not null and not attisdropped and oid in (${USER_TABLES})`,
  ),
];

/** Selects every object except tables, views and defaults, which are built from `CatalogTable`. */
export const OBJECTS_QUERY = `
  select * from (${OBJECT_QUERIES.join(' union all ')}) as found
  where not exists (select from pg_depend where deptype = 'i' and format('%s %s', classid::regclass, objid) = found.id
    and objid >= ${FIRST_USER_ID} and objid <> refobjid)
  order by title collate "C", sql collate "C"`;

// A serial column's sequence "depends" on its table, but is made before it.
export const DEPENDENCIES = `
  select distinct format('%s %s', classid::regclass, objid) as id, format('%s %s', refclassid::regclass, refobjid) as on,
    deptype in ('i', 'e', 'P') as "comesWith"
  from pg_depend where objid >= ${FIRST_USER_ID} and refobjid >= ${FIRST_USER_ID} and objid <> refobjid and deptype <> 'S'
    and not (deptype = 'a' and classid = 'pg_class'::regclass and objid in (select seqrelid from pg_sequence))`;

export interface RoleMembership {
  readonly role: string;
  readonly member: string;
}

export const MEMBERSHIPS = `select distinct roleid::regrole::text as role, member::regrole::text from pg_auth_members order by 1, 2`;
