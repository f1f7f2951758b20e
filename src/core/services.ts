import { UsageError } from './usage-error.ts';

/**
 * Definitions (an upstream, a task, a saga) are inert values that modules export. Their pools and breakers
 * belong to one running application, and are found here.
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
