import { UsageError } from './usage-error.ts';

/**
 * Maps each definition, such as an upstream or a task, to its running instance in one application. Definitions are
 * inert values that modules export, so several applications can share them.
 */
export class Services {
  readonly #running = new Map<object, unknown>();
  #isClosed = false;

  provide(definition: object, running: unknown): void {
    this.#running.set(definition, running);
  }

  close(): void {
    this.#isClosed = true;
  }

  resolve<Running>(definition: object, description: string): Running {
    if (this.#isClosed) throw new UsageError(`${description} was used after Breakwater had stopped.`);
    const running = this.#running.get(definition);
    if (running !== undefined) return running as Running;
    throw new UsageError(
      `${description} is not part of this application. List it in \`definitions\`, or in a project, export it from a file in datasources/ or workflows/.`,
    );
  }
}
