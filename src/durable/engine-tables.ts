/** Applied once each, in order. Never edit one that has been released: add another. */
export const engineTables = [
  {
    name: 'durable-1',
    sql: `
      create table breakwater.saga (
        id uuid primary key,
        name text not null,
        version integer not null,
        status text not null,
        step text,
        progress text not null,
        revision integer not null default 0,
        lease uuid,
        due_at timestamptz,
        created_at timestamptz not null default now(),
        updated_at timestamptz not null default now()
      );
      create index saga_due on breakwater.saga (name, version, step, due_at) where status = 'pending';
      create index saga_at_rest on breakwater.saga (status, updated_at) where status <> 'pending';

      create table breakwater.idempotency_key (
        id text primary key,
        fingerprint text not null,
        part jsonb,
        lease uuid,
        leased_until timestamptz not null,
        journal jsonb not null default '{}',
        answer text,
        expires_at timestamptz not null
      );
      create index idempotency_key_expiry on breakwater.idempotency_key (expires_at);

      create table breakwater.task_write (
        task_id uuid,
        position text,
        delivery uuid not null,
        entry jsonb not null,
        created_at timestamptz not null default now(),
        primary key (task_id, position)
      );

      create table breakwater.dead_letter (
        id uuid primary key,
        task text not null,
        job jsonb not null,
        problem text not null,
        created_at timestamptz not null default now()
      );

      create table breakwater.reconciliation_mark (
        reconciliation text,
        provider text,
        mark timestamptz not null,
        updated_at timestamptz not null default now(),
        primary key (reconciliation, provider)
      );

      create table breakwater.finding (
        id uuid primary key default gen_random_uuid(),
        reconciliation text not null,
        provider text not null,
        reference text not null,
        problem text not null,
        status text not null,
        created_at timestamptz not null default now(),
        updated_at timestamptz not null default now(),
        unique (reconciliation, provider, reference)
      );`,
  },
];
