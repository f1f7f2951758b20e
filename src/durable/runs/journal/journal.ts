import { Cancellation } from '../../../core/cancellation.ts';
import { BreakwaterError } from '../../../core/breakwater-error.ts';
import type { Db } from '../../../database/db.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { enlistInCommit } from '../../../database/writes/commit-participant.ts';
import type { UnitOptions } from '../../../database/writes/unit-of-work.ts';
import { hasCode } from '../../failure.ts';
import { EnqueuedIds } from './enqueued-ids.ts';
import type { Entry } from './entry.ts';
import type { Release, Run, RunLink } from '../run.ts';
import { runsParticipant, type RunWrite } from './write-runs.ts';
import { LeaseLost } from './lease.ts';

/** Where a journal's writes go. */
export interface JournalStore {
  /** The identity of the database server, as this replica last saw it. */
  readonly server: string;
  /** Throws `LeaseLost` unless the run is ours. `write` is asked when the statement is made. */
  write(journal: Journal, write: () => RunWrite): Promise<void>;
  writeRelease(journal: Journal, write: RunWrite): Promise<void>;
  /** Before and after each commit of the journal. */
  onCommitPoint?: ((journal: Journal) => void) | undefined;
  /** Once nothing more will be written. */
  closed(journal: Journal, release?: Release): void;
}

/** A unit of work that has not run yet. */
export interface PendingUnit<T> {
  readonly db: Db;
  readonly work: (tx: Transaction) => Promise<T> | T;
  readonly options?: UnitOptions | undefined;
}

/** Runs a unit of work, and may add to its commit or refuse it. */
export type Committer = <T>(unit: PendingUnit<T>) => Promise<T>;

export const commitPlainly: Committer = ({ db, work, options }) => db.unitOfWork(work, options);

/** A run that is stored already has its `entries`. A new one is stored by its first commit. */
type JournalOrigin = { readonly entries?: readonly Entry[]; readonly firstCommit?: Committer | undefined };

export interface Commit<T> extends PendingUnit<T> {
  /** Asked once the unit's entities have their generated values, and again if its commit is tried again. */
  readonly entry: (value: T) => Entry;
  /** The ids of the runs that the unit enqueues follow from `step`. With `entryOf`, each of them leaves an entry. */
  readonly enqueuing: { readonly step: string; readonly entryOf?: (run: RunLink) => Entry };
  /** The entry is stored only if the unit has written something. */
  readonly onlyWithChanges?: boolean;
  /** Fails, and stops the journal, if a cancel has been stored first. */
  readonly unlessCancelled?: boolean;
}

/** For code that is still running after its try has timed out or failed. */
export function attemptEnded(): BreakwaterError {
  return new BreakwaterError('OUTCOME_UNKNOWN', 'This try of the work is over, and may change nothing more.');
}

type EntryChanges = Map<string, Entry | null>;

/**
 * A run under this replica's lease. Entries wait here for the next commit, which stores all of them, so an effect is
 * never stored without what led to it. Every write names the lease: a holder that was taken over commits nothing.
 */
export class Journal<Facts extends object = object> {
  readonly run: Run<Facts>;
  readonly lease: string;
  /** A failover may have lost commits that this journal remembers, so it is written to this server or not at all. */
  readonly server: string;
  readonly background: boolean;
  /** Fires when another holder has taken over. */
  readonly lost = new Cancellation();
  wakeups: number;
  cancelled: boolean;
  /** Hears that the run is stored, was woken, or can't be written any more. */
  onChange: (() => void) | undefined;
  readonly #store: JournalStore;
  readonly #entries: Map<string, Entry>;
  readonly #unsaved: EntryChanges = new Map();
  readonly #stored = Promise.withResolvers<void>();
  readonly #released = Promise.withResolvers<Release | undefined>();
  readonly #firstCommit: Committer | undefined;
  #enqueuedIds: Set<string> | undefined;
  #exists: boolean;
  #characters = 0;
  #flushing: Promise<unknown> | undefined;
  #stoppedBy: Error | undefined;
  #closed = false;

  constructor(
    store: JournalStore,
    run: Run<Facts>,
    lease: string,
    background: boolean,
    { entries, firstCommit }: JournalOrigin,
  ) {
    this.#firstCommit = firstCommit;
    this.#store = store;
    this.run = run;
    this.lease = lease;
    this.server = store.server;
    this.background = background;
    this.wakeups = run.wakeups;
    this.cancelled = run.cancelled;
    this.#exists = entries !== undefined;
    this.#entries = new Map(entries?.map((entry) => [entry.name, entry]));
    for (const { value = '' } of entries ?? []) this.#characters += value.length;
  }

  get entries(): ReadonlyMap<string, Entry> {
    return this.#entries;
  }

  /** The size of all its values. */
  get characters(): number {
    return this.#characters;
  }

  get exists(): boolean {
    return this.#exists;
  }

  /** Resolves when a new run's first commit has happened. */
  get stored(): Promise<void> {
    return this.#stored.promise;
  }

  /** Resolves when the run has been let go: with how, or with undefined if that could not be stored. */
  get released(): Promise<Release | undefined> {
    return this.#released.promise;
  }

  /** Set while a run that a task has started is not stored yet. The commit that stores it is also the task's. */
  get firstCommit(): Committer | undefined {
    return this.#exists ? undefined : this.#firstCommit;
  }

  /** Set once only a new holder, who reads the journal again, can know what has happened. */
  get stoppedBy(): Error | undefined {
    return this.#stoppedBy;
  }

  put(entry: Entry): void {
    this.#remember(entry.name, entry);
    this.#unsaved.set(entry.name, entry);
  }

  remove(name: string): void {
    this.#remember(name, undefined);
    this.#unsaved.set(name, null);
  }

  noteWakeups(wakeups: number, cancelled: boolean): void {
    if (wakeups <= this.wakeups) return;
    this.wakeups = wakeups;
    this.cancelled = cancelled;
    this.onChange?.();
  }

  /** Stores what has been put so far. */
  async save(): Promise<void> {
    while (this.#flushing) await this.#flushing;
    this.#assertOpen();
    if (!this.#hasUnsaved) return;
    let flushed: EntryChanges;
    const write = (): RunWrite => {
      flushed = new Map(this.#unsaved);
      return this.#writeOf(flushed);
    };
    await this.#flush(async () => {
      await this.#store.write(this, write);
      this.#markSaved(flushed);
    });
  }

  /** Runs a unit of work whose commit stores its entry. */
  async commit<T>({
    db,
    work,
    options,
    entry,
    enqueuing,
    onlyWithChanges,
    unlessCancelled,
  }: Commit<T>): Promise<T> {
    while (this.#flushing) await this.#flushing;
    this.#assertOpen();
    const flushed: EntryChanges = new Map(this.#unsaved);
    this.#enqueuedIds ??= new Set();
    const ids = new EnqueuedIds(this.run as Run, enqueuing.step, this.#enqueuedIds);
    let ownEntries: Entry[] | undefined;
    const workWithJournalWrite = async (tx: Transaction): Promise<T> => {
      let value: T;
      const write = (): RunWrite => {
        this.#assertOpen();
        ownEntries = [entry(value), ...(enqueuing.entryOf ? ids.runs.map(enqueuing.entryOf) : [])];
        const changes = new Map(flushed);
        for (const each of ownEntries) changes.set(each.name, each);
        return { ...this.#writeOf(changes), unlessCancelled };
      };
      ownEntries = undefined;
      ids.beginAttempt(tx);
      // Before the work, so that its transaction knows from the start that it will be asked whether it wrote.
      enlistInCommit(tx, runsParticipant, write, { onlyWithChanges });
      value = await work(tx);
      return value;
    };
    // The lease may still be ours, and letting it go is quicker than letting it run out.
    const onFailure = (error: unknown): never => {
      ids.giveBack();
      throw unlessCancelled && error instanceof LeaseLost ? attemptEnded() : error;
    };
    const commit = async (): Promise<T> => {
      const value = await (this.firstCommit ?? commitPlainly)({
        db,
        work: workWithJournalWrite,
        options,
      }).catch(onFailure);
      if (ownEntries) this.#markSaved(flushed, ownEntries);
      return value;
    };
    const mayHaveCommitted = (): boolean => ownEntries !== undefined;
    return this.#hasUnsaved ? this.#flush(commit, mayHaveCommitted) : this.#guard(commit, mayHaveCommitted);
  }

  /** Stores the rest, and lets the run go. It waits for no other commit, as those can't pass it. */
  async release(release: Release): Promise<void> {
    this.#store.onCommitPoint?.(this);
    if (this.#closed) throw this.#stoppedBy!;
    this.#closed = true;
    this.#stoppedBy ??= attemptEnded();
    try {
      await this.#store.writeRelease(this, { ...this.#writeOf(this.#unsaved), release });
      this.#markSaved(new Map());
      this.#close(release);
    } catch (error) {
      this.#close();
      throw error;
    }
  }

  /** Allows nothing more but the release. */
  stop(reason: Error): void {
    this.#stoppedBy ??= reason;
    this.onChange?.();
  }

  /** Writes nothing more. If the run is still ours, its lease runs out. */
  abandon(reason: Error): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#close();
    this.#stoppedBy = reason;
    this.lost.cancel(reason);
    this.onChange?.();
  }

  get #hasUnsaved(): boolean {
    return !this.#exists || this.#unsaved.size > 0;
  }

  #close(release?: Release): void {
    this.#store.closed(this, release);
    this.#released.resolve(release);
  }

  #assertOpen(): void {
    if (this.#stoppedBy) throw this.#stoppedBy;
  }

  #writeOf(entries: EntryChanges): RunWrite {
    const { run, lease, server } = this;
    return { id: run.id, lease, server, entries, create: this.#exists ? undefined : (run as Run) };
  }

  #remember(name: string, entry: Entry | undefined): void {
    this.#characters += (entry?.value?.length ?? 0) - (this.#entries.get(name)?.value?.length ?? 0);
    if (entry) this.#entries.set(name, entry);
    else this.#entries.delete(name);
  }

  #markSaved(flushed: EntryChanges, ownEntries: readonly Entry[] = []): void {
    for (const [name, entry] of flushed) if (this.#unsaved.get(name) === entry) this.#unsaved.delete(name);
    for (const entry of ownEntries) {
      this.#remember(entry.name, entry);
      this.#unsaved.delete(entry.name);
    }
    if (this.#exists) return;
    this.#exists = true;
    this.#stored.resolve();
    this.onChange?.();
  }

  /** Other commits wait for this one, as they may rest on what it stores. */
  #flush<T>(write: () => Promise<T>, mayHaveCommitted = () => true): Promise<T> {
    const written = this.#guard(write, mayHaveCommitted);
    const end = (): void => (this.#flushing = undefined);
    this.#flushing = written.then(end, end);
    return written;
  }

  async #guard<T>(write: () => Promise<T>, mayHaveCommitted: () => boolean): Promise<T> {
    if (this.#exists) this.#store.onCommitPoint?.(this);
    this.#assertOpen();
    try {
      const result = await write();
      if (this.#exists) this.#store.onCommitPoint?.(this);
      return result;
    } catch (error) {
      if (error instanceof LeaseLost) this.abandon(error);
      else if (hasCode(error, 'OUTCOME_UNKNOWN') && mayHaveCommitted()) this.stop(error);
      throw error;
    }
  }
}
