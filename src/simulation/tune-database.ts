const SETTINGS = {
  // The server would otherwise learn from earlier histories when to plan a statement anew.
  plan_cache_mode: 'force_generic_plan',
  // On tables of a few rows, these cost more to set up than they save.
  enable_hashjoin: 'off',
  enable_hashagg: 'off',
  enable_bitmapscan: 'off',
  track_counts: 'off',
  track_activities: 'off',
};

/** The server never changes in a simulation, and each journal write would read its identity from a file. */
const FIX_IDENTITY = `do $$ begin if to_regproc('breakwater.server_identity') is not null then execute format(
  'create or replace function breakwater.server_identity() returns text language sql immutable return %L::text',
  breakwater.server_identity()); end if; end $$`;

/** SQL that fits the embedded database to many short histories. */
export const TUNE_DATABASE: string = [
  ...Object.entries(SETTINGS).map(([name, value]) => `set ${name} = ${value}`),
  FIX_IDENTITY,
].join('; ');
