import { copyData } from '../../core/values/plain-data.ts';
import type { Scope } from '../../core/scope.ts';
import type { BatchedRead } from '../definition/batched.ts';
import type { RunningOperation } from '../upstream.ts';

interface Batch {
  readonly ids: Set<unknown>;
  readonly answer: Promise<unknown>;
}

/**
 * Collects the ids that one request asks for in the same tick into one call. A batch never mixes requests, so it never
 * mixes credentials.
 */
export class ReadBatcher implements RunningOperation {
  readonly #many: RunningOperation;
  readonly #options: BatchedRead['batch'];
  readonly #gathering = new WeakMap<Scope, Batch>();

  constructor(many: RunningOperation, options: BatchedRead['batch']) {
    this.#many = many;
    this.#options = options;
  }

  async call(scope: Scope, id: unknown): Promise<unknown> {
    const { maxSize = 100 } = this.#options;
    const current = this.#gathering.get(scope);
    const batch =
      current && (current.ids.size < maxSize || current.ids.has(id)) ? current : this.#open(scope);
    batch.ids.add(id);
    return copyData(this.#options.pick(await batch.answer, id)) ?? null;
  }

  #open(scope: Scope): Batch {
    const ids = new Set<unknown>();
    const answer = new Promise(setImmediate).then(() => {
      if (this.#gathering.get(scope) === batch) this.#gathering.delete(scope);
      return this.#many.call(scope, this.#options.input([...ids]));
    });
    const batch = { ids, answer };
    this.#gathering.set(scope, batch);
    return batch;
  }
}
