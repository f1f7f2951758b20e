import { reasonOf } from '../failure.ts';
import { decodeError } from '../storage/stored-error.ts';
import type { Body } from './body.ts';
import type { CallStep } from './call-step.ts';
import { LateWatch } from './call-undo.ts';
import { type Course, courseOf, undosOf } from './course.ts';
import type { Stage, Step } from './step.ts';
import { entryName } from './step-entry.ts';
import { Wait, Waits } from './waits.ts';

/** What a run has to do at one moment. */
export interface Plan {
  readonly now: number;
  readonly course: Course;
  /** The steps that this course still needs, but for sleeps and signals. */
  readonly wanted: readonly Step[];
  /** The first of the sleeps and signals that it waits for. */
  readonly wait: Step | undefined;
  /** When a sleep, a timeout or a deadline is next due. */
  readonly timerAt: number;
  readonly isIrreversible: boolean;
}

/** Knows which steps are open, and which of them the run's course needs. It starts none. */
export class Agenda {
  readonly waits: Waits;
  readonly #stage: Stage;
  readonly #body: Body;
  readonly #open = new Set<Step>();
  readonly #pointsOfNoReturn: Step[] = [];
  #undos: Step[] | undefined;

  constructor(stage: Stage, body: Body) {
    this.waits = new Waits(stage);
    this.#stage = stage;
    this.#body = body;
  }

  add(step: Step): void {
    if (step.pointOfNoReturn) this.#pointsOfNoReturn.push(step);
    if (step instanceof Wait) this.waits.add(step);
    else if (!step.isSettled) this.#open.add(step);
  }

  removeIfSettled(step: Step): void {
    if (step.isSettled) this.#open.delete(step);
  }

  /** Goes on looking for the write of this call, which was undone without being found. */
  resumeWatch(name: string): void {
    const call = this.#body.stepOf(entryName('run', name)) as CallStep;
    const { status, value, failing } = call.entry!;
    const error = failing ?? (status === 'failed' ? value : undefined);
    const reason = error ? reasonOf(decodeError(error)) : 'unconfirmed';
    const watch = new LateWatch(this.#stage, call, { step: name, reason });
    watch.looksAtOnce = this.#stage.impatient.watch;
    this.#open.add(watch);
  }

  course(now: number): Course {
    const waitingAt = this.#firstOpen ?? this.waits.first ?? this.#body.latest;
    const situation = { now, isIrreversible: this.#isIrreversible, waitingAt: waitingAt?.name ?? '' };
    return courseOf(this.#stage.journal, this.#body, situation);
  }

  plan(): Plan {
    const { engine, journal } = this.#stage;
    const now = engine.time.now();
    const [course, isIrreversible] = [this.course(now), this.#isIrreversible];
    const goesOn = course.kind === 'onwards';
    const deadlineAt = isIrreversible ? Infinity : (journal.run.deadlineAt ?? Infinity);
    const wanted = this.#wanted(course);
    const callDeadlines = wanted.map((step) => (step.deadlineAt > now ? step.deadlineAt : Infinity));
    return {
      now,
      course,
      isIrreversible,
      wanted,
      wait: goesOn ? this.waits.first : undefined,
      timerAt: goesOn ? Math.min(this.waits.dueAt, deadlineAt, ...callDeadlines) : Infinity,
    };
  }

  get #isIrreversible(): boolean {
    return this.#pointsOfNoReturn.some(({ entry }) => entry?.status === 'done');
  }

  get #firstOpen(): Step | undefined {
    for (const step of this.#open) if (step.direction === 'run') return step;
    return undefined;
  }

  #wanted(course: Course): Step[] {
    const wanted = [...this.#open].filter((step) => isNeeded(step, course));
    if (course.kind !== 'undoing' || wanted.some(({ direction }) => direction === 'run')) return wanted;
    const undos = (this.#undos ??= undosOf(this.#body, course.failure));
    while (undos.at(-1)?.isSettled) undos.pop();
    return [...wanted, ...undos.slice(-1)];
  }
}

function isNeeded(step: Step, { kind }: Course): boolean {
  if (step.direction === 'late' || kind === 'onwards') return true;
  return kind === 'returned' ? step.outlivesBody : kind !== 'stuck' && step.mustBeSettled;
}
