import { exposureOf, lossOfProgress } from '../../failover/exposure.ts';
import { reasonOf } from '../../failure.ts';
import { decodeError } from '../../storage/stored-error.ts';
import type { CallStep } from '../steps/call-step.ts';
import { LateWriteWatch } from '../steps/call-undo.ts';
import type { ExecutionContext, Step } from '../steps/step.ts';
import { WaitStep } from '../steps/wait-step.ts';
import { entryName, isPastNoReturn } from '../storage/step-entry.ts';
import type { BodyRunner } from './body-runner.ts';
import { type ExecutionPhase, phaseOf, undoStepsOf } from './execution-phase.ts';
import { OpenWaits } from './open-waits.ts';

/** What a run has to do at one moment. */
export interface Plan {
  readonly now: number;
  readonly phase: ExecutionPhase;
  /** The steps that this phase still needs, except for sleeps and signal waits. */
  readonly needed: readonly Step[];
  /** The first open sleep or signal wait. */
  readonly wait: Step | undefined;
  /** When a sleep, a timeout or a deadline is next due. */
  readonly timerAt: number;
  readonly isIrreversible: boolean;
  /** See `Planner.isRetracing`. */
  readonly isRetracing: boolean;
}

/** Tracks the open steps, and works out which of them the run's phase needs. It starts none itself. */
export class Planner {
  readonly waits: OpenWaits;
  readonly #context: ExecutionContext;
  readonly #body: BodyRunner;
  readonly #open = new Set<Step>();
  readonly #pointsOfNoReturn: Step[] = [];
  #undos: Step[][] | undefined;

  constructor(context: ExecutionContext, body: BodyRunner) {
    this.waits = new OpenWaits(context);
    this.#context = context;
    this.#body = body;
  }

  get isIrreversible(): boolean {
    return this.#pointsOfNoReturn.some(({ entry }) => entry?.status === 'done');
  }

  add(step: Step): void {
    if (step.pointOfNoReturn || isPastNoReturn(step.entry)) this.#pointsOfNoReturn.push(step);
    if (step instanceof WaitStep) this.waits.add(step);
    else if (!step.isSettled) this.#open.add(step);
  }

  removeIfSettled(step: Step): void {
    if (step.isSettled) this.#open.delete(step);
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
      (this.#firstOpen ?? this.#body.unfinished ?? this.waits.first ?? this.#body.latest)?.name ?? '';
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
    const callDeadlines = needed.map((step) => (step.deadlineAt > now ? step.deadlineAt : Infinity));
    return {
      now,
      phase,
      isIrreversible,
      isRetracing,
      needed,
      wait: isForward ? this.waits.first : undefined,
      timerAt: isForward ? Math.min(this.waits.dueAt, deadlineAt, ...callDeadlines) : Infinity,
    };
  }

  get #firstOpen(): Step | undefined {
    for (const step of this.#open) if (step.direction === 'run') return step;
    return undefined;
  }

  /** Undos run one group at a time, and only after the forward steps have been settled. */
  #neededSteps(phase: ExecutionPhase, isRetracing: boolean): Step[] {
    // Code that has changed since the run ended may ask for further steps.
    const hasEnded = this.#context.journal.run.status !== 'pending';
    const needed = [...this.#open].filter((step) =>
      hasEnded ? step.direction === 'late' : isNeeded(step, phase) || (isRetracing && onlyReads(step)),
    );
    if (phase.kind !== 'undoing' || needed.some(({ direction }) => direction === 'run')) return needed;
    this.#undos ??= undoStepsOf(this.#body, phase.failure);
    const undos = this.#undos;
    while (undos.at(-1)?.every(({ isSettled }) => isSettled)) undos.pop();
    return [...needed, ...(undos.at(-1) ?? []).filter(({ isSettled }) => !isSettled)];
  }
}

function isNeeded(step: Step, { kind }: ExecutionPhase): boolean {
  if (step.direction === 'late' || kind === 'forward') return true;
  return kind === 'returned' ? step.outlivesBody : kind !== 'faulted' && step.mustSettle;
}

/** A read that has failed is given up, as it must not hold up a cancel. */
function onlyReads({ kind, pointOfNoReturn, pause }: Step): boolean {
  return kind === 'step' && !pointOfNoReturn && pause === undefined;
}
