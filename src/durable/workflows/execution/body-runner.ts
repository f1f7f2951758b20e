import type { Actor } from '../../../core/actor.ts';
import { createScope, currentScope, runInScope, type Scope } from '../../../core/scope.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Duration } from '../../../core/values/duration.ts';
import type { ScopeJournal } from '../../effects/scope-journal.ts';
import type { Entry, StepKind } from '../../runs/journal/entry.ts';
import { labelOf } from '../../runs/journal/write-input.ts';
import { MismatchError } from '../../runs/mismatch.ts';
import type { Interval } from '../../schedules/schedule.ts';
import { decodeError } from '../../storage/stored-error.ts';
import { decode, encodeResultLoosely, storableText } from '../../storage/stored-value.ts';
import { UnhandledRejections } from '../../unhandled-rejections.ts';
import type { RunWithJournal } from '../definitions/saga-body.ts';
import type { UndoDescription, Wording } from '../definitions/description.ts';
import { addressOf, Signal } from '../definitions/signal.ts';
import { checkedOptions, checkStepName, waitMsOf } from '../definitions/step-checks.ts';
import type { CallStepOptions, StepOptions } from '../definitions/step-options.ts';
import { Workflow } from '../definitions/workflow.ts';
import { CallStep } from '../steps/call-step.ts';
import { ChildStep } from '../steps/child-step.ts';
import { PlainStep } from '../steps/plain-step.ts';
import type { ExecutionContext, Step } from '../steps/step.ts';
import { TransactionStep } from '../steps/transaction-step.ts';
import { WaitStep } from '../steps/wait-step.ts';
import { entryName, FAILURE_ENTRY, parseEntryName, type StepEntry } from '../storage/step-entry.ts';
import { Patches } from './patches.ts';
import { RunDescription } from './run-description.ts';

const MAX_STEPS = 10_000;
const MAX_JOURNAL_CHARACTERS = 64_000_000;
const MAX_DISPLAYED_KEY_LENGTH = 1_000;

/** The kinds of step that do work. Unlike a wait or a child, such a step must have ended before the body returns. */
const MUST_BE_AWAITED = new Set<StepKind>(['transaction', 'call', 'step']);

const bodies = new WeakSet<object>();

function isInWorkflowBody(): boolean {
  return bodies.has(currentScope()?.journal ?? {});
}

interface RequestedStep {
  readonly step: Step;
  readonly result: PromiseWithResolvers<never>;
  /** The place of this step's result among those that the body has received, counted from 1. */
  deliveryNumber?: number;
}

/**
 * Runs a workflow's function (its body) from the start, and is the `run` object that the body gets. Each of its
 * methods creates a `Step` and returns a promise. That promise settles only in `deliver`, so the engine decides the
 * order in which the body sees results.
 */
export class BodyRunner implements RunWithJournal {
  readonly id: string;
  readonly description = new RunDescription();
  readonly patches: Patches;
  /** What the body returned or threw. Undefined while it is still running. */
  ending: { readonly result: string } | { readonly error: unknown } | undefined;
  /** The first rule that the body has broken. It is kept here so that the body can't hide it by catching an error. */
  misuse: Error | undefined;
  /** The step whose result the body received last. */
  latest: Step | undefined;
  readonly #context: ExecutionContext;
  readonly #onChange: () => void;
  readonly #requested = new Map<string, RequestedStep>();
  readonly #failures = new Map<unknown, { step: Step; original: unknown }>();
  /** The latest wait for each signal and key. */
  readonly #lastWaits = new Map<string, WaitStep>();
  #unhandled: UnhandledRejections | undefined;
  #scope: Scope | undefined;
  #deliveries = 0;
  /** How many of the journal's steps the body has not asked for again. */
  #notAskedFor = 0;

  constructor(context: ExecutionContext, onChange: () => void) {
    this.id = context.journal.run.reference!;
    this.#context = context;
    this.#onChange = onChange;
    this.patches = new Patches(context);
    for (const name of this.entries.keys())
      if (parseEntryName(name)?.direction === 'run') this.#notAskedFor += 1;
  }

  get entries(): ReadonlyMap<string, Entry> {
    return this.#context.journal.entries;
  }

  get input(): string {
    return this.#context.journal.run.input;
  }

  get steps(): Step[] {
    return [...this.#requested.values()].map(({ step }) => step);
  }

  /** How many results the body has received. */
  get deliveries(): number {
    return this.#deliveries;
  }

  /** Whether the body is still at code that the run had passed when it last paused to wait. */
  get isAtPassedCode(): boolean {
    return this.#deliveries <= (this.#context.journal.run.facts.received ?? -1);
  }

  /** The first step whose result the body has not received. */
  get awaited(): Step | undefined {
    return this.#requested.values().find(({ deliveryNumber }) => !deliveryNumber)?.step;
  }

  /** The first step that does work and whose result the body has not received. */
  get unfinished(): Step | undefined {
    return this.#requested
      .values()
      .find(({ step, deliveryNumber }) => !deliveryNumber && MUST_BE_AWAITED.has(step.kind))?.step;
  }

  /** The errors that the body has neither caught nor ended with, because it didn't await the code that threw them. */
  get unhandledErrors(): unknown[] {
    return [...(this.#unhandled?.errors.values() ?? [])];
  }

  stepOf(entry: string): Step | undefined {
    return this.#requested.get(entry)?.step;
  }

  /** Finds the step that threw this error, and the error as it was before the journal encoded it. */
  sourceOf(error: unknown): { step: Step; original: unknown } | undefined {
    return this.#failures.get(error);
  }

  start({ body }: Workflow): void {
    const { engine, scope } = this.#context;
    const refuse = (action: string): never => this.#refuseOutsideStep(action);
    const journal: ScopeJournal = { refuseUnrecorded: refuse, write: (write) => refuse(labelOf(write)) };
    bodies.add(journal);
    this.#unhandled = new UnhandledRejections(journal);
    this.#scope = createScope(engine.runtime, { ...scope, deadline: Infinity, journal });
    this.#unhandled.watchBody();
    void runInScope(this.#scope, async () => encodeResultLoosely(await body(this, decode(this.input))))
      .then(
        (result) => (this.ending = { result }),
        (error: unknown) => (this.ending = { error }),
      )
      .then(this.#onChange);
  }

  /**
   * Settles a step's promise. The result is always decoded from the entry, so a first run and a replay see the same.
   */
  deliver({ name, status, value, signal }: StepEntry, original?: unknown): void {
    const requested = this.#requested.get(name)!;
    const { step, result } = requested;
    this.latest = step;
    this.description.noteResult();
    this.#deliveries += 1;
    requested.deliveryNumber = this.#deliveries;
    this.#unhandled!.watchBody();
    // The wait may have got its timeout only after it had received the signal.
    if (signal && step instanceof WaitStep && step.isAmbiguous(value!)) return result.resolve(true as never);
    if (status === 'done') return result.resolve(decode(value!));
    const error = decodeError(value!);
    this.#failures.set(error, { step, original: original ?? error });
    // If nothing handles this, Node reports it in the scope in which it was rejected.
    runInScope(this.#scope!, () => result.reject(error));
  }

  transaction(name: string, step: unknown): Promise<never> {
    return this.#request(
      name,
      () => new TransactionStep(this.#context, name, checkedOptions('transaction', name, step)),
    );
  }

  call(name: string, step: unknown): Promise<never> {
    return this.#request(name, () => {
      const options = checkedOptions<CallStepOptions<unknown>>('call', name, step);
      const { deadline } = options;
      const deadlineMs =
        deadline === undefined ? undefined : this.#msOf(deadline, `The deadline of '${name}'`);
      return new CallStep(this.#context, name, options, deadlineMs);
    });
  }

  step(name: string, run: unknown, options?: StepOptions): Promise<never> {
    return this.#request(
      name,
      () => new PlainStep(this.#context, name, checkedOptions('step', name, { ...options, run })),
    );
  }

  sleep(name: string, duration: Interval): Promise<never> {
    return this.#request(name, () => {
      const durationMs = this.#msOf(duration, `The sleep '${name}'`);
      return new WaitStep(this.#context, name, { durationMs, deliveriesBefore: this.#deliveries });
    });
  }

  waitFor<Value>(
    name: string,
    signal: Signal<Value, never>,
    options: { key: string; timeout?: Interval },
  ): Promise<never> {
    return this.#request(name, () => {
      if (!(signal instanceof Signal)) throw new UsageError(`The wait '${name}' needs what signal() gives.`);
      // An operator sends a signal by its name, so its schema applies only if the application knows the signal.
      if (signal.schema.exists)
        this.#context.engine.runtime.services.resolve(signal, `The signal '${signal.name}'`);
      const { key, timeout } = { ...options };
      const address = addressOf(signal.name, key);
      const durationMs = timeout === undefined ? undefined : this.#msOf(timeout, `The timeout of '${name}'`);
      const listensFor = { signal: signal.name, key: storableText(String(key), MAX_DISPLAYED_KEY_LENGTH) };
      const wait = new WaitStep(this.#context, name, {
        address,
        listensFor,
        schema: signal.schema,
        durationMs,
        deliveriesBefore: this.#deliveries,
      });
      if (wait.entry?.kind === 'signal' && (wait.entry.awaits ?? address) !== address)
        throw changedStep(name, 'was waiting for another signal or key');
      // A wait that is in the journal has already begun, so it must go on whatever came before it.
      if (!wait.entry) this.#refuseAfterRace(name, this.#lastWaits.get(address));
      this.#lastWaits.set(address, wait);
      return wait;
    });
  }

  child<Input, Result>(name: string, workflow: Workflow<Input, Result>, input?: Input): Promise<never> {
    return this.#request(name, () => {
      if (!(workflow instanceof Workflow))
        throw new UsageError(`The child '${name}' needs what workflow() gives.`);
      return new ChildStep(this.#context, name, workflow as Workflow, input);
    });
  }

  describe(line: Wording, ifUndone?: UndoDescription): void {
    if (!isInWorkflowBody())
      throw new UsageError(
        "run.describe() was called in a step, which a replay skips. Call it in the workflow's body.",
      );
    this.description.set(line, ifUndone);
  }

  patched(name: string): Promise<boolean> {
    if (!isInWorkflowBody())
      throw new UsageError(
        `The patch '${name}' was asked for inside a step. Ask in the workflow's body, and use the answer in the step.`,
      );
    // A step in the journal that the body has yet to ask for comes after this point, so the run has been here before.
    const isBehindJournal = this.isAtPassedCode || this.#notAskedFor > 0;
    // A run that has ended, or is being undone, comes to nothing afresh.
    const isOver = this.#context.journal.run.status !== 'pending' || this.entries.has(FAILURE_ENTRY);
    try {
      return Promise.resolve(this.patches.ask(name, isBehindJournal || isOver));
    } catch (error) {
      this.misuse ??= error as Error;
      this.#onChange();
      return new Promise(() => {});
    }
  }

  providerOf(name: string): string | undefined {
    const entry = this.entries.get(entryName('run', name));
    return entry?.status === 'done' ? entry.intent?.provider : undefined;
  }

  senderOf(name: string): Actor | undefined {
    // A replay's journal already holds later results, so only those that the body has received may count.
    const { step, deliveryNumber } = this.#requested.get(entryName('run', name)) ?? {};
    const entry = deliveryNumber ? step!.entry : undefined;
    return entry?.signal === undefined ? undefined : { ...(entry.actor ?? { kind: 'unknown' }) };
  }

  /**
   * An SDK may wrap this error or retry, so it is also recorded as misuse, which stops the run whatever the body
   * does.
   */
  #refuseOutsideStep(action: string): never {
    const error = new UsageError(
      `${action} was called in a workflow's body, which runs again at every resume. ` +
        'Read in run.step(), change rows in run.transaction(), and write to an upstream in run.call().',
    );
    this.misuse ??= error;
    this.#onChange();
    throw error;
  }

  /**
   * The engine can't see that a wait has lost a `Promise.race`. Such a wait would stay open, and take the signal that
   * is meant for the next one. So a further wait is allowed only if the earlier one's result was the very next that
   * the body received.
   */
  #refuseAfterRace(name: string, earlier: WaitStep | undefined): void {
    if (
      !earlier ||
      this.#requested.get(earlier.entryName)?.deliveryNumber === earlier.options.deliveriesBefore + 1
    )
      return;
    throw new UsageError(
      `The wait '${name}' is for the same signal and key as '${earlier.name}', which may have lost a race and would ` +
        `then swallow a signal. Give '${earlier.name}' a \`timeout\` instead of racing it, or await it again instead of waiting anew. ` +
        'If it is in no race, let no other step run beside it, or move these waits into a child workflow.',
    );
  }

  #msOf(interval: Interval, what: string): number {
    if (typeof interval !== 'object' || !interval?.variable) return waitMsOf(interval as Duration, what);
    const ms = this.#context.engine.durations.get(interval);
    if (ms !== undefined) return waitMsOf(ms, what);
    throw new UsageError(
      `${what} comes from ${interval.variable}. List that value in the workflow's \`settings\`.`,
    );
  }

  /** Registers a step that the body asks for. If the step is invalid, the run stops and the promise never settles. */
  #request(name: string, create: () => Step): Promise<never> {
    if (!isInWorkflowBody())
      throw new UsageError(
        `The step '${name}' was asked for inside another step. Only a workflow's body asks for steps.`,
      );
    const result = Promise.withResolvers<never>();
    try {
      const step = this.#createChecked(name, create);
      this.#unhandled!.watchStep(result.promise);
      // A child needn't be awaited.
      if (step.kind === 'child') result.promise.catch(() => {});
      this.#requested.set(step.entryName, { step, result });
      if (step.entry) this.#notAskedFor -= 1;
      if (!this.ending) this.#context.add(step);
    } catch (error) {
      this.misuse ??= error as Error;
    }
    this.#onChange();
    return result.promise;
  }

  #createChecked(name: string, create: () => Step): Step {
    checkStepName(name);
    const step = create();
    const { entry, kind } = step;
    if (this.#requested.has(step.entryName))
      throw new UsageError(
        `Two steps of one run are named '${name}'. In a loop, put the item or its number in the name.`,
      );
    if (entry?.kind && entry.kind !== kind)
      throw changedStep(name, `was a ${entry.kind}, and is now a ${kind}`);
    if (
      !entry &&
      (this.#requested.size >= MAX_STEPS || this.#context.journal.characters > MAX_JOURNAL_CHARACTERS)
    ) {
      throw new UsageError(
        `The step '${name}' was not begun: a run's journal holds ${MAX_STEPS} steps and ${MAX_JOURNAL_CHARACTERS / 1e6} MB at ` +
          'most. Hand the rest of the work to a new run with enqueue(), or to children.',
      );
    }
    return step;
  }
}

function changedStep(step: string, change: string): MismatchError {
  return new MismatchError({ cause: 'steps', step, problem: `The step '${step}' ${change}.` });
}
