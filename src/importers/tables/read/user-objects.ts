/** PostgreSQL's built-in objects all have ids below this one. */
export const FIRST_USER_ID = 16_384;

/** SQL: whether the schema with this id is neither PostgreSQL's nor the engine's. */
export const isUserSchema = (id: string): string =>
  `${id} in (select oid from pg_namespace where nspname !~ '^(pg_|(information_schema|breakwater|breakwater_jobs)$)')`;

/** SQL: whether no extension has made this row of a catalog. */
export const isOwn = (catalog: string, id: string): string =>
  `not exists (select from pg_depend where classid = '${catalog}'::regclass and objid = ${id} and deptype = 'e')`;

/** SQL: the ids of the user's tables and views. */
export const USER_TABLES = `select oid from pg_class as class
  where relkind in ('r', 'p', 'f', 'v', 'm') and ${isUserSchema('relnamespace')} and ${isOwn('pg_class', 'class.oid')}`;
