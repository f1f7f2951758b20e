import type { PendingWrite, WriteOutcome } from '../../../core/write-journal.ts';
import { describeRefusal } from '../../failure.ts';
import { type Intent, mayResend } from '../../runs/journal/entry.ts';
import type { CallStepOptions, Failure, StepScope } from '../definitions/step-options.ts';
import { type Direction, entryName, type StepEntry } from '../storage/step-entry.ts';
import { meansWriteIsVoid } from './after-loss.ts';
import type { Pause, ExecutionContext } from './step.ts';
import { UpstreamStep } from './upstream-step.ts';

/** A watch looks again after half the time that it has lasted so far, within these bounds. */
const SHORTEST_PAUSE_MS = 2_000;
const MAX_PAUSE_MS = 6 * 3_600_000;
/** A write that has not landed after this long is no longer looked for. */
const WATCH_MS = 3 * 86_400_000;

/** Why a watch parks its run. No program can rule this out, so a simulation doesn't count it as a mistake. */
export const UNDO_UNPROVEN =
  "The write is still found after its undo. Either the undo has reversed it, or it landed after the undo. Say 'done' if " +
  "it is reversed, or 'not-done' to undo it again.";

/** What an undo needs to know about the call that it reverses. */
interface UndoableCall {
  readonly name: string;
  readonly options: CallStepOptions<unknown>;
  readonly entry: StepEntry | undefined;
  readonly value: unknown;
  readonly timeoutMs: number;
  readonly confirmAfterMs: number;
}

/** Reverses a call's write, at the provider that had it. */
export class CallUndo extends UpstreamStep {
  readonly kind = 'call';
  /** Set if `confirm` has only just been asked for the write, so that the first try needn't ask again. */
  hasJustLooked = false;
  protected readonly timeoutMs: number;
  protected readonly original: UndoableCall;
  readonly #failure: Failure;

  constructor(
    context: ExecutionContext,
    original: UndoableCall,
    failure: Failure,
    direction: Direction = 'undo',
  ) {
    super(context, direction, original.name);
    this.timeoutMs = original.timeoutMs;
    this.original = original;
    this.#failure = failure;
  }

  protected async advance(): Promise<Pause | undefined> {
    const { engine, journal } = this.context;
    const { options, entry: call, value, confirmAfterMs } = this.original;
    if (!options.undo) return { kind: 'park', problem: 'The call must be reversed, and has no undo.' };
    if (this.isInDoubt && !mayResend(this.entry!, engine.time.now()))
      return { kind: 'park', problem: 'The undo may have worked, and is a write that must not be repeated.' };
    // The run's failure must be stored before anything is reversed, so that a resumed run can't go forward again.
    await journal.save();

    const undo = (scope: StepScope): unknown =>
      options.undo!(value, Object.assign(scope, { failure: this.#failure }));
    const journalOptions = { mayWrite: true, about: call!.intent };
    const { exposure } = this;
    if (!exposure) await this.#lookBeforeUndoing();
    const { withheld } = exposure ? await this.runJournaled({ ...journalOptions, isDryRun: true }, undo) : {};
    const pause =
      withheld &&
      this.parkIfPerhapsSent({ ...withheld, providers: providersOfUndo(withheld, call!.intent) }, exposure!);
    if (pause) return pause;

    const { outcome } = await this.runJournaled(journalOptions, undo);
    // A repeat's 404 doesn't say what the earlier undo did. But either that has worked, or there was nothing to undo.
    const isGone = call!.unconfirmed && this.entry?.sends?.at(-1)?.status === 404;
    if (outcome?.kind === 'unknown' && !isGone) return this.waitInDoubt(confirmAfterMs, 0);
    if (outcome?.kind === 'refused' && !(call!.unconfirmed && meansNotFound(outcome))) {
      this.update({ intent: undefined });
      throw new Error(`${outcome.upstream} refused the undo: ${describeRefusal(outcome)}.`);
    }
    return this.finish(outcome);
  }

  /** Called once the undo has been answered. `outcome` is undefined if the undo made no write. */
  protected finish(outcome: WriteOutcome | undefined): Promise<Pause | undefined> | undefined {
    const { options, entry: call } = this.original;
    const isReversed = this.entry?.landed && outcome?.kind === 'done';
    if (outcome && call!.unconfirmed && options.confirm && !isReversed)
      this.#watch(outcome.kind !== 'refused');
    return this.succeed(undefined);
  }

  /**
   * The write may have landed while its undo had to wait. If it is found before the undo is first sent, that undo's success
   * proves it reversed. A look that fails must not hold the undo up.
   */
  async #lookBeforeUndoing(): Promise<void> {
    const { options, entry: call } = this.original;
    if (this.hasJustLooked || !call!.unconfirmed || this.isInDoubt || this.entry?.landed) return;
    if ((await this.lookUp(options, call!.intent).catch(() => null)) !== null) this.update({ landed: true });
  }

  #watch(mayBeReversed: boolean): void {
    const watch = new LateWriteWatch(this.context, this.original, this.#failure);
    watch.update({
      mayBeReversed,
      dueAt: this.context.engine.time.now() + (mayBeReversed ? 0 : SHORTEST_PAUSE_MS),
    });
    this.context.add(watch);
  }
}

/**
 * A write that was undone without ever being found may still land. This step looks for it, and then undoes it again.
 *
 * If the undo succeeded, a write that the first look finds may be the one that was reversed, or may have landed since. The
 * undo is then repeated with its own key, which can't reverse anything twice. If that isn't possible, or the write is still
 * found afterwards, only an operator can tell.
 */
export class LateWriteWatch extends CallUndo {
  /** Set by tests, so that they needn't wait for the next look. */
  skipsNextDelay = false;

  constructor(context: ExecutionContext, original: UndoableCall, failure: Failure) {
    super(context, original, failure, 'late');
  }

  protected override async advance(): Promise<Pause | undefined> {
    const { engine, journal } = this.context;
    const { landed, mayBeReversed, wasUndoRepeated, dueAt, startedAt } = this.entry!;
    // A repeat that was refused has lost its intent. It must not go on with a new key.
    if (landed && (!mayBeReversed || this.isInDoubt)) return super.advance();
    const now = engine.time.now();
    if (now < dueAt! && !this.skipsNextDelay) return { kind: 'wait', delayMs: dueAt! - now };
    this.skipsNextDelay = false;

    const found = await this.#look();
    if (found === 'void') return this.succeed(undefined);
    if (found === 'absent') {
      if (wasUndoRepeated || now - startedAt >= WATCH_MS) return this.succeed(undefined);
      this.update({ mayBeReversed: undefined });
      return this.#lookAgainLater(now);
    }
    if (!mayBeReversed) return this.#undoAgain();
    const undo = journal.entries.get(entryName('undo', this.name))!;
    if (!wasUndoRepeated && mayResend(undo, now))
      return this.#undoAgain({ intent: undo.intent, sentAt: undo.sentAt });
    // Parking a run that has not ended would hold up its other undos.
    return journal.run.status === 'pending'
      ? this.#lookAgainLater(now)
      : { kind: 'park', problem: UNDO_UNPROVEN };
  }

  protected override finish(): Promise<Pause | undefined> | undefined {
    if (!this.entry!.mayBeReversed) return this.succeed(undefined);
    this.update({ landed: false, wasUndoRepeated: true, intent: undefined, dueAt: undefined });
    return this.advance();
  }

  /** An operator who says that the undo has not happened knows that the write still stands. */
  protected override followVerdict(): Promise<Pause | undefined> | undefined {
    if (this.entry!.problem === UNDO_UNPROVEN) this.update({ landed: true, mayBeReversed: undefined });
    return super.followVerdict();
  }

  #undoAgain(firstSend?: Pick<StepEntry, 'intent' | 'sentAt'>): Promise<Pause | undefined> {
    this.update({ landed: true, dueAt: undefined, ...firstSend });
    return super.advance();
  }

  #lookAgainLater(now: number): Pause {
    const delayMs = Math.min(Math.max((now - this.entry!.startedAt) / 2, SHORTEST_PAUSE_MS), MAX_PAUSE_MS);
    this.update({ dueAt: now + delayMs });
    return { kind: 'wait', delayMs };
  }

  async #look(): Promise<'there' | 'void' | 'absent'> {
    const { options, entry } = this.original;
    try {
      return (await this.lookUp(options, entry!.intent)) === null ? 'absent' : 'there';
    } catch (error) {
      if (meansWriteIsVoid(error)) return 'void';
      throw error;
    }
  }
}

/** An undo goes to the provider that had the write, if it is of the same upstream. */
function providersOfUndo(
  { upstream, providers }: PendingWrite,
  original: Intent | undefined,
): readonly string[] {
  return original?.upstream === upstream ? [original.provider] : providers;
}

/**
 * Whether a refused undo means that there was nothing to undo: a 404, or a refusal that the operation declares. An
 * unexpected one, such as a 403, says nothing about the write.
 */
function meansNotFound({ reason, status }: WriteOutcome & { kind: 'refused' }): boolean {
  return status === 404 || reason !== 'other';
}
