import { randomUUID } from 'node:crypto';
import { currentScope } from '../../core/scope.ts';
import { Batcher } from '../../database/batcher.ts';
import { DatabaseBusy } from '../../database/connections/failures.ts';
import type { Db } from '../../database/db.ts';
import { isolateFailures, type Waiter } from '../../database/isolate-failures.ts';
import type { Transaction } from '../../database/transaction.ts';
import { enlistInCommit } from '../../database/writes/commit-participant.ts';
import { allWaiters, type Limiter } from '../../resilience/limiter.ts';
import { inheritedFacts } from '../failover/exposure.ts';
import type { EngineContext } from '../engine-context.ts';
import { inBackground } from '../background/in-background.ts';
import { BY_INDEX, type Queryable } from '../storage/sql.ts';
import { Dispatcher } from './queue/dispatcher.ts';
import { EnqueuedIds } from './journal/enqueued-ids.ts';
import { noteEnqueued } from './enqueued-links.ts';
import { readEntries } from './journal/entry.ts';
import { type Committer, Journal, type JournalStore } from './journal/journal.ts';
import { Leases } from './journal/leases.ts';
import type { Release, Run, RunFacts, RunLink, Wakeups } from './run.ts';
import { isLeavingLine } from './queue/ordering-keys.ts';
import { type RunUpdate, takeRun } from './queue/take-runs.ts';
import { runsParticipant, type RunWrite, writeRuns } from './journal/write-runs.ts';
import { LeaseLost } from './journal/lease.ts';

/**
 * A run's due time is set a little before its commit, so a worker starts its search this much earlier. If a commit
 * takes longer, the next poll finds the run.
 */
const COMMIT_ALLOWANCE_MS = 250;

interface QueuedWrite extends Waiter {
  readonly write: () => RunWrite;
  resolve(run: Wakeups): void;
}

/**
 * The entry point to stored runs. It creates runs, opens a `Journal` for each run that this replica leases, and sends
 * the journals' writes to the database in batches.
 */
export class RunStore implements JournalStore {
  readonly leases: Leases;
  readonly dispatcher: Dispatcher;
  onCommitPoint: JournalStore['onCommitPoint'];
  /** Tells a simulation of each run that may come to be stored, in the context of the code that has made it. */
  onNewRun: ((run: Run) => void) | undefined;
  readonly #engine: EngineContext;
  readonly #batcher: Batcher<Db, QueuedWrite>;
  readonly #waiters: Limiter;

  constructor(engine: EngineContext) {
    this.#engine = engine;
    this.leases = new Leases(engine);
    this.dispatcher = new Dispatcher(engine, this);
    // After a failover, the new server may lack commits that these journals remember.
    engine.losses.onOtherServer = () => {
      for (const journal of this.leases.all) journal.abandon(new LeaseLost());
    };
    this.#waiters = allWaiters(engine.runtime).child();
    this.#batcher = new Batcher({
      clock: engine.runtime.clock,
      maxSize: 200,
      run: (waiting, db) => isolateFailures(waiting, (some) => writeAll(db, some)),
    });
  }

  get server(): string {
    return this.#engine.losses.server;
  }

  /** The common facts of a run that is created now. */
  newFacts(isRepeatable: boolean): RunFacts {
    const { runtime, losses } = this.#engine;
    return {
      trace: runtime.tracer.carrier(),
      startedBy: this.callingRun,
      losses: losses.losses,
      madeInCopy: losses.heldKey,
      repeatable: isRepeatable || undefined,
    };
  }

  /**
   * If `tx` belongs to a step of another run, returns `run` with the facts that it inherits. Unless its id was chosen,
   * it also gets one that is derived from that step. See `EnqueuedIds`.
   */
  derivedFrom<Facts extends object>(tx: Transaction, run: Run<Facts>, isIdChosen = false): Run<Facts> {
    const ids = EnqueuedIds.of(tx);
    if (!ids) return run;
    const facts = { ...run.facts, ...inheritedFacts(this.#engine.losses, ids.starter, run) };
    if (isIdChosen) return { ...run, facts };
    const id = ids.next(run);
    return { ...run, id, reference: run.reference && id, facts };
  }

  /** The background run whose code is calling, if there is one. */
  get callingRun(): RunLink | undefined {
    const scope = currentScope();
    const run = scope?.background ? this.leases.of(scope.id)?.run : undefined;
    return run && { id: run.id, kind: run.kind, name: run.name };
  }

  /** Whether the calling code answers a client. A task, a schedule or a workflow's step has nobody to tell. */
  hasClient(source: Db | Transaction): boolean {
    const caller = EnqueuedIds.of(source as Transaction)?.starter.run ?? this.callingRun;
    return !caller || caller.kind === 'request';
  }

  /** Opens the journal of a new run that this replica executes at once. The journal's first commit stores the run. */
  begin<Facts extends object>(run: Run<Facts>, background: boolean, firstCommit?: Committer): Journal<Facts> {
    this.onNewRun?.(run);
    return this.#hold(new Journal(this, run, randomUUID(), background, { firstCommit }));
  }

  /** Queues a new run as part of `tx`, so that the run exists if and only if `tx` commits. */
  enqueue(
    tx: Transaction,
    run: Run,
    release: Pick<Release, 'wakeAfterMs' | 'wakeAt'> = { wakeAfterMs: 0 },
  ): void {
    this.onNewRun?.(run);
    // Only this replica is told. NOTIFY would reach the others sooner than their polls, but it serializes all
    // commits.
    const afterCommit = (): void => this.#notifyDispatcher(run, release, run.createdAt);
    enlistInCommit(tx, runsParticipant, () => ({ id: run.id, create: run, release }), { afterCommit });
    noteEnqueued(tx, run);
  }

  /**
   * Queues runs in a commit of their own, and returns how many were new. A run whose id already exists is dropped.
   */
  async add(runs: readonly Run[]): Promise<number> {
    for (const run of runs) this.onNewRun?.(run);
    const release = { wakeAfterMs: 0 };
    const { sql, parameters } = writeRuns(runs.map((run) => ({ id: run.id, create: run, release })));
    const added = await this.#engine.foreground.query(sql, parameters);
    for (const run of runs) this.#notifyDispatcher(run, release, run.createdAt);
    return added.length;
  }

  /**
   * Opens the journals of runs that were just taken under `lease`. Their entries are read by a separate statement,
   * because the snapshot of the statement that took them may lack a previous owner's last commit.
   */
  async journalsOf<Facts extends object>(
    runs: readonly Run<Facts>[],
    lease: string,
    background: boolean,
  ): Promise<Journal<Facts>[]> {
    const heldBefore = runs.filter(({ takes }) => takes > 1).map(({ id }) => id);
    const entries = heldBefore.length > 0 ? await readEntries(this.#dbOf(background), heldBefore) : undefined;
    return runs.map((run) =>
      this.#hold(new Journal(this, run, lease, background, { entries: entries?.get(run.id) ?? [] })),
    );
  }

  /** Leases one run by its id. Returns undefined if the run is already leased, or doesn't meet the condition. */
  async take<Facts extends object>(
    id: string,
    condition: RunUpdate,
    background: boolean,
  ): Promise<Journal<Facts> | undefined> {
    const lease = randomUUID();
    const run = await takeRun(this.#dbOf(background), lease, id, condition);
    return run && (await this.journalsOf([run as Run<Facts>], lease, background))[0];
  }

  /**
   * Like `take`, but the lease and the journal's release are both part of `tx`. If that is rolled back, the run is as it
   * was. The caller must release the journal before `tx` ends.
   */
  async takeWithin(tx: Transaction, id: string, condition: RunUpdate): Promise<Journal | undefined> {
    const lease = randomUUID();
    const run = await takeRun(tx, lease, id, condition);
    if (!run) return undefined;
    const store: JournalStore = {
      server: this.server,
      write: async (_, write) => enlistInCommit(tx, runsParticipant, write),
      writeRelease: (journal, write) => store.write(journal, () => write),
      closed: (journal, release) => tx.afterCommit(() => this.closed(journal, release)),
    };
    return new Journal(store, run, lease, true, { entries: (await readEntries(tx, [id])).get(id)! });
  }

  async write(
    journal: Journal,
    write: () => RunWrite,
    { db = this.#dbOf(journal.background), mayWaitMs }: { db?: Db; mayWaitMs?: number | undefined } = {},
  ): Promise<void> {
    if (journal.firstCommit)
      return journal.firstCommit({ db, work: (tx) => enlistInCommit(tx, runsParticipant, write) });
    const wakeups = await new Promise<Wakeups>((resolve, reject) =>
      this.#batcher.add(db, { write, resolve, reject }, { waiters: this.#waiters, mayWaitMs }),
    );
    journal.noteWakeups(wakeups);
  }

  async writeRelease(journal: Journal, write: RunWrite, mayWaitMs?: number): Promise<void> {
    await this.write(journal, () => write, { mayWaitMs }).catch((error: unknown) => {
      // The run's own work may have used up its pool, so the release is tried again on the reserved connections.
      if (!(error instanceof DatabaseBusy) || (error.reason !== 'pool' && error.reason !== 'crowd'))
        throw error;
      return this.write(journal, () => write, { db: this.#engine.reserved });
    });
  }

  closed(journal: Journal, release?: Release): void {
    this.leases.delete(journal);
    // A journal that closes without a release may have lost its lease to a failover, so the server's identity is
    // checked.
    if (!release)
      return void inBackground(this.#engine.runtime, 'identity', () => this.#engine.losses.check());
    if (release.mismatch) {
      const { kind, name, id, reference } = journal.run;
      this.#engine.runtime.events.emit('run.declined', {
        kind,
        name,
        id: reference ?? id,
        problem: release.mismatch.problem,
      });
    }
    this.#notifyDispatcher(
      journal.run,
      journal.wakeups > (release.seenWakeups ?? Infinity) ? { wakeAfterMs: 0 } : release,
      this.#engine.time.now(),
    );
    if ((journal.run.parent && release.status) || isLeavingLine(journal.run, release))
      this.dispatcher.wakeSignalledRuns();
  }

  /**
   * Tells this replica's dispatcher when a run is due, sooner than a poll would. The run was written at `since` or
   * later.
   */
  #notifyDispatcher(
    { queue, tenant }: Run,
    { wakeAt = Infinity, wakeAfterMs, retry }: Release,
    since: number,
  ): void {
    const { time } = this.#engine;
    if (!queue) return;
    if (retry || wakeAfterMs !== 0)
      return this.dispatcher.scheduler.expect(
        Math.min(retry?.delayMs ?? Infinity, wakeAfterMs ?? wakeAt - time.now()),
      );
    this.dispatcher.notify({ lane: queue, tenant, dueAt: time.real(since) - COMMIT_ALLOWANCE_MS });
  }

  #dbOf(background: boolean): Db {
    return background ? this.#engine.background : this.#engine.foreground;
  }

  #hold<Facts extends object>(journal: Journal<Facts>): Journal<Facts> {
    this.leases.add(journal as Journal);
    return journal;
  }
}

/** Sends a batch of writes as one statement. A write whose run the statement doesn't return has been fenced out. */
async function writeAll(db: Queryable, waiting: readonly QueuedWrite[]): Promise<void> {
  const writes = waiting.map(({ write }) => write());
  const { sql, parameters } = writeRuns(writes);
  const rows = await db.query<Wakeups & { id: string; lease: string }>(sql, parameters, BY_INDEX);
  const written = new Map(rows.map((row) => [row.id + row.lease, row]));
  for (const [i, { id, lease }] of writes.entries()) {
    const row = written.get(id + lease!);
    if (row) waiting[i]!.resolve(row);
    else waiting[i]!.reject(new LeaseLost());
  }
}
