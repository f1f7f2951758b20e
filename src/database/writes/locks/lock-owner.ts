import type { Clock } from '../../../core/clock.ts';
import { LinkedList, type ListNode } from '../../../core/collections/linked-list.ts';
import type { Requester } from '../../../core/requester.ts';
import type { Scope } from '../../../core/scope.ts';
import type { Limiter, Release } from '../../../resilience/limiter.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { LockWait } from '../../connections/pool/lock-waits.ts';
import type { Session } from '../../connections/session/session.ts';
import type { BufferedWrite } from '../batch/buffered-write.ts';
import type { LockedRows } from '../batch/locked-rows.ts';
import type { Enlistment } from '../commit-participant.ts';
import type { LockRequest } from './lock-request.ts';
import type { RowNeeds } from './row-needs.ts';

export const MAX_BATCH_SIZE = 500;

/** The bisect group of a unit that must run in a dedicated transaction. */
export const DEDICATED = 'dedicated';

/** From this many waiting units, one prefetch for all of them is worth a restart. See `BatchClient.#holdsUpQueue`. */
const CROWD = 4;
/** A queue's pace is sampled over this many grants of its row. One such sample is a lap. */
const LAP_TURNS = 16;

let tickets = 0;

/**
 * A unit of work as the lock manager knows it. It lasts through all the unit's attempts, so a retry keeps its place in
 * the queues.
 */
export class LockOwner {
  /** The unit's place in every wait queue. Lower tickets go first. */
  ticket = (tickets += 1);
  readonly lens: KnownLens;
  readonly requester: Requester;
  readonly deadline: number;
  catalogSnapshot: CatalogSnapshot | undefined;
  /** The queues of the rows that the unit holds. No other unit of this process may have those rows now. */
  heldQueues: WaitQueue[] = [];
  acquisition: Acquisition | undefined;
  /** The batch in which the unit is running. */
  batch: BatchHandle | undefined;
  /**
   * The last batch that could not serve the unit, which the unit does not join again. A reference would link each batch
   * to the one before it, and keep all their requests in memory.
   */
  leftBatchId: number | undefined;
  /** How often the unit has had to leave a batch, or give way to another unit. */
  batchChanges = 0;
  /** Units share a batch only if this is equal. It is empty until a failed batch is split to find the unit at fault. */
  bisectGroup = '';
  /** Since when the unit has held rows without asking for any, after its batch went on without it. */
  idleSince = Infinity;
  /** When the unit began to wait or, if that is later, when a unit ahead of it last got the row. */
  stuckSince = 0;
  /** What the unit needed after its lock. Its next attempt fetches that together with the lock. */
  prefetch: RowNeeds | undefined;
  /** True once a batch has failed on a unique key while the unit had a predicted insert in it. */
  hasMispredicted = false;
  /** True once the unit has been admitted to wait. The limits on waiters don't refuse it after that. */
  hasWaited = false;
  /** Set once the unit has met a lock in PostgreSQL when no connection could be spared to wait for it. */
  lockWait: LockWait | undefined;

  constructor(lens: KnownLens, scope: Scope) {
    this.lens = lens;
    this.requester = scope;
    this.deadline = scope.deadline;
  }

  goToTheBack(): void {
    this.ticket = tickets += 1;
  }
}

/** The units that are waiting to change one row, in the order of their tickets. */
export class WaitQueue extends LinkedList<QueueEntry> {
  readonly name: string;
  holder: LockOwner | undefined;
  heldAs: LockRequest | undefined;
  /** The batch that has the row's lock in PostgreSQL, or is about to take it. */
  batch: BatchHandle | undefined;
  /** True if the row was found locked by another process. */
  contended = false;
  progressAt = 0;
  /** Limits how many units may wait for this row. It is created when the first one has to wait. */
  waiters: Limiter | undefined;
  /** True if the queue has rejected a unit since it was last empty. */
  overflowed = false;
  #turns = 0;
  #lapAt: number | undefined;
  #laps: readonly [number, number] = [0, 0];

  constructor(name: string) {
    super();
    this.name = name;
  }

  /** True if at least `CROWD` units are waiting. This has nothing to do with the waiter limit. */
  get isCrowded(): boolean {
    let count = 0;
    for (let entry = this.first; entry && count < CROWD; entry = entry.behind) count += 1;
    return count === CROWD;
  }

  /**
   * The mean time that a unit holds the row, or 0 until that is known. It is taken from the quicker of the last two
   * samples, so that one stall doesn't count.
   */
  get paceMs(): number {
    return Math.min(...this.#laps) / LAP_TURNS;
  }

  countTurn(clock: Clock): void {
    if (++this.#turns % LAP_TURNS > 0) return;
    const now = clock.now();
    this.#laps = [this.#laps[1], now - (this.#lapAt ?? now)];
    this.#lapAt = now;
  }

  join(acquisition: Acquisition): QueueEntry {
    let ahead = this.last;
    while (ahead && ahead.acquisition.owner.ticket > acquisition.owner.ticket) ahead = ahead.ahead;
    const entry: QueueEntry = { queue: this, acquisition, ahead: undefined, behind: undefined };
    this.insert(entry, ahead);
    return entry;
  }
}

export interface QueueEntry extends ListNode<QueueEntry> {
  readonly queue: WaitQueue;
  readonly acquisition: Acquisition;
}

/**
 * How an acquisition ends.
 * - `granted`: the unit holds the rows, and its batch has locked them.
 * - `dedicated`: the unit holds the rows in this process, and must lock them in a dedicated transaction.
 * - `again`: its batch could not serve it, so it must ask again.
 * - `yield`: it holds other rows and another unit has one of these, so it must release everything and start over.
 */
export type AcquireResult = 'granted' | 'dedicated' | 'again' | 'yield';

export class Acquisition {
  readonly owner: LockOwner;
  readonly needs: RowNeeds;
  readonly since: number;
  /** Takes it out of the limiter that it is charged to. */
  readonly leave: Release;
  readonly queues = new Map<WaitQueue, LockRequest>();
  /**
   * Its places in the wait queues. A unit that holds rows already has none, because it never waits for another unit.
   */
  readonly entries: QueueEntry[] = [];
  readonly resolve: (answer: AcquireResult) => void;
  readonly reject: (error: unknown) => void;
  /** True while it waits in the batcher for the next batch with its key. */
  offered = false;
  batch: BatchHandle | undefined;
  /** True while its batch is fetching rows for it. */
  awaitingFetch = false;

  constructor(
    owner: LockOwner,
    needs: RowNeeds,
    since: number,
    leave: Release,
    resolve: Acquisition['resolve'],
    reject: Acquisition['reject'],
  ) {
    this.owner = owner;
    this.needs = needs;
    this.since = since;
    this.leave = leave;
    this.resolve = resolve;
    this.reject = reject;
  }

  get pending(): boolean {
    return this.owner.acquisition === this;
  }

  /** True if it is first in all its queues, and no other unit holds one of its rows. */
  get isNext(): boolean {
    for (const { holder } of this.queues.keys()) if (holder && holder !== this.owner) return false;
    return this.entries.every(({ ahead }) => !ahead);
  }

  get stuckSince(): number {
    let since = this.since;
    for (const { progressAt } of this.queues.keys()) since = Math.max(since, progressAt);
    return since;
  }
}

/** A batch as the lock manager and the units of work see it. batch/batch.ts implements it. */
export interface BatchHandle {
  readonly id: number;
  readonly lockedRows: LockedRows;
  /** The one row that this batch may wait for in PostgreSQL. It skips every other row that is locked elsewhere. */
  readonly waitsFor: WaitQueue | undefined;
  /** True once a unit has needed another fetch after its lock, which suggests that the units behind it will too. */
  readonly isFetchingSerially: boolean;
  accepts(owner: LockOwner): boolean;
  /** Makes this batch responsible for locking the acquisition's rows. */
  admit(acquisition: Acquisition): void;
  /** Grants the acquisition if its rows are fetched and it is first in their queues. Otherwise arranges the fetch. */
  serve(acquisition: Acquisition): void;
  /** Lets the unit go on without this batch. It keeps its rows in this process, and a later batch locks them again. */
  drop(owner: LockOwner): void;
  /**
   * Takes the writes of a unit whose reads have been validated. Resolves with true after the commit, and with false if
   * the batch was rolled back for a reason that may be another unit's.
   */
  finish(
    owner: LockOwner,
    writes: readonly BufferedWrite[],
    enlistments: readonly Enlistment[],
  ): Promise<boolean>;
  /** Gives the batch's transaction and its locks to a unit that needs a dedicated one, if no other unit depends on it. */
  handOver(owner: LockOwner): Session | undefined;
  /** Resolves when the next batch may start: when this one has ended, or is only waiting for a slow unit. */
  run(): Promise<void>;
}
