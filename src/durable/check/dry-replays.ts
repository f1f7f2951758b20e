import { sleep } from '../../core/clock.ts';
import type { DurableSettings } from '../durable-settings.ts';
import type { EngineContext } from '../engine-context.ts';
import { Journal, type JournalStore } from '../runs/journal/journal.ts';
import { schemaMismatch } from '../runs/mismatch.ts';
import { queueOf } from '../runs/queue/lanes.ts';
import type { Task } from '../tasks/task.ts';
import { Workflow } from '../workflows/definitions/workflow.ts';
import { Execution, FOREIGN_AWAIT_GRACE_MS } from '../workflows/execution/execution.ts';
import type { ReplayReport } from '../workflows/execution/replay-report.ts';
import { SKIP_NO_WAITS } from '../workflows/steps/step.ts';
import type { StoredRun } from './read-runs.ts';

/** A body that awaits something other than a step gets a second to go on. So many replays may wait for that at once. */
const MAX_WAITING = 4_000;
const MAX_WAITING_BYTES = 32_000_000;

function refuse(): never {
  throw new Error('A dry replay runs no step and writes nothing.');
}

const NO_STORE: JournalStore = { server: '', write: refuse, writeRelease: refuse, closed: refuse };
const NO_CHILDREN = { enqueue: refuse, find: refuse, endedAmong: refuse, undo: refuse };

/** A run is put here if its body goes on after a provisional mismatch. Until then only that body keeps it in memory. */
interface SecondLook {
  stored?: StoredRun;
}

/** Replays stored runs as a replica does when it takes one, but without a lease, and without going any further. */
export class DryReplays {
  readonly definitions: ReadonlyMap<string, Workflow | Task>;
  readonly #engine: EngineContext;
  readonly #waiting = new Set<Promise<void>>();
  readonly #provisional = new Set<Promise<unknown>>();
  #waitingBytes = 0;

  constructor(engine: EngineContext, { workflows, tasks }: DurableSettings) {
    this.#engine = engine;
    this.definitions = new Map<string, Workflow | Task>([
      ...workflows.map((each) => [queueOf('workflow', each.name, each.version), each] as const),
      ...tasks.map((each) => [queueOf('task', each.name), each] as const),
    ]);
  }

  /** Resolves when the next run may be added. If this one has to wait for its body, `onReport` is called later. */
  async add(stored: StoredRun, onReport: (report: ReplayReport) => void): Promise<void> {
    const { bytes } = stored;
    const hasPaused = Promise.withResolvers<void>();
    const secondLook: SecondLook = {};
    const replaying: Promise<void> = this.#replay(stored, hasPaused.resolve, secondLook).then((report) => {
      this.#waiting.delete(replaying);
      this.#waitingBytes -= bytes;
      if (report.isProvisional) this.#reportLater(report, secondLook, onReport);
      else onReport(report);
    });
    this.#waiting.add(replaying);
    this.#waitingBytes += bytes;
    await Promise.race([replaying, hasPaused.promise]);
    while (this.#waiting.size > MAX_WAITING || this.#waitingBytes > MAX_WAITING_BYTES)
      await this.#waiting.values().next().value;
    await this.#engine.slice.pause();
  }

  /** Resolves once every run that was added has been reported. */
  async finish(): Promise<void> {
    await Promise.all(this.#waiting);
    await Promise.all(this.#provisional);
  }

  #reportLater(report: ReplayReport, look: SecondLook, onReport: (report: ReplayReport) => void): void {
    const reporting: Promise<unknown> = sleep(this.#engine.runtime.clock, FOREIGN_AWAIT_GRACE_MS)
      .then(() => (look.stored ? this.#replay(look.stored, () => {}) : report))
      .then(onReport)
      .then(() => this.#provisional.delete(reporting));
    this.#provisional.add(reporting);
  }

  /** Without `secondLook`, this is the second look, which waits for the body whatever it awaits. */
  async #replay(stored: StoredRun, onPause: () => void, secondLook?: SecondLook): Promise<ReplayReport> {
    const { run, entries } = stored;
    const definition = this.definitions.get(run.queue!)!;
    if (!(definition instanceof Workflow))
      return { mismatch: schemaMismatch(definition.schema.problemWithStored(run.input)) };
    const execution = new Execution({
      engine: this.#engine,
      journal: new Journal(NO_STORE, run, '', true, { entries }),
      workflow: definition,
      db: this.#engine.db,
      children: NO_CHILDREN,
      isSaga: definition.stateOf !== undefined,
      title: '',
      scope: { id: run.id, callerId: run.id, background: true, db: undefined },
      skipWaits: SKIP_NO_WAITS,
      earlyExits: secondLook ? 0 : 1,
      isStopping: () => true,
      onEarlyExit: secondLook && (() => (secondLook.stored = stored)),
    });
    return execution.dryReplay(onPause);
  }
}
