/** Stops parts in the reverse of the order in which they started. One that fails doesn't keep the others running. */
export class Shutdown {
  readonly #steps: (() => unknown)[] = [];
  #finished: Promise<void> | undefined;

  defer(step: () => unknown): void {
    this.#steps.unshift(step);
  }

  run(): Promise<void> {
    return (this.#finished ??= this.#runSteps());
  }

  async #runSteps(): Promise<void> {
    const failures: unknown[] = [];
    for (const step of this.#steps) {
      try {
        await step();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw new AggregateError(failures, 'Not everything stopped cleanly.');
  }
}
