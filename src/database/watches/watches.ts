import { AsyncResource } from 'node:async_hooks';
import type { Clock } from '../../core/clock.ts';
import { keyOfEntity } from '../mapping/row-key.ts';
import { kindOf } from '../orm/change-sets.ts';
import { metaOf } from '../orm/entities.ts';
import type { BatchedReader } from '../reads/batched-reader.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import { Poll } from './poll.ts';
import type { WatchSource } from './watch-subject.ts';
import type { Watcher, WatchTarget } from './watch-target.ts';
import { WatchedTable } from './watched-table.ts';

/**
 * A filter may depend on the time, so watchers re-evaluate their filters: this many in each period. That takes no
 * query.
 */
const RESELECTED_AT_ONCE = 200;
const WRITES = /\b(insert|update|delete|merge|truncate)\b/;

export interface EndableWatcher extends Watcher {
  end(): void;
}

/** All watches of one database. They share the detection of changes, but each reads its rows through its own lens. */
export class Watches {
  readonly #clock: Clock;
  readonly #reader: () => BatchedReader;
  // A poll serves many watchers, so it must not inherit the async context of the first one.
  readonly #ownContext = new AsyncResource('BreakwaterWatches');
  /** The watched tables by oid. */
  readonly #tables = new Map<string, WatchedTable>();
  readonly #watchers = new Set<EndableWatcher>();
  #unreselected: Iterator<EndableWatcher, undefined> | undefined;
  #reselecting: Poll | undefined;
  #closed = false;

  constructor(clock: Clock, reader: () => BatchedReader) {
    this.#clock = clock;
    this.#reader = reader;
  }

  add(watcher: EndableWatcher): void {
    if (this.#closed) return watcher.end();
    this.#watchers.add(watcher);
    this.#reselecting ??= this.#startPoll(async () => this.#reselect());
  }

  delete(watcher: EndableWatcher): void {
    this.#watchers.delete(watcher);
    if (this.#watchers.size > 0) return;
    this.#reselecting?.stop();
    this.#reselecting = this.#unreselected = undefined;
  }

  join(source: WatchSource, watcher: Watcher): WatchTarget {
    const { facts, meta } = source.selection.table;
    let table = this.#tables.get(facts.oid);
    if (!table) {
      table = new WatchedTable(meta.tableName, this.#reader(), this.#startPoll);
      this.#tables.set(facts.oid, table);
    }
    return table.join(source, watcher);
  }

  leave(target: WatchTarget, watcher: Watcher): void {
    const { oid } = target.source.selection.table.facts;
    const table = this.#tables.get(oid)!;
    table.leave(target, watcher);
    if (!table.isEmpty) return;
    table.stop();
    this.#tables.delete(oid);
  }

  /**
   * Wakes watchers after a commit in this process. This only saves time: the poll still finds what it misses, such as a
   * cascade.
   */
  committed({ workspace, mode, catalogSnapshot, lens }: Attempt): void {
    if (this.#tables.size === 0) return;
    for (const { request } of workspace.trackedRows)
      this.#tables.get(request.selection.table.facts.oid)?.written(request.key);
    // A dedicated transaction's SQL and triggers may have written any table.
    if (mode.dedicated?.wrote) return this.#tables.forEach((table) => table.written(undefined));
    for (const changeSet of mode.writeBuffer.last) {
      if (kindOf(changeSet) !== 'insert') continue;
      const { entity } = changeSet;
      const { table } = catalogSnapshot.selectAll(metaOf(entity).class, lens);
      this.#tables.get(table.facts.oid)?.written(keyOfEntity(table, entity));
    }
  }

  /** Hurries the polls of the tables that a statement outside a unit of work may have written. */
  ran(sql: string): void {
    if (this.#tables.size === 0) return;
    const text = sql.toLowerCase();
    for (const table of this.#tables.values())
      if (text.includes(table.name) && WRITES.test(text)) table.written(undefined);
  }

  close(): void {
    this.#closed = true;
    for (const watcher of this.#watchers) watcher.end();
  }

  readonly #startPoll = (work: () => Promise<unknown>): Poll => new Poll(this.#clock, this.#ownContext, work);

  #reselect(): void {
    for (let left = Math.min(RESELECTED_AT_ONCE, this.#watchers.size); left > 0; left -= 1) {
      const next =
        this.#unreselected?.next().value ?? (this.#unreselected = this.#watchers.values()).next().value;
      next?.reselect();
    }
  }
}
