import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { WriteOutcome } from '../../core/write-journal.ts';
import { UpstreamRefusal } from '../../upstream/upstream-refusal.ts';
import type { Intent } from '../runs/entry.ts';
import { type Pause, Step } from './step.ts';
import { StepJournal, type StepTerms } from './step-journal.ts';
import type { CallStepOptions, StepScope } from './steps.ts';

/** A step whose functions may call upstreams. */
export abstract class CallingStep extends Step {
  protected abstract readonly timeoutMs: number;

  protected async call<T>(
    terms: StepTerms,
    work: (scope: StepScope) => Promise<T> | T,
  ): Promise<{ returned: T | undefined; outcome: WriteOutcome | undefined }> {
    const journal = new StepJournal(this.stage, this, terms);
    const interruptible = this.direction === 'run' ? () => !this.isInDoubt : undefined;
    try {
      const returned = await this.within(this.timeoutMs, (scope) => journal.around(() => work(scope)), {
        journal,
        interruptible,
      });
      journal.close();
      return { returned, outcome: journal.outcome };
    } catch (error) {
      journal.close();
      // `unwrap` throws for an outcome that the journal has seen, and that is dealt with like any other.
      const { outcome } = journal;
      if (outcome && outcome.kind !== 'done' && error instanceof BreakwaterError)
        return { returned: undefined, outcome };
      if (outcome?.kind === 'refused') this.update({ intent: undefined });
      throw error;
    }
  }

  /** Null where the write has not arrived, so far. */
  protected async lookUp(options: CallStepOptions<unknown>, about: Intent | undefined): Promise<unknown> {
    if (!options.confirm) return null;
    try {
      const { returned } = await this.call({ mayWrite: false, about }, (scope) => options.confirm!(scope));
      return returned ?? null;
    } catch (error) {
      if (error instanceof UpstreamRefusal && error.code === 'NOT_FOUND') return null;
      throw error;
    }
  }

  /** `dueAt` is when a write that stays unfound is given up. */
  protected waitInDoubt(confirmAfterMs: number, giveUpAfterMs: number): Pause {
    const { intent, dueAt } = this.entry!;
    const problem = `${intent!.upstream} has not said what it did.`;
    if (dueAt !== undefined) return { kind: 'wait', problem, blocked: true };
    this.update({ dueAt: this.stage.host.time.now() + giveUpAfterMs });
    return { kind: 'wait', problem, delayMs: confirmAfterMs };
  }
}
