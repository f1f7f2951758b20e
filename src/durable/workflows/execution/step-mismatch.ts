import { type CodeMismatch, schemaMismatch } from '../../runs/mismatch.ts';
import type { Step } from '../steps/step.ts';
import { WaitStep } from '../steps/wait-step.ts';
import { entryName, type StepEntry } from '../storage/step-entry.ts';

/**
 * Compares a step that the body has asked for again with its entries. `mayBeUndone` says whether the whole run could
 * still be undone.
 */
export function stepMismatch(
  step: Step,
  entries: ReadonlyMap<string, StepEntry>,
  mayBeUndone: boolean,
): CodeMismatch | undefined {
  const { name, entry } = step;
  if (!entry) return undefined;
  if (step instanceof WaitStep) {
    if (!step.hasLostTimeout) return schemaMismatch(step.problemWithReceived(), name);
    const problem = `The wait '${name}' began with a timeout. The code has none, and would take that timeout for the signal.`;
    return { cause: 'steps', step: name, problem };
  }
  if (step.hasUndo && step.hasConfirm) return undefined;

  const undo = entries.get(entryName('undo', name));
  const isWatched = entries.get(entryName('late', name))?.status === 'started';
  // An operator's verdict settles the doubt, whatever functions the step has.
  const isInDoubt = entry.status === 'started' && entry.intent !== undefined && !entry.verdict;
  // Earlier releases didn't record `hasUndo`, but an undo that has begun proves it.
  const hadUndo = entry.hasUndo ?? (undo?.intent !== undefined || undo?.kind === 'transaction');
  const mayNeedUndo = undo?.status !== 'done' && (isInDoubt || (entry.status === 'done' && mayBeUndone));

  if (!step.hasUndo && (isWatched || (hadUndo && mayNeedUndo)))
    return {
      cause: 'undo',
      step: name,
      problem: `The step '${name}' has lost its undo, which the run may still need.`,
    };
  if (!step.hasConfirm && (isWatched || (entry.hasConfirm && isInDoubt))) {
    const problem = `The step '${name}' has lost its confirm, and the run is still looking for its write.`;
    return { cause: 'confirm', step: name, problem };
  }
  return undefined;
}
