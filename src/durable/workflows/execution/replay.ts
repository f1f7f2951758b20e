import { drained } from '../../../core/drained.ts';
import { describeFailure } from '../../failure.ts';
import { inOrder } from '../../runs/journal/entry.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import { type CodeMismatch, MismatchError, schemaMismatch } from '../../runs/mismatch.ts';
import type { Workflow } from '../definitions/workflow.ts';
import { isPastNoReturn, parseEntryName, type StepEntry } from '../storage/step-entry.ts';
import type { BodyRunner } from './body-runner.ts';
import { businessErrorIn } from './execution-phase.ts';
import type { Planner } from './planner.ts';
import { stepMismatch } from './step-mismatch.ts';

/** What a replay needs of an execution. */
export interface ReplayParts {
  readonly workflow: Workflow;
  readonly journal: Journal;
  readonly body: BodyRunner;
  readonly planner: Planner;
  /** Gives a body that awaits something other than a step time to go on. Returns false if it didn't. */
  readonly waitForBody: () => Promise<boolean>;
  /** Lets the body act on the result that it has just received. */
  readonly afterDelivery: () => Promise<void>;
}

/**
 * Starts the body, and brings it to the end of its journal without running any step. Returns a mismatch if this code
 * can't continue the run. Whatever goes wrong after that is a fault, which parks the run.
 */
export async function replay(parts: ReplayParts, now: () => number): Promise<CodeMismatch | undefined> {
  const { workflow, journal, body, planner } = parts;
  const { run, entries, exists, cancelled } = journal;
  // A run that is cancelled before its first step makes no use of its input.
  const usesStoredInput = exists && !(cancelled && entries.size === 0);
  const problem = usesStoredInput ? workflow.schema.problemWithStored(run.input) : undefined;
  if (problem) return schemaMismatch(problem);
  body.start(workflow);
  const notAsked = await deliverRecorded(parts);
  if (notAsked || !exists) return notAsked;

  const phase = planner.phase(now());
  if (phase.kind === 'faulted' && body.isAtPassedCode) {
    const problem = `The code fails at a point that the run has passed. It throws ${describeFailure(phase.error)}`;
    return { cause: 'throws', step: body.latest?.name, problem };
  }
  // Only the journal counts here. Code that makes a finished step a point of no return must not drop an undo unnoticed.
  const mayBeUndone = run.status === 'pending' && !entries.values().some(isPastNoReturn);
  for (const step of body.steps) {
    const mismatch = stepMismatch(step, entries, mayBeUndone);
    if (mismatch) return mismatch;
  }
  return undefined;
}

/** Gives the body its recorded results in their recorded order. The body must ask for every step in the journal. */
async function deliverRecorded({
  body,
  waitForBody,
  afterDelivery,
}: ReplayParts): Promise<CodeMismatch | undefined> {
  const steps = [...body.entries.values()].filter(({ name }) => parseEntryName(name)?.direction === 'run');
  const comesToAskFor = async (name: string): Promise<boolean> => {
    while (!body.stepOf(name)) if (body.misuse || body.ending || !(await waitForBody())) return false;
    return true;
  };

  await drained();
  for (const entry of inOrder(steps)) {
    if (!body.stepOf(entry.name) && !(await comesToAskFor(entry.name))) return notAskedFor(body, entry);
    if (body.ending) continue;
    body.deliver(entry);
    await afterDelivery();
  }
  // The body must also ask again for the steps that had begun and not ended.
  for (const entry of steps)
    if (!body.stepOf(entry.name) && !(await comesToAskFor(entry.name))) return notAskedFor(body, entry);
  return undefined;
}

function notAskedFor(body: BodyRunner, { name }: StepEntry): CodeMismatch {
  const { misuse, ending } = body;
  if (misuse instanceof MismatchError) return misuse.mismatch;
  const { step } = parseEntryName(name)!;
  const finding = `The journal holds the step '${step}', which the code doesn't ask for.`;
  const failure = misuse ? { error: misuse } : ending && 'error' in ending ? ending : undefined;
  if (failure) {
    const cause = businessErrorIn(failure.error) ? 'steps' : 'throws';
    return { cause, step, problem: `${finding} It throws ${describeFailure(failure.error)}` };
  }
  const other = body.steps.find(({ entry }) => !entry) ?? body.awaited;
  const instead = other
    ? `asks for '${other.name}'`
    : ending
      ? 'returns'
      : "awaits something that isn't a step";
  return { cause: 'steps', step, problem: `${finding} It ${instead} instead.` };
}
