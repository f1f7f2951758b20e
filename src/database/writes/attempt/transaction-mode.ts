import type { EntityManager } from '@mikro-orm/postgresql';
import type { Pool } from '../../connections/pool/pool.ts';
import type { Isolation } from '../../connections/session/open-transaction.ts';
import { Session } from '../../connections/session/session.ts';
import type { Listeners } from '../../orm/listeners.ts';
import type { Timeouts } from '../../timeouts.ts';
import { BatchClient, type BatchClientDependencies, isBatchable } from '../batch/batch-client.ts';
import { learnFromFailure } from '../batch/insert-prediction.ts';
import type { LockedRows } from '../batch/locked-rows.ts';
import { WriteBuffer } from '../batch/write-buffer.ts';
import { planWrites } from '../batch/write-pipeline.ts';
import { type DedicatedDependencies, DedicatedTransaction } from '../dedicated/dedicated-transaction.ts';
import { withChecks } from '../filter-checks/buffered-checks.ts';
import { planChecks } from '../filter-checks/row-check.ts';
import { DEDICATED, type LockOwner } from '../locks/lock-owner.ts';
import type { LockRequest } from '../locks/lock-request.ts';
import { RunAgain } from '../retry-policy.ts';
import { isSameRow, type Workspace } from '../workspace.ts';
import { endsAttempt } from './attempt-status.ts';

export interface AttemptDependencies extends BatchClientDependencies, DedicatedDependencies {
  readonly pool: Pool;
  readonly timeouts: Timeouts;
  readonly listeners: Listeners;
}

/**
 * Decides which transaction an attempt runs in. An attempt starts in batched mode, where its reads are batched and its
 * writes buffered for group commit. The first operation that can't be batched moves it to a dedicated transaction for
 * good.
 */
export class TransactionMode {
  readonly batchClient: BatchClient;
  readonly writeBuffer: WriteBuffer;
  /** Set before the work begins if the commit needs to know whether the attempt has written anything. */
  detectsWrites = false;
  readonly #dependencies: AttemptDependencies;
  readonly #owner: LockOwner;
  readonly #isolation: Isolation;
  readonly #workspace: Workspace;
  #managers: EntityManager[] | undefined;
  #lockedFirst: ReadonlyMap<string, LockRequest> | undefined;
  #opening: Promise<DedicatedTransaction> | undefined;
  #dedicated: DedicatedTransaction | undefined;

  constructor(
    dependencies: AttemptDependencies,
    owner: LockOwner,
    isolation: Isolation,
    workspace: Workspace,
  ) {
    this.batchClient = new BatchClient(dependencies, owner, workspace);
    this.writeBuffer = new WriteBuffer(owner.catalogSnapshot!, owner.lens, workspace);
    this.#dependencies = dependencies;
    this.#owner = owner;
    this.#isolation = isolation;
    this.#workspace = workspace;
  }

  /** True as soon as a dedicated transaction has been asked for, even if it is not open yet. */
  get isDedicated(): boolean {
    return this.#opening !== undefined;
  }

  get mayBatch(): boolean {
    return (
      !this.#opening &&
      this.#owner.bisectGroup !== DEDICATED &&
      this.#isolation === 'read committed' &&
      !this.#dependencies.listeners.onWrite
    );
  }

  /**
   * Outside a batch a check costs no round trip, because it goes with BEGIN. An attempt gets one prediction at most, so
   * that a loop which inserts until a key is taken still ends.
   */
  get mayPredictInsert(): boolean {
    const { batch, hasMispredicted } = this.#owner;
    return this.mayBatch && !!batch && !hasMispredicted && !this.writeBuffer.hasPrediction;
  }

  get dedicated(): DedicatedTransaction | undefined {
    return this.#dedicated;
  }

  /**
   * Gives the dedicated transaction, and opens it on the first call. `requests` are the rows that the unit is about to
   * lock.
   */
  toDedicated(requests: readonly LockRequest[] = []): Promise<DedicatedTransaction> {
    return (this.#opening ??= this.batchClient.serially(() => this.#openDedicated(requests)));
  }

  /** Resolves when the attempt has no fetch running and no transaction opening. */
  async settle(): Promise<void> {
    await this.batchClient.idle;
    await this.#opening?.catch(() => {});
  }

  /** Locks the rows that earlier attempts used before the work starts, so that this attempt can't conflict on them. */
  async lockFirst(requests: readonly LockRequest[]): Promise<void> {
    const catalogSnapshot = this.#owner.catalogSnapshot!;
    const batchable = this.mayBatch && requests.every((request) => isBatchable(catalogSnapshot, request));
    this.#lockedFirst = new Map(
      requests
        .filter(({ selection }) => selection.catalogSnapshot === catalogSnapshot)
        .map((request) => [request.name, request]),
    );
    if (!batchable || !(await this.batchClient.acquireFirst(requests))) await this.toDedicated(requests);
  }

  hasLockedFirst({ name }: LockRequest): boolean {
    return this.#lockedFirst?.has(name) ?? false;
  }

  /**
   * Registers one of the unit's entity managers, because a dedicated transaction must see all their loads and flushes.
   */
  attach(em: EntityManager): void {
    if (this.#dedicated) this.#dedicated.attach(em);
    else (this.#managers ??= []).push(em);
  }

  runAgainDedicated(reason: string, cause?: unknown): never {
    this.#owner.bisectGroup = DEDICATED;
    throw new RunAgain(reason, { cause });
  }

  async #openDedicated(requests: readonly LockRequest[]): Promise<DedicatedTransaction> {
    const dependencies = this.#dependencies;
    const owner = this.#owner;
    const { batch, lens, catalogSnapshot } = owner;
    const opening = lens.apply ? [lens.apply] : [];
    const handedOver = batch?.handOver(owner);
    if (!handedOver) {
      batch?.drop(owner);
      // A unit that holds rows must not queue for others, which could deadlock. It waits for those in PostgreSQL
      // instead.
      const needed = owner.heldQueues.length > 0 ? owner.heldQueues.map(({ heldAs }) => heldAs!) : requests;
      await dependencies.locks.acquire(owner, { requests: needed, batchKey: undefined });
    }
    owner.idleSince = Infinity;
    owner.prefetch = undefined;
    const session =
      handedOver ??
      new Session(dependencies, {
        opening: [...catalogSnapshot!.security.opening, ...opening],
        isolation: this.#isolation,
        requester: owner.requester,
        defersId: this.detectsWrites,
      });
    if (owner.lockWait) {
      session.lockWaitSlot = await owner.lockWait.takeSlot();
      session.lockMs = Math.max(1, Math.min(session.lockMs, owner.lockWait.remainingMs()));
    }
    session.onIdle(() => dependencies.locks.release(owner));
    const dedicated = (this.#dedicated = new DedicatedTransaction(
      dependencies,
      owner,
      this.#workspace,
      session,
    ));
    for (const em of this.#managers ?? []) dedicated.attach(em);
    if (handedOver && opening.length > 0) await session.send(opening);
    await this.#carryOver(dedicated, handedOver && batch!.lockedRows);
    return dedicated;
  }

  /**
   * Gives the new transaction the locks and the writes that the unit believes it has. `inherited` are the rows that it
   * has locked already, because a batch handed it over.
   */
  async #carryOver(dedicated: DedicatedTransaction, inherited: LockedRows | undefined): Promise<void> {
    for (const tracked of this.#workspace.trackedRows) {
      const { request, row, inserted } = tracked;
      const isInherited = request.lock === 'write' && inherited?.lockOn(request) === 'write';
      if (inserted || (isInherited && isSameRow(request.selection.table, row, inherited.rowFor(request))))
        tracked.heldLock = 'write';
    }
    if (this.#lockedFirst) await dedicated.readSet.lockFirst([...this.#lockedFirst.values()]);
    const { acknowledged } = this.writeBuffer;
    if (acknowledged.length === 0)
      return dedicated.readSet.validate(
        'write',
        [],
        ({ request, row }) => request.lock === 'write' && row !== null,
      );
    await dedicated.readSet.validate('write');
    const { lens } = this.#owner;
    const writes = lens.checksWrites ? await withChecks(acknowledged, lens, this.#workspace) : acknowledged;
    const checks = writes.flatMap((write) => write.checks ?? []);
    const pipeline = [
      ...planChecks(checks.flatMap(({ before }) => before)),
      ...planWrites(writes, false).pipeline,
      ...planChecks(checks.flatMap(({ after }) => after())),
    ];
    await dedicated.session.send(pipeline).catch((error: unknown) => {
      // The unit was told that these writes succeeded. It runs again without buffering, to get the error at the call
      // that caused it.
      if (endsAttempt(error)) throw error;
      learnFromFailure(writes);
      this.runAgainDedicated('A write that was held back has failed.', error);
    });
  }
}
