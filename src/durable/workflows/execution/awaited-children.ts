import type { ExecutionContext, Step } from '../steps/step.ts';

/**
 * The steps of one execution that wait for a child to end. A wake-up doesn't say which child has, so one query asks about
 * all of them, and only the steps whose children have ended get another try.
 */
export class AwaitedChildren {
  readonly #context: ExecutionContext;
  readonly #onEnded: (step: Step) => void;
  readonly #byId = new Map<string, Step>();
  #seenWakeups = Infinity;

  constructor(context: ExecutionContext, onEnded: (step: Step) => void) {
    this.#context = context;
    this.#onEnded = onEnded;
  }

  get first(): Step | undefined {
    return this.#byId.values().next().value;
  }

  needsPoll(): boolean {
    return this.#byId.size > 0 && this.#context.journal.wakeups > this.#seenWakeups;
  }

  add(id: string, step: Step): void {
    this.#seenWakeups = Math.min(this.#byId.size > 0 ? this.#seenWakeups : Infinity, step.seenWakeups);
    this.#byId.set(id, step);
  }

  clear(): void {
    this.#byId.clear();
  }

  async poll(): Promise<void> {
    const { journal, children } = this.#context;
    this.#seenWakeups = journal.wakeups;
    for (const id of await children.endedAmong([...this.#byId.keys()])) {
      const step = this.#byId.get(id);
      if (!step) continue;
      this.#byId.delete(id);
      step.pause = undefined;
      this.#onEnded(step);
    }
  }
}
