import type { Transaction } from '../../database/transaction.ts';
import { MAIN_SECTION } from '../effects/effect-entry.ts';
import type { EngineContext } from '../engine-context.ts';
import { type Entry, readEntries } from '../runs/journal/entry.ts';
import { type RunWrite, writeRuns } from '../runs/journal/write-runs.ts';
import { type Run, RUN_COLUMNS, withDefaults } from '../runs/run.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import { type ConvertedJournal, convertJournal } from './format-2-journals.ts';
import { derivedId } from '../storage/digest.ts';

const RUNS_PER_COMMIT = 200;

/** In format 2, the entries of tasks, schedules and keyed requests had an ordinal. No other entry has one. */
const IS_FORMAT_2_ENTRY = `entry.facts ? 'ordinal'`;

type LeasedRun = Run & { readonly lease: string; readonly parked: boolean; readonly updatedAt: string };

/** Converts each journal in one commit with its run, so an upgrade that is interrupted resumes where it stopped. */
export async function convertFormat2({ background, time }: EngineContext): Promise<void> {
  for (let after = '00000000-0000-0000-0000-000000000000'; ;) {
    const found = await background.query<{ run: string }>(
      `select distinct run from breakwater.entry where run > $1 and ${IS_FORMAT_2_ENTRY} order by run limit ${RUNS_PER_COMMIT}`,
      [after],
    );
    if (found.length === 0) return;
    const ids = found.map(({ run }) => run);
    await background.unitOfWork((tx) => convertRuns(tx, ids, time.now()));
    after = ids.at(-1)!;
  }
}

async function convertRuns(tx: Transaction, ids: readonly string[], now: number): Promise<void> {
  // Recorded reads are deleted unread. They are most of such a journal, and may hold rows and secrets.
  await tx.query(`delete from breakwater.entry where run = any ($1::uuid[]) and facts->>'kind' = 'read'`, [
    ids,
  ]);
  const journals = await readEntries(tx, ids);
  await tx.query(`delete from breakwater.entry where run = any ($1::uuid[]) and ${IS_FORMAT_2_ENTRY}`, [ids]);
  const startedIds = [...journals.values()]
    .flat()
    .flatMap(({ kind, awaits }) => (kind === 'start' && awaits) || []);
  const started = await tx.query<Pick<Run, 'id' | 'name'>>(
    'select id, name from breakwater.run where id = any ($1::uuid[])',
    [startedIds],
  );
  const workflows = new Map(started.map(({ id, name }) => [id, name]));

  // Entries can only be written under a lease, so a run without one gets one for the length of this transaction.
  const temporaryLease = derivedId('upgrade');
  const runs = await tx.query<LeasedRun>(
    `update breakwater.run set lease = coalesce(lease, $2) where id = any ($1::uuid[])
     returning lease, parked, updated_at::text as "updatedAt", ${RUN_COLUMNS}`,
    [ids, temporaryLease],
  );
  const writes = runs.flatMap((run) =>
    writesOf(run, convertJournal(run.kind, journals.get(run.id)!, workflows, now), now),
  );
  const { sql, parameters } = writeRuns(writes);
  if (writes.length > 0) await tx.query(sql, parameters);
  // A run keeps the time of its last change, unless this conversion has parked it.
  await tx.query(
    `update breakwater.run set lease = nullif(lease, $2),
       updated_at = case when run.parked = before.parked then "updatedAt" else updated_at end
     from json_to_recordset($1::text::json) as before (id uuid, parked boolean, "updatedAt" timestamptz)
     where run.id = any (array[before.id])`,
    [JSON.stringify(runs.map(({ id, parked, updatedAt }) => ({ id, parked, updatedAt }))), temporaryLease],
  );
}

function writesOf(run: LeasedRun, { entries, parking }: ConvertedJournal, now: number): RunWrite[] {
  const { id, lease, kind, name, status } = run;
  const write = { id, lease, entries: new Map<string, Entry>(entries.map((entry) => [entry.name, entry])) };
  if (parking === undefined || status !== 'pending') return [write];
  const lastError = run.problem === null ? '' : ` Its last error: ${run.problem}`;
  const release = { ...parking, parked: true, problem: `${parking.problem}${lastError}` };
  if (kind !== 'schedule') return [{ ...write, release }];

  // A schedule must go on, and it clears its journal with each tick. So the interrupted tick becomes a separate dead
  // letter. That has no queue, so it can't be retried.
  const deadLetter = withDefaults({
    id: derivedId(MAIN_SECTION, id),
    kind: 'task',
    name: `${name}.tick`,
    queue: null,
    input: encodeLoosely(undefined),
    facts: { attempt: 1 },
    createdAt: now,
  });
  return [write, { ...write, id: deadLetter.id, create: deadLetter, release }];
}
