import type { Db } from '../../database/db.ts';
import { LEASE_SQL } from '../background/heartbeat.ts';
import type { Queryable } from '../host.ts';
import { encode } from '../stored-value.ts';
import { callsOf, type Progress, type SagaStatus, statusOf } from './progress.ts';
import type { UndoContext } from './saga-step.ts';
import type { Saga } from './saga.ts';

/** Another replica has the saga now, or our own last commit went through after all. */
export class LeaseLost extends Error {
  override name = 'LeaseLost';
}

export interface SagaLease {
  readonly id: string;
  readonly lease: string;
  readonly revision: number;
}

/**
 * A saga under this replica's lease. Each write names the lease and the revision that it follows, so neither a
 * replica that was frozen nor one that can't tell whether its last commit happened can write over newer progress.
 */
export class HeldSaga {
  readonly definition: Saga;
  readonly id: string;
  readonly lease: string;
  /** What we know. It runs ahead of what is stored only by what a resumed run would find out again. */
  progress: Progress;
  #stored: Progress;
  #revision: number;

  constructor(definition: Saga, { id, lease, revision }: SagaLease, progress: Progress) {
    this.definition = definition;
    this.id = id;
    this.lease = lease;
    this.#revision = revision;
    this.progress = this.#stored = progress;
  }

  get stored(): Progress {
    return this.#stored;
  }

  contextWith(db: Db): UndoContext {
    return { id: this.id, db, calls: callsOf(this.progress), failure: this.progress.failure! };
  }

  async save(db: Queryable, progress = this.progress): Promise<void> {
    (await this.write(db, progress))();
  }

  /** Saves and lets go, for any replica to go on after `delayMs`. */
  async release(db: Queryable, delayMs: number): Promise<void> {
    (await this.#update(db, this.progress, statusOf(this.progress), null, delayMs))();
  }

  async park(db: Queryable): Promise<void> {
    (await this.#update(db, this.progress, 'parked', null, null))();
  }

  /** Saves inside a transaction. Call the function that it returns once that has committed. */
  write(db: Queryable, progress: Progress): Promise<() => void> {
    return this.#update(db, progress, statusOf(progress), this.lease, null);
  }

  async #update(
    db: Queryable,
    progress: Progress,
    status: SagaStatus,
    lease: string | null,
    delayMs: number | null,
  ): Promise<() => void> {
    const revision = this.#revision;
    const updated = await db.query(
      `update breakwater.saga
       set status = $4, step = $5, progress = $6, revision = revision + 1, lease = $7, updated_at = now(),
         due_at = clock_timestamp() + coalesce($8::float8 * interval '1 ms', ${LEASE_SQL})
       where id = $1 and lease = $2 and revision = $3 returning 1`,
      [this.id, this.lease, revision, status, progress.step, encodeProgress(progress), lease, delayMs],
    );
    if (updated.length === 0) throw new LeaseLost(`The saga ${this.id} is no longer held here.`);
    return () => {
      this.#revision = revision + 1;
      this.progress = this.#stored = progress;
    };
  }
}

export function encodeProgress(progress: Progress): string {
  return encode(progress, "A saga's state");
}
