import { asBusy, CatalogChanged } from '../../connections/failures.ts';
import { transactionEnded } from '../../connections/session/session.ts';
import { isConflict, RunAgain } from '../retry-policy.ts';

/** What the unit's function must not get past by catching it. */
export function endsAttempt(error: unknown): boolean {
  return (
    error instanceof RunAgain ||
    error instanceof CatalogChanged ||
    isConflict(error) ||
    asBusy(error) !== undefined
  );
}

/** Whether an attempt may still act, and still commit. */
export class AttemptStatus {
  ended = false;
  rollbackCause: { readonly error: unknown } | undefined;

  /** Not even a rollback to a savepoint can save it. */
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

  /** It can no longer commit, whatever its function does with the error. */
  failWith(error: unknown): never {
    if (!this.rollbackCause || (endsAttempt(error) && !endsAttempt(this.rollbackCause.error)))
      this.rollbackCause = { error };
    throw error;
  }

  /** For the failure of a query, which the function may catch unless it ends the attempt. */
  rethrow(error: unknown): never {
    if (endsAttempt(error)) this.failWith(error);
    throw error;
  }
}
