import { UsageError } from './usage-error.ts';

/**
 * Maps each definition, such as an upstream or a task, to its running instance in one application. Definitions are
 * inert values that modules export, so several applications can share them.
 */
export class Services {
  readonly #running = new Map<object, unknown>();

  provide(definition: object, running: unknown): void {
    this.#running.set(definition, running);
  }

  resolve<Running>(definition: object, description: string): Running {
    const running = this.#running.get(definition);
    if (running !== undefined) return running as Running;
    throw new UsageError(
      `${description} is not part of this application. Export it from a file in datasources/ or workflows/.`,
    );
  }
}
