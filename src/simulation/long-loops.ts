import type { DurableSettings } from '../durable/durable-settings.ts';
import { type Entry, inOrder, readEntries } from '../durable/runs/journal/entry.ts';
import { queueOf } from '../durable/runs/queue/lanes.ts';
import { type Run, RUN_COLUMNS } from '../durable/runs/run.ts';
import type { Queryable } from '../durable/storage/sql.ts';
import { type ComingStep, forecastLoop } from './loop-forecast.ts';
import type { SimulatedDatabase } from './simulated-database.ts';

/** Each wake-up replays the whole journal, so a few long skips cost far less than many short ones. */
const GROWTH = 16;

/** Copies finished entries under new names, one of which replaces the open sleep, and puts the run's wake-up off. */
const SKIP_ROUNDS = `with copies as (
    insert into breakwater.entry (run, name, status, value, facts, started_at, due_at, updated_at)
    select run, copy.name, status, value, facts || jsonb_build_object('position', copy.position), started_at, due_at, updated_at
    from jsonb_to_recordset($2::text::jsonb) as copy (name text, original text, position int)
    join breakwater.entry on run = $1 and entry.name = copy.original
    on conflict (run, name) do update set (status, value, facts) = (excluded.status, excluded.value, excluded.facts))
  update breakwater.run set due_at = due_at + $3::float8 * interval '1 ms' where id = $1`;

/** A loop that `goes on` ends too, and has more rounds to skip. */
export type LoopOutlook = 'goes on' | 'ends' | 'unknown';

interface LongLoopsOptions {
  readonly database: SimulatedDatabase;
  readonly workflows: DurableSettings['workflows'];
  readonly takeShortCut: () => boolean;
}

/**
 * Looks ahead in the loop in which a workflow waits, and says whether that loop ends. As a short cut, rounds that only read
 * and sleep are written into the journal without being run.
 */
export async function lookAhead(
  { database, workflows, takeShortCut }: LongLoopsOptions,
  id: string,
): Promise<LoopOutlook> {
  const [run] = await database.query<Run>(`select ${RUN_COLUMNS} from breakwater.run where id = $1`, [id]);
  const workflow = workflows.find(({ name, version }) => queueOf('workflow', name, version) === run!.queue);
  const entries = (await readEntries(database as Queryable, [id])).get(id)!;
  const coming = workflow && (await forecastLoop(workflow.body, run!, entries));
  if (!coming?.length) return 'unknown';
  const near = coming.slice(0, GROWTH * entries.length);
  const skipped = skippable(near, entries);
  if (skipped.length < 2 || !takeShortCut()) return 'ends';

  const next = inOrder(entries).at(-1)!.position! + 1;
  const copies = skipped.map(({ name, like }, index) => ({
    name,
    original: like.name,
    position: next + index,
  }));
  const ms = skipped
    .slice(1)
    .reduce((sum, { like }) => sum + (like.dueAt ?? like.startedAt) - like.startedAt, 0);
  await database.query(SKIP_ROUNDS, [id, JSON.stringify(copies), ms]);
  return near.length < coming.length ? 'goes on' : 'ends';
}

/** The steps from the open sleep to a later one, if nothing else is open and none of them has an effect. */
function skippable(coming: readonly ComingStep[], entries: readonly Entry[]): readonly ComingStep[] {
  const open = entries.filter(({ status }) => status === 'started');
  if (open.length !== 1 || open[0]!.name !== coming[0]!.name || open[0]!.kind !== 'sleep') return [];
  const effect = coming.findIndex(({ like }) => like.kind !== 'sleep' && like.kind !== 'step');
  const harmless = effect < 0 ? coming : coming.slice(0, effect);
  // The round that follows is run, so that it sees what has changed meanwhile.
  const sleeps = harmless.flatMap(({ like }, index) => (like.kind === 'sleep' ? index : []));
  return harmless.slice(0, (sleeps.at(-2) ?? -1) + 1);
}
