import { UsageError } from '../../../core/usage-error.ts';
import type { CodeMismatch } from '../../runs/mismatch.ts';
import { checkStepName } from '../definitions/step-checks.ts';
import type { ExecutionContext } from '../steps/step.ts';
import { PATCH_PREFIX, type PatchEntry } from '../storage/step-entry.ts';

const MAX_PATCHES = 10_000;

/**
 * Answers `run.patched`. A run that takes a patch gets an entry, which is stored no later than anything that follows from
 * it. So a run that has passed that point without such an entry has passed it under code that had no patch.
 */
export class Patches {
  /** A run has one answer for each name, however often it asks. */
  readonly answers = new Map<string, boolean>();
  readonly #context: ExecutionContext;
  readonly #recorded: string[] = [];

  constructor(context: ExecutionContext) {
    this.#context = context;
  }

  ask(name: string, hasPassed: boolean): boolean {
    checkStepName(name, 'patch');
    const known = this.answers.get(name);
    if (known !== undefined) return known;
    if (this.answers.size >= MAX_PATCHES)
      throw new UsageError(`A run may ask for ${MAX_PATCHES} patches at most.`);
    const { journal, engine } = this.#context;
    const wasTaken = journal.entries.has(PATCH_PREFIX + name);
    const isNew = !wasTaken && !hasPassed;
    this.answers.set(name, wasTaken || isNew);
    if (!isNew) return wasTaken;
    const now = engine.time.now();
    const entry: PatchEntry = {
      name: PATCH_PREFIX + name,
      status: 'done',
      recordedBy: engine.replicas.id,
      startedAt: now,
      updatedAt: now,
    };
    journal.put(entry);
    this.#recorded.push(entry.name);
    return true;
  }

  /** Takes back the entries that a replay has buffered, because the run is left as it was. */
  forget(): void {
    for (const name of this.#recorded) this.#context.journal.remove(name);
  }

  /**
   * Code that doesn't ask for a patch which the run has taken is either older than the patch, or has had it removed.
   * Nothing tells the two apart. So the run is left to code that asks, for as long as the replica that recorded the patch
   * is live. After that, the steps in the journal decide alone.
   */
  unasked(): CodeMismatch | undefined {
    const { journal, engine } = this.#context;
    const { replicas } = engine;
    for (const { name: entry, recordedBy } of journal.entries.values() as Iterable<PatchEntry>) {
      if (recordedBy === undefined || recordedBy === replicas.id) continue;
      const name = entry.slice(PATCH_PREFIX.length);
      if (this.answers.has(name) || !replicas.liveIds().includes(recordedBy)) continue;
      const problem = `The run has taken the patch '${name}', which the code doesn't ask for.`;
      return { cause: 'patch', problem, whileLive: recordedBy };
    }
    return undefined;
  }
}
