import { TransientMap } from '../../../core/collections/transient-map.ts';
import type { CancelTimer, Clock } from '../../../core/clock.ts';
import { Batcher } from '../../batcher.ts';
import { DatabaseBusy } from '../../connections/failures.ts';
import type { Timeouts } from '../../timeouts.ts';
import {
  type AcquireResult,
  Acquisition,
  type BatchHandle,
  DEDICATED,
  type LockOwner,
  MAX_BATCH_SIZE,
  WaitQueue,
} from './lock-owner.ts';
import type { LockRequest } from './lock-request.ts';
import type { RowNeeds } from './row-needs.ts';
import type { RowWaiters } from './row-waiters.ts';

const SWEEP_MS = 250;

/** `waitsFor` is the queue of a row that another process has locked, if the batch is made to wait for that row. */
type MakeBatch = (first: LockOwner, waitsFor: WaitQueue | undefined) => BatchHandle;

/**
 * Decides which unit of work has each row within this process, and in which transaction. Units queue for a row here, so
 * a popular row uses only one connection. A unit that holds a row never waits for another unit here, so nothing
 * deadlocks.
 */
export class LockManager {
  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #rowWaiters: RowWaiters;
  readonly #makeBatch: MakeBatch;
  readonly #queues = new TransientMap<string, WaitQueue>();
  readonly #batcher: Batcher<string | WaitQueue, Acquisition>;
  #stopSweeping: CancelTimer | undefined;

  constructor(clock: Clock, timeouts: Timeouts, rowWaiters: RowWaiters, makeBatch: MakeBatch) {
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#rowWaiters = rowWaiters;
    this.#makeBatch = makeBatch;
    this.#batcher = new Batcher({
      clock,
      maxSize: MAX_BATCH_SIZE,
      run: (acquisitions, group) => this.#start(acquisitions, group instanceof WaitQueue ? group : undefined),
    });
  }

  acquire(owner: LockOwner, needs: RowNeeds): Promise<AcquireResult> {
    return new Promise((resolve, reject) => {
      const isRunning = owner.heldQueues.length > 0;
      if (isRunning && needs.requests.some((request) => this.#isHeldByAnother(owner, request)))
        return resolve('yield');
      const now = this.#clock.now();
      const leave = this.#rowWaiters.enter(owner, needs, this.#queues, now);
      const acquisition = (owner.acquisition = new Acquisition(owner, needs, now, leave, resolve, reject));
      owner.idleSince = Infinity;
      for (const request of needs.requests) {
        if (request.lock !== 'write') continue;
        const queue = this.#queueOf(request.name);
        queue.contended ||= request.contended;
        if (acquisition.queues.has(queue)) continue;
        acquisition.queues.set(queue, request);
        if (isRunning) hold(owner, queue, request);
        else acquisition.entries.push(queue.join(acquisition));
      }
      this.#advance(acquisition);
      if (!acquisition.pending || acquisition.offered) return;
      if (!acquisition.batch) owner.batch?.drop(owner);
      this.#stopSweeping ??= this.#clock.after(SWEEP_MS, () => this.#sweep());
    });
  }

  holds(owner: LockOwner, requests: readonly LockRequest[]): boolean {
    return requests.every(({ lock, name }) => lock !== 'write' || this.#queues.get(name)?.holder === owner);
  }

  answer(acquisition: Acquisition, answer: AcquireResult): void {
    if (answer === 'granted' || answer === 'dedicated') {
      acquisition.owner.stuckSince = acquisition.stuckSince;
      for (const [queue, request] of acquisition.queues) hold(acquisition.owner, queue, request);
      for (const { queue } of acquisition.entries) queue.countTurn(this.#clock);
    }
    this.#withdraw(acquisition);
    acquisition.resolve(answer);
  }

  refuse(acquisition: Acquisition, error: unknown): void {
    this.#withdraw(acquisition);
    acquisition.reject(error);
  }

  /** Frees all of a unit's rows, and serves the next waiters. It is called when the unit has finished or given up. */
  release(owner: LockOwner): void {
    owner.batch?.drop(owner);
    const { heldQueues } = owner;
    owner.heldQueues = [];
    for (const queue of heldQueues) queue.holder = queue.heldAs = undefined;
    for (const queue of heldQueues) this.#callNext(queue);
  }

  /**
   * Detaches a batch from these rows, because it has ended or can't lock them. The `unserved` acquisitions go back to
   * waiting.
   */
  vacate(batch: BatchHandle, queues: readonly WaitQueue[], unserved: readonly Acquisition[] = []): void {
    for (const queue of queues) if (queue.batch === batch) queue.batch = undefined;
    for (const acquisition of unserved) acquisition.batch = undefined;
    for (const queue of queues) this.#callNext(queue);
    for (const acquisition of unserved) this.#advance(acquisition);
  }

  #isHeldByAnother(owner: LockOwner, { lock, name }: LockRequest): boolean {
    return lock === 'write' && (this.#queues.get(name)?.holder ?? owner) !== owner;
  }

  #queueOf(name: string): WaitQueue {
    let queue = this.#queues.get(name);
    if (!queue) this.#queues.set(name, (queue = new WaitQueue(name)));
    return queue;
  }

  #withdraw(acquisition: Acquisition): void {
    acquisition.owner.acquisition = undefined;
    acquisition.leave();
    for (const entry of acquisition.entries) entry.queue.remove(entry);
    for (const { queue, behind } of acquisition.entries) {
      if (queue.holder !== acquisition.owner) this.#callNext(queue);
      if (behind) this.#advance(behind.acquisition);
    }
  }

  #callNext(queue: WaitQueue): void {
    const next = queue.holder ? queue.holder.acquisition : queue.first?.acquisition;
    if (next?.batch) next.batch.serve(next);
    else if (next) this.#advance(next);
    else if (!queue.holder && !queue.batch && this.#queues.get(queue.name) === queue) this.#forget(queue);
  }

  #forget({ name }: WaitQueue): void {
    this.#queues.delete(name);
    if (this.#queues.size > 0) return;
    this.#stopSweeping?.();
    this.#stopSweeping = undefined;
  }

  /**
   * Moves an acquisition into the batch that has its rows. If no batch has them and it is next, it is offered to a new
   * one.
   */
  #advance(acquisition: Acquisition): void {
    if (!acquisition.pending || acquisition.batch || acquisition.offered) return;
    const { owner, needs } = acquisition;
    let batch = owner.batch;
    let contended: WaitQueue | undefined;
    let needsDedicated = needs.batchKey === undefined || owner.bisectGroup === DEDICATED;
    for (const queue of acquisition.queues.keys()) {
      batch ??= queue.batch;
      // Only a dedicated transaction may wait for two contended rows, because it locks them in order.
      needsDedicated ||= queue.contended && contended !== undefined;
      if (queue.contended) contended = queue;
    }
    if (batch && !needsDedicated) this.#admit(acquisition, batch);
    if (batch || !acquisition.isNext) return;
    if (needsDedicated) return this.answer(acquisition, 'dedicated');
    acquisition.offered = true;
    this.#batcher.add(contended ?? needs.batchKey + owner.bisectGroup, acquisition, owner);
  }

  /** Admits an acquisition together with those queued behind it, so that one pipeline fetches the rows of all. */
  #admit(first: Acquisition, batch: BatchHandle): boolean {
    const admitted: Acquisition[] = [];
    for (const candidates = [first]; candidates.length > 0;) {
      const acquisition = candidates.pop()!;
      if (acquisition.batch || acquisition.offered || !mayJoin(acquisition, batch)) continue;
      batch.admit(acquisition);
      admitted.push(acquisition);
      for (const { behind } of acquisition.entries) if (behind) candidates.push(behind.acquisition);
    }
    for (const acquisition of admitted) batch.serve(acquisition);
    return admitted.length > 0;
  }

  async #start(acquisitions: readonly Acquisition[], waitsFor: WaitQueue | undefined): Promise<void> {
    const now = this.#clock.now();
    let batch: BatchHandle | undefined;
    for (const acquisition of acquisitions) {
      acquisition.offered = false;
      if (!acquisition.pending) continue;
      if (now > this.#giveUpAt(acquisition)) this.refuse(acquisition, new DatabaseBusy('pool'));
      else if (!this.#admit(acquisition, (batch ??= this.#makeBatch(acquisition.owner, waitsFor))))
        this.#advance(acquisition);
    }
    await batch?.run();
  }

  #giveUpAt({ owner, since }: Acquisition): number {
    return Math.max(owner.deadline, since + this.#timeouts.lock);
  }

  /**
   * Rejects waits that have lasted too long, and takes rows away from idle units. Such a unit's reads are validated at
   * its commit.
   */
  #sweep(): void {
    const now = this.#clock.now();
    this.#stopSweeping = this.#queues.size > 0 ? this.#clock.after(SWEEP_MS, () => this.#sweep()) : undefined;
    for (const { holder, first } of this.#queues.values()) {
      const waiting = holder?.acquisition ? [holder.acquisition] : [];
      for (let entry = first; entry; entry = entry.behind) waiting.push(entry.acquisition);
      for (const acquisition of waiting)
        if (acquisition.pending && now > this.#giveUpAt(acquisition))
          this.refuse(acquisition, new DatabaseBusy('lock'));
      if (holder && first && now > holder.idleSince + this.#timeouts.idleInTransaction) this.release(holder);
    }
  }
}

function hold(owner: LockOwner, queue: WaitQueue, request: LockRequest): void {
  if (queue.holder === owner) return;
  queue.holder = owner;
  queue.heldAs = request;
  owner.heldQueues.push(queue);
}

function mayJoin({ owner, needs, queues, entries }: Acquisition, batch: BatchHandle): boolean {
  if (needs.batchKey === undefined || !batch.accepts(owner)) return false;
  for (const queue of queues.keys()) {
    const { batch: lockedBy, holder } = queue;
    if (lockedBy ? lockedBy !== batch : queue.contended && queue !== batch.waitsFor) return false;
    if (holder && holder !== owner && holder.batch !== batch) return false;
  }
  return entries.every(({ ahead }) => !ahead || ahead.acquisition.batch === batch);
}
