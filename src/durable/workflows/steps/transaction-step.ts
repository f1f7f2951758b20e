import type { Transaction } from '../../../database/transaction.ts';
import { TimedOut } from '../../background/run-within.ts';
import { stepTimeout } from '../../option-checks.ts';
import { enqueuedIn } from '../../runs/enqueued-links.ts';
import type { ReplaySlot } from '../../runs/journal/replay-order.ts';
import { decode, encodeResult } from '../../storage/stored-value.ts';
import type { Failure, StepScope, TransactionStepOptions } from '../definitions/step-options.ts';
import type { Direction } from '../storage/step-entry.ts';
import { type ExecutionContext, Step } from './step.ts';

/** `run.transaction`: a unit of work that commits together with its journal entry, and so happens exactly once. */
export class TransactionStep extends Step {
  readonly kind = 'transaction';
  readonly #options: TransactionStepOptions<unknown>;
  readonly #timeoutMs: number;

  constructor(
    context: ExecutionContext,
    name: string,
    options: TransactionStepOptions<unknown>,
    direction: Direction = 'run',
  ) {
    super(context, direction, name);
    this.#options = options;
    this.#timeoutMs = stepTimeout(name, options.timeout);
    this.pointOfNoReturn = options.pointOfNoReturn ?? false;
    this.hasUndo = options.undo !== undefined;
  }

  override undoStep(failure: Failure): Step | undefined {
    const options = this.#options;
    const { value } = this.entry!;
    if (!options.undo) return undefined;
    const run = async (tx: Transaction, scope: StepScope): Promise<unknown> => {
      const result = await options.undo!(tx, decode(value!), Object.assign(scope, { failure }));
      // Only a saga reads it. Otherwise a value that can't be stored, such as a query builder's result, would park the run.
      return this.context.isSaga ? result : undefined;
    };
    return new TransactionStep(this.context, this.name, { run, timeout: options.timeout }, 'undo');
  }

  protected async advance(): Promise<undefined> {
    const { journal, replayOrder, db } = this.context;
    let slot: ReplaySlot | undefined;
    let latest: Transaction;
    const commit = (scope: StepScope): Promise<unknown> =>
      journal.commit({
        db,
        work: (tx) => this.#options.run((latest = tx), scope),
        enqueuing: { step: this.entryName },
        unlessCancelled: this.pointOfNoReturn && !journal.cancelled,
        entry: (result) => {
          const value = encodeResult(result, `The result of step '${this.name}'`);
          // A unit of work that is retried gives up the position that its earlier attempt took.
          slot?.fill();
          slot = replayOrder.take();
          return this.entryWith({
            status: 'done',
            position: slot.position,
            value,
            enqueued: enqueuedIn(latest),
          });
        },
      });
    try {
      await this.runUserCode(this.#timeoutMs, commit);
      return this.deliverInOrder(slot!);
    } catch (error) {
      // The unit of work is still running and may yet commit, so this execution can no longer trust its journal.
      if (error instanceof TimedOut) journal.stop(error);
      slot?.fill();
      throw error;
    }
  }
}
