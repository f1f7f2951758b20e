import type { MismatchCause } from '../runs/mismatch.ts';

/** What some code would do to the unfinished work in a database. It is plain JSON. */
export interface RunCheck {
  /** False if there is any problem. */
  readonly ok: boolean;
  /** The release whose format the database has. Null if it has none of Breakwater's tables. */
  readonly format: '0.2' | '0.3' | null;
  readonly checked: { readonly workflows: number; readonly tasks: number; readonly signals: number };
  /** The largest group comes first. */
  readonly problems: readonly RunProblem[];
  readonly warnings: readonly RunProblem[];
  /** Every patch that an unfinished run has come to. */
  readonly patches: readonly PatchUse[];
  /** Every version in the code that is not its workflow's highest. */
  readonly oldVersions: readonly VersionUse[];
  /** What could not be checked, and why. */
  readonly notes: readonly string[];
}

export type ProblemCause =
  | Exclude<MismatchCause, 'patch'>
  /** The code has no such version, task or signal. */
  | 'missing'
  /** The code matches the journal, and then fails, so the run would be parked. */
  | 'parks'
  /** The replay never ended, or ended its thread. */
  | 'hangs';

/** The runs, or the undelivered signals, that have one cause at one step. */
export interface RunProblem {
  readonly kind: 'workflow' | 'task' | 'signal';
  readonly name: string;
  /** Null for a task or a signal. */
  readonly version: number | null;
  /** Null if the cause is at no step, or if this group stands for the steps that there was no room to list. */
  readonly step: string | null;
  readonly cause: ProblemCause;
  readonly count: number;
  /** The id of one of them. `problem` describes that one. */
  readonly example: string;
  readonly problem: string;
  readonly remedy: string;
}

export interface VersionUse {
  readonly workflow: string;
  readonly version: number;
  /** The runs that may still need this version, including finished children that a parent could undo. */
  readonly runs: number;
  readonly canBeDeleted: boolean;
}

export interface PatchUse {
  readonly workflow: string;
  readonly version: number;
  readonly patch: string;
  /** How many runs take each branch. */
  readonly oldBranch: number;
  readonly newBranch: number;
  /** Whether the old branch can be deleted. It is also false if a run of this version could not be replayed. */
  readonly canBeDeleted: boolean;
}
