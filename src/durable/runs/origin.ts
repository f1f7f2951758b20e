// A run's origin is the run that it came from: a child's parent, or the run that enqueued or started it. A finished task is
// deleted, so a task passes its own origin on. Children and tasks are erased with their origin.
import { currentScope } from '../../core/scope.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { EnqueuedIds } from './journal/enqueued-ids.ts';
import type { Leases } from './journal/leases.ts';
import type { RunFacts, RunLink } from './run.ts';

/** SQL for a run's origin. It is the expression of the index `run_origin`. */
export const ORIGIN = `coalesce(run.parent, (run.facts->>'origin')::uuid)`;

/** The origin of a run that is enqueued or started with `source`. Schedules and requests are no origins. */
export function originOfNewRun(source: Db | Transaction, leases: Leases): string | undefined {
  // The unit of work of an idempotent task is not journaled, so that task is found by its scope.
  const scope = currentScope();
  const caller = (EnqueuedIds.of(source as Transaction)?.starter ?? (scope && leases.of(scope.id)))?.run;
  if (caller?.kind === 'workflow') return caller.id;
  return caller?.kind === 'task' ? ((caller.facts as RunFacts).origin ?? caller.id) : undefined;
}

/** The keyed request whose unit of work `source` is, if any. Its stored answer is erased with the runs that it reached. */
export function keyedRequestOf(source: Db | Transaction): RunLink | undefined {
  const run = EnqueuedIds.of(source as Transaction)?.starter.run;
  return run?.kind === 'request' ? { id: run.id, kind: run.kind, name: run.name } : undefined;
}
