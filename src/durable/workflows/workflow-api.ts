import { sleep } from '../../core/clock.ts';
import { refuseInsideTransaction } from '../../core/network-guard.ts';
import { ANSWER_MS, createScope, currentActor, scopeOf, type Scope } from '../../core/scope.ts';
import { copyData } from '../../core/values/plain-data.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { journalIn, type StartOverrides } from '../effects/scope-journal.ts';
import type { EngineContext } from '../engine-context.ts';
import type { Eraser } from '../erasure/eraser.ts';
import type { ErasedRun } from '../erasure/leftovers.ts';
import { inheritedFacts } from '../failover/exposure.ts';
import { hasCode } from '../failure.ts';
import { cancelBy } from '../runs/cancel.ts';
import { readEntries } from '../runs/journal/entry.ts';
import type { Run, RunFacts } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { tenancyOf } from '../runs/tenancy.ts';
import { digest } from '../storage/digest.ts';
import type { StartOptions, Workflow, WorkflowHost, WorkflowResult } from './definitions/workflow.ts';
import type { FoundRun } from './storage/run-finder.ts';
import { isPossibleId } from './storage/run-id.ts';
import { withErased, workflowResultOf } from './workflow-result.ts';
import type { WorkflowRuns } from './workflow-runs.ts';

/** A cancel that another replica carries out is looked for ever less often, because that replica may have crashed. */
const FIRST_POLL_MS = 25;
const LONGEST_POLL_MS = 1_000;

type AnyWorkflowResult = WorkflowResult<unknown>;

/**
 * Implements a workflow's `start`, `enqueue`, `get`, `cancel` and `erase`. In a task or a keyed request, a start goes through
 * that run's journal, so that a repeat doesn't start the workflow twice.
 */
export class WorkflowApi implements WorkflowHost {
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #workflows: WorkflowRuns;
  readonly #eraser: Eraser;

  constructor(engine: EngineContext, runs: RunStore, workflows: WorkflowRuns, eraser: Eraser) {
    this.#engine = engine;
    this.#runs = runs;
    this.#workflows = workflows;
    this.#eraser = eraser;
  }

  async start(workflow: Workflow, db: Db, input: unknown, options: StartOptions): Promise<AnyWorkflowResult> {
    const scope = this.#scopeFor(workflow, 'start');
    const journal = journalIn(scope, `${workflow.name}.start()`);
    const draft = this.#workflows.newRun(workflow, db, input, options);
    const begin = (overrides: StartOverrides = {}): Promise<AnyWorkflowResult> => {
      const { id = draft.id, starter } = overrides;
      const facts: RunFacts = starter
        ? { ...draft.facts, repeatable: true, ...inheritedFacts(this.#engine.losses, starter, draft) }
        : draft.facts;
      return this.#start(
        workflow,
        { ...draft, id, facts, reference: options.id ?? id },
        scope,
        overrides,
        options.id !== undefined,
      );
    };
    if (!journal?.start) return begin();
    return journal.start({
      workflow: workflow.name,
      input: digest(`${workflow.name} ${draft.tenant} ${options.id} ${draft.given}`),
      chosenRun: options.id === undefined ? undefined : draft.id,
      begin,
    });
  }

  enqueue(workflow: Workflow, tx: Transaction, input: unknown, options: StartOptions): string {
    const draft = this.#workflows.newRun(workflow, tx, input, options);
    const run = this.#runs.derivedFrom(tx, draft, options.id !== undefined);
    this.#workflows.enqueueRun(tx, run);
    return run.reference!;
  }

  get(workflow: Workflow, db: Db, id: string): Promise<AnyWorkflowResult | null> {
    return this.#withRun(workflow, db, id, 'get', async (found) => workflowResultOf(found));
  }

  cancel(workflow: Workflow, db: Db, id: string): Promise<AnyWorkflowResult | null> {
    return this.#withRun(workflow, db, id, 'cancel', async (found, scope) => {
      const latest = await this.#cancel(workflow, found, scope);
      return latest ? workflowResultOf(latest) : null;
    });
  }

  erase(workflow: Workflow, db: Db, id: string): Promise<ErasedRun | null> {
    return this.#withRun(workflow, db, id, 'erase', (found) => this.#eraser.eraseRun(found.id));
  }

  #scopeFor({ name }: Workflow, method: string): Scope {
    const scope = scopeOf(this.#engine.runtime) ?? createScope(this.#engine.runtime);
    refuseInsideTransaction(scope, `${name}.${method}()`);
    return scope;
  }

  #dbFor({ background }: Scope): Db {
    return background ? this.#engine.background : this.#engine.foreground;
  }

  async #withRun<T>(
    workflow: Workflow,
    db: Db,
    id: string,
    method: 'get' | 'cancel' | 'erase',
    act: (found: FoundRun, scope: Scope) => Promise<T>,
  ): Promise<T | null> {
    const scope = this.#scopeFor(workflow, method);
    const action = `${workflow.name}.${method}()`;
    const journal = journalIn(scope, action);
    if (method !== 'get') journal?.beforeCancel?.(action);
    if (!isPossibleId(id)) return null;
    const found = await this.#workflows.finder.byReference(
      this.#dbFor(scope),
      workflow.name,
      tenancyOf(db).tenant,
      id,
      true,
    );
    return found ? act(found, scope) : null;
  }

  async #start(
    workflow: Workflow,
    run: Run,
    scope: Scope,
    overrides: StartOverrides,
    isChosen: boolean,
  ): Promise<AnyWorkflowResult> {
    const { finder } = this.#workflows;
    const db = this.#dbFor(scope);
    const findEarlier = async (): Promise<FoundRun | undefined> =>
      (overrides.isRepeat ? await finder.byId(db, run.id) : undefined) ??
      (isChosen ? await finder.byReference(db, run.name, run.tenant, run.reference!, false) : undefined);
    let earlier = await findEarlier();
    try {
      if (!earlier) return await this.#begin(workflow, run, scope, overrides);
    } catch (error) {
      // A concurrent start with the same id may have won, and may be the reason why this one failed.
      earlier = await findEarlier().catch((failure: unknown) => {
        throw hasCode(error, 'OUTCOME_UNKNOWN') ? error : failure;
      });
      if (!earlier) throw error;
    }
    if (!workflow.stateOf) return workflowResultOf(earlier);
    // The input is read last, so that it also shows whether the entries were erased just before they were read.
    const entries = await readEntries(db, [earlier.id]);
    const [stored] = await db.query<Pick<Run, 'input' | 'status'>>(
      'select input, status from breakwater.run where id = $1',
      [earlier.id],
    );
    const { input, status = earlier.status } = { ...stored };
    if (!input) return withErased(workflowResultOf({ ...earlier, status, result: null }), 'state');
    return Object.assign(workflowResultOf(earlier), {
      state: copyData(workflow.stateOf(input, entries.get(earlier.id)!)),
    });
  }

  async #begin(
    workflow: Workflow,
    run: Run,
    scope: Scope,
    { firstCommit }: StartOverrides,
  ): Promise<AnyWorkflowResult> {
    const journal = this.#runs.begin(run, scope.background, firstCommit);
    const { execution, exited } = this.#workflows.execute(journal, scope);
    const stopWaiting = Promise.withResolvers<undefined>();
    const stopTimer = this.#engine.runtime.clock.after(this.#waitMs(workflow, scope), () => {
      execution.store();
      void journal.stored.then(() => stopWaiting.resolve(undefined));
    });
    const exit = await Promise.race([exited, stopWaiting.promise]).finally(stopTimer);
    const { status = 'pending', result = null } = exit?.release ?? {};
    const answer = workflowResultOf({ reference: run.reference, status, result });
    return workflow.stateOf
      ? Object.assign(answer, { state: copyData(workflow.stateOf(run.input, journal.entries.values())) })
      : answer;
  }

  async #cancel(workflow: Workflow, found: FoundRun, scope: Scope): Promise<FoundRun | undefined> {
    if (found.status !== 'pending') return found;
    const { clock } = this.#engine.runtime;
    const { id } = found;
    const db = this.#dbFor(scope);
    const giveUpAt = clock.now() + this.#waitMs(workflow, scope);
    const by = JSON.stringify(currentActor());
    const cancelling = {
      set: `${cancelBy('$3')} parked = false,`,
      where: `status = 'pending'`,
      parameters: [by],
    };
    const journal =
      this.#workflows.knows(found) && !this.#engine.losses.hold
        ? await this.#runs.take(id, cancelling, scope.background)
        : undefined;
    if (journal) {
      const stopWaiting = Promise.withResolvers<void>();
      const stopTimer = clock.after(giveUpAt - clock.now(), stopWaiting.resolve);
      await Promise.race([this.#workflows.execute(journal, scope).exited, stopWaiting.promise]).finally(
        stopTimer,
      );
    } else {
      await this.#runs.dispatcher.wake(
        {
          set: `${cancelBy('$2')} parked = false,`,
          where: `id = $1 and ${cancelling.where}`,
          parameters: [id, by],
        },
        db,
      );
    }
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(pollMs * 1.5, LONGEST_POLL_MS)) {
      const latest = await this.#workflows.finder.byId(db, id);
      if (latest?.status !== 'pending' || !latest.held || journal || clock.now() >= giveUpAt) return latest;
      await sleep(clock, Math.min(pollMs, giveUpAt - clock.now()));
    }
  }

  #waitMs({ waitMs }: Workflow, { deadline }: Scope): number {
    return Math.min(waitMs, deadline - this.#engine.runtime.clock.now() - ANSWER_MS);
  }
}
