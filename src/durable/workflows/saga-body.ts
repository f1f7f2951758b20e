import { type Entry, inOrder } from '../runs/journal/entry.ts';
import { decode } from '../storage/stored-value.ts';
import type { Body } from './body.ts';
import type { FinishedCall, SagaStep, UndoContext } from './saga-step.ts';
import { entryName, type StepEntry } from './step-entry.ts';
import type { StepScope, UndoScope } from './steps.ts';
import type { WorkflowBody } from './workflow.ts';

/** The input, with what each transaction and each of their undos has returned. */
export function stateOf(input: string, entries: Iterable<Entry>): object {
  const merged = inOrder(entries).filter(({ kind, status }) => kind === 'transaction' && status === 'done');
  return merged.reduce((state, { value }) => {
    const additions = decode(value!);
    return typeof additions === 'object' ? { ...state, ...additions } : state;
  }, decode<object>(input));
}

export function sagaBody(steps: readonly SagaStep[]): WorkflowBody<never, void> {
  return async (run) => {
    const { entries, input, id } = run as Body;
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

    // `when` is asked once. What it said of the steps so far, the journal shows.
    const decided = steps.findLastIndex(entryOf);
    for (const [index, step] of steps.entries()) {
      if (!(index <= decided ? entryOf(step) : (step.when?.(state()) ?? true))) continue;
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
  };
}

function finishedCall({ kind, intent, value }: StepEntry): FinishedCall<unknown> {
  return { provider: intent?.provider, value: kind === 'call' ? decode(value!) : undefined };
}
