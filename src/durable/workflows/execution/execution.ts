import { drained } from '../../../core/drained.ts';
import { UsageError } from '../../../core/usage-error.ts';
import { exposureOf } from '../../failover/exposure.ts';
import { describeFailure, isTransient } from '../../failure.ts';
import { failIfCrashLooping } from '../../runs/crash-loop.ts';
import { inOrder } from '../../runs/journal/entry.ts';
import { ReplayOrder } from '../../runs/journal/replay-order.ts';
import { type CodeMismatch, MismatchError } from '../../runs/mismatch.ts';
import { declining } from '../../runs/queue/declined-runs.ts';
import { laneOf } from '../../runs/queue/lanes.ts';
import { rejectionsReported } from '../../unhandled-rejections.ts';
import type { Workflow } from '../definitions/workflow.ts';
import { reconfirm, type Reconfirmation, reconfirmedEntry } from '../steps/after-loss.ts';
import { CallStep } from '../steps/call-step.ts';
import { ChildStarts } from '../steps/child-starts.ts';
import type { ExecutionContext, Step } from '../steps/step.ts';
import { parseEntryName } from '../storage/step-entry.ts';
import { BodyRunner } from './body-runner.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { type ExecutionExit, exitFor, wakeupsActedOn, park } from './execution-exit.ts';
import { recordFailure } from './execution-phase.ts';
import type { Lingering } from './lingering.ts';
import { MAX_CONCURRENT_STEPS, type Plan, Planner, type Waits } from './planner.ts';
import { replay } from './replay.ts';
import { type ReplayReport, reportOn } from './replay-report.ts';
import type { DescribedPhase } from './run-description.ts';

/** An execution takes this many steps and results without a pause, so a short run never waits for a long one's slice. */
const ROUNDS_WITHOUT_PAUSE = 32;
/** How long a body may await something that isn't a step, such as an import. */
export const FOREIGN_AWAIT_GRACE_MS = 1_000;
const OTHER_CODE_GRACE_MS = 20;
/** A call's outcome waits this long to share the next commit, before it is saved in a commit of its own. */
const SAVE_WITHIN_MS = 50;

const RECONFIRM_AGAIN_MS = 1_000;
/** A dry replay gives up on a body that keeps asking for other steps from timers. */
const MAX_DRY_PAUSES = 30;

export interface ExecutionOptions extends Omit<
  ExecutionContext,
  'replayOrder' | 'childStarts' | 'deliver' | 'add'
> {
  readonly workflow: Workflow;
  readonly isStopping: () => boolean;
  /** Without this, the execution ends as soon as its run has to wait. */
  readonly lingering?: Lingering | undefined;
  /** How many executions in a row have ended while the body was awaiting something other than a step. */
  readonly earlyExits: number;
  /** Called if the body goes on by itself after this execution has ended in order to wait. */
  readonly onEarlyExit?: (() => void) | undefined;
}

/**
 * Takes one leased run of a workflow as far as it can go now. It first replays the journal. Then each round of its
 * loop delivers the results that are ready, asks the planner which steps are needed, and starts those that are due.
 * When no step is running any more, it returns how the run should be released.
 */
export class Execution {
  readonly #options: ExecutionOptions;
  readonly #context: ExecutionContext;
  readonly #changes: ChangeNotifier;
  readonly #body: BodyRunner;
  readonly #planner: Planner;
  readonly #running = new Set<Step>();
  #isPollingWaits = false;
  #onlyTransactions = true;
  #mustStore = false;
  #exitedToWait = false;
  #saveAt = Infinity;
  #rounds = 0;
  /** When the last step or poll ended. */
  #idleSince: number | undefined;

  constructor(options: ExecutionOptions) {
    const { journal, engine } = options;
    const nextPosition = [...journal.entries.values()].reduce(
      (next, { position = -1 }) => Math.max(next, position + 1),
      0,
    );
    this.#options = options;
    this.#changes = new ChangeNotifier(engine.runtime.clock);
    this.#context = {
      ...options,
      replayOrder: new ReplayOrder(nextPosition, this.#changes.notify),
      childStarts: new ChildStarts(options),
      deliver: (entry, original) => this.#body.deliver(entry, original),
      add: (step) => this.#planner.add(step),
    };
    this.#body = new BodyRunner(this.#context, () => {
      this.#changes.notify();
      if (this.#exitedToWait) options.onEarlyExit?.();
      this.#exitedToWait = false;
    });
    this.#planner = new Planner(this.#context, this.#body);
    journal.onChange = this.#changes.notify;
  }

  /**
   * Stores a new run as soon as its first transaction allows, because the caller of `start` can't wait any longer.
   */
  store(): void {
    this.#mustStore = true;
    this.#changes.notify();
  }

  /** Throws only for a new run that failed before it was stored. */
  async run(): Promise<ExecutionExit> {
    const { journal, replayOrder } = this.#context;
    const { earlyExits } = this.#options;
    const watches = [...journal.entries.values()].filter(
      ({ name, status }) => status === 'started' && name.startsWith('late '),
    );
    if (journal.run.status !== 'pending' && watches.length === 0)
      return { release: { seenWakeups: wakeupsActedOn(journal) } };
    try {
      failIfCrashLooping(journal.run);
      const waitForBody = (): Promise<boolean> =>
        this.#waitForBody(this.#suspectsOtherCode ? OTHER_CODE_GRACE_MS : undefined);
      const mismatch = (await this.#replay(waitForBody)) ?? this.#body.patches.unasked();
      if (mismatch) {
        this.#body.patches.forget();
        return this.#decline(mismatch);
      }
    } catch (error) {
      return park(journal, error);
    }
    if (earlyExits > 1) this.#body.misuse ??= foreignAwaitError();
    const interruption = await this.#reconfirmCalls();
    if (interruption) return interruption;
    for (const { name } of watches) this.#planner.resumeWatch(parseEntryName(name)!.step);

    for (;;) {
      while (this.#canDeliver) {
        replayOrder.handOver();
        await this.#afterDelivery();
      }
      const pause = this.#pauseForOthers();
      if (pause) await pause;
      // A result may have become ready during the pause.
      if (pause && this.#canDeliver) continue;
      this.#changes.reset();
      const plan = this.#planner.plan();
      this.#describe(plan.phase);
      this.#applyPlan(plan);
      this.#idleSince = this.#isBusy ? undefined : (this.#idleSince ?? plan.now);
      if (this.#isBusy) await this.#changes.wait(this.#nextTime(plan) - plan.now);
      else if (this.#changes.hasChanged) continue;
      else if (this.#lingersUntil(plan) > plan.now) await this.#linger(plan);
      else {
        const exit = await this.#exit(plan);
        if (exit) return exit;
      }
    }
  }

  /** Does only the replay with which `run` begins. `onPause` is called if it has to wait for the body. Never rejects. */
  async dryReplay(onPause: () => void): Promise<ReplayReport> {
    let pauses = 0;
    const waitForBody = async (): Promise<boolean> => {
      if (this.#suspectsOtherCode || pauses === MAX_DRY_PAUSES) return false;
      pauses += 1;
      onPause();
      return this.#waitForBody();
    };
    try {
      const mismatch = await this.#replay(waitForBody);
      if (mismatch) return { mismatch, isProvisional: this.#exitedToWait };
      return reportOn(this.#body, this.#planner, this.#context.engine.time.now());
    } catch (error) {
      return { fault: describeFailure(error) };
    }
  }

  /**
   * A body that awaits one step while the journal has another is almost certainly other code, so its replay isn't worth a
   * long wait. If the body does go on later, `onEarlyExit` causes a patient replay.
   */
  get #suspectsOtherCode(): boolean {
    return this.#options.earlyExits === 0 && this.#body.awaited !== undefined;
  }

  async #replay(waitForBody: () => Promise<boolean>): Promise<CodeMismatch | undefined> {
    const { journal, engine, workflow } = this.#options;
    const afterDelivery = (): Promise<void> => this.#afterDelivery();
    const parts = { workflow, journal, body: this.#body, planner: this.#planner, waitForBody, afterDelivery };
    const mismatch = await replay(parts, () => engine.time.now());
    this.#exitedToWait = mismatch?.cause === 'steps' && this.#suspectsOtherCode;
    return mismatch;
  }

  /** A pause comes only after the body has done all that it can, so it never changes what the body sees. */
  #afterDelivery(): Promise<void> {
    return this.#pauseForOthers() ?? drained();
  }

  /** Steps and replays may await nothing but promises, which would keep the process from all its other work. */
  #pauseForOthers(): Promise<void> | undefined {
    this.#rounds += 1;
    return this.#rounds > ROUNDS_WITHOUT_PAUSE ? this.#context.engine.slice.pause() : undefined;
  }

  /** A run that has to retry a step doesn't linger, because its lane decides when the next try may come. */
  #lingersUntil({ wait, needed }: Plan): number {
    const { journal, lingering, isStopping } = this.#options;
    if (!lingering || !wait || needed.length > 0 || journal.stoppedBy || isStopping()) return -Infinity;
    return this.#idleSince! + lingering.msFor(journal);
  }

  /** The journal is saved first, so a crash loses no more than it would after a release. */
  #linger(plan: Plan): Promise<void> {
    const { journal, engine, lingering } = this.#options;
    const until = Math.min(this.#lingersUntil(plan), this.#nextTime(plan));
    return lingering!.during(async () => {
      await journal.save().catch((error: Error) => journal.stop(error));
      await this.#changes.wait(until - engine.time.now());
    });
  }

  #decline(mismatch: CodeMismatch): ExecutionExit {
    return { release: declining(this.#context.journal, mismatch, this.#context.engine.replicas) };
  }

  /** Checks the run's finished calls once after each failover or restore. Returns undefined if the run can go on. */
  async #reconfirmCalls(): Promise<ExecutionExit | undefined> {
    const { engine, journal } = this.#context;
    const loss = exposureOf(engine.losses, journal.run)?.storedBefore.at(-1);
    if (!loss || journal.entries.has(reconfirmedEntry(loss))) return undefined;
    const { phase, isIrreversible, isRetracing, now } = this.#planner.plan();
    // A run that is only late may yet turn out to have finished.
    const willBeUndone =
      phase.kind === 'undoing' || (phase.kind === 'aborting' && (journal.cancelled || !isRetracing));
    if (isIrreversible || journal.run.status !== 'pending' || willBeUndone) return undefined;
    const calls = inOrder(journal.entries.values()).flatMap(({ name, status, intent, updatedAt }) => {
      const step = this.#body.stepOf(name);
      const isFinished = status === 'done' && intent !== undefined && updatedAt < loss.noticedAt;
      return isFinished && step instanceof CallStep && step.options.confirm !== undefined ? step : [];
    });
    if (calls.length === 0) return undefined;

    const lane = laneOf(journal.run.queue!, 'reconfirm');
    let found: Reconfirmation;
    try {
      found = await reconfirm(calls, loss, now);
    } catch (error) {
      if (!isTransient(error)) return park(journal, error);
      return {
        release: { problem: describeFailure(error), retry: { lane, delayMs: RECONFIRM_AGAIN_MS } },
        blocked: true,
      };
    }
    if (found.kind === 'tooSoon')
      return { release: { retry: { lane, delayMs: found.delayMs }, seenWakeups: journal.wakeups } };
    journal.put({ name: reconfirmedEntry(loss), status: 'done', startedAt: now, updatedAt: now });
    if (found.kind === 'undone') recordFailure(this.#context, found.failure);
    return found.kind === 'unclear' ? park(journal, undefined, undefined, found.problem) : undefined;
  }

  /** Returns undefined if the loop must go round again, because the body has gone on or has been found at fault. */
  async #exit(plan: Plan): Promise<ExecutionExit | undefined> {
    const { journal, isStopping, earlyExits } = this.#options;
    if (journal.stoppedBy instanceof MismatchError) return this.#decline(journal.stoppedBy.mismatch);
    this.#throwToCallerIfFailed(plan);
    if (plan.phase.kind === 'returned' || plan.phase.kind === 'returnedEarly') {
      // The body's last code may have left a failure unhandled, or have handled one.
      await rejectionsReported();
      if (this.#planner.phase(plan.now).kind !== plan.phase.kind) return undefined;
    }
    const exit = exitFor(journal, plan, isStopping(), this.#options.workflow.retentionMs);
    if (exit?.release.status === 'undone') this.#describe({ ...plan.phase, kind: 'undone' });
    const waits = plan.phase.kind === 'forward' && !journal.stoppedBy && !exit?.release.parked;
    if (waits && (!exit || earlyExits > 0) && (await this.#waitForBody())) return undefined;
    if (!exit) this.#body.misuse ??= foreignAwaitError();
    else this.#exitedToWait = waits;
    // A finished child is replayed if its parent is undone, and its patches must then answer as they did.
    const mayBeReopened = plan.phase.kind === 'returned' && journal.run.parent !== null;
    if (!exit || (plan.phase.kind !== 'forward' && !mayBeReopened)) return exit;
    return { ...exit, release: { ...exit.release, moreFacts: { received: this.#body.deliveries } } };
  }

  /** This comes only after the replay, which passes through earlier lines. An ended run keeps its last one. */
  #describe(phase: DescribedPhase): void {
    const { journal } = this.#context;
    if (journal.run.status === 'pending') journal.description = this.#body.description.during(phase);
  }

  get #isBusy(): boolean {
    return this.#running.size > 0 || this.#isPollingWaits;
  }

  /**
   * True while nothing is stored and only transactions have been tried. A failure then leaves nothing behind, so
   * `start` can simply throw it.
   */
  get #canFailToCaller(): boolean {
    return this.#onlyTransactions && !this.#context.journal.exists;
  }

  /** The body receives results only while the run is going forward, or is retracing its steps after a loss. */
  get #canDeliver(): boolean {
    const { replayOrder, journal, engine } = this.#context;
    if (!replayOrder.isReady || journal.stoppedBy) return false;
    const now = engine.time.now();
    const phase = this.#planner.phase(now);
    return phase.kind === 'forward' || this.#planner.isRetracing(phase, now);
  }

  /** Interrupts the steps that the plan no longer needs, and starts those that are due. */
  #applyPlan(plan: Plan): void {
    const { phase, needed } = plan;
    for (const step of [...needed, ...this.#running]) step.mayGoForward = phase.kind === 'forward';
    const kept = new Set(phase.kind === 'aborting' && !plan.isRetracing ? [] : needed);
    for (const step of this.#running) if (!kept.has(step)) step.interrupt();
    if (this.#context.journal.stoppedBy) return;
    if (this.#mayStart(plan)) {
      this.#startDue(plan);
      if (phase.kind === 'aborting' && this.#mayBeginUndo(plan)) {
        recordFailure(this.#context, phase.failure);
        this.#changes.notify();
      }
    }
    this.#saveIfDue(plan.now);
  }

  #mayStart({ needed }: Plan): boolean {
    if (this.#canFailToCaller) return !needed.some(({ pause }) => pause);
    return !this.#options.isStopping() && !needed.some(({ pause }) => pause?.kind === 'park');
  }

  /** Undoing begins only once every forward step is settled, so that the list of what to undo is complete. */
  #mayBeginUndo({ needed }: Plan): boolean {
    if (this.#canFailToCaller && this.#body.ending) return false;
    return !this.#isBusy && !needed.some(({ direction }) => direction === 'run');
  }

  #startDue(plan: Plan): void {
    for (const step of plan.needed) {
      if (this.#running.size >= MAX_CONCURRENT_STEPS) break;
      if (step.retryAt <= plan.now && !this.#running.has(step)) void this.#try(step);
    }
    const waits = this.#isPollingWaits ? [] : this.#planner.waitsToPoll(plan);
    if (waits.length > 0) void this.#pollWaits(waits);
  }

  async #try(step: Step): Promise<void> {
    this.#onlyTransactions &&= step.kind === 'transaction';
    this.#running.add(step);
    await step.try();
    this.#running.delete(step);
    this.#planner.afterTry(step);
    if (step.isSettled && step.kind === 'call')
      this.#saveAt = Math.min(this.#saveAt, this.#context.engine.time.now() + SAVE_WITHIN_MS);
    this.#changes.notify();
  }

  async #pollWaits(groups: readonly Waits[]): Promise<void> {
    this.#onlyTransactions = false;
    this.#isPollingWaits = true;
    for (const waits of groups) await waits.poll().catch((error: Error) => this.#context.journal.stop(error));
    this.#isPollingWaits = false;
    this.#changes.notify();
  }

  #saveIfDue(now: number): void {
    const { journal } = this.#context;
    if (now < this.#saveAt && !(this.#mustStore && !this.#canFailToCaller)) return;
    this.#saveAt = Infinity;
    this.#mustStore = false;
    journal.save().catch((error: Error) => !journal.exists && journal.stop(error));
  }

  /** The next time at which the loop must wake up by itself. Whatever was due at the plan's time has been started. */
  #nextTime({ needed, timerAt, now }: Plan): number {
    if (this.#context.journal.stoppedBy) return Infinity;
    const times = [...needed.map(({ retryAt }) => retryAt), timerAt, this.#saveAt];
    return times.reduce((first, time) => (time > now ? Math.min(first, time) : first), Infinity);
  }

  /** Gives a body that awaits something other than a step time to go on. Returns false if nothing happened. */
  async #waitForBody(graceMs = FOREIGN_AWAIT_GRACE_MS): Promise<boolean> {
    this.#changes.reset();
    await this.#changes.wait(graceMs);
    await drained();
    return this.#changes.hasChanged;
  }

  #throwToCallerIfFailed({ phase, needed }: Plan): void {
    const { journal } = this.#context;
    if (journal.stoppedBy && !journal.exists) throw journal.stoppedBy;
    if (!this.#canFailToCaller) return;
    const failure =
      needed.find(({ pause }) => pause)?.pause ?? (phase.kind === 'faulted' ? phase : this.#body.ending);
    if (failure && 'error' in failure) throw this.#body.sourceOf(failure.error)?.original ?? failure.error;
  }
}

function foreignAwaitError(): UsageError {
  return new UsageError(
    "A workflow's body awaits something that isn't one of its steps. Wait with run.sleep(), and do work in run.step().",
  );
}
