import { drained } from '../../../core/drained.ts';
import { inOrder } from '../../runs/journal/entry.ts';
import { parseEntryName } from '../storage/step-entry.ts';
import { type BodyRunner, nondeterminismError } from './body-runner.ts';

/**
 * Gives the body its recorded results in their recorded order, without running any step. Throws if the body doesn't
 * ask for a step that the journal holds. `waitForBody` gives a body that awaits something else time to go on, and
 * returns false if it didn't.
 */
export async function replay(body: BodyRunner, waitForBody: () => Promise<boolean>): Promise<void> {
  const steps = [...body.entries.values()].filter(({ name }) => parseEntryName(name)?.direction === 'run');
  const waitUntilRequested = async (name: string): Promise<void> => {
    while (!body.stepOf(name)) {
      if (body.misuse) throw body.misuse;
      if (body.ending || !(await waitForBody()))
        throw nondeterminismError(
          `The journal holds the step '${parseEntryName(name)!.step}', which the code doesn't ask for`,
        );
    }
  };

  await drained();
  for (const entry of inOrder(steps)) {
    if (!body.stepOf(entry.name)) await waitUntilRequested(entry.name);
    if (body.ending) continue;
    body.deliver(entry);
    await drained();
  }
  // The body must also ask again for the steps that had begun and not ended.
  for (const { name } of steps) if (!body.stepOf(name)) await waitUntilRequested(name);
}
