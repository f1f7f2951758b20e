import { v5 as uuidV5 } from 'uuid';
import type { Transaction } from '../../../database/transaction.ts';
import { digest } from '../../storage/digest.ts';
import type { Run, RunLink } from '../run.ts';

const idsByTransaction = new WeakMap<Transaction, EnqueuedIds>();

/**
 * The ids of the runs that one step's unit of work enqueues. Each follows from the step, the definition, the exact
 * payload and its count among equal payloads. So the step gives them the same ids if the database forgets its commit.
 */
export class EnqueuedIds {
  readonly starter: Run;
  /** Of the latest attempt. */
  runs: RunLink[] = [];
  readonly #step: string;
  readonly #taken: Set<string>;
  readonly #counts = new Map<string, number>();

  /** `taken` is shared by the starter's units of work, as those of one field of a request have the same step. */
  constructor(starter: Run, step: string, taken: Set<string>) {
    this.starter = starter;
    this.#step = step;
    this.#taken = taken;
  }

  /** Undefined for a unit of work that is no part of a run. */
  static of(tx: Transaction): EnqueuedIds | undefined {
    return idsByTransaction.get(tx);
  }

  beginAttempt(tx: Transaction): void {
    this.giveBack();
    idsByTransaction.set(tx, this);
  }

  /** For an attempt that did not commit. */
  giveBack(): void {
    for (const { id } of this.runs) this.#taken.delete(id);
    this.runs = [];
    this.#counts.clear();
  }

  next({ kind, name, tenant, input }: Pick<Run, 'kind' | 'name' | 'tenant' | 'input'>): string {
    const payload = digest(JSON.stringify([this.#step, kind, name, tenant, input]));
    let count = this.#counts.get(payload) ?? 0;
    let id: string;
    do {
      count += 1;
      id = uuidV5(`${payload} ${count}`, this.starter.id);
    } while (this.#taken.has(id));
    this.#counts.set(payload, count);
    this.#taken.add(id);
    this.runs.push({ id, kind, name });
    return id;
  }
}
