import { FIRST_USER_ID, isUserSchema } from './user-objects.ts';

/** A function that may read any table, as far as the catalog can tell. */
export interface CatalogFunction {
  readonly id: string;
  readonly schema: string;
  readonly kind: 'function' | 'procedure' | 'aggregate';
  /** The function's name with its argument types, and without `public`. */
  readonly title: string;
  /** True if the user wrote the function and it is not a trigger function. */
  readonly isCallable: boolean;
  /** The tree that PostgreSQL stores for a SQL-standard body. Null for a body that is only text, and if an argument has a default. */
  readonly tree: string | null;
}

// These of PostgreSQL's own functions run a query or read a table that their arguments name.
const RUNS_QUERY = `proname ~ '^((query|table|cursor|schema|database)_to_xml|ts_stat$|ts_rewrite$)'`;

// An extension's function is assumed to compute a value only from its arguments. The exception is one that is not
// immutable and either returns rows, as dblink and crosstab do, or is written in SQL or a procedural language.
const ONLY_COMPUTES = `not prosecdef and (provolatile = 'i' or (not proretset and lanname in ('c', 'internal')))`;

// PostgreSQL 13 has no column prosqlbody, so it is read through JSON.
export const FUNCTIONS_QUERY = `
  select own.oid::text as id, nspname as schema,
    case prokind when 'p' then 'procedure' when 'a' then 'aggregate' else 'function' end as kind,
    format('%s%s(%s)', nullif(nspname, 'public') || '.', proname, oidvectortypes(proargtypes)) as title,
    ${isUserSchema('pronamespace')} and not comes_with_other
      and prorettype not in ('trigger'::regtype, 'event_trigger'::regtype) as "isCallable",
    case when pronargdefaults = 0 then to_jsonb(own) ->> 'prosqlbody' end as tree
  from pg_proc as own join pg_namespace on pg_namespace.oid = pronamespace join pg_language on pg_language.oid = prolang,
  lateral (select exists (
    select from pg_depend where classid = 'pg_proc'::regclass and objid = own.oid and deptype in ('e', 'i'))) as made(comes_with_other)
  where case when own.oid < ${FIRST_USER_ID} then ${RUNS_QUERY} else not (comes_with_other and ${ONLY_COMPUTES}) end
  order by nspname collate "C", proname collate "C", oidvectortypes(proargtypes) collate "C"`;
