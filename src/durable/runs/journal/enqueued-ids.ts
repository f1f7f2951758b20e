import type { Transaction } from '../../../database/transaction.ts';
import type { JournaledRun } from '../../failover/exposure.ts';
import { derivedId, digest } from '../../storage/digest.ts';
import type { Run, RunLink } from '../run.ts';

// A transaction holds its ids itself. As the value of a WeakMap, they would keep their run alive until a full collection.
const IDS = Symbol('enqueued ids');
type Owner = Transaction & { [IDS]?: EnqueuedIds };

/**
 * Derives the ids of the runs that one step's unit of work enqueues, from the step, the definition, the payload and
 * its count among equal payloads. If a failover loses the step's commit, the repeated step enqueues runs with the
 * same ids.
 */
export class EnqueuedIds {
  readonly starter: JournaledRun;
  /** The runs that the latest attempt at the unit of work has enqueued. */
  runs: RunLink[] = [];
  /** The step that is enqueuing. A unit of work that serves several steps sets it for each. */
  step: string;
  readonly #taken: Set<string>;
  readonly #counts = new Map<string, number>();

  /**
   * All the starter's units of work share `taken`, because several in one field of a request have the same `step`.
   */
  constructor(starter: JournaledRun, step: string, taken: Set<string>) {
    this.starter = starter;
    this.step = step;
    this.#taken = taken;
  }

  /** Returns undefined for a unit of work that is no part of a run. */
  static of(tx: Owner): EnqueuedIds | undefined {
    return tx[IDS];
  }

  beginAttempt(tx: Owner): void {
    this.giveBack();
    tx[IDS] = this;
  }

  /** Frees the ids of an attempt that did not commit, so that the next attempt derives the same ones. */
  giveBack(): void {
    for (const { id } of this.runs) this.#taken.delete(id);
    this.runs = [];
    this.#counts.clear();
  }

  next({ kind, name, tenant, input, given = input }: Run): string {
    const payload = digest(JSON.stringify([this.step, kind, name, tenant, given]));
    let count = this.#counts.get(payload) ?? 0;
    let id: string;
    do {
      count += 1;
      id = derivedId(`${payload} ${count}`, this.starter.run.id);
    } while (this.#taken.has(id));
    this.#counts.set(payload, count);
    this.#taken.add(id);
    this.runs.push({ id, kind, name });
    return id;
  }
}
