import { AsyncResource } from 'node:async_hooks';
import { createScope, type Scope } from '../../core/scope.ts';
import { Batcher } from '../batcher.ts';
import { asBusy, DatabaseBusy } from '../connections/failures.ts';
import { isolateFailures } from '../isolate-failures.ts';
import type { RowKey } from '../mapping/row-key.ts';
import type { Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { Resources } from '../resources.ts';
import { Attempt } from './attempt.ts';
import type { Change } from './changed-row.ts';
import { isConflict, retryConflicts } from './retry-policy.ts';
import { UpdateBatch, type WaitingUpdate } from './update-batch.ts';

const MAX_BATCH_SIZE = 500;
// A shared batch skips locked rows, but a unique index or a foreign key can still make it wait.
const SHARED_LOCK_WAIT_MS = 100;

/**
 * Updates that wait together commit together. They start in their selection's shared lane, which never waits for
 * a lock. A row that is locked or conflicts gets a lane of its own, for as long as updates of it keep coming.
 */
export class GroupCommit {
  readonly #resources: Resources;
  readonly #shared: Batcher<Selection, WaitingUpdate>;
  readonly #rowLanes = new WeakMap<Selection, Batcher<RowKey, WaitingUpdate>>();
  readonly #ownContext = new AsyncResource('BreakwaterGroupCommit');

  constructor(resources: Resources) {
    this.#resources = resources;
    this.#shared = new Batcher({
      maxSize: MAX_BATCH_SIZE,
      // One batch is applied while the other waits for the disk.
      concurrency: 2,
      run: (updates, selection) => this.#run(updates, (part) => this.#commitShared(selection, part)),
    });
  }

  update(selection: Selection, key: RowKey, change: Change, scope: Scope): Promise<Fields> {
    return new Promise((resolve, reject) => {
      const context = new AsyncResource('BreakwaterUpdate');
      this.#enqueue(selection, { key, change, scope, context, resolve, reject });
    });
  }

  #enqueue(selection: Selection, update: WaitingUpdate): void {
    const rowLanes = this.#rowLanes.get(selection);
    if (rowLanes?.isBusy(update.key)) rowLanes.add(update.key, update);
    else this.#shared.add(selection, update);
  }

  #splitOff(selection: Selection, update: WaitingUpdate): void {
    const rowLanes =
      this.#rowLanes.get(selection) ??
      this.#ownContext.runInAsyncScope(
        () =>
          new Batcher<RowKey, WaitingUpdate>({
            maxSize: MAX_BATCH_SIZE,
            concurrency: 1,
            run: (updates, key) => this.#run(updates, (part) => this.#commitAlone(selection, key, part)),
          }),
      );
    this.#rowLanes.set(selection, rowLanes);
    rowLanes.add(update.key, update);
  }

  async #run(
    updates: WaitingUpdate[],
    commit: (part: readonly WaitingUpdate[]) => Promise<void>,
  ): Promise<void> {
    const { clock, events } = this.#resources.runtime;
    const now = clock.now();
    const inTime = updates.filter((update) => {
      if (update.scope.deadline <= now) update.reject(new DatabaseBusy('pool'));
      return update.scope.deadline > now;
    });
    if (inTime.length === 0) return;
    events.emit('database.batch', { kind: 'update', size: inTime.length });
    await isolateFailures(inTime, commit);
  }

  async #commitShared(selection: Selection, updates: readonly WaitingUpdate[]): Promise<void> {
    const keys = [...new Set(updates.map(({ key }) => key))];
    try {
      await this.#commit(selection, updates, (batch) => batch.lockFreeRows(keys), SHARED_LOCK_WAIT_MS);
    } catch (error) {
      if (!isConflict(error) && asBusy(error)?.reason !== 'lock') throw error;
      for (const update of updates) this.#splitOff(selection, update);
    }
  }

  #commitAlone(selection: Selection, key: RowKey, updates: readonly WaitingUpdate[]): Promise<void> {
    const { runtime, retry } = this.#resources;
    return retryConflicts(runtime, retry, latestDeadline(updates), () =>
      this.#commit(selection, updates, (batch) => batch.waitForRow(key)),
    );
  }

  async #commit(
    selection: Selection,
    updates: readonly WaitingUpdate[],
    lock: (batch: UpdateBatch) => Promise<void>,
    lockMs?: number,
  ): Promise<void> {
    const deadline = latestDeadline(updates);
    const attempt = new Attempt(this.#resources, {
      view: selection.view,
      deadline,
      lockMs,
      unguarded: !selection.hasHooks,
    });
    const batch = new UpdateBatch(attempt, selection);
    await attempt.run(createScope(this.#resources.runtime, { deadline }), async () => {
      await lock(batch);
      await batch.apply(updates);
    });

    for (const [update, outcome] of batch.outcomes) {
      if (outcome === 'locked') this.#splitOff(selection, update);
      else if (outcome === 'again') this.#enqueue(selection, update);
      else if ('error' in outcome) update.reject(outcome.error);
      else update.resolve(outcome.snapshot);
    }
  }
}

function latestDeadline(updates: readonly WaitingUpdate[]): number {
  return Math.max(...updates.map(({ scope }) => scope.deadline));
}
