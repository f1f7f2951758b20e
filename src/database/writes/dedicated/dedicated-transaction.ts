import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../../../core/runtime.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import { gotLock } from '../../catalog/row-set.ts';
import type { Statement } from '../../connections/driver.ts';
import type { Result } from '../../connections/result.ts';
import type { Session } from '../../connections/session/session.ts';
import { takeOverWrites } from '../../orm/change-sets.ts';
import type { Send } from '../../send.ts';
import type { LockOwner } from '../locks/lock-owner.ts';
import { LockRequest } from '../locks/lock-request.ts';
import type { Workspace } from '../workspace.ts';
import { lookUpRow } from './look-up-row.ts';
import { ReadSet, type ReadSetDependencies } from './read-set.ts';
import { isLockedByName, lockRows } from './row-checks.ts';
import { type FlushTarget, writeFlush } from './write-flush.ts';

export interface DedicatedDependencies extends ReadSetDependencies {
  readonly runtime: Runtime;
}

/**
 * The transaction of a unit of work that has one to itself. Nothing is written before every row that the unit has
 * seen is locked, and found to be as it was.
 */
export class DedicatedTransaction {
  readonly session: Session;
  readonly readSet: ReadSet;
  readonly #dependencies: DedicatedDependencies;
  readonly #owner: LockOwner;
  readonly #workspace: Workspace;
  readonly #catalogSnapshot: CatalogSnapshot;
  #wrote = false;
  /** Nothing follows this flush, so rows that were only read needn't be kept from other readers. */
  isLastFlush = false;

  constructor(dependencies: DedicatedDependencies, owner: LockOwner, workspace: Workspace, session: Session) {
    this.session = session;
    this.readSet = new ReadSet(dependencies, owner, workspace, this.send, this.#sendLocking);
    this.#dependencies = dependencies;
    this.#owner = owner;
    this.#workspace = workspace;
    this.#catalogSnapshot = owner.catalogSnapshot!;
  }

  /** Whether it may have changed a row. */
  get wrote(): boolean {
    return this.#wrote;
  }

  readonly send: Send = (pipeline) => this.session.send(pipeline);

  /** Makes the entity manager's loads and flushes go through this transaction. */
  attach(em: EntityManager): void {
    this.readSet.trackLoads(em);
    takeOverWrites(em, (changeSets, withOrm) => {
      this.#wrote = true;
      const target: FlushTarget = {
        em,
        root: this.#dependencies.em,
        workspace: this.#workspace,
        readSet: this.readSet,
        send: this.send,
        sendLocking: this.#sendLocking,
        hasFilters: this.#owner.lens.filters !== undefined,
        readLock: this.isLastFlush ? 'share' : 'write',
      };
      return writeFlush(target, changeSets, withOrm);
    });
  }

  async load(request: LockRequest): Promise<object | null> {
    if (request.lock === 'write' && isLockedByName(request)) {
      const rows = await lockRows(this.#sendLocking, [request]);
      return this.readSet.entityFor(request, rows.get(request) ?? null) ?? null;
    }
    const send = request.lock === 'none' ? this.send : this.#sendLocking;
    const row = await lookUpRow(this.session, send, request);
    if (row && request.lock === 'write' && !gotLock(row)) return null;
    return this.readSet.entityFor(request, row ?? null) ?? null;
  }

  /** SQL of the user's own, or MikroORM's. */
  async run(statement: Statement): Promise<Result> {
    await this.readyFor(statement);
    return (await this.session.send([statement]))[0]!;
  }

  /** What must come before such SQL is sent. */
  async readyFor({ sql }: Statement): Promise<void> {
    this.#catalogSnapshot.security.assertGuarded(sql);
    // A SELECT that calls a function may write too, but most don't, so its unit's rows are compared only at the end.
    this.#wrote ||= !/^select (distinct )?("|count\()/.test(sql);
    if (!/^\s*select\b/i.test(sql)) await this.readSet.validate('write');
  }

  /** The last check before the commit. */
  async validateForCommit(writesMore: boolean): Promise<void> {
    if (writesMore || this.#wrote) await this.readSet.validate('share');
    else await this.readSet.validateReads();
  }

  /** Waits for a transaction's first locks without holding a connection, as far as that is possible. */
  readonly #sendLocking: Send = async (pipeline) => {
    if (!this.session.fresh) return this.session.send(pipeline);
    const { clock } = this.#dependencies.runtime;
    const results = await this.session.sendPatiently(pipeline, this.#owner.stuckSince);
    for (const queue of this.#owner.heldQueues) queue.progressAt = clock.now();
    return results;
  };
}
