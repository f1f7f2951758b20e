import type { Assembly } from '../app/assemble.ts';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { currentScope } from '../core/scope.ts';
import type { WorkflowHost } from '../durable/workflows/definitions/workflow.ts';

/**
 * An action that calls the application directly, as with `app.run` or a workflow's `start`, is a client of the replica.
 * A crash freezes the work that it has asked for, and fails its call, as a broken connection would.
 */
export class Callers {
  readonly #waiting = new Set<(error: Error) => void>();

  /** Code that runs inside a replica dies with it, so it gets its result unchanged. */
  watch<T>(result: T): T {
    if (currentScope() || typeof (result as Partial<Promise<unknown>> | undefined)?.then !== 'function')
      return result;
    const { promise, resolve, reject } = Promise.withResolvers();
    this.#waiting.add(reject);
    void (result as Promise<unknown>).then(resolve, reject).then(() => this.#waiting.delete(reject));
    // The action may not await it, and a crash must not then end the process.
    promise.catch(() => {});
    return promise as T;
  }

  watchWorkflows({ runtime: { services }, settings }: Assembly): void {
    for (const workflow of settings.durable.workflows) {
      const host = services.resolve<WorkflowHost>(workflow, workflow.name);
      services.provide(
        workflow,
        this.watched(() => host),
      );
    }
  }

  /** An object whose methods are those of `current()` at the time of each call, and are watched. */
  watched<T extends object>(current: () => T): T {
    return new Proxy(current(), {
      get: (_, name) => {
        const value: unknown = Reflect.get(current(), name);
        if (typeof value !== 'function' || name === 'constructor') return value;
        return (...call: unknown[]): unknown => {
          const target = current();
          return this.watch(Reflect.apply(Reflect.get(target, name) as () => unknown, target, call));
        };
      },
    });
  }

  failAll(): void {
    for (const reject of this.#waiting)
      reject(new BreakwaterError('OUTCOME_UNKNOWN', 'The replica has crashed.'));
    this.#waiting.clear();
  }
}
