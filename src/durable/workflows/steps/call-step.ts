import type { BreakwaterError } from '../../../core/breakwater-error.ts';
import { UsageError } from '../../../core/usage-error.ts';
import { milliseconds } from '../../../core/values/duration.ts';
import { UpstreamRefusal } from '../../../upstream/upstream-refusal.ts';
import type { Exposure } from '../../failover/exposure.ts';
import { reasonOf } from '../../failure.ts';
import { stepTimeout } from '../../option-checks.ts';
import { mayResend } from '../../runs/journal/entry.ts';
import { decodeError, encodeError, StepFailure } from '../../storage/stored-error.ts';
import { decode, encodeLoosely } from '../../storage/stored-value.ts';
import type { CallOutcome, CallStepOptions, Failure } from '../definitions/step-options.ts';
import type { StepEntry } from '../storage/step-entry.ts';
import type { ReconfirmableCall } from './after-loss.ts';
import { CallUndo } from './call-undo.ts';
import type { Pause, ExecutionContext, Step } from './step.ts';
import { UpstreamStep } from './upstream-step.ts';

/** `run.call`: makes one upstream write, and follows it until its outcome is known or it has been undone. */
export class CallStep extends UpstreamStep implements ReconfirmableCall {
  readonly kind = 'call';
  readonly options: CallStepOptions<unknown>;
  readonly timeoutMs: number;
  readonly confirmAfterMs: number;
  readonly giveUpAfterMs: number;
  readonly #deadlineMs: number;

  constructor(
    context: ExecutionContext,
    name: string,
    options: CallStepOptions<unknown>,
    deadlineMs = Infinity,
  ) {
    super(context, 'run', name);
    if (deadlineMs < Infinity && !options.undo)
      throw new UsageError(
        `The call '${name}' has a deadline, so it needs an undo for a write that is done too late.`,
      );
    this.#deadlineMs = deadlineMs;
    this.options = options;
    this.timeoutMs = stepTimeout(name, options.timeout);
    this.confirmAfterMs = milliseconds(options.confirmAfter ?? 1_000, `The confirmAfter of step '${name}'`);
    this.giveUpAfterMs = milliseconds(options.giveUpAfter ?? 10_000, `The giveUpAfter of step '${name}'`);
    this.pointOfNoReturn = options.pointOfNoReturn ?? false;
    this.hasUndo = options.undo !== undefined;
    this.hasConfirm = options.confirm !== undefined;
  }

  /** The write's value, which the undo receives. */
  get value(): unknown {
    const { status, value } = this.entry!;
    return status === 'failed' || value === undefined ? undefined : decode(value);
  }

  /** After a loss, a stored run may have sent this write without a record of it. It must look before it is undone. */
  override get mustSettle(): boolean {
    return (
      this.isInDoubt || (this.options.confirm !== undefined && Boolean(this.exposure?.storedBefore.length))
    );
  }

  confirmAgain(): Promise<unknown> {
    return this.lookUp(this.options, undefined);
  }

  override get deadlineAt(): number {
    return this.startedAt + this.#deadlineMs;
  }

  override undoStep(failure: Failure): Step | undefined {
    return this.options.undo || this.entry!.intent ? new CallUndo(this.context, this, failure) : undefined;
  }

  protected async advance(): Promise<Pause | undefined> {
    if (this.entry?.failing) return this.#reverse();
    const { time, runtime } = this.context.engine;
    const { exposure } = this;
    if (exposure) return this.#lookBeforeSending(exposure);
    // An earlier try may have sent the write, so look for it before sending it again.
    if (this.entry?.intent) {
      if (this.entry.dueAt === undefined) this.update({ dueAt: time.now() + this.giveUpAfterMs });
      const found = await this.lookUp(this.options, undefined);
      if (found !== null) return this.succeed(found);
      if (!mayResend(this.entry, time.now())) return this.#waitOrGiveUp();
    } else if (this.#isLate) return this.fail(new StepFailure(this.name, 'deadline'));

    // A write that was sent is never cut off. The deadline only keeps it from being sent, or from being sent again.
    const stopTimer =
      this.#deadlineMs < Infinity && !this.isInDoubt
        ? runtime.clock.after(
            Math.min(this.deadlineAt - time.now() + 1, this.timeoutMs),
            () => this.#isLate && this.interrupt(),
          )
        : undefined;
    const { returned, outcome } = await this.runJournaled({ mayWrite: true }, (scope) =>
      this.options.run(scope),
    ).finally(stopTimer);
    // `outcome` is what the journal saw of the write. What the function returned overrides it, unless it is unknown.
    const declared = ['done', 'refused', 'unknown'].includes(returned?.kind as string) ? returned : undefined;
    const ending: CallOutcome<unknown> | undefined =
      outcome?.kind === 'unknown' ? outcome : (declared ?? outcome);
    // The function may make no write and only return an outcome, as a fraud check does. That can't settle a write.
    if (!ending || (!outcome && (ending.kind === 'unknown' || this.isInDoubt)))
      throw new UsageError(`The run of step '${this.name}' must return the outcome of its write.`);
    if (ending.kind === 'unknown') return this.waitInDoubt(this.confirmAfterMs, this.giveUpAfterMs);
    if (ending.kind === 'done')
      return this.succeed(ending.value, { unconfirmed: outcome?.kind === 'refused' || undefined });

    if (outcome?.kind === 'done') this.update({ unconfirmed: false, value: encodeLoosely(outcome.value) });
    else if (outcome) this.update({ intent: undefined });
    const { reason } = ending;
    return this.fail(
      outcome?.kind === 'refused'
        ? new UpstreamRefusal({ ...outcome, reason })
        : new StepFailure(this.name, reason),
    );
  }

  /**
   * After a loss, runs the step's function without sending its write, to learn which providers the write could have
   * gone to. It then asks each of them whether it has the write.
   */
  async #lookBeforeSending(exposure: Exposure): Promise<Pause | undefined> {
    const { loss } = exposure;
    const { time } = this.context.engine;
    const { withheld: write } = await this.runJournaled({ mayWrite: true, isDryRun: true }, (scope) =>
      this.options.run(scope),
    );
    if (write && this.options.confirm) {
      // A write that was in flight at the loss may still arrive, so "not found" proves nothing until this time is up.
      const leftMs = this.context.skipWaits.giveUp ? 0 : loss.noticedAt + this.giveUpAfterMs - time.now();
      for (const provider of write.providers) {
        const found = await this.lookUp(this.options, { upstream: write.upstream, provider });
        if (found === null) continue;
        this.update({ intent: this.presumedIntent(write, provider), checkedAfter: loss.noticedAt });
        return this.succeed(found);
      }
      if (leftMs > 0)
        return {
          kind: 'wait',
          problem: `After the database's ${loss.kind}, its write may still arrive.`,
          delayMs: leftMs,
        };
    } else if (write) {
      const pause = this.parkIfPerhapsSent(write, exposure);
      if (pause) return pause;
    }
    this.update({ checkedAfter: loss.noticedAt });
    return this.mayGoForward ? this.advance() : { kind: 'wait', delayMs: 0 };
  }

  /** A write that is known to be done only after the deadline is undone, and the call fails. */
  protected override succeed(
    value: unknown,
    changes?: Partial<StepEntry>,
  ): Promise<Pause | undefined> | undefined {
    if (!this.#isLate) return super.succeed(value, changes);
    this.update({ ...changes, unconfirmed: changes?.unconfirmed ?? false, value: encodeLoosely(value) });
    return this.fail(new StepFailure(this.name, 'deadline'));
  }

  /** If an operator says that the write happened and gives no value, `confirm` is asked for the value. */
  protected override async followVerdict(): Promise<Pause | undefined> {
    const { verdict, vouchedValue, failing } = this.entry!;
    if (verdict !== 'done' || vouchedValue || failing) return super.followVerdict();
    const found = await this.#lookUpIfAble();
    if (found !== null || !this.#promisesValue)
      return this.succeed(found ?? undefined, { verdict: undefined });
    this.update({ verdict: undefined });
    return {
      kind: 'park',
      problem:
        "The code expects the write's value, and the step's confirm doesn't find the write. Say again that it happened, and give its value.",
    };
  }

  /** Whether the type of `run.call` promises the body a value. A saga's call never does. */
  get #promisesValue(): boolean {
    return this.options.confirm !== undefined && this.options.undo !== undefined && !this.context.isSaga;
  }

  /**
   * A broken `confirm` may be the reason why an operator had to decide, so it must not block a call that needs no
   * value.
   */
  #lookUpIfAble(): Promise<unknown> {
    return this.lookUp(this.options, undefined).catch((error: unknown) => {
      if (this.#promisesValue) throw error;
      return null;
    });
  }

  get #isLate(): boolean {
    return this.context.engine.time.now() >= this.deadlineAt;
  }

  /** A write that was made, or may have been, is undone before the body learns that the call has failed. */
  protected override fail(error: BreakwaterError): Promise<Pause | undefined> | undefined {
    if (!this.isInDoubt) return super.fail(error);
    this.update({ failing: encodeError(error, this.name), unconfirmed: this.entry!.unconfirmed ?? true });
    return this.#reverse(true);
  }

  async #reverse(hasJustLooked = false): Promise<Pause | undefined> {
    const failing = this.entry!.failing!;
    const undo = new CallUndo(this.context, this, {
      step: this.name,
      reason: reasonOf(decodeError(failing)),
    });
    undo.hasJustLooked = hasJustLooked;
    if (!undo.isSettled) await undo.try();
    if (undo.isSettled) return this.settle({ status: 'failed', value: failing, failing: undefined });
    this.target = undo.target;
    const pause = undo.pause!;
    return pause.kind === 'wait'
      ? { ...pause, delayMs: undo.retryAt - this.context.engine.time.now() }
      : pause;
  }

  /**
   * Handles a write that was not found and can't be sent again. It may still land, so the step keeps looking until
   * `giveUpAfter`. It then undoes the write, or parks the run if it has no `confirm` or no `undo`.
   */
  #waitOrGiveUp(): Promise<Pause | undefined> | Pause | undefined {
    const { engine, skipWaits } = this.context;
    const canConfirm = this.options.confirm !== undefined;
    const leftMs = skipWaits.giveUp ? 0 : this.entry!.dueAt! - engine.time.now();
    if (canConfirm && leftMs > 0) {
      const delayMs = Math.min(leftMs, Math.max(this.confirmAfterMs, this.giveUpAfterMs / 4));
      return { kind: 'wait', problem: 'The write has not arrived so far.', delayMs };
    }
    if (canConfirm && this.options.undo)
      return this.fail(new StepFailure(this.name, this.#isLate ? 'deadline' : 'unconfirmed'));
    const why = this.entry!.intent!.idempotent ? ', its provider has forgotten the key,' : ',';
    return {
      kind: 'park',
      problem: `The write may have worked${why} and has no ${canConfirm ? 'undo' : 'confirm'}.`,
    };
  }
}
