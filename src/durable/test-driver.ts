import { sleep } from '../core/clock.ts';
import { UsageError } from '../core/usage-error.ts';
import { CLEAN_UP } from './clean-up.ts';
import type { EngineContext } from './engine-context.ts';
import { inBackground } from './background/in-background.ts';
import type { Delivery, QueueConsumer } from './runs/queue/consumer.ts';
import type { Journal } from './runs/journal/journal.ts';
import { queueOfLane } from './runs/queue/lanes.ts';
import { keyWaitLaneOf, WAITS_FOR_KEY } from './runs/queue/ordering-keys.ts';
import type { Run } from './runs/run.ts';
import type { RunStore } from './runs/run-store.ts';
import { LeaseLost } from './runs/journal/lease.ts';
import type { ScheduleRuns } from './schedules/schedule-runs.ts';
import type { WorkflowRuns } from './workflows/workflow-runs.ts';

const MAX_ROUNDS = 20_000;
const WAIT_FOR_ACTIVE_MS = 1_000;

export interface RecoveryOptions {
  /** As if each step's `giveUpAfter` had passed: a plain write that is still not found is undone. */
  readonly giveUp?: boolean;
}

/** How one pass of a scenario ended. `point` counts from 1, and is 0 for the pass without a crash. */
export interface CrashEnding<Ending> {
  readonly point: number;
  readonly ending: Ending;
}

const followsSkippedTime = (queue: string | null): boolean =>
  queue !== null && !queue.startsWith('run/schedule/');
const isRetryLane = (name: string): boolean => name !== queueOfLane(name);

/** Lets a test do the workers' job on demand: run what is waiting, skip time, and simulate crashes. */
export class TestDriver {
  readonly engine: EngineContext;
  readonly #runs: RunStore;
  readonly #workflows: WorkflowRuns;
  readonly #schedules: ReadonlyMap<string, ScheduleRuns>;
  readonly #crashes: Promise<void>[] = [];

  constructor(
    engine: EngineContext,
    runs: RunStore,
    workflows: WorkflowRuns,
    schedules: ReadonlyMap<string, ScheduleRuns>,
  ) {
    this.engine = engine;
    this.#runs = runs;
    this.#workflows = workflows;
    this.#schedules = schedules;
  }

  get hasSchedules(): boolean {
    return this.#applicationSchedules.length > 0;
  }

  /** Starts the real workers, but not their polling, for which a simulation calls `takeDueRuns` when there is work. */
  startWorkers(onNewRun: (run: Run) => void): void {
    this.#runs.onNewRun = onNewRun;
    this.#runs.dispatcher.startWorkers();
  }

  /** With `poll`, it also finds runs that are ready already, abandoned or signalled. */
  takeDueRuns(poll: boolean): Promise<void> {
    const { dispatcher } = this.#runs;
    return inBackground(this.engine.runtime, 'polling', async () => {
      await dispatcher.scheduler.runOnce();
      if (poll) await dispatcher.poll();
    });
  }

  alignSchedules(): Promise<void> {
    return inBackground(this.engine.runtime, 'upkeep', async () => {
      for (const schedule of this.#applicationSchedules) await schedule.align();
    });
  }

  /** The run with this id, if this replica is executing it. */
  runningRun(id: string): Run | undefined {
    return this.#runs.leases.of(id)?.run;
  }

  async runTasks(queues: readonly string[]): Promise<number> {
    const isWanted = (queue: string): boolean => queues.includes(queue);
    // A task that had to wait for its key gets its attempt in a later round, once those before it have ended.
    const waited = await this.engine.background.query<{ id: string }>(
      `select id from breakwater.run where queue = any ($1::text[]) and ${WAITS_FOR_KEY}`,
      [queues],
    );
    const waiting = new Set(waited.map(({ id }) => id));
    let attempts = 0;
    for (let isFirstRound = true; ; isFirstRound = false) {
      let hasAdvanced = isFirstRound;
      for (const { run, released } of await this.#runOnce(isWanted, () => isFirstRound)) {
        if ((await released)?.retry?.lane === keyWaitLaneOf(run.queue!)) waiting.add(run.id);
        else {
          attempts += 1;
          if (waiting.delete(run.id)) hasAdvanced = true;
        }
      }
      if (waiting.size === 0 || !hasAdvanced) return attempts;
    }
  }

  /** Tries each step that waits for a retry once, due or not. A sleeping workflow goes on sleeping. */
  async recoverWorkflows({ giveUp = false }: RecoveryOptions = {}): Promise<number> {
    const perform = (delivery: Delivery): Promise<unknown> =>
      this.#workflows.perform(delivery, { giveUp, watch: true });
    const journals = await this.#runOnce((queue) => queue.startsWith('run/workflow/'), isRetryLane, perform);
    return journals.filter(({ run }) => run.status === 'pending').length;
  }

  /** Moves the engine's time forwards, and stops to run each workflow or task that comes due on the way. */
  async skipTime(ms: number): Promise<void> {
    // The time that the work itself takes doesn't count, so three sleeps of a day end within three days.
    let leftMs = Math.ceil(ms);
    let sinceTimerMs = 0;
    const slow = new Set<Journal>();
    for (let round = 0; round < MAX_ROUNDS; round += 1) {
      // A run that is released during this round may be due again without the round having seen it.
      const othersWereActive = this.#activeJournals(slow).length > 0;
      const ran = await this.#runOnce(followsSkippedTime, () => false);
      if (ran.length > 0 || (await this.#letOthersFinish(slow)) || othersWereActive) continue;
      if (leftMs <= 0) return;
      const { timerMs, retryMs } = await this.#nextDue();
      // Retries are spaced ever further apart. Otherwise, skipping a day of an outage would take as many tries as a
      // real day.
      const nextTryMs = Math.max(retryMs ?? Infinity, sinceTimerMs / 4);
      const stepMs = Math.ceil(Math.min(leftMs, timerMs ?? Infinity, nextTryMs));
      await this.#skip(stepMs);
      leftMs -= stepMs;
      if (leftMs <= 0) slow.clear();
      sinceTimerMs = stepMs >= (timerMs ?? Infinity) ? 0 : sinceTimerMs + stepMs;
    }
    throw new UsageError(
      `Workflows or tasks were still due after ${MAX_ROUNDS} rounds. Skip less time at once.`,
    );
  }

  /**
   * Runs `scenario` once for each crash point: the moment before or after a commit of a workflow's or a task's
   * journal.
   */
  async crashAtEveryPoint<Ending>(
    scenario: (point: number) => Promise<Ending>,
  ): Promise<CrashEnding<Ending>[]> {
    const endings: CrashEnding<Ending>[] = [];
    try {
      for (let point = 0; ; point += 1) {
        let passed = 0;
        this.#runs.onCommitPoint = (journal) => {
          const isPoint = journal.exists && journal.run.kind !== 'request' && !journal.stoppedBy;
          if (!isPoint) return;
          passed += 1;
          if (passed === point) this.#crash(journal);
        };
        const ending = await scenario(point);
        if (passed < point) return endings;
        endings.push({ point, ending });
      }
    } finally {
      this.#runs.onCommitPoint = undefined;
    }
  }

  /**
   * Waits briefly for the runs that a worker or a request is executing, and returns false if there are none. Runs
   * that outlast the wait are added to `slow`, and aren't waited for again.
   */
  async #letOthersFinish(slow: Set<Journal>): Promise<boolean> {
    const { clock } = this.engine.runtime;
    if (this.#activeJournals(slow).length === 0) return false;
    for (
      const until = clock.now() + WAIT_FOR_ACTIVE_MS;
      this.#activeJournals(slow).length > 0 && clock.now() < until;
    )
      await sleep(clock, 5);
    for (const journal of this.#activeJournals(slow)) slow.add(journal);
    return true;
  }

  /** The clean-up is left out, because it would delete finished runs that a test may still ask for. */
  get #applicationSchedules(): ScheduleRuns[] {
    return [...this.#schedules.values()].filter(({ schedule }) => schedule.name !== CLEAN_UP);
  }

  #activeJournals(slow: ReadonlySet<Journal>): Journal[] {
    return this.#runs.leases.all.filter(
      (each) => each.exists && followsSkippedTime(each.run.queue) && !slow.has(each),
    );
  }

  /** Expires the run's lease, and changes the lease's id so that a heartbeat under way can't renew it. */
  #crash(journal: Journal): void {
    const { runtime, background } = this.engine;
    const expire = `update breakwater.run set lease = gen_random_uuid(), leased_until = '-infinity' where id = $1 and lease = $2`;
    journal.abandon(new LeaseLost());
    this.#crashes.push(
      inBackground(runtime, 'crash', () => background.query(expire, [journal.run.id, journal.lease])),
    );
  }

  async #runOnce(
    wanted: (queue: string) => boolean,
    includeNotDue: (lane: string) => boolean,
    perform?: (delivery: Delivery, consumer: QueueConsumer) => Promise<unknown>,
  ): Promise<Journal[]> {
    await Promise.all(this.#crashes.splice(0));
    return this.#runs.dispatcher.runOnce(wanted, includeNotDue, perform);
  }

  async #nextDue(): Promise<{ timerMs: number | null; retryMs: number | null }> {
    const first = (time: string): string =>
      `extract(epoch from min(${time}) filter (where ${time} > now()) - now())::float8 * 1000`;
    const [next] = await this.engine.background.query<{ timerMs: number | null; retryMs: number | null }>(
      `select ${first('case when lane = queue then due_at else timer_at end')} as "timerMs",
         ${first('case when lane <> queue then due_at end')} as "retryMs"
       from breakwater.run where due_at is not null and kind <> 'schedule' and not parked`,
    );
    return next!;
  }

  async #skip(ms: number): Promise<void> {
    const earlier = (time: string): string => `${time} = ${time} - $1 * interval '1 ms'`;
    await this.engine.background.query(
      `update breakwater.run set ${['due_at', 'timer_at', 'expires_at'].map(earlier).join(', ')}
       where kind <> 'schedule' and coalesce(due_at, expires_at) is not null`,
      [ms],
    );
    this.engine.time.skip(ms);
    for (const journal of this.#runs.leases.all) journal.onChange?.();
  }
}
