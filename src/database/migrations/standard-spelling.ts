/**
 * After this statement, and until its transaction ends, PostgreSQL prints an expression the same way for every role and
 * server. With no search path it gives each name its schema. The other settings decide how a constant is spelled.
 */
export const STANDARD_SPELLING = `select set_config('search_path', '', true), set_config('timezone', 'UTC', true),
  set_config('datestyle', 'ISO', true), set_config('intervalstyle', 'postgres', true),
  set_config('quote_all_identifiers', 'off', true), set_config('standard_conforming_strings', 'on', true)`;
