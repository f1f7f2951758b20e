import type { EngineContext } from '../engine-context.ts';
import { IS_UNSETTLED, RESTING_QUEUES } from '../inspection/sql.ts';
import { IS_LISTED, IS_WATCH, PHASE } from '../storage/migrations.ts';
import { labelsOf } from './read-runs.ts';

/** A count that isn't cheap is reused for this many times as long as it took, so that counting costs little. */
const REUSE_FACTOR = 30;
const CHEAP_MS = 50;
const MAX_REUSE_MS = 10_000;

/** The unfinished runs of one definition that no live replica can continue. */
export interface Stranded {
  readonly kind: 'workflow' | 'task';
  readonly name: string;
  readonly version: number;
  readonly count: number;
  /** The id of one of them. */
  readonly example: string;
  /** Why that run was declined. Null if no live replica has this version or task at all. */
  readonly problem: string | null;
}

const WATCHING = `select * from breakwater.run where status <> 'pending' and not parked
  and id = any (array(select run from breakwater.entry where ${IS_WATCH} and status = 'started'))`;

/** $1 maps each queue that has workers to their ids. Only the other queues' runs, and declined runs, are read. */
const COUNT = `with
  workers as (select * from json_to_recordset($1::text::json) as given (queue text, ids uuid[])),
  watching as (${WATCHING}),
  unserved as (
    (select name as queue from (${RESTING_QUEUES}) as resting
     union select queue from breakwater.run where kind = 'workflow' and ${IS_UNSETTLED})
    except select queue from workers),
  labels as (
    select distinct 'workflow' as kind, split_part(queue, '/', 3) as label from unserved
    union all select 'task', label from (${labelsOf(`'task'`)}) as tasks
    where 'run/task/' || label || '/1' not in (select queue from workers)),
  stranded as (
    select run.*, null as why from labels, lateral (
      select id, kind, name, version, queue from breakwater.run
      where ${IS_LISTED} and run.kind = labels.kind and left(name, 80) = label
        and ${PHASE} = any (array['pending', 'resting', 'parked']) and not (parked and run.kind = 'task') offset 0) as run
    where queue not in (select queue from workers)
    union all select id, kind, name, version, queue, null from watching where queue not in (select queue from workers)
    union all select id, kind, name, version, queue, mismatch->>'problem' from workers, lateral (
      select id, kind, name, version, mismatch from breakwater.run
      where run.queue = workers.queue and declined_by is not null and declined_by @> ids and not parked offset 0) as run)
  select kind, name, version, count, first[1] as example, first[2] as problem from (
    select kind, name, version, count(*)::int as count, min(array[id::text, why] collate "C") as first
    from stranded group by kind, name, version) as counted
  order by kind desc, name, version`;

/** Counts the runs that no live replica can continue: none has their definition, or each that has it has declined them. */
export class StrandedRuns {
  readonly #engine: EngineContext;
  #latest: { readonly workers: string; readonly counting: Promise<Stranded[]>; until: number } | undefined;
  #reported = '[]';

  constructor(engine: EngineContext) {
    this.#engine = engine;
  }

  read(): Promise<Stranded[]> {
    const { background, replicas, runtime } = this.#engine;
    const workers = JSON.stringify([...replicas.workersByQueue()].map(([queue, ids]) => ({ queue, ids })));
    const startedAt = runtime.clock.now();
    if (this.#latest?.workers === workers && startedAt < this.#latest.until) return this.#latest.counting;
    const latest = { workers, counting: background.query<Stranded>(COUNT, [workers]), until: Infinity };
    this.#latest = latest;
    const keep = (): void => {
      const tookMs = runtime.clock.now() - startedAt;
      latest.until = tookMs < CHEAP_MS ? 0 : startedAt + Math.min(tookMs * REUSE_FACTOR, MAX_REUSE_MS);
    };
    latest.counting.then(keep, () => (latest.until = 0));
    return latest.counting;
  }

  /** Emits an event if the counts have changed since the last one. */
  async report(afresh = false): Promise<void> {
    if (afresh) this.#latest = undefined;
    const stranded = await this.read();
    const counts = JSON.stringify(
      stranded.map(({ kind, name, version, count }) => [kind, name, version, count]),
    );
    if (counts === this.#reported) return;
    this.#reported = counts;
    const count = stranded.reduce((sum, each) => sum + each.count, 0);
    this.#engine.runtime.events.emit('runs.stranded', { count, stranded });
  }
}
