import type { Requester } from '../../core/requester.ts';
import { createScope, runInScope, type Scope } from '../../core/scope.ts';
import { toPlain } from '../../database/mapping/snapshot.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { EngineContext } from '../engine-context.ts';
import { inBackground, reportFailure } from '../background/in-background.ts';
import type { Delivery, QueueConsumer } from '../runs/queue/dispatcher.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { queueOf } from '../runs/queue/lanes.ts';
import { newRunId, type Run, withDefaults } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { dbOf, tenancyOf } from '../runs/tenancy.ts';
import { encodeInput } from '../storage/stored-value.ts';
import type { Children } from './child-step.ts';
import { Execution } from './execution.ts';
import type { Leave } from './leave.ts';
import { runIdOf, RunTable } from './run-table.ts';
import { waitingTime } from './step-checks.ts';
import { parseEntryName } from './step-entry.ts';
import type { Stage } from './step.ts';
import type { StartOptions, Workflow } from './workflow.ts';

const PATIENT = { giveUp: false, watch: false };

/** A run that is being driven here. `left` rejects only for a new run that was never stored. */
export interface Driving {
  readonly execution: Execution;
  readonly left: Promise<Leave | undefined>;
}

/** Makes and drives the runs of one application's workflows. */
export class WorkflowRuns implements Children {
  readonly table: RunTable;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #byQueue: ReadonlyMap<string, Workflow>;
  readonly #driving = new Set<Promise<unknown>>();

  constructor(engine: EngineContext, runs: RunStore, workflows: readonly Workflow[]) {
    this.table = new RunTable(engine.runtime);
    this.#engine = engine;
    this.#runs = runs;
    this.#byQueue = new Map(workflows.map((each) => [queueOf('workflow', each.name, each.version), each]));
  }

  get consumers(): [queue: string, QueueConsumer][] {
    const perform = (delivery: Delivery): Promise<'blocked' | undefined> => this.perform(delivery);
    return [...this.#byQueue.keys()].map((queue) => [
      queue,
      { concurrency: 256, laneConcurrency: 32, perform },
    ]);
  }

  knows({ name, version }: Pick<Run, 'name' | 'version'>): boolean {
    return this.#byQueue.has(queueOf('workflow', name, version));
  }

  newRun(
    workflow: Workflow,
    source: Db | Transaction,
    input: unknown,
    { id: chosen, deadline }: StartOptions,
  ): Run {
    const { time } = this.#engine;
    const { name, version } = workflow;
    const tenancy = tenancyOf(source);
    const { createdAt, id: made } = newRunId(time.now());
    const deadlineMs =
      deadline === undefined ? workflow.deadlineMs : waitingTime(deadline, "A run's deadline");
    return withDefaults({
      ...tenancy,
      id: chosen === undefined ? made : runIdOf(name, tenancy.tenant, chosen),
      reference: chosen ?? made,
      kind: 'workflow',
      name,
      version,
      queue: queueOf('workflow', name, version),
      input: encodeInput(toPlain(input), `The input of '${name}'`),
      facts: this.#runs.newFacts(chosen !== undefined),
      createdAt,
      deadlineAt: deadlineMs === undefined ? null : createdAt + deadlineMs,
    });
  }

  enqueueRun(tx: Transaction, run: Run): void {
    this.#runs.enqueue(tx, run);
    tx.afterCommit(() =>
      this.#engine.runtime.events.emit('workflow.started', { workflow: run.name, id: run.reference! }),
    );
  }

  enqueue(tx: Transaction, workflow: Workflow, input: unknown, parent: string): string {
    this.#engine.runtime.services.resolve(workflow, `The workflow '${workflow.name}'`);
    const run = { ...this.#runs.withDerivedId(tx, this.newRun(workflow, tx, input, {})), parent };
    this.enqueueRun(tx, run);
    return run.id;
  }

  async find(id: string): ReturnType<Children['find']> {
    return (await this.table.byId(this.#engine.background, id))!;
  }

  undo(id: string): Promise<unknown> {
    return this.#runs.dispatcher.wake({
      set: `cancelled = true, parked = false, status = 'pending', result = null, expires_at = null,`,
      where: `id = $1 and (status = 'pending' or (status = 'done' and not facts ? 'irreversible'))`,
      parameters: [id],
    });
  }

  async perform(
    { journal }: Delivery,
    impatient: Stage['impatient'] = PATIENT,
  ): Promise<'blocked' | undefined> {
    const leave = await this.drive(journal, { id: journal.run.id, background: true }, impatient).left;
    return leave?.blocked ? 'blocked' : undefined;
  }

  drive(
    journal: Journal,
    { id, callerId = id, background }: Pick<Scope, 'id' | 'background'> & Partial<Requester>,
    impatient = PATIENT,
    leftTooSoon = 0,
  ): Driving {
    const engine = this.#engine;
    const workflow = this.#byQueue.get(journal.run.queue!)!;
    const execution = new Execution({
      engine,
      journal,
      workflow,
      impatient,
      leftTooSoon,
      children: this,
      db: dbOf(engine.db, journal.run),
      isSaga: workflow.stateOf !== undefined,
      title: `${workflow.stateOf ? 'saga' : 'workflow'} ${workflow.name}`,
      scope: { id, callerId, background },
      isStopping: () => this.#runs.dispatcher.isStopping,
    });
    const scope = createScope(engine.runtime, { id, callerId, background, deadline: Infinity });
    const left = runInScope(scope, () => this.#runAndLeave(execution, journal));
    const forget = (): boolean => this.#driving.delete(ended);
    const ended = left.then(forget, forget);
    this.#driving.add(ended);
    execution.onLeftTooSoon = () => void ended.then(() => this.#takeBack(journal.run.id, leftTooSoon + 1));
    return { execution, left };
  }

  /** Running steps finish. Their runs are then left to other replicas. */
  async stop(): Promise<void> {
    for (const journal of this.#runs.leases.all) journal.onChange?.();
    await Promise.all(this.#driving);
  }

  /** Its body awaited something other than a step, such as an import, so perhaps nothing will ever wake it. */
  #takeBack(id: string, leftTooSoon: number): Promise<void> {
    return inBackground(this.#engine.runtime, 'workflow', async () => {
      if (this.#runs.dispatcher.isStopping || this.#engine.losses.hold) return;
      const journal = await this.#runs.take(id, { where: `status = 'pending' and not parked` }, true);
      if (journal) await this.drive(journal, { id, background: true }, PATIENT, leftTooSoon).left;
    });
  }

  async #runAndLeave(execution: Execution, journal: Journal): Promise<Leave | undefined> {
    const { runtime } = this.#engine;
    const about = { workflow: journal.run.name, id: journal.run.reference! };
    if (!journal.exists) void journal.stored.then(() => runtime.events.emit('workflow.started', about));
    try {
      const leave = await execution.run();
      await journal.release(leave.release);
      const { status, parked, problem = '', step: entry = '' } = leave.release;
      const step = parseEntryName(entry)?.step ?? '';
      if (status && status !== 'pending') runtime.events.emit('workflow.finished', { ...about, status });
      else if (parked)
        runtime.events.emit('workflow.parked', { ...about, step, problem, error: leave.error });
      else if (journal.run.status === 'pending')
        runtime.events.emit('workflow.waiting', { ...about, step, problem });
      return leave;
    } catch (error) {
      // If not even the reason for stopping can be stored, the lease runs out and the run resumes.
      journal.abandon(error as Error);
      if (!journal.exists) throw error;
      reportFailure(runtime, 'workflow', error);
      return undefined;
    }
  }
}
