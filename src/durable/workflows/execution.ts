import { drained } from '../../core/drained.ts';
import { UsageError } from '../../core/usage-error.ts';
import { exposureOf } from '../failover/exposure.ts';
import { describeFailure, isTransient } from '../failure.ts';
import { inOrder } from '../runs/journal/entry.ts';
import { laneOf } from '../runs/queue/lanes.ts';
import { failIfCrashLooping } from '../runs/crash-loop.ts';
import { ReplayOrder } from '../runs/journal/replay-order.ts';
import { rejectionsReported } from '../unhandled-rejections.ts';
import { reconfirm, type Reconfirmation, reconfirmedEntry } from './after-loss.ts';
import { Agenda, type Plan } from './agenda.ts';
import { Alarm } from './alarm.ts';
import { Body } from './body.ts';
import { CallStep } from './call-step.ts';
import { recordFailure } from './course.ts';
import { type Leave, leaveFor, wakeupsActedOn, park } from './leave.ts';
import { replay } from './replay.ts';
import type { Stage, Step } from './step.ts';
import { parseEntryName } from './step-entry.ts';
import type { Workflow } from './workflow.ts';

const MOST_AT_ONCE = 100;
/** How long a body may await something that isn't a step, such as an import. */
const STRAGGLE_MS = 1_000;
/** A call's outcome waits this long for the next commit to take it along. */
const SAVE_WITHIN_MS = 50;

const RECONFIRM_AGAIN_MS = 1_000;

export interface Parts extends Omit<Stage, 'turns' | 'handOver' | 'add'> {
  readonly workflow: Workflow;
  readonly isStopping: () => boolean;
  /** How many executions in a row were left while their body was awaiting something other than a step. */
  readonly leftTooSoon: number;
}

/**
 * Takes a held run of a workflow as far as it can go now. After the replay, each round hands the body the results
 * that are ready, asks the agenda for a plan, and starts what that needs. Once nothing is running, it leaves.
 */
export class Execution {
  /** Hears that the body has gone on by itself, after the run was left to wait. */
  onLeftTooSoon: (() => void) | undefined;
  readonly #parts: Parts;
  readonly #stage: Stage;
  readonly #alarm: Alarm;
  readonly #body: Body;
  readonly #agenda: Agenda;
  readonly #running = new Set<Step>();
  #isLooking = false;
  #onlyTransactions = true;
  #mustStore = false;
  #isLeftWaiting = false;
  #saveAt = Infinity;

  constructor(parts: Parts) {
    const { journal, engine } = parts;
    const first = [...journal.entries.values()].reduce(
      (next, { position = -1 }) => Math.max(next, position + 1),
      0,
    );
    this.#parts = parts;
    this.#alarm = new Alarm(engine.runtime.clock);
    this.#stage = {
      ...parts,
      turns: new ReplayOrder(first, this.#alarm.ring),
      handOver: (entry, original) => this.#body.handOver(entry, original),
      add: (step) => this.#agenda.add(step),
    };
    this.#body = new Body(this.#stage, () => {
      this.#alarm.ring();
      if (this.#isLeftWaiting) this.onLeftTooSoon?.();
      this.#isLeftWaiting = false;
    });
    if (parts.leftTooSoon > 1) this.#body.misuse = awaitsOtherThings();
    this.#agenda = new Agenda(this.#stage, this.#body);
    journal.onChange = this.#alarm.ring;
  }

  /** Has a new run stored as soon as its first transaction allows, because its starter can't wait any longer. */
  store(): void {
    this.#mustStore = true;
    this.#alarm.ring();
  }

  /** Throws only for a new run that has failed before it was stored. */
  async run(): Promise<Leave> {
    const { journal, turns } = this.#stage;
    const watches = [...journal.entries.values()].filter(
      ({ name, status }) => status === 'started' && name.startsWith('late '),
    );
    if (journal.run.status !== 'pending' && watches.length === 0)
      return { release: { seenWakeups: wakeupsActedOn(journal) } };
    try {
      failIfCrashLooping(journal.run);
      this.#body.start(this.#parts.workflow);
      await replay(this.#body, () => this.#straggle());
    } catch (error) {
      return park(journal, error);
    }
    const interruption = await this.#reconfirmCalls();
    if (interruption) return interruption;
    for (const { name } of watches) this.#agenda.resumeWatch(parseEntryName(name)!.step);

    for (;;) {
      while (this.#canHandOver) {
        turns.handOver();
        await drained();
      }
      this.#alarm.reset();
      const plan = this.#agenda.plan();
      this.#follow(plan);
      if (this.#isBusy) await this.#alarm.sleep(this.#nextTime(plan) - plan.now);
      else if (!this.#alarm.hasRung) {
        const leave = await this.#leave(plan);
        if (leave) return leave;
      }
    }
  }

  /** After a failover or a restore, and once for each. Undefined if the run can go on. */
  async #reconfirmCalls(): Promise<Leave | undefined> {
    const { engine, journal } = this.#stage;
    const { loss, wasStored } = exposureOf(engine.losses, journal.run) ?? {};
    if (!loss || !wasStored || journal.entries.has(reconfirmedEntry(loss))) return undefined;
    const { course, isIrreversible, now } = this.#agenda.plan();
    if (
      isIrreversible ||
      journal.run.status !== 'pending' ||
      course.kind === 'turning' ||
      course.kind === 'undoing'
    )
      return undefined;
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
    if (found.kind === 'undone') recordFailure(this.#stage, found.failure);
    return found.kind === 'unclear' ? park(journal, undefined, undefined, found.problem) : undefined;
  }

  /** Undefined if the body turns out to have more to say. */
  async #leave(plan: Plan): Promise<Leave | undefined> {
    const { journal, isStopping, leftTooSoon } = this.#parts;
    this.#throwIfRefused(plan);
    if (plan.course.kind === 'returned' || plan.course.kind === 'returnedEarly') {
      // The body's last code may have left a failure unhandled, or have handled one.
      await rejectionsReported();
      if (this.#agenda.course(plan.now).kind !== plan.course.kind) return undefined;
    }
    const leave = leaveFor(journal, plan, isStopping());
    const waits = plan.course.kind === 'onwards' && !journal.stoppedBy && !leave?.release.parked;
    if (waits && (!leave || leftTooSoon > 0) && (await this.#straggle())) return undefined;
    if (!leave) this.#body.misuse ??= awaitsOtherThings();
    else this.#isLeftWaiting = waits;
    return leave;
  }

  get #isBusy(): boolean {
    return this.#running.size > 0 || this.#isLooking;
  }

  /** Nothing is stored, and only transactions have been tried, so a failure can still be the starter's to throw. */
  get #isRefusable(): boolean {
    return this.#onlyTransactions && !this.#stage.journal.exists;
  }

  /** The body gets results only for as long as it goes onwards. */
  get #canHandOver(): boolean {
    const { turns, journal, engine } = this.#stage;
    return turns.isReady && !journal.stoppedBy && this.#agenda.course(engine.time.now()).kind === 'onwards';
  }

  #follow(plan: Plan): void {
    const { course, wanted } = plan;
    for (const step of [...wanted, ...this.#running]) step.isWanted = course.kind === 'onwards';
    const needed = new Set(course.kind === 'turning' ? [] : wanted);
    for (const step of this.#running) if (!needed.has(step)) step.interrupt();
    if (this.#stage.journal.stoppedBy) return;
    if (this.#mayStart(plan)) {
      this.#startDue(plan);
      if (course.kind === 'turning' && this.#mayTurnBack(plan)) {
        recordFailure(this.#stage, course.failure);
        this.#alarm.ring();
      }
    }
    this.#saveIfDue(plan.now);
  }

  #mayStart({ wanted }: Plan): boolean {
    if (this.#isRefusable) return !wanted.some(({ pause }) => pause);
    return !this.#parts.isStopping() && !wanted.some(({ pause }) => pause?.kind === 'park');
  }

  #mayTurnBack({ wanted }: Plan): boolean {
    if (this.#isRefusable && this.#body.ending) return false;
    return !this.#isBusy && !wanted.some(({ direction }) => direction === 'run');
  }

  #startDue({ wanted, wait, now }: Plan): void {
    const { wakeups } = this.#stage.journal;
    for (const step of wanted) {
      if (this.#running.size >= MOST_AT_ONCE) break;
      const isDue = step.pause?.kind === 'wakeup' ? wakeups > step.seenWakeups : step.retryAt <= now;
      if (isDue && !this.#running.has(step)) void this.#try(step);
    }
    if (wait && !this.#isLooking && this.#agenda.waits.mustLook(now)) void this.#look();
  }

  async #try(step: Step): Promise<void> {
    this.#onlyTransactions &&= step.kind === 'transaction';
    this.#running.add(step);
    await step.try();
    this.#running.delete(step);
    this.#agenda.removeIfSettled(step);
    if (step.isSettled && step.kind === 'call')
      this.#saveAt = Math.min(this.#saveAt, this.#stage.engine.time.now() + SAVE_WITHIN_MS);
    this.#alarm.ring();
  }

  async #look(): Promise<void> {
    this.#onlyTransactions = false;
    this.#isLooking = true;
    await this.#agenda.waits.look().catch((error: Error) => this.#stage.journal.stop(error));
    this.#isLooking = false;
    this.#alarm.ring();
  }

  #saveIfDue(now: number): void {
    const { journal } = this.#stage;
    if (now < this.#saveAt && !(this.#mustStore && !this.#isRefusable)) return;
    this.#saveAt = Infinity;
    this.#mustStore = false;
    journal.save().catch((error: Error) => !journal.exists && journal.stop(error));
  }

  /** When there is something to do, if nothing else happens. What was due at the plan's time has been seen to. */
  #nextTime({ wanted, timerAt, now }: Plan): number {
    if (this.#stage.journal.stoppedBy) return Infinity;
    const times = [...wanted.map(({ retryAt }) => retryAt), timerAt, this.#saveAt];
    return times.reduce((first, time) => (time > now ? Math.min(first, time) : first), Infinity);
  }

  /** False if the body has done nothing for too long. */
  async #straggle(): Promise<boolean> {
    this.#alarm.reset();
    await this.#alarm.sleep(STRAGGLE_MS);
    await drained();
    return this.#alarm.hasRung;
  }

  #throwIfRefused({ course, wanted }: Plan): void {
    const { journal } = this.#stage;
    if (journal.stoppedBy && !journal.exists) throw journal.stoppedBy;
    if (!this.#isRefusable) return;
    const failure =
      wanted.find(({ pause }) => pause)?.pause ?? (course.kind === 'stuck' ? course : this.#body.ending);
    if (failure && 'error' in failure) throw this.#body.sourceOf(failure.error)?.original ?? failure.error;
  }
}

function awaitsOtherThings(): UsageError {
  return new UsageError(
    "A workflow's body awaits something that isn't one of its steps. Wait with run.sleep(), and do work in run.step().",
  );
}
