import type { Scope } from '../../core/scope.ts';
import type { WriteJournal } from '../../core/write-journal.ts';
import type { Committer } from '../runs/journal/journal.ts';

/** What a journal imposes on the start of a workflow. */
export interface StartOverrides {
  /** The run's id, in place of a random one. */
  readonly id?: string;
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
  /** Set where the caller has chosen an id, from which the run's own follows. */
  readonly chosenRun: string | undefined;
  begin(terms?: StartOverrides): Promise<T>;
}

/** What a scope has while its code is part of a run. Whatever a journal leaves out works as it does in a plain request. */
export interface ScopeJournal extends WriteJournal {
  /** Runs each unit of work, `db.update` and `db.query`. */
  readonly commit?: Committer;
  start?<T>(start: PendingStart<T>): Promise<T>;
  /** For a statement that PostgreSQL won't run in a transaction, such as VACUUM, or a procedure that commits. */
  outsideTransaction?<T>(send: () => Promise<T>): Promise<T>;
  /** Throws where a run may not be cancelled any more. A cancel needs no entry, as a second one changes nothing. */
  beforeCancel?(action: string): void;
}

/** Undefined inside a unit of work, which counts as a whole. Throws where `action` has no place, as in a workflow's body. */
export function journalIn(scope: Scope | undefined, action: string): ScopeJournal | undefined {
  if (!scope?.journal || scope.transaction?.open) return undefined;
  scope.journal.refuseUnrecorded?.(action);
  return scope.journal;
}
