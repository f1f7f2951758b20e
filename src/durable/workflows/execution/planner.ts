import { exposureOf, lossOfProgress } from '../../failover/exposure.ts';
import { reasonOf } from '../../failure.ts';
import { decodeError } from '../../storage/stored-error.ts';
import type { CallStep } from '../steps/call-step.ts';
import { LateWriteWatch } from '../steps/call-undo.ts';
import type { ExecutionContext, Step } from '../steps/step.ts';
import { WaitStep } from '../steps/wait-step.ts';
import { entryName, isPastNoReturn } from '../storage/step-entry.ts';
import { AwaitedChildren } from './awaited-children.ts';
import type { BodyRunner } from './body-runner.ts';
import { type ExecutionPhase, phaseOf, undoStepsOf } from './execution-phase.ts';
import { OpenWaits } from './open-waits.ts';

export const MAX_CONCURRENT_STEPS = 100;

/** What a run has to do at one moment. */
export interface Plan {
  readonly now: number;
  readonly phase: ExecutionPhase;
  /**
   * The steps that this phase needs next, except for those that wait for a child, a time or a signal. Of the steps that are
   * not paused, it has only as many as may run at once.
   */
  readonly needed: readonly Step[];
  /** The first step that waits for a child, a time or a signal. */
  readonly wait: Step | undefined;
  /** When a sleep, a timeout or a deadline is next due. */
  readonly timerAt: number;
  readonly isIrreversible: boolean;
  /** See `Planner.isRetracing`. */
  readonly isRetracing: boolean;
}

/** A group of waiting steps that finds out together which of them can go on. */
export interface Waits {
  needsPoll(now: number): boolean;
  poll(): Promise<void>;
}

/**
 * Tracks the open steps, and works out which of them the run's phase needs. It starts none itself. A plan is made after
 * every change, so it looks at no step that is still queued or only waits.
 */
export class Planner {
  readonly #context: ExecutionContext;
  readonly #body: BodyRunner;
  readonly #waits: OpenWaits;
  readonly #children: AwaitedChildren;
  /** The steps for which there has been no room in a plan so far. */
  readonly #queued = new Set<Step>();
  readonly #open = new Set<Step>();
  readonly #pointsOfNoReturn: Step[] = [];
  #undos: Step[][] | undefined;

  constructor(context: ExecutionContext, body: BodyRunner) {
    this.#waits = new OpenWaits(context);
    this.#children = new AwaitedChildren(context, (step) => this.#queued.add(step));
    this.#context = context;
    this.#body = body;
  }

  get isIrreversible(): boolean {
    return this.#pointsOfNoReturn.some(({ entry }) => entry?.status === 'done');
  }

  add(step: Step): void {
    if (step.pointOfNoReturn || isPastNoReturn(step.entry)) this.#pointsOfNoReturn.push(step);
    if (step instanceof WaitStep) this.#waits.add(step);
    else if (!step.isSettled) (step.direction === 'late' ? this.#open : this.#queued).add(step);
  }

  afterTry(step: Step): void {
    const child = step.pause?.kind === 'child' ? step.pause.id : undefined;
    if (step.isSettled || child) this.#open.delete(step);
    if (child) this.#children.add(child, step);
  }

  waitsToPoll({ phase, wait, now }: Plan): Waits[] {
    if (!wait) return [];
    const groups: Waits[] = phase.kind === 'forward' ? [this.#children, this.#waits] : [this.#children];
    return groups.filter((waits) => waits.needsPoll(now));
  }

  /** Resumes the watch for a call's write that was undone without ever being found. */
  resumeWatch(name: string): void {
    const call = this.#body.stepOf(entryName('run', name)) as CallStep;
    const { status, value, failing } = call.entry!;
    const error = failing ?? (status === 'failed' ? value : undefined);
    const reason = error ? reasonOf(decodeError(error)) : 'unconfirmed';
    const watch = new LateWriteWatch(this.#context, call, { step: name, reason });
    watch.skipsNextDelay = this.#context.skipWaits.watch;
    this.#open.add(watch);
  }

  phase(now: number): ExecutionPhase {
    // A write that was settled after a cancel is no longer open, but the body has not got past it.
    const waitingAt = (): string =>
      (this.#firstOpen ?? this.#body.unfinished ?? this.#waits.first ?? this.#body.latest)?.name ?? '';
    const situation = { now, isIrreversible: this.isIrreversible, waitingAt };
    return phaseOf(this.#context.journal, this.#body, situation);
  }

  /**
   * A run that is stopped by a cancel or its deadline may have made further calls that the database has forgotten. So
   * before it is undone, its body goes on for as long as that takes only reads and look-ups, which finds those calls.
   */
  isRetracing(phase: ExecutionPhase, now: number): boolean {
    if (phase.kind !== 'aborting' || this.#body.ending) return false;
    const { engine, journal } = this.#context;
    return lossOfProgress(exposureOf(engine.losses, journal.run), journal, now) !== undefined;
  }

  plan(): Plan {
    const { engine, journal } = this.#context;
    const now = engine.time.now();
    const phase = this.phase(now);
    const isIrreversible = this.isIrreversible;
    const isForward = phase.kind === 'forward';
    const deadlineAt = isIrreversible ? Infinity : (journal.run.deadlineAt ?? Infinity);
    const isRetracing = this.isRetracing(phase, now);
    const needed = this.#neededSteps(phase, isRetracing);
    const child = this.#children.first;
    const callDeadlines = needed.map((step) => (step.deadlineAt > now ? step.deadlineAt : Infinity));
    return {
      now,
      phase,
      isIrreversible,
      isRetracing,
      needed,
      wait: isForward ? (child ?? this.#waits.first) : phase.kind === 'undoing' ? child : undefined,
      timerAt: isForward ? Math.min(this.#waits.dueAt, deadlineAt, ...callDeadlines) : Infinity,
    };
  }

  get #firstOpen(): Step | undefined {
    return this.#body.steps.find((step) => !step.isSettled && !(step instanceof WaitStep));
  }

  /** Undos run one group at a time, and only after the forward steps have been settled. */
  #neededSteps(phase: ExecutionPhase, isRetracing: boolean): Step[] {
    // Code that has changed since the run ended may ask for further steps.
    const hasEnded = this.#context.journal.run.status !== 'pending';
    const isWanted = (step: Step): boolean =>
      step.direction !== 'run' || (!hasEnded && (isNeeded(step, phase) || (isRetracing && onlyReads(step))));
    const needed = this.#select(isWanted);
    if (phase.kind !== 'undoing' || needed.some(({ direction }) => direction !== 'late')) return needed;
    if (!this.#undos) {
      this.#undos = undoStepsOf(this.#body, phase.failure);
      this.#children.clear();
      for (const step of this.#open) if (step.direction === 'run') this.#open.delete(step);
    }
    if (this.#children.first) return needed;
    while (this.#queued.size === 0 && this.#undos.length > 0)
      for (const undo of this.#undos.pop()!) this.add(undo);
    return this.#select(isWanted);
  }

  /** The open steps that are wanted. Queued steps are opened until enough of those could run. */
  #select(isWanted: (step: Step) => boolean): Step[] {
    const wanted = [...this.#open].filter(isWanted);
    let runnable = wanted.filter(({ pause, direction }) => !pause && direction !== 'late').length;
    for (const step of this.#queued) {
      if (runnable >= MAX_CONCURRENT_STEPS) break;
      this.#queued.delete(step);
      this.#open.add(step);
      if (!isWanted(step)) continue;
      wanted.push(step);
      runnable += 1;
    }
    return wanted;
  }
}

function isNeeded(step: Step, { kind }: ExecutionPhase): boolean {
  if (kind === 'forward') return true;
  return kind === 'returned' ? step.outlivesBody : kind !== 'faulted' && step.mustSettle;
}

/** A read that has failed is given up, as it must not hold up a cancel. */
function onlyReads({ kind, pointOfNoReturn, pause }: Step): boolean {
  return kind === 'step' && !pointOfNoReturn && pause === undefined;
}
