import type { Statement } from '../../../database/connections/driver.ts';
import { failWhere, whenFailed } from '../../../database/connections/failures.ts';
import type { CommitParticipant } from '../../../database/writes/commit-participant.ts';
import { fromEpochMs } from '../../storage/sql.ts';
import type { Entry } from './entry.ts';
import { LEASE_INTERVAL, LeaseLost } from './lease.ts';
import { positionAtEnd } from '../queue/ordering-keys.ts';
import { type Release, type Run, WAKEUP_COLUMNS } from '../run.ts';

/**
 * Everything that one commit writes of one run. None of it is written unless the run is new, or still has this lease.
 *
 * This file turns a batch of such writes into one SQL statement. `given` holds the runs to write, `ACTIONS` change
 * their rows, `ours` collects the runs for which that succeeded, and `DEPENDENT_WRITES` apply only to those.
 */
export interface RunWrite {
  readonly id: string;
  /** Undefined for a new run that is only queued. Such a run is dropped if its id already exists. */
  readonly lease?: string;
  /** The identity of the server that granted the lease. On any other server, the lease counts as lost. */
  readonly server?: string;
  readonly create?: Run | undefined;
  /** Null removes an entry. */
  readonly entries?: ReadonlyMap<string, Entry | null>;
  readonly description?: string | undefined;
  readonly release?: Release | undefined;
  /** The release ends a run that has an ordering key, so the next run with that key must be woken. */
  readonly leavesLine?: boolean;
  /** If set, the lease counts as lost when the run has been cancelled. */
  readonly unlessCancelled?: boolean | undefined;
}

const afterMs = (ms: string): string => `clock_timestamp() + ${ms} * interval '1 ms'`;
const GIVEN_COLUMNS = `id uuid, lease uuid, server text, action text, held boolean, rests boolean, "unlessCancelled" boolean, status text, result text, facts jsonb, step text, problem text,
  parked boolean, lane text, "delayMs" float8, "wakeAfterMs" float8, "wakeAt" float8, "seenWakeups" int, "keepMs" float8, forget text, kind text, name text, version int,
  queue text, reference text, tenant text, lens text, input text, parent uuid, "createdAt" float8, "deadlineAt" float8,
  "orderingKey" text, ordinal int, "leavesLine" boolean, description text, mismatch jsonb, "declinedBy" uuid[], "moreFacts" jsonb`;
// SQL for the server's identity, which also makes this commit wait for the disk where `synchronous_commit` is off. An
// intent must be on disk before its write is sent, and so must everything else that an owner acts on.
const THIS_SERVER = `(select breakwater.server_identity()
  where current_setting('synchronous_commit') <> 'off' or set_config('synchronous_commit', 'local', true) = 'local')`;
const IS_SAME_SERVER = '(given.server is null or given.server = (select identity from server))';
// This is the fencing check. It uses ANY because a plain = invites a hash join that scans the whole table.
const HAS_LEASE = `run.id = any (array[given.id]) and run.lease = given.lease and ${IS_SAME_SERVER}`;
const WAS_WOKEN = 'run.wakeups > given."seenWakeups"';
const PARKS = `given.parked is true and (${WAS_WOKEN}) is not true`;
const DESCRIPTION = `description = nullif(coalesce(given.description, run.description), '')`;
const ECHOED_COLUMNS = 'given.id, given.lease, given.status, forget, "leavesLine"';
const RETURNING = `returning ${ECHOED_COLUMNS}, ${WAKEUP_COLUMNS}, run.parent, run.ordering_key`;

const WAKE_AT = `coalesce(${afterMs('"wakeAfterMs"')}, ${fromEpochMs('"wakeAt"')})`;
const IS_DUE_NOW = 'given.lane is null and "wakeAfterMs" = 0';

/**
 * SQL for a released run's `ready`, `lane`, `due_at` and `timer_at`. A run that was woken while it was leased is due
 * at once.
 */
function queueColumns(queue: string, wasWoken: string): string {
  const unlessWoken = (woken: string, otherwise: string): string =>
    `case when ${wasWoken} then ${woken} else ${otherwise} end`;
  return [
    unlessWoken('true', `(${IS_DUE_NOW}) is true`),
    unlessWoken(queue, `coalesce(given.lane, ${queue})`),
    unlessWoken('clock_timestamp()', `coalesce(${afterMs('"delayMs"')}, ${WAKE_AT})`),
    unlessWoken('null', `case when given.lane is not null then ${WAKE_AT} end`),
  ].join(', ');
}

/** IS TRUE makes this a hashed look-up. Without it, the planner would expect one row and choose a nested loop. */
const isAmong = (value: string, query: string): string => `(${value} in (${query})) is true`;

const INSERT = `insert into breakwater.run (id, kind, name, version, queue, reference, tenant, lens, input, parent, facts,
    status, result, step, problem, parked, revision, takes, lease, leased_until, created_at, awake_at, deadline_at, expires_at,
    description, ordering_key, key_position, ready, lane, due_at, timer_at)
  select id, kind, name, version, queue, reference, tenant, lens, input, parent, facts, status, result, step, problem,
    coalesce(parked, false), (parked is true)::int, (lease is not null)::int, case when held then lease end, clock_timestamp() + ${LEASE_INTERVAL},
    ${fromEpochMs('"createdAt"')}, case when not rests then ${fromEpochMs('"createdAt"')} end,
    ${fromEpochMs('"deadlineAt"')}, ${afterMs('"keepMs"')},
    nullif(description, ''), "orderingKey", ${positionAtEnd('given', '"orderingKey"', 'ordinal')}, ${queueColumns('queue', 'false')}
  from given where action = 'create' and ${IS_SAME_SERVER}`;

/** The common table expressions that every clause reads. `rows` is SQL for the JSON of the runs. */
function sourcesOf(rows: string): string {
  return `given as materialized (select * from json_to_recordset(${rows}::text::json) as given (${GIVEN_COLUMNS})),
    server as materialized (select ${THIS_SERVER} as identity)`;
}

/** SQL that only inserts new runs. `rows` is SQL for a text that `runRowsOf` has made. */
export function insertRunsFrom(rows: string): string {
  return `with ${sourcesOf(rows)} ${INSERT}`;
}

export function runRowsOf(writes: readonly RunWrite[]): string {
  return compose(writes).parameters[0]!;
}

/**
 * What can happen to a run's own row. Each action is one clause of the statement, and returns the runs that it wrote.
 */
const ACTIONS = {
  create: `select ${ECHOED_COLUMNS}, 0 as wakeups, false as cancelled, null::jsonb as "cancelledBy", parent,
      "orderingKey" as ordering_key from given
    where action = 'create' and ${isAmong('id', 'select id from inserted')}`,
  keep: `update breakwater.run set updated_at = now(), ${DESCRIPTION} from given where action = 'keep' and ${HAS_LEASE}
    and ("unlessCancelled" and run.cancelled) is not true ${RETURNING}`,
  release: `update breakwater.run set lease = null, interruptions = 0, updated_at = now(), ${DESCRIPTION},
      awake_at = case when not rests then coalesce(run.awake_at, now()) end,
      ended_at = case when given.status is null then run.ended_at else now() end,
      status = coalesce(given.status, run.status), result = coalesce(given.result, run.result),
      facts = coalesce(given.facts, run.facts || "moreFacts", run.facts), step = given.step, problem = given.problem,
      in_turn = run.in_turn and "leavesLine" is not true, parked = ${PARKS}, revision = run.revision + (${PARKS})::int,
      expires_at = coalesce(${afterMs('"keepMs"')}, run.expires_at), mismatch = null, declined_by = null,
      (ready, lane, due_at, timer_at) = (${queueColumns('run.queue', WAS_WOKEN)})
    from given where action = 'release' and ${HAS_LEASE} ${RETURNING}`,
  // A wake-up, such as a cancel, may change what each replica makes of the run, so all of them may try it again.
  decline: `update breakwater.run set lease = null, awake_at = coalesce(run.awake_at, now()), ready = true,
      due_at = clock_timestamp(), lane = case when ${WAS_WOKEN} then run.queue else given.lane end,
      (mismatch, declined_by) = (select given.mismatch, given."declinedBy" where not ${WAS_WOKEN})
    from given where action = 'decline' and ${HAS_LEASE} ${RETURNING}`,
  forget: `delete from breakwater.run using given where action = 'forget' and ${HAS_LEASE} ${RETURNING}`,
};

/** The writes to other tables. They apply only to the runs in `ours`, which have passed the fencing check. */
const DEPENDENT_WRITES = {
  // An entry that is done is never overwritten, even by an owner that didn't learn that its own commit succeeded.
  put: `insert into breakwater.entry (run, name, status, value, awaits, facts, started_at, sent_at, due_at, updated_at)
    select run, name, status, value, awaits, facts, ${['startedAt', 'sentAt', 'dueAt', 'updatedAt'].map((time) => fromEpochMs(`"${time}"`)).join(', ')}
    from entries where status is not null
    on conflict (run, name) do update set status = excluded.status, value = excluded.value, awaits = excluded.awaits,
      facts = excluded.facts, sent_at = excluded.sent_at, due_at = excluded.due_at, updated_at = excluded.updated_at
    where entry.status <> 'done'`,
  remove: `delete from breakwater.entry using entries
    where entries.status is null and entry.run = any (array[entries.run]) and entry.name = entries.name`,
  clear: `delete from breakwater.entry where run = any (array(select id from ours where forget is not null))`,
  take: `update breakwater.signal set taken = true
    where id = any (array(select (facts->>'signal')::bigint from entries)) and not taken`,
  signalParent: `insert into breakwater.signal (address, tenant, sent_at)
    select id, '', now() from ours where parent is not null and status <> 'pending'`,
  signalLine: `insert into breakwater.signal (address, tenant, sent_at)
    select ordering_key, '', now() from ours where "leavesLine"`,
};

type Clause = keyof typeof ACTIONS | keyof typeof DEPENDENT_WRITES;

const sqlByClauses = new Map<string, string>();

/**
 * Builds the statement from only the clauses that a batch needs, because each costs the database time even without a
 * row.
 */
function sqlOf(clauses: ReadonlySet<Clause>): string {
  const id = [...clauses].sort().join();
  let text = sqlByClauses.get(id);
  if (text) return text;
  const [actions, dependentWrites] = [ACTIONS, DEPENDENT_WRITES].map((all) =>
    Object.entries(all).filter(([name]) => clauses.has(name as Clause)),
  );
  const define = ([name, sql]: [string, string]): string => `"${name}" as (${sql})`;
  text = `with ${[
    sourcesOf('$1'),
    ...(clauses.has('create') ? [`inserted as (${INSERT} on conflict do nothing returning id)`] : []),
    ...actions!.map(define),
    `ours as materialized (${actions!.map(([name]) => `select * from "${name}"`).join(' union all ')})`,
    `entries as (select * from json_to_recordset($2::text::json) as given (run uuid, lease uuid, name text, status text, value text,
       awaits text, facts jsonb, "startedAt" float8, "sentAt" float8, "dueAt" float8, "updatedAt" float8)
     where ${isAmong('(run, lease)', 'select id, lease from ours')})`,
    ...dependentWrites!.map(define),
  ].join(', ')}`;
  sqlByClauses.set(id, text);
  return text;
}

function compose(writes: readonly RunWrite[]): { text: string; parameters: string[] } {
  const clauses = new Set<Clause>();
  const runs = new Map<string, object>();
  const created = new Set<string>();
  const entryRows = new Map<string, object>();
  // Runs are sorted by id, so that two commits with the same runs can't deadlock.
  for (const [index, write] of [...writes.entries()].sort(([, a], [, b]) => (a.id < b.id ? -1 : 1))) {
    const { id, lease, create, entries, release, leavesLine, unlessCancelled } = write;
    if (create && !lease && created.has(id)) continue;
    const isNew = create && !created.has(id);
    const action = isNew ? 'create' : actionOf(release);
    if (release || unlessCancelled || !runs.has(`${id} ${lease}`))
      runs.set(`${id} ${lease}`, runRowOf(write, action, index + 1));

    if (isNew) created.add(id);
    clauses.add(action);
    if (release?.status && release.status !== 'pending') clauses.add('signalParent');
    if (leavesLine) clauses.add('signalLine');
    if (release?.forget) clauses.add('clear');
    else
      for (const [name, entry] of entries ?? [])
        entryRows.set(`${id} ${lease} ${name}`, entryRowOf(write, name, entry, clauses));
  }
  return {
    text: sqlOf(clauses),
    parameters: [runs, entryRows].map((rows) => JSON.stringify([...rows.values()])),
  };
}

/** The row of `given`. Its fields are listed one by one, because spreading objects of many shapes is several times slower. */
function runRowOf(write: RunWrite, action: Clause, ordinal: number): object {
  const { id, lease, server, create, description, release, leavesLine, unlessCancelled } = write;
  if (!create && !release) return { id, lease, server, action, description, unlessCancelled };
  const facts = release?.facts ?? create?.facts;
  const moreFacts = release?.moreFacts;
  return {
    id,
    lease,
    server,
    action,
    description,
    unlessCancelled,
    leavesLine,
    moreFacts,
    facts: facts && moreFacts ? { ...facts, ...moreFacts } : facts,
    held: !release,
    rests: release?.rests ?? false,
    status: release?.status ?? create?.status,
    result: release?.result ?? create?.result ?? undefined,
    step: release?.step ?? create?.step ?? undefined,
    problem: release?.problem ?? create?.problem ?? undefined,
    parked: release?.parked,
    lane: release?.retry?.lane,
    delayMs: release?.retry?.delayMs,
    wakeAfterMs: release?.wakeAfterMs,
    wakeAt: release?.wakeAt,
    seenWakeups: release?.seenWakeups,
    keepMs: release?.keepMs,
    forget: release?.forget,
    mismatch: release?.mismatch,
    declinedBy: release?.declinedBy,
    kind: create?.kind,
    name: create?.name,
    version: create?.version,
    queue: create?.queue,
    reference: create?.reference,
    tenant: create?.tenant,
    lens: create?.lens,
    input: create?.input,
    parent: create?.parent,
    createdAt: create?.createdAt,
    deadlineAt: create?.deadlineAt,
    orderingKey: create?.orderingKey,
    ordinal: create?.orderingKey ? ordinal : undefined,
  };
}

function actionOf(release: Release | undefined): keyof typeof ACTIONS {
  if (!release) return 'keep';
  return release.mismatch ? 'decline' : release.forget === 'run' ? 'forget' : 'release';
}

function entryRowOf(
  { id: run, lease }: RunWrite,
  name: string,
  entry: Entry | null,
  clauses: Set<Clause>,
): object {
  clauses.add(entry ? 'put' : 'remove');
  if (!entry) return { run, lease, name };
  const { name: _, status, value, awaits, startedAt, sentAt, dueAt, updatedAt, ...facts } = entry;
  if (facts.signal) clauses.add('take');
  return { run, lease, name, status, value, awaits, startedAt, sentAt, dueAt, updatedAt, facts };
}

/**
 * Builds the statement for a commit of its own. It returns the runs that were written, and leaves out those whose
 * lease is lost.
 */
export function writeRuns(writes: readonly RunWrite[]): Required<Pick<Statement, 'sql' | 'parameters'>> {
  const { text, parameters } = compose(writes);
  return { sql: `${text} select id, lease, wakeups, cancelled, "cancelledBy" from ours`, parameters };
}

/**
 * Adds the same statement to a unit of work's commit. If any lease is lost, the whole commit fails with `LeaseLost`.
 */
export const runsParticipant: CommitParticipant<RunWrite> = (writes) => {
  const { text, parameters } = compose(writes);
  const isLost = `lease is not null and not ${isAmong('(id, lease)', 'select id, lease from ours where lease is not null')}`;
  return {
    sql: `${text} ${failWhere('given', isLost, 'A run has another holder')}`,
    parameters,
    reused: true,
    explain: whenFailed(() => new LeaseLost()),
  };
};
