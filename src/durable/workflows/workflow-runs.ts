import type { Actor } from '../../core/actor.ts';
import { callerOfRun, type Requester } from '../../core/requester.ts';
import { asScopeDb, createScope, runInScope, type Scope } from '../../core/scope.ts';
import { Batcher } from '../../database/batcher.ts';
import { isolateFailures, type Waiter } from '../../database/isolate-failures.ts';
import type { Db } from '../../database/db.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Transaction } from '../../database/transaction.ts';
import { inBackground, reportFailure } from '../background/in-background.ts';
import type { EngineContext } from '../engine-context.ts';
import { cancelBy } from '../runs/cancel.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { keyedRequestOf, originOfNewRun } from '../runs/origin.ts';
import type { Delivery, QueueConsumer } from '../runs/queue/consumer.ts';
import { queueOf } from '../runs/queue/lanes.ts';
import { orderingKeyOf } from '../runs/queue/ordering-keys.ts';
import { isNotHeld } from '../runs/queue/take-runs.ts';
import { needsTurn, takeTurn } from '../runs/queue/take-turn.ts';
import { newRunId, type Release, type Run, withDefaults } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { dbOf, tenancyOf } from '../runs/tenancy.ts';
import { digest } from '../storage/digest.ts';
import { CallerTransaction } from '../within/caller-transaction.ts';
import { waitMsOf } from './definitions/step-checks.ts';
import type { StartOptions, Workflow } from './definitions/workflow.ts';
import { Execution, type ExecutionOptions } from './execution/execution.ts';
import type { ExecutionExit } from './execution/execution-exit.ts';
import { Lingering } from './execution/lingering.ts';
import type { ChildRuns } from './steps/child-runs.ts';
import { type ExecutionContext, SKIP_NO_WAITS } from './steps/step.ts';
import { type FoundRun, RunFinder } from './storage/run-finder.ts';
import { runIdOf } from './storage/run-id.ts';
import { parseEntryName } from './storage/step-entry.ts';

/** An execution in progress on this replica. `exited` rejects only for a new run that was never stored. */
export interface ActiveExecution {
  readonly execution: Execution;
  readonly exited: Promise<ExecutionExit | undefined>;
}

interface WaitingUndo extends Waiter {
  readonly id: string;
  resolve(): void;
}

/** Creates the runs of one application's workflows, executes them, and releases them afterwards. */
export class WorkflowRuns implements ChildRuns {
  readonly finder: RunFinder;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #byQueue: ReadonlyMap<string, Workflow>;
  readonly #lingering = new Lingering();
  /** Children that one actor undoes together share a statement. */
  readonly #undos: Batcher<string, WaitingUndo>;
  readonly #executions = new Set<Promise<unknown>>();

  constructor(engine: EngineContext, runs: RunStore, workflows: readonly Workflow[]) {
    this.finder = new RunFinder(engine.runtime);
    this.#engine = engine;
    this.#runs = runs;
    this.#undos = new Batcher({
      clock: engine.runtime.clock,
      maxSize: 100,
      run: (waiting, by) => isolateFailures(waiting, (some) => this.#undoAll(some, by)),
    });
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
    const { value, text, given } = workflow.schema.check(input, this.#runs.hasClient(source));
    const { createdAt, id: made } = newRunId(time.now());
    const deadlineMs = deadline === undefined ? workflow.deadlineMs : waitMsOf(deadline, "A run's deadline");
    return withDefaults({
      ...tenancy,
      id: chosen === undefined ? made : runIdOf(name, tenancy.tenant, chosen),
      reference: chosen ?? made,
      kind: 'workflow',
      name,
      version,
      queue: queueOf('workflow', name, version),
      orderingKey: orderingKeyOf(
        ['workflow', name, tenancy.tenant],
        workflow.keyOf(value),
        `The key of '${name}'`,
      ),
      input: text,
      given,
      facts: {
        ...this.#runs.newFacts(chosen !== undefined),
        origin: originOfNewRun(source, this.#runs.leases),
        request: keyedRequestOf(source)?.id,
        keySeed: text === given ? undefined : digest(given),
      },
      createdAt,
      deadlineAt: deadlineMs === undefined ? null : createdAt + deadlineMs,
    });
  }

  enqueueRun(tx: Transaction, run: Run): void {
    if (tx instanceof CallerTransaction)
      return this.#runs.enqueue(tx, { ...run, facts: { ...run.facts, staged: true } });
    this.#runs.enqueue(tx, run);
    tx.afterCommit(() =>
      this.#engine.runtime.events.emit('workflow.started', { workflow: run.name, id: run.reference! }),
    );
  }

  enqueue(tx: Transaction, workflow: Workflow, input: unknown, parent: Run): string {
    this.#engine.runtime.services.resolve(workflow, `The workflow '${workflow.name}'`);
    const run = this.#runs.derivedFrom(tx, this.newRun(workflow, tx, input, {}));
    const ancestorKeys = [parent.facts.ancestorKeys ?? [], parent.orderingKey ?? []].flat();
    if (run.orderingKey !== null && ancestorKeys.includes(run.orderingKey)) {
      throw new UsageError(
        `A child '${workflow.name}' has the key of a run that waits for it, so it could never start. Give it another key, or none.`,
      );
    }
    const facts = ancestorKeys.length > 0 ? { ...run.facts, ancestorKeys } : run.facts;
    this.enqueueRun(tx, { ...run, parent: parent.id, facts });
    return run.id;
  }

  async find(id: string): Promise<FoundRun> {
    return (await this.finder.byId(this.#engine.background, id))!;
  }

  async endedAmong(ids: readonly string[]): Promise<string[]> {
    const ended = await this.#engine.background.query<{ id: string }>(
      `select id from breakwater.run where id = any ($1::uuid[]) and status <> 'pending'`,
      [ids],
    );
    return ended.map(({ id }) => id);
  }

  undo(id: string, by: Actor): Promise<void> {
    return new Promise((resolve, reject) => this.#undos.add(JSON.stringify(by), { id, resolve, reject }, {}));
  }

  async perform(
    { journal }: Delivery,
    skipWaits: ExecutionContext['skipWaits'] = SKIP_NO_WAITS,
  ): Promise<'blocked' | undefined> {
    // Without a poll, as in a test that runs the workers' job by hand, nothing would run what the execution waits for.
    const lingering = this.#runs.dispatcher.isPolling ? this.#lingering : undefined;
    const exit = await this.execute(
      journal,
      { id: journal.run.id, background: true },
      { skipWaits, lingering },
    ).exited;
    return exit?.blocked ? 'blocked' : undefined;
  }

  execute(
    journal: Journal,
    {
      id,
      callerId = callerOfRun(journal.run),
      background,
    }: Pick<Scope, 'id' | 'background'> & Partial<Requester>,
    {
      skipWaits = SKIP_NO_WAITS,
      earlyExits = 0,
      lingering,
    }: Partial<Pick<ExecutionOptions, 'skipWaits' | 'earlyExits' | 'lingering'>> = {},
  ): ActiveExecution {
    const engine = this.#engine;
    const workflow = this.#byQueue.get(journal.run.queue!)!;
    const db = dbOf(engine.db, journal.run);
    const execution = new Execution({
      engine,
      journal,
      workflow,
      skipWaits,
      earlyExits,
      children: this,
      db,
      isSaga: workflow.stateOf !== undefined,
      title: `${workflow.stateOf ? 'saga' : 'workflow'} ${workflow.name}`,
      scope: { id, callerId, background, db: asScopeDb(db) },
      lingering,
      isStopping: () => this.#runs.dispatcher.isStopping,
      onEarlyExit: () => void ended.then(() => this.#resumeAfterEarlyExit(journal.run.id, earlyExits + 1)),
    });
    const scope = createScope(engine.runtime, { id, callerId, background, deadline: Infinity });
    const exited = runInScope(scope, () => this.#runAndRelease(execution, journal));
    const forget = (): boolean => this.#executions.delete(ended);
    const ended: Promise<unknown> = exited.then(forget, forget);
    this.#executions.add(ended);
    return { execution, exited };
  }

  /** Lets the running steps finish. Their runs are then released for other replicas. */
  async stop(): Promise<void> {
    for (const journal of this.#runs.leases.all) journal.onChange?.();
    await Promise.all(this.#executions);
  }

  /** The rows are locked in the order of their ids, as a commit of several runs locks them. */
  async #undoAll(waiting: readonly WaitingUndo[], by: string): Promise<void> {
    await this.#runs.dispatcher.wake({
      set: `${cancelBy('$2')} parked = false, status = 'pending', result = null, expires_at = null,`,
      where: `id = any (array(select id from breakwater.run where id = any ($1::uuid[])
        and (status = 'pending' or (status = 'done' and not facts ? 'irreversible')) order by id for update))`,
      parameters: [waiting.map(({ id }) => id), by],
    });
    for (const each of waiting) each.resolve();
  }

  /**
   * Takes a run again whose body was awaiting something other than a step, such as an import, when it was released.
   * Nothing else might ever wake that run.
   */
  #resumeAfterEarlyExit(id: string, earlyExits: number): Promise<void> {
    return inBackground(this.#engine.runtime, 'workflow', async () => {
      if (this.#runs.dispatcher.isStopping) return;
      const where = `(status = 'pending' or mismatch is not null) and not parked and ${isNotHeld('$3')}`;
      const parameters = [this.#engine.losses.heldKey ?? null];
      const journal = await this.#runs.take(id, { where, parameters }, true);
      if (journal) await this.execute(journal, { id, background: true }, { earlyExits }).exited;
    });
  }

  /** A run must be stored to have a place in its line. One that is undone before its first step needs no turn. */
  async #takeTurn(journal: Journal): Promise<Release | undefined> {
    const { time, background, foreground } = this.#engine;
    await journal.save();
    const hasBegun = journal.entries.size > 0;
    const { deadlineAt } = journal.run;
    const leftMs = hasBegun || deadlineAt === null ? Infinity : deadlineAt - time.now();
    if (leftMs <= 0 || (journal.cancelled && !hasBegun)) return undefined;
    const waiting = await takeTurn(journal.background ? background : foreground, journal);
    return waiting && { wakeAfterMs: leftMs, rests: true, ...waiting };
  }

  async #runAndRelease(execution: Execution, journal: Journal): Promise<ExecutionExit | undefined> {
    const { runtime } = this.#engine;
    const about = { workflow: journal.run.name, id: journal.run.reference! };
    if (!journal.exists) void journal.stored.then(() => runtime.events.emit('workflow.started', about));
    else if (journal.run.facts.staged && journal.run.takes === 1)
      runtime.events.emit('workflow.started', about);
    try {
      const waiting = needsTurn(journal) && (await this.#takeTurn(journal));
      const exit: ExecutionExit = waiting ? { release: waiting } : await execution.run();
      await journal.release(exit.release);
      const { status, parked, problem = '', step: entry = '' } = exit.release;
      const step = parseEntryName(entry)?.step ?? '';
      if (status && status !== 'pending') runtime.events.emit('workflow.finished', { ...about, status });
      else if (parked) runtime.events.emit('workflow.parked', { ...about, step, problem, error: exit.error });
      else if (journal.run.status === 'pending' && !exit.release.mismatch)
        runtime.events.emit('workflow.waiting', { ...about, step, problem });
      return exit;
    } catch (error) {
      // If even the release can't be stored, the lease runs out and a replica resumes the run.
      journal.abandon(error as Error);
      if (!journal.exists) throw error;
      reportFailure(runtime, 'workflow', error);
      return undefined;
    }
  }
}
