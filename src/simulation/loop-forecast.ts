import { drained } from '../core/drained.ts';
import { type Entry, inOrder } from '../durable/runs/journal/entry.ts';
import type { Run } from '../durable/runs/run.ts';
import { decodeError } from '../durable/storage/stored-error.ts';
import { decode } from '../durable/storage/stored-value.ts';
import type { WorkflowBody, WorkflowRun } from '../durable/workflows/definitions/workflow.ts';
import { entryName, parseEntryName, PATCH_PREFIX } from '../durable/workflows/storage/step-entry.ts';

/** The engine parks a run that has more steps, so a longer loop never comes to its end. */
const MOST_STEPS = 10_000;

/** A step that is still to come, and the latest finished step whose name differs only in its numbers. */
export interface ComingStep {
  readonly name: string;
  readonly like: Entry;
}

/**
 * Lists the steps that are left of the loop in which a run waits, if each goes as it did in the last round. The body runs
 * in memory, and no step's function is called. Undefined if the body doesn't leave that loop, or if that can't be told.
 */
export async function forecastLoop(
  body: WorkflowBody<never, unknown>,
  { reference, input }: Run,
  entries: readonly Entry[],
): Promise<ComingStep[] | undefined> {
  const stored = new Map(entries.map((entry) => [entry.name, entry]));
  const asked = new Map<string, PromiseWithResolvers<never>>();
  const ask = (name: string): Promise<never> => {
    const result = Promise.withResolvers<never>();
    result.promise.catch(() => {});
    asked.set(entryName('run', name), result);
    return result.promise;
  };
  const deliver = (name: string, { status, value }: Entry): Promise<void> => {
    if (status === 'done') asked.get(name)!.resolve(decode(value!));
    else asked.get(name)!.reject(decodeError(value!));
    asked.delete(name);
    return drained();
  };
  const run: WorkflowRun = {
    id: reference!,
    transaction: ask,
    call: ask,
    step: ask,
    sleep: ask,
    waitFor: ask,
    child: ask,
    describe: () => {},
    patched: async (name) => stored.has(PATCH_PREFIX + name),
    providerOf: (name) => stored.get(entryName('run', name))?.intent?.provider,
    senderOf: () => undefined,
  };
  let hasEnded = false;
  void (async () => body(run, decode(input)))()
    .catch(() => {})
    .then(() => (hasEnded = true));
  await drained();

  const finished = inOrder(entries).filter(({ name }) => parseEntryName(name)?.direction === 'run');
  for (const entry of finished) {
    if (!asked.has(entry.name)) return undefined;
    await deliver(entry.name, entry);
  }
  const latest = new Map(finished.map((entry) => [withoutNumbers(entry.name), entry]));
  const coming: ComingStep[] = [];
  while (finished.length + coming.length < MOST_STEPS) {
    // A wait that runs beside the loop stays open.
    const name = asked.keys().find((each) => latest.has(withoutNumbers(each)));
    if (name === undefined) return hasEnded || asked.size > 0 ? coming : undefined;
    const like = latest.get(withoutNumbers(name))!;
    coming.push({ name, like });
    await deliver(name, like);
  }
  return undefined;
}

function withoutNumbers(name: string): string {
  return name.replaceAll(/\d+/g, '');
}
