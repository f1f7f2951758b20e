import type { AsyncResource } from 'node:async_hooks';
import { helper, isRaw } from '@mikro-orm/core';
import { notFound } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import type { Row } from '../connections/driver.ts';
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
}

/** Applies waiting updates in order, inside one attempt. Nobody is told anything until it has committed. */
export class UpdateBatch {
  readonly outcomes = new Map<WaitingUpdate, UpdateOutcome>();
  readonly #attempt: Attempt;
  readonly #selection: Selection;
  readonly #rows = new Map<RowKey, Row | 'locked'>();
  readonly #targets = new Map<object, Target>();
  readonly #targetsByKey = new Map<RowKey, Target>();
  /** A later change must see what the database computes from an earlier one. */
  readonly #hasGeneratedColumns: boolean;

  constructor(attempt: Attempt, selection: Selection) {
    this.#attempt = attempt;
    this.#selection = selection;
    this.#hasGeneratedColumns = selection.table.meta.props.some(
      (prop) => !prop.primary && (prop.generated || prop.returning),
    );
  }

  async lockFreeRows(keys: readonly RowKey[]): Promise<void> {
    const { session } = this.#attempt;
    const { rows } = await session.run(this.#selection.byKeys(keys, 'skip'));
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
      if (row === undefined)
        this.outcomes.set(update, { error: notFound(this.#selection.table.meta.className) });
      else if (row === 'locked') this.outcomes.set(update, row);
      else if (this.#selection.hasHooks)
        await update.context.runInAsyncScope(() => this.#applyWithHooks(update, row));
      else if (this.#applyDeferred(update, row)) await this.#write();
    }
    await this.#write();
  }

  /** True where the database must work something out before the row's next change. */
  #applyDeferred(update: WaitingUpdate, stored: Row): boolean {
    const target =
      this.#targetsByKey.get(update.key) ??
      this.#track(update.key, this.#selection.hydrate(this.#attempt.em, stored));
    if (!this.#change(update, target)) return false;
    const payload = target.row.pending?.payload ?? {};
    for (const name in payload) target.maybeHidden ||= this.#selection.dependsOn(name);
    return this.#hasGeneratedColumns || Object.values(payload).some(isRaw);
  }

  /** Hooks run in MikroORM's flush, so each update gets a flush of its own, though still no commit. */
  #applyWithHooks(update: WaitingUpdate, stored: Row): Promise<void> {
    const attempt = this.#attempt;
    return attempt.within(update.scope, async () => {
      const target =
        this.#targetsByKey.get(update.key) ??
        this.#track(update.key, await attempt.load(this.#selection, stored));
      const { entity } = target.row;
      const before = { ...helper(entity).__originalEntityData };
      if (!this.#change(update, target)) return;
      await attempt.em.flush();
      const written = attempt.em
        .getComparator()
        .diffEntities(helper(entity).__meta.class, before, helper(entity).__originalEntityData ?? {});
      target.maybeHidden = Object.keys(written).some((name) => this.#selection.dependsOn(name));
      this.#finish(target);
    });
  }

  #track(key: RowKey, entity: object): Target {
    this.#attempt.held.trust(entity);
    // Two spellings of one key, as a case-insensitive column allows, reach the same entity.
    const target = this.#targets.get(entity) ?? { row: new ChangedRow(this.#attempt.em, entity) };
    this.#targets.set(entity, target);
    this.#targetsByKey.set(key, target);
    return target;
  }

  #change(update: WaitingUpdate, target: Target): boolean {
    const { row } = target;
    if (target.maybeHidden) {
      this.outcomes.set(update, 'again');
      return false;
    }
    const finish = this.#selection.hasHooks ? undefined : row.prepare;
    const result = update.context.runInAsyncScope(() => row.apply(update.change, update.scope, finish));
    row.refuseChangesToOthers();
    this.outcomes.set(update, result);
    if ('snapshot' in result) target.last = update;
    return 'snapshot' in result;
  }

  async #write(): Promise<void> {
    const changed = [...this.#targets.values()].filter(({ row }) => row.pending);
    await this.#attempt.writeUpdates(changed.flatMap(({ row }) => row.pending ?? []));
    for (const target of changed) {
      const { entity } = target.row;
      helper(entity).__originalEntityData = this.#attempt.em.getComparator().prepareEntity(entity);
      this.#finish(target);
    }
  }

  /** Only a row's last snapshot gets the new version: the earlier ones show states that it doesn't stand for. */
  #finish(target: Target): void {
    const snapshot = target.row.saved();
    if (target.last) this.outcomes.set(target.last, { snapshot });
    target.last = undefined;
  }
}
