import { AsyncResource } from 'node:async_hooks';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import { asBusy, CatalogChanged } from '../connections/failures.ts';
import type { Fields } from '../orm/entities.ts';
import { type ReadDependencies, TableReader } from '../reads/table-reader.ts';
import { areSameRows, type WatchedRows, type WatchSubject } from './watch-subject.ts';
import type { WatchTarget } from './watch-target.ts';
import { type ValueOrigin, withOrigin } from './watched-value.ts';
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
  #isReading = false;
  #catalogReads = 1;
  /** The calls of `next` that have no answer yet, oldest first. */
  readonly #asked: PromiseWithResolvers<IteratorResult<Value>>[] = [];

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
    const asked = Promise.withResolvers<IteratorResult<Value>>();
    this.#asked.push(asked);
    this.#proceed();
    return asked.promise;
  }

  async return(): Promise<IteratorResult<Value>> {
    this.end();
    return DONE;
  }

  wake(): void {
    this.#woken = true;
    this.#proceed();
  }

  serve(rows: WatchedRows | undefined): void {
    this.#callersContext.runInAsyncScope(() => this.#advance(rows));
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
    this.#proceed();
  }

  get #hasEnded(): boolean {
    return this.#state === 'ended';
  }

  /**
   * Starts a read if the watch has been both asked and woken. An idle watch holds no suspended function, because with
   * thousands of watchers those would cost more to collect than their events cost to send.
   */
  #proceed(): void {
    if (this.#hasEnded) return this.#answerEnded();
    if (this.#isReading || !this.#woken || this.#asked.length === 0) return;
    this.#isReading = true;
    this.#woken = false;
    if (this.#target) this.#target.enqueue(this);
    else this.serve(undefined);
  }

  /** Rows that were read for all the watchers are answered at once, which makes no promise. */
  #advance(shared: WatchedRows | undefined): void {
    try {
      const answering = this.#readAndAnswer(shared);
      if (answering)
        return void answering.catch((error: unknown) => this.#fail(error)).then(() => this.#rest());
    } catch (error) {
      this.#fail(error);
    }
    this.#rest();
  }

  /** `shared` holds only while the selection is the same. */
  #readAndAnswer(shared: WatchedRows | undefined): Promise<void> | void {
    if (this.#state === 'new') this.#open();
    if (this.#hasEnded) return;
    const selected = this.#select();
    if (shared && !(selected instanceof Promise) && this.#isAt(selected)) return this.#answer(shared);
    return this.#read(selected, shared).then((rows) => rows && this.#answer(rows));
  }

  /** Answers the oldest call of `next` if the rows have changed. */
  #answer(rows: WatchedRows): Promise<void> | void {
    this.#catalogReads = 1;
    if (this.#hasEnded || (this.lastRows && areSameRows(this.lastRows, rows))) return;
    this.lastRows = rows;
    if (this.#target) this.#target.mayBeStale = true;
    const tableReader = this.#tableReader!;
    const made = tableReader.snapshots(rows);
    // Only load hooks make a promise. They are the application's code, so their value can't be made again at will.
    if (made instanceof Promise)
      return made.then((later) => this.#yield(this.#subject.valueOf(later, tableReader)));
    this.#yield(
      withOrigin(this.#subject.valueOf(made, tableReader), new Origin(rows, tableReader, this.#subject)),
    );
  }

  #yield(value: Value): void {
    this.#asked.shift()?.resolve({ done: false, value });
  }

  #fail(error: unknown): void {
    this.#asked.shift()?.reject(error);
    this.end();
  }

  #rest(): void {
    this.#isReading = false;
    this.#proceed();
  }

  /** Reads under the present selection. Gives undefined if the watch must wait for another wake-up. */
  async #read(selected: ReturnType<Select>, shared?: WatchedRows): Promise<WatchedRows | undefined> {
    try {
      const selection = await selected;
      if (!this.#isAt(selection)) await this.#moveTo(selection);
      else if (shared) return shared;
      return (await this.#target?.read()) ?? [];
    } catch (error) {
      return (await this.#meansNoRows(error, (this.#catalogReads += 1))) ? [] : undefined;
    }
  }

  #answerEnded(): void {
    for (const { resolve, reject } of this.#asked.splice(0)) {
      if (!this.#overdue) resolve(DONE);
      // This rejects, because a loop would mistake a quiet end for the state that it was waiting for.
      else
        reject(
          new UsageError(
            "db.watch() has outlived its request's deadline. To watch for longer, use a subscription.",
          ),
        );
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

class Origin<Value> implements ValueOrigin {
  readonly read: WatchedRows;
  readonly #tableReader: TableReader;
  readonly #subject: WatchSubject<Value>;

  constructor(read: WatchedRows, tableReader: TableReader, subject: WatchSubject<Value>) {
    this.read = read;
    this.#tableReader = tableReader;
    this.#subject = subject;
  }

  remake(): Value {
    return this.#subject.valueOf(this.#tableReader.snapshots(this.read) as Fields[], this.#tableReader);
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
