import type { Durable } from '../durable/durable.ts';
import type { DurableSettings } from '../durable/durable-settings.ts';
import type { Timing } from '../durable/schedules/timing.ts';
import { lookAhead } from './long-loops.ts';
import { Pacing, type PacingOptions } from './pacing.ts';
import type { Recorder } from './recorder.ts';
import type { SimulatedDatabase } from './simulated-database.ts';
import { type StoredRun, UNFINISHED_RUNS } from './stored-run.ts';

/** Timers in memory, such as those of a subscription that polls, get this many. */
const MOST_TIMERS = 2_000;
const MOST_TIMERS_IN_OUTAGE = 300;
const SHORTEST_CRON_MS = 60_000;

export interface BackgroundOptions extends PacingOptions {
  readonly recorder: Recorder;
  readonly database: SimulatedDatabase | undefined;
  readonly durable: () => Durable | undefined;
  readonly workflows: DurableSettings['workflows'];
  readonly timings: readonly Timing[];
}

/** Moves time on from one event to the next, and does the polling of the replica's workers. */
export class Background {
  /** Whether ended runs look for their late writes until they give up, although none is on its way. */
  isThorough = false;
  #workedAt = 0;
  readonly #options: BackgroundOptions;
  /** Schedules begin only once the shortest of their periods passes, so that most histories need just their last tick. */
  readonly #schedulesBeginAt: number;
  #runs: readonly StoredRun[] = [];
  #readAtChange = -1;
  #polledAt = -Infinity;
  #hasSchedules = false;
  #timers = 0;
  #pacing: Pacing;

  constructor(options: BackgroundOptions) {
    this.#options = options;
    this.#pacing = new Pacing(0, options);
    const periods = options.timings.map((timing) =>
      timing.kind === 'cron' ? SHORTEST_CRON_MS : timing.intervalMs,
    );
    this.#schedulesBeginAt = options.recorder.world.now + Math.min(...periods);
  }

  /** When an action, a fault or a run that is no schedule was last at work. */
  get workedAt(): number {
    return Math.max(this.#workedAt, this.#options.recorder.disturbedAt);
  }

  async unfinishedRuns(): Promise<readonly StoredRun[]> {
    const { database } = this.#options;
    if (!database || database.isInUse || database.runChanges === this.#readAtChange) return this.#runs;
    this.#readAtChange = database.runChanges;
    return (this.#runs = await database.query<StoredRun>(UNFINISHED_RUNS, []));
  }

  /** Gives the schedules their runs. Returns false if there is nothing to do. */
  beginSchedules(): boolean {
    const driver = this.#options.durable()?.testDriver;
    if (this.#hasSchedules || !driver?.hasSchedules) return false;
    this.#hasSchedules = true;
    const { world } = this.#options.recorder;
    world.moveTo(world.now);
    void world.enter(() => driver.alignSchedules());
    return true;
  }

  /** While they are held, no schedule ticks, so that the work of their last ticks can come to an end. */
  async holdSchedules(isHeld: boolean): Promise<void> {
    if (!this.#hasSchedules) return;
    await this.#options.database!.query(`update breakwater.run set parked = $1 where kind = 'schedule'`, [
      isHeld,
    ]);
    this.#readAtChange = -1;
  }

  /** `setup` and `check` must get their timers, whatever has used them up before. */
  renewTimers(): void {
    this.#timers = 0;
  }

  /**
   * Starts the next event, and returns false if none comes up to `until`. Without that limit, a schedule ticks only
   * while other work is still to come.
   */
  async advance(until = Infinity): Promise<boolean> {
    const { recorder } = this.#options;
    const { world, disturbedAt } = recorder;
    if (disturbedAt !== this.#pacing.since) {
      this.#pacing = new Pacing(disturbedAt, this.#options);
      this.#timers = 0;
    }
    await this.#lookAhead();
    const runs = (await this.unfinishedRuns()).filter(({ parked, mismatch }) => !parked && !mismatch);
    const schedules = runs.filter(({ kind }) => kind === 'schedule');
    const work = runs.filter(
      (run) => run.kind !== 'schedule' && (this.isThorough || !hasLooked(run, disturbedAt)),
    );
    const firstOf = (some: readonly StoredRun[]): number =>
      some.reduce((first, run) => Math.min(first, this.#pacing.dueAt(run)), Infinity);
    const timerAt = this.#timers < MOST_TIMERS ? world.nextTimerAt : Infinity;
    const workAt = firstOf(work);
    const horizon = Math.min(timerAt, workAt, until);
    if (horizon === Infinity) return false;
    if (horizon > this.#schedulesBeginAt && recorder.isRecording && this.beginSchedules()) return true;

    // A tick that is put off must still come once before the time is up.
    const hasTick = schedules.some(({ wakesAt }) => wakesAt! < until);
    const tickAt = Math.min(firstOf(schedules), hasTick && this.#polledAt < until ? until : Infinity);
    const pollAt = Math.max(Math.min(workAt, tickAt), this.#polledAt + 1);
    if (Math.min(timerAt, pollAt) > until) return false;
    if (timerAt <= pollAt) {
      this.#timers += 1;
      // An action that polls until its work is done would otherwise use up the timers.
      if (this.#timers === MOST_TIMERS_IN_OUTAGE && recorder.outageEndsAt > world.now) recorder.endOutages();
      world.fireNextTimer();
      return true;
    }
    world.moveTo(pollAt);
    if (workAt <= tickAt) this.#workedAt = world.now;
    this.#polledAt = world.now;
    this.#pacing.noteWoken(runs, world.now);
    const isLeftOver = runs.some(
      ({ isReady, isLeased, wakesAt }) => isReady || (isLeased && wakesAt! < world.now),
    );
    void world.enter(() => this.#options.durable()!.testDriver.takeDueRuns(isLeftOver));
    return true;
  }

  async #lookAhead(): Promise<void> {
    const { database, workflows, takeShortCut, isAllowed } = this.#options;
    if (!database || database.isInUse) return;
    for (const run of await this.unfinishedRuns()) {
      if (!this.#pacing.needsLook(run) || isAllowed(run)) continue;
      this.#pacing.noteLook(run, await lookAhead({ database, workflows, takeShortCut }, run.id));
      this.#readAtChange = -1;
    }
  }
}

/** An ended run that still looks for a late write has nothing to find, once it has looked since the last fault. */
function hasLooked({ status, isLeased, problem, updatedAt }: StoredRun, disturbedAt: number): boolean {
  return status !== 'pending' && !isLeased && !problem && updatedAt > disturbedAt;
}
