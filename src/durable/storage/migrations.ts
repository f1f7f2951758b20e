import { IS_STORED, IS_UNRECEIVED } from '../erasure/tombstone.ts';
import { ORIGIN } from '../runs/origin.ts';
import { IS_BACKLOG, IS_READY, SCHEDULED_AT } from '../runs/queue/lanes.ts';
import { IS_IN_LINE } from '../runs/queue/ordering-keys.ts';
import { stagedWorkFunction } from '../within/staged-work.ts';

/**
 * SQL for a run's status, with 'parked' and 'resting' as further values. A query must spell it as the indexes do to
 * use them.
 */
export const PHASE = `case when parked then 'parked'
  when status = 'pending' and awake_at is null and kind = 'workflow' then 'resting' else status end`;

/**
 * The condition of the index `run_listing`. Its first part is true of every run, and only keeps other queries off that
 * index. The index ends in the id, so a plan made while the table was small might otherwise scan all of it to find one run.
 */
export const IS_LISTED = `kind <> '' and ${IS_STORED}`;

/** An index entry has a size limit, so the audit trail indexes only this many characters of a run's chosen id. */
export const REFERENCE_PREFIX = 200;

/** Selects the entries that watch for a late write. It is the condition of the index `entry_watch`. */
export const IS_WATCH = `starts_with(entry.name, 'late ')`;

/**
 * SQL for a run's facts with the `received` that format 2 didn't store. A workflow that is resting has received every
 * result in its journal.
 */
export const WITH_RESULTS_RECEIVED = `case when kind = 'workflow' and status = 'pending' and awake_at is null and lease is null
    and interruptions = 0 and not cancelled and exists (select from breakwater.entry where entry.run = run.id)
  then run.facts || (select jsonb_build_object('received', count(*)) from breakwater.entry
    where entry.run = run.id and starts_with(entry.name, 'run ') and entry.facts ? 'position')
  else run.facts end`;

/** Formats 1 and 2 kept their queues in this schema. A database that began with a later format has never had it. */
const HAS_JOBS = `to_regclass('breakwater_jobs.job') is not null`;

/**
 * SQL that locks all of these tables that exist. If it can't get them all, it lets go and retries, so that a commit
 * which holds one of them can finish.
 */
function lockTogether(...tables: string[]): string {
  return `do $$ begin
    set local lock_timeout = '300ms';
    loop
      begin
        execute (select 'lock table ' || string_agg(to_regclass(name)::text, ', ') from unnest('{${tables.join()}}'::text[]) as name);
        exit;
      exception when lock_not_available or deadlock_detected then perform pg_sleep(0.3);
      end;
    end loop;
  end $$`;
}

/** SQL that lets whoever may use the run table, such as a gateway that may not migrate, use this one. */
function grantLikeRuns(table: string): string {
  return `do $$ declare granted record; begin
    for granted in select grantee, privilege_type from pg_class, aclexplode(relacl) where oid = 'breakwater.run'::regclass loop
      execute format('grant %s on ${table} to %s',
        granted.privilege_type, case granted.grantee when 0 then 'public' else granted.grantee::regrole::text end);
    end loop;
  end $$`;
}

/** The migrations are applied once each, in order. Never change the effect of a released one: add another. */
export const engineMigrations = [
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
  {
    name: 'durable-2',
    sql: `
      create table breakwater.run (
        id uuid primary key,
        kind text not null,
        name text not null,
        version integer not null,
        queue text,
        reference text,
        tenant text not null,
        lens text,
        input text not null,
        parent uuid,
        facts jsonb not null,
        status text not null,
        result text,
        parked boolean not null default false,
        step text,
        problem text,
        in_turn boolean not null default false,
        cancelled boolean not null default false,
        news integer not null default 0,
        takes integer not null default 0,
        revision integer not null default 0,
        interruptions integer not null default 0,
        lease uuid,
        leased_until timestamptz,
        created_at timestamptz not null,
        updated_at timestamptz not null default now(),
        awake_at timestamptz,
        ended_at timestamptz,
        deadline_at timestamptz,
        expires_at timestamptz
      ) with (fillfactor = 80);
      create index run_reference on breakwater.run using hash (reference);
      create index run_held on breakwater.run (leased_until) where lease is not null and queue is not null;
      create index run_unsettled on breakwater.run (kind, parked desc, awake_at)
        where awake_at is not null and (status = 'pending' or parked);
      create index run_resting on breakwater.run (queue) where awake_at is null and kind = 'workflow';
      create index run_line on breakwater.run ((facts->>'line'), in_turn desc, created_at, id)
        where facts->>'line' is not null and status = 'pending' and not parked;
      create unique index run_in_turn on breakwater.run ((facts->>'line')) where in_turn and status = 'pending' and not parked;
      create index run_expiry on breakwater.run (expires_at) where expires_at is not null;
      create index run_listing on breakwater.run (kind, left(name, 80), (${PHASE}), created_at, id);
      create index run_listing_of_tenant on breakwater.run (tenant, kind, left(name, 80), (${PHASE}), created_at, id)
        where tenant <> '';

      create table breakwater.entry (
        run uuid,
        name text,
        status text not null,
        value text,
        awaits text,
        facts jsonb not null,
        started_at timestamptz not null,
        sent_at timestamptz,
        due_at timestamptz,
        updated_at timestamptz not null,
        primary key (run, name)
      );
      create index entry_awaits on breakwater.entry (awaits) where awaits is not null;

      create table breakwater.signal (
        id bigint generated always as identity primary key,
        address text not null,
        tenant text not null,
        value text,
        sent_at timestamptz not null,
        announced boolean not null default false,
        taken boolean not null default false,
        sender jsonb,
        addressee uuid
      );
      create index signal_address on breakwater.signal (address, id);
      create index signal_unannounced on breakwater.signal (id) where not announced;

      do $$ declare granted record; begin
        -- Whoever could use all the old tables, such as a gateway that may not migrate, can use the new ones.
        for granted in
          select grantee, privilege_type from pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
          where relnamespace = 'breakwater'::regnamespace and relname in ('saga', 'idempotency_key', 'task_write', 'dead_letter')
          group by 1, 2 having count(distinct oid) = 4
        loop
          execute format('grant %s on breakwater.run, breakwater.entry, breakwater.signal to %s',
            granted.privilege_type, case granted.grantee when 0 then 'public' else granted.grantee::regrole::text end);
        end loop;
      end $$;
      ${lockTogether('breakwater_jobs.job', 'breakwater_jobs.queue', 'breakwater.saga', 'breakwater.idempotency_key', 'breakwater.task_write', 'breakwater.dead_letter')};

      -- A replica of format 1 that is still running finds none of its tables or queues, so it can store no intent,
      -- and then sends nothing. One that starts fails on the check.
      alter table breakwater.saga rename to format_1_saga;
      alter table breakwater.idempotency_key rename to format_1_key;
      alter table breakwater.task_write rename to format_1_write;
      alter table breakwater.dead_letter rename to format_1_job;
      delete from breakwater.format_1_key where expires_at <= now();
      alter table breakwater.format_1_job
        alter problem drop not null, add due_at timestamptz, add kind text not null default 'task';
      do $$ begin if ${HAS_JOBS} then
      with old as (delete from breakwater_jobs.job where name ~ '^(task|schedule)/' returning *)
      insert into breakwater.format_1_job (id, kind, task, job, created_at, due_at)
        select coalesce((data->>'id')::uuid, id), split_part(name, '/', 1), split_part(name, '/', 2), data, created_on,
          case state when 'active' then coalesce(heartbeat_on, now()) + interval '10 seconds' else start_after end
        from old where state <= 'active'
        on conflict do nothing;
      delete from breakwater_jobs.queue where name ~ '^(task|schedule)/';
      set constraints all immediate;
      alter table breakwater_jobs.queue add constraint "this database needs Breakwater 0.2 or later"
        check (name !~ '^(task|schedule)/');
      end if; end $$`,
  },
  {
    name: 'durable-4',
    sql: `
      ${lockTogether('breakwater_jobs.job', 'breakwater_jobs.queue', 'breakwater.run', 'breakwater.entry')};

      -- A replica of format 2 that is still running can neither change a run, as a column has a new name, nor add one,
      -- as the default of \`ready\` fails. So it can store no intent, and then sends nothing.
      create function breakwater.refuse_format_2() returns boolean language plpgsql as $$ begin
        raise 'This database has been upgraded, and needs Breakwater 0.3 or later.';
      end $$;
      alter table breakwater.run rename news to wakeups;
      alter table breakwater.run
        add ready boolean not null default false, add lane text, add due_at timestamptz, add timer_at timestamptz;
      alter table breakwater.run alter ready set default breakwater.refuse_format_2();

      -- A vacuum must not shrink a queue that has run empty. A statement that is prepared on a table of a few pages reads
      -- all of it, and keeps doing so through the next backlog.
      alter table breakwater.run
        set (vacuum_truncate = false, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 1000);
      alter table breakwater.entry set (vacuum_truncate = false);

      do $$ begin if ${HAS_JOBS} then
        with jobs as (
          select run.id, min(start_after) filter (where job.name = run.queue) as wake_at,
            min(start_after) filter (where job.name <> run.queue) as retry_at,
            (array_agg(job.name order by start_after) filter (where job.name <> run.queue))[1] as lane
          from breakwater.run join breakwater_jobs.job using (id)
          where run.lease is null and not run.parked group by run.id)
        update breakwater.run set lane = coalesce(jobs.lane, queue), due_at = coalesce(retry_at, wake_at),
          timer_at = case when retry_at is not null then wake_at end
        from jobs where run.id = jobs.id;
        drop schema breakwater_jobs cascade;
      end if; end $$;

      create index run_ready on breakwater.run (lane, tenant, due_at) where ${IS_READY};
      create index run_backlog on breakwater.run (name) where ${IS_BACKLOG};
      create index run_scheduled on breakwater.run ((${SCHEDULED_AT})) where ${SCHEDULED_AT} is not null;

      -- Format 2 made a workflow's upstream keys from its time of creation.
      update breakwater.run set facts = ${WITH_RESULTS_RECEIVED} ||
        jsonb_build_object('keySeed', floor(extract(epoch from created_at) * 1000)::text)
      where kind = 'workflow' and status = 'pending'`,
  },
  {
    name: 'durable-6',
    sql: `
      create table breakwater.identity (
        is_only_row boolean primary key default true check (is_only_row),
        identity jsonb not null,
        seen_at timestamptz not null default now(),
        losses jsonb not null default '[]',
        followed_up boolean not null default true
      );

      -- Every role may call these functions, unless a hosted service forbids them or has none.
      create function breakwater.server_identity() returns text language plpgsql as $$
      declare cluster text; timeline int;
      begin
        begin
          cluster := (pg_control_system()).system_identifier;
        exception when insufficient_privilege or feature_not_supported or undefined_function then null;
        end;
        begin
          timeline := ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int;
        exception when insufficient_privilege or feature_not_supported or undefined_function or object_not_in_prerequisite_state then
          begin
            -- This one changes only at the first checkpoint after a promotion.
            timeline := (pg_control_checkpoint()).timeline_id;
          exception when insufficient_privilege or feature_not_supported or undefined_function then null;
          end;
        end;
        return format('%s %s/%s %s', cluster, (select oid from pg_database where datname = current_database()),
          'breakwater.run'::regclass::oid, timeline);
      end $$;
      grant execute on function breakwater.server_identity() to public;

      ${grantLikeRuns('breakwater.identity')}`,
  },
  {
    name: 'durable-7',
    sql: `
      alter table breakwater.run add ordering_key text, add key_position bigint;
      drop index breakwater.run_line, breakwater.run_in_turn;

      -- Format 2 had ordering keys only for webhooks' events. It kept them in \`facts\`, and ordered them by time.
      update breakwater.run set ordering_key = facts->>'line', key_position = lined.position, facts = facts - 'line',
        in_turn = in_turn and status = 'pending' and not parked
      from (select id, row_number() over (partition by facts->>'line' order by created_at, id) as position
        from breakwater.run where facts ? 'line') as lined
      where run.id = lined.id;

      create index run_line on breakwater.run (ordering_key, key_position, id) where ${IS_IN_LINE};
      create unique index run_in_turn on breakwater.run (ordering_key) where in_turn`,
  },
  {
    name: 'durable-audit',
    sql: `
      alter table breakwater.run add cancelled_by jsonb;
      alter table breakwater.signal add actor jsonb;

      -- An entry outlives its run, so it has a copy of what identifies the run, and no foreign key.
      create table breakwater.audit (
        id bigint generated always as identity primary key,
        at timestamptz not null default clock_timestamp(),
        actor_kind text not null,
        actor_id text,
        action text not null,
        details jsonb not null,
        reason text,
        run uuid,
        run_kind text,
        run_name text,
        reference text,
        status text,
        step text,
        state text
      );
      create index audit_time on breakwater.audit (at, id);
      create index audit_run on breakwater.audit (run, at, id);
      create index audit_reference on breakwater.audit (left(reference, ${REFERENCE_PREFIX}), at, id);
      create index audit_operator on breakwater.audit (actor_id, at, id) where actor_kind = 'operator';
      create index audit_actor_kind on breakwater.audit (actor_kind, at, id);

      -- Whoever may use the run table may read the trail and add to it, but not change it.
      do $$ declare granted record; begin
        for granted in select grantee, privilege_type from pg_class, aclexplode(relacl)
          where oid = 'breakwater.run'::regclass and privilege_type in ('SELECT', 'INSERT')
        loop
          execute format('grant %s on breakwater.audit to %s',
            granted.privilege_type, case granted.grantee when 0 then 'public' else granted.grantee::regrole::text end);
        end loop;
      end $$`,
  },
  stagedWorkFunction,
  {
    name: 'durable-staged',
    sql: `
      -- No row of this table outlives its transaction, so it needs no log.
      create unlogged table breakwater.staged (server text not null, runs text not null, signals text not null)
        with (vacuum_truncate = false);
      -- Nor is it worth compressing, which would cost the caller more than the rest of the insert.
      alter table breakwater.staged alter runs set storage external, alter signals set storage external;
      ${grantLikeRuns('breakwater.staged')};

      create trigger check_server before insert on breakwater.staged for each row execute function breakwater.store_staged();
      create constraint trigger store_at_commit after insert on breakwater.staged initially deferred
        for each row execute function breakwater.store_staged();
      -- Without ALWAYS, a caller who has set session_replication_role would lose its runs.
      alter table breakwater.staged enable always trigger check_server, enable always trigger store_at_commit`,
  },
  {
    name: 'durable-description',
    sql: `
      alter table breakwater.run add description text;

      create index finding_listing on breakwater.finding (status, updated_at, id);
      create index finding_reference on breakwater.finding (reference)`,
  },
  {
    name: 'durable-mismatch',
    sql: `
      alter table breakwater.run add mismatch jsonb, add declined_by uuid[];
      alter table breakwater.signal add name text;
      create index run_declined on breakwater.run (queue) where declined_by is not null;
      create index entry_watch on breakwater.entry (run) where ${IS_WATCH}`,
  },
  {
    name: 'durable-retention',
    sql: `
      alter table breakwater.run add erased_at timestamptz;
      drop index breakwater.run_listing, breakwater.run_listing_of_tenant;

      -- Format 2 kept an ended workflow for 7 days, which become 30.
      update breakwater.run set expires_at = expires_at + interval '23 days' where kind = 'workflow' and expires_at is not null;

      -- Format 2 linked a run to its origin in the step that enqueued it, or else in the run.
      update breakwater.run set facts = facts || jsonb_build_object('origin', facts->'startedBy'->'id')
      where kind in ('task', 'workflow') and facts->'startedBy'->>'kind' in ('workflow', 'task');
      update breakwater.run set facts = run.facts || jsonb_build_object('origin', entry.run)
      from breakwater.entry, jsonb_array_elements(entry.facts->'enqueued') as link
      where entry.facts ? 'enqueued' and run.id = (link->>'id')::uuid;

      create index signal_unreceived on breakwater.signal (tenant) where ${IS_UNRECEIVED};
      create index run_origin on breakwater.run ((${ORIGIN})) where ${ORIGIN} is not null;
      create index run_listing on breakwater.run (kind, left(name, 80), (${PHASE}), created_at, id) where ${IS_LISTED};
      create index run_listing_of_tenant on breakwater.run (tenant, kind, left(name, 80), (${PHASE}), created_at, id)
        where tenant <> '' and ${IS_STORED}`,
  },
];

/** Applied once the rows of format 1 have been converted to runs. */
export const dropFormat1 = {
  name: 'durable-3',
  sql: `drop table breakwater.format_1_saga, breakwater.format_1_key, breakwater.format_1_write, breakwater.format_1_job`,
};

/** Applied once the journals of format 2 have been converted. */
export const leaveFormat2 = {
  name: 'durable-5',
  sql: `
    -- These keys may have ids that format 3 makes no more.
    update breakwater.run set facts = facts || '{"olderId": true}'
    where kind = 'request' and (expires_at > now() or parked) and (tenant <> '' or facts ? 'anyTenant');

    -- The next part of a router's request was found by the expiry of the one before it.
    update breakwater.run set facts = facts || jsonb_build_object('link', extract(epoch from expires_at)::text)
    where kind = 'request' and facts ? 'part';

    -- A replica of format 2 looks for sagas to convert when it starts. It finds this view, and stops with its message.
    create view breakwater.format_1_saga as
      select '' as id, '' as name, 0 as version, '' as status, '' as progress, now() as created_at, now() as updated_at, now() as due_at
      where breakwater.refuse_format_2()`,
};
