import type { KnownLens } from './catalog/lens.ts';
import type { Statement } from './connections/driver.ts';
import type { Result } from './connections/result.ts';

type Receive = (result: Result) => void;

/** Builds a pipeline in which each statement runs under its own caller's settings. */
export class PipelinePlan {
  readonly pipeline: Statement[] = [];
  readonly #receivers: [index: number, receive: Receive][] = [];
  #applied: KnownLens | undefined;

  /** True if a caller reads a result. Such a pipeline can't be sent together with COMMIT, whose results may be lost. */
  get needsAnswers(): boolean {
    return this.#receivers.length > 0;
  }

  add(statement: Statement, lens?: KnownLens, receive?: Receive): void {
    if (lens?.apply && lens.unfiltered !== this.#applied) {
      this.pipeline.push(lens.apply);
      this.#applied = lens.unfiltered;
    }
    if (receive) this.#receivers.push([this.pipeline.length, receive]);
    this.pipeline.push(statement);
  }

  /**
   * Hands each result to its receiver. `results` may start with the results of statements that were sent before this
   * plan's.
   */
  deliver(results: readonly Result[]): void {
    const skipped = results.length - this.pipeline.length;
    for (const [index, receive] of this.#receivers) receive(results[skipped + index]!);
  }
}
