import { Cancellation } from '../core/cancellation.ts';
import type { Runtime } from '../core/runtime.ts';
import { createScope, currentScope, runInScope, type Scope, scopeOf } from '../core/scope.ts';

/** The calls of `run()`, through which code outside any request or workflow uses the engine. */
export class HostWork {
  readonly #runtime: Runtime;
  readonly #running = new Map<Promise<unknown>, Scope>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  run<T>(work: () => T): T {
    const outer = scopeOf(this.#runtime);
    // A new scope would hide the work from the run's journal, or let it call an upstream inside a transaction.
    if (outer?.journal || outer?.transaction?.open) return work();
    const fresh = createScope(this.#runtime);
    // The tenant is inherited. The deadline is not, because a timer keeps the scope in which it was set.
    const renewed = { deadline: fresh.deadline, cancellation: new Cancellation(), answered: undefined };
    const scope = outer ? { ...outer, ...renewed } : fresh;
    const result = runInScope(scope, work);
    if (!(result instanceof Promise)) return result;
    this.#running.set(result, scope);
    return result.finally(() => this.#running.delete(result)) as T;
  }

  /** Waits for each call until its deadline, after which it can send nothing. The caller's own call is left out. */
  async drain(): Promise<void> {
    const { clock } = this.#runtime;
    const others = [...this.#running].filter(([, { id }]) => id !== currentScope()?.id);
    for (const [work, { deadline }] of others) {
      const ended = Promise.withResolvers<void>();
      const cancelTimer = clock.after(Math.max(0, deadline - clock.now()), ended.resolve);
      await Promise.race([work.catch(() => {}), ended.promise]);
      cancelTimer();
    }
  }
}
