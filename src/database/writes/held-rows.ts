import { helper, Utils } from '@mikro-orm/core';
import type { Row } from '../connections/driver.ts';
import { keyOf, type RowKey, rowName } from '../mapping/row-key.ts';
import { POSITION, type Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { Resources } from '../resources.ts';
import { type FlushChecker, storedState } from './flush-guard.ts';
import { RowChanged } from './retry-policy.ts';
import type { RowLocks } from './row-locks.ts';
import type { Session } from './session.ts';

interface WantedRow {
  readonly selection: Selection;
  readonly key: RowKey;
}

/** By `rowName`. */
export type WantedRows = Map<string, WantedRow>;

/**
 * Sees to it that a row is written only while it is locked and as it was when it was loaded. It compares values,
 * not versions alone, so it also protects tables without a version and rows that plain SQL has changed.
 */
export class HeldRows implements FlushChecker {
  readonly #resources: Resources;
  readonly #session: Session;
  readonly #locks: RowLocks;
  readonly #wanted: WantedRows;
  readonly #trusted = new WeakSet<object>();
  /** Locked before anything was read. */
  readonly #lockedFirst = new Set<string>();

  constructor(resources: Resources, session: Session, locks: RowLocks, wanted: WantedRows) {
    this.#resources = resources;
    this.#session = session;
    this.#locks = locks;
    this.#wanted = wanted;
  }

  /** Locks the rows that earlier attempts wanted, so that this one can't lose them. */
  async lockWanted(): Promise<void> {
    const [first, ...others] = inLockOrder(this.#wanted);
    if (!first) return;
    await this.#locks.lock(first.selection, first.key);
    await this.#lockAll(others);
    for (const name of this.#wanted.keys()) this.#lockedFirst.add(name);
  }

  lock(selection: Selection, key: RowKey): Promise<Row | undefined> {
    const { table } = selection;
    this.#wanted.set(rowName(table, key), { selection: this.#resources.catalog.selectAll(table.meta), key });
    return this.#locks.lock(selection, key);
  }

  /** For an entity whose row has just been locked, and which may have been loaded before that. */
  adopt(entity: object, lockedRow: Row): void {
    if (!this.#needsCheck(entity)) return;
    this.#assertUnchanged(entity, lockedRow);
    this.trust(entity);
  }

  /** For an entity that was loaded under its lock. */
  trust(entity: object): void {
    this.#trusted.add(entity);
  }

  async holdUnchanged(entities: readonly object[]): Promise<void> {
    const unchecked = new Map<string, WantedRow & { entity: object }>();
    for (const entity of entities.filter((each) => this.#needsCheck(each))) {
      const selection = this.#resources.catalog.selectAll(helper(entity).__meta);
      const row = { selection, key: keyOf(entity), entity };
      unchecked.set(rowName(selection.table, row.key), row);
      this.#wanted.set(rowName(selection.table, row.key), row);
    }
    const ordered = inLockOrder(unchecked);
    const locked = await this.#lockAll(ordered);
    for (const wanted of ordered)
      this.adopt(wanted.entity, locked.get(wanted) ?? this.#changed(wanted.entity));
  }

  #needsCheck(entity: object): boolean {
    // A bare reference was never read, so it can't be stale.
    if (this.#trusted.has(entity) || !helper(entity).__initialized) return false;
    return !this.#lockedFirst.has(
      rowName(this.#resources.catalog.selectAll(helper(entity).__meta).table, keyOf(entity)),
    );
  }

  async #lockAll(ordered: readonly WantedRow[]): Promise<Map<WantedRow, Row>> {
    const locked = new Map<WantedRow, Row>();
    for (const [selection, group] of Map.groupBy(ordered, (wanted) => wanted.selection)) {
      const keys = group.map(({ key }) => key);
      const { rows } = await this.#session.run(selection.byKeys(keys, 'wait'));
      for (const row of rows) locked.set(group[row[POSITION] as number] as WantedRow, row);
    }
    return locked;
  }

  #assertUnchanged(entity: object, lockedRow: Row): void {
    const { catalog, em, flushGuard } = this.#resources;
    const scratch = em.fork({ disableContextResolution: true });
    const fresh = catalog.selectAll(helper(entity).__meta).hydrate(scratch, lockedRow);
    const firstSeen = flushGuard.firstSeen(entity);
    const [loaded, freshlyLoaded] = [entity, fresh].map(
      (each) => helper(each).__originalEntityData as Fields | undefined,
    );

    for (const [name, now] of Object.entries(storedState(scratch, fresh))) {
      // A property that was loaded later, such as a lazy one, is only in MikroORM's record, and in its form.
      const late = firstSeen?.[name] === undefined;
      const seen = late ? loaded?.[name] : firstSeen[name];
      if (seen === undefined || Utils.equals(seen, now)) continue;
      if (!late || !Utils.equals(seen, freshlyLoaded?.[name])) this.#changed(entity);
    }
  }

  #changed(entity: object): never {
    throw new RowChanged(`A ${helper(entity).__meta.className} was changed by somebody else.`);
  }
}

/** One order for everybody, so that two writers of the same rows can't deadlock. */
function inLockOrder<Wanted>(rows: ReadonlyMap<string, Wanted>): Wanted[] {
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}
