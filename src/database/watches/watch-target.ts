import type { Clock } from '../../core/clock.ts';
import { outsideScope } from '../../core/scope.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';
import { asBusy } from '../connections/failures.ts';
import { forSharing } from '../mapping/row-converter.ts';
import { areSameRows, type WatchedRows, type WatchSource } from './watch-subject.ts';

/** So that a popular row's watchers are served in short turns of the event loop, between other work. */
const READERS_AT_ONCE = 500;

export interface Watcher {
  /** What it gave last. */
  lastRows: WatchedRows | undefined;
  /** Makes it read again. */
  wake(): void;
  /** Wakes it if its filters or the catalog have changed, and ends it if its deadline has passed. */
  reselect(): void;
}

/** One row or one find, and all who watch it under equal filters and settings. */
export class WatchTarget {
  readonly source: WatchSource;
  readonly watchers = new Set<Watcher>();
  /** The row's version at the last poll. Null while there is no such row. */
  version: string | null | undefined;
  /** A watcher may hold something else than is stored, whatever the version says. */
  mayBeStale = true;
  #rows: WatchedRows = [];
  #nextRead: Promise<WatchedRows> | undefined;
  #activeReads = 0;
  #queue: FairQueue<() => void> | undefined;

  constructor(source: WatchSource) {
    this.source = source;
  }

  wake(): void {
    for (const watcher of this.watchers) watcher.wake();
  }

  /** Those who ask together share one read, which starts after the last of them has asked. */
  read(): Promise<WatchedRows> {
    return (this.#nextRead ??= new Promise<void>((resolve) => process.nextTick(resolve)).then(async () => {
      this.#nextRead = undefined;
      return (await outsideScope(this.source.read)).map(forSharing);
    }));
  }

  /** Reads once for all, and wakes those who hold anything else. Never rejects. */
  async check(): Promise<void> {
    this.mayBeStale = false;
    try {
      const rows = await this.source.read();
      if (!areSameRows(rows, this.#rows)) this.#rows = rows;
    } catch (error) {
      this.mayBeStale = true;
      // Their own reads will tell each what is wrong.
      if (!asBusy(error)) this.wake();
      return;
    }
    // A row that came after the poll missed it could go again unnoticed.
    if (this.version === null && this.#rows.length > 0) this.mayBeStale = true;
    for (const watcher of this.watchers) {
      if (watcher.lastRows && areSameRows(watcher.lastRows, this.#rows)) watcher.lastRows = this.#rows;
      else watcher.wake();
    }
  }

  /** Undefined if it is the caller's turn at once. Each turn ends with `endTurn`. */
  acquireReadSlot(clock: Clock): Promise<void> | undefined {
    if (this.#activeReads === READERS_AT_ONCE) {
      const queue = (this.#queue ??= new FairQueue(clock));
      return new Promise((resolve) => queue.join(resolve, { callerId: this }));
    }
    this.#activeReads += 1;
    return undefined;
  }

  releaseReadSlot(): void {
    const next = this.#queue?.next();
    if (next) next();
    else this.#activeReads -= 1;
  }
}
