import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { Cancellation } from '../../../core/cancellation.ts';
import type { Scope } from '../../../core/scope.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Db } from '../../../database/db.ts';
import { UpstreamRefusal } from '../../../upstream/upstream-refusal.ts';
import { runWithin } from '../../background/run-within.ts';
import type { EngineContext } from '../../engine-context.ts';
import { describeFailure, isTransient, backoffMs, retryAfterMs } from '../../failure.ts';
import type { StepKind } from '../../runs/journal/entry.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import type { ReplaySlot, ReplayOrder } from '../../runs/journal/replay-order.ts';
import { encodeError, StepFailure } from '../../storage/stored-error.ts';
import { decode, encodeResultLoosely } from '../../storage/stored-value.ts';
import { withSignal } from '../../with-signal.ts';
import type { Failure, StepScope } from '../definitions/step-options.ts';
import { type Direction, entryName, type StepEntry } from '../storage/step-entry.ts';
import type { ChildRuns } from './child-runs.ts';
import type { ChildStarts } from './child-starts.ts';

const FIRST_WAIT_MS = 250;
/**
 * This is short so that runs settle soon after an outage. Workers pause a blocked lane, so a long outage stays cheap.
 */
const MAX_WAIT_MS = 3_000;
const MAX_RETRY_AFTER_MS = 10_000;
/** An error that isn't known to be transient gets this many tries before it counts as permanent. */
const TRIES_BEFORE_PARKING = 5;

export const SKIP_NO_WAITS = { giveUp: false, watch: false };

/** What the steps of one execution share. */
export interface ExecutionContext {
  readonly engine: EngineContext;
  readonly journal: Journal;
  readonly replayOrder: ReplayOrder;
  readonly children: ChildRuns;
  readonly childStarts: ChildStarts;
  readonly db: Db;
  readonly isSaga: boolean;
  /** Names the run in traces, as in `workflow rent`. */
  readonly title: string;
  readonly scope: Pick<Scope, 'id' | 'callerId' | 'background' | 'db'>;
  /** Tests set these to act as if every `giveUpAfter` had passed, or every watch were due. */
  readonly skipWaits: { readonly giveUp: boolean; readonly watch: boolean };
  /** Gives a step's result to the body. `original` is a failure's error before it was encoded. */
  deliver(entry: StepEntry, original?: unknown): void;
  /** Tells the planner about a new step. */
  add(step: Step): void;
}

/**
 * Why a try ended without settling its step: it waits for a child to end, for an operator ('park'), or for a time
 * ('wait'). `entry` names the entry that an operator would act on.
 */
export type Pause = { readonly entry?: string; readonly error?: unknown } & (
  | { readonly kind: 'child'; readonly id: string }
  | { readonly kind: 'park'; readonly problem: string }
  | {
      readonly kind: 'wait';
      /** Undefined if nothing is wrong. */
      readonly problem?: string;
      /** Without this, the delay is an exponential back-off. */
      readonly delayMs?: number;
      /** Something that the step needs is down, for other runs too. */
      readonly blocked?: boolean;
    }
);

/** Ends a try whose result the run no longer needs. */
class Interrupted extends Error {}

/**
 * One step in one direction, in one execution of its run. This class handles retries, timeouts, operators' verdicts
 * and the journal entry. A subclass does the work in `advance`, and says in `undoStep` how that is reversed.
 */
export abstract class Step {
  abstract readonly kind: StepKind;
  readonly name: string;
  readonly direction: Direction;
  readonly entryName: string;
  pause: Pause | undefined;
  retryAt = 0;
  /** The run's wake-up counter at the step's last try. */
  seenWakeups = 0;
  /** The upstream and provider that the step last called. They choose the lane in which the run waits for a retry. */
  target = '';
  pointOfNoReturn = false;
  hasUndo = false;
  hasConfirm = false;
  /** False once the run no longer goes forward. The step may then only settle what it has begun. */
  mayGoForward = true;
  protected readonly context: ExecutionContext;
  #interrupt: (() => void) | undefined;
  #firstTriedAt: number | undefined;

  constructor(context: ExecutionContext, direction: Direction, name: string) {
    this.context = context;
    this.direction = direction;
    this.name = name;
    this.entryName = entryName(direction, name);
  }

  get entry(): StepEntry | undefined {
    return this.context.journal.entries.get(this.entryName);
  }

  get isSettled(): boolean {
    return (this.entry?.status ?? 'started') !== 'started';
  }

  /** Whether the step's write may have been sent. */
  get isInDoubt(): boolean {
    return this.entry?.intent !== undefined;
  }

  /** Whether the step must go on even if the run is about to be undone. */
  get mustSettle(): boolean {
    return this.isInDoubt;
  }

  /** Whether the step goes on after the body has returned without awaiting it. */
  get outlivesBody(): boolean {
    return this.mustSettle;
  }

  /** The time at which the step gives up, if it has not ended by then. */
  get deadlineAt(): number {
    return Infinity;
  }

  /** Makes the step that reverses this one, or returns undefined if there is nothing to reverse. */
  undoStep(_failure: Failure): Step | undefined {
    return undefined;
  }

  /** Makes one try. It never rejects: afterwards the step is settled, or `pause` says why not. */
  async try(): Promise<void> {
    const { engine, journal } = this.context;
    this.seenWakeups = journal.wakeups;
    this.#firstTriedAt ??= engine.time.now();
    let pause: Pause | undefined;
    try {
      pause = await (this.entry?.verdict ? this.followVerdict() : this.advance());
    } catch (error) {
      pause = await this.#afterError(error);
    }
    this.pause = pause && { entry: this.entryName, ...pause };
    if (!pause || pause.kind === 'child') return;
    const waits = (this.entry?.waits ?? 0) + (pause.kind === 'wait' ? 1 : 0);
    // A stopped journal doesn't know whether its last commit happened, so this step's entry must not be overwritten.
    if (pause.problem && !pause.entry && !journal.stoppedBy) this.update({ waits, problem: pause.problem });
    if (pause.kind !== 'wait') return;
    const now = engine.time.now();
    this.retryAt = now + (pause.delayMs ?? this.#backOffMs(waits));
    if (this.deadlineAt > now) this.retryAt = Math.min(this.retryAt, this.deadlineAt);
  }

  /** Stops waiting for a try that has sent nothing. */
  interrupt(): void {
    this.#interrupt?.();
  }

  update(changes: Partial<StepEntry>): void {
    this.context.journal.put(this.entryWith(changes));
  }

  protected get startedAt(): number {
    return this.entry?.startedAt ?? this.#firstTriedAt ?? this.context.engine.time.now();
  }

  /**
   * Takes the step as far as it can go now. It settles the step and returns undefined, or returns why it must pause.
   */
  protected abstract advance(): Promise<Pause | undefined>;

  protected entryWith(changes: Partial<StepEntry>): StepEntry {
    const now = this.context.engine.time.now();
    const { entry } = this;
    const isVoided = entry?.intent && 'intent' in changes && !changes.intent;
    return {
      name: this.entryName,
      status: 'started',
      startedAt: this.startedAt,
      ...entry,
      ...(isVoided && { voidIntent: entry.intent }),
      kind: this.kind,
      pointOfNoReturn: this.pointOfNoReturn || undefined,
      hasUndo: this.hasUndo || undefined,
      hasConfirm: this.hasConfirm || undefined,
      updatedAt: now,
      ...changes,
    };
  }

  protected succeed(value: unknown, changes?: Partial<StepEntry>): Promise<Pause | undefined> | undefined {
    return this.settle({ status: 'done', value: encodeResultLoosely(value), ...changes });
  }

  /** Settles the step with an error that the body will receive. */
  protected fail(error: BreakwaterError): Promise<Pause | undefined> | undefined {
    return this.settle({ status: 'failed', value: encodeError(error, this.name) }, error);
  }

  /** Ends the step, and gives its result the next position in the replay order. */
  protected settle(changes: Partial<StepEntry>, original?: unknown): undefined {
    const slot = this.context.replayOrder.take();
    this.update({
      ...changes,
      position: slot.position,
      awaits: this.kind === 'child' ? this.entry?.awaits : undefined,
    });
    return this.deliverInOrder(slot, original);
  }

  protected deliverInOrder(slot: ReplaySlot, original?: unknown): undefined {
    const entry = this.entry!;
    slot.fill(this.direction === 'run' ? () => this.context.deliver(entry, original) : undefined);
  }

  /**
   * Whether the error is the application's decision, which the body receives. Any other error is retried or parks the
   * run.
   */
  protected isBusinessError(error: unknown): error is BreakwaterError {
    return (
      this.direction === 'run' && error instanceof BreakwaterError && !(error instanceof UpstreamRefusal)
    );
  }

  /**
   * Runs one of the application's functions with a timeout and a trace span. If the run no longer needs the step and
   * `interruptible` returns true, the function is abandoned.
   */
  protected async runUserCode<T>(
    timeoutMs: number,
    work: (scope: StepScope) => Promise<T> | T,
    {
      journal: stepJournal,
      interruptible,
    }: { journal?: Scope['journal']; interruptible?: () => boolean } = {},
  ): Promise<T> {
    const { engine, journal, db, title, scope } = this.context;
    const { name, reference, facts } = journal.run;
    const cancellation = new Cancellation();
    const stopListening = journal.lost.onCancel((reason) => cancellation.cancel(reason));
    const interrupted = Promise.withResolvers<never>();
    const interrupt = (): void => {
      if (!interruptible) return;
      const reason = new Interrupted('The run no longer needs this step.');
      if (interruptible()) interrupted.reject(reason);
      const isSettling = this.entry?.dueAt !== undefined || (this.mustSettle && !this.isInDoubt);
      if (!isSettling) cancellation.cancel(reason);
    };
    // V8 would put a function that is written as a property's new value in the old generation, with the whole run.
    this.#interrupt = interrupt;
    const span = { parent: facts.trace, attributes: { 'workflow.name': name, 'workflow.id': reference! } };
    const stepScope = withSignal({ db }, cancellation);
    const label = `${title}: ${this.direction === 'run' ? '' : 'undo '}${this.name}`;
    try {
      return await runWithin(
        engine.runtime,
        timeoutMs,
        { ...scope, cancellation, journal: stepJournal },
        () => {
          const running = engine.runtime.tracer.span(label, span, async () => work(stepScope));
          return interruptible ? Promise.race([running, interrupted.promise]) : running;
        },
      );
    } finally {
      this.#interrupt = undefined;
      stopListening();
    }
  }

  /** Acts on an operator's verdict on whether the step's work has happened. */
  protected followVerdict(): Promise<Pause | undefined> | undefined {
    const { verdict, vouchedValue, failing, presumed } = this.entry!;
    if (verdict === 'done' && !failing)
      return this.succeed(vouchedValue && decode(vouchedValue), {
        verdict: undefined,
        vouchedValue: undefined,
      });
    this.update({
      verdict: undefined,
      intent: undefined,
      dueAt: undefined,
      failing: undefined,
      presumed: undefined,
    });
    // A write that was only presumed sent after a loss has not been tried yet, so it is tried now instead of failing.
    return this.direction === 'run' && !presumed
      ? this.fail(new StepFailure(this.name, 'operator'))
      : this.advance();
  }

  #afterError(error: unknown): Promise<Pause | undefined> | Pause | undefined {
    if (error instanceof Interrupted) return { kind: 'wait', delayMs: 0 };
    const problem = describeFailure(error);
    if (isTransient(error) || this.context.journal.stoppedBy) {
      const askedMs = Math.min(retryAfterMs(error) ?? 0, MAX_RETRY_AFTER_MS);
      const delayMs = Math.max(this.#backOffMs((this.entry?.waits ?? 0) + 1), askedMs);
      return { kind: 'wait', problem, error, delayMs, blocked: true };
    }
    if (this.isBusinessError(error)) return this.fail(error);

    const errors = (this.entry?.errors ?? 0) + 1;
    this.update({ errors });
    const isPermanent = error instanceof UsageError || errors >= TRIES_BEFORE_PARKING;
    return { kind: isPermanent ? 'park' : 'wait', problem, error };
  }

  #backOffMs(waits: number): number {
    return backoffMs(waits, FIRST_WAIT_MS, MAX_WAIT_MS, this.context.engine.runtime.random());
  }
}
