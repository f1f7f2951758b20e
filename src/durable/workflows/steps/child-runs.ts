import type { Actor } from '../../../core/actor.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { Run } from '../../runs/run.ts';
import type { Workflow } from '../definitions/workflow.ts';
import type { FoundRun } from '../storage/run-finder.ts';

/** What a child step needs in order to start, follow and undo another run. */
export interface ChildRuns {
  /** Starts the child when `tx` commits, and returns its run's id. */
  enqueue(tx: Transaction, workflow: Workflow, input: unknown, parent: Run): string;
  find(id: string): Promise<FoundRun>;
  endedAmong(ids: readonly string[]): Promise<string[]>;
  /** Cancels the child. A child that is done is reopened and undone. */
  undo(id: string, by: Actor): Promise<unknown>;
}
