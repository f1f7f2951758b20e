import type { Transaction } from '../../../database/transaction.ts';
import type { Workflow } from '../definitions/workflow.ts';
import type { FoundRun } from '../storage/run-finder.ts';

/** What a child step needs in order to start, follow and undo another run. */
export interface ChildRuns {
  /** Gives the new run's id. */
  enqueue(tx: Transaction, workflow: Workflow, input: unknown, parent: string): string;
  find(id: string): Promise<FoundRun>;
  /** Also one that is done. */
  undo(id: string): Promise<unknown>;
}
