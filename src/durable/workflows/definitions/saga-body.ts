import { type Entry, inOrder } from '../../runs/journal/entry.ts';
import { decode } from '../../storage/stored-value.ts';
import { entryName, type StepEntry } from '../storage/step-entry.ts';
import { lineOf } from './description.ts';
import type { FinishedCall, SagaDescription, SagaStep, UndoContext } from './saga-step.ts';
import type { StepScope, UndoScope } from './step-options.ts';
import type { WorkflowBody, WorkflowRun } from './workflow.ts';

/** The engine's `run` object also exposes the journal, from which a saga derives its state. */
export interface RunWithJournal extends WorkflowRun {
  readonly entries: ReadonlyMap<string, Entry>;
  /** The run's input, as it is stored. */
  readonly input: string;
}

/**
 * A saga's state is its input, merged in order with what each transaction and each transaction's undo has returned.
 */
export function stateOf(input: string, entries: Iterable<Entry>): object {
  const merged = inOrder(entries).filter(({ kind, status }) => kind === 'transaction' && status === 'done');
  return merged.reduce((state, { value }) => {
    const additions = decode(value!);
    return typeof additions === 'object' ? { ...state, ...additions } : state;
  }, decode<object>(input));
}

/** Makes the workflow body that runs a saga's steps one after the other. */
export function sagaBody(
  steps: readonly SagaStep[],
  descriptions: readonly SagaDescription[],
): WorkflowBody<never, void> {
  return async (run) => {
    const { entries, input, id } = run as RunWithJournal;
    const entryOf = ({ name }: SagaStep): StepEntry | undefined => entries.get(entryName('run', name));
    const state = (): object => stateOf(input, entries.values());
    const context = (scope: StepScope): UndoContext => {
      const worked = steps.filter(
        (step) =>
          entryOf(step)?.status === 'done' && entries.get(entryName('undo', step.name))?.status !== 'done',
      );
      const calls = Object.fromEntries(worked.map((step) => [step.name, finishedCall(entryOf(step)!)]));
      return { id, db: scope.db, calls, failure: (scope as UndoScope).failure };
    };

    // A line that comes before a skipped step is skipped with it, but what it says of an undo still holds.
    const describeAt = (index: number, isSkipped = false): void => {
      for (const { line, ifUndone } of descriptions.filter(({ place }) => place === index)) {
        const earlier = steps.slice(0, index).flatMap((step) => entryOf(step) ?? []);
        const stateHere = (): never => stateOf(input, earlier) as never;
        run.describe(
          isSkipped ? '' : lineOf(line, stateHere()),
          ifUndone && {
            undoing: (failure) => lineOf(ifUndone.undoing, stateHere(), failure),
            undone: (failure) => lineOf(ifUndone.undone, stateHere(), failure),
          },
        );
      }
    };

    // A step's `when` must not be asked again in a replay, because the state has changed since. Up to the last step
    // that has an entry, a step without one was skipped. If it has no `when` either, it is new, and the replay must fail.
    const decided = steps.findLastIndex(entryOf);
    for (const [index, step] of steps.entries()) {
      const isSkipped =
        step.when !== undefined && !(index <= decided ? entryOf(step) : (step.when(state()) ?? true));
      describeAt(index, isSkipped);
      if (isSkipped) continue;
      const { timeout, pointOfNoReturn } = step;
      if (step.kind === 'transaction') {
        await run.transaction(step.name, {
          timeout,
          pointOfNoReturn,
          run: (tx, scope) => step.run(tx, state(), context(scope)),
          undo: step.undo ? (tx, _, scope) => step.undo!(tx, state(), context(scope)) : undefined,
        });
      } else {
        await run.call(step.name, {
          timeout,
          pointOfNoReturn,
          confirmAfter: step.confirmAfter,
          giveUpAfter: step.giveUpAfter,
          deadline: step.deadline,
          run: (scope) => step.run(state(), context(scope)),
          confirm: step.confirm ? (scope) => step.confirm!(state(), context(scope)) : undefined,
          undo: step.undo ? (_, scope) => step.undo!(state(), context(scope)) : undefined,
        });
      }
    }
    describeAt(steps.length);
  };
}

function finishedCall({ kind, intent, value }: StepEntry): FinishedCall<unknown> {
  return { provider: intent?.provider, value: kind === 'call' ? decode(value!) : undefined };
}
