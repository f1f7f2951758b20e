import { setImmediate } from 'node:timers/promises';
import { outsideScope } from '../../core/scope.ts';
import { asBusy } from '../connections/failures.ts';
import { forSharing } from '../mapping/row-converter.ts';
import { areSameRows, type WatchedRows, type WatchSource } from './watch-subject.ts';

/**
 * Limits how many watchers of a popular row are served in one tick of the event loop, so that other work gets to run.
 */
const SERVED_AT_ONCE = 500;

export interface Watcher {
  /** The rows that the watcher last yielded. */
  lastRows: WatchedRows | undefined;
  /** Makes the watcher read again. */
  wake(): void;
  /** Answers `enqueue`. Without rows the shared read has failed, and the watcher must read for itself. */
  serve(rows: WatchedRows | undefined): void;
  /** Wakes the watcher if its filters or the catalog have changed, and ends it if its deadline has passed. */
  reselect(): void;
}

/** One row or one find, with all the watchers that read it under equal filters and settings. */
export class WatchTarget {
  readonly source: WatchSource;
  readonly watchers = new Set<Watcher>();
  /** The row's version at the last poll. Null while there is no such row. */
  version: string | null | undefined;
  /** True if a watcher's rows may differ from the stored ones even though the version is unchanged. */
  mayBeStale = true;
  #rows: WatchedRows = [];
  #nextRead: Promise<WatchedRows> | undefined;
  /** The watchers that wait for the next shared read. */
  #waiting: Watcher[] = [];
  #isServing = false;

  constructor(source: WatchSource) {
    this.source = source;
  }

  wake(): void {
    for (const watcher of this.watchers) watcher.wake();
  }

  /** Watchers that call this in one tick share one read, which starts after the last of them has asked. */
  read(): Promise<WatchedRows> {
    return (this.#nextRead ??= new Promise<void>((resolve) => process.nextTick(resolve)).then(async () => {
      this.#nextRead = undefined;
      return (await outsideScope(this.source.read)).map(forSharing);
    }));
  }

  /** Reads the rows once, and wakes each watcher whose last rows differ. Never rejects. */
  async check(): Promise<void> {
    this.mayBeStale = false;
    try {
      const rows = await this.source.read();
      if (!areSameRows(rows, this.#rows)) this.#rows = rows;
    } catch (error) {
      this.mayBeStale = true;
      // Each watcher then reads for itself, and gets the error from that read.
      if (!asBusy(error)) this.wake();
      return;
    }
    // The row appeared after the poll found it missing. If it vanished again, the next poll would see no change of
    // version.
    if (this.version === null && this.#rows.length > 0) this.mayBeStale = true;
    for (const watcher of this.watchers) {
      if (watcher.lastRows && areSameRows(watcher.lastRows, this.#rows)) watcher.lastRows = this.#rows;
      else watcher.wake();
    }
  }

  /** Serves the watcher from a read that starts after this call. All the watchers that wait by then share that read. */
  enqueue(watcher: Watcher): void {
    this.#waiting.push(watcher);
    if (this.#isServing) return;
    this.#isServing = true;
    process.nextTick(() => void this.#serveWaiting());
  }

  async #serveWaiting(): Promise<void> {
    while (this.#waiting.length > 0) {
      const watchers = this.#waiting;
      this.#waiting = [];
      const rows = await this.read().catch(() => undefined);
      for (let served = 0; served < watchers.length;) {
        watchers[served]!.serve(rows);
        if (++served % SERVED_AT_ONCE === 0) await setImmediate();
      }
    }
    this.#isServing = false;
  }
}
