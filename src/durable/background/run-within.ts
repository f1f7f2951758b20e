import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { Runtime } from '../../core/runtime.ts';
import { createScope, runInScope, type Scope } from '../../core/scope.ts';

export class TimedOut extends BreakwaterError {
  constructor(timeoutMs: number) {
    super('OUTCOME_UNKNOWN', `The work did not end within ${timeoutMs} ms.`);
  }
}

/** Runs the application's code in a new scope, and stops waiting for it after `timeoutMs`. */
export function runWithin<T>(
  runtime: Runtime,
  timeoutMs: number,
  given: Partial<Scope>,
  work: (scope: Scope) => Promise<T> | T,
): Promise<T> {
  const scope = createScope(runtime, { ...given, deadline: runtime.clock.now() + timeoutMs });
  const { cancellation } = scope;
  return new Promise((resolve, reject) => {
    const stopTimer = runtime.clock.after(timeoutMs, () => {
      const timedOut = new TimedOut(timeoutMs);
      cancellation.cancel(timedOut);
      reject(timedOut);
    });
    runInScope(scope, async () => work(scope))
      .finally(stopTimer)
      .then(resolve, reject);
  });
}
