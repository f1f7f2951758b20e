SET check_function_bodies = false;
CREATE SCHEMA breakwater;
CREATE SCHEMA breakwater_jobs;
CREATE TYPE breakwater_jobs.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);
CREATE FUNCTION breakwater_jobs.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN
      WITH q as (
        INSERT INTO breakwater_jobs.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          breakwater_jobs.job_now(),
          breakwater_jobs.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;
      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;
      EXECUTE format('CREATE TABLE breakwater_jobs.%I (LIKE breakwater_jobs.job INCLUDING DEFAULTS)', tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$ALTER TABLE breakwater_jobs.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$ALTER TABLE breakwater_jobs.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES breakwater_jobs.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$ALTER TABLE breakwater_jobs.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES breakwater_jobs.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i11 ON breakwater_jobs.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON breakwater_jobs.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i7 ON breakwater_jobs.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i9 ON breakwater_jobs.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i12 ON breakwater_jobs.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON breakwater_jobs.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i14 ON breakwater_jobs.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i15 ON breakwater_jobs.job (name, created_on)$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i16 ON breakwater_jobs.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i17 ON breakwater_jobs.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);
      IF options->>'policy' = 'short' THEN
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON breakwater_jobs.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON breakwater_jobs.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON breakwater_jobs.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON breakwater_jobs.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON breakwater_jobs.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE breakwater_jobs.job_table_format($cmd$CREATE INDEX job_i10 ON breakwater_jobs.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE breakwater_jobs.job_table_format($cmd$ALTER TABLE breakwater_jobs.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;
      EXECUTE format('ALTER TABLE breakwater_jobs.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE breakwater_jobs.job ATTACH PARTITION breakwater_jobs.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;
CREATE FUNCTION breakwater_jobs.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM breakwater_jobs.queue
      WHERE name = queue_name
      INTO v_table, v_partition;
      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS breakwater_jobs.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM breakwater_jobs.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM breakwater_jobs.queue WHERE name = queue_name;
    END;
    $$;
CREATE FUNCTION breakwater_jobs.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;
CREATE FUNCTION breakwater_jobs.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;
CREATE FUNCTION breakwater_jobs.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM breakwater_jobs.queue WHERE name = queue_name;
      END IF;
      IF tbl_name IS NOT NULL THEN
        EXECUTE breakwater_jobs.job_table_format(command, tbl_name);
        RETURN;
      END IF;
      EXECUTE breakwater_jobs.job_table_format(command, 'job_common');
      FOR tbl IN SELECT table_name FROM breakwater_jobs.queue WHERE partition = true
      LOOP
        EXECUTE breakwater_jobs.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;
CREATE FUNCTION breakwater_jobs.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM breakwater_jobs.queue WHERE name = queue_name;
      END IF;
      IF tbl_name IS NOT NULL THEN
        INSERT INTO breakwater_jobs.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          breakwater_jobs.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;
      INSERT INTO breakwater_jobs.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        breakwater_jobs.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        breakwater_jobs.job_table_format(command, queue.table_name)
      FROM breakwater_jobs.queue
      WHERE partition = true;
    END;
    $$;
CREATE TABLE breakwater.engine_migrations (
    name text NOT NULL,
    executed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater.entry (
    run uuid NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    value text,
    awaits text,
    facts jsonb NOT NULL,
    started_at timestamp with time zone NOT NULL,
    sent_at timestamp with time zone,
    due_at timestamp with time zone,
    updated_at timestamp with time zone NOT NULL
);
CREATE TABLE breakwater.finding (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    reconciliation text NOT NULL,
    provider text NOT NULL,
    reference text NOT NULL,
    problem text NOT NULL,
    status text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater.forced_breaker (
    upstream text NOT NULL,
    provider text NOT NULL,
    mode text NOT NULL,
    CONSTRAINT forced_breaker_mode_check CHECK ((mode = ANY (ARRAY['open'::text, 'closed'::text, 'automatic'::text])))
);
CREATE TABLE breakwater.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    executed_at timestamp(6) with time zone DEFAULT CURRENT_TIMESTAMP(6) NOT NULL
);
CREATE SEQUENCE breakwater.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE breakwater.migrations_id_seq OWNED BY breakwater.migrations.id;
CREATE TABLE breakwater.reconciliation_mark (
    reconciliation text NOT NULL,
    provider text NOT NULL,
    mark timestamp with time zone NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater.replica (
    id uuid NOT NULL,
    name text NOT NULL,
    joined_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    steady_since timestamp with time zone DEFAULT now() NOT NULL,
    counts uuid[] NOT NULL,
    queues text[] DEFAULT '{}'::text[] NOT NULL
);
CREATE TABLE breakwater.run (
    id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    queue text,
    reference text,
    tenant text NOT NULL,
    lens text,
    input text NOT NULL,
    parent uuid,
    facts jsonb NOT NULL,
    status text NOT NULL,
    result text,
    parked boolean DEFAULT false NOT NULL,
    step text,
    problem text,
    in_turn boolean DEFAULT false NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    news integer DEFAULT 0 NOT NULL,
    takes integer DEFAULT 0 NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    interruptions integer DEFAULT 0 NOT NULL,
    lease uuid,
    leased_until timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    awake_at timestamp with time zone,
    ended_at timestamp with time zone,
    deadline_at timestamp with time zone,
    expires_at timestamp with time zone
)
WITH (fillfactor='80');
CREATE TABLE breakwater.signal (
    id bigint NOT NULL,
    address text NOT NULL,
    tenant text NOT NULL,
    value text,
    sent_at timestamp with time zone NOT NULL,
    announced boolean DEFAULT false NOT NULL,
    taken boolean DEFAULT false NOT NULL,
    sender jsonb,
    addressee uuid
);
ALTER TABLE breakwater.signal ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME breakwater.signal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE breakwater_jobs.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);
CREATE TABLE breakwater_jobs.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);
CREATE TABLE breakwater_jobs.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state breakwater_jobs.job_state DEFAULT 'created'::breakwater_jobs.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);
CREATE TABLE breakwater_jobs.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state breakwater_jobs.job_state DEFAULT 'created'::breakwater_jobs.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);
CREATE TABLE breakwater_jobs.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);
CREATE TABLE breakwater_jobs.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name)),
    CONSTRAINT "this database needs Breakwater 0.2 or later" CHECK ((name !~ '^(task|schedule)/'::text))
);
CREATE TABLE breakwater_jobs.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);
CREATE TABLE breakwater_jobs.queue_stats_20270104 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater_jobs.queue_stats_20270105 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater_jobs.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);
CREATE TABLE breakwater_jobs.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE breakwater_jobs.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);
CREATE TABLE breakwater_jobs.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.likes (
    post_id bigint NOT NULL,
    member_id text NOT NULL
);
CREATE TABLE public.members (
    id text NOT NULL,
    name text NOT NULL,
    version integer DEFAULT 1 NOT NULL
);
CREATE TABLE public.notes (
    id integer NOT NULL,
    reference text,
    what text
);
CREATE SEQUENCE public.notes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notes_id_seq OWNED BY public.notes.id;
CREATE TABLE public.orders (
    id uuid NOT NULL,
    buyer_id text NOT NULL,
    product_id bigint NOT NULL,
    quantity integer NOT NULL,
    points integer NOT NULL,
    total integer NOT NULL,
    status text NOT NULL,
    cancel_reason text,
    payment_provider text,
    version integer DEFAULT 1 NOT NULL,
    action_url text
);
CREATE TABLE public.posts (
    id bigint NOT NULL,
    author_id text NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    view_count integer DEFAULT 0 NOT NULL,
    like_count integer DEFAULT 0 NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    field_revisions jsonb,
    deleted_at timestamp with time zone,
    version integer DEFAULT 1 NOT NULL
);
CREATE SEQUENCE public.posts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.posts_id_seq OWNED BY public.posts.id;
CREATE TABLE public.products (
    id bigint NOT NULL,
    name text NOT NULL,
    price integer NOT NULL,
    stock integer NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    CONSTRAINT products_stock_check CHECK ((stock >= 0))
);
CREATE SEQUENCE public.products_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.products_id_seq OWNED BY public.products.id;
ALTER TABLE ONLY breakwater_jobs.job ATTACH PARTITION breakwater_jobs.job_common DEFAULT;
ALTER TABLE ONLY breakwater_jobs.queue_stats ATTACH PARTITION breakwater_jobs.queue_stats_20270104 FOR VALUES FROM ('2027-01-04 00:00:00+00') TO ('2027-01-05 00:00:00+00');
ALTER TABLE ONLY breakwater_jobs.queue_stats ATTACH PARTITION breakwater_jobs.queue_stats_20270105 FOR VALUES FROM ('2027-01-05 00:00:00+00') TO ('2027-01-06 00:00:00+00');
ALTER TABLE ONLY breakwater.migrations ALTER COLUMN id SET DEFAULT nextval('breakwater.migrations_id_seq'::regclass);
ALTER TABLE ONLY public.notes ALTER COLUMN id SET DEFAULT nextval('public.notes_id_seq'::regclass);
ALTER TABLE ONLY public.posts ALTER COLUMN id SET DEFAULT nextval('public.posts_id_seq'::regclass);
ALTER TABLE ONLY public.products ALTER COLUMN id SET DEFAULT nextval('public.products_id_seq'::regclass);
INSERT INTO breakwater.engine_migrations VALUES
	('fleet-1', '2027-01-04 16:11:51.184955+00'),
	('fleet-2', '2027-01-04 16:11:51.191818+00'),
	('durable-1', '2027-01-04 16:11:51.399186+00'),
	('durable-2', '2027-01-04 16:11:51.423392+00'),
	('durable-3', '2027-01-04 16:11:51.450336+00');
INSERT INTO breakwater.entry VALUES
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'run reserve', 'done', '[{"order":1,"product":12},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":11,"version":7},"01a2e178-ac2c-7575-84d5-4e436c194bfa",{"id":4},"regular",{"id":6},"1",1,10,500,"PENDING",null,{"id":6,"name":13,"price":9,"stock":14,"version":15},"Lantern",99,2]', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.73+00', NULL, NULL, '2027-01-04 16:11:51.748+00'),
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'run deduct points', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ac2c-7575-84d5-4e436c194bfa","regular",10,"APPLIED","2027-01-04T16:11:51.762Z"]', NULL, '{"kind": "call", "intent": {"key": "dd25b3c8-3152-5e64-93fa-a763655433b7", "provider": "p1", "upstream": "points", "idempotent": false, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:51.751+00', '2027-01-04 16:11:51.753+00', NULL, '2027-01-04 16:11:51.77+00'),
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'run charge', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ac2c-7575-84d5-4e436c194bfa","regular",490,"APPLIED","2027-01-04T16:11:51.776Z"]', NULL, '{"kind": "call", "intent": {"key": "3a86b3f4-25d3-53ee-a749-cfc7339312a7", "provider": "p1", "upstream": "payments", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 2}', '2027-01-04 16:11:51.77+00', '2027-01-04 16:11:51.771+00', NULL, '2027-01-04 16:11:51.779+00'),
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'run mark paid', 'done', '[{"order":1},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ac2c-7575-84d5-4e436c194bfa",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2]', NULL, '{"kind": "transaction", "enqueued": [{"id": "01a2e178-ac68-77e3-9194-22f5f16cf010", "kind": "task", "name": "notify-buyer"}], "position": 3, "pointOfNoReturn": true}', '2027-01-04 16:11:51.779+00', NULL, NULL, '2027-01-04 16:11:51.785+00'),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'run reserve', 'done', '[{"order":1,"product":12},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":11,"version":7},"01a2e178-ac93-7416-a833-916d652d88d3",{"id":4},"regular",{"id":6},"1",1,10,500,"PENDING",null,{"id":6,"name":13,"price":9,"stock":14,"version":15},"Lantern",98,3]', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.83+00', NULL, NULL, '2027-01-04 16:11:51.851+00'),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'run deduct points', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ac93-7416-a833-916d652d88d3","regular",10,"APPLIED","2027-01-04T16:11:51.858Z"]', NULL, '{"kind": "call", "intent": {"key": "c4278f97-fcaf-58f5-93a3-046fb667798d", "provider": "p1", "upstream": "points", "idempotent": false, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:51.855+00', '2027-01-04 16:11:51.855+00', NULL, '2027-01-04 16:11:51.861+00'),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'run charge', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ac93-7416-a833-916d652d88d3","regular",490,"APPLIED","2027-01-04T16:11:51.864Z"]', NULL, '{"kind": "call", "intent": {"key": "2395dbab-10c9-5f6a-9d0f-97a70dbf6055", "provider": "p1", "upstream": "payments", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 2}', '2027-01-04 16:11:51.861+00', '2027-01-04 16:11:51.861+00', NULL, '2027-01-04 16:11:51.865+00'),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'run mark paid', 'done', '[{"order":1},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ac93-7416-a833-916d652d88d3",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2]', NULL, '{"kind": "transaction", "enqueued": [{"id": "01a2e178-acbb-72de-91f2-74a539af7206", "kind": "task", "name": "notify-buyer"}], "position": 3, "pointOfNoReturn": true}', '2027-01-04 16:11:51.865+00', NULL, NULL, '2027-01-04 16:11:51.867+00'),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'run reserve', 'done', '[{"order":1,"product":12},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":11,"version":7},"01a2e178-ace1-76e2-b92a-b994eb79a072",{"id":4},"regular",{"id":6},"1",1,10,500,"PENDING",null,{"id":6,"name":13,"price":9,"stock":14,"version":15},"Lantern",97,4]', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.908+00', NULL, NULL, '2027-01-04 16:11:51.921+00'),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'run deduct points', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ace1-76e2-b92a-b994eb79a072","regular",10,"APPLIED","2027-01-04T16:11:51.928Z"]', NULL, '{"kind": "call", "intent": {"key": "cbfe4c2f-7045-5eae-91c0-67185cfd3ec5", "provider": "p1", "upstream": "points", "idempotent": false, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:51.924+00', '2027-01-04 16:11:51.924+00', NULL, '2027-01-04 16:11:51.929+00'),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'run charge', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-ace1-76e2-b92a-b994eb79a072","regular",490,"APPLIED","2027-01-04T16:11:51.931Z"]', NULL, '{"kind": "call", "intent": {"key": "36610f8d-ee3a-5972-9fcc-ab51f961a467", "provider": "p1", "upstream": "payments", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 2}', '2027-01-04 16:11:51.929+00', '2027-01-04 16:11:51.929+00', NULL, '2027-01-04 16:11:51.932+00'),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'run mark paid', 'done', '[{"order":1},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ace1-76e2-b92a-b994eb79a072",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2]', NULL, '{"kind": "transaction", "enqueued": [{"id": "01a2e178-ad03-7341-aeea-6b25e8add504", "kind": "task", "name": "notify-buyer"}], "position": 3, "pointOfNoReturn": true}', '2027-01-04 16:11:51.932+00', NULL, NULL, '2027-01-04 16:11:51.94+00'),
	('8468e24e-50c6-5d55-bc3a-d6ca5693a569', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.954+00', NULL, NULL, '2027-01-04 16:11:51.957+00'),
	('8468e24e-50c6-5d55-bc3a-d6ca5693a569', 'run charge', 'done', '[{"reference":1,"what":2},"run:done","charge"]', NULL, '{"kind": "call", "intent": {"key": "d6d52f5c-1319-559c-b6fe-8a59e9214604", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:51.96+00', '2027-01-04 16:11:51.961+00', NULL, '2027-01-04 16:11:51.966+00'),
	('8468e24e-50c6-5d55-bc3a-d6ca5693a569', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:51.967+00', NULL, NULL, '2027-01-04 16:11:51.969+00'),
	('2e0f2ffb-c932-5d32-9994-3878c12c17a8', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.973+00', NULL, NULL, '2027-01-04 16:11:51.976+00'),
	('2e0f2ffb-c932-5d32-9994-3878c12c17a8', 'run rest', 'started', NULL, NULL, '{"kind": "sleep"}', '2027-01-04 16:11:51.977+00', NULL, '2027-01-04 16:41:51.977+00', '2027-01-04 16:11:51.977+00'),
	('d9f69354-a2b9-5710-8bb3-7bb8f3449a42', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.981+00', NULL, NULL, '2027-01-04 16:11:51.982+00'),
	('d9f69354-a2b9-5710-8bb3-7bb8f3449a42', 'run room', 'started', NULL, '01a2e178-ad30-732d-a091-226450e40b35', '{"kind": "child"}', '2027-01-04 16:11:51.984+00', NULL, NULL, '2027-01-04 16:11:51.985+00'),
	('d45b6364-ea33-5474-b51a-1a936070875e', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:51.991+00', NULL, NULL, '2027-01-04 16:11:51.992+00'),
	('d45b6364-ea33-5474-b51a-1a936070875e', 'run charge', 'done', '[{"reference":1,"what":2},"run:parked","charge"]', NULL, '{"kind": "call", "intent": {"key": "16215dfa-f6b8-5854-95e8-8bc1a8e2b06d", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:51.994+00', '2027-01-04 16:11:51.994+00', NULL, '2027-01-04 16:11:51.997+00'),
	('a50cc01d-1d5b-56a9-a65a-91520730087a', 'run charge', 'started', NULL, NULL, '{"kind": "call", "waits": 1, "problem": "UPSTREAM_UNAVAILABLE: partner is unavailable.", "voidIntent": {"key": "772f6b98-bf10-59c0-8be1-0ef7c81f0fb5", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}}', '2027-01-04 16:11:52.098+00', NULL, NULL, '2027-01-04 16:11:52.491+00'),
	('d45b6364-ea33-5474-b51a-1a936070875e', 'run insure', 'started', NULL, NULL, '{"kind": "call", "waits": 1, "intent": {"key": "b8a2c867-97fc-5ae5-86c0-47a3e8c3a589", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "problem": "The write may have worked, and has no confirm."}', '2027-01-04 16:11:51.997+00', '2027-01-04 16:11:51.997+00', '2027-01-04 16:12:02.002+00', '2027-01-04 16:11:52.034+00'),
	('01a2e178-ad30-732d-a091-226450e40b35', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.032+00', NULL, NULL, '2027-01-04 16:11:52.037+00'),
	('01a2e178-ad30-732d-a091-226450e40b35', 'run rest', 'started', NULL, NULL, '{"kind": "sleep"}', '2027-01-04 16:11:52.043+00', NULL, '2027-01-04 16:41:52.043+00', '2027-01-04 16:11:52.043+00'),
	('803272a4-1603-50b5-9fa5-cb05b8614502', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.061+00', NULL, NULL, '2027-01-04 16:11:52.063+00'),
	('803272a4-1603-50b5-9fa5-cb05b8614502', 'run arrival', 'started', NULL, 'hTUMmjc8mKvEoumGbAX7LqWaqrLH1bsBKdz6uJXOspE', '{"kind": "signal", "listensFor": {"key": "run:awaited", "signal": "arrived"}}', '2027-01-04 16:11:52.065+00', NULL, '2027-01-04 16:41:52.065+00', '2027-01-04 16:11:52.065+00'),
	('3720024d-9f6b-566a-80c9-5d9c56522e73', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.073+00', NULL, NULL, '2027-01-04 16:11:52.074+00'),
	('3720024d-9f6b-566a-80c9-5d9c56522e73', 'run arrival', 'started', NULL, 'e8ae2D5hrT2Oqof2C-f9RysozA_IFf4sHqMfrK63-Xk', '{"kind": "signal", "listensFor": {"key": "run:stood-up", "signal": "arrived"}}', '2027-01-04 16:11:52.075+00', NULL, '2027-01-04 16:41:52.075+00', '2027-01-04 16:11:52.075+00'),
	('284ace3f-8776-5540-9882-33e80cb1ea39', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.08+00', NULL, NULL, '2027-01-04 16:11:52.081+00'),
	('284ace3f-8776-5540-9882-33e80cb1ea39', 'run arrival', 'started', NULL, 'RIEIhW6xmSSYsUNEgpyie2-GgeBDszOEQaRhHxUfBVY', '{"kind": "signal", "listensFor": {"key": "run:signalled", "signal": "arrived"}}', '2027-01-04 16:11:52.084+00', NULL, '2027-01-04 16:41:52.084+00', '2027-01-04 16:11:52.084+00'),
	('a50cc01d-1d5b-56a9-a65a-91520730087a', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.095+00', NULL, NULL, '2027-01-04 16:11:52.097+00'),
	('4aa48188-e154-5200-8081-8ce10f0dbaad', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.501+00', NULL, NULL, '2027-01-04 16:11:52.503+00'),
	('4aa48188-e154-5200-8081-8ce10f0dbaad', 'run charge', 'started', NULL, NULL, '{"kind": "call", "waits": 1, "intent": {"key": "f9def17e-d607-50f7-8de1-a839f55e9089", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "problem": "partner has not said what it did."}', '2027-01-04 16:11:52.504+00', '2027-01-04 16:11:52.504+00', '2027-01-04 16:12:02.776+00', '2027-01-04 16:11:52.776+00'),
	('4fde4087-8189-50d9-adcf-86d50c3ac3ea', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:52.78+00', NULL, NULL, '2027-01-04 16:11:52.782+00'),
	('4fde4087-8189-50d9-adcf-86d50c3ac3ea', 'run charge', 'started', NULL, NULL, '{"kind": "call", "waits": 1, "intent": {"key": "6c3db116-f615-5c81-8e8f-a0617182ed96", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "problem": "partner has not said what it did."}', '2027-01-04 16:11:52.784+00', '2027-01-04 16:11:52.784+00', '2027-01-04 16:12:03.026+00', '2027-01-04 16:11:53.026+00'),
	('f893299b-70ee-5186-a2e3-3ffcc2526859', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.031+00', NULL, NULL, '2027-01-04 16:11:53.032+00'),
	('f893299b-70ee-5186-a2e3-3ffcc2526859', 'run charge', 'started', NULL, NULL, '{"kind": "call", "waits": 1, "problem": "UPSTREAM_UNAVAILABLE: partner is unavailable.", "voidIntent": {"key": "0048c345-0043-500b-a15d-3f04859376d5", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}}', '2027-01-04 16:11:53.033+00', NULL, NULL, '2027-01-04 16:11:53.285+00'),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.29+00', NULL, NULL, '2027-01-04 16:11:53.291+00'),
	('01a2e178-b26e-7073-9da7-18f4529013df', '6dfa3d0a-ecaf-4397-ac59-82ab86c052c5', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113340, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.391+00', NULL, NULL, '2027-01-04 16:11:53.391+00'),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'c80bd034-13a4-435a-9ddd-05959bdfd044', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113293, "ordinal": 0, "section": "step jot", "position": 0}', '2027-01-04 16:11:53.296+00', NULL, NULL, '2027-01-04 16:11:53.296+00'),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'ab86e246-6e97-462e-aaa2-2e776ff0d03d', 'done', '[[]]', NULL, '{"kind": "commit", "after": 1, "input": "oYvzkp25AVwSrd2K_GFaj3oBhyjxO_1MlHV_SZm55r0", "label": "statement #sTNAy__dN8lfqaxkio7YaVdxU2M3VAkTgv44OKmHC2w", "shape": "oYvzkp25AVwSrd2K_GFaj3oBhyjxO_1MlHV_SZm55r0", "sketch": " a4ayc_801HNeOiZeXTpKSZDVJE_PYWv3", "askedAt": 1799079113297, "ordinal": 0, "section": "step jot", "position": 1}', '2027-01-04 16:11:53.299+00', NULL, NULL, '2027-01-04 16:11:53.299+00'),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'run jot', 'done', '-1', NULL, '{"kind": "step", "position": 1}', '2027-01-04 16:11:53.293+00', NULL, NULL, '2027-01-04 16:11:53.3+00'),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'run rest', 'started', NULL, NULL, '{"kind": "sleep"}', '2027-01-04 16:11:53.301+00', NULL, '2027-01-04 16:41:53.301+00', '2027-01-04 16:11:53.301+00'),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.304+00', NULL, NULL, '2027-01-04 16:11:53.305+00'),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', '8ce912be-89b4-4a96-bb03-3ae0c8a3f8b8', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113306, "ordinal": 0, "section": "step jot", "position": 0}', '2027-01-04 16:11:53.307+00', NULL, NULL, '2027-01-04 16:11:53.307+00'),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', '28d4e4c4-4f43-46f7-93e5-21e65bf10146', 'done', '[[]]', NULL, '{"kind": "commit", "after": 1, "input": "sfPS91QtpbyQC0GDGjpdBAhJkVG6tk6xtP46gvCJFxg", "label": "statement #sTNAy__dN8lfqaxkio7YaVdxU2M3VAkTgv44OKmHC2w", "shape": "sfPS91QtpbyQC0GDGjpdBAhJkVG6tk6xtP46gvCJFxg", "sketch": " a4ayc_801HNeOiZe4jolZS82JE_PYWv3", "askedAt": 1799079113308, "ordinal": 0, "section": "step jot", "position": 1}', '2027-01-04 16:11:53.309+00', NULL, NULL, '2027-01-04 16:11:53.309+00'),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', 'run jot', 'started', NULL, NULL, '{"kind": "step", "waits": 1, "problem": "LATER: Not now."}', '2027-01-04 16:11:53.306+00', NULL, NULL, '2027-01-04 16:11:53.311+00'),
	('01a2e178-b270-74a3-8809-d72d0d7aadea', '53e99c63-2c6b-4dcb-82db-c2432367fcdb', 'started', '01a2e178-b27d-75da-ac86-df4abed10b6b', '01a2e178-b27d-75da-ac86-df4abed10b6b', '{"kind": "start", "after": 0, "input": "14XNuw58GQ7w64QnozcqzUzVmg797Y3yblkPlBGTTWw", "label": "start", "shape": "14XNuw58GQ7w64QnozcqzUzVmg797Y3yblkPlBGTTWw", "sketch": " Ob4VKJx56wRdeNJza4ayc_80DV3n5bIF", "askedAt": 1799079113341, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.341+00', NULL, NULL, '2027-01-04 16:11:53.341+00'),
	('01a2e178-b268-73be-b4b7-4440753fdf20', '16aaf6af-1f0f-4cc1-8b51-d2d45d33b5b7', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113339, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.351+00', NULL, NULL, '2027-01-04 16:11:53.351+00'),
	('01a2e178-b26d-714a-ad6a-dd2488eda72c', 'cd3471cc-0501-4133-85e6-9fdd019c7bc4', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"task:twice","fee","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "dx1w14RCy8k8bxzhznr_h91d9FQQ4C95U-ohSGThiys", "label": "partner.keyed", "shape": "dx1w14RCy8k8bxzhznr_h91d9FQQ4C95U-ohSGThiys", "intent": {"key": "65aad807-fa40-52b6-8c44-b01e51eeaa75", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113340, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.342+00', '2027-01-04 16:11:53.342+00', NULL, '2027-01-04 16:11:53.389+00'),
	('01a2e178-b271-71d8-839a-14a162765021', '85c031e4-9732-433d-8861-439aee7cd14d', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"dead:alarmed","letter","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "igUtxNKSbBLHHuw9wocCsmM36NBQPvuRtQzIXLqj6gM", "label": "partner.plain", "shape": "igUtxNKSbBLHHuw9wocCsmM36NBQPvuRtQzIXLqj6gM", "intent": {"key": "c38fa6a3-9789-5c3d-bdf0-2b5baae1400e", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113341, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.342+00', '2027-01-04 16:11:53.342+00', NULL, '2027-01-04 16:11:53.394+00'),
	('01a2e178-b272-728e-860e-0414f22e2892', '0876d984-3695-4275-ac47-84887abf1c49', 'started', NULL, NULL, '{"kind": "write", "after": 0, "input": "1NIxoWRZbfAOIzRA45wSTmXeSq6F6byNKr_1nZ5lFKY", "label": "partner.plain", "shape": "1NIxoWRZbfAOIzRA45wSTmXeSq6F6byNKr_1nZ5lFKY", "intent": {"key": "18a991aa-b622-5463-bb11-4be22703651b", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113341, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.342+00', '2027-01-04 16:11:53.342+00', NULL, '2027-01-04 16:11:53.395+00'),
	('01a2e178-b26b-764e-ae2d-5e9a990566fc', '5b468ce5-1184-40e1-a07e-dd5bff84a0e4', 'started', NULL, NULL, '{"kind": "write", "after": 0, "input": "OQonVvg7QxJSz0qM9alm_GPm-kIn01Gt-RLvhHW68U4", "label": "partner.keyed", "shape": "OQonVvg7QxJSz0qM9alm_GPm-kIn01Gt-RLvhHW68U4", "intent": {"key": "b51cc03a-220b-5921-9eda-4a7efe0f2695", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113340, "ordinal": 0, "section": "run"}', '2027-01-04 16:11:53.342+00', '2027-01-04 16:11:53.342+00', NULL, '2027-01-04 16:11:53.461+00'),
	('01a2e178-b26d-714a-ad6a-dd2488eda72c', 'c478e092-aa86-430a-aa23-9ea2fcc72a77', 'started', NULL, NULL, '{"kind": "write", "after": 1, "input": "lGuBRezwszMW5zml1S4FRDygIXemkQ3uS1IlTltglfY", "label": "partner.keyed", "shape": "lGuBRezwszMW5zml1S4FRDygIXemkQ3uS1IlTltglfY", "intent": {"key": "fef7dcd3-aa63-5482-8d93-9e5023784f92", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113390, "ordinal": 1, "section": "run"}', '2027-01-04 16:11:53.39+00', '2027-01-04 16:11:53.39+00', NULL, '2027-01-04 16:11:53.466+00'),
	('5db44259-9f16-8885-b3a4-7561f12c5485', '43de2976-bb76-4596-a8c0-6c4724b25709', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113580, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.58+00', NULL, NULL, '2027-01-04 16:11:53.58+00'),
	('5db44259-9f16-8885-b3a4-7561f12c5485', '2d410d66-9695-4b9b-9aee-78b276fd2c55', 'started', '01a2e178-b36c-7706-b0c0-90afc3facea9', '01a2e178-b36c-7706-b0c0-90afc3facea9', '{"kind": "start", "after": 1, "input": "aV-N47v2IZ4BwkMKN6KAnVhz2EiJaxFj4bEDxzYLZ-Q", "label": "start", "shape": "aV-N47v2IZ4BwkMKN6KAnVhz2EiJaxFj4bEDxzYLZ-Q", "sketch": " Ob4VKJx56wRdeNJza4ayc_80-pEXNLIt", "askedAt": 1799079113580, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.58+00', NULL, NULL, '2027-01-04 16:11:53.58+00'),
	('01a2e178-b36c-7706-b0c0-90afc3facea9', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.582+00', NULL, NULL, '2027-01-04 16:11:53.582+00'),
	('01a2e178-b273-721a-8e4f-baa1cd814c67', '9c2929dd-08b8-493b-ad80-61a1031af440', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 0, "first": "gphM8iG1bep-CAkm5zdC0L-IbJaqa9sc9Kh3FRD6NL4", "input": "r5vFkiWgui9egIGShGEm-IIOYJVf981nAhQyDxpVzMQ", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "r5vFkiWgui9egIGShGEm-IIOYJVf981nAhQyDxpVzMQ", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeMLZdqShM8Go2-Vfm qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113342, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.354+00', NULL, NULL, '2027-01-04 16:11:53.354+00'),
	('01a2e178-b27d-75da-ac86-df4abed10b6b', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.367+00', NULL, NULL, '2027-01-04 16:11:53.378+00'),
	('01a2e178-b27d-75da-ac86-df4abed10b6b', 'run charge', 'done', '[{"reference":1,"what":2},"task:started/stay","charge"]', NULL, '{"kind": "call", "intent": {"key": "629bf248-2bc4-5057-b511-54a6beebf303", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.385+00', '2027-01-04 16:11:53.386+00', NULL, '2027-01-04 16:11:53.408+00'),
	('01a2e178-b271-71d8-839a-14a162765021', '4caf89eb-d192-405f-bcd4-7f8917a08694', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"dead:alarmed","alarm","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "_E8pENw8KFhs8mmCH6QPzIIH3UCU_qqEl1sIJT3azxw", "label": "partner.plain", "shape": "_E8pENw8KFhs8mmCH6QPzIIH3UCU_qqEl1sIJT3azxw", "intent": {"key": "bf2e2af8-21a4-5bea-a9ed-1f384176b219", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113406, "ordinal": 0, "section": "onExhausted", "position": 0}', '2027-01-04 16:11:53.406+00', '2027-01-04 16:11:53.406+00', NULL, '2027-01-04 16:11:53.42+00'),
	('01a2e178-b26e-7073-9da7-18f4529013df', '2dfb19f8-cbe9-47d3-875c-c14352a0edfb', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 2, "first": "7hfsDokNrIbJrkiqgRkWALsbtaQTau_dk-ejYIcBKqE", "input": "nPiZcigkOUCzOdIDOZpG71GVJIB4jYDpbpOTGG3L0FQ", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "nPiZcigkOUCzOdIDOZpG71GVJIB4jYDpbpOTGG3L0FQ", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeT8BkolVY8Go2-Vfm qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113419, "ordinal": 0, "section": "run", "position": 2}', '2027-01-04 16:11:53.425+00', NULL, NULL, '2027-01-04 16:11:53.425+00'),
	('01a2e178-b26e-7073-9da7-18f4529013df', 'e7404143-738a-4f5b-8ec4-29698bcd822e', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 3, "first": "zjqZI076EJPJfODI1dpJcascTUfiL7TJQe1p8YqyQQs", "input": "XGA1JLQQ6nSbrAaERn_BP7Yc1dBr72z_oXUKPb-dayQ", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "XGA1JLQQ6nSbrAaERn_BP7Yc1dBr72z_oXUKPb-dayQ", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeT8BkolVYt-czgtzw qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113428, "ordinal": 1, "section": "run", "position": 3}', '2027-01-04 16:11:53.438+00', NULL, NULL, '2027-01-04 16:11:53.438+00'),
	('ca762965-36a2-5c51-84ec-c07d7dd034f0', '3b5fee8f-e0eb-4be3-9b66-c8e30c5ceb60', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 0, "first": "HFTBd94UEe0rKujH7EBhpNg1Q_TUQ9R12d193197N08", "input": "5WpLuAQa0IVKPM3fzdx0NaQVuXTa0ldHSoqd0s2fsrY", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "5WpLuAQa0IVKPM3fzdx0NaQVuXTa0ldHSoqd0s2fsrY", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeVMmgX_vKYHmespCJ qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113527, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.533+00', NULL, NULL, '2027-01-04 16:11:53.533+00'),
	('01a2e178-b274-7271-bf1d-ac8eb13b607f', 'e5d1c154-5f17-4284-9312-3016a212512e', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113342, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.391+00', NULL, NULL, '2027-01-04 16:11:53.391+00'),
	('01a2e178-b274-7271-bf1d-ac8eb13b607f', '93c42394-e7f6-4e33-bdfa-c5b0ad079c7a', 'started', NULL, NULL, '{"kind": "write", "after": 1, "input": "xhy5Fr2gAN1RLgi1l-sb2P1Md-vkBzynDXueodRvWV4", "label": "partner.keyed", "shape": "xhy5Fr2gAN1RLgi1l-sb2P1Md-vkBzynDXueodRvWV4", "intent": {"key": "f376e159-4185-5b72-84df-21ae924fb3be", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113391, "ordinal": 0, "section": "run"}', '2027-01-04 16:11:53.391+00', '2027-01-04 16:11:53.391+00', NULL, '2027-01-04 16:11:53.391+00'),
	('01a2e178-b269-763a-aadc-9d38bcbf9744', '5001e693-6b36-439a-8d5c-ff4098a44144', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113339, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.394+00', NULL, NULL, '2027-01-04 16:11:53.394+00'),
	('01a2e178-b268-73be-b4b7-4440753fdf20', 'ad4126e8-5ed9-45ae-b4ab-97f85ae7d630', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"task:done-write","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "oS09vbkYHFd_xHexDNjYff5Wf0JWpDsNmvtYbpgrOos", "label": "partner.plain", "shape": "oS09vbkYHFd_xHexDNjYff5Wf0JWpDsNmvtYbpgrOos", "intent": {"key": "1f6e5225-dfdd-5562-ba2f-16a6c14f51f8", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113351, "ordinal": 0, "section": "run", "position": 1}', '2027-01-04 16:11:53.351+00', '2027-01-04 16:11:53.351+00', NULL, '2027-01-04 16:11:53.403+00'),
	('01a2e178-b273-721a-8e4f-baa1cd814c67', '231e6921-790c-4017-ab07-886534cc7def', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"dead:committed","alarm","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "t9tFHIn1m-pI17ECNqMFKqk91E3QbFIc2ou9e0dRe5U", "label": "partner.plain", "shape": "t9tFHIn1m-pI17ECNqMFKqk91E3QbFIc2ou9e0dRe5U", "intent": {"key": "bd64e761-a3b5-50aa-9055-44f17178bc73", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113364, "ordinal": 0, "section": "onExhausted", "position": 0}', '2027-01-04 16:11:53.364+00', '2027-01-04 16:11:53.364+00', NULL, '2027-01-04 16:11:53.401+00'),
	('01a2e178-b27d-75da-ac86-df4abed10b6b', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.408+00', NULL, NULL, '2027-01-04 16:11:53.41+00'),
	('01a2e178-b269-763a-aadc-9d38bcbf9744', 'e3133da2-f57c-437f-a81b-061354e7834c', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"task:unknown-write","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "ejfZy0-44oTSkoYAdkcRhLjWI7Axp7X-tFKu0ppU9D0", "label": "partner.plain", "shape": "ejfZy0-44oTSkoYAdkcRhLjWI7Axp7X-tFKu0ppU9D0", "intent": {"key": "9af00297-cce7-5f2f-b6bf-f738d23ef22d", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113394, "ordinal": 0, "section": "run", "position": 1}', '2027-01-04 16:11:53.394+00', '2027-01-04 16:11:53.394+00', NULL, '2027-01-04 16:11:53.413+00'),
	('01a2e178-b26e-7073-9da7-18f4529013df', 'b5cd5968-a2fb-421b-9fc7-a2c1b1b59bc4', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"task:committed","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "izhSZOqA7LEUAMXcEVNBm155UdOCvshgVUFTvR4W1fE", "label": "partner.plain", "shape": "izhSZOqA7LEUAMXcEVNBm155UdOCvshgVUFTvR4W1fE", "intent": {"key": "61af89fc-9d54-5884-9812-a856a2019353", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113391, "ordinal": 0, "section": "run", "position": 1}', '2027-01-04 16:11:53.391+00', '2027-01-04 16:11:53.391+00', NULL, '2027-01-04 16:11:53.412+00'),
	('01a2e178-b272-728e-860e-0414f22e2892', 'd87c43d1-db97-4a41-9cce-5053f9ebb00d', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"dead:in-doubt","alarm","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "EM4HYq8i7uB17n00_zz2diTmWL1yuGbGgL7tGfuONyk", "label": "partner.keyed", "shape": "EM4HYq8i7uB17n00_zz2diTmWL1yuGbGgL7tGfuONyk", "intent": {"key": "e71977c1-6a60-52ea-8667-8d15d71f6cef", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113396, "ordinal": 0, "section": "onExhausted", "position": 0}', '2027-01-04 16:11:53.398+00', '2027-01-04 16:11:53.398+00', NULL, '2027-01-04 16:11:53.416+00'),
	('01a2e178-b268-73be-b4b7-4440753fdf20', '38962b22-24bf-4cc7-a97c-74356da05e9c', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"task:done-write","fee","partner","p1"]', NULL, '{"kind": "write", "after": 2, "input": "_680x7xuwHy4URbjWh8zntL9vnTT0EsKECWEB5tif9A", "label": "partner.keyed", "shape": "_680x7xuwHy4URbjWh8zntL9vnTT0EsKECWEB5tif9A", "intent": {"key": "423b6caf-cbe5-595b-b185-4dc4b3a32c29", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113410, "ordinal": 0, "section": "run", "position": 2}', '2027-01-04 16:11:53.411+00', '2027-01-04 16:11:53.411+00', NULL, '2027-01-04 16:11:53.424+00'),
	('01a2e178-b269-763a-aadc-9d38bcbf9744', '8615f412-2c75-4562-a0e8-d8401c908f4c', 'started', NULL, NULL, '{"kind": "write", "after": 2, "input": "N51MbFKjQlLpupKPvJ_LJ6POw25SjuuQAHrI3T4wK1k", "label": "partner.keyed", "shape": "N51MbFKjQlLpupKPvJ_LJ6POw25SjuuQAHrI3T4wK1k", "intent": {"key": "ed13b9dd-d334-5a2d-a1dd-376706844ecf", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113419, "ordinal": 0, "section": "run"}', '2027-01-04 16:11:53.419+00', '2027-01-04 16:11:53.419+00', NULL, '2027-01-04 16:11:53.434+00'),
	('01a2e178-b36c-7706-b0c0-90afc3facea9', 'run charge', 'done', '[{"reference":1,"what":2},"key:plain-started/stay","charge"]', NULL, '{"kind": "call", "intent": {"key": "c25611bb-64e1-5298-8033-a0559c34a5a6", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.583+00', '2027-01-04 16:11:53.583+00', NULL, '2027-01-04 16:11:53.586+00'),
	('01a2e178-b36c-7706-b0c0-90afc3facea9', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.586+00', NULL, NULL, '2027-01-04 16:11:53.586+00'),
	('980c97e9-9164-85c5-a628-84b7561584f1', '3b6b062a-944d-48e9-8af0-93c0aadb2570', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113595, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.596+00', NULL, NULL, '2027-01-04 16:11:53.596+00'),
	('01a2e178-b421-7772-b83c-1b4461259162', 'run charge', 'done', '[{"reference":1,"what":2},"key:desk-started/stay","charge"]', NULL, '{"kind": "call", "intent": {"key": "df0c03af-66d9-5af4-8bcb-97c96b053b3e", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.765+00', '2027-01-04 16:11:53.766+00', NULL, '2027-01-04 16:11:53.768+00'),
	('01a2e178-b421-7772-b83c-1b4461259162', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.768+00', NULL, NULL, '2027-01-04 16:11:53.769+00'),
	('9d03cace-ca33-8499-96f4-7a1d0aa20534', '270f102b-ffba-4fae-b800-3c3486f4af60', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113781, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.781+00', NULL, NULL, '2027-01-04 16:11:53.781+00'),
	('01a2e178-b272-728e-860e-0414f22e2892', '8fcdafab-c47a-4cc1-8d79-1cdb66523e83', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 1, "first": "y8FI-uIDQRzLR_Poxxq8aVv-z1175j5xNS5JarZYA2I", "input": "cbzTNshCAvSD1yDV-3MhR7u_zWh3BFVCYabV6QODn4U", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "cbzTNshCAvSD1yDV-3MhR7u_zWh3BFVCYabV6QODn4U", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZe6TWADJjsrI2DQruy qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113416, "ordinal": 0, "section": "onExhausted", "position": 1}', '2027-01-04 16:11:53.426+00', NULL, NULL, '2027-01-04 16:11:53.426+00'),
	('01a2e178-b272-728e-860e-0414f22e2892', '89287a57-aef1-4cf0-bfa1-d95801bca61a', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 2, "first": "5Dzm6PXlQQVV2g-8O3HxDSbJs4U9DUtxxMkx-axMlIA", "input": "YUZp5HcnVv9CmbtPKoipR1x3e6UErQFxy9Ou2utZwEM", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "YUZp5HcnVv9CmbtPKoipR1x3e6UErQFxy9Ou2utZwEM", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZe6TWADJjswQD5XBkT qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113432, "ordinal": 1, "section": "onExhausted", "position": 2}', '2027-01-04 16:11:53.44+00', NULL, NULL, '2027-01-04 16:11:53.44+00'),
	('d6413470-d1b3-5b58-9ec3-d5adbfdaaf76', '152f0747-83b2-4743-9197-9742bd8afcd3', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"event:line","fee","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "TKzr5A5hsnEDsfhUz_c9XJuO7E3g_1tXmf7LqFtMP3Y", "label": "partner.keyed", "shape": "TKzr5A5hsnEDsfhUz_c9XJuO7E3g_1tXmf7LqFtMP3Y", "intent": {"key": "e99e2747-06ad-5cdf-b38f-3f3466aea4f8", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113526, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:53.526+00', '2027-01-04 16:11:53.526+00', NULL, '2027-01-04 16:11:53.533+00'),
	('980c97e9-9164-85c5-a628-84b7561584f1', '5b83206e-e956-4fe9-9095-44ed5b0d2f33', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"key:plain-written","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "dHyAIRlEcqJj0VxkIqHYTCHt2Y8mvITcGQ3OlszWrUE", "label": "partner.plain", "shape": "dHyAIRlEcqJj0VxkIqHYTCHt2Y8mvITcGQ3OlszWrUE", "intent": {"key": "7c1bbf97-ead7-5a50-86bf-80313c33f517", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113596, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.596+00', '2027-01-04 16:11:53.596+00', NULL, '2027-01-04 16:11:53.597+00'),
	('980c97e9-9164-85c5-a628-84b7561584f1', '3fe8b6dd-fae9-471d-a8cd-6cff48311a1d', 'started', NULL, NULL, '{"kind": "write", "after": 2, "input": "9NNYHrySm4sXpRmmFY-4v276oivqN4x9M3HmQNx7O10", "label": "partner.keyed", "shape": "9NNYHrySm4sXpRmmFY-4v276oivqN4x9M3HmQNx7O10", "intent": {"key": "79a46bed-bdba-5eb5-8d8a-b89453f32ecc", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113600, "ordinal": 0, "section": "act"}', '2027-01-04 16:11:53.6+00', '2027-01-04 16:11:53.6+00', NULL, '2027-01-04 16:11:53.6+00'),
	('a4f02299-f960-8f1f-8439-35d7e2987b56', '090bee0a-5c67-49f0-849a-1886b4351513', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113617, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.617+00', NULL, NULL, '2027-01-04 16:11:53.617+00'),
	('a4f02299-f960-8f1f-8439-35d7e2987b56', '3e0e3640-d815-47e0-877b-29b22b74b2a1', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 1, "first": "1qQSr8T6ycpnv8SA9R1_U2t-LdbHHKpdCO5OXjME0Go", "input": "sMMcg9LYCpsLQWbg_XHxQLzFCRseCJI-LNu_lcPyjWs", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "sMMcg9LYCpsLQWbg_XHxQLzFCRseCJI-LNu_lcPyjWs", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeW5tIuhIl8Go2-Vfm qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113617, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.618+00', NULL, NULL, '2027-01-04 16:11:53.618+00'),
	('76c3470b-0609-80e2-b9ee-822362c4fe8f', 'fb9e3c36-d49e-4f0e-b42f-8a2b5675b021', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "askedAt": 1799079113652, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.654+00', NULL, NULL, '2027-01-04 16:11:53.654+00'),
	('76c3470b-0609-80e2-b9ee-822362c4fe8f', '2c6dab4d-d987-494d-9b64-ef1b1b9990db', 'started', '01a2e178-b3b6-7356-a5af-9778921aa466', '01a2e178-b3b6-7356-a5af-9778921aa466', '{"kind": "start", "after": 1, "input": "gTKUi6GlqFe5bHuh5o55HxOoBT0h7CGJgF4gAvLhCos", "label": "start", "shape": "gTKUi6GlqFe5bHuh5o55HxOoBT0h7CGJgF4gAvLhCos", "sketch": " Ob4VKJx5PEz78lSs6wRdeNJza4ayc_80n2rMFmqy", "askedAt": 1799079113654, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.654+00', NULL, NULL, '2027-01-04 16:11:53.654+00'),
	('01a2e178-b3b6-7356-a5af-9778921aa466', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.655+00', NULL, NULL, '2027-01-04 16:11:53.656+00'),
	('01a2e178-b3b6-7356-a5af-9778921aa466', 'run charge', 'done', '[{"reference":1,"what":2},"key:tenant-started/stay","charge"]', NULL, '{"kind": "call", "intent": {"key": "c153ce50-2a0f-5d13-9dfa-4811fe72af24", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.657+00', '2027-01-04 16:11:53.657+00', NULL, '2027-01-04 16:11:53.659+00'),
	('01a2e178-b3b6-7356-a5af-9778921aa466', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.663+00', NULL, NULL, '2027-01-04 16:11:53.665+00'),
	('0d880c88-f906-8ad3-8a8e-36505c0fe0fc', '11c546b2-ee68-4351-bc49-3d9bed66a157', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "askedAt": 1799079113697, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.7+00', NULL, NULL, '2027-01-04 16:11:53.7+00'),
	('0d880c88-f906-8ad3-8a8e-36505c0fe0fc', '1fb76c29-d5b8-4bf9-ae24-4bd032d20779', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"key:tenant-written","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "Bt5iPK_XSeexP1S2OgjwMgMA3oVd8gDm4OOdXRYJVRU", "label": "partner.plain", "shape": "Bt5iPK_XSeexP1S2OgjwMgMA3oVd8gDm4OOdXRYJVRU", "intent": {"key": "52dcc1f9-b6ce-5bad-8bfb-1999d9516ab7", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113701, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.701+00', '2027-01-04 16:11:53.701+00', NULL, '2027-01-04 16:11:53.704+00'),
	('0d880c88-f906-8ad3-8a8e-36505c0fe0fc', 'de13863c-5edf-4664-9fc6-5df425c618ff', 'started', NULL, NULL, '{"kind": "write", "after": 2, "input": "TYDyj3T0wKFwlxRD3YUISQxniM1sE-aZ5yD0HoeNIpc", "label": "partner.keyed", "shape": "TYDyj3T0wKFwlxRD3YUISQxniM1sE-aZ5yD0HoeNIpc", "intent": {"key": "81cce4c0-4239-57e9-bd64-527512dbfb72", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113707, "ordinal": 0, "section": "act"}', '2027-01-04 16:11:53.707+00', '2027-01-04 16:11:53.707+00', NULL, '2027-01-04 16:11:53.707+00'),
	('bbd3d9a3-4afb-86b3-abb5-e9c7aae21495', '0173ad8c-c8dd-4e8a-9978-efe26a7ec3bb', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU JuD_H8lVsHaFR8ImiWRmpkzz-m6oIX4bqFWXiGv-KoY", "askedAt": 1799079113724, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.727+00', NULL, NULL, '2027-01-04 16:11:53.727+00'),
	('bbd3d9a3-4afb-86b3-abb5-e9c7aae21495', '8618c9a5-ef97-4f9f-bb8f-018eafa86622', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 1, "first": "_4vel6ZPWn4YaugQbS9Fu6JjIFZ4HN0X0kyYEn0JIZc", "input": "Jqp8A87xuyI7v5kJoq5-WyydAqyHymCsMGcnIOtvVrE", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "Jqp8A87xuyI7v5kJoq5-WyydAqyHymCsMGcnIOtvVrE", "sketch": " WClnU00P6wRdeNJz6wRdeNJzrI2DQruy6wRdeNJz qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeI9dl5dyb8Go2-Vfm qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113727, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.729+00', NULL, NULL, '2027-01-04 16:11:53.729+00'),
	('1b7bbdd6-7fcc-821f-85f4-481592307f65', '74f55c06-ca73-467d-9fa3-695b86c80b41', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113760, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.761+00', NULL, NULL, '2027-01-04 16:11:53.761+00'),
	('1b7bbdd6-7fcc-821f-85f4-481592307f65', 'f9c8b4f2-52c1-4fae-9fe7-bfdb8e466151', 'started', '01a2e178-b421-7772-b83c-1b4461259162', '01a2e178-b421-7772-b83c-1b4461259162', '{"kind": "start", "after": 1, "input": "cXbnGQLh1mr0rmkbOgkiSaBVTF2ll5wZXgkoO3af-ts", "label": "start", "shape": "cXbnGQLh1mr0rmkbOgkiSaBVTF2ll5wZXgkoO3af-ts", "sketch": " Ob4VKJx56wRdeNJza4ayc_80lLnsGWBo", "askedAt": 1799079113761, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.761+00', NULL, NULL, '2027-01-04 16:11:53.761+00'),
	('01a2e178-b421-7772-b83c-1b4461259162', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.763+00', NULL, NULL, '2027-01-04 16:11:53.764+00'),
	('9d03cace-ca33-8499-96f4-7a1d0aa20534', '17b1dfb5-0feb-4d40-abf4-dd2c62cd1ab4', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"key:desk-written","letter","partner","p1"]', NULL, '{"kind": "write", "after": 1, "input": "nLy2sqmVkNdN85xmdQP2N9QRDO1TtK5N-a28C3CR9J4", "label": "partner.plain", "shape": "nLy2sqmVkNdN85xmdQP2N9QRDO1TtK5N-a28C3CR9J4", "intent": {"key": "4b6eeca7-f583-5c28-8675-a2f6b442cf0a", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113781, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.781+00', '2027-01-04 16:11:53.781+00', NULL, '2027-01-04 16:11:53.783+00'),
	('9d03cace-ca33-8499-96f4-7a1d0aa20534', 'b0b2b33f-bdc9-4b25-905a-c77f2071d0e8', 'started', NULL, NULL, '{"kind": "write", "after": 2, "input": "6a_qQhFzfbPYG2_8i7oZleGr9o7u82dTiAcVAkdbumg", "label": "partner.keyed", "shape": "6a_qQhFzfbPYG2_8i7oZleGr9o7u82dTiAcVAkdbumg", "intent": {"key": "c7f0ab68-ac85-5e93-b138-c67f7eb6f244", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113784, "ordinal": 0, "section": "act"}', '2027-01-04 16:11:53.785+00', '2027-01-04 16:11:53.785+00', NULL, '2027-01-04 16:11:53.785+00'),
	('bdd13ddb-dc41-8c96-9471-ed8e4dc43717', '9348a53f-4573-49b5-b04d-06aa5a1b75a0', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079113801, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.802+00', NULL, NULL, '2027-01-04 16:11:53.802+00'),
	('bdd13ddb-dc41-8c96-9471-ed8e4dc43717', 'cb1c8fc1-524c-49d3-a05a-7e3550beedce', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 1, "first": "-vy9KfOKY1124RTxvTdrxK2GhyLVfp-ptMuXQiiFJQs", "input": "BEoiyH_Kw01buJHHU3t6onQ5wZHhfOpi60BeIsooa78", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "BEoiyH_Kw01buJHHU3t6onQ5wZHhfOpi60BeIsooa78", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZeJZapMRIw8Go2-Vfm qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079113802, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.803+00', NULL, NULL, '2027-01-04 16:11:53.803+00'),
	('45b14821-e212-8899-8fe1-f9feeb47962a', '685f8b35-53d6-4d45-a222-345220b11add', 'started', NULL, NULL, '{"kind": "write", "after": 0, "input": "1jgZ4fUr3mCn5Ms4fcU6Rb2xQOpQJJzMtrdCQCSszNI", "label": "partner.keyed", "shape": "1jgZ4fUr3mCn5Ms4fcU6Rb2xQOpQJJzMtrdCQCSszNI", "intent": {"key": "72db3d79-76f3-5644-bee1-38a0633a4571", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079113827, "ordinal": 0, "section": "act"}', '2027-01-04 16:11:53.827+00', '2027-01-04 16:11:53.827+00', NULL, '2027-01-04 16:11:53.83+00'),
	('a0c3426c-5c21-841a-80f7-bde6d4d8951c', 'b311206e-258b-4f80-9a53-3aa62de99838', 'started', '01a2e178-b46d-7305-9507-38f03d05bb9f', '01a2e178-b46d-7305-9507-38f03d05bb9f', '{"kind": "start", "after": 0, "input": "xGq3vaJ3aUeaJJQYZckr-qWN-c9q5RrXBbWDSRWtLmk", "label": "start", "shape": "xGq3vaJ3aUeaJJQYZckr-qWN-c9q5RrXBbWDSRWtLmk", "sketch": " Ob4VKJx56wRdeNJza4ayc_802x6Dfxvm", "askedAt": 1799079113837, "ordinal": 0, "section": "act", "position": 0}', '2027-01-04 16:11:53.837+00', NULL, NULL, '2027-01-04 16:11:53.837+00'),
	('01a2e178-b46d-7305-9507-38f03d05bb9f', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.838+00', NULL, NULL, '2027-01-04 16:11:53.839+00'),
	('01a2e178-b46d-7305-9507-38f03d05bb9f', 'run charge', 'done', '[{"reference":1,"what":2},"key:two-starts/one","charge"]', NULL, '{"kind": "call", "intent": {"key": "85545241-920d-5f32-9f96-31b900bd289a", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.84+00', '2027-01-04 16:11:53.84+00', NULL, '2027-01-04 16:11:53.842+00'),
	('01a2e178-b46d-7305-9507-38f03d05bb9f', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.842+00', NULL, NULL, '2027-01-04 16:11:53.843+00'),
	('a0c3426c-5c21-841a-80f7-bde6d4d8951c', '044c30e1-5597-49e8-b525-630c7692082c', 'done', '[{"id":1,"status":2,"result":3},"01a2e178-b46d-7305-9507-38f03d05bb9f","done","ready"]', NULL, '{"kind": "read", "after": 1, "input": "9in562oq-nd9ez_zIhP4Ab6D6cIegxgYFYHFtoQkOxg", "label": "run 9in562oq-nd9ez_zIhP4Ab6D6cIegxgYFYHFtoQkOxg", "askedAt": 1799079113838, "ordinal": 0, "section": "act", "position": 1}', '2027-01-04 16:11:53.845+00', NULL, NULL, '2027-01-04 16:11:53.845+00'),
	('a0c3426c-5c21-841a-80f7-bde6d4d8951c', '37484583-5d85-44b2-b45f-b17909c7dc15', 'started', '01a2e178-b475-70ba-bb1e-784c1f706d22', '01a2e178-b475-70ba-bb1e-784c1f706d22', '{"kind": "start", "after": 2, "input": "zHZvLmogmo41UVCNfap4lWdvDSp61BCXwskogypCAnY", "label": "start", "shape": "zHZvLmogmo41UVCNfap4lWdvDSp61BCXwskogypCAnY", "sketch": " Ob4VKJx56wRdeNJza4ayc_807ClkxYht", "askedAt": 1799079113845, "ordinal": 1, "section": "act", "position": 2}', '2027-01-04 16:11:53.845+00', NULL, NULL, '2027-01-04 16:11:53.845+00'),
	('01a2e178-b475-70ba-bb1e-784c1f706d22', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:53.847+00', NULL, NULL, '2027-01-04 16:11:53.848+00'),
	('01a2e178-b475-70ba-bb1e-784c1f706d22', 'run charge', 'done', '[{"reference":1,"what":2},"key:two-starts/two","charge"]', NULL, '{"kind": "call", "intent": {"key": "857b831c-b5ae-5c4d-890e-7aa9b09351e1", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:53.849+00', '2027-01-04 16:11:53.849+00', NULL, '2027-01-04 16:11:53.851+00'),
	('01a2e178-b475-70ba-bb1e-784c1f706d22', 'run finish', 'done', '-1', NULL, '{"kind": "transaction", "position": 2}', '2027-01-04 16:11:53.851+00', NULL, NULL, '2027-01-04 16:11:53.852+00'),
	('64035f61-0de7-810f-ae7b-3d54b4a8000c', '7d19eba2-ca98-478e-a100-113065b87182', 'done', '[{"kind":1,"value":2,"upstream":5,"provider":6},"done",{"reference":3,"what":4},"key:part-2","letter","partner","p1"]', NULL, '{"kind": "write", "after": 0, "input": "aRxmNC3tkCwNQDneghTHBJYBSY1Lt45hZJL6BYr8nwQ", "label": "partner.plain", "shape": "aRxmNC3tkCwNQDneghTHBJYBSY1Lt45hZJL6BYr8nwQ", "intent": {"key": "1ca55a31-3031-5eaf-9dbf-6888a28e9708", "provider": "p1", "upstream": "partner", "idempotent": false, "keyLifetimeMs": 86400000}, "askedAt": 1799079113897, "ordinal": 0, "section": "part2", "position": 0}', '2027-01-04 16:11:53.898+00', '2027-01-04 16:11:53.898+00', NULL, '2027-01-04 16:11:53.899+00'),
	('fe5ae6d1-56d4-5aba-a013-e27e8b0a9112', 'ad08080d-2be8-475c-9e0a-6965b8f8cb06', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079114110, "ordinal": 0, "section": "run", "position": 0}', '2027-01-04 16:11:54.111+00', NULL, NULL, '2027-01-04 16:11:54.111+00'),
	('4ee080ca-2641-5804-b04a-26101e47ba87', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:54.154+00', NULL, NULL, '2027-01-04 16:11:54.154+00'),
	('4ee080ca-2641-5804-b04a-26101e47ba87', 'run charge', 'started', NULL, NULL, '{"kind": "call", "intent": {"key": "83295d6c-118d-523b-92db-a0a6e93f50b9", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}}', '2027-01-04 16:11:54.156+00', '2027-01-04 16:11:54.156+00', NULL, '2027-01-04 16:11:54.156+00'),
	('b7f36e03-c114-51b7-a4f3-4950dab33c56', 'run open', 'done', '-1', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:54.166+00', NULL, NULL, '2027-01-04 16:11:54.167+00'),
	('b7f36e03-c114-51b7-a4f3-4950dab33c56', '44f47be0-6888-4489-bd8c-f25e5fc60ff4', 'done', '[[1],{"secret":2},"door-code-4711"]', NULL, '{"kind": "read", "after": 0, "input": "kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "label": "query #uN3OFfN6oBXzmIos3noTU9sVBF8jfws8Cj30Pmp9tiU kcCFIDcTFXrMzSLmNzgoqIr29KgrYm7JBV7V5ksJwLA", "askedAt": 1799079114169, "ordinal": 0, "section": "step jot", "position": 0}', '2027-01-04 16:11:54.17+00', NULL, NULL, '2027-01-04 16:11:54.17+00'),
	('fe5ae6d1-56d4-5aba-a013-e27e8b0a9112', 'a42ce092-2919-4f4a-a72b-269ea92682aa', 'done', '["door-code-4711"]', NULL, '{"kind": "commit", "after": 1, "first": "Kq3yqHMrVW-_nvVA4_iXmyE4w9706voL8k7kaloLM50", "input": "gxtrUJWevUu23Bo1lm-b8XN6NfKADk3LxJIR32Yi1Zk", "label": "unitOfWork #0Fdox5ndzozNRshhf3rwPFoLi4mD1MPX0VXR9NFllbw", "shape": "gxtrUJWevUu23Bo1lm-b8XN6NfKADk3LxJIR32Yi1Zk", "sketch": " WClnU00P qLdxkguDHiJWDO4sa4R6DtCyq1qpcHTE-iUgrG2iGISV8wYMiUReoItVzj9WUy3XWq1YgE1Ga4ayc_801HNeOiZep0mFA25FrD_hLydj qLdxkguDsaNtJdljFALVlVpUVl0kD1ND3mUNYfW99L-ff8vtK7gNU3sd", "askedAt": 1799079114111, "ordinal": 0, "section": "run", "position": 1}', '2027-01-04 16:11:54.115+00', NULL, NULL, '2027-01-04 16:11:54.115+00'),
	('3f703076-4ed1-5dea-91d8-b8fdfbf5666d', 'c826973c-71b2-4520-9bd2-7ab8c997112d', 'started', NULL, NULL, '{"kind": "write", "after": 0, "input": "F7DHCwBWZmTV4UuSVxYKWh_j4G4cvYMEn6lQ_SSOIDY", "label": "partner.keyed", "shape": "F7DHCwBWZmTV4UuSVxYKWh_j4G4cvYMEn6lQ_SSOIDY", "intent": {"key": "b72b442e-1a27-5274-bd07-71f7f3e5fa3d", "provider": "p1", "upstream": "partner", "idempotent": true, "keyLifetimeMs": 86400000}, "askedAt": 1799079114119, "ordinal": 0, "section": "run"}', '2027-01-04 16:11:54.119+00', '2027-01-04 16:11:54.119+00', NULL, '2027-01-04 16:11:54.119+00'),
	('b7f36e03-c114-51b7-a4f3-4950dab33c56', 'c1106de7-62c7-44f0-ac65-24e5ca34573f', 'done', '[[]]', NULL, '{"kind": "commit", "after": 1, "input": "U_gxArO89K1R2g61HPQNgQud-ee9PLao0wT2fRDBIzk", "label": "statement #sTNAy__dN8lfqaxkio7YaVdxU2M3VAkTgv44OKmHC2w", "shape": "U_gxArO89K1R2g61HPQNgQud-ee9PLao0wT2fRDBIzk", "sketch": " a4ayc_801HNeOiZevOjZvMMbJE_PYWv3", "askedAt": 1799079114170, "ordinal": 0, "section": "step jot", "position": 1}', '2027-01-04 16:11:54.171+00', NULL, NULL, '2027-01-04 16:11:54.171+00'),
	('57a95e18-ed01-8dff-ace8-0783a56043bc', 'f228c51d-714f-485c-94db-6378e2d27a17', 'done', '[{"id":1,"name":2,"version":3},"regular","m",1]', NULL, '{"kind": "read", "after": 0, "input": "LLi8kzDkRDGoTscyjwsZO8FevBa_yxGmIHrW86fqwP0", "label": "get Member LLi8kzDkRDGoTscyjwsZO8FevBa_yxGmIHrW86fqwP0", "askedAt": 1799079114184, "ordinal": 0, "section": "placeOrder", "position": 0}', '2027-01-04 16:11:54.184+00', NULL, NULL, '2027-01-04 16:11:54.184+00'),
	('57a95e18-ed01-8dff-ace8-0783a56043bc', '0f010efc-e067-463b-ac65-c89297dd26b9', 'started', '01a2e178-b5c8-7717-b16f-440bd49d54eb', '01a2e178-b5c8-7717-b16f-440bd49d54eb', '{"kind": "start", "after": 1, "input": "n_812T1jArJey66HO7Ykrkvv_TaErkpObydflP7TzOg", "label": "start", "shape": "n_812T1jArJey66HO7Ykrkvv_TaErkpObydflP7TzOg", "sketch": " x3YeWJaf6wRdeNJza4ayc_801HNeOiZeTgdAhWK-SyJ3d9Td9Xo8ZwZlORVSwJnBa4ayc_80SkTcFTZC", "askedAt": 1799079114184, "ordinal": 0, "section": "placeOrder", "position": 1}', '2027-01-04 16:11:54.185+00', NULL, NULL, '2027-01-04 16:11:54.185+00'),
	('01a2e178-b5c8-7717-b16f-440bd49d54eb', 'run reserve', 'done', '[{"order":1,"product":12},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":11,"version":7},"01a2e178-b5c8-7717-b16f-440bd49d54eb",{"id":4},"regular",{"id":6},"1",1,10,500,"PENDING",null,{"id":6,"name":13,"price":9,"stock":14,"version":15},"Lantern",96,5]', NULL, '{"kind": "transaction", "position": 0}', '2027-01-04 16:11:54.186+00', NULL, NULL, '2027-01-04 16:11:54.19+00'),
	('01a2e178-b5c8-7717-b16f-440bd49d54eb', 'run deduct points', 'done', '[{"reference":1,"memberId":2,"amount":3,"status":4,"createdAt":5},"01a2e178-b5c8-7717-b16f-440bd49d54eb","regular",10,"APPLIED","2027-01-04T16:11:54.193Z"]', NULL, '{"kind": "call", "intent": {"key": "1530bb47-762b-5be7-a07d-dcf0b10e8c79", "provider": "p1", "upstream": "points", "idempotent": false, "keyLifetimeMs": 86400000}, "position": 1}', '2027-01-04 16:11:54.191+00', '2027-01-04 16:11:54.192+00', NULL, '2027-01-04 16:11:54.194+00'),
	('01a2e178-b5c8-7717-b16f-440bd49d54eb', 'run charge', 'started', NULL, NULL, '{"kind": "call", "intent": {"key": "28c605ed-ebf1-52ab-b088-b8fce52fd272", "provider": "p1", "upstream": "payments", "idempotent": true, "keyLifetimeMs": 86400000}}', '2027-01-04 16:11:54.194+00', '2027-01-04 16:11:54.194+00', NULL, '2027-01-04 16:11:54.194+00');
INSERT INTO breakwater.migrations VALUES
	(1, '20270104000000-members-and-posts', '2027-01-04 16:11:51.123328+00'),
	(2, '20270104000100-shop', '2027-01-04 16:11:51.148707+00'),
	(3, '20270104000200-action-url', '2027-01-04 16:11:51.159242+00');
INSERT INTO breakwater.run VALUES
	('01a2e178-ad03-7341-aeea-6b25e8add504', 'task', 'notify-buyer', 1, 'run/task/notify-buyer/1', NULL, '', NULL, '[{"orderId":1,"buyerId":2},"01a2e178-ace1-76e2-b92a-b994eb79a072","regular"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:11:59.941263+00', '2027-01-04 16:11:51.939+00', '2027-01-04 16:11:51.932955+00', '2027-01-04 16:11:51.939+00', NULL, NULL, NULL),
	('01a2e178-ac68-77e3-9194-22f5f16cf010', 'task', 'notify-buyer', 1, 'run/task/notify-buyer/1', NULL, '', NULL, '[{"orderId":1,"buyerId":2},"01a2e178-ac2c-7575-84d5-4e436c194bfa","regular"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:11:59.787325+00', '2027-01-04 16:11:51.784+00', '2027-01-04 16:11:51.782319+00', '2027-01-04 16:11:51.784+00', NULL, NULL, NULL),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'workflow', 'checkout', 1, 'run/workflow/checkout/1', '01a2e178-ace1-76e2-b92a-b994eb79a072', '', NULL, '[{"buyerId":1,"productId":2,"quantity":3,"points":4},"regular","1",1,10]', NULL, '{"irreversible": true}', 'done', '[{"order":1,"product":14},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ace1-76e2-b92a-b994eb79a072",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2,{"id":6,"name":15,"price":9,"stock":16,"version":17},"Lantern",97,4]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.922063+00', '2027-01-04 16:11:51.905+00', '2027-01-04 16:11:51.944634+00', '2027-01-04 16:11:51.905+00', '2027-01-04 16:11:51.944634+00', NULL, '2027-01-11 16:11:51.944915+00'),
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'workflow', 'checkout', 1, 'run/workflow/checkout/1', '01a2e178-ac2c-7575-84d5-4e436c194bfa', '', NULL, '[{"buyerId":1,"productId":2,"quantity":3,"points":4},"regular","1",1,10]', NULL, '{"irreversible": true}', 'done', '[{"order":1,"product":14},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ac2c-7575-84d5-4e436c194bfa",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2,{"id":6,"name":15,"price":9,"stock":16,"version":13},"Lantern",99]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.749753+00', '2027-01-04 16:11:51.724+00', '2027-01-04 16:11:51.792616+00', '2027-01-04 16:11:51.724+00', '2027-01-04 16:11:51.792616+00', NULL, '2027-01-11 16:11:51.793355+00'),
	('524153bf-71fe-89d2-9ea0-af24449e8874', 'request', 'placeOrder', 1, NULL, NULL, '', NULL, 'Yo6o7wUYfmt-ZtbAhNIXE2C0F2OLun_MyCv3nvg3AMs', NULL, '{}', 'done', '{"data":{"placeOrder":{"id":"01a2e178-ac2c-7575-84d5-4e436c194bfa","status":"PAID"}}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.714333+00', '2027-01-04 16:11:51.714333+00', '2027-01-04 16:11:51.800373+00', '2027-01-04 16:11:51.800373+00', '2027-01-04 16:11:51.800373+00', NULL, '2027-01-05 16:11:51.714333+00'),
	('a75c8d29-6c13-8466-ba2b-6d5930ea11f0', 'request', 'placeOrder', 1, NULL, NULL, '', NULL, 'Yo6o7wUYfmt-ZtbAhNIXE2C0F2OLun_MyCv3nvg3AMs', NULL, '{}', 'done', '{"data":{"placeOrder":{"id":"01a2e178-ace1-76e2-b92a-b994eb79a072","status":"PAID"}}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.886804+00', '2027-01-04 16:11:51.886804+00', '2027-01-04 16:11:51.948245+00', '2027-01-04 16:11:51.948245+00', '2027-01-04 16:11:51.948245+00', NULL, '2027-01-05 16:11:51.886804+00'),
	('4fde4087-8189-50d9-adcf-86d50c3ac3ea', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:unknown', '', NULL, '[{"reference":1},"run:unknown"]', NULL, '{}', 'pending', NULL, false, 'run charge', 'partner has not said what it did.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.783291+00', '2027-01-04 16:11:52.779+00', '2027-01-04 16:11:53.027522+00', '2027-01-04 16:11:52.779+00', NULL, NULL, NULL),
	('01a2e178-acbb-72de-91f2-74a539af7206', 'task', 'notify-buyer', 1, 'run/task/notify-buyer/1', NULL, '', NULL, '[{"orderId":1,"buyerId":2},"01a2e178-ac93-7416-a833-916d652d88d3","regular"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:11:59.869324+00', '2027-01-04 16:11:51.867+00', '2027-01-04 16:11:51.866562+00', '2027-01-04 16:11:51.867+00', NULL, NULL, NULL),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'workflow', 'checkout', 1, 'run/workflow/checkout/1', '01a2e178-ac93-7416-a833-916d652d88d3', '', NULL, '[{"buyerId":1,"productId":2,"quantity":3,"points":4},"regular","1",1,10]', NULL, '{"irreversible": true}', 'done', '[{"order":1,"product":14},{"id":2,"buyer":3,"product":5,"quantity":7,"points":8,"total":9,"status":10,"cancelReason":11,"actionUrl":11,"paymentProvider":12,"version":13},"01a2e178-ac93-7416-a833-916d652d88d3",{"id":4},"regular",{"id":6},"1",1,10,500,"PAID",null,"p1",2,{"id":6,"name":15,"price":9,"stock":16,"version":17},"Lantern",98,3]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.851905+00', '2027-01-04 16:11:51.827+00', '2027-01-04 16:11:51.87135+00', '2027-01-04 16:11:51.827+00', '2027-01-04 16:11:51.87135+00', NULL, '2027-01-11 16:11:51.871692+00'),
	('caa17fed-a3b8-8718-91c6-f44298c8cdac', 'request', 'placeOrder', 1, NULL, NULL, '', NULL, 'Yo6o7wUYfmt-ZtbAhNIXE2C0F2OLun_MyCv3nvg3AMs', NULL, '{}', 'done', '{"data":{"placeOrder":{"id":"01a2e178-ac93-7416-a833-916d652d88d3","status":"PAID"}}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.818997+00', '2027-01-04 16:11:51.818997+00', '2027-01-04 16:11:51.872978+00', '2027-01-04 16:11:51.872978+00', '2027-01-04 16:11:51.872978+00', NULL, '2027-01-05 16:11:51.818997+00'),
	('f893299b-70ee-5186-a2e3-3ffcc2526859', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:deadline', '', NULL, '[{"reference":1},"run:deadline"]', NULL, '{}', 'pending', NULL, false, 'run charge', 'UPSTREAM_UNAVAILABLE: partner is unavailable.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.032707+00', '2027-01-04 16:11:53.029+00', '2027-01-04 16:11:53.285997+00', '2027-01-04 16:11:53.029+00', NULL, '2027-01-04 16:41:53.029+00', NULL),
	('8468e24e-50c6-5d55-bc3a-d6ca5693a569', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:done', '', NULL, '[{"reference":1},"run:done"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.958749+00', '2027-01-04 16:11:51.95+00', '2027-01-04 16:11:51.971436+00', '2027-01-04 16:11:51.95+00', '2027-01-04 16:11:51.971436+00', NULL, '2027-01-11 16:11:51.972008+00'),
	('2e0f2ffb-c932-5d32-9994-3878c12c17a8', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:sleeping', '', NULL, '[{"reference":1,"waitsFor":2},"run:sleeping","time"]', NULL, '{}', 'pending', NULL, false, 'run rest', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.976589+00', '2027-01-04 16:11:51.972+00', '2027-01-04 16:11:51.978562+00', NULL, NULL, NULL, NULL),
	('d9f69354-a2b9-5710-8bb3-7bb8f3449a42', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:parent', '', NULL, '[{"reference":1,"waitsFor":2},"run:parent","room"]', NULL, '{}', 'pending', NULL, false, 'run room', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:11:59.983042+00', '2027-01-04 16:11:51.98+00', '2027-01-04 16:11:51.988216+00', NULL, NULL, NULL, NULL),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:jotted', '', NULL, '[{"reference":1,"jots":2,"waitsFor":3},"run:jotted",true,"time"]', NULL, '{}', 'pending', NULL, false, 'run rest', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.29228+00', '2027-01-04 16:11:53.288+00', '2027-01-04 16:11:53.301949+00', NULL, NULL, NULL, NULL),
	('d45b6364-ea33-5474-b51a-1a936070875e', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:parked', '', NULL, '[{"reference":1,"insured":2},"run:parked",true]', NULL, '{}', 'pending', NULL, true, 'run insure', 'The write may have worked, and has no confirm.', false, false, 0, 2, 1, 0, NULL, '2027-01-04 16:12:00.027892+00', '2027-01-04 16:11:51.989+00', '2027-01-04 16:11:52.034844+00', '2027-01-04 16:11:51.989+00', NULL, NULL, NULL),
	('01a2e178-ad30-732d-a091-226450e40b35', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-ad30-732d-a091-226450e40b35', '', NULL, '[{"reference":1,"waitsFor":2},"run:parent/room","time"]', 'd9f69354-a2b9-5710-8bb3-7bb8f3449a42', '{}', 'pending', NULL, false, 'run rest', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.02293+00', '2027-01-04 16:11:51.984+00', '2027-01-04 16:11:52.043569+00', NULL, NULL, NULL, NULL),
	('803272a4-1603-50b5-9fa5-cb05b8614502', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:awaited', '', NULL, '[{"reference":1,"waitsFor":2},"run:awaited","guest"]', NULL, '{}', 'pending', NULL, false, 'run arrival', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.064264+00', '2027-01-04 16:11:52.06+00', '2027-01-04 16:11:52.070228+00', NULL, NULL, NULL, NULL),
	('3720024d-9f6b-566a-80c9-5d9c56522e73', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:stood-up', '', NULL, '[{"reference":1,"waitsFor":2},"run:stood-up","guest"]', NULL, '{}', 'pending', NULL, false, 'run arrival', NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.075213+00', '2027-01-04 16:11:52.071+00', '2027-01-04 16:11:52.077909+00', NULL, NULL, NULL, NULL),
	('284ace3f-8776-5540-9882-33e80cb1ea39', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:signalled', '', NULL, '[{"reference":1,"waitsFor":2},"run:signalled","guest"]', NULL, '{}', 'pending', NULL, false, 'run arrival', NULL, false, false, 1, 1, 0, 0, NULL, '2027-01-04 16:12:00.082232+00', '2027-01-04 16:11:52.079+00', '2027-01-04 16:11:52.087597+00', NULL, NULL, NULL, NULL),
	('a50cc01d-1d5b-56a9-a65a-91520730087a', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:down', '', NULL, '[{"reference":1},"run:down"]', NULL, '{}', 'pending', NULL, false, 'run charge', 'UPSTREAM_UNAVAILABLE: partner is unavailable.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.097933+00', '2027-01-04 16:11:52.093+00', '2027-01-04 16:11:52.497507+00', '2027-01-04 16:11:52.093+00', NULL, NULL, NULL),
	('4aa48188-e154-5200-8081-8ce10f0dbaad', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:lost', '', NULL, '[{"reference":1},"run:lost"]', NULL, '{}', 'pending', NULL, false, 'run charge', 'partner has not said what it did.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:00.503718+00', '2027-01-04 16:11:52.499+00', '2027-01-04 16:11:52.776864+00', '2027-01-04 16:11:52.499+00', NULL, NULL, NULL),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:jotting', '', NULL, '[{"reference":1,"jots":2},"run:jotting",true]', NULL, '{}', 'pending', NULL, false, 'run jot', 'LATER: Not now.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.305518+00', '2027-01-04 16:11:53.303+00', '2027-01-04 16:11:53.313177+00', '2027-01-04 16:11:53.303+00', NULL, NULL, NULL),
	('61524a26-9770-5a05-b758-c828dc6acff1', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:enqueued', '', NULL, '[{"reference":1},"run:enqueued"]', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:01.316434+00', '2027-01-04 16:11:53.314+00', '2027-01-04 16:11:53.315748+00', '2027-01-04 16:11:53.314+00', NULL, NULL, NULL),
	('01a2e178-b269-763a-aadc-9d38bcbf9744', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:unknown-write","read plain:letter keyed:fee commit:paid"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'OUTCOME_UNKNOWN: partner did not say what it did. It may have happened.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.321+00', '2027-01-04 16:11:53.442676+00', '2027-01-04 16:11:53.321+00', NULL, NULL, NULL),
	('01a2e178-b273-721a-8e4f-baa1cd814c67', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":3},"dead:committed","commit:paid pass:end","plain:alarm"]', NULL, '{"attempt": 1}', 'pending', NULL, true, NULL, 'TypeError: A bug.', false, false, 0, 1, 1, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.331+00', '2027-01-04 16:11:53.412212+00', '2027-01-04 16:11:53.331+00', NULL, NULL, NULL),
	('01a2e178-b26e-7073-9da7-18f4529013df', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:committed","read plain:letter commit:paid commit:filed pass:end commit:last"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.326+00', '2027-01-04 16:11:53.442676+00', '2027-01-04 16:11:53.326+00', NULL, NULL, NULL),
	('01a2e178-b272-728e-860e-0414f22e2892', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":3},"dead:in-doubt","plain:letter","keyed:alarm commit:a commit:b"]', NULL, '{"attempt": 1}', 'pending', NULL, true, NULL, 'OUTCOME_UNKNOWN: partner did not say what it did. It may have happened.', false, false, 0, 1, 1, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.33+00', '2027-01-04 16:11:53.444022+00', '2027-01-04 16:11:53.33+00', NULL, NULL, NULL),
	('01a2e178-b274-7271-bf1d-ac8eb13b607f', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:killed","read keyed:fee pass:end commit:paid"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '6c13063c-d67b-473f-8d9f-e77638755221', '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.332+00', '2027-01-04 16:11:53.3944+00', '2027-01-04 16:11:53.332+00', NULL, NULL, NULL),
	('01a2e178-b266-77ff-9916-552cdfeb1291', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:no-effect","read pass:end plain:letter commit:paid"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.318+00', '2027-01-04 16:11:53.3944+00', '2027-01-04 16:11:53.318+00', NULL, NULL, NULL),
	('01a2e178-b268-73be-b4b7-4440753fdf20', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:done-write","read plain:letter keyed:fee pass:end commit:paid"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.32+00', '2027-01-04 16:11:53.428449+00', '2027-01-04 16:11:53.32+00', NULL, NULL, NULL),
	('01a2e178-b270-74a3-8809-d72d0d7aadea', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:started","start:stay pass:end"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.328+00', '2027-01-04 16:11:53.428449+00', '2027-01-04 16:11:53.328+00', NULL, NULL, NULL),
	('01a2e178-b271-71d8-839a-14a162765021', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":3},"dead:alarmed","plain:letter pass:end commit:paid","plain:alarm"]', NULL, '{"attempt": 1}', 'pending', NULL, true, NULL, 'TypeError: A bug.', false, false, 0, 1, 1, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.329+00', '2027-01-04 16:11:53.428449+00', '2027-01-04 16:11:53.329+00', NULL, NULL, NULL),
	('01a2e178-b26b-764e-ae2d-5e9a990566fc', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:lost-write","keyed:fee commit:paid"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'OUTCOME_UNKNOWN: partner did not say what it did. It may have happened.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.323+00', '2027-01-04 16:11:53.462401+00', '2027-01-04 16:11:53.323+00', NULL, NULL, NULL),
	('01a2e178-b26d-714a-ad6a-dd2488eda72c', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:twice","keyed:fee keyed:tip keyed:tax"]', NULL, '{"attempt": 2}', 'pending', NULL, false, NULL, 'OUTCOME_UNKNOWN: partner did not say what it did. It may have happened.', false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.337017+00', '2027-01-04 16:11:53.325+00', '2027-01-04 16:11:53.473152+00', '2027-01-04 16:11:53.325+00', NULL, NULL, NULL),
	('01a2e178-b27d-75da-ac86-df4abed10b6b', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b27d-75da-ac86-df4abed10b6b', '', NULL, '[{"reference":1},"task:started/stay"]', NULL, '{"startedBy": {"id": "01a2e178-b270-74a3-8809-d72d0d7aadea", "kind": "task", "name": "chore"}}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.382342+00', '2027-01-04 16:11:53.341+00', '2027-01-04 16:11:53.421209+00', '2027-01-04 16:11:53.341+00', '2027-01-04 16:11:53.421209+00', NULL, '2027-01-11 16:11:53.422531+00'),
	('445f977e-4224-5d0c-a2ee-3fe669cc73db', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:remembered","seen","commit:seen",{}]', NULL, '{"line": "m0DctZMKlEtna7QB4moqZ2gA1RJPkBJkEQUS3IgEBbo", "keepMs": 3024000000, "attempt": 1}', 'done', NULL, false, NULL, NULL, true, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.498002+00', '2027-01-04 16:11:53.491+00', '2027-01-04 16:11:53.505462+00', '2027-01-04 16:11:53.491+00', '2027-01-04 16:11:53.505462+00', NULL, '2027-02-08 16:11:53.506119+00'),
	('49cc60fe-5945-5729-bb35-c852c96f7913', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:line","a2","commit:a2",{}]', NULL, '{"line": "VT1GfD1FJl0kJIhk95carUFHg1lYQE3ZKSbTv1hqUfk", "keepMs": 3024000000, "attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.521482+00', '2027-01-04 16:11:53.517+00', '2027-01-04 16:11:53.525702+00', '2027-01-04 16:11:53.517+00', NULL, NULL, NULL),
	('ca762965-36a2-5c51-84ec-c07d7dd034f0', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:blocked","b1","commit:b1 pass:end commit:b1+",{}]', NULL, '{"line": "po3cwt6m2wBNDv_kCBsjJwO9x9sZnC9Qgh66wQcuC4Q", "keepMs": 3024000000, "attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', true, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.521482+00', '2027-01-04 16:11:53.515+00', '2027-01-04 16:11:53.537062+00', '2027-01-04 16:11:53.515+00', NULL, NULL, NULL),
	('d6413470-d1b3-5b58-9ec3-d5adbfdaaf76', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:line","a1","keyed:fee pass:end commit:a1",{}]', NULL, '{"line": "VT1GfD1FJl0kJIhk95carUFHg1lYQE3ZKSbTv1hqUfk", "keepMs": 3024000000, "attempt": 2}', 'pending', NULL, false, NULL, 'LATER: Not now.', true, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.521482+00', '2027-01-04 16:11:53.509+00', '2027-01-04 16:11:53.537062+00', '2027-01-04 16:11:53.509+00', NULL, NULL, NULL),
	('3078244b-2685-5cd6-8a6e-dd1101008f3a', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:line","a3","commit:a3",{}]', NULL, '{"line": "VT1GfD1FJl0kJIhk95carUFHg1lYQE3ZKSbTv1hqUfk", "keepMs": 3024000000, "attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:01.540442+00', '2027-01-04 16:11:53.539+00', '2027-01-04 16:11:53.540111+00', '2027-01-04 16:11:53.539+00', NULL, NULL, NULL),
	('212dab01-9b36-5366-afd7-d471b8b4b123', 'task', 'webhook.bookings', 1, 'run/task/webhook.bookings/1', NULL, '', NULL, '[{"event":1,"headers":5},{"reference":2,"id":3,"script":4},"event:blocked","b2","commit:b2",{}]', NULL, '{"line": "po3cwt6m2wBNDv_kCBsjJwO9x9sZnC9Qgh66wQcuC4Q", "keepMs": 3024000000, "attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:01.544368+00', '2027-01-04 16:11:53.543+00', '2027-01-04 16:11:53.544047+00', '2027-01-04 16:11:53.543+00', NULL, NULL, NULL),
	('01a2e178-b3b6-7356-a5af-9778921aa466', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b3b6-7356-a5af-9778921aa466', 'Zh6egGBOfvFwHWeOZDMfww', '[{"tenant":-1,"filters":-1,"settings":1},{"app.tenant":2},"a"]', '[{"reference":1},"key:tenant-started/stay"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.656785+00', '2027-01-04 16:11:53.654+00', '2027-01-04 16:11:53.66679+00', '2027-01-04 16:11:53.654+00', '2027-01-04 16:11:53.66679+00', NULL, '2027-01-11 16:11:53.667107+00'),
	('9f60c545-3e7c-87e0-a164-2830475b6614', 'request', 'act', 1, NULL, NULL, '', NULL, 'WOzQbOlNxJWAHIV5lPv58O8XIgOsUQPXDHLUu_HSqIU', NULL, '{}', 'done', '{"data":{"act":"paid,fee"}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.554064+00', '2027-01-04 16:11:53.554064+00', '2027-01-04 16:11:53.567924+00', '2027-01-04 16:11:53.567924+00', '2027-01-04 16:11:53.567924+00', NULL, '2027-01-05 16:11:53.554064+00'),
	('5db44259-9f16-8885-b3a4-7561f12c5485', 'request', 'act', 1, NULL, NULL, '', NULL, '7bu9NK8jkUTJn-C4mrt6WhFzh0jMJ5q7m_iY1aLgyAs', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, 'e118ed4f-2af8-4aa8-ab7b-3c11f88d0be3', '2027-01-04 16:12:01.577236+00', '2027-01-04 16:11:53.577236+00', '2027-01-04 16:11:53.581185+00', NULL, NULL, NULL, '2027-01-05 16:11:53.577236+00'),
	('01a2e178-b36c-7706-b0c0-90afc3facea9', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b36c-7706-b0c0-90afc3facea9', '', NULL, '[{"reference":1},"key:plain-started/stay"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.583002+00', '2027-01-04 16:11:53.58+00', '2027-01-04 16:11:53.588202+00', '2027-01-04 16:11:53.58+00', '2027-01-04 16:11:53.588202+00', NULL, '2027-01-11 16:11:53.58849+00'),
	('0d880c88-f906-8ad3-8a8e-36505c0fe0fc', 'request', 'act', 1, NULL, NULL, 'Zh6egGBOfvFwHWeOZDMfww', NULL, 'Mv3MIKzPMInar6IAC8KOqh32u3YHnpf0CuM61grOb7A', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '704785bf-4511-470c-9d0b-3d7c761b147d', '2027-01-04 16:12:01.696006+00', '2027-01-04 16:11:53.696006+00', '2027-01-04 16:11:53.708019+00', NULL, NULL, NULL, '2027-01-05 16:11:53.696006+00'),
	('980c97e9-9164-85c5-a628-84b7561584f1', 'request', 'act', 1, NULL, NULL, '', NULL, 'OIAafXzaV3r8bXkmMlC8ZP6-CWrbrHYqVBMThoVnsF4', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '853f62ab-5dc7-42ec-b2b4-7ae58c7ac6da', '2027-01-04 16:12:01.594314+00', '2027-01-04 16:11:53.594314+00', '2027-01-04 16:11:53.600813+00', NULL, NULL, NULL, '2027-01-05 16:11:53.594314+00'),
	('a4f02299-f960-8f1f-8439-35d7e2987b56', 'request', 'act', 1, NULL, NULL, '', NULL, 'DMukVbGT7mX-LBTbPSt0_SVhcQaPp8cctOG_9x3Jkzs', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '4fbe2927-672c-4228-bcc3-ec9b8163030c', '2027-01-04 16:12:01.615774+00', '2027-01-04 16:11:53.615774+00', '2027-01-04 16:11:53.61831+00', NULL, NULL, NULL, '2027-01-05 16:11:53.615774+00'),
	('bbd3d9a3-4afb-86b3-abb5-e9c7aae21495', 'request', 'act', 1, NULL, NULL, 'Zh6egGBOfvFwHWeOZDMfww', NULL, 'oEACluxgAb4HW4xETVKtpaqGSUIUdjLERhbz4NNNiKo', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '612ab424-b464-499a-8d2f-383a245d4e89', '2027-01-04 16:12:01.722694+00', '2027-01-04 16:11:53.722694+00', '2027-01-04 16:11:53.728023+00', NULL, NULL, NULL, '2027-01-05 16:11:53.722694+00'),
	('1663b028-8c15-8771-9c9b-067f381f8522', 'request', 'act', 1, NULL, NULL, 'Zh6egGBOfvFwHWeOZDMfww', NULL, 'QjaNrLR3jiu4wkB4ryEqK1NsqAmrtASIXHnUQqXBFag', NULL, '{}', 'done', '{"data":{"act":"paid,fee"}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.626887+00', '2027-01-04 16:11:53.626887+00', '2027-01-04 16:11:53.644691+00', '2027-01-04 16:11:53.644691+00', '2027-01-04 16:11:53.644691+00', NULL, '2027-01-05 16:11:53.626887+00'),
	('76c3470b-0609-80e2-b9ee-822362c4fe8f', 'request', 'act', 1, NULL, NULL, 'Zh6egGBOfvFwHWeOZDMfww', NULL, 'BtWwqS1gu85NTvLfq8Qfb52HsxGpPPZ6C9L_JSBraeQ', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '923d2886-0af2-462e-91e6-c771eefbd64f', '2027-01-04 16:12:01.64987+00', '2027-01-04 16:11:53.64987+00', '2027-01-04 16:11:53.654734+00', NULL, NULL, NULL, '2027-01-05 16:11:53.64987+00'),
	('8a69dd57-a1d1-8c39-b468-558d0fbf7c47', 'request', 'act', 1, NULL, NULL, 'jtj1FwnDZr2To3PG9k5K4V', NULL, 'x1NB7zXF6ybmZ9xk2rVf83p0JGnaE3RcuXxAvRXiqbs', NULL, '{}', 'done', '{"data":{"act":"paid,fee"}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.742373+00', '2027-01-04 16:11:53.742373+00', '2027-01-04 16:11:53.752443+00', '2027-01-04 16:11:53.752443+00', '2027-01-04 16:11:53.752443+00', NULL, '2027-01-05 16:11:53.742373+00'),
	('1b7bbdd6-7fcc-821f-85f4-481592307f65', 'request', 'act', 1, NULL, NULL, 'jtj1FwnDZr2To3PG9k5K4V', NULL, 'Ctk8kxCvbQMKl2G9QAaALAJEPlhu_IY8fjf3rA5iMPI', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '821412b3-717c-4353-825b-9713a1ed2dd6', '2027-01-04 16:12:01.759013+00', '2027-01-04 16:11:53.759013+00', '2027-01-04 16:11:53.761678+00', NULL, NULL, NULL, '2027-01-05 16:11:53.759013+00'),
	('01a2e178-b421-7772-b83c-1b4461259162', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b421-7772-b83c-1b4461259162', '', NULL, '[{"reference":1},"key:desk-started/stay"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.765389+00', '2027-01-04 16:11:53.761+00', '2027-01-04 16:11:53.77167+00', '2027-01-04 16:11:53.761+00', '2027-01-04 16:11:53.77167+00', NULL, '2027-01-11 16:11:53.771801+00'),
	('9d03cace-ca33-8499-96f4-7a1d0aa20534', 'request', 'act', 1, NULL, NULL, 'jtj1FwnDZr2To3PG9k5K4V', NULL, 'G7TZI8Upf3NjxNZmm9gHeaBh9fh-PLL52o1JFMUGrRQ', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '0ae36c96-ea96-4a1e-ad97-b2c213f732e3', '2027-01-04 16:12:01.779669+00', '2027-01-04 16:11:53.779669+00', '2027-01-04 16:11:53.785293+00', NULL, NULL, NULL, '2027-01-05 16:11:53.779669+00'),
	('bdd13ddb-dc41-8c96-9471-ed8e4dc43717', 'request', 'act', 1, NULL, NULL, 'jtj1FwnDZr2To3PG9k5K4V', NULL, 'oJleeekGpjNmhSy2pj68FAd5JJRdokZiGd9fHqhnjcQ', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '0cc9f79e-9011-4fce-81ae-ae2571e49d80', '2027-01-04 16:12:01.800973+00', '2027-01-04 16:11:53.800973+00', '2027-01-04 16:11:53.802917+00', NULL, NULL, NULL, '2027-01-05 16:11:53.800973+00'),
	('64035f61-0de7-810f-ae7b-3d54b4a8000c', 'request', 'act', 1, NULL, NULL, '', NULL, 'MtyW3RY_K6eRI7ftXWnjaMNABiyuOA5J-e41NtNPE6U', NULL, '{"part": {"of": "Split__hotel", "fields": ["part2"]}}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '1712aeef-156a-4712-a68f-9749bf1db622', '2027-01-04 16:12:01.896778+00', '2027-01-04 16:11:53.896778+00', '2027-01-04 16:11:53.900289+00', NULL, NULL, NULL, '2027-01-05 16:11:53.896778+00'),
	('368a2f95-df4f-8846-b48e-5fa1c1cbca89', 'request', 'act', 1, NULL, NULL, '', NULL, 'mG6tohhQcUE_b6Niv2EghxtjrDvHgavEt9JnlWkh4Gg', NULL, '{}', 'done', '{"errors":[{"message":"partner refused the call.","locations":[{"line":1,"column":12}],"path":["act"],"extensions":{"upstream":"partner","reason":"declined","code":"BAD_USER_INPUT"}}],"data":{"act":null}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.809266+00', '2027-01-04 16:11:53.809266+00', '2027-01-04 16:11:53.818462+00', '2027-01-04 16:11:53.818462+00', '2027-01-04 16:11:53.818462+00', NULL, '2027-01-05 16:11:53.809266+00'),
	('45b14821-e212-8899-8fe1-f9feeb47962a', 'request', 'act', 1, NULL, NULL, '', NULL, 'txfbwt0yh5ERLfo4IunIdQfk6hqIUgCalTlzyFXL4yE', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.825744+00', '2027-01-04 16:11:53.825744+00', '2027-01-04 16:11:53.831146+00', '2027-01-04 16:11:53.831146+00', NULL, NULL, '2027-01-05 16:11:53.825744+00'),
	('d2a6337b-43f9-5a46-9e24-203373105ea4', 'schedule', 'breakwater.clean-up', 1, 'run/schedule/breakwater.clean-up/1', NULL, '', NULL, '', NULL, '{"timing": "fixedDelay 600000 ms", "createdAt": 1799079114084}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:02.090928+00', '2027-01-04 16:11:54.084+00', '2027-01-04 16:11:54.090478+00', '2027-01-04 16:11:54.084+00', NULL, NULL, NULL),
	('01a2e178-b46d-7305-9507-38f03d05bb9f', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b46d-7305-9507-38f03d05bb9f', '', NULL, '[{"reference":1},"key:two-starts/one"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.839645+00', '2027-01-04 16:11:53.837+00', '2027-01-04 16:11:53.845055+00', '2027-01-04 16:11:53.837+00', '2027-01-04 16:11:53.845055+00', NULL, '2027-01-11 16:11:53.845185+00'),
	('a0c3426c-5c21-841a-80f7-bde6d4d8951c', 'request', 'act', 1, NULL, NULL, '', NULL, 'DwGba-xv4-neXzr1P9rzdO-Dsy17pj4EJ-Y8dJS3Q_8', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '74b420f2-38ed-474d-b3a5-7fab76ecd129', '2027-01-04 16:12:01.836462+00', '2027-01-04 16:11:53.836462+00', '2027-01-04 16:11:53.846547+00', NULL, NULL, NULL, '2027-01-05 16:11:53.836462+00'),
	('d6d19993-24d4-5a38-a6c9-1fce24b38f7d', 'schedule', 'rested', 1, 'run/schedule/rested/1', NULL, '', NULL, '', NULL, '{"timing": "fixedDelay 3600000 ms", "lastRun": {"endedAt": 1799079114100, "startedAt": 1799079114076}, "createdAt": 1799079114060}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:02.071083+00', '2027-01-04 16:11:54.06+00', '2027-01-04 16:11:54.10197+00', '2027-01-04 16:11:54.06+00', NULL, NULL, NULL),
	('01a2e178-b475-70ba-bb1e-784c1f706d22', 'workflow', 'stay', 1, 'run/workflow/stay/1', '01a2e178-b475-70ba-bb1e-784c1f706d22', '', NULL, '[{"reference":1},"key:two-starts/two"]', NULL, '{}', 'done', '["ready"]', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.848413+00', '2027-01-04 16:11:53.845+00', '2027-01-04 16:11:53.853331+00', '2027-01-04 16:11:53.845+00', '2027-01-04 16:11:53.853331+00', NULL, '2027-01-11 16:11:53.853446+00'),
	('c40849b0-f704-8006-b598-a83a26229bde', 'request', 'act', 1, NULL, NULL, '', NULL, 'OUpgaKTwF1ZNMqmKjDbcqiFeFvEtuEJMgdl03kl3Hvw', NULL, '{"part": {"of": "Split__hotel", "fields": ["part1"]}}', 'done', '{"data":{"part1":"letter"}}', false, NULL, NULL, false, false, 0, 1, 0, 0, NULL, '2027-01-04 16:12:01.870483+00', '2027-01-04 16:11:53.870483+00', '2027-01-04 16:11:53.888457+00', '2027-01-04 16:11:53.888457+00', '2027-01-04 16:11:53.888457+00', NULL, '2027-01-05 16:11:53.870483+00'),
	('fe5ae6d1-56d4-5aba-a013-e27e8b0a9112', 'schedule', 'committed', 1, 'run/schedule/committed/1', NULL, '', NULL, '', NULL, '{"timing": "fixedDelay 3600000 ms", "createdAt": 1799079114071}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '0c5bfa7d-134c-47c5-b97d-59f95eb3e032', '2027-01-04 16:12:02.097821+00', '2027-01-04 16:11:54.071+00', '2027-01-04 16:11:54.113962+00', '2027-01-04 16:11:54.071+00', NULL, NULL, NULL),
	('3f703076-4ed1-5dea-91d8-b8fdfbf5666d', 'schedule', 'sending', 1, 'run/schedule/sending/1', NULL, '', NULL, '', NULL, '{"timing": "fixedDelay 3600000 ms", "createdAt": 1799079114081}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, 'b70c4666-94f2-4f41-9c50-0a43c5a03462', '2027-01-04 16:12:02.108768+00', '2027-01-04 16:11:54.081+00', '2027-01-04 16:11:54.121702+00', '2027-01-04 16:11:54.081+00', NULL, NULL, NULL),
	('4ee080ca-2641-5804-b04a-26101e47ba87', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:killed', '', NULL, '[{"reference":1},"run:killed"]', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '9686344f-f22f-4fdb-96e8-b1f1be40f064', '2027-01-04 16:12:02.155105+00', '2027-01-04 16:11:54.153+00', '2027-01-04 16:11:54.156854+00', '2027-01-04 16:11:54.153+00', NULL, NULL, NULL),
	('b7f36e03-c114-51b7-a4f3-4950dab33c56', 'workflow', 'stay', 1, 'run/workflow/stay/1', 'run:killed-jotting', '', NULL, '[{"reference":1,"jots":2},"run:killed-jotting",true]', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '1e150eed-0efd-4334-8324-642d69606088', '2027-01-04 16:12:02.16797+00', '2027-01-04 16:11:54.164+00', '2027-01-04 16:11:54.170928+00', '2027-01-04 16:11:54.164+00', NULL, NULL, NULL),
	('57a95e18-ed01-8dff-ace8-0783a56043bc', 'request', 'placeOrder', 1, NULL, NULL, '', NULL, 'Yo6o7wUYfmt-ZtbAhNIXE2C0F2OLun_MyCv3nvg3AMs', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '7175df15-2373-44cf-8be5-c5db40c12c76', '2027-01-04 16:12:02.1825+00', '2027-01-04 16:11:54.1825+00', '2027-01-04 16:11:54.185319+00', NULL, NULL, NULL, '2027-01-05 16:11:54.1825+00'),
	('01a2e178-b5c8-7717-b16f-440bd49d54eb', 'workflow', 'checkout', 1, 'run/workflow/checkout/1', '01a2e178-b5c8-7717-b16f-440bd49d54eb', '', NULL, '[{"buyerId":1,"productId":2,"quantity":3,"points":4},"regular","1",1,10]', NULL, '{}', 'pending', NULL, false, NULL, NULL, false, false, 0, 1, 0, 0, '30097046-9a15-41b5-b1ad-f0864ca1c041', '2027-01-04 16:12:02.191122+00', '2027-01-04 16:11:54.184+00', '2027-01-04 16:11:54.195257+00', '2027-01-04 16:11:54.184+00', NULL, NULL, NULL),
	('01a2e178-b5d6-779f-8f11-27a36c53236b', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:waiting","plain:letter commit:paid"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:02.199017+00', '2027-01-04 16:11:54.198+00', '2027-01-04 16:11:54.198843+00', '2027-01-04 16:11:54.198+00', NULL, NULL, NULL),
	('01a2e178-b5d8-702d-9738-8ffa25654cc8', 'task', 'chore', 1, 'run/task/chore/1', NULL, '', NULL, '[{"reference":1,"script":2,"alarm":-1},"task:delayed","plain:letter commit:paid"]', NULL, '{"attempt": 1}', 'pending', NULL, false, NULL, NULL, false, false, 0, 0, 0, 0, NULL, '2027-01-04 16:12:02.200891+00', '2027-01-04 16:11:54.2+00', '2027-01-04 16:11:54.200733+00', '2027-01-04 16:11:54.2+00', NULL, NULL, NULL);
INSERT INTO breakwater.signal OVERRIDING SYSTEM VALUE VALUES
	(1, 'RIEIhW6xmSSYsUNEgpyie2-GgeBDszOEQaRhHxUfBVY', '', '["early"]', '2027-01-04 16:11:52.089+00', true, false, NULL, NULL);
INSERT INTO breakwater_jobs.job_common VALUES
	('01a2e178-ac68-77e3-9194-22f5f16cf010', 'run/task/notify-buyer/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.787391+00', '2027-01-04 16:11:51.782319+00', NULL, NULL, '2057-01-04 16:11:51.787391+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-acbb-72de-91f2-74a539af7206', 'run/task/notify-buyer/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.869393+00', '2027-01-04 16:11:51.866562+00', NULL, NULL, '2057-01-04 16:11:51.869394+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-ad03-7341-aeea-6b25e8add504', 'run/task/notify-buyer/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.94133+00', '2027-01-04 16:11:51.932955+00', NULL, NULL, '2057-01-04 16:11:51.941331+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2e0f2ffb-c932-5d32-9994-3878c12c17a8', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:51.979475+00', '2027-01-04 16:11:51.978562+00', NULL, NULL, '2057-01-04 16:41:51.979475+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-ad30-732d-a091-226450e40b35', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:52.044573+00', '2027-01-04 16:11:52.043569+00', NULL, NULL, '2057-01-04 16:41:52.044574+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('803272a4-1603-50b5-9fa5-cb05b8614502', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:52.066689+00', '2027-01-04 16:11:52.070228+00', NULL, NULL, '2057-01-04 16:41:52.066689+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('3720024d-9f6b-566a-80c9-5d9c56522e73', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:52.076342+00', '2027-01-04 16:11:52.077909+00', NULL, NULL, '2057-01-04 16:41:52.076342+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('284ace3f-8776-5540-9882-33e80cb1ea39', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:52.094137+00', '2027-01-04 16:11:52.087597+00', NULL, NULL, '2057-01-04 16:41:52.084943+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('a50cc01d-1d5b-56a9-a65a-91520730087a', 'run/workflow/stay/1/cc56040eed3f', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.498174+00', '2027-01-04 16:11:52.497507+00', NULL, NULL, '2057-01-04 16:11:53.498175+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('4aa48188-e154-5200-8081-8ce10f0dbaad', 'run/workflow/stay/1/d2aa2010f756', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.777461+00', '2027-01-04 16:11:52.776864+00', NULL, NULL, '2057-01-04 16:11:53.777461+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('4fde4087-8189-50d9-adcf-86d50c3ac3ea', 'run/workflow/stay/1/d2aa2010f756', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.028147+00', '2027-01-04 16:11:53.027522+00', NULL, NULL, '2057-01-04 16:11:54.028148+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f893299b-70ee-5186-a2e3-3ffcc2526859', 'run/workflow/stay/1/cc56040eed3f', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.287277+00', '2027-01-04 16:11:53.285997+00', NULL, NULL, '2057-01-04 16:11:54.287277+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f893299b-70ee-5186-a2e3-3ffcc2526859', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:53.031389+00', '2027-01-04 16:11:53.285997+00', NULL, NULL, '2057-01-04 16:41:53.031389+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('c79baad1-5695-513c-bb7c-b0d0c2881a60', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:53.302455+00', '2027-01-04 16:11:53.301949+00', NULL, NULL, '2057-01-04 16:41:53.302456+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('ecb136e1-7afa-54e5-a91e-a98cc620c653', 'run/workflow/stay/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.533088+00', '2027-01-04 16:11:53.313177+00', NULL, NULL, '2057-01-04 16:11:53.533088+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('61524a26-9770-5a05-b758-c828dc6acff1', 'run/workflow/stay/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.316493+00', '2027-01-04 16:11:53.315748+00', NULL, NULL, '2057-01-04 16:11:53.316493+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b266-77ff-9916-552cdfeb1291', 'run/task/chore/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.359514+00', '2027-01-04 16:11:53.3944+00', NULL, NULL, '2057-01-04 16:11:54.359515+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b268-73be-b4b7-4440753fdf20', 'run/task/chore/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.205566+00', '2027-01-04 16:11:53.428449+00', NULL, NULL, '2057-01-04 16:11:54.205566+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b270-74a3-8809-d72d0d7aadea', 'run/task/chore/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.314149+00', '2027-01-04 16:11:53.428449+00', NULL, NULL, '2057-01-04 16:11:54.31415+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b269-763a-aadc-9d38bcbf9744', 'run/task/chore/1/d2aa2010f756', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.342617+00', '2027-01-04 16:11:53.442676+00', NULL, NULL, '2057-01-04 16:11:54.342617+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b26e-7073-9da7-18f4529013df', 'run/task/chore/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.375721+00', '2027-01-04 16:11:53.442676+00', NULL, NULL, '2057-01-04 16:11:54.375721+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b26b-764e-ae2d-5e9a990566fc', 'run/task/chore/1/d2aa2010f756', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.444331+00', '2027-01-04 16:11:53.462401+00', NULL, NULL, '2057-01-04 16:11:54.444332+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b26d-714a-ad6a-dd2488eda72c', 'run/task/chore/1/d2aa2010f756', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.407778+00', '2027-01-04 16:11:53.473152+00', NULL, NULL, '2057-01-04 16:11:54.407779+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('49cc60fe-5945-5729-bb35-c852c96f7913', 'run/task/webhook.bookings/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:12:03.528461+00', '2027-01-04 16:11:53.525702+00', NULL, NULL, '2057-01-04 16:12:03.528461+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('ca762965-36a2-5c51-84ec-c07d7dd034f0', 'run/task/webhook.bookings/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.290668+00', '2027-01-04 16:11:53.537062+00', NULL, NULL, '2057-01-04 16:11:54.290669+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('d6413470-d1b3-5b58-9ec3-d5adbfdaaf76', 'run/task/webhook.bookings/1/e3b0c44298fc', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.384774+00', '2027-01-04 16:11:53.537062+00', NULL, NULL, '2057-01-04 16:11:54.384774+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('3078244b-2685-5cd6-8a6e-dd1101008f3a', 'run/task/webhook.bookings/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.540613+00', '2027-01-04 16:11:53.540111+00', NULL, NULL, '2057-01-04 16:11:53.540614+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('212dab01-9b36-5366-afd7-d471b8b4b123', 'run/task/webhook.bookings/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.544435+00', '2027-01-04 16:11:53.544047+00', NULL, NULL, '2057-01-04 16:11:53.544436+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('d2a6337b-43f9-5a46-9e24-203373105ea4', 'run/schedule/breakwater.clean-up/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:21:54.084+00', '2027-01-04 16:11:54.090478+00', NULL, NULL, '2057-01-04 16:21:54.084+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('d6d19993-24d4-5a38-a6c9-1fce24b38f7d', 'run/schedule/rested/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 17:11:54.1+00', '2027-01-04 16:11:54.10197+00', NULL, NULL, '2057-01-04 17:11:54.1+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b5d6-779f-8f11-27a36c53236b', 'run/task/chore/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:11:54.199074+00', '2027-01-04 16:11:54.198843+00', NULL, NULL, '2057-01-04 16:11:54.199075+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2e178-b5d8-702d-9738-8ffa25654cc8', 'run/task/chore/1', 0, NULL, 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 16:41:54.200951+00', '2027-01-04 16:11:54.200733+00', NULL, NULL, '2057-01-04 16:41:54.200952+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO breakwater_jobs.queue VALUES
	('run/workflow/checkout/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.460554+00', '2027-01-04 16:11:51.460554+00'),
	('run/workflow/stay/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.470417+00', '2027-01-04 16:11:51.470417+00'),
	('run/task/notify-buyer/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.472084+00', '2027-01-04 16:11:51.472084+00'),
	('run/task/webhook.payments/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.475761+00', '2027-01-04 16:11:51.475761+00'),
	('run/task/chore/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.477955+00', '2027-01-04 16:11:51.477955+00'),
	('run/task/webhook.bookings/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.48029+00', '2027-01-04 16:11:51.48029+00'),
	('run/schedule/reconcile-charges/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.482838+00', '2027-01-04 16:11:51.482838+00'),
	('run/schedule/reconcile-deductions/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.488937+00', '2027-01-04 16:11:51.488937+00'),
	('run/schedule/rested/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.492279+00', '2027-01-04 16:11:51.492279+00'),
	('run/schedule/committed/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.49521+00', '2027-01-04 16:11:51.49521+00'),
	('run/schedule/sending/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.496637+00', '2027-01-04 16:11:51.496637+00'),
	('run/schedule/breakwater.clean-up/1', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:51.499042+00', '2027-01-04 16:11:51.499042+00'),
	('run/workflow/stay/1/d2aa2010f756', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:52.00305+00', '2027-01-04 16:11:52.00305+00'),
	('run/workflow/stay/1/cc56040eed3f', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:52.491975+00', '2027-01-04 16:11:52.491975+00'),
	('run/workflow/stay/1/e3b0c44298fc', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.311473+00', '2027-01-04 16:11:53.311473+00'),
	('run/task/chore/1/e3b0c44298fc', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.364902+00', '2027-01-04 16:11:53.364902+00'),
	('run/task/chore/1/d2aa2010f756', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.434961+00', '2027-01-04 16:11:53.434961+00'),
	('run/task/webhook.bookings/1/e3b0c44298fc', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2027-01-04 16:11:53.534351+00', '2027-01-04 16:11:53.534351+00');
INSERT INTO breakwater_jobs.version VALUES
	(48, NULL, '2027-01-04 16:11:51.391711+00', NULL, NULL, NULL);
INSERT INTO public.members VALUES
	('regular', 'm', 1);
INSERT INTO public.notes VALUES
	(1, 'run:done', 'open'),
	(2, 'run:done', 'finish'),
	(3, 'run:sleeping', 'open'),
	(4, 'run:parent', 'open'),
	(5, 'run:parked', 'open'),
	(6, 'run:parent/room', 'open'),
	(7, 'run:awaited', 'open'),
	(8, 'run:stood-up', 'open'),
	(9, 'run:signalled', 'open'),
	(10, 'run:down', 'open'),
	(11, 'run:lost', 'open'),
	(12, 'run:unknown', 'open'),
	(13, 'run:deadline', 'open'),
	(14, 'run:jotted', 'open'),
	(15, 'run:jotted', 'jot'),
	(16, 'run:jotting', 'open'),
	(17, 'run:jotting', 'jot'),
	(18, 'dead:committed', 'paid'),
	(19, 'task:started/stay', 'open'),
	(20, 'task:started/stay', 'finish'),
	(21, 'dead:in-doubt', 'a'),
	(22, 'task:committed', 'paid'),
	(23, 'task:committed', 'filed'),
	(24, 'dead:in-doubt', 'b'),
	(25, 'event:remembered', 'seen'),
	(26, 'event:blocked', 'b1'),
	(27, 'key:plain-answered', 'paid'),
	(28, 'key:plain-started/stay', 'open'),
	(29, 'key:plain-started/stay', 'finish'),
	(30, 'key:plain-committed', 'paid'),
	(31, 'key:tenant-answered', 'paid'),
	(32, 'key:tenant-started/stay', 'open'),
	(33, 'key:tenant-started/stay', 'finish'),
	(34, 'key:tenant-committed', 'paid'),
	(35, 'key:desk-answered', 'paid'),
	(36, 'key:desk-started/stay', 'open'),
	(37, 'key:desk-started/stay', 'finish'),
	(38, 'key:desk-committed', 'paid'),
	(39, 'key:error', 'paid'),
	(40, 'key:two-starts/one', 'open'),
	(41, 'key:two-starts/one', 'finish'),
	(42, 'key:two-starts/two', 'open'),
	(43, 'key:two-starts/two', 'finish'),
	(44, 'rested', 'tick'),
	(45, 'committed', 'tick'),
	(46, 'run:killed', 'open'),
	(47, 'run:killed-jotting', 'open'),
	(48, 'run:killed-jotting', 'jot');
INSERT INTO public.orders VALUES
	('01a2e178-ac2c-7575-84d5-4e436c194bfa', 'regular', 1, 1, 10, 500, 'PAID', NULL, 'p1', 2, NULL),
	('01a2e178-ac93-7416-a833-916d652d88d3', 'regular', 1, 1, 10, 500, 'PAID', NULL, 'p1', 2, NULL),
	('01a2e178-ace1-76e2-b92a-b994eb79a072', 'regular', 1, 1, 10, 500, 'PAID', NULL, 'p1', 2, NULL),
	('01a2e178-b5c8-7717-b16f-440bd49d54eb', 'regular', 1, 1, 10, 500, 'PENDING', NULL, NULL, 1, NULL);
INSERT INTO public.products VALUES
	(1, 'Lantern', 500, 96, 5);
SELECT pg_catalog.setval('breakwater.migrations_id_seq', 3, true);
SELECT pg_catalog.setval('breakwater.signal_id_seq', 1, true);
SELECT pg_catalog.setval('public.notes_id_seq', 48, true);
SELECT pg_catalog.setval('public.posts_id_seq', 1, false);
SELECT pg_catalog.setval('public.products_id_seq', 1, true);
ALTER TABLE ONLY breakwater.engine_migrations
    ADD CONSTRAINT engine_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY breakwater.entry
    ADD CONSTRAINT entry_pkey PRIMARY KEY (run, name);
ALTER TABLE ONLY breakwater.finding
    ADD CONSTRAINT finding_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater.finding
    ADD CONSTRAINT finding_reconciliation_provider_reference_key UNIQUE (reconciliation, provider, reference);
ALTER TABLE ONLY breakwater.forced_breaker
    ADD CONSTRAINT forced_breaker_pkey PRIMARY KEY (upstream, provider);
ALTER TABLE ONLY breakwater.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater.reconciliation_mark
    ADD CONSTRAINT reconciliation_mark_pkey PRIMARY KEY (reconciliation, provider);
ALTER TABLE ONLY breakwater.replica
    ADD CONSTRAINT replica_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater.signal
    ADD CONSTRAINT signal_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater_jobs.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater_jobs.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);
ALTER TABLE ONLY breakwater_jobs.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);
ALTER TABLE ONLY breakwater_jobs.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);
ALTER TABLE ONLY breakwater_jobs.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);
ALTER TABLE ONLY breakwater_jobs.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY breakwater_jobs.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);
ALTER TABLE ONLY breakwater_jobs.queue_stats_20270104
    ADD CONSTRAINT queue_stats_20270104_pkey PRIMARY KEY (id, captured_on);
ALTER TABLE ONLY breakwater_jobs.queue_stats_20270105
    ADD CONSTRAINT queue_stats_20270105_pkey PRIMARY KEY (id, captured_on);
ALTER TABLE ONLY breakwater_jobs.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);
ALTER TABLE ONLY breakwater_jobs.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);
ALTER TABLE ONLY breakwater_jobs.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY breakwater_jobs.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_pkey PRIMARY KEY (post_id, member_id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);
CREATE INDEX entry_awaits ON breakwater.entry USING btree (awaits) WHERE (awaits IS NOT NULL);
CREATE INDEX run_expiry ON breakwater.run USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX run_held ON breakwater.run USING btree (leased_until) WHERE ((lease IS NOT NULL) AND (queue IS NOT NULL));
CREATE UNIQUE INDEX run_in_turn ON breakwater.run USING btree (((facts ->> 'line'::text))) WHERE (in_turn AND (status = 'pending'::text) AND (NOT parked));
CREATE INDEX run_line ON breakwater.run USING btree (((facts ->> 'line'::text)), in_turn DESC, created_at, id) WHERE (((facts ->> 'line'::text) IS NOT NULL) AND (status = 'pending'::text) AND (NOT parked));
CREATE INDEX run_listing ON breakwater.run USING btree (kind, "left"(name, 80), (
CASE
    WHEN parked THEN 'parked'::text
    WHEN ((status = 'pending'::text) AND (awake_at IS NULL) AND (kind = 'workflow'::text)) THEN 'resting'::text
    ELSE status
END), created_at, id);
CREATE INDEX run_listing_of_tenant ON breakwater.run USING btree (tenant, kind, "left"(name, 80), (
CASE
    WHEN parked THEN 'parked'::text
    WHEN ((status = 'pending'::text) AND (awake_at IS NULL) AND (kind = 'workflow'::text)) THEN 'resting'::text
    ELSE status
END), created_at, id) WHERE (tenant <> ''::text);
CREATE INDEX run_reference ON breakwater.run USING hash (reference);
CREATE INDEX run_resting ON breakwater.run USING btree (queue) WHERE ((awake_at IS NULL) AND (kind = 'workflow'::text));
CREATE INDEX run_unsettled ON breakwater.run USING btree (kind, parked DESC, awake_at) WHERE ((awake_at IS NOT NULL) AND ((status = 'pending'::text) OR parked));
CREATE INDEX signal_address ON breakwater.signal USING btree (address, id);
CREATE INDEX signal_unannounced ON breakwater.signal USING btree (id) WHERE (NOT announced);
CREATE UNIQUE INDEX job_common_i1 ON breakwater_jobs.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::breakwater_jobs.job_state) AND (policy = 'short'::text));
CREATE INDEX job_common_i10 ON breakwater_jobs.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::breakwater_jobs.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));
CREATE INDEX job_common_i11 ON breakwater_jobs.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::breakwater_jobs.job_state) AND (NOT blocked));
CREATE INDEX job_common_i12 ON breakwater_jobs.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);
CREATE UNIQUE INDEX job_common_i13 ON breakwater_jobs.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::breakwater_jobs.job_state) AND upsert_by_key);
CREATE INDEX job_common_i14 ON breakwater_jobs.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::breakwater_jobs.job_state, 'retry'::breakwater_jobs.job_state, 'active'::breakwater_jobs.job_state, 'failed'::breakwater_jobs.job_state]));
CREATE INDEX job_common_i15 ON breakwater_jobs.job_common USING btree (name, created_on);
CREATE INDEX job_common_i16 ON breakwater_jobs.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);
CREATE INDEX job_common_i17 ON breakwater_jobs.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::breakwater_jobs.job_state) AND (singleton_key IS NOT NULL));
CREATE UNIQUE INDEX job_common_i2 ON breakwater_jobs.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::breakwater_jobs.job_state) AND (policy = 'singleton'::text));
CREATE UNIQUE INDEX job_common_i3 ON breakwater_jobs.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::breakwater_jobs.job_state) AND (policy = 'stately'::text));
CREATE UNIQUE INDEX job_common_i4 ON breakwater_jobs.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::breakwater_jobs.job_state) AND (singleton_on IS NOT NULL));
CREATE UNIQUE INDEX job_common_i6 ON breakwater_jobs.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::breakwater_jobs.job_state) AND (policy = 'exclusive'::text));
CREATE INDEX job_common_i7 ON breakwater_jobs.job_common USING btree (name, group_id) WHERE ((state = 'active'::breakwater_jobs.job_state) AND (group_id IS NOT NULL));
CREATE UNIQUE INDEX job_common_i8 ON breakwater_jobs.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::breakwater_jobs.job_state, 'retry'::breakwater_jobs.job_state, 'failed'::breakwater_jobs.job_state])) AND (policy = 'key_strict_fifo'::text));
CREATE INDEX job_common_i9 ON breakwater_jobs.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::breakwater_jobs.job_state));
CREATE INDEX job_dep_parent_idx ON breakwater_jobs.job_dependency USING btree (parent_name, parent_id);
CREATE INDEX queue_stats_i1 ON ONLY breakwater_jobs.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);
CREATE INDEX queue_stats_20270104_name_captured_on_deferred_count_queued_idx ON breakwater_jobs.queue_stats_20270104 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);
CREATE INDEX queue_stats_20270105_name_captured_on_deferred_count_queued_idx ON breakwater_jobs.queue_stats_20270105 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);
CREATE INDEX warning_i1 ON breakwater_jobs.warning USING btree (created_on DESC);
CREATE INDEX orders_by_buyer ON public.orders USING btree (buyer_id, id);
ALTER INDEX breakwater_jobs.job_pkey ATTACH PARTITION breakwater_jobs.job_common_pkey;
ALTER INDEX breakwater_jobs.queue_stats_i1 ATTACH PARTITION breakwater_jobs.queue_stats_20270104_name_captured_on_deferred_count_queued_idx;
ALTER INDEX breakwater_jobs.queue_stats_pkey ATTACH PARTITION breakwater_jobs.queue_stats_20270104_pkey;
ALTER INDEX breakwater_jobs.queue_stats_i1 ATTACH PARTITION breakwater_jobs.queue_stats_20270105_name_captured_on_deferred_count_queued_idx;
ALTER INDEX breakwater_jobs.queue_stats_pkey ATTACH PARTITION breakwater_jobs.queue_stats_20270105_pkey;
ALTER TABLE ONLY breakwater_jobs.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES breakwater_jobs.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY breakwater_jobs.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES breakwater_jobs.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY breakwater_jobs.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES breakwater_jobs.queue(name);
ALTER TABLE ONLY breakwater_jobs.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES breakwater_jobs.queue(name) ON DELETE CASCADE;
ALTER TABLE ONLY breakwater_jobs.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES breakwater_jobs.queue(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_member_id_foreign FOREIGN KEY (member_id) REFERENCES public.members(id) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_post_id_foreign FOREIGN KEY (post_id) REFERENCES public.posts(id) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_buyer_id_foreign FOREIGN KEY (buyer_id) REFERENCES public.members(id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_product_id_foreign FOREIGN KEY (product_id) REFERENCES public.products(id);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_author_id_foreign FOREIGN KEY (author_id) REFERENCES public.members(id);
