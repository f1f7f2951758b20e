import type { Db } from '../../../database/db.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { EnqueuedIds } from '../../runs/journal/enqueued-ids.ts';
import type { Journal } from '../../runs/journal/journal.ts';
import type { Workflow } from '../definitions/workflow.ts';
import type { StepEntry } from '../storage/step-entry.ts';
import type { ChildRuns } from './child-runs.ts';

interface Parent {
  readonly journal: Journal;
  readonly children: ChildRuns;
  readonly db: Db;
}

export interface ChildStart {
  readonly entryName: string;
  readonly workflow: Workflow;
  readonly input: unknown;
  /** Makes the step's entry, which names the child's run. */
  readonly entryFor: (id: string) => StepEntry;
}

/** The id of each child that was enqueued, or the error with which it was refused. */
type Outcomes = Map<ChildStart, { id: string } | { error: unknown }>;

/**
 * Starts the children of one execution, with one commit for all that are due together and one commit at a time. Each
 * commit locks the parent's row, so commits side by side would only wait for each other, time out and be tried again.
 */
export class ChildStarts {
  readonly #parent: Parent;
  #next: { readonly starts: ChildStart[]; readonly outcomes: Promise<Outcomes> } | undefined;
  #latest: Promise<unknown> | undefined;

  constructor(parent: Parent) {
    this.#parent = parent;
  }

  /** Returns the id of the child's run, once that is stored together with the step's entry. */
  async start(start: ChildStart): Promise<string> {
    if (!this.#next) {
      const starts: ChildStart[] = [];
      const outcomes = this.#commitAfter(this.#latest, starts);
      this.#next = { starts, outcomes };
      this.#latest = outcomes.catch(() => {});
    }
    this.#next.starts.push(start);
    const outcome = (await this.#next.outcomes).get(start)!;
    if ('error' in outcome) throw outcome.error;
    return outcome.id;
  }

  async #commitAfter(
    earlier: Promise<unknown> | undefined,
    starts: readonly ChildStart[],
  ): Promise<Outcomes> {
    await earlier;
    this.#next = undefined;
    const { journal, db } = this.#parent;
    return journal.commit<Outcomes>({
      db,
      work: (tx) => new Map(starts.map((start) => [start, this.#enqueue(tx, start)])),
      enqueuing: { step: starts[0]!.entryName },
      entry: (outcomes) =>
        [...outcomes].flatMap(([start, outcome]) => ('id' in outcome ? start.entryFor(outcome.id) : [])),
    });
  }

  #enqueue(tx: Transaction, { entryName, workflow, input }: ChildStart): { id: string } | { error: unknown } {
    const { journal, children } = this.#parent;
    // A child's id follows from its own step, whichever others share the commit.
    EnqueuedIds.of(tx)!.step = entryName;
    try {
      return { id: children.enqueue(tx, workflow, input, journal.run) };
    } catch (error) {
      return { error };
    }
  }
}
