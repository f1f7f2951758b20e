import { sleep } from '../../core/clock.ts';
import type { DurableSettings } from '../durable-settings.ts';
import type { EngineContext } from '../engine-context.ts';
import type { CodeMismatch } from '../runs/mismatch.ts';
import { storable } from '../runs/queue/declined-runs.ts';
import { epochMs } from '../storage/sql.ts';
import { DryReplays } from './dry-replays.ts';
import { type ListedRun, loadRuns, PAGE_SIZE, unfinishedRuns, watchingRuns } from './read-runs.ts';

/** A change is dated at the start of its transaction, so it may become visible this much later than its date. */
const COMMIT_ALLOWANCE_MS = 150_000;
const LOCKED_PAUSE_MS = 50;
const TRIES_WHILE_LOCKED = 20;

interface Mark extends Pick<ListedRun, 'id' | 'updatedAt'> {
  readonly mismatch: CodeMismatch;
}

// A run that has changed since it was read gets no mark. A locked row is skipped, so that a mark never holds up a run.
const MARK = `with given as (select * from json_to_recordset($1::text::json) as given (id uuid, "updatedAt" float8, mismatch jsonb)),
  free as (select id, ${epochMs('updated_at')} as "updatedAt" from breakwater.run
    where id = any (array(select id from given)) for update skip locked),
  marked as (
    update breakwater.run set mismatch = given.mismatch,
      declined_by = array(select other from unnest(declined_by) as other where other = any ($3::uuid[]) and other <> $2::uuid) || $2::uuid
    from given join free using (id, "updatedAt") where run.id = any (array[given.id]))
  select id from free`;

/**
 * Replays the waiting runs after this replica has started, and marks those that its code can't continue. A mark changes
 * nothing about when or where a run is taken. It only lets the status count such runs long before they wake.
 */
export class BackgroundScan {
  readonly #engine: EngineContext;
  readonly #settings: DurableSettings;
  readonly #isStopping: () => boolean;
  #changedSince = -Infinity;
  #isDue = true;
  #others: readonly string[] = [];

  constructor(engine: EngineContext, settings: DurableSettings, isStopping: () => boolean) {
    this.#engine = engine;
    this.#settings = settings;
    this.#isStopping = isStopping;
  }

  /**
   * Scans at first, and again whenever a replica has left, because its code may have made runs that ours can't replay.
   * Returns whether it has scanned.
   */
  async scanIfDue(): Promise<boolean> {
    const { replicas, time, runtime } = this.#engine;
    const live = replicas.liveIds();
    this.#isDue ||= this.#others.some((id) => !live.includes(id));
    this.#others = live;
    if (!this.#isDue) return false;
    const startedAt = time.real();
    const counts = await this.#scan();
    if (this.#isStopping()) return false;
    this.#isDue = false;
    this.#changedSince = startedAt - COMMIT_ALLOWANCE_MS;
    runtime.events.emit('runs.scanned', { ...counts, durationMs: time.real() - startedAt });
    return true;
  }

  async #scan(): Promise<{ runs: number; mismatches: number }> {
    const { background: db, replicas } = this.#engine;
    const replays = new DryReplays(this.#engine, this.#settings);
    const { workflows, tasks } = this.#settings;
    const counts = { runs: 0, mismatches: 0 };
    const marks: Mark[] = [];
    const sources = [
      unfinishedRuns(db, 'workflow', { isWanted: (label) => workflows.some(({ name }) => name === label) }),
      watchingRuns(db),
      unfinishedRuns(db, 'task', {
        isWanted: (label) => tasks.some(({ name, schema }) => name === label && schema.exists),
      }),
    ];
    // A parked run is before an operator already, and may be parked because its code ends the process.
    const isWanted = ({ queue, parked, isLeased, updatedAt }: ListedRun): boolean =>
      replays.definitions.has(queue) && !parked && !isLeased && updatedAt >= this.#changedSince;

    for (const source of sources) {
      for await (const page of source) {
        if (this.#isStopping()) return counts;
        // A replica that comes and goes during this scan must cause another.
        this.#others = [...new Set([...this.#others, ...replicas.liveIds()])];
        for await (const batch of loadRuns(db, page.filter(isWanted))) {
          for (const stored of batch.filter(({ run }) => run.interruptions === 0)) {
            const { id, updatedAt } = stored.listed;
            counts.runs += 1;
            await replays.add(stored, ({ mismatch }) => {
              if (!mismatch) return;
              counts.mismatches += 1;
              marks.push({ id, updatedAt, mismatch: storable(mismatch) });
            });
          }
        }
        while (marks.length >= PAGE_SIZE) await this.#mark(marks.splice(0, PAGE_SIZE));
      }
    }
    await replays.finish();
    while (marks.length > 0) await this.#mark(marks.splice(0, PAGE_SIZE));
    return counts;
  }

  /** Replicas that start together mark the same rows at the same time, so the rows that were locked get further tries. */
  async #mark(marks: readonly Mark[]): Promise<void> {
    const { background, replicas, runtime } = this.#engine;
    for (let left = marks, tries = 1; ; tries += 1) {
      const free = await background.query<{ id: string }>(MARK, [
        JSON.stringify(left),
        replicas.id,
        replicas.liveIds(),
      ]);
      const done = new Set(free.map(({ id }) => id));
      left = left.filter(({ id }) => !done.has(id));
      if (left.length === 0 || tries === TRIES_WHILE_LOCKED || this.#isStopping()) return;
      await sleep(runtime.clock, LOCKED_PAUSE_MS * tries * runtime.random());
    }
  }
}
