import type { Scope } from './scope.ts';
import { UsageError } from './usage-error.ts';

/**
 * Throws inside a transaction, where a network call would hold the connection and its locks, and each retry would
 * repeat it.
 */
export function refuseInsideTransaction(scope: Scope | undefined, call: string): void {
  if (!scope?.transaction?.open) return;
  throw new UsageError(
    `${call} was called inside a database transaction, and was not sent. ` +
      'Call it before or after the unit of work, enqueue a task, or make it a step of a workflow.',
  );
}

/** Throws if a network call is made in a transaction, or in a workflow's body outside a step. */
export function refuseMisplacedCall(scope: Scope | undefined, call: string): void {
  try {
    refuseInsideTransaction(scope, call);
    scope?.journal?.refuseUnrecorded?.(call);
  } catch (error) {
    scope!.runtime.events.emit('upstream.misplaced', { error });
    throw error;
  }
}
