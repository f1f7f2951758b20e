import { setImmediate as nextTick } from 'node:timers/promises';
import { sharedRequester } from '../../../core/crowd.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import { asBusy, isShared } from '../../connections/failures.ts';
import { Session } from '../../connections/session/session.ts';
import type { Resources } from '../../resources.ts';
import {
  DEDICATED,
  type LockOwner,
  type WaitQueue,
  MAX_BATCH_SIZE,
  type Acquisition,
} from '../locks/lock-owner.ts';
import { type Enlistment, participantsPipeline } from '../commit-participant.ts';
import type { LockRequest } from '../locks/lock-request.ts';
import { planFetch } from './fetch-pipeline.ts';
import { LockedRows } from './locked-rows.ts';
import { planWrites } from './write-pipeline.ts';
import type { BufferedWrite } from './buffered-write.ts';

// Locked rows are skipped, but a unique index or a foreign key can still make a batch wait.
const LOCK_WAIT_MS = 100;
// Past this, those who have finished don't wait for those who keep reading.
const MAX_FETCHES = 6;
/** For the pool's turns. A batch that was made for a failure or a locked row is its first unit's own. */
const BATCHES = sharedRequester('write batches');

/** A unit whose function has ended. It hears nothing until the batch has, as its answer may rest on the others. */
interface Finished {
  readonly owner: LockOwner;
  readonly enlistments: readonly Enlistment[];
  /** False if the batch failed for a reason that may be another unit's. */
  readonly resolve: (committed: boolean) => void;
  readonly reject: (error: unknown) => void;
}

let bisectGroups = 0;

/**
 * One transaction that many units of work share. It locks the rows that they ask for, lets them run one after
 * another on each row, and then writes for all in one pipeline. It never waits for a unit once another has finished.
 */
export class Batch {
  readonly lockedRows = new LockedRows();
  readonly waitsFor: WaitQueue | undefined;
  readonly #resources: Resources;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #sharingId: string;
  readonly #bisectGroup: string;
  readonly #session: Session;
  readonly #queues: WaitQueue[] = [];
  readonly #admitted = new Set<Acquisition>();
  readonly #running = new Set<LockOwner>();
  readonly #finished: Finished[] = [];
  #awaitingFetch: Acquisition[] = [];
  #fetching: readonly Acquisition[] | undefined;
  #fetches = 0;
  #open = true;
  #wake: (() => void) | undefined;

  constructor(
    resources: Resources,
    { catalogSnapshot, lens, bisectGroup, requester }: LockOwner,
    waitsFor: WaitQueue | undefined,
  ) {
    this.waitsFor = waitsFor;
    this.#resources = resources;
    this.#catalogSnapshot = catalogSnapshot!;
    this.#sharingId = lens.sharingId;
    this.#bisectGroup = bisectGroup;
    this.#session = new Session(resources, {
      opening: this.#catalogSnapshot.security.opening,
      requester: bisectGroup || waitsFor ? requester : BATCHES,
    });
    this.#session.lockMs = Math.min(LOCK_WAIT_MS, resources.timeouts.lock);
    this.#session.onIdle = () => {
      for (const owner of this.#running) resources.locks.release(owner);
    };
  }

  /** A unit has needed a pipeline more after its lock, and so those behind it will too. */
  get isFetchingSerially(): boolean {
    return this.#fetches > 1 && this.#finished.length > 0;
  }

  accepts(owner: LockOwner): boolean {
    if (!this.#open || owner.batch === this) return this.#open;
    return (
      owner.leftBatch !== this &&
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

  /** Grants the request if its rows are here and it is next. */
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
      this.#resources.locks.answer(acquisition, 'granted');
    }
  }

  /** The unit goes on without this batch. It keeps its rows in this process, and another batch locks them again. */
  drop(owner: LockOwner): void {
    const { locks, runtime } = this.#resources;
    this.#running.delete(owner);
    owner.batch = undefined;
    owner.leftBatch = this;
    owner.idleSince = runtime.clock.now();
    owner.batchChanges += owner.heldQueues.length > 0 ? 1 : 0;
    if (owner.acquisition) locks.answer(owner.acquisition, 'again');
    this.#wake?.();
  }

  /** For a unit whose rows are as it saw them. */
  finish(
    owner: LockOwner,
    writes: readonly BufferedWrite[],
    enlistments: readonly Enlistment[],
  ): Promise<boolean> {
    return new Promise((resolve, reject) => {
      for (const write of writes) this.lockedRows.apply(write);
      this.#finished.push({ owner, enlistments, resolve, reject });
      this.#running.delete(owner);
      owner.batch = undefined;
      this.#resources.locks.release(owner);
      this.#wake?.();
    });
  }

  /** Gives its transaction, locks and all, to a unit that needs one of its own, if nobody else depends on it. */
  handOver(owner: LockOwner): Session | undefined {
    if (this.#fetching || this.#finished.length > 0 || this.#running.size > 1) return undefined;
    this.#running.delete(owner);
    owner.batch = undefined;
    this.#close();
    this.#vacate();
    this.#wake?.();
    this.#session.lockMs = this.#resources.timeouts.lock;
    return this.#session;
  }

  /** Resolves once another batch should start: at its end, or when it only waits for a slow unit. */
  run(): Promise<void> {
    return new Promise((stepAside) => void this.#run(stepAside).finally(stepAside));
  }

  async #run(stepAside: () => void): Promise<void> {
    try {
      while (this.#open) {
        const isAwaited = this.#finished.length > 0;
        if (this.#awaitingFetch.length > 0 && (!isAwaited || this.#fetches < MAX_FETCHES)) {
          this.#fetches += 1;
          await this.#fetch();
        } else if (isAwaited || !this.#hasActiveUnit()) {
          return await this.#commit();
        } else {
          stepAside();
          await new Promise<void>((resolve) => (this.#wake = resolve));
          this.#wake = undefined;
        }
        // Until every unit has finished, asked for more, or gone to wait for something else.
        await nextTick();
      }
    } catch (error) {
      await this.#fail(error);
    }
  }

  /** One that stands in a row's line doesn't count: the row's holder may be waiting for this batch to end. */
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

    const now = this.#resources.runtime.clock.now();
    for (const acquisition of acquisitions) {
      acquisition.awaitingFetch = false;
      if (missed.size > 0 && acquisition.pending) this.#turnAwayIfMissed(acquisition, missed, waitsFor);
    }
    for (const acquisition of acquisitions) {
      if (!acquisition.pending) continue;
      for (const queue of acquisition.queues.keys()) queue.progressAt = now;
      this.serve(acquisition);
    }
  }

  /** A row that is locked elsewhere gets a batch of its own, which may wait for it. */
  #turnAwayIfMissed(
    acquisition: Acquisition,
    missed: ReadonlySet<LockRequest>,
    waitedFor: WaitQueue | undefined,
  ): void {
    const { locks } = this.#resources;
    const { owner } = acquisition;
    const own = acquisition.needs.requests.filter((request) => missed.has(request));
    if (own.length === 0) return;
    const contended = [...acquisition.queues.keys()].filter(({ name }) =>
      own.some((request) => request.name === name),
    );
    // A lock that wasn't given even after a wait is one that a policy forbids.
    if (waitedFor && contended.includes(waitedFor)) owner.bisectGroup = DEDICATED;
    for (const queue of contended) queue.contended = true;
    for (const request of own) {
      // One that is only to be read may be locked by another batch of ours, and then waits in the row's line.
      request.contended = request.lock === 'write';
      request.lock = 'write';
    }
    owner.leftBatch = this;
    if (owner.batch === this) this.drop(owner);
    else locks.answer(acquisition, 'again');
    locks.vacate(this, contended);
  }

  async #commit(): Promise<void> {
    this.#close();
    const [finished, session] = [this.#finished, this.#session];
    const { writes } = this.lockedRows;
    const enlistments = finished.flatMap((unit) => unit.enlistments);
    let ending: Promise<void> | undefined;
    if (writes.length + enlistments.length === 0) {
      ending = session.rollBack();
    } else {
      this.#resources.runtime.events.emit('database.batch', { kind: 'update', size: finished.length });
      const plan = planWrites(writes);
      if (plan.needsAnswers) plan.deliver(await session.send(plan.pipeline));
      const participants =
        enlistments.length > 0 ? await participantsPipeline(enlistments, this.#catalogSnapshot.security) : [];
      await session.commit(plan.needsAnswers ? participants : [...plan.pipeline, ...participants]);
    }
    for (const { resolve } of finished) resolve(true);
    await ending;
    this.#vacate();
  }

  /** Nothing was written, unless the error says that nobody knows. */
  async #fail(error: unknown): Promise<void> {
    const { locks, runtime, timeouts } = this.#resources;
    const asked = (this.#fetching ?? []).filter((acquisition) => acquisition.pending);
    const isLock = asBusy(error)?.reason === 'lock';
    if (isShared(error) && !isLock) {
      for (const acquisition of asked) locks.refuse(acquisition, error);
      for (const { reject } of this.#finished) reject(error);
    } else if (
      isLock &&
      this.waitsFor &&
      asked.length > 0 &&
      this.#finished.length + this.#running.size === 0
    ) {
      const longAgo = runtime.clock.now() - timeouts.lock + 1;
      for (const acquisition of asked)
        if (acquisition.stuckSince <= longAgo) locks.refuse(acquisition, error);
    } else {
      split((asked.length > 0 ? asked : this.#finished).map(({ owner }) => owner));
    }
    this.#close();
    await this.#session.rollBack();
    for (const { resolve } of this.#finished) resolve(false);
    // So that they are back in their places before the next in line is called.
    await nextTick();
    this.#vacate();
  }

  #close(): void {
    this.#open = false;
    for (const owner of this.#running) this.drop(owner);
  }

  #vacate(): void {
    const unserved = [...this.#admitted].filter((acquisition) => acquisition.pending);
    this.#resources.locks.vacate(this, this.#queues, unserved);
  }
}

/** Halves them until the one who caused a failure is alone, where it gets the database's own answer. */
function split(owners: readonly LockOwner[]): void {
  const middle = Math.ceil(owners.length / 2);
  for (const half of [owners.slice(0, middle), owners.slice(middle)]) {
    const bisectGroup = half.length === 1 ? DEDICATED : ` ${(bisectGroups += 1)}`;
    for (const owner of half) owner.bisectGroup = bisectGroup;
  }
}
