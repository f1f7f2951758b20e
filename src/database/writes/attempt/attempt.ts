import { AsyncLocalStorage } from 'node:async_hooks';
import type { EntityManager, TransactionOptions } from '@mikro-orm/postgresql';
import { UsageError } from '../../../core/usage-error.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import { EndsTransaction, endsTransaction } from '../../client/transaction-command.ts';
import type { Statement } from '../../connections/driver.ts';
import type { Result } from '../../connections/result.ts';
import type { Isolation } from '../../connections/session/open-transaction.ts';
import {
  bindManager,
  currentManager,
  type ManagerBinding,
  type NativeWrite,
  type NestedTransaction,
} from '../../orm/bound-manager.ts';
import { flushOnly, isChanged, refuseReadonlyChanges } from '../../orm/change-sets.ts';
import { LazyManager } from '../../orm/light/lazy-manager.ts';
import type { Enlistment } from '../commit-participant.ts';
import type { DedicatedTransaction } from '../dedicated/dedicated-transaction.ts';
import { beginSavepoint } from '../dedicated/savepoint.ts';
import { NativeChecks } from '../filter-checks/native-checks.ts';
import type { LockOwner } from '../locks/lock-owner.ts';
import { Workspace } from '../workspace.ts';
import { AttemptStatus } from './attempt-status.ts';
import { type AttemptDependencies, TransactionMode } from './transaction-mode.ts';

// Above this many rows, a call no longer compares every entity, because a loop over the rows would take quadratic time.
const MAX_COMPARED_ENTITIES = 100;

/** Distinguishes an entity's hook, which runs inside a flush, from other code that runs at the same time. */
const insideFlush = new AsyncLocalStorage<Attempt>();

/**
 * One try of a unit of work. It receives the SQL and the flushes of the unit's entity manager. Its reads are in
 * attempt-reads.ts, and its commit and rollback in end-attempt.ts.
 */
export class Attempt implements ManagerBinding {
  readonly dependencies: AttemptDependencies;
  readonly lens: KnownLens;
  readonly catalogSnapshot: CatalogSnapshot;
  readonly isolation: Isolation;
  /** The entity manager that the unit's own is forked from. */
  readonly source: EntityManager;
  readonly workspace: Workspace;
  readonly mode: TransactionMode;
  readonly status = new AttemptStatus();
  readonly beforeCommit: (() => Promise<unknown>)[] = [];
  readonly afterCommit: (() => void)[] = [];
  readonly enlistments: Enlistment[] = [];
  #flushing: Promise<unknown> | undefined;

  constructor(dependencies: AttemptDependencies, owner: LockOwner, isolation: Isolation) {
    this.dependencies = dependencies;
    this.lens = owner.lens;
    this.catalogSnapshot = owner.catalogSnapshot!;
    this.isolation = isolation;
    this.source = currentManager(dependencies.em);
    this.workspace = new Workspace(new LazyManager(dependencies.em, this.source, () => this.#bindManager()));
    this.mode = new TransactionMode(dependencies, owner, isolation, this.workspace);
  }

  get isDedicated(): boolean {
    return this.mode.isDedicated;
  }

  get isInsideFlush(): boolean {
    return this.mode.dedicated !== undefined && insideFlush.getStore() === this;
  }

  assertOpen(): void {
    this.status.assertOpen();
  }

  /** Gives the attempt's dedicated transaction, and opens it first if need be. */
  async toDedicated(): Promise<DedicatedTransaction> {
    this.assertOpen();
    return this.mode.toDedicated().catch((error: unknown) => this.status.failWith(error));
  }

  /** Code that caught this refusal would go on as if its command had worked, so the attempt can't commit. */
  assertKeepsTransaction({ sql }: Statement): void {
    if (endsTransaction(sql)) this.status.failWith(new EndsTransaction());
  }

  async run(statement: Statement): Promise<Result> {
    this.assertKeepsTransaction(statement);
    const dedicated = await this.toDedicated();
    const runner = (this.lens.checksWrites && NativeChecks.runningIn(dedicated)) || dedicated;
    return runner.run(statement).catch((error: unknown) => this.status.rethrow(error));
  }

  async writeNatively<T>(write: NativeWrite<T>): Promise<T> {
    if (!this.lens.checksWrites) return write.run();
    return new NativeChecks(await this.toDedicated(), this.catalogSnapshot, this.lens, write.meta)
      .write(write)
      .catch((error: unknown) => this.status.rethrow(error));
  }

  /**
   * Buffers or flushes the unit's changes, so that each entity has its new version and whatever the database computes.
   * In a large unit, `needed` is the only loaded entity that is checked for changes.
   */
  async flushFor(needed: object | undefined): Promise<void> {
    const { manager } = this.workspace;
    if (this.isInsideFlush) return;
    if (manager.hasPendingRows()) return this.flushPending(needed);
    const others = this.#isLarge ? [] : manager.entities.filter((entity) => entity !== needed);
    const changed = [...others, needed].filter(
      (entity) => entity && isChanged(manager.root, entity),
    ) as object[];
    if (changed.length === 0) return;
    if (this.catalogSnapshot.hasReadonly) manager.refuseReadonlyChanges(changed);
    if (!this.mode.mayBatch || !this.mode.writeBuffer.bufferUpdates(changed)) await this.flushPending(needed);
  }

  /** Flushes the unit's changes. A large unit flushes only what it has created or removed, and `needed`. */
  async flushPending(needed?: object): Promise<void> {
    if (this.isInsideFlush) return;
    const { em, manager } = this.workspace;
    if (!this.#isLarge) return em.flush();
    while (this.#flushing) await this.#flushing;
    if (needed || manager.hasPendingRows()) await flushOnly(em, needed ? [needed] : []);
  }

  async flushAll(): Promise<void> {
    if (!this.isInsideFlush && this.workspace.manager.hasChanges()) await this.workspace.em.flush();
  }

  flush(em: EntityManager, write: () => Promise<void>): Promise<void> {
    const done = this.#flush(em, write);
    const all: Promise<unknown> = Promise.allSettled([this.#flushing, done]).then(() => {
      if (this.#flushing === all) this.#flushing = undefined;
    });
    this.#flushing = all;
    return done;
  }

  async begin(em: EntityManager, options?: TransactionOptions): Promise<NestedTransaction> {
    if (
      this.isolation !== 'serializable' &&
      /serializable|repeatable|snapshot/.test(options?.isolationLevel ?? '')
    )
      throw new UsageError(
        "A savepoint has no isolation of its own. Give the unit of work { isolation: 'serializable' }.",
      );
    await em.flush();
    const savepoint = await beginSavepoint(await this.toDedicated(), this.workspace, em);
    const { status } = this;
    const lists = [this.beforeCommit, this.afterCommit, this.enlistments];
    const lengths = lists.map(({ length }) => length);
    const { rollbackCause } = status;
    return {
      commit: () => savepoint.commit(),
      async rollBack() {
        if (status.isUnrecoverable) return;
        await savepoint.rollBack().catch((error: unknown) => status.failWith(error));
        lists.forEach((list, i) => (list.length = lengths[i]!));
        status.rollbackCause = rollbackCause;
      },
    };
  }

  forked(em: EntityManager): void {
    this.mode.attach(em);
  }

  get #isLarge(): boolean {
    return this.workspace.trackedRows.length > MAX_COMPARED_ENTITIES;
  }

  async #flush(em: EntityManager, write: () => Promise<void>): Promise<void> {
    const dedicated = await this.toDedicated();
    try {
      if (this.catalogSnapshot.hasReadonly) refuseReadonlyChanges(em);
      const isNested = this.isInsideFlush;
      await insideFlush.run(this, write);
      // The checks of the last flush are sent with COMMIT.
      if (!isNested && !dedicated.isLastFlush) await dedicated.checks.sendPending();
    } catch (error) {
      this.status.failWith(error);
    }
  }

  #bindManager(): EntityManager {
    const em = bindManager(this.source, this);
    this.forked(em);
    return em;
  }
}
