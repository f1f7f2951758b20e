import type { Scope } from '../../core/scope.ts';
import type { KnownView } from '../mapping/view.ts';
import type { Resources } from '../resources.ts';
import type { Transaction } from '../transaction.ts';
import { Attempt } from './attempt.ts';
import type { WantedRows } from './held-rows.ts';
import { retryConflicts, type RetryPolicy } from './retry-policy.ts';

/** Retry wraps the transaction: each attempt has a new one, a new entity manager, and reads everything again. */
export function runUnitOfWork<T>(
  resources: Resources,
  { scope, view, retry }: { scope: Scope; view: KnownView; retry: RetryPolicy },
  work: (tx: Transaction) => Promise<T> | T,
): Promise<T> {
  const { runtime } = resources;
  const wanted: WantedRows = new Map();

  return retryConflicts(runtime, retry, scope.deadline, (number, last) =>
    runtime.tracer.span('unit of work', { attributes: { 'breakwater.attempt': number } }, () => {
      const attempt = new Attempt(resources, { view, deadline: scope.deadline, wanted });
      return attempt.run(scope, async () => {
        if (last) await attempt.held.lockWanted();
        const result = await work(attempt);
        await attempt.em.flush();
        return result;
      });
    }),
  );
}
