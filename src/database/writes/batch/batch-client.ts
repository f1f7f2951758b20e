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

// Each move locks all of a unit's rows again, so one that keeps moving is better off alone.
const MAX_BATCH_CHANGES = 2;

/** Undefined where it takes a transaction of the unit's own. */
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

/** The side of a unit of work that needs no connection of its own: it reads and commits together with others. */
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

  /** Undefined when nothing is under way. */
  get idle(): Promise<unknown> | undefined {
    return this.#pending > 0 ? this.#last : undefined;
  }

  /** Whether what the unit has seen may include other units' changes that are not committed yet. */
  get isInBatch(): boolean {
    return this.#owner.batch !== undefined || this.#owner.heldQueues.length > 0;
  }

  /** Rows that are asked for together are fetched together. */
  fetch(request: LockRequest): Promise<Found> {
    return new Promise((resolve, reject) => {
      if (this.#pendingReads) return void this.#pendingReads.push({ request, resolve, reject });
      const pendingReads = (this.#pendingReads = [{ request, resolve, reject }]);
      void this.serially(() => this.#answer(pendingReads));
    });
  }

  /** One thing at a time, so that a unit never waits for a connection while its batch holds another. */
  serially<T>(step: () => Promise<T>): Promise<T> {
    const done = (this.idle ?? Promise.resolve()).then(step);
    const count = (): void => void (this.#pending -= 1);
    this.#pending += 1;
    this.#last = done.then(count, count);
    return done;
  }

  /** For an attempt's start. What an earlier one has foreseen comes in the same pipeline. */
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

  /** The batch in which the unit now has these rows. */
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

  /** Compares all that the unit has seen with the locked rows, and commits. False if it must go alone for that. */
  async commit(
    catalogSnapshot: CatalogSnapshot,
    writes: readonly BufferedWrite[],
    enlistments: readonly Enlistment[],
  ): Promise<boolean> {
    const tracked = this.#workspace.trackedRows.filter(({ inserted }) => !inserted);
    const written = new Set(writes.map(({ name }) => name));
    const requests = tracked.map((each) => checkOf(each, written));
    if (!requests.every((request) => isBatchable(catalogSnapshot, request))) return false;
    // No lock can keep a row missing, unless the unit takes its key itself.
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
      if (await batch.finish(this.#owner, writes, enlistments)) return true;
    }
  }

  #holdsUpQueue(needs: RowNeeds): boolean {
    const { batch, batchChanges, heldQueues } = this.#owner;
    return (
      batchChanges === 0 &&
      batch?.isFetchingSerially === true &&
      heldQueues.some((queue) => queue.isCrowded) &&
      batch.lockedRows.readiness(needs) === 'fetch'
    );
  }

  /** Each in the line would wait a round trip for the one ahead. So each runs this far, and one pipeline serves all. */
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

/** How a row that the unit has seen must be held for its commit. */
function checkOf({ request, row }: TrackedRow, written: ReadonlySet<string | undefined>): LockRequest {
  if (request.lock === 'write' || row === null) return request;
  return request.unfiltered(written.has(request.name) ? 'write' : 'share');
}
