import { AsyncResource } from 'node:async_hooks';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import { asBusy, CatalogChanged } from '../connections/failures.ts';
import { type ReadDependencies, TableReader } from '../reads/table-reader.ts';
import { areSameRows, type WatchedRows, type WatchSubject } from './watch-subject.ts';
import type { WatchTarget } from './watch-target.ts';
import type { EndableWatcher, Watches } from './watches.ts';

const DONE = { done: true, value: undefined } as const;

export interface WatchDependencies extends ReadDependencies {
  readonly runtime: Runtime;
  readonly watches: Watches;
}

type Select = () => Selection | Promise<Selection>;

/**
 * The iterator that `db.watch` gives. It reads only when asked for its next value, so a slow reader skips to the newest
 * state.
 */
export class Watch<Value> implements AsyncIterableIterator<Value>, EndableWatcher {
  lastRows: WatchedRows | undefined;
  readonly #dependencies: WatchDependencies;
  readonly #select: Select;
  readonly #subject: WatchSubject<Value>;
  // Filters and load hooks may read the async context, so they run in the watcher's, and not in that of the commit that
  // woke it.
  readonly #callersContext = new AsyncResource('BreakwaterWatch');
  readonly #scope = currentScope();
  #overdue = false;
  #stopListening: (() => void) | undefined;
  #tableReader: TableReader | undefined;
  #target: WatchTarget | undefined;
  #state: 'new' | 'open' | 'ended' = 'new';
  #woken = true;
  #resume: (() => void) | undefined;
  #asked = 0;
  #lastAsked: Promise<IteratorResult<Value>> | undefined;

  constructor(dependencies: WatchDependencies, select: Select, subject: WatchSubject<Value>) {
    refuseOutOfPlace();
    this.#dependencies = dependencies;
    this.#select = select;
    this.#subject = subject;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Value>> {
    try {
      refuseOutOfPlace();
    } catch (error) {
      this.end();
      return Promise.reject(error as Error);
    }
    return (this.#lastAsked = this.#asked++ > 0 ? this.#lastAsked!.then(this.#ask, this.#ask) : this.#ask());
  }

  async return(): Promise<IteratorResult<Value>> {
    this.end();
    return DONE;
  }

  wake(): void {
    this.#woken = true;
    this.#resume?.();
    this.#resume = undefined;
  }

  reselect(): void {
    // Nothing signals that a request has answered, so without the deadline a watch that it left open would be polled
    // forever.
    if (this.#scope && this.#scope.deadline < this.#dependencies.runtime.clock.now()) {
      this.#overdue = true;
      return this.end();
    }
    if (this.#woken || !this.#target) return;
    this.#callersContext
      .runInAsyncScope(async () => this.#isAt(await this.#select()) || this.wake())
      .catch(() => this.wake());
  }

  end(): void {
    this.#state = 'ended';
    this.#leaveTarget();
    this.#dependencies.watches.delete(this);
    this.#stopListening?.();
    this.wake();
  }

  get #hasEnded(): boolean {
    return this.#state === 'ended';
  }

  readonly #ask = (): Promise<IteratorResult<Value>> =>
    this.#callersContext.runInAsyncScope(() => this.#advance());

  async #advance(): Promise<IteratorResult<Value>> {
    try {
      if (this.#state === 'new') this.#open();
      for (let catalogReads = 1; !this.#hasEnded;) {
        if (!this.#woken) await new Promise<void>((resolve) => (this.#resume = resolve));
        const queuedAt = this.#target;
        const slot = queuedAt?.acquireReadSlot(this.#dependencies.runtime.clock);
        if (slot) await slot;
        let rows: WatchedRows;
        try {
          if (this.#hasEnded) break;
          this.#woken = false;
          const selected = this.#select();
          const selection = selected instanceof Promise ? await selected : selected;
          if (!this.#isAt(selection)) await this.#moveTo(selection);
          rows = (await this.#target?.read()) ?? [];
          catalogReads = 1;
        } catch (error) {
          if (!(await this.#meansNoRows(error, (catalogReads += 1)))) continue;
          rows = [];
        } finally {
          queuedAt?.releaseReadSlot();
        }
        if (this.#hasEnded || (this.lastRows && areSameRows(this.lastRows, rows))) continue;
        this.lastRows = rows;
        if (this.#target) this.#target.mayBeStale = true;
        const made = this.#tableReader!.snapshots(rows);
        const snapshots = made instanceof Promise ? await made : made;
        return { done: false, value: this.#subject.valueOf(snapshots, this.#tableReader!) };
      }
      // This throws, because a loop would mistake a quiet end for the state that it was waiting for.
      if (this.#overdue)
        throw new UsageError(
          "db.watch() has outlived its request's deadline. To watch for longer, use a subscription.",
        );
      return DONE;
    } catch (error) {
      this.end();
      throw error;
    } finally {
      this.#asked -= 1;
    }
  }

  #open(): void {
    this.#state = 'open';
    // A generator that is waiting for this watch passes on `return` only after its next value, so we listen for
    // cancellation.
    const cancellation = this.#scope?.cancellation;
    this.#stopListening = cancellation?.onCancel(() => this.end());
    if (cancellation?.reason) this.end();
    else this.#dependencies.watches.add(this);
  }

  #isAt({ rows, catalogSnapshot, lens }: Selection): boolean {
    const at = this.#tableReader?.selection;
    return (
      at?.rows === rows &&
      at.catalogSnapshot === catalogSnapshot &&
      at.lens.unfiltered.id === lens.unfiltered.id
    );
  }

  async #moveTo(selection: Selection): Promise<void> {
    const tableReader = new TableReader(this.#dependencies, selection, undefined);
    const source = await this.#subject.locate(tableReader);
    if (this.#hasEnded || (source && source.id === this.#target?.source.id))
      return void (this.#tableReader = tableReader);
    const target = source && this.#dependencies.watches.join(source, this);
    this.#leaveTarget();
    this.#target = target;
    this.#tableReader = tableReader;
  }

  /**
   * Handles a failed read. Gives true if no row can match, and false if the read should be repeated. Any other error
   * ends the watch.
   */
  async #meansNoRows(error: unknown, catalogReads: number): Promise<boolean> {
    const tableReader = this.#tableReader;
    if (tableReader && error instanceof CatalogChanged) {
      this.#dependencies.catalog.discard(
        tableReader.selection.lens,
        tableReader.selection.catalogSnapshot,
        error,
        catalogReads,
      );
      this.#woken = true;
      return false;
    }
    // The poll wakes us when the database is back.
    if (this.lastRows && this.#target && asBusy(error)) {
      this.#target.mayBeStale = true;
      return false;
    }
    if (!tableReader) throw error;
    await this.#subject.rethrowUnlessEmpty(tableReader, error);
    this.#leaveTarget();
    return true;
  }

  #leaveTarget(): void {
    if (this.#target) this.#dependencies.watches.leave(this.#target, this);
    this.#target = undefined;
  }
}

function refuseOutOfPlace(): void {
  const scope = currentScope();
  if (scope?.transaction?.open)
    throw new UsageError(
      'db.watch() cannot be used inside a unit of work, which would never end. Use tx.get().',
    );
  if (scope?.journal)
    throw new UsageError(
      'db.watch() cannot be used in a workflow, task, schedule, webhook or keyed request, as it could not be replayed. ' +
        'Use db.get(), or wait for a signal.',
    );
}
