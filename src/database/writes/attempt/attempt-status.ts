import { asBusy, CatalogChanged } from '../../connections/failures.ts';
import { transactionEnded } from '../../connections/session/session.ts';
import { UncheckableWrite } from '../refusals.ts';
import { isConflict, RunAgain } from '../retry-policy.ts';

/** Tells whether an error ends the attempt even if the unit's function catches it. */
export function endsAttempt(error: unknown): boolean {
  return (
    error instanceof RunAgain ||
    error instanceof CatalogChanged ||
    isConflict(error) ||
    asBusy(error) !== undefined
  );
}

/** Tracks whether an attempt may still use the database, and whether it may still commit. */
export class AttemptStatus {
  ended = false;
  rollbackCause: { readonly error: unknown } | undefined;

  /** True if not even a rollback to a savepoint would let the attempt commit. */
  get isUnrecoverable(): boolean {
    return this.ended || endsAttempt(this.rollbackCause?.error);
  }

  assertOpen(): void {
    if (this.ended) throw transactionEnded();
    if (this.rollbackCause && endsAttempt(this.rollbackCause.error)) throw this.rollbackCause.error;
  }

  assertCanCommit(): void {
    if (this.rollbackCause) throw this.rollbackCause.error;
  }

  /** Throws the error, and makes sure that the attempt rolls back even if its function catches it. */
  failWith(error: unknown): never {
    if (!this.rollbackCause || (endsAttempt(error) && !endsAttempt(this.rollbackCause.error)))
      this.rollbackCause = { error };
    throw error;
  }

  /** Throws a query's error. The unit's function may catch it and go on, unless the attempt must not commit. */
  rethrow(error: unknown): never {
    if (endsAttempt(error) || error instanceof UncheckableWrite) this.failWith(error);
    throw error;
  }
}
