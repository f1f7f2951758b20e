import type { Scope } from './scope.ts';
import { UsageError } from './usage-error.ts';

/** A call inside a transaction would hold its connection and locks, and be repeated by each retry. */
export function refuseInsideTransaction(scope: Scope | undefined, call: string): void {
  if (!scope?.transaction?.open) return;
  throw new UsageError(
    `${call} was called inside a database transaction, and was not sent. ` +
      'Call it before or after the unit of work, enqueue a task, or make it a step of a workflow.',
  );
}

/** For any call that leaves the process. It has no place in a transaction, nor in a workflow's body. */
export function refuseMisplacedCall(scope: Scope | undefined, call: string): void {
  refuseInsideTransaction(scope, call);
  scope?.journal?.refuseUnrecorded?.(call);
}
