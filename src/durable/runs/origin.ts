// A run's origin is the run that it is erased with: a child's parent, or the run that enqueued a task. A finished task is
// deleted, so a task passes its own origin on to the tasks that it enqueues.
import { currentScope } from '../../core/scope.ts';
import type { Transaction } from '../../database/transaction.ts';
import { EnqueuedIds } from './journal/enqueued-ids.ts';
import type { Leases } from './journal/leases.ts';

/** SQL for a run's origin. It is the expression of the index `run_origin`. */
export const ORIGIN = `coalesce(run.parent, (run.facts->>'origin')::uuid)`;

/** The origin of a task that is enqueued in `tx`. Schedules and requests are no origins. */
export function originOfTask(tx: Transaction, leases: Leases): string | undefined {
  // The unit of work of an idempotent task is not journaled, so that task is found by its scope.
  const caller = (EnqueuedIds.of(tx)?.starter ?? leases.of(currentScope()!.id))?.run;
  if (caller?.kind === 'workflow') return caller.id;
  return caller?.kind === 'task' ? ((caller.facts as { origin?: string }).origin ?? caller.id) : undefined;
}
