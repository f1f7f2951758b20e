import { UsageError } from '../../../core/usage-error.ts';
import type { PendingWrite, ReadOverrides, WriteOutcome } from '../../../core/write-journal.ts';
import { enlistInCommit } from '../../../database/writes/commit-participant.ts';
import type { PendingStart, ScopeJournal } from '../../effects/scope-journal.ts';
import type { Intent } from '../../runs/journal/entry.ts';
import { attemptEnded, type PendingUnit } from '../../runs/journal/journal.ts';
import { sendWithIntent } from '../../runs/journal/send-with-intent.ts';
import { inputOf, isSameInput, labelOf } from '../../runs/journal/write-input.ts';
import { runsParticipant } from '../../runs/journal/write-runs.ts';
import { derivedId, digest } from '../../storage/digest.ts';
import type { ExecutionContext, Step } from './step.ts';

export interface StepJournalOptions {
  readonly mayWrite: boolean;
  /** The write is not sent. It is kept in `withheld`, and the function is stopped there. */
  readonly isDryRun?: boolean;
  /** The write that this function looks up or reverses. Its calls go to the same provider and account. */
  readonly about?: Pick<Intent, 'upstream' | 'provider' | 'account'> | undefined;
}

/**
 * Intercepts the effects of one try of a step's function. It commits the intent of the one allowed write before that
 * is sent, and keeps the outcome. It refuses a second write, a change to the database and the start of a workflow.
 */
export class StepJournal implements ScopeJournal {
  outcome: WriteOutcome | undefined;
  withheld: PendingWrite | undefined;
  readonly #context: ExecutionContext;
  readonly #step: Step;
  readonly #journalOptions: StepJournalOptions;
  #writing: Promise<WriteOutcome> | undefined;
  #closed = false;

  constructor(context: ExecutionContext, step: Step, journalOptions: StepJournalOptions) {
    this.#context = context;
    this.#step = step;
    this.#journalOptions = journalOptions;
  }

  get isUndo(): boolean {
    return this.#step.direction !== 'run';
  }

  /**
   * Runs `work`, and then waits for a write that it didn't await, so that the step's entry has that write's outcome.
   */
  async around<T>(work: () => Promise<T> | T): Promise<T> {
    try {
      return await work();
    } finally {
      if (this.#writing) await this.#writing.catch(() => {});
    }
  }

  close(): void {
    this.#closed = true;
  }

  /**
   * A unit of work may only read here. Its commit would be separate from the step's entry, so each try would repeat
   * it.
   */
  commit<T>({ db, work, options }: PendingUnit<T>): Promise<T> {
    const refuse = (): never => this.outsideTransaction();
    return db.unitOfWork((tx) => {
      enlistInCommit(tx, runsParticipant, refuse, { onlyWithChanges: true });
      return work(tx);
    }, options);
  }

  outsideTransaction(): never {
    throw new UsageError(
      `The step '${this.#step.name}' tried to change the database, and nothing was changed. It may run more than once, so ` +
        'change rows in run.transaction(), which happens exactly once.',
    );
  }

  async start<T>({ workflow }: PendingStart<T>): Promise<T> {
    throw new UsageError(
      `The step '${this.#step.name}' did not start '${workflow}', as it may run more than once. Use run.child(), or ` +
        `${workflow}.enqueue() in run.transaction().`,
    );
  }

  readOverrides(upstream: string): ReadOverrides {
    // Only `confirm` and `undo` read about the write. A call's own function may read for another tenant.
    const { mayWrite, about } = this.#journalOptions;
    const account = mayWrite && !about ? undefined : this.#pinned('account', upstream);
    return { fresh: true, provider: this.#pinned('provider', upstream), account };
  }

  beforeRead(upstream: string, provider: string | undefined): void {
    this.#step.target = `${upstream} ${provider}`;
  }

  async write(write: PendingWrite): Promise<WriteOutcome> {
    if (this.#closed) throw attemptEnded();
    if (this.#journalOptions.isDryRun) {
      this.withheld ??= write;
      throw attemptEnded();
    }
    if (this.#journalOptions.mayWrite && !this.#writing) {
      this.#writing = this.#send(write);
      return this.#writing;
    }
    throw new UsageError(
      `${labelOf(write)} was not sent: only a call may write to an upstream, and it makes one write in its run and one ` +
        `in its undo. Give the write in step '${this.#step.name}' a call of its own.`,
    );
  }

  async #send(write: PendingWrite): Promise<WriteOutcome> {
    const { engine, journal } = this.#context;
    const step = this.#step;
    const { intent: earlier, sentAt, sends: earlierSends, round = 0 } = step.entry ?? {};
    const input = inputOf(write);
    if (earlier && !isSameInput(earlier, input))
      throw new UsageError(
        `${labelOf(write)} was not sent again: its step's earlier write may have worked, and had other input. Build the ` +
          'input from the results of steps alone, or say whether that write happened.',
      );
    const provider = this.#pinned('provider', write.upstream);
    step.target = `${write.upstream} ${provider ?? write.provider}`;
    try {
      const outcome = await sendWithIntent(write, {
        earlier,
        earlierSends,
        input,
        now: () => engine.time.now(),
        provider,
        account: this.#pinned('account', write.upstream),
        key: () =>
          derivedId(
            `${step.entryName} ${round} ${journal.run.facts.keySeed ?? digest(journal.run.input)}`,
            journal.run.id,
          ),
        store: (intent, sends) => {
          if (this.#closed) throw attemptEnded();
          step.update({ intent, sends, sentAt: earlier ? sentAt : engine.time.now() });
          return journal.save();
        },
        noteSends: (sends) => this.#closed || step.update({ sends }),
      });
      if (outcome.kind === 'unknown') step.target = `${write.upstream} ${outcome.provider}`;
      this.outcome = outcome;
      return outcome;
    } catch (error) {
      // This try sent nothing, so its intent is taken back and the next try may choose any provider.
      if (!this.#closed && step.entry?.intent !== earlier) step.update({ intent: earlier, sentAt });
      throw error;
    }
  }

  #pinned(part: 'provider' | 'account', upstream: string): string | undefined {
    const pin = [this.#journalOptions.about, this.#step.entry?.intent].find(
      (intent) => intent?.upstream === upstream && intent[part] !== undefined,
    );
    return pin?.[part];
  }
}
