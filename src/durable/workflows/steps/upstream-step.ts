import { BreakwaterError } from '../../../core/breakwater-error.ts';
import type { PendingWrite, WriteOutcome } from '../../../core/write-journal.ts';
import { UpstreamRefusal } from '../../../upstream/upstream-refusal.ts';
import {
  type Exposure,
  exposureOf,
  isSafeToSendAgain,
  lossOfProgress,
  mayHaveBeenSent,
  presumedIntent,
} from '../../failover/exposure.ts';
import type { Intent } from '../../runs/journal/entry.ts';
import { inputOf, labelOf } from '../../runs/journal/write-input.ts';
import type { CallStepOptions, StepScope } from '../definitions/step-options.ts';
import { type Pause, Step } from './step.ts';
import { StepJournal, type StepJournalOptions } from './step-journal.ts';

/** The base of the steps whose functions may call upstreams. */
export abstract class UpstreamStep extends Step {
  protected abstract readonly timeoutMs: number;

  /**
   * Set if a loss may have erased the record that this step sent its write, and the step has not yet checked. A stored
   * intent doesn't settle that: its provider may have turned the write away, and the next one's intent may be lost.
   */
  protected get exposure(): Exposure | undefined {
    const exposure = exposureOf(this.context.engine.losses, this.context.journal.run);
    return exposure?.loss.noticedAt === this.entry?.checkedAfter ? undefined : exposure;
  }

  /**
   * After a loss, handles a write that no `confirm` can look up. It parks the run if sending could have a second
   * effect.
   */
  protected parkIfPerhapsSent(write: PendingWrite, exposure: Exposure): Pause | undefined {
    const { engine, journal } = this.context;
    const now = engine.time.now();
    const loss = lossOfProgress(exposure, journal, now);
    this.update({ checkedAfter: exposure.loss.noticedAt });
    if (!loss) return undefined;
    // Where its intent names the only provider, the usual rules for a write in doubt are enough.
    const isSafe = this.isInDoubt ? write.providers.length === 1 : isSafeToSendAgain(write, loss, now);
    if (isSafe) return undefined;
    this.update({ intent: this.presumedIntent(write), presumed: true });
    return { kind: 'park', problem: mayHaveBeenSent(labelOf(write), loss) };
  }

  /** The intent of a write whose record a loss may have erased. It keeps an account that the step still knows. */
  protected presumedIntent(write: PendingWrite, provider?: string): Intent {
    return { ...presumedIntent(write, inputOf(write), provider), account: this.entry?.intent?.account };
  }

  /** Runs one of the step's functions under a `StepJournal`. Returns its result and what became of its write. */
  protected async runJournaled<T>(
    journalOptions: StepJournalOptions,
    work: (scope: StepScope) => Promise<T> | T,
  ): Promise<{ returned?: T; outcome?: WriteOutcome | undefined; withheld?: PendingWrite | undefined }> {
    const journal = new StepJournal(this.context, this, journalOptions);
    const interruptible = this.direction === 'run' ? () => !this.mustSettle : undefined;
    try {
      const returned = await this.runUserCode(this.timeoutMs, (scope) => journal.around(() => work(scope)), {
        journal,
        interruptible,
      });
      journal.close();
      return { returned, outcome: journal.outcome, withheld: journal.withheld };
    } catch (error) {
      journal.close();
      if (journal.withheld) return { withheld: journal.withheld };
      // `unwrap` throws if a write is refused or unknown. The journal has seen that outcome, so it is handled as
      // usual.
      const { outcome } = journal;
      if (outcome && outcome.kind !== 'done' && error instanceof BreakwaterError)
        return { returned: undefined, outcome };
      if (outcome?.kind === 'refused') this.update({ intent: undefined });
      throw error;
    }
  }

  /** Asks `confirm` for the write. Returns null if the write has not arrived so far, or if there is no `confirm`. */
  protected async lookUp(
    options: CallStepOptions<unknown>,
    about: StepJournalOptions['about'],
  ): Promise<unknown> {
    if (!options.confirm) return null;
    try {
      const { returned } = await this.runJournaled({ mayWrite: false, about }, (scope) =>
        options.confirm!(scope),
      );
      return returned ?? null;
    } catch (error) {
      if (error instanceof UpstreamRefusal && error.code === 'NOT_FOUND') return null;
      throw error;
    }
  }

  /**
   * Pauses after an unknown outcome. The first pause sets `dueAt`, the time at which a write that isn't found is
   * given up.
   */
  protected waitInDoubt(confirmAfterMs: number, giveUpAfterMs: number): Pause {
    const { intent, dueAt } = this.entry!;
    const problem = `${intent!.upstream} has not said what it did.`;
    if (dueAt !== undefined) return { kind: 'wait', problem, blocked: true };
    this.update({ dueAt: this.context.engine.time.now() + giveUpAfterMs });
    return { kind: 'wait', problem, delayMs: confirmAfterMs };
  }
}
