import type { Assembly } from '../app/assemble.ts';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { UsageError } from '../core/usage-error.ts';
import { Reconciliation } from '../durable/reconciliation/reconciliation.ts';
import { seededRandom } from '../sandbox/seeded-random.ts';
import { Background } from './background.ts';
import { Deployment } from './deployment.ts';
import type { FaultSource } from './faults/fault-source.ts';
import { type ActionStep, type Failure, isAction, type Replay, type WaitStep } from './history.ts';
import type { DoubleWork, FirstChanges } from './judges/idempotency-judge.ts';
import { judgeReplays } from './judges/judge-replays.ts';
import { judgeRuns } from './judges/judge-runs.ts';
import { Recorder } from './recorder.ts';
import { SimulatedApp } from './simulated-app.ts';
import type { Simulation } from './simulation.ts';
import { spell, type StoryEvent } from './story.ts';
import { Hang, World } from './world/world.ts';

export const FIRST_DATE: number = Date.UTC(2028, 0);
const DAY_MS = 86_400_000;
/** How long schedules get to put things right, before a history counts as failed. */
const LAST_CHANCE_MS = 70 * DAY_MS;
/** Work that never lets time pass, such as a task that enqueues itself, is stopped after this many steps. */
const MOST_STEPS_AT_ONCE = 20_000;
const FEW_STEPS_AT_ONCE = 1_000;
/** Work that waits for something outside the world, such as an import, hangs if it hears nothing for this long. */
const REAL_WAIT_MS = 10_000;
const HANGS = 'never ends: it waits for something that never happens, or it loops for ever.';

export interface Plan {
  readonly seed: number;
  readonly steps: readonly (ActionStep | WaitStep)[];
  readonly faults: FaultSource;
  /** The history must go exactly as it would in a new process. See `resetDatabase`. */
  readonly isPristine?: boolean;
  /** Runs that keep waking up are put off, and count as endless, much sooner. A failure proves nothing if the outcome then `hasTakenShortCut`. */
  readonly takesShortCuts?: boolean;
  /** How long the user's code may wait for something that the world can't see. */
  readonly realWaitMs?: number;
}

export interface Outcome extends Replay {
  readonly failure: Failure | undefined;
  readonly hasTakenShortCut: boolean;
  readonly events: readonly StoryEvent[];
  /** Whether one of these fails the history depends on the `firstChanges` of all histories. */
  readonly doubleWork: readonly DoubleWork[];
  readonly firstChanges: FirstChanges;
  /** The names of the actions that have ended without an error. */
  readonly succeeded: readonly string[];
}

export async function runHistory(simulation: Simulation, plan: Plan): Promise<Outcome> {
  const world = new World(
    plan.seed,
    FIRST_DATE + Math.floor(seededRandom(plan.seed, 'date')() * 366 * DAY_MS),
  );
  try {
    return await new HistoryRun(simulation, world, plan).run(plan);
  } finally {
    world.end();
    await world.settle();
  }
}

/** One history from its setup to its verdict. Its methods run outside the world, and start work inside it. */
class HistoryRun {
  readonly #simulation: Simulation;
  readonly #world: World;
  readonly #recorder: Recorder;
  readonly #deployment: Deployment;
  readonly #background: Background;
  readonly #succeeded: string[] = [];
  readonly #realWaitMs: number;
  readonly #takesShortCuts: boolean;
  /** By their `n`, with the replica that was alive when each began. */
  readonly #unfinishedActions = new Map<
    number,
    { action: string; replica: Assembly; ended: Promise<void> }
  >();
  #hasTakenShortCut = false;
  #app!: SimulatedApp;
  /** Actions that start together do so in any order, and only the later ones start "meanwhile". */
  #hasGroupStarted = false;

  constructor(
    simulation: Simulation,
    world: World,
    { takesShortCuts = false, realWaitMs = REAL_WAIT_MS }: Plan,
  ) {
    this.#realWaitMs = realWaitMs;
    this.#takesShortCuts = takesShortCuts;
    this.#simulation = simulation;
    this.#world = world;
    this.#recorder = new Recorder(world);
    this.#deployment = new Deployment(simulation, this.#recorder);
    this.#background = new Background({
      recorder: this.#recorder,
      database: this.#deployment.database,
      durable: () => this.#deployment.replica.durable,
      workflows: simulation.settings.durable.workflows,
      timings: simulation.settings.durable.schedules.map(({ timing }) => timing),
      isAllowed: simulation.isAllowed,
      takeShortCut: () => this.#takeShortCut(),
    });
  }

  async run({ seed, steps, faults, isPristine = false }: Plan): Promise<Outcome> {
    const recorder = this.#recorder;
    await this.#deployment.database?.reset(isPristine);
    await this.#deployment.start();
    this.#app = new SimulatedApp(recorder, this.#deployment);
    await this.#call(() => this.#simulation.scenario.setup?.(this.#app)).catch((error: unknown) => {
      throw error instanceof Hang ? new UsageError(`setup ${HANGS}`) : error;
    });
    await this.#runReadyWork();

    recorder.faults = faults;
    recorder.isRecording = true;
    for (const step of steps) {
      if (!('together' in step)) await this.#finishStep();
      if (recorder.failure) break;
      recorder.steps.push(step);
      if (isAction(step)) this.#startAction(step);
      else await this.#wait(step.wait);
    }
    const failure = await this.#settleAndJudge();
    const { idempotency } = this.#deployment;
    const doubleWork = failure ? [] : await this.#call(() => idempotency.judge(this.#world));
    return {
      seed,
      history: recorder.steps,
      failure,
      hasTakenShortCut: this.#hasTakenShortCut,
      events: recorder.events,
      doubleWork,
      firstChanges: idempotency.firstChanges,
      succeeded: this.#succeeded,
    };
  }

  #startAction({ action, n, together }: ActionStep): void {
    const recorder = this.#recorder;
    const world = this.#world;
    if (!together) this.#hasGroupStarted = false;
    const act = async (): Promise<void> => {
      await world.pause('start', n);
      recorder.disturb();
      recorder.note(0, `${action}(app, ${n}) starts${this.#hasGroupStarted ? ' meanwhile' : ''}`, true);
      this.#hasGroupStarted = true;
      const { promise: ended, resolve: end } = Promise.withResolvers<void>();
      this.#unfinishedActions.set(n, { action, replica: this.#deployment.replica, ended });
      try {
        const result = await this.#simulation.scenario.actions[action]!(this.#app, n);
        if (!(Object(result) as { errors?: unknown }).errors) this.#succeeded.push(action);
      } catch (error) {
        recorder.note(
          n,
          `the action fails with ${error instanceof BreakwaterError ? error.code : firstLine(error)}`,
        );
      }
      this.#unfinishedActions.delete(n);
      end();
    };
    void world.enter(act, n);
  }

  async #finishStep(): Promise<void> {
    await this.#runReadyWork();
    while (this.#app.skipping > 0 && (await this.#advance())) await this.#runReadyWork();
  }

  /** The work that comes due last is started but not run, so that the next action can overlap it. */
  async #wait(ms: number): Promise<void> {
    const until = this.#world.now + ms;
    this.#recorder.note(0, `${spell(ms)} ${spell(ms).endsWith('s') ? 'pass' : 'passes'}`, true);
    await this.#passTime(until);
  }

  async #passTime(until = Infinity): Promise<void> {
    do await this.#runReadyWork();
    while ((await this.#advance(until)) && this.#world.now < until);
    if (until < Infinity) this.#world.moveTo(until);
  }

  async #advance(until?: number): Promise<boolean> {
    return !this.#recorder.failure && this.#background.advance(until);
  }

  async #runReadyWork(): Promise<void> {
    const recorder = this.#recorder;
    for (let steps = 0; !recorder.failure; steps += 1) {
      await this.#world.settle();
      if (this.#deployment.hasCrashed) await this.#deployment.start();
      else if (recorder.failure || !this.#world.step()) return;
      if (
        recorder.isRecording &&
        (steps === MOST_STEPS_AT_ONCE || (steps === FEW_STEPS_AT_ONCE && this.#takeShortCut()))
      )
        recorder.fail(
          'endless work',
          `The work never ends: it has made ${steps} calls and transactions without a pause.`,
        );
    }
  }

  #takeShortCut(): boolean {
    this.#hasTakenShortCut ||= this.#takesShortCuts;
    return this.#takesShortCuts;
  }

  /** Runs the user's `setup` or `check`, or a judge, to its end. */
  #call<T>(work: () => T): Promise<Awaited<T>> {
    const recorder = this.#recorder;
    const wasRecording = recorder.isRecording;
    recorder.isRecording = false;
    this.#world.moveTo(this.#world.now);
    this.#background.renewTimers();
    const running = this.#world.enter(async (): Promise<Awaited<T>> => await work());
    return this.#runUntil(running).finally(() => (recorder.isRecording = wasRecording));
  }

  #runUntil<T>(work: Promise<T>): Promise<T> {
    const recorder = this.#recorder;
    let steps = 0;
    const proceed = async (): Promise<boolean> => {
      if (recorder.failure) throw new Error(recorder.failure.message, { cause: recorder.failure.cause });
      if ((steps += 1) > MOST_STEPS_AT_ONCE) throw new Hang();
      return this.#world.step() || this.#advance();
    };
    return this.#world.until(work, proceed, this.#realWaitMs);
  }

  /**
   * Most histories pass once their work has ended and each schedule has ticked. One that doesn't gets more time, because
   * a schedule may be meant to repair things only after hours or days.
   */
  async #settleAndJudge(): Promise<Failure | undefined> {
    const recorder = this.#recorder;
    const background = this.#background;
    await this.#finishStep();
    // The drawn faults end by themselves, but an action may have injected some of its own.
    void this.#world.enter(() => this.#deployment.replica.sandbox?.heal());
    await this.#passTime();
    // A reconciliation costs many statements, and has little to do in a history that passes without it.
    const { schedules: defined } = this.#simulation.settings.durable;
    const needsTick =
      this.#world.seed % 5 === 0 || defined.some(({ schedule }) => !(schedule instanceof Reconciliation));
    if (!recorder.failure && needsTick && background.beginSchedules()) await this.#runReadyWork();
    const schedules = async (): Promise<number[]> =>
      (await background.unfinishedRuns()).flatMap(({ kind, wakesAt, updatedAt }) =>
        kind === 'schedule' && (updatedAt < background.workedAt || wakesAt! <= this.#world.now)
          ? wakesAt! + 1
          : [],
      );
    await this.#settle(Math.max(this.#world.now, ...(await schedules())));
    recorder.faults = undefined;
    const failure = recorder.failure ?? (await this.#judgeBodies()) ?? (await this.#judgeEnd());
    const mayHeal =
      defined.length > 0 || (await background.unfinishedRuns()).some(({ status }) => status !== 'pending');
    if (!failure || recorder.failure || /^(determinism|hanging) /.test(failure.kind) || !mayHeal)
      return failure;

    const told = recorder.events.length;
    background.isThorough = true;
    await background.holdSchedules(false);
    await this.#settle(this.#world.now + LAST_CHANCE_MS);
    const last = recorder.failure ?? (await this.#judgeEnd());
    if (last?.message === failure.message) recorder.events.length = told;
    return last;
  }

  /** Lets schedules tick up to `until`, and then runs the rest of the work to its end. */
  async #settle(until: number): Promise<void> {
    await this.#passTime(until);
    await this.#runReadyWork();
    if (!this.#recorder.failure) await this.#background.holdSchedules(true);
    await this.#passTime();
  }

  async #judgeBodies(): Promise<Failure | undefined> {
    const { durable, settings } = this.#deployment.replica;
    return (
      durable && this.#call(() => judgeReplays(this.#world, durable.testDriver.engine, settings.durable))
    );
  }

  /** An action need not end if a crash may have killed what it waits for, or if its run is allowed to wait. */
  async #judgeActions(): Promise<Failure | undefined> {
    const recorder = this.#recorder;
    const runs = await this.#background.unfinishedRuns();
    const waiting = runs
      .filter(({ status }) => status === 'pending')
      .map(({ id }) => recorder.runs.get(id)?.action);
    for (const [n, { action, replica, ended }] of this.#unfinishedActions) {
      if (replica !== this.#deployment.replica || waiting.includes(n)) continue;
      try {
        await this.#runUntil(ended);
        await this.#passTime();
      } catch {
        return (
          recorder.failure ?? { kind: `hanging action ${action}`, message: `The action '${action}' ${HANGS}` }
        );
      }
    }
    return recorder.failure;
  }

  async #judgeEnd(): Promise<Failure | undefined> {
    const { scenario, isAllowed } = this.#simulation;
    const failure =
      judgeRuns(await this.#background.unfinishedRuns(), isAllowed) ?? (await this.#judgeActions());
    if (failure) return failure;
    try {
      await this.#call(() => this.#app.heal().then(() => scenario.check?.(this.#app)));
      return undefined;
    } catch (cause) {
      if (cause instanceof Hang) return { kind: 'hanging check', message: `check ${HANGS}` };
      const message = (Object(cause) as { message?: unknown }).message ?? cause;
      return (
        this.#recorder.failure ?? { kind: 'check', message: `check failed: ${String(message).trim()}`, cause }
      );
    }
  }
}

function firstLine(error: unknown): string {
  return `"${String((Object(error) as { message?: unknown }).message ?? error)
    .split('\n', 1)[0]!
    .slice(0, 100)}"`;
}
