/** The fleet's migrations, applied once each and in order. Never edit one that has been released: add another. */
export const fleetTables = [
  {
    name: 'fleet-1',
    sql: `
      create table breakwater.replica (
        id uuid primary key,
        name text not null,
        joined_at timestamptz not null default now(),
        seen_at timestamptz not null default now(),
        steady_since timestamptz not null default now(),
        counts uuid[] not null
      );
      create table breakwater.forced_breaker (
        upstream text not null,
        provider text not null,
        mode text not null check (mode in ('open', 'closed', 'automatic')),
        primary key (upstream, provider)
      )`,
  },
  { name: 'fleet-2', sql: `alter table breakwater.replica add queues text[] not null default '{}'` },
  { name: 'fleet-3', sql: `alter table breakwater.replica add takes_runs boolean not null default true` },
];
