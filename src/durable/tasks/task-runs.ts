import type { Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { MAIN_SECTION } from '../effects/effect-entry.ts';
import { COMMITTED_NOTICE, runAsSingleStep, type AttemptFailure } from '../effects/run-as-single-step.ts';
import { isTransient, backoffMs, retryAfterMs } from '../failure.ts';
import type { EngineContext } from '../engine-context.ts';
import { reportFailure } from '../background/in-background.ts';
import { failIfCrashLooping } from '../runs/crash-loop.ts';
import { schemaMismatch } from '../runs/mismatch.ts';
import { declining } from '../runs/queue/declined-runs.ts';
import type { Delivery, QueueConsumer } from '../runs/queue/consumer.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { IS_BACKLOG, laneOf, queueOf } from '../runs/queue/lanes.ts';
import { originOfNewRun } from '../runs/origin.ts';
import { newRunId, type Release, withDefaults } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { tenancyOf } from '../runs/tenancy.ts';
import { decode, encodeLoosely } from '../storage/stored-value.ts';
import { orderingKeyOf } from '../runs/queue/ordering-keys.ts';
import { needsTurn, takeTurn } from '../runs/queue/take-turn.ts';
import { withSignal } from '../with-signal.ts';
import type { Task, TaskContext, TaskInbox } from './task.ts';

const POSTPONE_MS = 1_000;
/** Nothing waits for a finished task that has no ordering key, so its release waits this long to share a commit. */
const RELEASE_WITHIN_MS = 20;

export const DISCARDED_KEPT_MS = 7 * 86_400_000;

/** What a task stores in its run's `facts`. The keys are part of the stored format. */
export interface TaskFacts {
  /** The number of the running attempt, or else of the next one, from 1. */
  readonly attempt: number;
  /**
   * Set when an operator retries a task that failed after its commit. Any other task that has made its commit is
   * done.
   */
  readonly failedAfterCommit?: boolean;
  /** How long the finished run is kept, so that a repeat with the same id is dropped. */
  readonly keepMs?: number | undefined;
}

/** A finished task is deleted, unless its id must be remembered. */
export function finishedTaskRelease({ keepMs }: TaskFacts): Release {
  return keepMs === undefined ? { forget: 'run' } : { status: 'done', forget: 'entries', keepMs };
}

/**
 * This entry stores a dead letter's problem before `onExhausted` runs, so that a crash there doesn't run the task
 * again.
 */
export const EXHAUSTED_ENTRY = 'exhausted';

interface AttemptResult {
  readonly outcome: 'done' | 'retrying' | 'postponed' | 'dead';
  readonly error?: unknown;
}

/** Enqueues and executes the runs of one task: attempts, retries and dead letters. */
export class TaskRuns implements TaskInbox, QueueConsumer {
  readonly queue: string;
  readonly concurrency: number;
  readonly laneConcurrency: number;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #task: Task;
  #alarm = false;

  constructor(engine: EngineContext, runs: RunStore, task: Task) {
    this.queue = queueOf('task', task.name);
    this.concurrency = this.laneConcurrency = task.concurrency;
    this.#engine = engine;
    this.#runs = runs;
    this.#task = task;
  }

  enqueue(tx: Transaction, payload: unknown, delayMs: number): string {
    const { time } = this.#engine;
    const { name, handlers, schema } = this.#task;
    const tenancy = tenancyOf(tx);
    const { value, text, given } = schema.check(payload, this.#runs.hasClient(tx));
    const draft = withDefaults<TaskFacts>({
      ...newRunId(time.now()),
      ...tenancy,
      kind: 'task',
      name,
      queue: this.queue,
      orderingKey: orderingKeyOf(
        ['task', name, tenancy.tenant],
        handlers.key?.(value),
        `The key of task '${name}'`,
      ),
      input: text,
      given,
      facts: {
        attempt: 1,
        origin: originOfNewRun(tx, this.#runs.leases),
        ...this.#runs.newFacts(false),
        dueAt: delayMs > 0 ? time.now() + delayMs : undefined,
      },
    });
    const run = this.#runs.derivedFrom(tx, draft);
    this.#runs.enqueue(tx, run, { wakeAfterMs: delayMs });
    return run.id;
  }

  async perform({ journal, lagMs }: Delivery, freeSlot?: () => void): Promise<'blocked' | undefined> {
    const { clock, events } = this.#engine.runtime;
    const taskJournal = journal as Journal<TaskFacts>;
    const { id, facts } = taskJournal.run;
    if (taskJournal.run.status !== 'pending') return journal.release({}).then(() => undefined);
    const waiting = needsTurn(journal) && (await takeTurn(this.#engine.background, journal));
    if (waiting) return journal.release(waiting).then(() => undefined);
    const mismatch = schemaMismatch(this.#task.schema.problemWithStored(journal.run.input));
    if (mismatch)
      return journal.release(declining(journal, mismatch, this.#engine.replicas)).then(() => undefined);
    const began = clock.now();
    const { outcome, error } = await this.#attempt(taskJournal, freeSlot);
    const durationMs = clock.now() - began;
    events.emit('task.finished', {
      task: this.#task.name,
      id,
      outcome,
      attempt: facts.attempt,
      lagMs,
      durationMs,
      error,
    });
    return outcome === 'postponed' ? 'blocked' : undefined;
  }

  async checkBacklog(): Promise<void> {
    const { name: task, backlogAlarm: threshold } = this.#task;
    const excess = await this.#engine.background.query(
      `select from breakwater.run where name = $1 and ${IS_BACKLOG} offset $2 limit 1`,
      [task, threshold],
    );
    const alarm = excess.length > 0;
    if (alarm !== this.#alarm) this.#engine.runtime.events.emit('task.backlog', { task, alarm, threshold });
    this.#alarm = alarm;
  }

  async #attempt(journal: Journal<TaskFacts>, freeSlot?: () => void): Promise<AttemptResult> {
    const { handlers, retry, idempotent } = this.#task;
    const { facts } = journal.run;
    const exhausted = journal.entries.get(EXHAUSTED_ENTRY);
    if (exhausted) return this.#deadLetter(journal, decode(exhausted.value!));
    if (facts.failedAfterCommit && !idempotent)
      return this.#deadLetter(
        journal,
        `${COMMITTED_NOTICE} If it is safe to run from its start, set \`idempotent: true\` and retry it.`,
      );

    const failure = await this.#call(journal, MAIN_SECTION, idempotent, (payload, context) => {
      failIfCrashLooping(journal.run);
      return handlers.run(payload, context);
    });
    if (!failure) {
      freeSlot?.();
      const isUrgent = !freeSlot || journal.run.orderingKey !== null;
      await journal.release(finishedTaskRelease(facts), isUrgent ? undefined : RELEASE_WITHIN_MS);
      return { outcome: 'done' };
    }

    const { error, unknownWrites, isFinal, problem } = failure;
    const isRetryable = !isFinal && isTransient(error) && !unknownWrites.isFinal(error);
    // A postponed task uses up no attempt, because the failure isn't its own: a breaker or bulkhead rejected its
    // call, or the journal stopped on a commit with an unknown outcome or on a lost lease.
    const isPostponed =
      (!isFinal && journal.stoppedBy !== undefined) ||
      (isRetryable && unknownWrites.wasRejectedLocally(error));
    if (!isPostponed && !(isRetryable && facts.attempt < retry.attempts))
      return this.#deadLetter(journal, problem, error);

    const pauseMs = isPostponed
      ? POSTPONE_MS
      : backoffMs(facts.attempt, retry.delayMs, retry.maxDelayMs, this.#engine.runtime.random());
    // Retry-After is only a guess at when an outage ends, so it counts for no more than `maxDelay`.
    const delayMs = Math.ceil(Math.max(pauseMs, Math.min(retryAfterMs(error) ?? 0, retry.maxDelayMs)));
    await journal.release({
      facts: { ...facts, attempt: facts.attempt + (isPostponed ? 0 : 1) },
      problem,
      retry: { lane: laneOf(this.queue, unknownWrites.waitsFor(error)), delayMs },
    });
    return { outcome: isPostponed ? 'postponed' : 'retrying', error };
  }

  async #deadLetter(
    journal: Journal<TaskFacts>,
    problem: string,
    error: unknown = new UsageError(problem),
  ): Promise<AttemptResult> {
    const { runtime, time } = this.#engine;
    const { name: task, handlers } = this.#task;
    const { id, facts } = journal.run;
    if (handlers.onExhausted) {
      const now = time.now();
      journal.put({
        name: EXHAUSTED_ENTRY,
        status: 'done',
        value: encodeLoosely(problem),
        startedAt: now,
        updatedAt: now,
      });
      // A failed save can be ignored, because the entry stays buffered and is stored with the handler's first effect.
      await journal.save().catch(() => {});
      const failure = journal.stoppedBy
        ? undefined
        : await this.#call(journal, 'onExhausted', false, (payload, context) =>
            handlers.onExhausted!(payload, Object.assign(context, { error })),
          );
      // A stopped journal lets `onExhausted` have no effect, so the run's next owner calls it.
      if (journal.stoppedBy) {
        await journal.release({ problem, retry: { lane: laneOf(this.queue, ''), delayMs: POSTPONE_MS } });
        return { outcome: 'postponed', error };
      }
      if (failure) reportFailure(runtime, `onExhausted of ${task}`, failure.error);
    }
    journal.remove(EXHAUSTED_ENTRY);
    await journal.release({ parked: true, problem });
    runtime.events.emit('task.deadLettered', { task, id, attempts: facts.attempt, error });
    return { outcome: 'dead', error };
  }

  #call(
    journal: Journal<TaskFacts>,
    section: string,
    idempotent: boolean,
    handler: (payload: unknown, context: TaskContext) => unknown,
  ): Promise<AttemptFailure | undefined> {
    const { runtime } = this.#engine;
    const { name, timeoutMs } = this.#task;
    const {
      id,
      input,
      facts: { attempt, trace },
    } = journal.run;
    const span = { kind: 'consumer', parent: trace, attributes: { 'task.id': id, attempt } } as const;
    const run = ({ cancellation }: Scope, db: Db): Promise<unknown> =>
      runtime.tracer.span(`task ${name}`, span, async () =>
        handler(decode(input), withSignal({ id, attempt, db }, cancellation)),
      );
    return runAsSingleStep(this.#engine, journal, { section, timeoutMs, idempotent, run });
  }
}
