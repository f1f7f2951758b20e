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

/** A filter may depend on the time. Working it out takes no query, and this many do so in each period. */
const RESELECTED_AT_ONCE = 200;
const WRITES = /\b(insert|update|delete|merge|truncate)\b/;

export interface EndableWatcher extends Watcher {
  end(): void;
}

/** Every watch of one database. It shares only the news of a change: each watch reads for itself, as its own tenant. */
export class Watches {
  readonly #clock: Clock;
  readonly #reader: () => BatchedReader;
  // Polls must not inherit the context of whoever happened to watch first.
  readonly #ownContext = new AsyncResource('BreakwaterWatches');
  /** By oid. */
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

  /** Only ever sooner than the poll: what this overlooks, such as a cascade, is still found. */
  committed({ workspace, mode, catalogSnapshot, lens }: Attempt): void {
    if (this.#tables.size === 0) return;
    for (const { request } of workspace.trackedRows)
      this.#tables.get(request.selection.table.facts.oid)?.written(request.key);
    // Its SQL and its triggers may have written anything.
    if (mode.dedicated?.wrote) return this.#tables.forEach((table) => table.written(undefined));
    for (const changeSet of mode.writeBuffer.last) {
      if (kindOf(changeSet) !== 'insert') continue;
      const { entity } = changeSet;
      const { table } = catalogSnapshot.selectAll(metaOf(entity).class, lens);
      this.#tables.get(table.facts.oid)?.written(keyOfEntity(table, entity));
    }
  }

  /** For a statement that committed by itself. */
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
