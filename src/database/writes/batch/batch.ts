import { setImmediate as nextImmediate } from 'node:timers/promises';
import { sharedRequester } from '../../../core/requester.ts';
import type { Runtime } from '../../../core/runtime.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { Pool } from '../../connections/pool/pool.ts';
import { Session } from '../../connections/session/session.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Enlistment } from '../commit-participant.ts';
import type { LockManager } from '../locks/lock-manager.ts';
import {
  type Acquisition,
  type BatchHandle,
  type LockOwner,
  MAX_BATCH_SIZE,
  type WaitQueue,
} from '../locks/lock-owner.ts';
import type { LockRequest } from '../locks/lock-request.ts';
import { assignFailure, type FinishedUnit } from './batch-failure.ts';
import type { BufferedWrite } from './buffered-write.ts';
import { commitWrites } from './commit-writes.ts';
import { planFetch } from './fetch-pipeline.ts';
import { LockedRows } from './locked-rows.ts';
import { requeueContended } from './requeue-contended.ts';

// A fetch skips locked rows, but a unique index or a foreign key can still make a batch wait, so the wait is kept
// short.
const LOCK_WAIT_MS = 100;
// After this many fetches, the batch commits its finished units without waiting for those that keep reading.
const MAX_FETCHES = 6;
/**
 * Batches wait for the pool as one requester. A batch for a bisected group or a contended row waits as its first unit.
 */
const BATCHES = sharedRequester('write batches');

let batches = 0;

export interface BatchDependencies {
  readonly runtime: Runtime;
  readonly pool: Pool;
  readonly timeouts: Timeouts;
  readonly locks: LockManager;
}

/**
 * One transaction that many units of work share. It locks the rows that they ask for, lets them run one after another
 * on each row, and then writes for all in one pipeline. Once one unit has finished, it waits for no slow unit.
 * `BatchHandle` describes its methods, and ../README.md the whole mechanism.
 */
export class Batch implements BatchHandle {
  readonly id = (batches += 1);
  readonly lockedRows = new LockedRows();
  readonly waitsFor: WaitQueue | undefined;
  readonly #dependencies: BatchDependencies;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #sharingId: string;
  readonly #bisectGroup: string;
  readonly #session: Session;
  readonly #queues: WaitQueue[] = [];
  readonly #admitted = new Set<Acquisition>();
  readonly #running = new Set<LockOwner>();
  readonly #finished: FinishedUnit[] = [];
  #awaitingFetch: Acquisition[] = [];
  #fetching: readonly Acquisition[] | undefined;
  #fetches = 0;
  #open = true;
  #wake: (() => void) | undefined;

  constructor(
    dependencies: BatchDependencies,
    { catalogSnapshot, lens, bisectGroup, requester }: LockOwner,
    waitsFor: WaitQueue | undefined,
  ) {
    this.waitsFor = waitsFor;
    this.#dependencies = dependencies;
    this.#catalogSnapshot = catalogSnapshot!;
    this.#sharingId = lens.sharingId;
    this.#bisectGroup = bisectGroup;
    this.#session = new Session(dependencies, {
      opening: this.#catalogSnapshot.security.opening,
      requester: bisectGroup || waitsFor ? requester : BATCHES,
    });
    this.#session.lockMs = Math.min(LOCK_WAIT_MS, dependencies.timeouts.lock);
    this.#session.onIdle(() => {
      for (const owner of this.#running) dependencies.locks.release(owner);
    });
  }

  get isFetchingSerially(): boolean {
    return this.#fetches > 1 && this.#finished.length > 0;
  }

  accepts(owner: LockOwner): boolean {
    if (!this.#open || owner.batch === this) return this.#open;
    return (
      owner.leftBatchId !== this.id &&
      owner.catalogSnapshot === this.#catalogSnapshot &&
      owner.lens.sharingId === this.#sharingId &&
      owner.bisectGroup === this.#bisectGroup &&
      this.#admitted.size + this.#running.size + this.#finished.length < MAX_BATCH_SIZE
    );
  }

  admit(acquisition: Acquisition): void {
    acquisition.batch = this;
    acquisition.awaitingFetch = false;
    this.#admitted.add(acquisition);
    for (const queue of acquisition.queues.keys()) {
      if (queue.batch !== this) this.#queues.push(queue);
      queue.batch = this;
    }
  }

  serve(acquisition: Acquisition): void {
    if (!this.#open || acquisition.awaitingFetch || !acquisition.pending) return;
    const { owner } = acquisition;
    const readiness = this.lockedRows.readiness(acquisition.needs);
    if (readiness === 'fetch') {
      acquisition.awaitingFetch = true;
      this.#awaitingFetch.push(acquisition);
      this.#wake?.();
    } else if (readiness === 'later') {
      if (owner.batch === this) this.drop(owner);
    } else if (acquisition.isNext) {
      this.#admitted.delete(acquisition);
      this.#running.add(owner);
      owner.batch = this;
      this.#dependencies.locks.answer(acquisition, 'granted');
    }
  }

  drop(owner: LockOwner): void {
    const { locks, runtime } = this.#dependencies;
    this.#running.delete(owner);
    owner.batch = undefined;
    owner.leftBatchId = this.id;
    owner.idleSince = runtime.clock.now();
    owner.batchChanges += owner.heldQueues.length > 0 ? 1 : 0;
    if (owner.acquisition) locks.answer(owner.acquisition, 'again');
    this.#wake?.();
  }

  finish(
    owner: LockOwner,
    writes: readonly BufferedWrite[],
    enlistments: readonly Enlistment[],
  ): Promise<boolean> {
    return new Promise((resolve, reject) => {
      for (const write of writes) this.lockedRows.apply(write);
      this.#finished.push({ owner, writes, enlistments, resolve, reject });
      this.#running.delete(owner);
      owner.batch = undefined;
      this.#dependencies.locks.release(owner);
      this.#wake?.();
    });
  }

  handOver(owner: LockOwner): Session | undefined {
    if (this.#fetching || this.#finished.length > 0 || this.#running.size > 1) return undefined;
    this.#running.delete(owner);
    owner.batch = undefined;
    this.#close();
    this.#vacate();
    this.#wake?.();
    this.#session.lockMs = this.#dependencies.timeouts.lock;
    return this.#session;
  }

  run(): Promise<void> {
    return new Promise((allowNextBatch) => void this.#run(allowNextBatch).finally(allowNextBatch));
  }

  async #run(allowNextBatch: () => void): Promise<void> {
    try {
      while (this.#open) {
        const hasFinishedUnit = this.#finished.length > 0;
        if (this.#awaitingFetch.length > 0 && (!hasFinishedUnit || this.#fetches < MAX_FETCHES)) {
          this.#fetches += 1;
          await this.#fetch();
        } else if (hasFinishedUnit || !this.#hasActiveUnit()) {
          return await this.#commit();
        } else {
          allowNextBatch();
          await new Promise<void>((resolve) => (this.#wake = resolve));
          this.#wake = undefined;
        }
        // A unit that waits for nothing else finishes, or asks for more rows, within the pending microtasks. If all do,
        // the next pipeline goes out at once, so that PostgreSQL works on it while Node serves its other sockets.
        await new Promise((resolve) => process.nextTick(resolve));
        if (this.#hasActiveUnit()) await nextImmediate();
      }
    } catch (error) {
      await this.#fail(error);
    }
  }

  /**
   * A unit that is waiting in a row's queue is not active, because the row's holder may be waiting for this batch to
   * end.
   */
  #hasActiveUnit(): boolean {
    for (const { acquisition } of this.#running) if (!acquisition) return true;
    return false;
  }

  async #fetch(): Promise<void> {
    const acquisitions = (this.#fetching = this.#awaitingFetch.filter((acquisition) => acquisition.pending));
    this.#awaitingFetch = [];
    const waitsFor = this.#session.fresh ? this.waitsFor : undefined;
    const missed = new Set<LockRequest>();
    const plan = planFetch(this.lockedRows, acquisitions, waitsFor?.name, missed);
    if (plan.pipeline.length > 0) {
      const stuckSince = (): number => Math.min(...acquisitions.map((acquisition) => acquisition.stuckSince));
      plan.deliver(
        await (waitsFor
          ? this.#session.sendPatiently(plan.pipeline, stuckSince())
          : this.#session.send(plan.pipeline)),
      );
    }
    this.#fetching = undefined;

    const now = this.#dependencies.runtime.clock.now();
    for (const acquisition of acquisitions) {
      acquisition.awaitingFetch = false;
      if (missed.size > 0 && acquisition.pending)
        requeueContended(this.#dependencies.locks, this, acquisition, missed, waitsFor);
    }
    for (const acquisition of acquisitions) {
      if (!acquisition.pending) continue;
      for (const queue of acquisition.queues.keys()) queue.progressAt = now;
      this.serve(acquisition);
    }
  }

  async #commit(): Promise<void> {
    this.#close();
    const finished = this.#finished;
    const session = this.#session;
    const { writes } = this.lockedRows;
    const enlistments = finished.flatMap((unit) => unit.enlistments);
    let rollback: Promise<void> | undefined;
    if (writes.length + enlistments.length === 0) {
      rollback = session.rollBack();
    } else {
      this.#dependencies.runtime.events.emit('database.batch', { kind: 'update', size: finished.length });
      await commitWrites(session, writes, enlistments, this.#catalogSnapshot.security);
    }
    for (const { resolve } of finished) resolve(true);
    await rollback;
    this.#vacate();
  }

  /**
   * Ends the batch after a failure. Nothing was written, unless the error says that the commit's outcome is unknown.
   */
  async #fail(error: unknown): Promise<void> {
    const fetching = (this.#fetching ?? []).filter((acquisition) => acquisition.pending);
    const onlyWaited = this.waitsFor !== undefined && this.#finished.length + this.#running.size === 0;
    assignFailure(this.#dependencies, { fetching, finished: this.#finished, onlyWaited }, error);
    this.#close();
    await this.#session.rollBack();
    for (const { resolve } of this.#finished) resolve(false);
    // This lets the units that try again rejoin their queues before the next waiters are served.
    await nextImmediate();
    this.#vacate();
  }

  #close(): void {
    this.#open = false;
    for (const owner of this.#running) this.drop(owner);
  }

  #vacate(): void {
    const unserved = [...this.#admitted].filter((acquisition) => acquisition.pending);
    this.#dependencies.locks.vacate(this, this.#queues, unserved);
  }
}
