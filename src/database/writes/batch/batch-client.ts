import type { CatalogSnapshot, Selection } from '../../catalog/catalog-snapshot.ts';
import type { StoredRow } from '../../connections/result.ts';
import { isPlainKey } from '../../mapping/row-key.ts';
import type { BatchedReader } from '../../reads/batched-reader.ts';
import type { Enlistment } from '../commit-participant.ts';
import type { LockManager } from '../locks/lock-manager.ts';
import { type BatchHandle, DEDICATED, type LockOwner } from '../locks/lock-owner.ts';
import { LockRequest } from '../locks/lock-request.ts';
import type { RowNeeds } from '../locks/row-needs.ts';
import { RunAgain } from '../retry-policy.ts';
import { isSameRow, staleRowError, type TrackedRow, type Workspace } from '../workspace.ts';
import type { BufferedWrite } from './buffered-write.ts';
import { type InsertCheck, reuseResult } from './insert-check.ts';

// Each change of batch locks all of a unit's rows again, so after this many a dedicated transaction is cheaper.
const MAX_BATCH_CHANGES = 2;

/** A row, null if there is none, or undefined if only a dedicated transaction can read it. */
type Found = StoredRow | null | undefined;

export interface BatchClientDependencies {
  readonly locks: LockManager;
  readonly reader: BatchedReader;
}

interface PendingRead {
  readonly request: LockRequest;
  readonly resolve: (found: Found) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * One attempt's side of group commit. It gets rows from a batch and hands its writes to it, and has no connection of
 * its own.
 */
export class BatchClient {
  readonly #dependencies: BatchClientDependencies;
  readonly #owner: LockOwner;
  readonly #workspace: Workspace;
  #pendingReads: PendingRead[] | undefined;
  #prefetchedCheck: InsertCheck | undefined;
  #last: Promise<unknown> | undefined;
  #pending = 0;

  constructor(dependencies: BatchClientDependencies, owner: LockOwner, workspace: Workspace) {
    this.#dependencies = dependencies;
    this.#owner = owner;
    this.#workspace = workspace;
  }

  /** Resolves when the steps that were given to `serially` have ended. It is undefined if none is running. */
  get idle(): Promise<unknown> | undefined {
    return this.#pending > 0 ? this.#last : undefined;
  }

  /** True if the rows that the unit has read may include other units' uncommitted changes. */
  get isInBatch(): boolean {
    return this.#owner.batch !== undefined || this.#owner.heldQueues.length > 0;
  }

  /** Fetches one row. Rows that the unit asks for at the same time are fetched together. */
  fetch(request: LockRequest): Promise<Found> {
    return new Promise((resolve, reject) => {
      if (this.#pendingReads) return void this.#pendingReads.push({ request, resolve, reject });
      const pendingReads = (this.#pendingReads = [{ request, resolve, reject }]);
      void this.serially(() => this.#answer(pendingReads));
    });
  }

  /** Runs the unit's steps one at a time, so that it never waits for a connection while its batch holds another. */
  serially<T>(step: () => Promise<T>): Promise<T> {
    const done = (this.idle ?? Promise.resolve()).then(step);
    const count = (): void => void (this.#pending -= 1);
    this.#pending += 1;
    this.#last = done.then(count, count);
    return done;
  }

  /** Locks rows at the start of an attempt. What the previous attempt needed next is fetched in the same pipeline. */
  acquireFirst(requests: readonly LockRequest[]): Promise<BatchHandle | undefined> {
    const { prefetch } = this.#owner;
    this.#owner.prefetch = undefined;
    const more =
      prefetch?.requests.map(
        ({ selection, key, lock }) => new LockRequest(selection, key, lock === 'write' ? lock : 'share'),
      ) ?? [];
    this.#prefetchedCheck = prefetch?.insertCheck;
    return this.acquire([...requests, ...more], requests[0]?.selection, prefetch?.insertCheck);
  }

  /**
   * Waits until a batch has these rows for the unit. Gives that batch, or undefined if the unit needs a dedicated
   * transaction. Units wait for the same batch if their `like` selections have the same `sharingId`.
   */
  async acquire(
    requests: readonly LockRequest[],
    like: Selection | undefined,
    insertCheck?: InsertCheck,
  ): Promise<BatchHandle | undefined> {
    const { locks } = this.#dependencies;
    const owner = this.#owner;
    const needs: RowNeeds = { requests, insertCheck, batchKey: like?.sharingId ?? owner.lens.sharingId };
    if (insertCheck && this.#prefetchedCheck && reuseResult(insertCheck, this.#prefetchedCheck))
      this.#prefetchedCheck = undefined;
    for (;;) {
      const ready = this.#readyBatch(needs);
      if (ready) return ready;
      if (this.#holdsUpQueue(needs)) this.#restartWithPrefetch(needs);
      if (owner.batchChanges >= MAX_BATCH_CHANGES || owner.bisectGroup === DEDICATED) return undefined;
      // A unit that was dropped from its batch still holds its rows in this process. The next batch must lock them again.
      const isCarried = !owner.batch && owner.heldQueues.length > 0;
      const all = isCarried
        ? { ...needs, requests: [...owner.heldQueues.map(({ heldAs }) => heldAs!), ...requests] }
        : needs;
      const answer = await locks.acquire(owner, all);
      if (answer === 'dedicated') return undefined;
      if (answer !== 'yield') continue;
      owner.batchChanges += 1;
      locks.release(owner);
      throw new RunAgain('Another unit of work has a row that this one needs.');
    }
  }

  /**
   * Validates the unit's reads against the batch's locked rows, hands over its writes, and waits for the commit. Gives
   * false if the unit needs a dedicated transaction.
   */
  async commit(
    catalogSnapshot: CatalogSnapshot,
    writes: readonly BufferedWrite[],
    enlistments: readonly Enlistment[],
  ): Promise<boolean> {
    const tracked = this.#workspace.trackedRows.filter(({ inserted }) => !inserted);
    const written = new Set(writes.map(({ name }) => name));
    const requests = tracked.map((each) => checkOf(each, written));
    if (!requests.every((request) => isBatchable(catalogSnapshot, request))) return false;
    // A batch can't lock a missing row, so it can rely on its absence only if the unit inserts that key itself.
    const writesAnything = writes.length + enlistments.length > 0;
    if (writesAnything && tracked.some(({ row, request }) => row === null && !written.has(request.name)))
      return false;

    const needs = { requests, batchKey: undefined };
    for (;;) {
      let batch = this.#readyBatch(needs);
      if (!batch && !(await this.acquire(requests, requests[0]?.selection ?? writes[0]?.selection)))
        return false;
      if (!(batch ??= this.#readyBatch(needs))) continue;
      const { lockedRows } = batch;
      const stale = tracked.filter(
        ({ request, row }, i) => !isSameRow(request.selection.table, row, lockedRows.rowFor(requests[i]!)),
      );
      if (stale.length > 0)
        throw staleRowError(stale.find(({ request }) => request.lock !== 'write') ?? stale[0]!);
      // If the batch is rolled back, the loop offers the same writes to a later one, after validating the reads again.
      if (await batch.finish(this.#owner, writes, enlistments)) return true;
    }
  }

  /** True if the unit would make a long queue wait for one more fetch, and the units behind it would likely do the same. */
  #holdsUpQueue(needs: RowNeeds): boolean {
    const { batch, batchChanges, heldQueues } = this.#owner;
    return (
      batchChanges === 0 &&
      batch?.isFetchingSerially === true &&
      heldQueues.some((queue) => queue.isCrowded) &&
      batch.lockedRows.readiness(needs) === 'fetch'
    );
  }

  /**
   * Sends the unit to the back of the queue, to run again with these rows prefetched. Otherwise each unit in a long
   * queue would wait a round trip for the one ahead. This way all of them get this far, and one pipeline fetches for
   * all.
   */
  #restartWithPrefetch(needs: RowNeeds): never {
    const owner = this.#owner;
    owner.prefetch = needs;
    owner.goToTheBack();
    this.#dependencies.locks.release(owner);
    throw new RunAgain('Others are waiting for a row that this unit of work holds.');
  }

  #readyBatch(needs: RowNeeds): BatchHandle | undefined {
    const owner = this.#owner;
    const { batch } = owner;
    const ready =
      batch?.lockedRows.readiness(needs) === 'ready' && this.#dependencies.locks.holds(owner, needs.requests);
    return ready ? batch : undefined;
  }

  #answer(pendingReads: readonly PendingRead[]): Promise<unknown> {
    this.#pendingReads = undefined;
    if (!this.isInBatch && pendingReads.every(isPlainRead)) {
      const { reader } = this.#dependencies;
      const reads = pendingReads.map(({ request, resolve, reject }) =>
        reader.byKey(request.selection, request.key).then(resolve, reject),
      );
      return reads.length === 1 ? reads[0]! : Promise.all(reads);
    }
    const requests = pendingReads.map(({ request }) => request);
    const { selection } = requests[0]!;
    const batchable = requests.every((request) => isBatchable(selection.catalogSnapshot, request));
    return (batchable ? this.acquire(requests, selection) : Promise.resolve(undefined)).then(
      (batch) => pendingReads.forEach(({ request, resolve }) => resolve(batch?.lockedRows.rowFor(request))),
      (error: unknown) => pendingReads.forEach(({ reject }) => reject(error)),
    );
  }
}

function isPlainRead({ request }: PendingRead): boolean {
  return request.lock === 'none';
}

export function isBatchable(catalogSnapshot: CatalogSnapshot, { selection, key }: LockRequest): boolean {
  return selection.catalogSnapshot === catalogSnapshot && isPlainKey(selection.table, key);
}

/** Gives the lock that the commit needs on a row that the unit has read. */
function checkOf({ request, row }: TrackedRow, written: ReadonlySet<string | undefined>): LockRequest {
  if (request.lock === 'write' || row === null) return request;
  return request.unfiltered(written.has(request.name) ? 'write' : 'share');
}
