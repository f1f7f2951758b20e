// A run's family is everything that is erased with it: its children, the tasks that they and it enqueued, and the
// keyed requests and webhook events that started or signalled any of those.
import { HAS_DOUBT, IS_RUNNING } from '../inspection/sql.ts';
import { ORIGIN } from '../runs/origin.ts';
import type { Run, RunLink } from '../runs/run.ts';
import { epochMs, type Queryable } from '../storage/sql.ts';
import { addressOf } from '../workflows/definitions/signal.ts';
import { IS_AWAITED_SIGNAL, IS_WATCHING } from './tombstone.ts';

/** Why a run's data is still needed. */
export type Obstacle =
  'unfinished' | 'watching' | 'parkedWatch' | 'inDoubt' | 'running' | 'parkedRequest' | 'schedule';

export interface Member extends Pick<Run, 'id' | 'kind' | 'name' | 'reference' | 'tenant'> {
  readonly root: string;
  readonly obstacle: Obstacle | null;
}

export interface Family {
  readonly members: readonly Member[];
  /** The root's parent and further ancestors. They are not erased, but may still need the root. */
  readonly ancestors: readonly Member[];
  readonly signals: readonly string[];
}

interface Descendant extends Member {
  /** The run or keyed request that started it, and its origin, which differs if a task came between them. */
  readonly starters: readonly string[];
  readonly endedAt: number;
  readonly waits: readonly { signal: string; key: string; address: string | null; received: string | null }[];
}

interface FoundSignal {
  readonly root: string;
  readonly id: string;
  readonly sender: RunLink | null;
}

const MEMBER_COLUMNS = `root, run.id, run.kind, run.name, run.reference, run.tenant, case
  when run.kind = 'schedule' then 'schedule'
  when run.kind = 'request' then case when run.parked then 'parkedRequest' when ${IS_RUNNING} then 'running' end
  when run.kind = 'task' and run.parked then case when ${HAS_DOUBT} then 'inDoubt' end
  when run.status = 'pending' then 'unfinished'
  when ${IS_WATCHING} then case when run.parked then 'parkedWatch' else 'watching' end end as obstacle`;

// Rows are locked in the order of their ids, as a commit of several runs locks them.
const LOCK_DESCENDANTS = `with recursive family as (
    select id as root, id from unnest($1::uuid[]) as id
    union select root, next.id from family, lateral (
      select id from breakwater.run where ${ORIGIN} = family.id and (kind = 'task' or parent is not null) offset 0) as next)
  select ${MEMBER_COLUMNS}, array_remove(array[run.facts->'startedBy'->>'id', run.facts->>'origin', run.facts->>'request'], null) as starters,
    ${epochMs('coalesce(ended_at, updated_at)')} as "endedAt",
    array(select facts->'listensFor' || jsonb_build_object('address', awaits, 'received', facts->>'signal')
      from breakwater.entry where entry.run = run.id and facts ? 'listensFor') as waits
  from family join breakwater.run on run.id = any (array[family.id]) order by run.id for update of run`;

const LOCK_STARTERS = `with starter as (
    select * from unnest($1::uuid[], $2::uuid[]) as event (root, id)
    union select root, entry.run from unnest($3::uuid[], $4::text[]) as started (root, id), lateral (
      select run from breakwater.entry where awaits = started.id and facts->>'kind' = 'start' offset 0) as entry)
  select ${MEMBER_COLUMNS} from starter join breakwater.run on run.id = any (array[starter.id])
  where run.kind = 'request' or starts_with(run.name, 'webhook.') order by run.id for update of run`;

// These need no lock. Only an unfinished parent can reopen a run, so a line of ended runs stays ended.
const ANCESTORS = `with recursive line as (
    select id as root, parent as id from breakwater.run where id = any ($1::uuid[])
    union select root, run.parent from line join breakwater.run on run.id = any (array[line.id]))
  select ${MEMBER_COLUMNS} from line join breakwater.run on run.id = any (array[line.id])`;

// A signal that nobody has received is kept for the next run with its key. It counts as this run's if it came in time
// for this run, or if its key is this run's id and no unfinished run shares that id.
const FIND_SIGNALS = `select root, signal.id::text, sender
  from json_to_recordset($1::text::json) as given (
    root uuid, run uuid, tenant text, address text, received bigint, "endedAt" float8, "ownId" text),
  lateral (select * from breakwater.signal where id = received
    union select * from breakwater.signal where address = given.address and (addressee = given.run or (
      addressee is null and not taken and tenant in ('', given.tenant) and case when "ownId" is null then ${epochMs('sent_at')} <= "endedAt"
        else not exists (select from breakwater.run where reference = "ownId" and status = 'pending'
          and (run.tenant = '' or signal.tenant in ('', run.tenant))) end))) as signal
  where not ${IS_AWAITED_SIGNAL}`;

/** Finds the family of each root that exists, and locks its members until `tx` ends. */
export async function lockFamilies(
  tx: Queryable,
  roots: readonly string[],
  signalNames: readonly string[],
): Promise<Map<string, Family>> {
  const descendants = await lockDescendants(tx, roots);
  const addresses = descendants.flatMap((run) => addressesOf(run, signalNames));
  const signals = await tx.query<FoundSignal>(FIND_SIGNALS, [JSON.stringify(addresses)]);
  const events = [
    ...descendants.flatMap(({ root, kind, starters }) =>
      kind === 'workflow' ? starters.map((id) => ({ root, id })) : [],
    ),
    ...signals.flatMap(({ root, sender }) => (sender?.id ? { root, id: sender.id } : [])),
  ];
  const pairs = [events, descendants].flatMap((list) => [
    list.map(({ root }) => root),
    list.map(({ id }) => id),
  ]);
  const starters = await tx.query<Member>(LOCK_STARTERS, pairs);
  const ancestors = byRoot(await tx.query<Member>(ANCESTORS, [roots]));
  const signalsByRoot = byRoot(signals);
  return new Map(
    [...byRoot<Member>([...descendants, ...starters])].map(([root, members]) => [
      root,
      {
        members,
        ancestors: ancestors.get(root) ?? [],
        signals: signalsByRoot.get(root)?.map(({ id }) => id) ?? [],
      },
    ]),
  );
}

/** While the first look waits for its locks, a run may end and enqueue more. So this looks until it finds nothing new. */
async function lockDescendants(tx: Queryable, roots: readonly string[]): Promise<Descendant[]> {
  const locked = new Set<string>();
  for (let isFirst = true; ; isFirst = false) {
    const found = await tx.query<Descendant>(LOCK_DESCENDANTS, [roots]);
    if (!isFirst && found.every(({ id }) => locked.has(id))) return found;
    for (const { id } of found) locked.add(id);
  }
}

/** Lists the addresses at which the run has waited, and those that have its id as their key. */
function addressesOf(
  { root, id: run, kind, reference, tenant, endedAt, waits }: Descendant,
  signalNames: readonly string[],
): object[] {
  if (kind !== 'workflow') return [];
  const unreached = signalNames.map((signal) => ({ signal, key: reference!, address: null, received: null }));
  return [...waits, ...unreached].map(({ signal, key, address, received }) => ({
    root,
    run,
    tenant,
    address: address ?? addressOf(signal, key),
    received,
    endedAt,
    ownId: key === reference ? key : null,
  }));
}

export function describeRun({ kind, name, id }: Member): string {
  return kind === 'request' ? `keyed request ${id}` : `${kind} '${name}' ${id}`;
}

function byRoot<Each extends { readonly root: string }>(list: readonly Each[]): Map<string, Each[]> {
  return Map.groupBy(list, ({ root }) => root);
}
