import type { Scope } from '../../core/scope.ts';
import type { WriteJournal } from '../../core/write-journal.ts';
import type { Committer, Journal } from '../runs/journal/journal.ts';

/** What a journal may change about the start of a workflow, so that a repeat finds the same run. */
export interface StartOverrides {
  /** The run's id, in place of a random one. */
  readonly id?: string;
  /** The run from which that id follows. */
  readonly starter?: Journal;
  /** A run with that id may exist already. */
  readonly isRepeat?: boolean;
  /** Makes the commit that stores the run. */
  readonly firstCommit?: Committer;
}

/** A call of `workflow.start` that has done nothing yet. */
export interface PendingStart<T> {
  readonly workflow: string;
  /** A hash of the workflow's name, its tenant, its chosen id and its input. */
  readonly input: string;
  /** The run's UUID, if the caller has chosen an id from which it is derived. */
  readonly chosenRun: string | undefined;
  begin(terms?: StartOverrides): Promise<T>;
}

/**
 * The hooks through which a run intercepts the effects of the code in a scope. Where a hook is missing, the effect
 * happens as it does in a plain request.
 */
export interface ScopeJournal extends WriteJournal {
  /** Runs each unit of work, `db.update` and `db.query`. */
  readonly commit?: Committer;
  start?<T>(start: PendingStart<T>): Promise<T>;
  /**
   * Runs a statement that can't share a commit with the journal, such as VACUUM or a procedure that commits. `what`
   * names it in an error.
   */
  outsideTransaction?<T>(send: () => Promise<T>, what?: string): Promise<T>;
  /**
   * Throws if the code may no longer cancel or erase a run. Neither needs an entry, because repeating it changes
   * nothing.
   */
  beforeCancel?(action: string): void;
}

/**
 * Returns the scope's journal, except inside a unit of work, which is journaled as a whole. Throws if `action` is not
 * allowed in this scope, as in a workflow's body.
 */
export function journalIn(scope: Scope | undefined, action: string): ScopeJournal | undefined {
  if (!scope?.journal || scope.transaction?.open) return undefined;
  scope.journal.refuseUnrecorded?.(action);
  return scope.journal;
}
