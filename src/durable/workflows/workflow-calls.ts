import { sleep } from '../../core/clock.ts';
import { refuseInsideTransaction } from '../../core/network-guard.ts';
import { copyData } from '../../core/values/plain-data.ts';
import { ANSWER_MS, createScope, currentScope, type Scope } from '../../core/scope.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { digest } from '../storage/digest.ts';
import { journalIn, type StartTerms } from '../effects/run-journal.ts';
import { hasCode } from '../failure.ts';
import type { EngineContext } from '../engine-context.ts';
import { readEntries } from '../runs/journal/entry.ts';
import type { Run } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { tenancyOf } from '../runs/tenancy.ts';
import { decode } from '../storage/stored-value.ts';
import { type Found, isPossibleId } from './run-table.ts';
import type { WorkflowRuns } from './workflow-runs.ts';
import type { StartOptions, Workflow, WorkflowHost, WorkflowResult } from './workflow.ts';

const LOOK_AGAIN_MS = 25;

type Answer = WorkflowResult<unknown>;

/** `start`, `enqueue`, `get` and `cancel`. Inside a task or a keyed request, a start goes through that run's journal. */
export class WorkflowCalls implements WorkflowHost {
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #workflows: WorkflowRuns;

  constructor(engine: EngineContext, runs: RunStore, workflows: WorkflowRuns) {
    this.#engine = engine;
    this.#runs = runs;
    this.#workflows = workflows;
  }

  async start(workflow: Workflow, db: Db, input: unknown, options: StartOptions): Promise<Answer> {
    const scope = this.#scopeFor(workflow, 'start');
    const journal = journalIn(scope, `${workflow.name}.start()`);
    const made = this.#workflows.newRun(workflow, db, input, options);
    const begin = (terms: StartTerms = {}): Promise<Answer> => {
      const { id = made.id } = terms;
      const facts = terms.id === undefined ? made.facts : { ...made.facts, repeatable: true as const };
      return this.#start(
        workflow,
        { ...made, id, facts, reference: options.id ?? id },
        scope,
        terms,
        options.id !== undefined,
      );
    };
    if (!journal?.start) return begin();
    return journal.start({
      workflow: workflow.name,
      input: digest(`${workflow.name} ${made.tenant} ${options.id} ${made.input}`),
      chosenRun: options.id === undefined ? undefined : made.id,
      begin,
    });
  }

  enqueue(workflow: Workflow, tx: Transaction, input: unknown, options: StartOptions): string {
    const made = this.#workflows.newRun(workflow, tx, input, options);
    const run = options.id === undefined ? this.#runs.withDerivedId(tx, made) : made;
    this.#workflows.enqueueRun(tx, run);
    return run.reference!;
  }

  get(workflow: Workflow, db: Db, id: string): Promise<Answer | null> {
    return this.#about(workflow, db, id, 'get', async (found) => found);
  }

  cancel(workflow: Workflow, db: Db, id: string): Promise<Answer | null> {
    return this.#about(workflow, db, id, 'cancel', (found, scope) => this.#cancel(workflow, found, scope));
  }

  #scopeFor({ name }: Workflow, method: string): Scope {
    const scope = currentScope() ?? createScope(this.#engine.runtime);
    refuseInsideTransaction(scope, `${name}.${method}()`);
    return scope;
  }

  #dbFor({ background }: Scope): Db {
    return background ? this.#engine.background : this.#engine.foreground;
  }

  async #about(
    workflow: Workflow,
    db: Db,
    id: string,
    method: 'get' | 'cancel',
    act: (found: Found, scope: Scope) => Promise<Found>,
  ): Promise<Answer | null> {
    const scope = this.#scopeFor(workflow, method);
    const action = `${workflow.name}.${method}()`;
    const journal = journalIn(scope, action);
    if (method === 'cancel') journal?.beforeCancel?.(action);
    if (!isPossibleId(id)) return null;
    const found = await this.#workflows.table.byReference(
      this.#dbFor(scope),
      workflow.name,
      tenancyOf(db).tenant,
      id,
      true,
    );
    return found ? answerOf(await act(found, scope)) : null;
  }

  async #start(
    workflow: Workflow,
    run: Run,
    scope: Scope,
    terms: StartTerms,
    isChosen: boolean,
  ): Promise<Answer> {
    const { table } = this.#workflows;
    const db = this.#dbFor(scope);
    const findEarlier = async (): Promise<Found | undefined> =>
      (terms.isRepeat ? await table.byId(db, run.id) : undefined) ??
      (isChosen ? await table.byReference(db, run.name, run.tenant, run.reference!, false) : undefined);
    let earlier = await findEarlier();
    try {
      if (!earlier) return await this.#begin(workflow, run, scope, terms);
    } catch (error) {
      // Its twin may have been quicker, and may be the very reason why this one was refused.
      earlier = await findEarlier().catch((failure: unknown) => {
        throw hasCode(error, 'OUTCOME_UNKNOWN') ? error : failure;
      });
      if (!earlier) throw error;
    }
    if (!workflow.stateOf) return answerOf(earlier);
    const [{ input }] = (await db.query('select input from breakwater.run where id = $1', [earlier.id])) as [
      Pick<Run, 'input'>,
    ];
    const entries = await readEntries(db, [earlier.id]);
    return Object.assign(answerOf(earlier), {
      state: copyData(workflow.stateOf(input, entries.get(earlier.id)!)),
    });
  }

  async #begin(workflow: Workflow, run: Run, scope: Scope, { firstCommit }: StartTerms): Promise<Answer> {
    const journal = this.#runs.begin(run, scope.background, firstCommit);
    const { execution, left } = this.#workflows.drive(journal, scope);
    const stopWaiting = Promise.withResolvers<undefined>();
    const stopTimer = this.#engine.runtime.clock.after(this.#waitMs(workflow, scope), () => {
      execution.store();
      void journal.stored.then(() => stopWaiting.resolve(undefined));
    });
    const leave = await Promise.race([left, stopWaiting.promise]).finally(stopTimer);
    const { status = 'pending', result = null } = leave?.release ?? {};
    const answer = answerOf({ reference: run.reference, status, result });
    return workflow.stateOf
      ? Object.assign(answer, { state: copyData(workflow.stateOf(run.input, journal.entries.values())) })
      : answer;
  }

  async #cancel(workflow: Workflow, found: Found, scope: Scope): Promise<Found> {
    if (found.status !== 'pending') return found;
    const { clock } = this.#engine.runtime;
    const { id } = found;
    const db = this.#dbFor(scope);
    const giveUpAt = clock.now() + this.#waitMs(workflow, scope);
    const cancelling = { set: 'cancelled = true, parked = false,', where: `status = 'pending'` };
    const journal =
      this.#workflows.knows(found) && !this.#engine.losses.hold
        ? await this.#runs.take(id, cancelling, scope.background)
        : undefined;
    if (journal) {
      const stopWaiting = Promise.withResolvers<void>();
      const stopTimer = clock.after(giveUpAt - clock.now(), stopWaiting.resolve);
      await Promise.race([this.#workflows.drive(journal, scope).left, stopWaiting.promise]).finally(
        stopTimer,
      );
    } else {
      await this.#runs.dispatcher.wake(
        { ...cancelling, where: `id = $1 and ${cancelling.where}`, parameters: [id] },
        db,
      );
    }
    for (;;) {
      const latest = (await this.#workflows.table.byId(db, id))!;
      if (latest.status !== 'pending' || !latest.held || journal || clock.now() >= giveUpAt) return latest;
      await sleep(clock, LOOK_AGAIN_MS);
    }
  }

  #waitMs({ waitMs }: Workflow, { deadline }: Scope): number {
    return Math.min(waitMs, deadline - this.#engine.runtime.clock.now() - ANSWER_MS);
  }
}

/** The result is a copy that the caller may change, also where it holds rows. */
function answerOf({ reference, status, result }: Pick<Run, 'reference' | 'status' | 'result'>): Answer {
  const id = reference!;
  if (status === 'pending') return { id, status };
  return status === 'done'
    ? { id, status, result: copyData(decode(result!)) }
    : { id, status, failure: decode(result!) };
}
