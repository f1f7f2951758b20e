import type { AsyncResource } from 'node:async_hooks';
import { helper, isRaw } from '@mikro-orm/core';
import { notFound } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import type { Row } from '../connections/driver.ts';
import { isBadValue } from '../connections/failures.ts';
import type { Waiter } from '../isolate-failures.ts';
import type { RowKey } from '../mapping/row-key.ts';
import { POSITION, type Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { Attempt } from './attempt.ts';
import { type Change, ChangedRow, type ChangeResult } from './changed-row.ts';

export interface WaitingUpdate extends Waiter {
  readonly key: RowKey;
  readonly change: Change;
  readonly scope: Scope;
  /** The caller's asynchronous context, for its change and its hooks. */
  readonly context: AsyncResource;
  resolve(snapshot: Fields): void;
}

/** `locked`: somebody else holds the row. `again`: an earlier change may have hidden it, so look it up anew. */
export type UpdateOutcome = ChangeResult | 'locked' | 'again';

interface Target {
  readonly row: ChangedRow;
  /** The last update that succeeded on the row and isn't written yet. */
  last?: WaitingUpdate;
  maybeHidden?: boolean;
  /** The database may store something else than it is given, so only it knows the row's next state. */
  needsRereading?: boolean;
}

/** Applies waiting updates in order, inside one attempt. Nobody is told anything until it has committed. */
export class UpdateBatch {
  readonly outcomes = new Map<WaitingUpdate, UpdateOutcome>();
  readonly #attempt: Attempt;
  readonly #selection: Selection;
  readonly #rows = new Map<RowKey, Row | 'locked'>();
  readonly #targets = new Map<object, Target>();
  readonly #targetsByKey = new Map<RowKey, Target>();

  constructor(attempt: Attempt, selection: Selection) {
    this.#attempt = attempt;
    this.#selection = selection;
  }

  async lockFreeRows(keys: readonly RowKey[]): Promise<void> {
    const { session } = this.#attempt;
    const { rows } = await session.run(this.#selection.byKeys(keys, 'skip')).catch((error: unknown) => {
      throw isBadValue(error) ? this.#notFound() : error;
    });
    for (const row of rows) this.#rows.set(keys[row[POSITION] as number] as RowKey, row);
    if (rows.length === keys.length) return;

    const absent = keys.filter((key) => !this.#rows.has(key));
    const { rows: existing } = await session.run(this.#selection.byKeys(absent, 'none'));
    for (const row of existing) this.#rows.set(absent[row[POSITION] as number] as RowKey, 'locked');
  }

  async waitForRow(key: RowKey): Promise<void> {
    const row = await this.#attempt.held.lock(this.#selection, key);
    if (row) this.#rows.set(key, row);
  }

  async apply(updates: readonly WaitingUpdate[]): Promise<void> {
    for (const update of updates) {
      const row = this.#rows.get(update.key);
      const target = this.#targetsByKey.get(update.key);
      if (target?.needsRereading) await this.#write();

      if (row === undefined) this.outcomes.set(update, { error: this.#notFound() });
      else if (row === 'locked') this.outcomes.set(update, row);
      else if (target?.maybeHidden) this.outcomes.set(update, 'again');
      else if (this.#selection.needsFlush) await this.#applyAndFlush(update, row, target);
      else this.#applyDeferred(update, row, target);
    }
    await this.#write();
  }

  #applyDeferred(update: WaitingUpdate, stored: Row, known: Target | undefined): void {
    const target = known ?? this.#track(update.key, this.#selection.hydrate(this.#attempt.em, stored));
    if (this.#change(update, target, target.row.prepare))
      this.#noteWrite(target, target.row.pending?.payload);
  }

  /** Hooks run in MikroORM's flush, so each update gets a flush of its own, though still no commit. */
  #applyAndFlush(update: WaitingUpdate, stored: Row, known: Target | undefined): Promise<void> {
    const attempt = this.#attempt;
    const apply = async (): Promise<void> => {
      const target = known ?? this.#track(update.key, await attempt.load(this.#selection, stored));
      const wrapped = helper(target.row.entity);
      const before = { ...wrapped.__originalEntityData };
      if (!this.#change(update, target)) return;
      await attempt.em.flush();
      const comparator = attempt.em.getComparator();
      this.#noteWrite(
        target,
        comparator.diffEntities(wrapped.__meta.class, before, wrapped.__originalEntityData ?? {}),
      );
      await this.#finish([target]);
    };
    return update.context.runInAsyncScope(() => attempt.within(update.scope, apply));
  }

  #track(key: RowKey, entity: object): Target {
    this.#attempt.held.trust(entity);
    // Two spellings of one key, as a case-insensitive column allows, reach the same entity.
    const target = this.#targets.get(entity) ?? { row: new ChangedRow(this.#attempt.em, entity) };
    this.#targets.set(entity, target);
    this.#targetsByKey.set(key, target);
    return target;
  }

  #change(update: WaitingUpdate, target: Target, finish?: () => void): boolean {
    const { row } = target;
    const before = row.snapshot;
    const result = update.context.runInAsyncScope(() => row.apply(update.change, update.scope, finish));
    row.refuseChangesToOthers();
    this.outcomes.set(update, result);
    if ('error' in result) return false;
    target.last = update;
    target.needsRereading ||= this.#selection.table.rounded.some(
      (name) => before[name] !== result.snapshot[name],
    );
    return true;
  }

  #noteWrite(target: Target, written: Fields = {}): void {
    for (const name in written) {
      target.maybeHidden ||= this.#selection.dependsOn(name);
      target.needsRereading ||= this.#selection.table.computes || isRaw(written[name]);
    }
  }

  async #write(): Promise<void> {
    const { em, writeUpdates } = this.#attempt;
    const changed = [...this.#targets.values()].filter(
      ({ row, needsRereading }) => row.pending ?? needsRereading,
    );
    await writeUpdates(changed.flatMap(({ row }) => row.pending ?? []));
    for (const { row } of changed)
      helper(row.entity).__originalEntityData = em.getComparator().prepareEntity(row.entity);
    await this.#finish(changed);
  }

  /** Only a row's last snapshot gets the new version: the earlier ones show states that it doesn't stand for. */
  async #finish(written: readonly Target[]): Promise<void> {
    const unsure = written.filter(({ needsRereading }) => needsRereading).map(({ row }) => row.entity);
    if (unsure.length > 0) await this.#attempt.reread(this.#selection.table, unsure);
    for (const target of written) {
      const snapshot = target.row.saved();
      if (target.last) this.outcomes.set(target.last, { snapshot });
      target.last = undefined;
      target.needsRereading = false;
    }
  }

  #notFound(): Error {
    return notFound(this.#selection.table.meta.className);
  }
}
