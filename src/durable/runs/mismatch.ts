import { UsageError } from '../../core/usage-error.ts';

/** Why some code can't continue a stored run. It says nothing against the run, which other code may continue. */
export interface CodeMismatch {
  readonly cause: MismatchCause;
  readonly step?: string | undefined;
  readonly problem: string;
  /** The mismatch lasts only for as long as the replica with this id is live. */
  readonly whileLive?: string | undefined;
}

export type MismatchCause =
  /** The code doesn't ask for a step that the journal holds, or asks for it as another kind or for another signal. */
  | 'steps'
  /** The code throws at a point that the run has passed. */
  | 'throws'
  /** A stored input, payload or signal value doesn't fit its schema. */
  | 'schema'
  /** A step has lost an `undo` or a `confirm` that the run may still need. */
  | 'undo'
  | 'confirm'
  /** The run has taken a patch that the code doesn't ask for. */
  | 'patch';

/** Carries a mismatch out of the place where it is found. */
export class MismatchError extends UsageError {
  readonly mismatch: CodeMismatch;

  constructor(mismatch: CodeMismatch) {
    super(mismatch.problem);
    this.mismatch = mismatch;
  }
}

export function schemaMismatch(problem: string | undefined, step?: string): CodeMismatch | undefined {
  return problem === undefined ? undefined : { cause: 'schema', step, problem };
}
