import { validate as isUuid } from 'uuid';
import { badInput } from '../../core/breakwater-error.ts';
import { currentActor } from '../../core/scope.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { DurableSettings } from '../durable-settings.ts';
import { MAIN_SECTION } from '../effects/effect-entry.ts';
import { hasCommitted } from '../effects/single-step.ts';
import type { EngineContext } from '../engine-context.ts';
import { findingMatches } from '../inspection/find-findings.ts';
import type { FindingFilter } from '../inspection/finding-reports.ts';
import { SqlParameters } from '../inspection/sql.ts';
import { fromEpochMs } from '../storage/sql.ts';
import { cancelBy } from '../runs/cancel.ts';
import type { Verdict } from '../runs/journal/entry.ts';
import type { Journal } from '../runs/journal/journal.ts';
import type { Release, RunFacts } from '../runs/run.ts';
import { STATE_TOKEN, ifStateIs } from '../runs/state-token.ts';
import type { RunStore } from '../runs/run-store.ts';
import type { ScheduleRuns } from '../schedules/schedule-runs.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import { DISCARDED_KEPT_MS, finishedTaskRelease, type TaskFacts } from '../tasks/task-runs.ts';
import { Signal } from '../workflows/definitions/signal.ts';
import type { Workflow } from '../workflows/definitions/workflow.ts';
import { discarding } from '../workflows/discard.ts';
import { unpark } from '../workflows/unpark.ts';
import { audited, type AuditDetails, type AuditedAction } from './audited.ts';

const FINDINGS_AT_ONCE = 1_000;

export interface OperatorSignal {
  readonly name: string;
  readonly address: string;
  readonly value: unknown;
}

/**
 * The actions that an operator can take on durable work. Each returns false if its target doesn't exist, or no longer
 * has the `state` token that the operator saw. The statement that acts also checks the token, so two operators can't
 * both act. Each commits together with its entry in the audit trail.
 */
export class Operator {
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #schedules: ReadonlyMap<string, ScheduleRuns>;
  readonly #signals: ReadonlyMap<string, Signal>;
  readonly #workflows: readonly Workflow[];

  constructor(
    engine: EngineContext,
    runs: RunStore,
    schedules: ReadonlyMap<string, ScheduleRuns>,
    { signals, workflows }: DurableSettings,
  ) {
    this.#engine = engine;
    this.#runs = runs;
    this.#schedules = schedules;
    this.#signals = signals;
    this.#workflows = workflows;
  }

  /** Runs `work` in one transaction with its entry in the audit trail. It returns false if it did nothing. */
  audited(action: AuditedAction, work: (tx: Transaction) => Promise<boolean>): Promise<boolean> {
    return audited(this.#engine.background, action, work);
  }

  /**
   * Queues a dead letter again. With `resend`, the operator states that its writes with unknown outcomes did not
   * happen.
   */
  retryDeadLetter(
    id: string,
    { resend = false, state }: { resend?: boolean; state?: string } = {},
  ): Promise<boolean> {
    const action = { action: 'retry', run: id, details: { resend } };
    return this.#release(action, state, `kind = 'task' and queue is not null and parked`, (journal) => {
      if (resend) voidUnknownWrites(journal, this.#engine.time.now());
      const facts: TaskFacts & RunFacts = {
        ...journal.run.facts,
        attempt: 1,
        // The operator will want to see how it ended, so it is kept even if it succeeds.
        keepMs: (journal.run.facts as TaskFacts).keepMs ?? DISCARDED_KEPT_MS,
        failedAfterCommit: hasCommitted(journal, MAIN_SECTION),
        // The operator's statement also covers writes that the database may have lost in a failover.
        ...(resend && { losses: this.#engine.losses.losses }),
      };
      return { facts, wakeAfterMs: 0 };
    });
  }

  /** Gives up on a dead letter, or on a keyed request that an upgrade has parked. */
  discardDeadLetter(id: string, state?: string): Promise<boolean> {
    return this.#release(
      { action: 'discard', run: id },
      state,
      `kind in ('task', 'request') and parked`,
      discardingTask,
    );
  }

  /** Gives up on a workflow or a task that no live code can continue. The caller must have found that it is such a run. */
  discardStranded(id: string, state: string): Promise<boolean> {
    return this.#release({ action: 'discard', run: id }, state, `kind in ('workflow', 'task')`, (journal) =>
      journal.run.kind === 'task' ? discardingTask(journal) : discarding(journal, this.#workflows),
    );
  }

  /** Tries a parked workflow's step again once the cause has been put right, or offers a declined run to every replica. */
  resumeWorkflow(id: string, state?: string): Promise<boolean> {
    const { where, parameters } = ifStateIs(state, 'id = $1 and kind = $2 and declined_by is not null');
    return this.audited(
      { action: 'resume', run: id },
      async (tx) =>
        (await unpark(this.#engine, this.#runs, tx, id, { state })) ||
        (await this.#runs.dispatcher.wakeWithin(tx, {
          where,
          parameters: [id, 'workflow', ...parameters!],
        })) > 0,
    );
  }

  /**
   * Says whether the work of a parked workflow's step has happened. With 'done' the run goes on past it, and the step gives `value`. With
   * 'not-done' a step that was going forwards fails, and an undo is sent again.
   */
  async resolveWorkflow(id: string, verdict: Verdict, state?: string, value?: unknown): Promise<boolean> {
    if (verdict !== 'done' && verdict !== 'not-done')
      throw badInput('verdict', "must be 'done' or 'not-done'");
    return this.audited({ action: 'resolve', run: id, details: { verdict } }, (tx) =>
      unpark(this.#engine, this.#runs, tx, id, { verdict, value, state }),
    );
  }

  cancelRun(id: string, state?: string): Promise<boolean> {
    const { where, parameters } = ifStateIs(
      state,
      `id = $1 and kind = 'workflow' and status = 'pending' and not cancelled`,
    );
    const cancelling = {
      set: `${cancelBy('$2')} parked = false,`,
      where,
      parameters: [id, JSON.stringify(currentActor()), ...parameters!],
    };
    return this.audited(
      { action: 'cancel', run: id },
      async (tx) => (await this.#runs.dispatcher.wakeWithin(tx, cancelling)) > 0,
    );
  }

  /**
   * Sends a signal to this run only. It changes the run's state token, so that of two operators only one sends it.
   */
  async signalRun(id: string, { name, address, value }: OperatorSignal, state: string): Promise<boolean> {
    const { text } = (this.#signals.get(name) ?? new Signal(name)).schema.check(value, true);
    const actor = JSON.stringify(currentActor());
    return this.audited({ action: 'signal', run: id, details: { signal: name } }, async (tx) => {
      const sent = await tx.query(
        `with chosen as (
           update breakwater.run set revision = revision + 1
           where id = $1 and kind = 'workflow' and status = 'pending' and ${STATE_TOKEN} = $2 returning id, tenant)
         insert into breakwater.signal (address, tenant, value, sent_at, actor, addressee)
         select $3, tenant, $4, ${fromEpochMs('$5::float8')}, $6::text::jsonb, id from chosen returning 1`,
        [id, state, address, text, this.#engine.time.now(), actor],
      );
      tx.afterCommit(() => this.#runs.dispatcher.wakeSignalledRuns());
      return sent.length > 0;
    });
  }

  /**
   * Makes a schedule due now. Returns false while it is running, or if its last run didn't begin at `lastRunAt` (0
   * for never).
   */
  async runScheduleNow(name: string, lastRunAt?: number): Promise<boolean> {
    const schedule = this.#schedules.get(name);
    if (!schedule) return false;
    await schedule.align();
    return this.audited({ action: 'run', run: schedule.id }, (tx) => schedule.trigger(tx, lastRunAt));
  }

  /** Returns when a schedule's last run began, 0 if it has never run, or undefined if there is no such schedule. */
  async lastRunOf(name: string): Promise<number | undefined> {
    const schedule = this.#schedules.get(name);
    return schedule && Math.floor((await schedule.current())?.facts.lastRun?.startedAt ?? 0);
  }

  /** Says that a database which may be a copy is the live one, so that its stored work goes on. False if it is not held. */
  confirmLive(): Promise<boolean> {
    return this.#engine.losses.confirmLive((write) => this.audited({ action: 'confirm-live' }, write));
  }

  /**
   * A finding's `problem` serves as its state token: if it has changed, the operator hasn't seen the finding as it is
   * now.
   */
  async dismissFinding(id: string, problem?: string): Promise<boolean> {
    const dismiss = `update breakwater.finding set status = 'dismissed', updated_at = now()
      where id = $1 and status = 'open' and problem = coalesce($2, problem) returning 1`;
    const work = async (tx: Transaction): Promise<boolean> =>
      (await tx.query(dismiss, [id, problem ?? null])).length > 0;
    return isUuid(id) && this.audited({ action: 'dismiss', details: { finding: id } }, work);
  }

  /** Dismisses the open findings that match, a batch at a time, and returns how many those were. */
  async dismissFindings(filter: FindingFilter): Promise<number> {
    const parameters = new SqlParameters();
    const dismiss = `update breakwater.finding set status = 'dismissed', updated_at = now() where id = any (array(
      select id from breakwater.finding where ${findingMatches({ ...filter, status: 'open' }, parameters)}
      order by updated_at, id limit ${FINDINGS_AT_ONCE} for update)) returning id as finding`;
    let count = 0;
    let batch: AuditDetails[] = [];
    const work = async (tx: Transaction): Promise<AuditDetails[]> =>
      (batch = await tx.query(dismiss, parameters.values));
    while (await audited(this.#engine.background, { action: 'dismiss' }, work)) count += batch.length;
    return count;
  }

  #release(
    action: AuditedAction & { run: string },
    state: string | undefined,
    condition: string,
    decide: (journal: Journal) => Release,
  ): Promise<boolean> {
    return this.audited(action, async (tx) => {
      const journal = await this.#runs.takeWithin(tx, action.run, ifStateIs(state, condition));
      await journal?.release(decide(journal));
      return journal !== undefined;
    });
  }
}

/** A write that failed binds nothing, so the task may send it again. Its entry stays for the record of its sends. */
function voidUnknownWrites(journal: Journal, now: number): void {
  for (const entry of journal.entries.values()) {
    if (entry.kind !== 'write' || entry.status !== 'started') continue;
    if (!entry.sends) journal.remove(entry.name);
    else
      journal.put({
        ...entry,
        status: 'failed',
        value: encodeLoosely({ reason: 'operator' }),
        updatedAt: now,
      });
  }
}

/** The run is kept for a while, because a deleted task looks as if it had succeeded. */
function discardingTask({ run }: Journal): Release {
  const facts = run.facts as TaskFacts;
  const keepMs = facts.keepMs ?? DISCARDED_KEPT_MS;
  return { ...finishedTaskRelease({ ...facts, keepMs }), status: 'undone' };
}
