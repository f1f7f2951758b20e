/** The PGlite extensions that a table, an index or a function may depend on. */
export const EMBEDDED_EXTENSIONS: readonly string[] =
  `bloom btree_gin btree_gist citext cube dict_int dict_xsyn earthdistance fuzzystrmatch hstore intarray isn lo ltree
  moddatetime pg_trgm pgcrypto seg tablefunc tcn tsm_system_rows tsm_system_time unaccent uuid-ossp`.split(
    /\s+/,
  );

/** Finds the extensions that the migrations create. Only those are loaded, because each one slows the start. */
export function extensionsIn(sources: readonly string[]): string[] {
  const statements = sources
    .join('\n')
    .matchAll(/create\s+extension\s+(?:if\s+not\s+exists\s+)?\\?"?([\w-]+)/gi);
  const names = [...statements].map(([, name]) => name!.toLowerCase());
  return EMBEDDED_EXTENSIONS.filter(
    (name) => names.includes(name) || (name === 'cube' && names.includes('earthdistance')),
  );
}
