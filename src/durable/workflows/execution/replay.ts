import { drained } from '../../../core/drained.ts';
import { inOrder } from '../../runs/journal/entry.ts';
import { type BodyRunner, nondeterminismError } from './body-runner.ts';
import { parseEntryName } from '../storage/step-entry.ts';

/**
 * Hands the body its recorded results in their order, with no step running. Throws if it asks for other steps than
 * the journal holds. `straggle` waits a little for a body that awaits something else, and is false if that was in vain.
 */
export async function replay(body: BodyRunner, waitForBody: () => Promise<boolean>): Promise<void> {
  const steps = [...body.entries.values()].filter(({ name }) => parseEntryName(name)?.direction === 'run');
  const expect = async (name: string): Promise<void> => {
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
    if (!body.stepOf(entry.name)) await expect(entry.name);
    if (body.ending) continue;
    body.handOver(entry);
    await drained();
  }
  for (const { name } of steps) if (!body.stepOf(name)) await expect(name);
}
