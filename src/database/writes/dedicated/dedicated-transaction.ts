import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../../../core/runtime.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import { gotLock } from '../../catalog/row-set.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Statement } from '../../connections/driver.ts';
import type { Result } from '../../connections/result.ts';
import type { Session } from '../../connections/session/session.ts';
import { allChangeSets, beforeLinkWrites, takeOverWrites } from '../../orm/change-sets.ts';
import type { Send } from '../../send.ts';
import { DedicatedChecks } from '../filter-checks/dedicated-checks.ts';
import { checkLinks } from '../filter-checks/flush-checks.ts';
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
 * A transaction that one unit of work has to itself. Before it writes anything, it locks every row that the unit has
 * read, and checks that none has changed.
 */
export class DedicatedTransaction {
  readonly session: Session;
  readonly readSet: ReadSet;
  readonly checks: DedicatedChecks;
  /** The entities that a nested `db.update` is writing under other filters than the unit's. */
  readonly otherLenses = new Map<object, KnownLens>();
  readonly #dependencies: DedicatedDependencies;
  readonly #owner: LockOwner;
  readonly #workspace: Workspace;
  readonly #catalogSnapshot: CatalogSnapshot;
  #wrote = false;
  /**
   * True if only the commit follows the next flush. Rows that were only read then need a share lock, and not a write
   * lock.
   */
  isLastFlush = false;

  constructor(dependencies: DedicatedDependencies, owner: LockOwner, workspace: Workspace, session: Session) {
    this.session = session;
    this.readSet = new ReadSet(dependencies, owner, workspace, this.send, this.#sendLocking);
    this.checks = new DedicatedChecks(this.send, workspace);
    this.#dependencies = dependencies;
    this.#owner = owner;
    this.#workspace = workspace;
    this.#catalogSnapshot = owner.catalogSnapshot!;
  }

  /** True if the transaction may have changed a row. */
  get wrote(): boolean {
    return this.#wrote;
  }

  readonly send: Send = (pipeline) => this.session.send(pipeline);

  /** Makes the entity manager's loads and flushes go through this transaction. */
  attach(em: EntityManager): void {
    const { lens } = this.#owner;
    const { checks, readSet, send } = this;
    readSet.trackLoads(em);
    if (lens.checksWrites)
      beforeLinkWrites(em, (collections) =>
        checkLinks(
          { checks, lens, workspace: this.#workspace, readSet, send, all: allChangeSets(em) },
          collections,
        ),
      );
    takeOverWrites(em, (changeSets, withOrm) => {
      this.#wrote = true;
      const target: FlushTarget = {
        em,
        root: this.#dependencies.em,
        workspace: this.#workspace,
        readSet: this.readSet,
        send: this.send,
        sendLocking: this.#sendLocking,
        checks: this.checks,
        lensOf: (entity) => this.otherLenses.get(entity) ?? lens,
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

  /** Runs the user's own SQL, or a statement from MikroORM. */
  async run(statement: Statement): Promise<Result> {
    await this.readyFor(statement);
    return (await this.session.send([statement]))[0]!;
  }

  /** Checks a statement before it is sent. If it may write, this first validates the unit's reads. */
  async readyFor({ sql }: Statement): Promise<void> {
    this.#catalogSnapshot.security.assertGuarded(sql);
    // A SELECT can write through a function, but most don't, so after a SELECT the reads are validated only at the
    // commit.
    this.#wrote ||= !/^select (distinct )?("|count\()/.test(sql);
    if (!/^\s*select\b/i.test(sql)) await this.readSet.validate('write');
  }

  /** Validates the unit's reads one last time. `writesMore` is true if commit participants are about to write. */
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
