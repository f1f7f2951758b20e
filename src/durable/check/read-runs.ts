// These queries also run on a database that 0.2.0 still uses, so they name only the columns that both formats have. Each
// reads one page in a snapshot of its own. Nothing is held between pages, so a pooler or a standby can serve them.
import { isoOf } from '../inspection/sql.ts';
import { type Entry, readEntries } from '../runs/journal/entry.ts';
import { FORMAT_2_COLUMNS, type Run, withDefaults } from '../runs/run.ts';
import { IS_LISTED, IS_WATCH, PHASE, WITH_RESULTS_RECEIVED } from '../storage/migrations.ts';
import { epochMs, type Queryable } from '../storage/sql.ts';

export const PAGE_SIZE = 500;
/** A batch ends with the row that reaches this size. */
const BATCH_BYTES = 2_000_000;
const BYTES_PER_ENTRY = 500;
const FIRST_ID = '00000000-0000-0000-0000-000000000000';

export interface ListedRun extends Pick<Run, 'id' | 'name' | 'version' | 'reference'> {
  readonly kind: 'workflow' | 'task';
  readonly queue: string;
  readonly parked: boolean;
  readonly isLeased: boolean;
  readonly updatedAt: number;
}

export interface StoredRun {
  readonly listed: ListedRun;
  readonly run: Run;
  readonly entries: readonly Entry[];
  readonly bytes: number;
}

const LISTED_COLUMNS = `id, kind, name, version, reference, queue, parked, lease is not null as "isLeased",
  ${epochMs('updated_at')} as "updatedAt"`;

/** SQL for the names that runs of a kind have, cut to the length that the index holds. It skips through that index. */
export function labelsOf(kind: string, isListed = IS_LISTED): string {
  const after = (label: string): string =>
    `select left(name, 80) as label from breakwater.run
     where ${isListed} and kind = ${kind} and left(name, 80) > ${label} order by 1 limit 1`;
  return `with recursive known as ((${after(`''`)}) union all select next.* from known, lateral (${after('known.label')}) as next)
    select * from known`;
}

/** Lists the runs that have not ended, or are parked. A page goes on from a time of creation, which never changes. */
export async function* unfinishedRuns(
  db: Queryable,
  kind: ListedRun['kind'],
  { isWanted = () => true, isFormat2 }: { isWanted?: (label: string) => boolean; isFormat2?: boolean },
): AsyncGenerator<ListedRun[]> {
  // Format 2's index has no condition, and its table lacks a column of ours.
  const isListed = isFormat2 ? 'true' : IS_LISTED;
  for (const { label } of await db.query<{ label: string }>(labelsOf('$1::text', isListed), [kind])) {
    let after: { time: string; id: string } | undefined = { time: '-infinity', id: FIRST_ID };
    while (after && isWanted(label)) {
      const page: (ListedRun & { time: string })[] = await db.query(
        `select ${LISTED_COLUMNS}, ${isoOf('created_at', 'US')} as time
         from unnest(array['pending', 'resting', 'parked']) as phase, lateral (
           select * from breakwater.run
           where ${isListed} and kind = $1 and left(name, 80) = $2 and ${PHASE} = phase
             and (created_at, id) > ($3::text::timestamptz, $4::uuid)
           order by created_at, id limit ${PAGE_SIZE}) as run
         order by created_at, id limit ${PAGE_SIZE}`,
        [kind, label, after.time, after.id],
      );
      // A dead letter without a queue only records what an upgrade found, and never runs.
      yield page.filter(({ queue }) => queue !== null);
      after = page[PAGE_SIZE - 1];
    }
  }
}

/** Lists the workflows that have ended, and still watch for a write that may land after its undo. */
export async function* watchingRuns(db: Queryable): AsyncGenerator<ListedRun[]> {
  for (let after: string | undefined = FIRST_ID; after;) {
    const page: { run: string }[] = await db.query(
      `select distinct run from breakwater.entry where ${IS_WATCH} and status = 'started' and run > $1
       order by run limit ${PAGE_SIZE}`,
      [after],
    );
    yield await listRuns(
      db,
      page.map(({ run }) => run),
      `status <> 'pending' and not parked`,
    );
    after = page[PAGE_SIZE - 1]?.run;
  }
}

export async function listRuns(
  db: Queryable,
  ids: readonly string[],
  condition: string,
): Promise<ListedRun[]> {
  if (ids.length === 0) return [];
  return db.query(
    `select ${LISTED_COLUMNS} from breakwater.run where id = any ($1::uuid[]) and queue is not null and ${condition}`,
    [ids],
  );
}

/** Reads runs with their journals, a bounded number of bytes at a time. It leaves out those that have been deleted. */
export async function* loadRuns(
  db: Queryable,
  listed: readonly ListedRun[],
  isFormat2 = false,
): AsyncGenerator<StoredRun[]> {
  if (listed.length === 0) return;
  const byId = new Map(listed.map((each) => [each.id, each]));
  const sizes = await db.query<{ id: string; bytes: number }>(
    `select id, (octet_length(input) + (select coalesce(sum(coalesce(octet_length(value), 0) + ${BYTES_PER_ENTRY}), 0)
       from breakwater.entry where entry.run = run.id))::float8 as bytes
     from breakwater.run where id = any ($1::uuid[])`,
    [[...byId.keys()]],
  );
  const bytesById = new Map(sizes.map(({ id, bytes }) => [id, bytes]));
  for (const ids of idsInBatches(sizes)) {
    // The rows are read first, so that a journal is never older than its run's count of received results.
    const runs = await db.query<Run>(
      `select ${FORMAT_2_COLUMNS}, cancelled, ${isFormat2 ? WITH_RESULTS_RECEIVED : 'facts'} as facts from breakwater.run where id = any ($1::uuid[])`,
      [ids],
    );
    const entries = await readEntries(db, listed[0]!.kind === 'workflow' ? ids : []);
    yield runs.map((run) => ({
      listed: byId.get(run.id)!,
      run: withDefaults(run),
      entries: entries.get(run.id) ?? [],
      bytes: bytesById.get(run.id)!,
    }));
  }
}

export function* idsInBatches(rows: readonly { id: string; bytes: number }[]): Generator<string[]> {
  let batch: string[] = [];
  let total = 0;
  for (const { id, bytes } of rows) {
    batch.push(id);
    total += bytes;
    if (total < BATCH_BYTES) continue;
    yield batch;
    [batch, total] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
