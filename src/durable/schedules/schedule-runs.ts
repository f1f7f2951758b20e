import type { Scope } from '../../core/scope.ts';
import type { TraceCarrier } from '../../core/tracer.ts';
import { MAIN_SECTION } from '../effects/effect-entry.ts';
import { runAsSingleStep, type AttemptFailure } from '../effects/run-as-single-step.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { EngineContext } from '../engine-context.ts';
import { epochMs } from '../storage/sql.ts';
import { failIfCrashLooping } from '../runs/crash-loop.ts';
import type { Delivery, QueueConsumer } from '../runs/queue/consumer.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { queueOf } from '../runs/queue/lanes.ts';
import { newRunId, type Run, type RunFacts, withDefaults } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import type { Schedule } from './schedule.ts';
import { describeTiming, type ScheduleHistory, nextRunAt, type Timing } from './timing.ts';
import { derivedId } from '../storage/digest.ts';

const EARLIER_RUNS_KEPT = 9;

/**
 * What a schedule stores in its run's `facts`. `timing` describes the settings from which the next due time was
 * computed.
 */
export type ScheduleFacts = ScheduleHistory & { readonly timing: string };

export interface ScheduleState {
  readonly facts: ScheduleFacts;
  readonly running: boolean;
  readonly dueAt: number | null;
}

export function runOfSchedule(name: string, facts: ScheduleFacts & RunFacts): Run<ScheduleFacts> {
  const queue = queueOf('schedule', name);
  const { createdAt } = facts;
  return withDefaults({
    id: derivedId(queue),
    kind: 'schedule',
    name,
    queue,
    input: '',
    facts,
    createdAt,
  });
}

/** A schedule is one run that never ends, so it can't overlap itself. Each tick starts with an empty journal. */
export class ScheduleRuns implements QueueConsumer {
  readonly schedule: Schedule;
  readonly timing: Timing;
  readonly queue: string;
  /** The id of the schedule's run, which is the same in all replicas. */
  readonly id: string;
  readonly concurrency = 1;
  readonly laneConcurrency = 1;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  #aligned = false;
  #lastTrace: TraceCarrier | undefined;

  constructor(engine: EngineContext, runs: RunStore, schedule: Schedule, timing: Timing) {
    this.schedule = schedule;
    this.timing = timing;
    this.queue = queueOf('schedule', schedule.name);
    this.#engine = engine;
    this.#runs = runs;
    this.id = runOfSchedule(schedule.name, this.#factsOf({ createdAt: 0 })).id;
  }

  /**
   * Creates the schedule's run, or reschedules one that was timed by other settings. After its first call, a replica
   * only moves the run earlier, so that replicas which disagree during a deployment can't postpone it for ever.
   */
  async align(): Promise<void> {
    const { background, time } = this.#engine;
    const state = await this.current();
    const facts = this.#factsOf(state?.facts ?? { createdAt: time.now() });
    const dueAt = nextRunAt(this.timing, facts);
    if (!state) {
      const run = runOfSchedule(this.schedule.name, { ...facts, dueAt, losses: this.#engine.losses.losses });
      await background.unitOfWork((tx) => this.#runs.enqueue(tx, run, { wakeAt: dueAt }));
    } else if (state.facts.timing !== facts.timing && (!this.#aligned || dueAt < (state.dueAt ?? 0))) {
      const journal = await this.#runs.take<ScheduleFacts>(this.id, { where: 'interruptions = 0' }, true);
      if (journal) await this.#releaseUntilNextTick(journal, journal.run.facts);
    }
    this.#aligned = true;
  }

  async current(): Promise<ScheduleState | undefined> {
    const [state] = await this.#engine.background.query<ScheduleState>(
      `select facts, lease is not null as running, ${epochMs('due_at')} as "dueAt" from breakwater.run where id = $1`,
      [this.id],
    );
    return state;
  }

  /**
   * Makes the next tick due now. Returns false while one is running, or if the last didn't begin at `lastRunAt` (0
   * for never).
   */
  async trigger(tx: Transaction, lastRunAt?: number): Promise<boolean> {
    const where = `id = $1 and lease is null
      and ($2::float8 is null or coalesce(floor((facts->'lastRun'->>'startedAt')::float8), 0) = $2)`;
    // After a failover, the old `dueAt` would say that this tick can't have begun.
    const set = `facts = facts - 'dueAt',`;
    return (
      (await this.#runs.dispatcher.wakeWithin(tx, { set, where, parameters: [this.id, lastRunAt ?? null] })) >
      0
    );
  }

  /** Makes the next tick due now. If one is running, the next follows it at once. */
  async runAtOnce(): Promise<void> {
    await this.align();
    await this.#runs.dispatcher.wake({ where: 'id = $1', parameters: [this.id] });
  }

  /** Calls the schedule's function here and now, as a tick with a journal of its own, and throws what it throws. */
  async runOnce(): Promise<void> {
    const { createdAt, id } = newRunId(this.#engine.time.now());
    // The run has no queue, so that no replica takes it over.
    const run = {
      ...runOfSchedule(this.schedule.name, {
        ...this.#factsOf({ createdAt }),
        losses: this.#engine.losses.losses,
      }),
      id,
      queue: null,
    };
    const journal = this.#runs.begin(run, true);
    const failure = await this.#tick(journal);
    await journal.save();
    await journal.release({ forget: 'run' });
    if (failure) throw failure.error;
  }

  async perform({ journal }: Delivery): Promise<undefined> {
    const { time } = this.#engine;
    const scheduleJournal = journal as Journal<ScheduleFacts>;
    const startedAt = time.now();
    const failure = await this.#tick(scheduleJournal);
    // The tick's last commit has an unknown outcome. Repeating the tick reads the journal again, and so finds out.
    if (journal.stoppedBy && !failure?.isFinal)
      return journal.release({ wakeAfterMs: 1_000 }).then(() => undefined);
    // The clock is corrected first, because one that was slightly behind would schedule the same tick again.
    await time.read(this.#engine.reserved).catch(() => {});
    const lastRun = { startedAt, endedAt: time.now(), problem: failure?.problem };
    const { createdAt, lastRun: before, earlierRuns: older = [] } = scheduleJournal.run.facts;
    const earlierRuns = before && [before, ...older].slice(0, EARLIER_RUNS_KEPT);
    await this.#releaseUntilNextTick(scheduleJournal, { createdAt, lastRun, earlierRuns });
  }

  #call(scope: Scope): Promise<unknown> {
    const { runtime, db } = this.#engine;
    const { name, run } = this.schedule;
    return runtime.tracer.span(`schedule ${name}`, { parent: {} }, async () => {
      this.#lastTrace = runtime.tracer.carrier();
      return run({ db, signal: scope.cancellation.signal });
    });
  }

  async #tick(journal: Journal<ScheduleFacts>): Promise<AttemptFailure | undefined> {
    const { clock, events } = this.#engine.runtime;
    const { timeoutMs, idempotent } = this.schedule;
    const { createdAt, lastRun } = journal.run.facts;
    const began = clock.now();
    const failure = await runAsSingleStep(this.#engine, journal, {
      section: MAIN_SECTION,
      // All ticks share one run id, so the end of the previous tick is what makes this tick's upstream keys unique.
      seed: String(lastRun?.endedAt ?? createdAt),
      timeoutMs,
      idempotent,
      run: async (scope) => {
        failIfCrashLooping(journal.run);
        return this.#call(scope);
      },
    });
    events.emit('schedule.finished', {
      schedule: this.schedule.name,
      outcome: failure ? 'failed' : 'done',
      error: failure?.error,
      durationMs: clock.now() - began,
    });
    return failure;
  }

  /**
   * Stores the next due time. After a tick, `history` is new and the journal is cleared. After rescheduling, it is
   * kept.
   */
  #releaseUntilNextTick(journal: Journal<ScheduleFacts>, history: ScheduleHistory): Promise<void> {
    const forget = history === journal.run.facts ? undefined : 'entries';
    const { trace, losses } = forget
      ? { trace: this.#lastTrace, losses: this.#engine.losses.losses }
      : journal.run.facts;
    const dueAt = nextRunAt(this.timing, history);
    return journal.release({
      facts: { ...this.#factsOf(history), trace, losses, dueAt },
      forget,
      wakeAt: dueAt,
      seenWakeups: journal.run.wakeups,
    });
  }

  #factsOf({ createdAt, lastRun, earlierRuns }: ScheduleHistory): ScheduleFacts {
    return { createdAt, lastRun, earlierRuns, timing: describeTiming(this.timing) };
  }
}
