import { Cancellation } from '../../../core/cancellation.ts';
import { BreakwaterError } from '../../../core/breakwater-error.ts';
import type { Db } from '../../../database/db.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { enlistInCommit } from '../../../database/writes/commit-participant.ts';
import type { UnitOptions } from '../../../database/writes/unit-of-work.ts';
import { hasCode } from '../../failure.ts';
import { EnqueuedIds } from './enqueued-ids.ts';
import type { Entry } from './entry.ts';
import { isLeavingLine } from '../queue/ordering-keys.ts';
import type { Release, Run, RunLink, Wakeups } from '../run.ts';
import { runsParticipant, type RunWrite } from './write-runs.ts';
import { LeaseLost } from './lease.ts';

/** What a journal needs of the run store, which sends its writes to the database. */
export interface JournalStore {
  /** The identity of the database server, as this replica last saw it. */
  readonly server: string;
  /**
   * Throws `LeaseLost` unless the run still has the journal's lease. `write` is called only when the batch is sent.
   */
  write(journal: Journal, write: () => RunWrite): Promise<void>;
  writeRelease(journal: Journal, write: RunWrite, mayWaitMs?: number): Promise<void>;
  /** A hook for tests that simulate crashes. It is called before and after each commit of a journal. */
  onCommitPoint?: ((journal: Journal) => void) | undefined;
  /** Called once the journal will write nothing more. `release` is undefined if the run could not be released. */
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

/** A stored run comes with its `entries`. A new run has none, and is stored by its first commit. */
type JournalOrigin = { readonly entries?: readonly Entry[]; readonly firstCommit?: Committer | undefined };

export interface Commit<T> extends PendingUnit<T> {
  /** Called once the unit's entities have their generated values, and again if the commit is retried. */
  readonly entry: (value: T) => Entry | Entry[];
  /**
   * The ids of the runs that the unit enqueues are derived from `step`. With `entryOf`, each of them also gets an
   * entry.
   */
  readonly enqueuing: { readonly step: string; readonly entryOf?: (run: RunLink) => Entry };
  /** The entry is stored only if the unit has written something. */
  readonly onlyWithChanges?: boolean;
  /** If the run has been cancelled in the meantime, the commit fails and the journal stops. */
  readonly unlessCancelled?: boolean;
}

/** The error for code that is still running after its attempt has timed out or failed. */
export function attemptEnded(): BreakwaterError {
  return new BreakwaterError('OUTCOME_UNKNOWN', 'This try of the work is over, and may change nothing more.');
}

/** Entries by name. Null stands for the removal of an entry. */
type EntryChanges = Map<string, Entry | null>;

/**
 * The entries of one run that this replica has leased. `put` only buffers an entry. The next commit stores all
 * buffered entries, so an effect is never stored without those that led to it.
 *
 * Every write carries the lease as a fencing token, so an owner whose run was taken over commits nothing. See
 * README.md.
 */
export class Journal<Facts extends object = object> {
  readonly run: Run<Facts>;
  readonly lease: string;
  /** A failover may have lost commits that this journal remembers, so it is written to this server or not at all. */
  readonly server: string;
  /** Whether its writes use the pool for background work, rather than the one for requests. */
  readonly background: boolean;
  /** Fires when the journal is abandoned, so that the run's code can stop early. */
  readonly lost = new Cancellation();
  wakeups: number;
  cancelled: boolean;
  cancelledBy: Run['cancelledBy'];
  /** A workflow's line for operators, which each write stores. Undefined keeps the stored one, and '' removes it. */
  description: string | undefined;
  /** Called when the run is first stored, is woken, or can't be written any more. */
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
  /** The write under way that stores buffered entries. */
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
    this.cancelledBy = run.cancelledBy;
    this.#exists = entries !== undefined;
    this.#entries = new Map(entries?.map((entry) => [entry.name, entry]));
    for (const { value = '' } of entries ?? []) this.#characters += value.length;
  }

  get entries(): ReadonlyMap<string, Entry> {
    return this.#entries;
  }

  /** The total length of the entries' values. */
  get characters(): number {
    return this.#characters;
  }

  /** Whether the run has been stored. */
  get exists(): boolean {
    return this.#exists;
  }

  /** Resolves when a new run's first commit has happened. */
  get stored(): Promise<void> {
    return this.#stored.promise;
  }

  /** Resolves when the journal closes: with the release, or with undefined if none was stored. */
  get released(): Promise<Release | undefined> {
    return this.#released.promise;
  }

  /**
   * Set while a run that a task has started is not stored yet. The commit that stores it is also the task's one
   * commit.
   */
  get firstCommit(): Committer | undefined {
    return this.#exists ? undefined : this.#firstCommit;
  }

  /**
   * Set once this journal may differ from the database. Only the next owner, who reads it again, can know what
   * happened.
   */
  get stoppedBy(): Error | undefined {
    // Most released journals are never asked, and an error is costly to make.
    if (this.#closed) this.#stoppedBy ??= attemptEnded();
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

  /**
   * Takes in the wake-up counter and cancel flag that a statement has read. Readings that arrive late are ignored.
   */
  noteWakeups({ wakeups, cancelled, cancelledBy }: Wakeups): void {
    if (wakeups <= this.wakeups) return;
    this.wakeups = wakeups;
    this.cancelled = cancelled;
    this.cancelledBy = cancelledBy;
    this.onChange?.();
  }

  /** Stores the buffered entries in a commit of their own. */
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

  /**
   * Runs a unit of work, and stores its entry and the buffered ones in the same commit. If the lease is lost, that
   * commit fails, so the application's own changes are rolled back too.
   */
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
    const ids = new EnqueuedIds(this as Journal, enqueuing.step, this.#enqueuedIds);
    let ownEntries: Entry[] | undefined;
    const workWithJournalWrite = async (tx: Transaction): Promise<T> => {
      let value: T;
      const write = (): RunWrite => {
        this.#assertOpen();
        ownEntries = [entry(value), enqueuing.entryOf ? ids.runs.map(enqueuing.entryOf) : []].flat();
        const changes = new Map(flushed);
        for (const each of ownEntries) changes.set(each.name, each);
        return { ...this.#writeOf(changes), unlessCancelled };
      };
      ownEntries = undefined;
      ids.beginAttempt(tx);
      // This comes before the work, because the transaction must know from its start that it has to track whether it
      // wrote.
      enlistInCommit(tx, runsParticipant, write, { onlyWithChanges });
      value = await work(tx);
      return value;
    };
    // A cancel looks like a lost lease, but the lease may still be ours. So the journal is only stopped, not
    // abandoned: a release is quicker than waiting for the lease to expire.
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

  /**
   * Stores the buffered entries and gives up the lease. It needn't wait for commits under way: each of them either
   * comes first, or finds the lease gone and fails. With `mayWaitMs`, it waits that long to share another run's commit.
   */
  async release(release: Release, mayWaitMs?: number): Promise<void> {
    this.#store.onCommitPoint?.(this);
    if (this.#closed) throw this.stoppedBy!;
    this.#closed = true;
    const leavesLine = isLeavingLine(this.run, release) || undefined;
    try {
      await this.#store.writeRelease(
        this,
        { ...this.#writeOf(this.#unsaved), release, leavesLine },
        mayWaitMs,
      );
      this.#markSaved(new Map());
      this.#close(release);
    } catch (error) {
      this.#close();
      throw error;
    }
  }

  /** Refuses all further writes except the release. */
  stop(reason: Error): void {
    this.#stoppedBy = this.stoppedBy ?? reason;
    this.onChange?.();
  }

  /** Refuses all further writes, the release included. If the run still has this lease, the lease expires. */
  abandon(reason: Error): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#stoppedBy = reason;
    this.#close();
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
    if (this.stoppedBy) throw this.stoppedBy;
  }

  #writeOf(entries: EntryChanges): RunWrite {
    const { run, lease, server, description } = this;
    return {
      id: run.id,
      lease,
      server,
      entries,
      description,
      create: this.#exists ? undefined : (run as Run),
    };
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

  /**
   * Runs a write that stores buffered entries. Other commits wait for it, because they may depend on those entries.
   */
  #flush<T>(write: () => Promise<T>, mayHaveCommitted = () => true): Promise<T> {
    const written = this.#guard(write, mayHaveCommitted);
    const end = (): void => (this.#flushing = undefined);
    this.#flushing = written.then(end, end);
    return written;
  }

  /** Runs a write. A lost lease abandons the journal, and a commit with an unknown outcome stops it. */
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
