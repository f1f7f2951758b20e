import { currentActor } from '../../core/scope.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { EngineContext } from '../engine-context.ts';
import { cancelBy } from '../runs/cancel.ts';
import type { Verdict } from '../runs/journal/entry.ts';
import type { RunStore } from '../runs/run-store.ts';
import { ifStateIs } from '../runs/state-token.ts';
import { encodeInput } from '../storage/stored-value.ts';
import { entryName, parseEntryName, type StepEntry } from './storage/step-entry.ts';

export interface UnparkOptions {
  readonly verdict?: Verdict;
  /** With the verdict 'done', the value that the step returns. */
  readonly value?: unknown;
  /** The run's state token when the operator saw it. */
  readonly state: string | undefined;
}

/** Lets a parked run go on once `tx` commits. Returns false if no parked run has this id, or if its state has changed. */
export async function unpark(
  { time }: EngineContext,
  runs: RunStore,
  tx: Transaction,
  id: string,
  { verdict, value, state }: UnparkOptions,
): Promise<boolean> {
  // A run that is parked by its body has no step that could fail, so the verdict 'not-done' cancels it.
  const set = cancelBy('$4', verdict === 'not-done' ? 'step is null' : 'false');
  const { where, parameters } = ifStateIs(state, `kind = 'workflow' and parked`);
  const by = JSON.stringify(currentActor());
  const journal = await runs.takeWithin(tx, id, { set, where, parameters: [...parameters!, by] });
  if (!journal) return false;
  const { step, createdAt: startedAt } = journal.run;
  // A run from an earlier format may have no entry yet for the step, and the verdict needs one.
  const blank =
    step && verdict && ({ name: step, status: 'started', startedAt, updatedAt: startedAt } as const);
  const parkedAt: StepEntry | undefined = journal.entries.get(step ?? '') ?? (blank || undefined);
  if (parkedAt) {
    const vouchedValue = value === undefined ? undefined : encodeInput(value, "A step's value");
    const entry: StepEntry = {
      ...parkedAt,
      verdict,
      vouchedValue,
      waits: undefined,
      errors: undefined,
      updatedAt: time.now(),
    };
    if (parkedAt.status !== 'failed') journal.put(entry);
    else {
      // The step failed past the point of no return. It starts afresh, with a new idempotency key.
      const { name, kind, startedAt, updatedAt, sends, round = 0 } = entry;
      const anew: StepEntry = {
        name,
        kind,
        startedAt,
        updatedAt,
        sends,
        verdict,
        vouchedValue,
        status: 'started',
        round: round + 1,
      };
      journal.put(anew);
      for (const direction of ['undo', 'late'] as const)
        journal.remove(entryName(direction, parseEntryName(name)!.step));
    }
  }
  await journal.release({ step: journal.run.step ?? undefined, wakeAfterMs: 0 });
  return true;
}
